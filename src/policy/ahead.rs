//! Hints for the jobs that a search is about to ask. Nothing here changes what it finds.

use core::iter::successors;

use heapless::Vec;

use super::Turn;
use crate::jobs::Job;
use crate::storage::{Ix, Records};

/// How many jobs are fetched from memory together.
pub(super) const LOOKAHEAD: u32 = 8;

impl Turn<'_, '_> {
    /// Fetches what the stances need of one job, and of the next few in rank from another.
    pub(super) fn look_ahead(&self, one: Option<Ix<Job>>, in_rank: Option<Ix<Job>>) {
        if !self.demand.outgrows_caches() {
            return;
        }
        let mut requests = Vec::<_, { LOOKAHEAD as usize + 1 }>::new();
        let ranked = successors(in_rank, |&job| self.jobs.by_rank.after(job));
        for job in one.into_iter().chain(ranked.take(LOOKAHEAD as usize)) {
            self.jobs.table.prefetch(job);
            if let Some(request) = self.jobs[job].waiting.first()
                && requests.push(request).is_ok()
            {
                self.demand.requests.prefetch(request);
                self.demand.prefetch_searches(request, self.offer.address);
            }
        }
        for request in requests {
            self.demand.prefetch_if_local(request, self.offer.address);
        }
    }
}
