//! Offers, and the booking of what the policy picks.

use super::Kernel;
use crate::demand::{Reach, Request};
use crate::policy::{Allowance, Candidate, Offer, Pick, Turn};
use crate::queues::{Needs, Queue, Room};
use crate::storage::{Ix, Records};
use crate::{
    Capacity, Decision, Error, Grant, Instant, JobId, Locality, NodeId, RequestId, Reservation,
    Resources, Result, Role, TaskId, Wait, WaitReason,
};

impl Kernel<'_> {
    /// Opens an offer of what is free on a node, and closes the one before. Call
    /// [`Kernel::select_task`] until it says to wait.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn on_heartbeat(&mut self, node: NodeId, free: &Resources, now: Instant) -> Result<()> {
        let node = self.cluster.resolve(node)?;
        self.state.clock.advance(now);
        self.demand.sites.table.prefetch(self.cluster.nodes[node].address.host);
        let heartbeats = &mut self.state.counters.heartbeats;
        *heartbeats = heartbeats.wrapping_add(1);
        self.state.offer =
            Some(Offer::new(*heartbeats as u32, node, &self.cluster.nodes[node], free));
        Ok(())
    }

    /// The next decision for the open offer.
    ///
    /// # Errors
    /// [`Error::NoOffer`]; [`Error::Full`] if a grant has no room for its task. The offer stays
    /// open, so the call can be repeated on a larger kernel.
    pub fn select_task(&mut self) -> Result<Decision> {
        let mut offer = self.state.offer.ok_or(Error::NoOffer)?;
        if let Some(reason) = offer.ended {
            return Ok(self.wait(reason));
        }
        self.settle();
        let decision = match self.pick_reserved(&mut offer).or_else(|| self.pick(&mut offer)) {
            Some(Pick::Grant(candidate)) => Decision::Grant(self.grant(&mut offer, candidate)?),
            Some(Pick::LastGrant(candidate)) => {
                let grant = self.grant(&mut offer, candidate)?;
                offer.ended = Some(WaitReason::BatchLimit);
                Decision::Grant(grant)
            }
            Some(Pick::Reserve(candidate)) => {
                offer.ended = Some(WaitReason::Reserved);
                self.reserve_for(&offer, candidate)
            }
            None => {
                let reason = self.why_nothing(&offer);
                offer.missed |= reason == WaitReason::NoDemand && offer.free.memory() > 0;
                offer.ended = Some(reason);
                self.wait(reason)
            }
        };
        if offer.missed {
            self.cluster.nodes[offer.node].marker.miss(self.state.epoch);
        }
        self.state.offer = Some(offer);
        Ok(decision)
    }

    fn in_leaf<T>(
        &mut self,
        leaf: Ix<Queue>,
        offer: &mut Offer,
        look: impl FnOnce(&mut Turn<'_, '_>) -> Option<T>,
    ) -> Option<T> {
        look(&mut Turn {
            allowance: Allowance::of(&self.queues, leaf, &self.cluster, offer)?,
            offer,
            jobs: &mut self.jobs,
            demand: &mut self.demand,
            cluster: &self.cluster,
            queues: &self.queues,
            settings: &self.state.settings,
            planner: self.planner.first_mut().and_then(Option::as_mut),
            leaf,
            epoch: self.state.epoch,
            now: self.state.clock.now(),
        })
    }

    /// A reservation that can still be honoured takes the whole heartbeat. Any other is dropped.
    fn pick_reserved(&mut self, offer: &mut Offer) -> Option<Pick> {
        let request = self.cluster.nodes[offer.node].reservation?;
        let leaf = self.jobs[self.demand.requests[request].job].leaf;
        match self.in_leaf(leaf, offer, |turn| turn.reserved_candidate(request)) {
            Some(candidate) if candidate.fits => Some(Pick::LastGrant(candidate)),
            Some(candidate) => Some(Pick::Reserve(candidate)),
            None => {
                self.reserve(offer.node, None);
                None
            }
        }
    }

    /// Gives the leaves their turns, the most deserving first.
    fn pick(&mut self, offer: &mut Offer) -> Option<Pick> {
        let (free, capacity) =
            (offer.room, Room::for_any(self.cluster.nodes[offer.node].capacity()));
        let wanted = |needs: &Needs| needs.may_fit_or_reserve(free, capacity);
        let mut leaf = self.queues.next_leaf(None, wanted)?;
        self.renew_ranks();
        loop {
            if let Some(pick) = self.in_leaf(leaf, offer, |turn| turn.pick()) {
                return Some(pick);
            }
            leaf = self.queues.next_leaf(Some(leaf), wanted)?;
        }
    }

    fn grant(
        &mut self,
        offer: &mut Offer,
        Candidate { request: index, reach, .. }: Candidate,
    ) -> Result<Grant> {
        let locality = self.demand.locality(index, reach, offer.address);
        if !self.demand.has_room_to_take(index) {
            return Err(Error::Full(Capacity::Tasks));
        }
        let request = &mut self.demand.requests[index];
        let job = &mut self.jobs[request.job];
        let leaf = self.queues.table[job.leaf].config();
        offer.grant(&request.config.size, request.config.role == Role::Master, leaf.batch);
        request.pace.grant(&job.polls, offer.serial);
        request.delay.on_grant(locality);
        job.choosiness.on_grant(offer.serial);
        if let Reach::Local(entry) = reach {
            self.demand.entries[entry]
                .granted
                .update(&job.polls, |granted| granted.saturating_add(1));
            job.patience.passed_over = None;
        }
        if leaf.policy.uses_dynamic_priority()
            && matches!(locality, Locality::Node | Locality::Unplaced)
            && !offer.missed
        {
            offer.marker.serve(self.state.epoch);
            self.cluster.nodes[offer.node].marker = offer.marker;
        }
        self.state.counters.grants.add(locality, 1);

        let (task, taken) = self.demand.take(index, locality, offer.address)?;
        self.change_wanted(index, -1);
        self.start(
            task,
            NodeId(self.cluster.nodes.handle(offer.node)),
            self.state.clock.now(),
            Some(taken),
        );
        self.reserve(offer.node, None);

        let Reservation { job, request, job_tag, request_tag, .. } = self.describe(index, locality);
        let tasks = &self.demand.tasks;
        Ok(Grant {
            task: TaskId(tasks.handle(task)),
            job,
            request,
            locality,
            task_tag: tasks[task].tag,
            job_tag,
            request_tag,
        })
    }

    fn reserve_for(
        &mut self,
        offer: &Offer,
        Candidate { request, reach, .. }: Candidate,
    ) -> Decision {
        if self.cluster.nodes[offer.node].reservation.is_some() {
            return self.wait(WaitReason::Reserved);
        }
        self.reserve(offer.node, Some(request));
        self.state.counters.reservations = self.state.counters.reservations.wrapping_add(1);
        Decision::Reserve(
            self.describe(request, self.demand.locality(request, reach, offer.address)),
        )
    }

    fn describe(&self, index: Ix<Request>, locality: Locality) -> Reservation {
        let request = &self.demand.requests[index];
        Reservation {
            job: JobId(self.jobs.table.handle(request.job)),
            request: RequestId(self.demand.requests.handle(index)),
            locality,
            job_tag: self.jobs[request.job].config.tag,
            request_tag: request.config.tag,
        }
    }

    fn why_nothing(&self, offer: &Offer) -> WaitReason {
        if offer.held_back || offer.missed {
            WaitReason::HeldBack
        } else if self.jobs.in_line() == 0 {
            WaitReason::NoDemand
        } else {
            WaitReason::NoFit
        }
    }

    fn wait(&self, reason: WaitReason) -> Decision {
        let passes_by_itself = matches!(reason, WaitReason::HeldBack | WaitReason::BatchLimit);
        let retry_at =
            passes_by_itself.then(|| self.state.clock.caller_time_in(self.state.settings.beats(1)));
        Decision::Wait(Wait { reason, retry_at })
    }
}
