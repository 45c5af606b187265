//! Every sum and order that the kernel keeps as it goes, worked out again from the records.

use super::Kernel;
use crate::demand::{Form, Request};
use crate::error::ensure;
use crate::jobs::{Job, Load};
use crate::queues::Queue;
use crate::storage::Ix;
use crate::{Capacity, Error, Limits, Resources, Result, Role};

impl Kernel<'_> {
    /// Checks every invariant. It reads every record, so it is for tests and for suspicion.
    ///
    /// # Errors
    /// [`Error::Corrupt`], naming the first invariant that does not hold.
    pub fn audit(&mut self) -> Result<()> {
        self.settle();
        let check = |holds, what| ensure(holds, Error::Corrupt(what));
        check(self.demand.counts_are_sound(), "a request's tally differs from its counts")?;
        check(
            self.demand
                .requests
                .iter()
                .all(|(index, request)| self.request_is_sound(index, request)),
            "a request differs from its tasks",
        )?;
        check(
            self.jobs.table.iter().all(|(index, job)| self.job_is_sound(index, job)),
            "a job differs from its requests",
        )?;
        check(
            self.queues.table.iter().all(|(index, queue)| self.leaf_is_sound(index, queue)),
            "a leaf differs from its jobs",
        )?;
        check(self.queues.is_sound(self.scale()), "a queue differs from its children")
    }

    /// How much of each limit is in use. With no node, job or added queue, all is zero but the root.
    #[must_use]
    pub fn in_use(&self) -> Limits {
        let mut used = Limits { history: 0, planned_slots: 0, ..self.limits };
        for table in Capacity::ALL {
            *used.field(table) = match table {
                Capacity::Nodes => self.cluster.nodes.len(),
                Capacity::Places => self.demand.sites.table.len(),
                Capacity::Queues => self.queues.table.len(),
                Capacity::Jobs => self.jobs.table.len(),
                Capacity::Requests => self.demand.requests.len(),
                Capacity::Counts => self.demand.entries.len(),
                Capacity::Tasks => self.demand.tasks.len(),
                Capacity::Replicas => self.demand.replicas.len(),
                Capacity::Blacklist => self.demand.blacklist.len(),
            };
        }
        used
    }

    fn request_is_sound(&self, index: Ix<Request>, request: &Request) -> bool {
        let expected_waiting = if request.form == Form::Tasks { request.total.tasks } else { 0 };
        request.started.iter(&self.demand.tasks).count() == request.running as usize
            && self.demand.waiting_tasks(index) == expected_waiting as usize
            && (request.form != Form::Retired || (request.running > 0 && request.total.tasks == 0))
    }

    fn job_is_sound(&self, index: Ix<Job>, job: &Job) -> bool {
        let requests = &self.demand.requests;
        let (mut load, mut waiting) = (Load::default(), 0);
        for request in job.requests.iter(requests).map(|request| &requests[request]) {
            load.change_wanted(&request.config, 0, request.total.tasks);
            (0..request.running).for_each(|_| load.start(&request.config));
            waiting += usize::from(request.total.tasks > 0);
        }
        // A rank whose renewal is due may lag; what the job needs may not.
        let needs = self.jobs.by_rank.get(index).map(|(_, &needs)| needs);
        load == job.load
            && job.reported_demand == load.demand()
            && job.waiting.iter(requests).count() == waiting
            && needs == self.standing(index).map(|standing| standing.needs)
            && job.reserved.iter(&self.cluster.nodes).all(|node| {
                self.cluster.nodes[node]
                    .reservation
                    .is_some_and(|request| requests[request].job == index)
            })
    }

    fn leaf_is_sound(&self, index: Ix<Queue>, leaf: &Queue) -> bool {
        if !leaf.is_leaf() {
            return leaf.job_count == 0;
        }
        let jobs = || self.jobs.table.iter().map(|(_, job)| job).filter(|job| job.leaf == index);
        let sum = |tasks: fn(&Request) -> u32| {
            let requests = jobs()
                .flat_map(|job| job.requests.iter(&self.demand.requests))
                .map(|request| &self.demand.requests[request]);
            requests.fold(Resources::ZERO, |sum, request| {
                sum.plus(&request.config.size.times(tasks(request).into()))
            })
        };
        let in_line = jobs().filter(|job| job.is_in_line()).count() as u32;
        let demand = jobs().fold(0, |sum, job| job.load.demand().saturating_add(sum));
        jobs().count() == leaf.job_count as usize
            && sum(|request| request.running) == *leaf.usage()
            && sum(|request| request.running * u32::from(request.config.role == Role::Master))
                == *leaf.master_usage()
            && sum(|request| request.total.tasks) == leaf.wanted()
            && demand.min(leaf.config().maximum.memory()) == leaf.demand()
            && (self.jobs.by_rank.len(leaf.line.by_rank), self.jobs.by_age.len(leaf.line.by_age))
                == (in_line, in_line)
            && self.jobs.by_rank.is_sound(leaf.line.by_rank)
            && self.jobs.by_age.is_sound(leaf.line.by_age)
    }
}
