//! A slow node passes over work that would finish sooner elsewhere, and takes it from jobs with a
//! long way to go.

use super::Turn;
use crate::demand::Request;
use crate::jobs::Job;
use crate::queues::Queues;
use crate::storage::Ix;
use crate::{Instant, Planning, Policy, Settings};

/// How many jobs, from the top, may keep off a slow node.
const CHOOSY: usize = 32;
/// The most heartbeat intervals that a job keeps off slow nodes while it gets nothing elsewhere,
/// so that a wrong estimate strands no task.
const LONGEST: u32 = 10;

/// How a job stands with slow nodes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choosiness {
    /// The offer that it keeps off.
    offer: Option<u32>,
    /// When it first kept off a slow node, since it last got a task.
    since: Option<Instant>,
}

impl Choosiness {
    pub fn on_grant(&mut self) {
        self.since = None;
    }

    /// How long the job has kept off slow nodes, while it still does.
    pub fn holding_out_ms(&self, now: Instant, settings: &Settings) -> Option<u64> {
        self.since.map(|since| now.since(since)).filter(|&ms| ms < settings.beats(LONGEST))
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
        let mut memory_left = within_reach as f32 * lead.waves;

        let mut next = self.jobs.by_rank.first(leaf.line.by_rank, |_| true);
        for position in 0..CHOOSY {
            let Some(job) = next else { return };
            memory_left -= self.jobs[job].load.waiting_memory() as f32;
            let planned = if position == 0 {
                self.plan_keeps_off(job)
            } else {
                None
            };
            if planned.is_none() && memory_left < 0.0 {
                return;
            }
            self.jobs[job].choosiness.offer = planned.unwrap_or(true).then_some(self.offer.serial);
            next = self.jobs.by_rank.next(job, |_| true);
        }
    }

    pub(super) fn keeps_off_slow_node(&mut self, job: Ix<Job>, request: Ix<Request>) -> bool {
        let choosiness = &mut self.jobs[job].choosiness;
        if choosiness.offer != Some(self.offer.serial)
            || !self.demand.requests[request].config.role.is_one_task()
        {
            return false;
        }
        choosiness.since.get_or_insert(self.now);
        choosiness.holding_out_ms(self.now, self.settings).is_some()
    }

    fn plan_keeps_off(&mut self, job: Ix<Job>) -> Option<bool> {
        let request = self.jobs[job].waiting.last(&self.demand.requests)?;
        let quota = self.planned_quota(job, request)?;
        Some(self.demand.requests[request].pace.granted_in(self.offer.serial) >= quota)
    }
}
