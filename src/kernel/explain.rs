//! Why a job waits. Worked out on request, so it costs heartbeats nothing.

use super::Kernel;
use crate::demand::Request;
use crate::jobs::Job;
use crate::queues::Queues;
use crate::storage::Ix;
use crate::{Factors, Instant, JobId, QueueId, Resources, Result, Role};

/// The one thing that most stands between a job and its next task.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Obstacle {
    /// The caller has marked it as not runnable.
    NotRunnable,
    /// The cluster has no nodes.
    NoNodes,
    /// No node could hold a task of this `size`, even if it were empty.
    NoNodeLargeEnough { size: Resources },
    /// A task of this `size` would take `queue`, the job's or one above it, past its maximum.
    QueueMaximum { size: Resources, queue: QueueId, usage: Resources, maximum: Resources },
    /// A master of this `size` would take the leaf's masters past their limit.
    MasterShare { size: Resources, usage: Resources, limit: Resources },
    /// It will run only on the hosts or racks that it names, this many, and none has had room.
    StrictPlaces { places: u32 },
    /// It avoids this many nodes, and the others have had no room.
    Blacklist { nodes: u32 },
    /// It has only reduces to start, which would idle until this many other tasks have ended.
    EarlyReduces { tasks_left: u64 },
    /// It has let nodes without its data go by for this long.
    AwaitingLocalSlot { waited_ms: u64 },
    /// It has let slow nodes go by for this long, as its last tasks will end sooner elsewhere.
    AwaitingFastNode { waited_ms: u64 },
    /// Of the `waiting` jobs in its leaf, this many are `ahead` of it.
    Behind { ahead: u32, waiting: u32, factors: Factors },
    /// It is first in its leaf. No node has had room for this `size` on the leaf's turn; the
    /// cluster as a whole has `free`.
    NoRoom { size: Resources, free: Resources },
}

impl Kernel<'_> {
    /// Why a job's first request has not been granted; `None` if the job wants nothing.
    ///
    /// # Errors
    /// [`Error::StaleHandle`](crate::Error::StaleHandle).
    pub fn explain(&mut self, job: JobId, now: Instant) -> Result<Option<Obstacle>> {
        let job = self.jobs.resolve(job)?;
        self.state.clock.advance(now);
        self.renew_ranks();
        let requests = &self.demand.requests;
        let mut waiting = self.jobs[job].waiting.iter(requests).map(|request| &requests[request]);
        let first = waiting.next();
        let urgent = first
            .into_iter()
            .chain(waiting)
            .find(|request| !self.holds_reduces_back(request))
            .or(first);
        Ok(urgent.map(|request| {
            self.hard_limit(request)
                .or_else(|| self.own_choice(request))
                .unwrap_or_else(|| self.competition(job, request))
        }))
    }

    /// What no amount of free space would cure.
    fn hard_limit(&self, request: &Request) -> Option<Obstacle> {
        let (job, size) = (&self.jobs[request.job], request.config.size);
        if !job.config.runnable {
            return Some(Obstacle::NotRunnable);
        }
        if self.cluster.nodes.len() == 0 {
            return Some(Obstacle::NoNodes);
        }
        if !self.cluster.could_hold(&size) {
            return Some(Obstacle::NoNodeLargeEnough { size });
        }
        for (index, queue) in
            self.queues.path(job.leaf).map(|index| (index, &self.queues.table[index]))
        {
            let (usage, maximum) = (*queue.usage(), queue.config().maximum);
            if !usage.plus(&size).fits_in(&maximum) {
                return Some(Obstacle::QueueMaximum {
                    size,
                    queue: QueueId(self.queues.table.handle(index)),
                    usage,
                    maximum,
                });
            }
        }
        let (usage, limit) = (
            *self.queues.table[job.leaf].master_usage(),
            self.queues.master_limit(job.leaf, self.cluster.total()),
        );
        (request.config.role == Role::Master && !usage.plus(&size).fits_in(&limit))
            .then_some(Obstacle::MasterShare { size, usage, limit })
    }

    fn holds_reduces_back(&self, request: &Request) -> bool {
        let job = &self.jobs[request.job];
        job.holds_back(request, self.queues.table[job.leaf].config(), &self.state.settings)
    }

    /// What keeps the job from nodes that have room.
    fn own_choice(&self, request: &Request) -> Option<Obstacle> {
        let (job, now) = (&self.jobs[request.job], self.state.clock.now());
        if !request.total.relaxed {
            return Some(Obstacle::StrictPlaces { places: request.tally.entries as _ });
        }
        if self.holds_reduces_back(request) {
            return Some(Obstacle::EarlyReduces {
                tasks_left: job.load.waiting_maps + u64::from(job.load.running_maps),
            });
        }
        if let Some(waited_ms) = job
            .patience
            .holding_out_ms(now, &self.state.settings)
            .or_else(|| request.delay.holding_out_ms(now))
            && !request.tally.prefers_no_place()
        {
            return Some(Obstacle::AwaitingLocalSlot { waited_ms });
        }
        job.awaiting_fast_node_ms(now, &self.state.settings)
            .map(|waited_ms| Obstacle::AwaitingFastNode { waited_ms })
    }

    fn competition(&self, index: Ix<Job>, request: &Request) -> Obstacle {
        let (job, size) = (&self.jobs[index], request.config.size);
        let free = self.cluster.total().minus(self.queues.table[Queues::ROOT].usage());
        let avoided = self
            .demand
            .blacklist
            .nodes_avoided(&self.demand.sites, job.bans)
            .min(self.cluster.nodes.len());
        match self.jobs.by_rank.position(index) {
            ahead
                if avoided == self.cluster.nodes.len()
                    || (ahead == 0 && avoided > 0 && size.fits_in(&free)) =>
            {
                Obstacle::Blacklist { nodes: avoided }
            }
            0 => Obstacle::NoRoom { size, free },
            ahead => Obstacle::Behind {
                ahead,
                waiting: self.jobs.by_rank.len(self.queues.table[job.leaf].line.by_rank),
                factors: self.ranker(job.leaf).factors(job).0,
            },
        }
    }
}
