//! Jobs.

use super::Kernel;
use crate::demand::Request;
use crate::estimates::Mean;
use crate::jobs::Job;
use crate::policy::Patience;
use crate::queues::Queue;
use crate::storage::Ix;
use crate::{Instant, JobConfig, JobId, Place, Policy, Resources, Result, Role, Rule};

/// With nothing to go by, a task is taken to last this many heartbeat intervals.
const UNKNOWN_TASK_BEATS: u32 = 10;
/// A pause of this many heartbeat intervals separates two bursts of a job.
const PAUSE_BEATS: u32 = 3;

impl Kernel<'_> {
    /// Registers a job in a leaf. It costs the same however many nodes there are.
    ///
    /// # Errors
    /// [`Error::StaleHandle`](crate::Error::StaleHandle), [`Error::Full`](crate::Error::Full);
    /// [`Error::WrongKindOfQueue`](crate::Error::WrongKindOfQueue) if the queue has children.
    pub fn on_job_added(&mut self, config: &JobConfig, now: Instant) -> Result<JobId> {
        let leaf = self.queues.resolve_leaf(config.queue)?;
        let index = self.jobs.add()?;
        let now = self.state.clock.advance(now);
        let job = &mut self.jobs[index];
        (job.config, job.since) = (*config, self.state.clock.past(config.submitted));
        (job.last_waited, job.last_ran) = (now, now);
        self.join(index, leaf);
        self.jobs[index].prior_ms = self.prior_ms(index);
        Ok(JobId(self.jobs.table.handle(index)))
    }

    fn prior_ms(&self, job: Ix<Job>) -> u64 {
        let Job { config, leaf, .. } = &self.jobs[job];
        (config.expected_task_ms > 0)
            .then_some(config.expected_task_ms)
            .or_else(|| self.history.task_ms(config.recurrence))
            .or_else(|| self.queues.table[*leaf].task_times.ms())
            .unwrap_or(self.state.settings.beats(UNKNOWN_TASK_BEATS))
    }

    /// Changes what the caller said of a job: its queue, its priority, whether it may run. Its
    /// tasks and demand move with it.
    ///
    /// # Errors
    /// As [`Kernel::on_job_added`].
    pub fn update_job(&mut self, job: JobId, config: &JobConfig, now: Instant) -> Result<()> {
        let (index, leaf) = (self.jobs.resolve(job)?, self.queues.resolve_leaf(config.queue)?);
        self.state.clock.advance(now);
        let old = core::mem::replace(&mut self.jobs[index].config, *config);
        if old.submitted != config.submitted {
            self.jobs[index].since = self.state.clock.past(config.submitted);
        }
        if (old.expected_task_ms, old.recurrence) != (config.expected_task_ms, config.recurrence) {
            self.jobs[index].prior_ms = self.prior_ms(index);
        }
        if leaf != self.jobs[index].leaf {
            self.leave(index);
            self.join(index, leaf);
        }
        if old != *config {
            self.jobs.note_change(index);
        }
        Ok(())
    }

    /// Removes a job with all of its requests, tasks and reservations.
    ///
    /// # Errors
    /// [`Error::StaleHandle`](crate::Error::StaleHandle).
    pub fn remove_job(&mut self, job: JobId) -> Result<()> {
        let index = self.jobs.resolve(job)?;
        self.leave(index);
        while let Some(node) = self.jobs[index].reserved.first() {
            self.reserve(node, None);
        }
        let job = &mut self.jobs[index];
        while let Some(request) = job.requests.first() {
            job.requests.remove(&mut self.demand.requests, request);
            self.demand.delete_request(request);
        }
        self.demand.blacklist.clear(&mut self.demand.sites, &mut job.bans);
        if let Some(task_ms) = job.finished.ms() {
            self.history.remember(job.config.recurrence, task_ms);
        }
        self.jobs.remove(index);
        Ok(())
    }

    fn join(&mut self, job: Ix<Job>, leaf: Ix<Queue>) {
        self.jobs[job].leaf = leaf;
        self.queues.table[leaf].job_count += 1;
        self.charge_leaf(job, true);
    }

    fn leave(&mut self, job: Ix<Job>) {
        let leaf = &mut self.queues.table[self.jobs[job].leaf];
        leaf.job_count -= 1;
        leaf.note_change();
        self.charge_leaf(job, false);
        self.stand(job, 0, None);
    }

    /// Adds what a job uses and wants to its leaf's sums, or takes it off.
    fn charge_leaf(&mut self, job: Ix<Job>, is_joining: bool) {
        let (job, requests) = (&self.jobs[job], &self.demand.requests);
        for Request { config, total, running, .. } in
            job.requests.iter(requests).map(|request| &requests[request])
        {
            let (old, new) = if is_joining { (0, total.tasks) } else { (total.tasks, 0) };
            self.queues.table[job.leaf].change_wanted(&config.size, old, new);
            let (used, change) = (
                config.size.times((*running).into()),
                if is_joining { Resources::plus } else { Resources::minus },
            );
            self.queues.change_usage(job.leaf, &used, config.role == Role::Master, change);
        }
    }

    /// A job that wanted nothing wants something again. After a pause it holds out for its data
    /// afresh, and if nothing ran either, it is a session that starts a new piece of work.
    pub(super) fn wake(&mut self, index: Ix<Job>) {
        let (job, settings, now) =
            (&mut self.jobs[index], &self.state.settings, self.state.clock.now());
        let has_paused = |since| now.since(since) >= settings.beats(PAUSE_BEATS);
        if self.queues.table[job.leaf].config().policy != Policy::Hsmrpl
            || !has_paused(job.last_waited)
        {
            return;
        }
        job.patience = Patience::default();
        if job.load.task_memory() > 0
            || !has_paused(job.last_ran)
            || !settings.rules.has(Rule::Estimates)
        {
            return;
        }
        (job.since, job.finished) = (now, Mean::default());
        job.bursts = job.bursts.wrapping_add(1);
        self.jobs[index].prior_ms = self.prior_ms(index);
    }

    /// Makes a job avoid a host or a rack, or stop avoiding it.
    ///
    /// # Errors
    /// [`Error::StaleHandle`](crate::Error::StaleHandle), [`Error::Full`](crate::Error::Full).
    pub fn set_blacklisted(&mut self, job: JobId, place: Place, avoided: bool) -> Result<()> {
        let job = self.jobs.resolve(job)?;
        if self.demand.blacklist.set(
            &mut self.demand.sites,
            job,
            &mut self.jobs[job].bans,
            place,
            avoided,
        )? {
            self.jobs.note_change(job);
        }
        Ok(())
    }

    /// Lets a job use every place again.
    ///
    /// # Errors
    /// [`Error::StaleHandle`](crate::Error::StaleHandle).
    pub fn clear_blacklist(&mut self, job: JobId) -> Result<()> {
        let job = self.jobs.resolve(job)?;
        if !self.jobs[job].bans.is_empty() {
            self.demand.blacklist.clear(&mut self.demand.sites, &mut self.jobs[job].bans);
            self.jobs.note_change(job);
        }
        Ok(())
    }

    /// The job's master has called and fetched its grants. Report it after the counts that came
    /// with the call.
    ///
    /// It is for callers whose masters learn of grants late, as on YARN: the default policy then
    /// allows for the lag in their counts. Others never call it.
    ///
    /// # Errors
    /// [`Error::StaleHandle`](crate::Error::StaleHandle).
    pub fn on_poll(&mut self, job: JobId, now: Instant) -> Result<()> {
        let job = self.jobs.resolve(job)?;
        self.jobs[job].polls.record(self.state.clock.advance(now));
        Ok(())
    }
}
