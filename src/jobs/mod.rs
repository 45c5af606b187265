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

use crate::queues::Needs;
use crate::storage::{Arena, Forest, Ix, List, Table, Tree, total_bytes};
use crate::{Capacity, Error, Instant, JobId, Limits, Result};

/// The runnable jobs of one leaf that want something. Idle jobs are in no line, and cost nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    pub by_rank: Tree<Job>,
    pub by_age: Tree<Job>,
}

/// Where a waiting job stands.
pub(crate) struct Standing {
    pub rank: Rank,
    pub needs: Needs,
    /// When the passing of time alone will change the rank.
    pub expires: Option<Instant>,
}

/// A change to a job only marks it as unsettled. It takes its new place once, before the next
/// decision, however many changes came in between.
pub(crate) struct Jobs<'m> {
    pub table: Table<'m, Job>,
    pub by_rank: Forest<'m, Job, Rank, Needs>,
    pub by_age: Forest<'m, Job, Seniority>,
    by_expiry: Forest<'m, Job, Instant>,
    expiring: Tree<Job>,
    /// No rank expires before this.
    next_expiry: Instant,
    unsettled: List<Job, Unsettled>,
    arrivals: u32,
    in_line: u32,
}

impl<'m> Jobs<'m> {
    /// The most ranks that one heartbeat renews. The rest wait for the next.
    const RENEWALS: usize = 256;

    pub const fn bytes(limits: &Limits) -> usize {
        total_bytes(&[
            Table::<Job>::bytes(limits.jobs),
            Forest::<Job, Rank, Needs>::bytes(limits.jobs),
            Forest::<Job, Seniority>::bytes(limits.jobs),
            Forest::<Job, Instant>::bytes(limits.jobs),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: &Limits) -> Option<Self> {
        Some(Self {
            table: Table::new(arena, limits.jobs)?,
            by_rank: Forest::new(arena, limits.jobs)?,
            by_age: Forest::new(arena, limits.jobs)?,
            by_expiry: Forest::new(arena, limits.jobs)?,
            expiring: Tree::default(),
            next_expiry: Instant::default(),
            unsettled: List::default(),
            arrivals: 0,
            in_line: 0,
        })
    }

    pub fn copy_from(&mut self, source: &Jobs<'_>) -> Option<()> {
        (self.expiring, self.unsettled, self.arrivals) =
            (source.expiring, source.unsettled, source.arrivals);
        self.in_line = source.in_line;
        self.table.copy_from(&source.table)?;
        self.by_rank.copy_from(&source.by_rank)?;
        self.by_age.copy_from(&source.by_age)?;
        self.by_expiry.copy_from(&source.by_expiry)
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
        let mut next = self.by_rank.first(line.by_rank, |_| true);
        while let Some(job) = next {
            self.unsettle(job);
            next = self.by_rank.next(job, |_| true);
        }
    }

    pub fn unsettle_expired(&mut self, now: Instant) {
        if now < self.next_expiry {
            return;
        }
        let mut next = self.by_expiry.first(self.expiring, |()| true);
        for _ in 0..Self::RENEWALS {
            let expiry = next.and_then(|job| self.by_expiry.get(job));
            self.next_expiry = expiry.map_or(Instant(u64::MAX), |(&at, ())| at);
            let Some(job) = next.filter(|_| self.next_expiry <= now) else { return };
            self.unsettle(job);
            next = self.by_expiry.next(job, |()| true);
        }
    }

    pub fn take_unsettled(&mut self) -> Option<Ix<Job>> {
        let job = self.unsettled.first()?;
        self.unsettled.remove(&mut self.table, job);
        self.table[job].unsettled = false;
        Some(job)
    }

    /// Puts a job in its place in the line or, given `None`, takes it out.
    pub fn stand(&mut self, line: &mut Line, job: Ix<Job>, standing: Option<&Standing>) {
        self.in_line = self.in_line + u32::from(standing.is_some())
            - u32::from(self.by_rank.get(job).is_some());
        let expires = standing.and_then(|standing| standing.expires);
        self.next_expiry = expires.map_or(self.next_expiry, |at| at.min(self.next_expiry));
        self.by_expiry.set(&mut self.expiring, job, expires.map(|at| (at, ())));
        self.by_rank.set(
            &mut line.by_rank,
            job,
            standing.map(|standing| (standing.rank, standing.needs)),
        );
        self.by_age.set(&mut line.by_age, job, standing.map(|_| (self.table[job].seniority(), ())));
    }

    /// How many jobs are in the lines of all leaves.
    pub fn in_line(&self) -> u32 {
        self.in_line
    }

    pub fn rank_in_line(&self, job: Ix<Job>) -> Option<Rank> {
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
