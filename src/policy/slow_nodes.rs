//! A slow node passes over work that would finish sooner elsewhere, and takes it from jobs with a
//! long way to go.

use super::Turn;
use crate::demand::Request;
use crate::jobs::Job;
use crate::queues::Queues;
use crate::storage::Ix;
use crate::time::Stamp;
use crate::{Instant, Planning, Policy, Settings};

/// How many jobs, from the top, may keep off a slow node.
const CHOOSY: usize = 32;
/// A job that gets nothing elsewhere keeps off slow nodes for twice its task time, and for no more
/// than this many heartbeat intervals, so that a wrong estimate strands no task.
const LONGEST: u32 = 30;
/// Task times vary, and a job ends with its slowest task. So a slow node is a worse bet than the
/// mean times say.
const CAUTION: f32 = 2.0;

/// How a job stands with slow nodes.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed)]
pub(crate) struct Choosiness {
    /// The offer that it was last asked about, and its answer.
    offer: u32,
    keeps_off: bool,
    /// When it first kept off a slow node, since it last got a task elsewhere.
    since: Option<Stamp>,
}

impl Choosiness {
    fn avoids(self, offer: u32) -> bool {
        self.keeps_off && self.offer == offer
    }

    /// A task on a slow node, taken for want of better, does not start the wait again.
    pub fn on_grant(&mut self, offer: u32) {
        self.since = self.since.filter(|_| self.avoids(offer));
    }
}

impl Job {
    /// How long the job has kept off slow nodes, while it still does.
    pub fn awaiting_fast_node_ms(&self, now: Instant, settings: &Settings) -> Option<u64> {
        let longest_ms = self.task_ms().saturating_mul(2).min(settings.beats(LONGEST));
        self.choosiness.since.map(|since| since.age_ms(now)).filter(|&ms| ms < longest_ms)
    }
}

impl Turn<'_, '_> {
    /// Marks the jobs whose remaining tasks the faster nodes will get through first.
    pub(super) fn spare_urgent_jobs(&mut self) {
        let leaf = self.leaf();
        if leaf.config().policy != Policy::Hsmrpl || leaf.config().planning == Planning::Off {
            return;
        }
        let Some(lead) = self.cluster.lead_over(self.offer.node) else { return };
        let unused = self.cluster.total().minus(self.queues.table[Queues::ROOT].usage());
        let within_reach = leaf.usage().plus(&unused).least(&leaf.config().maximum).memory();
        let mut memory_left = within_reach as f32 * lead.waves * CAUTION;

        let mut next = leaf.line.by_rank.first();
        for position in 0..CHOOSY {
            let Some(job) = next else { return };
            memory_left -= self.jobs[job].load.waiting_memory() as f32;
            let planned = if position == 0 { self.plan_keeps_off(job) } else { None };
            if planned.is_none() && memory_left < 0.0 {
                return;
            }
            let choosiness = &mut self.jobs[job].choosiness;
            (choosiness.offer, choosiness.keeps_off) = (self.offer.serial, planned.unwrap_or(true));
            next = self.jobs.by_rank.after(job);
        }
    }

    pub(super) fn keeps_off_slow_node(&mut self, job: Ix<Job>, request: Ix<Request>) -> bool {
        let Request { config, total, .. } = &self.demand.requests[request];
        let choosiness = &mut self.jobs[job].choosiness;
        if !choosiness.avoids(self.offer.serial) || !config.role.is_one_task() || !total.relaxed {
            return false;
        }
        choosiness.since = choosiness.since.or(Some(self.now.into()));
        self.jobs[job].awaiting_fast_node_ms(self.now, self.settings).is_some()
    }

    fn plan_keeps_off(&mut self, job: Ix<Job>) -> Option<bool> {
        let request = self.jobs[job].waiting.last(&self.demand.requests)?;
        let quota = self.planned_quota(job, request)?;
        Some(self.demand.requests[request].pace.granted_in(self.offer.serial) >= quota)
    }
}
