//! Tasks: added one by one, started, ended and refused.

use super::Kernel;
use crate::demand::{DataSites, Form, InRequest, MAX_REPLICAS, Request, Run, Taken, Task};
use crate::error::ensure;
use crate::policy::Parked;
use crate::queues::Queues;
use crate::storage::{Ix, List, Records};
use crate::{
    Error, Instant, Locality, NodeId, Outcome, Refusal, RequestId, Resources, Result, Role, TaskId,
};

impl Kernel<'_> {
    /// Adds a waiting task whose data is on the given nodes. Among the tasks of one request that
    /// are equally near a node, the earliest is granted first.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MixedDemand`], [`Error::Full`]; [`Error::OutOfRange`] for
    /// more than [`MAX_REPLICAS`] nodes.
    pub fn add_task(
        &mut self,
        request: RequestId,
        tag: u64,
        data: &[NodeId],
        now: Instant,
    ) -> Result<TaskId> {
        const TOO_MANY: Error = Error::OutOfRange("the number of replicas");
        let request = self.resolve_in_form(request, Form::Tasks)?;
        ensure(data.len() <= MAX_REPLICAS, TOO_MANY)?;
        let mut sites = DataSites::new();
        for &node in data {
            let address = self.cluster.nodes[self.cluster.resolve(node)?].address;
            for site in [Some(address.host), address.rack].into_iter().flatten() {
                if !sites.contains(&site) {
                    sites.push(site).map_err(|_| TOO_MANY)?;
                }
            }
        }
        let task = self.demand.add_waiting_task(request, tag, &sites)?;
        self.state.clock.advance(now);
        self.change_wanted(request, 1);
        self.note_demand(request, Form::Tasks);
        Ok(TaskId(self.demand.tasks.handle(task)))
    }

    /// Reports a task that the kernel did not grant: one found running after a restart, or started
    /// in space that the caller had set aside. The request's counts stay as they are.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::Full`]; [`Error::OutOfRange`] if the cluster's usage would
    /// pass 64 bits.
    pub fn on_task_started(
        &mut self,
        request: RequestId,
        node: NodeId,
        started: Instant,
        now: Instant,
    ) -> Result<TaskId> {
        let request = self.demand.resolve(request)?;
        self.cluster.resolve(node)?;
        let countable = Resources::UNLIMITED.minus(self.queues.table[Queues::ROOT].usage());
        ensure(
            self.demand.requests[request].config.size.fits_in(&countable),
            Error::OutOfRange("the cluster's usage"),
        )?;
        let task = self.demand.new_task(request, 0)?;
        self.state.clock.advance(now);
        self.start(task, node, self.state.clock.past(started), None);
        Ok(TaskId(self.demand.tasks.handle(task)))
    }

    /// Reports the end of a running task, or withdraws a waiting one as [`Outcome::Cancelled`].
    ///
    /// # Errors
    /// [`Error::StaleHandle`]; [`Error::WrongTaskState`] for any other outcome of a waiting task.
    pub fn on_task_ended(&mut self, task: TaskId, outcome: Outcome, now: Instant) -> Result<()> {
        let task = self.demand.resolve_task(task)?;
        let Task { request, run, .. } = self.demand.tasks[task];
        ensure(run.is_some() || outcome == Outcome::Cancelled, Error::WrongTaskState)?;
        self.state.clock.advance(now);
        if let Some(run) = run {
            self.prefetch_end(task, &run);
            if outcome == Outcome::Finished && run.is_timed {
                self.learn_from(request, &run);
            }
            self.stop(task, &run);
            self.queues.table[self.jobs[self.demand.requests[request].job].leaf].note_change();
        } else {
            self.demand.dequeue(task);
            self.change_wanted(request, -1);
        }
        self.demand.delete_task(task);
        self.delete_if_spent(request);
        Ok(())
    }

    fn prefetch_end(&self, task: Ix<Task>, run: &Run) {
        let request = self.demand.tasks[task].request;
        self.demand.requests.prefetch(request);
        self.cluster.nodes.prefetch_handle(run.node.0);
        List::<Task, InRequest>::prefetch_neighbours(&self.demand.tasks, task);
        self.jobs.prefetch(self.demand.requests[request].job);
    }

    fn learn_from(&mut self, request: Ix<Request>, run: &Run) {
        let request = &mut self.demand.requests[request];
        let (job, took_ms) =
            (&mut self.jobs[request.job], self.state.clock.now().since(run.started));
        request.add_task_time(job.bursts, took_ms);
        job.finished.add(took_ms);
        // An executor's life says nothing of other jobs' tasks, or of its node.
        if !request.config.role.is_one_task() {
            return;
        }
        self.queues.table[job.leaf].task_times.add(took_ms);
        // Of a task that the kernel did not grant, it is not known where the data was.
        if let (Ok(node), Some(taken)) = (self.cluster.resolve(run.node), run.taken) {
            let was_away = matches!(taken.locality, Locality::Rack | Locality::Remote);
            self.cluster.learn_speed(node, &mut request.typical, took_ms, was_away);
        }
    }

    /// Undoes a grant that the caller could not carry out. The request is parked until its job
    /// changes, so the same refusal does not block the node; if the offer is still open, the space
    /// is on offer again.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::Full`]; [`Error::WrongTaskState`] if the kernel did not
    /// grant the task.
    pub fn refuse(&mut self, task: TaskId, why: Refusal, now: Instant) -> Result<()> {
        let task = self.demand.resolve_task(task)?;
        let Task { request: index, run: Some(run @ Run { taken: Some(taken), .. }), .. } =
            self.demand.tasks[task]
        else {
            return Err(Error::WrongTaskState);
        };
        let node = self.cluster.resolve(run.node).ok();
        let address = node.map(|node| self.cluster.nodes[node].address);
        self.demand.ensure_room_to_put_back(task, taken, address)?;
        self.state.clock.advance(now);

        self.stop(task, &run);
        self.state.counters.grants.add(taken.locality, -1);
        let request = &mut self.demand.requests[index];
        request.pace.revoke(&self.jobs[request.job].polls);
        if let Some(offer) = self.state.offer.as_mut().filter(|offer| Some(offer.node) == node) {
            offer.revoke(&request.config.size, request.config.role == Role::Master);
        }
        self.demand.requests[index].parked = Some(self.note_refusal(index, why));
        if self.demand.requests[index].form == Form::Retired {
            self.demand.delete_task(task);
            self.delete_if_spent(index);
        } else {
            self.demand.put_back(task, taken, address)?;
            self.change_wanted(index, 1);
        }
        Ok(())
    }

    /// Undoes a reservation that the caller could not make, as [`Kernel::refuse`] does a grant. The
    /// request reserves nothing more in this offer, and is still granted where it fits.
    ///
    /// # Errors
    /// [`Error::StaleHandle`]; [`Error::WrongTaskState`] if the node is not reserved.
    pub fn refuse_reservation(&mut self, node: NodeId, why: Refusal, now: Instant) -> Result<()> {
        let node = self.cluster.resolve(node)?;
        let request = self.cluster.nodes[node].reservation.ok_or(Error::WrongTaskState)?;
        self.state.clock.advance(now);
        self.reserve(node, None);
        self.demand.requests[request].parked =
            Some(self.note_refusal(request, why).for_reservations_only(self.state.clock.now()));
        if let Some(offer) = self.state.offer.as_mut().filter(|offer| offer.node == node) {
            offer.ended = None;
        }
        Ok(())
    }

    fn note_refusal(&mut self, request: Ix<Request>, why: Refusal) -> Parked {
        self.state.counters.refusals = self.state.counters.refusals.wrapping_add(1);
        let job = &self.jobs[self.demand.requests[request].job];
        Parked::new(
            job,
            &self.queues.table[job.leaf],
            why,
            self.state.clock.now(),
            &self.state.settings,
        )
    }

    pub(super) fn change_wanted(&mut self, request: Ix<Request>, change: i32) {
        self.set_wanted(
            request,
            self.demand.requests[request].total.tasks.saturating_add_signed(change),
        );
    }

    pub(super) fn start(
        &mut self,
        task: Ix<Task>,
        node: NodeId,
        started: Instant,
        taken: Option<Taken>,
    ) {
        let request = &mut self.demand.requests[self.demand.tasks[task].request];
        let (job, config) = (&mut self.jobs[request.job], &request.config);
        let is_timed = config.role != Role::Master && !job.load.would_idle(config);
        self.demand.tasks[task].run = Some(Run { node, started, taken, is_timed });
        request.started.push_front(&mut self.demand.tasks, task);
        request.running += 1;
        job.load.start(config);
        if is_timed {
            job.running.start(started);
        }
        self.queues.change_usage(
            job.leaf,
            &config.size,
            config.role == Role::Master,
            Resources::plus,
        );
        self.jobs.unsettle(request.job);
    }

    fn stop(&mut self, task: Ix<Task>, run: &Run) {
        let request = &mut self.demand.requests[self.demand.tasks[task].request];
        let (job, config) = (&mut self.jobs[request.job], &request.config);
        self.demand.tasks[task].run = None;
        request.started.remove(&mut self.demand.tasks, task);
        request.running -= 1;
        job.load.stop(config);
        job.last_ran = self.state.clock.now();
        if run.is_timed {
            job.running.stop(run.started);
        }
        self.queues.change_usage(
            job.leaf,
            &config.size,
            config.role == Role::Master,
            Resources::minus,
        );
        self.jobs.unsettle(request.job);
    }
}
