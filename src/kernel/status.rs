//! Questions that change nothing.

use super::Kernel;
use crate::{
    Count, Factors, Instant, JobConfig, JobId, LocalityCounts, LocalizationId, NodeId, Place,
    QueueConfig, QueueId, Rank, RequestId, Resources, Result,
};

/// What has happened since the kernel was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Offers opened.
    pub heartbeats: u64,
    /// Grants that were not refused.
    pub grants: LocalityCounts,
    /// Nodes reserved.
    pub reservations: u64,
    /// Grants and reservations refused.
    pub refusals: u64,
}

/// A job as the kernel sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobStatus {
    /// What the caller last said of it.
    pub config: JobConfig,
    /// The sum of its running tasks.
    pub usage: Resources,
    /// Its running tasks, masters included.
    pub running_tasks: u32,
    /// The sum of its requests' totals.
    pub waiting_tasks: u64,
    /// The nodes reserved for it.
    pub reserved_nodes: u32,
}

/// A queue as the kernel sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueStatus {
    /// Its settings, with the maximum raised to the minimum.
    pub config: QueueConfig,
    /// The sum of the tasks that run in and below it.
    pub usage: Resources,
    /// In a leaf, the part of that which masters use.
    pub master_usage: Resources,
    /// In a leaf, the sum of what its jobs still want, runnable or not.
    pub wanted: Resources,
    /// In a leaf, its jobs.
    pub jobs: u32,
}

/// Each call that takes a handle fails only with [`Error::StaleHandle`](crate::Error::StaleHandle).
impl Kernel<'_> {
    /// Totals since the kernel was made. Eq. 5 is `counters().grants.rate()`.
    #[must_use]
    pub fn counters(&self) -> Counters {
        self.state.counters
    }

    /// What a job uses and wants.
    pub fn job_status(&self, job: JobId) -> Result<JobStatus> {
        let job = &self.jobs[self.jobs.resolve(job)?];
        Ok(JobStatus {
            config: job.config,
            usage: job.load.usage,
            running_tasks: job.load.running_tasks,
            waiting_tasks: job.load.waiting_tasks,
            reserved_nodes: job.reserved.iter(&self.cluster.nodes).count() as u32,
        })
    }

    /// What a queue uses.
    pub fn queue_status(&self, queue: QueueId) -> Result<QueueStatus> {
        let queue = &self.queues.table[self.queues.resolve(queue)?];
        Ok(QueueStatus {
            config: *queue.config(),
            usage: *queue.usage(),
            master_usage: *queue.master_usage(),
            wanted: queue.wanted(),
            jobs: queue.job_count,
        })
    }

    /// How many tasks a request still wants.
    pub fn total(&self, request: RequestId) -> Result<Count> {
        Ok(self.demand.requests[self.demand.resolve(request)?].total)
    }

    /// How many of them prefer a host or a rack.
    pub fn count(&self, request: RequestId, place: Place) -> Result<Option<Count>> {
        Ok(self.demand.count(self.demand.resolve(request)?, self.demand.sites.find(place)))
    }

    /// How many hosts and racks a request has a count for.
    pub fn counted_places(&self, request: RequestId) -> Result<u32> {
        Ok(self.demand.requests[self.demand.resolve(request)?].tally.entries as _)
    }

    /// The request that a node is reserved for.
    pub fn reservation(&self, node: NodeId) -> Result<Option<RequestId>> {
        let node = &self.cluster.nodes[self.cluster.resolve(node)?];
        Ok(node.reservation.map(|request| RequestId(self.demand.requests.handle(request))))
    }

    /// A node's localization ID as the paper has it, which every new job clears.
    pub fn localization_id(&self, node: NodeId) -> Result<LocalizationId> {
        Ok(self.cluster.nodes[self.cluster.resolve(node)?].marker.id(self.state.epoch))
    }

    /// How fast a node has been found to be, against an average one; `None` before it is known.
    pub fn node_speed(&self, node: NodeId) -> Result<Option<f32>> {
        let slowness = self.cluster.nodes[self.cluster.resolve(node)?].slowness();
        Ok(slowness.is_known().then(|| 1.0 / slowness.factor()))
    }

    /// Where a job stands, or would stand if it wanted something. Ranks compare within one leaf.
    pub fn rank(&self, job: JobId, now: Instant) -> Result<Rank> {
        let job = &self.jobs[self.jobs.resolve(job)?];
        Ok(Rank(self.ranker(job.leaf).at(self.state.clock.peek(now)).rank(job).0))
    }

    /// What Eq. 1-3 measure in a job.
    pub fn factors(&self, job: JobId, now: Instant) -> Result<Factors> {
        let job = &self.jobs[self.jobs.resolve(job)?];
        Ok(self.ranker(job.leaf).at(self.state.clock.peek(now)).factors(job).0)
    }

    /// The value of Eq. 4. Decisions need only its order; this reads every job for the means.
    pub fn dynamic_priority(&self, job: JobId, now: Instant) -> Result<f64> {
        let own = self.factors(job, now)?;
        let leaf = self.jobs[self.jobs.resolve(job)?].leaf;
        let ranker = self.ranker(leaf).at(self.state.clock.peek(now));
        let waiting =
            self.jobs.table.iter().filter(|(_, job)| job.leaf == leaf && job.is_in_line());
        let mean = Factors::mean(waiting.map(|(_, job)| ranker.factors(job).0));
        Ok(ranker.leaf.exponents_in_force().priority(&own, &mean.unwrap_or(own)))
    }
}
