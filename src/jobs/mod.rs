//! Jobs, and the order in which they wait in each leaf.

mod job;
mod rank;

use core::ops::{Index, IndexMut};

pub use job::JobConfig;
use job::Unsettled;
pub(crate) use job::{Job, Load};
pub use rank::Rank;
pub(crate) use rank::Ranker;
use rank::Seniority;

use crate::queues::{Key, Needs};
use crate::storage::{Alarms, Arena, Forest, Ix, List, Records, Table, Tree, total_bytes};
use crate::time::Stamp;
use crate::{Capacity, Error, Instant, JobId, Limits, Result};

/// The runnable jobs of one leaf that want something. Idle jobs are in no line, and cost nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    pub by_rank: Tree<Job>,
    pub by_age: Tree<Job>,
}

/// Where a waiting job stands.
pub(crate) struct Standing {
    pub rank: Key,
    pub needs: Needs,
    /// When the passing of time alone will change the rank.
    pub expires: Option<Instant>,
}

/// A change to a job only marks it as unsettled. It takes its new place once, before the next
/// decision, however many changes came in between.
pub(crate) struct Jobs<'m> {
    pub table: Table<'m, Job>,
    pub by_rank: Forest<'m, Job, Key, Needs>,
    pub by_age: Forest<'m, Job, Seniority>,
    renewals: Alarms<'m, Job>,
    unsettled: List<Job, Unsettled>,
    arrivals: u32,
    in_line: u32,
}

impl<'m> Jobs<'m> {
    /// The most ranks that one decision renews. The rest wait for the next.
    const RENEWALS: usize = 256;

    pub const fn bytes(limits: &Limits) -> usize {
        total_bytes(&[
            Table::<Job>::bytes(limits.jobs),
            Forest::<Job, Key, Needs>::bytes(limits.jobs),
            Forest::<Job, Seniority>::bytes(limits.jobs),
            Alarms::<Job>::bytes(limits.jobs),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: &Limits) -> Option<Self> {
        Some(Self {
            table: Table::new(arena, limits.jobs)?,
            by_rank: Forest::new(arena, limits.jobs)?,
            by_age: Forest::new(arena, limits.jobs)?,
            renewals: Alarms::new(arena, limits.jobs)?,
            unsettled: List::default(),
            arrivals: 0,
            in_line: 0,
        })
    }

    pub fn copy_from(&mut self, source: &Jobs<'_>) -> Option<()> {
        (self.unsettled, self.arrivals) = (source.unsettled, source.arrivals);
        self.in_line = source.in_line;
        self.table.copy_from(&source.table)?;
        self.by_rank.copy_from(&source.by_rank)?;
        self.by_age.copy_from(&source.by_age)?;
        self.renewals.copy_from(&source.renewals)
    }

    pub fn resolve(&self, job: JobId) -> Result<Ix<Job>> {
        self.table.resolve(job.0).ok_or(Error::StaleHandle)
    }

    pub fn add(&mut self) -> Result<Ix<Job>> {
        let job = self.table.insert(Job::default()).ok_or(Error::Full(Capacity::Jobs))?;
        self.table[job].arrival = self.arrivals;
        self.arrivals = self.arrivals.wrapping_add(1);
        Ok(job)
    }

    /// The job must be in no line.
    pub fn remove(&mut self, job: Ix<Job>) {
        if self.table[job].unsettled {
            self.unsettled.remove(&mut self.table, job);
        }
        self.renewals.cancel(job);
        self.table.remove(job);
    }

    pub fn unsettle(&mut self, job: Ix<Job>) {
        if !core::mem::replace(&mut self.table[job].unsettled, true) {
            self.unsettled.push_front(&mut self.table, job);
        }
    }

    /// The caller has changed something that may have been the cause of a refusal.
    pub fn note_change(&mut self, job: Ix<Job>) {
        self.table[job].changes = self.table[job].changes.wrapping_add(1);
        self.unsettle(job);
    }

    pub fn unsettle_line(&mut self, line: Line) {
        let mut next = line.by_rank.first();
        while let Some(job) = next {
            self.unsettle(job);
            next = self.by_rank.after(job);
        }
    }

    pub fn unsettle_expired(&mut self, now: Instant) {
        for _ in 0..Self::RENEWALS {
            let Some(job) = self.renewals.take_due(now) else { return };
            self.table[job].renewal = None;
            self.unsettle(job);
        }
    }

    /// A hint that the job will soon change, and take a new place.
    pub fn prefetch(&self, job: Ix<Job>) {
        self.table.prefetch(job);
        self.by_rank.prefetch(job);
    }

    pub fn take_unsettled(&mut self) -> Option<Ix<Job>> {
        let job = self.unsettled.first()?;
        self.unsettled.remove(&mut self.table, job);
        self.table[job].unsettled = false;
        Some(job)
    }

    /// Puts a job in its place in the line or, given `None`, takes it out.
    pub fn stand(&mut self, line: &mut Line, job: Ix<Job>, standing: Option<&Standing>) {
        let seniority = standing.map(|standing| rank::seniority(standing.rank));
        let old_seniority = self.rank_in_line(job).map(rank::seniority);
        if seniority != old_seniority {
            self.in_line =
                self.in_line + u32::from(seniority.is_some()) - u32::from(old_seniority.is_some());
            self.by_age.set(&mut line.by_age, job, seniority.map(|seniority| (seniority, ())));
        }
        self.by_rank.set(
            &mut line.by_rank,
            job,
            standing.map(|standing| (standing.rank, standing.needs)),
        );
        // An alarm that is too early stays: most changes put the expiry off, and a renewal is cheap.
        if let Some(expires) = standing.and_then(|standing| standing.expires)
            && self.table[job].renewal.is_none_or(|renewal| Stamp::from(expires) < renewal)
        {
            self.table[job].renewal = Some(expires.into());
            self.renewals.set(job, expires);
        }
    }

    /// How many jobs are in the lines of all leaves.
    pub fn in_line(&self) -> u32 {
        self.in_line
    }

    pub fn rank_in_line(&self, job: Ix<Job>) -> Option<Key> {
        self.by_rank.get(job).map(|(&rank, _)| rank)
    }
}

impl Index<Ix<Job>> for Jobs<'_> {
    type Output = Job;

    fn index(&self, job: Ix<Job>) -> &Job {
        &self.table[job]
    }
}

impl IndexMut<Ix<Job>> for Jobs<'_> {
    fn index_mut(&mut self, job: Ix<Job>) -> &mut Job {
        &mut self.table[job]
    }
}
