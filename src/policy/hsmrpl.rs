//! Where the default policy goes beyond the paper. Each [`Rule`] is a few lines here.

use super::local_first::Stance;
use super::{Candidate, Pick, Turn};
use crate::demand::{Form, Reach, Request};
use crate::jobs::Job;
use crate::locality::Epoch;
use crate::queues::Queues;
use crate::storage::Ix;
use crate::time::Stamp;
use crate::{Instant, Locality, LocalizationId, QueueConfig, Role, Rule, Settings};

/// How long a job has held out for nodes with its data.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience {
    /// When its data's places became known.
    pub arrived: Option<Epoch>,
    /// When it first let a node go by, since it last got a local task.
    pub passed_over: Option<Stamp>,
}

impl Patience {
    /// How long the job has held out, while it still refuses some nodes.
    pub fn holding_out_ms(&self, now: Instant, settings: &Settings) -> Option<u64> {
        self.passed_over
            .map(|since| since.age_ms(now))
            .filter(|&ms| ms < settings.beats(WAIT_FOR_RACK))
    }
}

/// How many heartbeat intervals a job holds out for its nodes, and for its racks.
const WAIT_FOR_NODE: u32 = 2;
const WAIT_FOR_RACK: u32 = 3;
/// Tasks per host or rack that a request names, from which those places are hopelessly crowded.
const CROWDED: u32 = 16;
/// In a request of more tasks than this, few grants in a row belong to the same task.
const FEW_TASKS: u64 = 32;

/// The oldest waiting job is owed one part in this many of what its leaf uses.
const OLDEST_SHARE: u64 = 20;
/// How many of the oldest jobs are tried, in case the very oldest cannot run here.
const OLDEST_TRIED: usize = 4;

/// [`Rule::BoundedWait`]: no node holds the request's data, or too few do. Those few would restart
/// its wait with every local grant, and leave it crawling through them.
pub(super) fn waits_in_vain(request: &Request) -> bool {
    request.tally.on_live_hosts == 0 || request.total.tasks / CROWDED >= request.tally.wanted as _
}

impl Job {
    /// [`Rule::LateReduces`].
    pub fn holds_back(&self, request: &Request, leaf: &QueueConfig, settings: &Settings) -> bool {
        self.load.would_idle(&request.config) && leaf.follows(Rule::LateReduces, settings)
    }
}

impl Turn<'_, '_> {
    fn follows(&self, rule: Rule) -> bool {
        self.leaf().config().follows(rule, self.settings)
    }

    /// `None` lets the job's next request have a say.
    pub(super) fn stance_by_rules(&mut self, job: Ix<Job>, candidate: Candidate) -> Option<Stance> {
        let keeps_off = self.keeps_off_slow_node(job, candidate.request);
        let (job, request) = (&self.jobs[job], &self.demand.requests[candidate.request]);
        let (stance, held_back) = match candidate.reach {
            _ if self.is_surplus(job, request) => (None, true),
            _ if job.holds_back(request, self.leaf().config(), self.settings) => {
                (Some(Stance::Spare(candidate)), false)
            }
            _ if keeps_off => (Some(Stance::Decline), true),
            Reach::Unplaced if self.has_had_its_spread(request) => (Some(Stance::Decline), true),
            Reach::Local(_) | Reach::Away if self.is_likely_stale(job, request, candidate) => {
                (Some(Stance::Decline), true)
            }
            Reach::Away if !self.settles_for(job, request, candidate) => {
                (Some(Stance::Pass(candidate)), true)
            }
            _ => (Some(Stance::Take(candidate)), false),
        };
        self.offer.held_back |= held_back;
        stance
    }

    /// [`Rule::OwnClearing`]: only the job's own arrival clears the node's miss.
    pub(super) fn has_missed_for(&self, job: Ix<Job>) -> bool {
        let own = self.jobs[job].patience.arrived.unwrap_or_default();
        self.offer.marker.id(if self.follows(Rule::OwnClearing) { own } else { self.epoch })
            == LocalizationId::Missed
    }

    /// [`Rule::OwnClearing`]: a node that nobody has data on has nothing to keep its slots for.
    pub(super) fn may_fill_with_non_local(&self) -> bool {
        self.follows(Rule::OwnClearing)
            && self.demand.sites.table[self.offer.address.host].wanted_len == 0
    }

    /// [`Rule::BoundedWait`]: the wait runs from the first node that the job lets go by, so time
    /// spent behind better-ranked jobs does not use it up.
    pub(super) fn start_waiting(&mut self, job: Ix<Job>, candidate: Candidate) {
        let could_have_it =
            candidate.fits || self.demand.requests[candidate.request].config.reservable;
        if could_have_it
            && self.follows(Rule::BoundedWait)
            && self.jobs[job].patience.passed_over.is_none()
        {
            self.jobs[job].patience.passed_over = Some(self.now.into());
            self.jobs.unsettle(job);
        }
    }

    /// [`Rule::BoundedWait`].
    fn settles_for(&self, job: &Job, request: &Request, candidate: Candidate) -> bool {
        let waited_ms = job.patience.passed_over.map_or(0, |since| since.age_ms(self.now));
        let is_hopeless = waits_in_vain(request);
        let takes_rack = is_hopeless || waited_ms >= self.settings.beats(WAIT_FOR_NODE);
        let takes_any = (is_hopeless && !request.tally.names_only_live_racks())
            || waited_ms >= self.settings.beats(WAIT_FOR_RACK);
        self.follows(Rule::BoundedWait)
            && (takes_any || (takes_rack && self.locality(candidate) == Locality::Rack))
    }

    /// [`Rule::OldestShare`].
    pub(super) fn pick_for_oldest(&mut self) -> Option<Pick> {
        let mut job =
            self.leaf().line.by_age.first().filter(|_| self.follows(Rule::OldestShare))?;
        let priority = self.jobs[job].config.priority;
        for _ in 0..OLDEST_TRIED {
            let oldest = &self.jobs[job];
            if oldest.config.priority != priority
                || oldest.load.task_memory() >= self.leaf().usage().memory().div_ceil(OLDEST_SHARE)
            {
                return None;
            }
            match self.stance(job) {
                Stance::Take(candidate) if candidate.fits => return Some(Pick::Grant(candidate)),
                Stance::Take(candidate) => {
                    return self.may_reserve(job, candidate).then_some(Pick::Reserve(candidate));
                }
                Stance::Pass(candidate) => {
                    self.start_waiting(job, candidate);
                    return None;
                }
                Stance::Spare(_) | Stance::Decline => job = self.jobs.by_age.after(job)?,
            }
        }
        None
    }

    fn expects_a_call(&self, job: &Job, request: &Request) -> bool {
        request.form == Form::Counts && job.polls.are_current(self.now, self.settings)
    }

    /// [`Rule::SurplusHold`]. The count itself stays, because a master does not send it again.
    fn is_surplus(&self, job: &Job, request: &Request) -> bool {
        request.total.tasks <= request.pace.surplus(&job.polls)
            && self.follows(Rule::SurplusHold)
            && self.expects_a_call(job, request)
    }

    /// [`Rule::StaleCounts`]. A grant lowers one host's count, while the task's other replicas stay
    /// counted until the master's next call but one. So, with three replicas, only a third of a
    /// host's count is trusted per call. And where other jobs can use the slots meanwhile, a small
    /// request gets half of its tasks at a time.
    fn is_likely_stale(&self, job: &Job, request: &Request, candidate: Candidate) -> bool {
        let is_replicated = request.tally.on_live_hosts > request.total.tasks;
        if !(is_replicated && self.follows(Rule::StaleCounts) && self.expects_a_call(job, request))
        {
            return false;
        }
        if let Reach::Local(entry) = candidate.reach
            && let entry = &self.demand.entries[entry]
            && 2 * u32::from(entry.granted.get(&job.polls)) >= entry.count().tasks
        {
            return true;
        }
        let unreflected = u64::from(request.pace.unreflected(&job.polls));
        let left = u64::from(request.total.tasks.saturating_sub(request.pace.surplus(&job.polls)));
        unreflected >= left
            && unreflected + left <= FEW_TASKS
            && !self.cluster_has_room_but_for(job.reported_demand)
    }

    /// [`Rule::Spread`].
    fn has_had_its_spread(&self, request: &Request) -> bool {
        let nodes = u64::from(self.cluster.nodes.len());
        let (given, tasks) = match request.config.role {
            Role::Master => (self.offer.masters, 1),
            _ => (
                request.pace.granted_in(self.offer.serial),
                u64::from(request.total.tasks) + u64::from(request.running),
            ),
        };
        u64::from(given) * nodes >= tasks
            && nodes > 1
            && self.follows(Rule::Spread)
            && self.cluster_has_room_but_for(0)
    }

    /// Whether all that jobs use and want fits in the cluster, leaving some memory out of account.
    fn cluster_has_room_but_for(&self, memory: u64) -> bool {
        self.queues.table[Queues::ROOT].demand().saturating_sub(memory)
            <= self.cluster.total().memory()
    }
}
