//! A heartbeat in the reference model.

use hsmrpl::*;

use super::reference::{Model, Task};

/// A request and the locality that it would get.
pub type Choice = (RequestId, Locality);

pub struct Heartbeat {
    node: NodeId,
    config: NodeConfig,
    free: Resources,
    /// Whether this heartbeat has found no local work for some leaf.
    missed: bool,
    ended: bool,
    missed_before: bool,
    missed_before_for: std::collections::BTreeSet<JobId>,
}

impl Model {
    pub fn free(&self, node: NodeId) -> Resources {
        self.nodes[&node].config.capacity.minus(&self.used(|task| task.node == node))
    }

    pub fn open(&mut self, node: NodeId) -> Heartbeat {
        self.unused = self.capacity().minus(&self.used(|_| true));
        let state = &self.nodes[&node];
        Heartbeat {
            node,
            config: state.config,
            free: self.free(node),
            missed: false,
            ended: false,
            missed_before: state.missed,
            missed_before_for: state.missed_for.clone(),
        }
    }

    pub fn choose(&mut self, beat: &mut Heartbeat) -> Option<Choice> {
        if beat.ended {
            return None;
        }
        let (mut choice, mut is_dynamic) = (None, false);
        for leaf in self.leaves_in_order(&self.queues[0]) {
            is_dynamic = matches!(self.queue(leaf).config.policy, Policy::Hsmrpl | Policy::Paper);
            choice = if is_dynamic {
                self.choose_local_first(leaf, beat)
            } else {
                self.choose_in_order(leaf, beat)
            };
            if choice.is_some() {
                break;
            }
        }
        let is_idle =
            self.jobs.iter().all(|job| !job.config.runnable || self.waiting(job.id).is_empty());
        beat.missed |= choice.is_none() && is_idle && beat.free.memory() > 0;
        let (located, node) = (
            self.jobs.iter().filter(|job| job.has_named_places),
            self.nodes.get_mut(&beat.node).unwrap(),
        );
        if beat.missed {
            (node.missed, node.missed_for) = (true, located.map(|job| job.id).collect());
        } else if is_dynamic && matches!(choice, Some((_, Locality::Node | Locality::Unplaced))) {
            (node.missed, node.missed_for) = Default::default();
            (beat.missed_before, beat.missed_before_for) = Default::default();
        }
        choice
    }

    /// The job's requests that may run on the node, each with whether it fits now.
    fn options(&self, job: JobId, beat: &Heartbeat) -> Vec<(Choice, bool, i64)> {
        let option = |request: &super::reference::Request| {
            Some((
                (request.id, self.locality(request, &beat.config)?),
                request.config.size.fits_in(&beat.free),
                request.config.priority,
            ))
        };
        self.waiting(job).into_iter().filter_map(option).collect()
    }

    fn choose_in_order(&self, leaf: QueueId, beat: &Heartbeat) -> Option<Choice> {
        let first_options = self
            .jobs_in_order(leaf)
            .into_iter()
            .filter_map(|job| self.options(job, beat).first().copied());
        first_options.filter(|&(_, fits, _)| fits).map(|(choice, ..)| choice).next()
    }

    fn choose_local_first(&mut self, leaf: QueueId, beat: &mut Heartbeat) -> Option<Choice> {
        let is_default = self.queue(leaf).config.policy == Policy::Hsmrpl;
        let mut non_local = vec![];
        for job in self.jobs_in_order(leaf) {
            let mut options = self.options(job, beat);
            if !options.iter().any(|&(_, fits, _)| fits) {
                continue;
            }
            let urgent = options[0].2;
            options.retain(|&(.., priority)| priority == urgent);
            let passed_over = self.job(job).passed_over;
            let taken = options.iter().find(|((id, locality), ..)| {
                let request = self.requests.iter().find(|request| request.id == *id).unwrap();
                matches!(locality, Locality::Node | Locality::Unplaced)
                    || (is_default && self.settles_for(request, *locality, passed_over))
            });
            match (taken, options[0]) {
                (Some(&(choice, true, _)), _) => return Some(choice),
                (None, (choice, true, _)) => {
                    self.job(job).passed_over = passed_over.or(is_default.then_some(self.now));
                    non_local.push((job, choice));
                }
                _ => {}
            }
        }
        beat.missed |= !non_local.is_empty();
        let may_go = |job| {
            if is_default { beat.missed_before_for.contains(job) } else { beat.missed_before }
        };
        let (_, choice) = non_local.iter().find(|(job, _)| may_go(job))?;
        let wanted_here = self.requests.iter().any(|request| {
            request.counts.get(&beat.config.host).is_some_and(|count| count.tasks > 0)
        });
        beat.ended = !is_default || wanted_here;
        Some(*choice)
    }

    pub fn grant(&mut self, beat: &mut Heartbeat, (request, locality): Choice, id: TaskId) {
        let request = self.requests.iter_mut().find(|other| other.id == request).unwrap();
        let places = [beat.config.host, beat.config.rack.unwrap()];
        for place in &places[(locality as usize).min(2)..] {
            request.counts.get_mut(place).unwrap().tasks -= 1;
            request.counts.retain(|other, count| other != place || count.tasks > 0);
        }
        request.total.tasks -= 1;
        beat.free = beat.free.minus(&request.config.size);
        let (job, now) = (request.job, self.now);
        self.tasks.push(Task { id, job, node: beat.node, config: request.config, started: now });
        self.job(job).last_waited = now;
        if locality == Locality::Node {
            self.job(job).passed_over = None;
        }
    }
}
