//! One leaf's look at an offer: the checks that hold under every policy.

use super::Offer;
use crate::demand::{Demand, Reach, Request, WaitingInJob};
use crate::jobs::{Job, Jobs};
use crate::locality::Epoch;
use crate::nodes::Cluster;
use crate::queues::{Queue, Queues, Room};
use crate::storage::{Ix, List};
use crate::swarm::Planner;
use crate::{Instant, Locality, Policy, Refusal, Resources, Role, Settings};

/// A request that the node could take, now or once it has room.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub request: Ix<Request>,
    pub reach: Reach,
    pub fits: bool,
}

/// What a leaf wants done with the offer.
pub(crate) enum Pick {
    Grant(Candidate),
    /// A grant after which the heartbeat ends.
    LastGrant(Candidate),
    Reserve(Candidate),
}

/// A refused request. It is left alone until its job changes, its leaf gains room where that was
/// the trouble, or some time has passed.
#[derive(Clone, Copy)]
#[repr(Rust, packed(2))]
pub(crate) struct Parked {
    until: Instant,
    job_changes: u32,
    leaf_changes: u32,
    awaits_room: bool,
    /// Only a reservation was refused, so the request may still be granted where it fits.
    may_be_granted: bool,
}

impl Parked {
    /// Heartbeat intervals.
    const LONGEST: u32 = 3;

    pub fn new(job: &Job, leaf: &Queue, why: Refusal, now: Instant, settings: &Settings) -> Self {
        Self {
            until: now.plus(settings.beats(Self::LONGEST)),
            job_changes: job.changes,
            leaf_changes: leaf.changes,
            awaits_room: why == Refusal::QueueLimit,
            may_be_granted: false,
        }
    }

    /// Another node may do, so this lasts only for the instant of the offer.
    pub fn for_reservations_only(self, now: Instant) -> Self {
        Self { may_be_granted: true, until: now.plus(1), ..self }
    }

    fn holds(&self, job: &Job, leaf: &Queue, now: Instant) -> bool {
        now < { self.until }
            && job.changes == self.job_changes
            && (!self.awaits_room || leaf.changes == self.leaf_changes)
    }
}

/// The most that a leaf may be granted on the offered node, were it empty, by its own limits and
/// its ancestors'.
pub(crate) struct Allowance {
    tasks: Resources,
    masters: Resources,
}

impl Allowance {
    pub fn of(
        queues: &Queues<'_>,
        leaf: Ix<Queue>,
        cluster: &Cluster<'_>,
        offer: &Offer,
    ) -> Option<Self> {
        let tasks = queues.headroom(leaf)?.least(cluster.nodes[offer.node].capacity());
        if !queues.needs(leaf).has_masters() {
            return Some(Self { tasks, masters: Resources::ZERO });
        }
        let limit = queues.master_limit(leaf, &cluster.total().plus(&offer.granted()));
        let used = queues.table[leaf].master_usage();
        let masters =
            if used.fits_in(&limit) { limit.minus(used).least(&tasks) } else { Resources::ZERO };
        Some(Self { tasks, masters })
    }
}

pub(crate) struct Turn<'a, 'm> {
    pub offer: &'a mut Offer,
    pub jobs: &'a mut Jobs<'m>,
    pub demand: &'a mut Demand<'m>,
    pub cluster: &'a Cluster<'m>,
    pub queues: &'a Queues<'m>,
    pub settings: &'a Settings,
    pub planner: Option<&'a mut Planner<'m>>,
    pub leaf: Ix<Queue>,
    pub epoch: Epoch,
    pub now: Instant,
    pub allowance: Allowance,
}

impl Turn<'_, '_> {
    pub fn pick(&mut self) -> Option<Pick> {
        match self.leaf().config().policy {
            Policy::Hsmrpl | Policy::Paper => self.pick_local_first(),
            Policy::Fair | Policy::Fifo => self.pick_in_order(),
        }
    }

    pub(super) fn leaf(&self) -> &Queue {
        &self.queues.table[self.leaf]
    }

    /// What is free for this leaf now, and what would be on the empty node.
    pub(super) fn rooms(&self) -> (Room, Room) {
        let when_empty = Room::new(&self.allowance.tasks, &self.allowance.masters);
        (when_empty.least(self.offer.room), when_empty)
    }

    /// The job's first waiting request, unless it avoids this node.
    pub(super) fn first_request(&self, job: Ix<Job>) -> Option<Ix<Request>> {
        let Job { bans, waiting, .. } = &self.jobs[job];
        waiting
            .first()
            .filter(|_| bans.is_empty() || !self.demand.blacklist.bars(job, self.offer.address))
    }

    pub(super) fn next_request(&self, request: Ix<Request>) -> Option<Ix<Request>> {
        List::<Request, WaitingInJob>::next(&self.demand.requests, request)
    }

    pub fn reserved_candidate(&mut self, index: Ix<Request>) -> Option<Candidate> {
        let Request { job, total, .. } = self.demand.requests[index];
        self.first_request(job).filter(|_| total.tasks > 0 && self.jobs[job].config.runnable)?;
        self.candidate(index)
    }

    pub(super) fn candidate(&mut self, index: Ix<Request>) -> Option<Candidate> {
        let request = &self.demand.requests[index];
        let size = &request.config.size;
        if !size.fits_in(if request.config.role == Role::Master {
            &self.allowance.masters
        } else {
            &self.allowance.tasks
        }) {
            return None;
        }
        if self.parked(request).is_some_and(|parked| !parked.may_be_granted) {
            self.offer.held_back = true;
            return None;
        }
        let reach = self.demand.reach(index, self.offer.address);
        (reach != Reach::Barred).then(|| Candidate {
            request: index,
            reach,
            fits: size.fits_in(&self.offer.free),
        })
    }

    fn parked(&self, request: &Request) -> Option<Parked> {
        request.parked.filter(|parked| parked.holds(&self.jobs[request.job], self.leaf(), self.now))
    }

    pub(super) fn locality(&self, candidate: Candidate) -> Locality {
        self.demand.locality(candidate.request, candidate.reach, self.offer.address)
    }

    /// FairScheduler's cap: a job may reserve a small part of the cluster, or of the rack that it
    /// asks for, and any node that holds its data.
    pub(super) fn can_reserve_here(&self, candidate: Candidate) -> bool {
        let request = &self.demand.requests[candidate.request];
        if !request.config.reservable || self.parked(request).is_some() {
            return false;
        }
        let (nodes, rack) = (&self.cluster.nodes, self.offer.address.rack);
        let reserved = self.jobs[request.job].reserved.iter(nodes);
        let (held, all) = match (self.locality(candidate), rack) {
            (Locality::Node, _) => return true,
            (Locality::Rack, Some(site)) => (
                reserved.filter(|&node| nodes[node].address.rack == rack).count(),
                self.demand.sites.table[site].racked_nodes,
            ),
            _ => (reserved.count(), nodes.len()),
        };
        (held as f32) < all as f32 * self.settings.reservable_nodes
    }
}
