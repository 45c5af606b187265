//! A job's place in its leaf, under each policy.

use super::Job;
use crate::demand::Request;
use crate::priority::Stepped;
use crate::queues::{Claim, Key, Scale};
use crate::storage::Table;
use crate::{Factors, Instant, Policy, QueueConfig, Resources, Role, Rule, Settings};

/// A job's place in its leaf. The lower of two ranks is served first, and no two are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub(crate) Key);

impl Rank {
    /// Words that sort as the ranks do, for a caller that must sort in another language.
    pub fn sort_key(self) -> [u64; 5] {
        let Key { class, ratios: [first, second], tie_break, arrival } = self.0;
        [class.into(), first, second, tie_break, arrival.into()]
    }
}

/// The order of age, in which only a job's own priority counts for more.
pub(crate) type Seniority = (u32, u64, u32);

pub(super) fn seniority(rank: Key) -> Seniority {
    (rank.class, rank.tie_break, rank.arrival)
}

/// Everything outside a job that its rank depends on.
pub(crate) struct Ranker<'a> {
    pub leaf: &'a QueueConfig,
    pub requests: &'a Table<'a, Request>,
    pub settings: &'a Settings,
    pub scale: Scale<'a>,
    pub now: Instant,
}

const NEVER: u64 = u64::MAX;
/// Under the default policy every job counts as this many heartbeat intervals older than it is. Eq. 1
/// is a ratio, so a job would otherwise lose most in its first moments, when it has least to show.
const HEAD_START: u32 = 100;

impl Ranker<'_> {
    pub fn at(self, now: Instant) -> Self {
        Self { now, ..self }
    }

    /// The rank, and how long it holds if nothing happens.
    pub fn rank(&self, job: &Job) -> (Key, Option<u64>) {
        let (ratios, holds_ms) = match self.leaf.policy {
            Policy::Hsmrpl | Policy::Paper => {
                let (factors, holds_ms) = self.factors(job);
                let score = self.leaf.exponents_in_force().score(&factors);
                ([i64::MAX.abs_diff(score), 0], holds_ms)
            }
            Policy::Fair => (self.claim(job).standing(self.leaf.sharing, self.scale).1, NEVER),
            Policy::Fifo => ([0, 0], NEVER),
        };
        let class = i32::MAX.abs_diff(job.config.priority);
        (
            Key { class, ratios, tie_break: job.since.0, arrival: job.arrival },
            (holds_ms != NEVER).then_some(holds_ms),
        )
    }

    fn claim<'j>(&self, job: &'j Job) -> Claim<'j> {
        let demand = job.load.demand();
        let weight = if self.settings.size_based_weight {
            (libm::log(demand as f64 + 1.0) / core::f64::consts::LN_2) as f32
        } else {
            1.0
        };
        Claim { usage: &job.load.usage, minimum: &Resources::ZERO, demand, weight }
    }

    /// The inputs of Eq. 1-3, and how long they hold if nothing happens.
    pub fn factors(&self, job: &Job) -> (Factors, u64) {
        let estimates = self.leaf.follows(Rule::Estimates, self.settings);
        let (head_start_ms, (task_ms, task_holds_ms), size) = if estimates {
            (self.settings.beats(HEAD_START), self.estimate_task_ms(job), job.load.work())
        } else {
            (0, (job.task_ms(), NEVER), job.load.waiting_tasks)
        };
        let waited_ms = self.now.since(job.since).saturating_add(head_start_ms);
        let wait = Stepped::fine(waited_ms);
        let ages = self.leaf.exponents_in_force().alpha != 0.0;
        let wait_holds_ms = if ages { wait.next_ms.saturating_sub(waited_ms) } else { NEVER };
        (Factors::new(wait.ms, task_ms, size), wait_holds_ms.min(task_holds_ms))
    }

    /// The larger of what finished tasks took and what running ones have taken so far. The request
    /// that is served last speaks for the job, as it holds the bulk of the work; where it has no
    /// figure, the job's other requests do.
    fn estimate_task_ms(&self, job: &Job) -> (u64, u64) {
        let request = job.waiting.last(self.requests).map(|request| &self.requests[request]);
        let request = request.filter(|request| request.config.role != Role::Master);
        let finished_ms =
            request.and_then(|request| request.task_ms(job.bursts)).unwrap_or(job.task_ms());
        let Some(age_ms) = job.running.mean_ms(self.now) else { return (finished_ms, NEVER) };
        let age = Stepped::coarse(age_ms);
        (finished_ms.max(age.ms), finished_ms.max(age.next_ms).saturating_sub(age_ms))
    }
}
