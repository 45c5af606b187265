//! FairScheduler's way through a leaf: the first job that can use the node gets it, unless delay
//! scheduling makes it hold out for a better one. It serves both baselines, fair and FIFO.

use super::{Candidate, Pick, Turn};
use crate::jobs::Job;
use crate::queues::Needs;
use crate::storage::Ix;
use crate::{Delay, Instant, Locality};

/// How far from its data one request has become willing to go.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed)]
pub(crate) struct DelayState {
    /// `None` until the first offer.
    allowed: Option<Locality>,
    offers: u32,
    since: Instant,
}

impl DelayState {
    /// Counts an offer, and returns the worst locality that the request takes now.
    fn on_offer(&mut self, delay: Delay, nodes: u32, now: Instant) -> Locality {
        self.offers = self.offers.saturating_add(1);
        let Some(allowed) = self.allowed else {
            (self.allowed, self.since) = (Some(Locality::Node), now);
            return Locality::Node;
        };
        let wants_node = allowed == Locality::Node;
        let has_waited = match delay {
            Delay::Off => true,
            Delay::Offers { node, rack } => {
                f64::from(self.offers)
                    > f64::from(nodes) * f64::from(if wants_node { node } else { rack }.min(1.0))
            }
            Delay::Time { node_ms, rack_ms } => {
                now.since(self.since) > if wants_node { node_ms } else { rack_ms }
            }
        };
        if !has_waited || allowed == Locality::Remote {
            return allowed;
        }
        let loosened = if wants_node { Locality::Rack } else { Locality::Remote };
        *self = Self { allowed: Some(loosened), offers: 0, since: now };
        loosened
    }

    /// How long it has waited at its present level, while it still refuses some nodes.
    pub fn holding_out_ms(&self, now: Instant) -> Option<u64> {
        self.allowed.filter(|&allowed| allowed < Locality::Remote).map(|_| now.since(self.since))
    }

    /// A grant nearer the data raises the request's hopes again, but does not restart its wait.
    pub fn on_grant(&mut self, locality: Locality) {
        self.allowed = self.allowed.map(|allowed| allowed.min(locality));
    }
}

impl Turn<'_, '_> {
    pub(super) fn pick_in_order(&mut self) -> Option<Pick> {
        let (free, capacity) = self.rooms();
        let wanted = |needs: &Needs| needs.may_fit_or_reserve(free, capacity);
        let mut next = self.jobs.by_rank.first(self.leaf().line.by_rank, wanted);
        while let Some(job) = next {
            match self.first_willing(job) {
                Some(candidate) if candidate.fits => return Some(Pick::Grant(candidate)),
                Some(candidate)
                    if self.jobs[job].config.starved && self.can_reserve_here(candidate) =>
                {
                    return Some(Pick::Reserve(candidate));
                }
                _ => next = self.jobs.by_rank.next(job, wanted),
            }
        }
        None
    }

    /// The first request that is willing to run here ends the job's turn, even if it does not fit.
    fn first_willing(&mut self, job: Ix<Job>) -> Option<Candidate> {
        let mut request = self.first_request(job)?;
        loop {
            if let Some(candidate) = self.candidate(request)
                && self.has_delayed_enough(candidate)
            {
                return Some(candidate);
            }
            request = self.next_request(request)?;
        }
    }

    fn has_delayed_enough(&mut self, candidate: Candidate) -> bool {
        let delay = self.leaf().config().delay;
        if delay == Delay::Off {
            return true;
        }
        let locality = self.locality(candidate).min(Locality::Remote);
        let request = &mut self.demand.requests[candidate.request];
        let willing = locality <= request.delay.on_offer(delay, self.cluster.nodes.len(), self.now)
            || request.tally.entries == 0;
        self.offer.held_back |= !willing;
        willing
    }
}
