//! HSMRPL's way through a leaf: look through all jobs in order of priority for work that is local
//! to the node, and leave it to the node's localization ID what happens if there is none.

use super::ahead::LOOKAHEAD;
use super::{Candidate, Pick, Turn};
use crate::Policy;
use crate::demand::Reach;
use crate::jobs::Job;
use crate::queues::{Key, Needs, Queues};
use crate::storage::Ix;

/// What a job makes of the node.
#[derive(Clone, Copy)]
pub(super) enum Stance {
    /// It takes the node, ahead of all lower-ranked jobs.
    Take(Candidate),
    /// It has only non-local work for the node.
    Pass(Candidate),
    /// It takes the node only if nobody else wants it.
    Spare(Candidate),
    /// It has nothing for the node.
    Decline,
}

/// How many jobs, from the top, may reserve a node.
const RESERVING: u32 = 4;
/// How many jobs, from the top of those that pass, are noted as passed over. Only these can be
/// given non-local work, and the others move up as they are served.
const NOTED: u32 = 32;

/// What a search has come across, short of a job that takes the node.
#[derive(Default)]
struct Passed {
    count: u32,
    /// The first non-local work that the localization ID allows.
    allowed: Option<Candidate>,
    spare: Option<Candidate>,
}

impl Turn<'_, '_> {
    pub(super) fn pick_local_first(&mut self) -> Option<Pick> {
        self.look_ahead(self.leaf().line.by_age.first(), self.leaf().line.by_rank.first());
        self.spare_urgent_jobs();
        let mut passed = Passed::default();
        if let Some(pick) = self.pick_for_oldest().or_else(|| self.search(&mut passed)) {
            return Some(pick);
        }
        self.offer.missed |= passed.count > 0;
        match passed.allowed {
            Some(candidate) if self.may_fill_with_non_local() => Some(Pick::Grant(candidate)),
            Some(candidate) => Some(Pick::LastGrant(candidate)),
            None => passed.spare.filter(|_| passed.count == 0).map(Pick::Grant),
        }
    }

    /// Finds the best-ranked job that takes the node.
    ///
    /// A walk in order of rank ends soon if many jobs have data here. If it has taken as many steps
    /// as the host has requests, reading those is the cheaper way to the best local job, and the
    /// walk goes on only through jobs that might take a node without their data.
    fn search(&mut self, passed: &mut Passed) -> Option<Pick> {
        let (free, capacity) = self.rooms();
        let steps_allowed =
            self.demand.sites.table[self.offer.address.host].wanted_len.max(RESERVING);
        let (mut steps, mut previous, mut best_local) = (0, None, None);
        loop {
            if steps == steps_allowed {
                best_local = self.best_local();
            }
            let wanted = |needs: &Needs| match steps {
                ..RESERVING => needs.may_fit_or_reserve(free, capacity),
                _ if steps < steps_allowed => needs.may_fit(free),
                _ if passed.count < NOTED => needs.roams & needs.may_fit(free),
                _ => needs.eager & needs.may_fit(free),
            };
            let next = match previous {
                Some(job) => self.jobs.by_rank.next(job, wanted),
                None => self.jobs.by_rank.first(self.leaf().line.by_rank, wanted),
            };
            let is_ahead = |&job: &Ix<Job>| {
                best_local.is_none_or(|(rank, _)| self.jobs.rank_in_line(job) < Some(rank))
            };
            let Some(job) = next.filter(is_ahead) else {
                return best_local.map(|(_, candidate)| Pick::Grant(candidate));
            };
            if steps > 0 && steps % LOOKAHEAD == 0 {
                self.look_ahead(None, Some(job));
            }
            match self.stance(job) {
                Stance::Take(candidate) if candidate.fits => return Some(Pick::Grant(candidate)),
                Stance::Take(candidate)
                    if steps < RESERVING && self.may_reserve(job, candidate) =>
                {
                    return Some(Pick::Reserve(candidate));
                }
                Stance::Pass(candidate) if passed.count < NOTED => {
                    self.note_pass(job, candidate, passed)
                }
                Stance::Spare(candidate) if candidate.fits => {
                    passed.spare = passed.spare.or(Some(candidate))
                }
                _ => {}
            }
            (steps, previous) = (steps + 1, Some(job));
        }
    }

    fn best_local(&mut self) -> Option<(Key, Candidate)> {
        let mut best = None;
        let mut next = self.demand.first_wanted(self.offer.address.host);
        while let Some(entry) = next {
            let job = self.demand.requests[self.demand.entries[entry].request].job;
            if self.jobs[job].leaf == self.leaf
                && let Some(rank) = self.jobs.rank_in_line(job)
                && best.is_none_or(|(best, _)| rank < best)
                && let Stance::Take(candidate @ Candidate { fits: true, .. }) = self.stance(job)
            {
                best = Some((rank, candidate));
            }
            next = self.demand.next_wanted(entry);
        }
        best
    }

    fn note_pass(&mut self, job: Ix<Job>, candidate: Candidate, passed: &mut Passed) {
        self.start_waiting(job, candidate);
        if candidate.fits {
            passed.count += 1;
            passed.allowed =
                passed.allowed.or_else(|| self.has_missed_for(job).then_some(candidate));
        }
    }

    /// Only the job's most urgent requests that could run here have a say: local work of a lower
    /// priority must not use up the room that they wait for.
    pub(super) fn stance(&mut self, job: Ix<Job>) -> Stance {
        let (mut stance, mut passing_priority) = (Stance::Decline, None);
        let mut next = self.first_request(job);
        while let Some(request) = next {
            let priority = self.demand.requests[request].config.priority;
            if passing_priority.is_some_and(|passing| passing != priority) {
                break;
            }
            match self.candidate(request).and_then(|candidate| self.request_stance(job, candidate))
            {
                Some(decided @ Stance::Take(_)) => return decided,
                Some(Stance::Decline) => break,
                Some(passing @ Stance::Pass(_)) if passing_priority.is_none() => {
                    (stance, passing_priority) = (passing, Some(priority))
                }
                Some(spare @ Stance::Spare(_)) if matches!(stance, Stance::Decline) => {
                    stance = spare
                }
                _ => {}
            }
            next = self.next_request(request);
        }
        stance
    }

    /// `None` lets the job's next request have a say.
    fn request_stance(&mut self, job: Ix<Job>, candidate: Candidate) -> Option<Stance> {
        match (self.leaf().config().policy, candidate.reach) {
            (Policy::Hsmrpl, _) => self.stance_by_rules(job, candidate),
            (_, Reach::Away) => Some(Stance::Pass(candidate)),
            _ => Some(Stance::Take(candidate)),
        }
    }

    /// A reservation idles the node. It takes a starved job, or a leaf below its share that would
    /// otherwise see the space go to smaller tasks.
    pub(super) fn may_reserve(&self, job: Ix<Job>, candidate: Candidate) -> bool {
        let is_contested = || self.queues.needs(Queues::ROOT).may_fit(self.offer.room);
        (self.jobs[job].config.starved || (self.leaf().is_below_share() && is_contested()))
            && self.can_reserve_here(candidate)
    }
}
