//! Random events, each of which happens to the kernel and to the model.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::MaybeUninit;

use hsmrpl::*;
use typed_arena::Arena;

use super::reference::{Job, Model, Node, Queue, Request};
use crate::places::{host, rack};

/// The model knows the paper, the two baselines, and the two rules of the default policy that
/// decide how the kernel's index is searched. The other rules have scenarios of their own.
fn modelled_rules() -> Rules {
    let unmodelled =
        Rule::ALL.iter().filter(|rule| ![Rule::OwnClearing, Rule::BoundedWait].contains(rule));
    unmodelled.fold(Rules::ALL, |rules, &rule| rules.without(rule))
}

/// Makes every choice of a history: it gives a number below its argument.
pub type Chooser<'a> = &'a mut dyn FnMut(u64) -> u64;

/// Owns the block of the kernel, and of each that it has outgrown.
pub type Blocks = Arena<Box<[MaybeUninit<u8>]>>;

pub struct History<'a> {
    pub kernel: Kernel<'a>,
    blocks: &'a Blocks,
    pub model: Model,
    choose: Chooser<'a>,
    pub grants: usize,
}

impl<'a> History<'a> {
    pub fn new(blocks: &'a Blocks, choose: Chooser<'a>) -> Self {
        let tiny = Limits {
            nodes: 1,
            places: 1,
            queues: 1,
            jobs: 1,
            requests: 1,
            counts: 1,
            tasks: 1,
            replicas: 0,
            blacklist: 0,
            history: 0,
            planned_slots: 0,
        };
        let kernel = Kernel::new(blocks.alloc(Box::new_uninit_slice(tiny.bytes())), tiny).unwrap();
        let mut history = Self { kernel, blocks, model: Model::default(), choose, grants: 0 };
        history.call(|kernel| {
            kernel.configure(Settings { rules: modelled_rules(), ..Settings::default() })
        });
        history.model.queues.push(Queue {
            id: history.kernel.root_queue(),
            parent: None,
            config: QueueConfig::default(),
        });
        history.change_queue();
        for _ in 0..history.below(7) {
            let (parent, config) = (
                history.any(|model| &model.queues, |queue| queue.id).unwrap(),
                history.queue_config(),
            );
            let id = history.call(|kernel| kernel.add_queue(parent, &config));
            history.model.queues.push(Queue { id, parent: Some(parent), config });
        }
        history
    }

    /// Grows the kernel just enough, so that every table is found full many times.
    fn call<T>(&mut self, call: impl Fn(&mut Kernel<'a>) -> Result<T>) -> T {
        loop {
            let in_use = self.kernel.in_use();
            let table = match call(&mut self.kernel) {
                Err(Error::Full(table)) => table,
                result => return result.unwrap(),
            };
            assert_eq!(self.kernel.in_use(), in_use);
            let mut limits = self.kernel.limits();
            *limits.field(table) += 3;
            let block = self.blocks.alloc(Box::new_uninit_slice(limits.bytes()));
            self.kernel = self.kernel.copy_into(block, limits).unwrap();
        }
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        (self.choose)(bound)
    }

    fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }

    fn any<T, I: Copy>(
        &mut self,
        list: impl Fn(&Model) -> &Vec<T>,
        id: impl Fn(&T) -> I,
    ) -> Option<I> {
        let ids: Vec<_> = list(&self.model).iter().map(id).collect();
        (!ids.is_empty()).then(|| self.one_of(&ids))
    }

    fn any_node(&mut self) -> Option<NodeId> {
        let nodes: Vec<_> = self.model.nodes.keys().copied().collect();
        (!nodes.is_empty()).then(|| self.one_of(&nodes))
    }

    fn any_leaf(&mut self) -> QueueId {
        self.one_of(&self.model.leaves_in_order(&self.model.queues[0]))
    }

    fn queue_config(&mut self) -> QueueConfig {
        let (beta, gamma) = self.one_of(&[(-1.0, -1.0), (-1.0, 0.0), (0.5, -2.0), (0.0, 1.0)]);
        QueueConfig {
            weight: self.one_of(&[0.0, 0.5, 1.0, 1.0, 3.0]),
            minimum: self.one_of(&[
                Resources::ZERO,
                Resources::ZERO,
                Resources::new(6, 2),
                Resources::new(20, 9),
            ]),
            maximum: self.one_of(&[
                Resources::UNLIMITED,
                Resources::UNLIMITED,
                Resources::new(12, 99),
                Resources::new(30, 8),
            ]),
            order: self.below(3),
            sharing: self.one_of(&[Sharing::Memory, Sharing::Dominant]),
            master_share: self.one_of(&[None, Some(0.25)]),
            policy: self.one_of(&[Policy::Hsmrpl, Policy::Paper, Policy::Fair, Policy::Fifo]),
            exponents: Some(Exponents { alpha: 0.0, beta, gamma }),
            planning: Planning::Off,
            ..QueueConfig::default()
        }
    }

    pub fn step(&mut self) -> Option<()> {
        let gap_ms = self.one_of(&[0, 0, 10, 100, 700]);
        self.model.now = self.model.now.plus(gap_ms);
        match self.below(100) {
            0..3 if self.model.nodes.len() < 8 => self.add_node(),
            3 => self.remove_node(),
            4 => self.change_queue(),
            5..12 if self.model.jobs.len() < 24 => self.add_job(),
            12 => self.remove_job(),
            13..16 => self.change_job(),
            16..18 => self.change_blacklist(),
            18..27 => self.add_request(),
            27..30 => self.remove_request(),
            30..50 => {
                self.any(|model| &model.requests, |request| request.id).and_then(|id| self.ask(id))
            }
            50..75 => self.end_task(),
            _ => self.heartbeat(),
        }
    }

    fn add_node(&mut self) -> Option<()> {
        let index = self.below(8) as usize;
        let capacity =
            self.one_of(&[Resources::new(3, 4), Resources::new(8, 4), Resources::new(16, 6)]);
        let config = NodeConfig { host: host(index), rack: Some(rack(index / 3)), capacity };
        let id = self.call(|kernel| kernel.add_node(&config));
        self.model.nodes.insert(id, Node { config, missed: false, missed_for: BTreeSet::new() });
        Some(())
    }

    fn remove_node(&mut self) -> Option<()> {
        let node = self.any_node()?;
        self.call(|kernel| kernel.remove_node(node));
        self.model.nodes.remove(&node).map(drop)
    }

    fn change_queue(&mut self) -> Option<()> {
        let (id, config) =
            (self.any(|model| &model.queues, |queue| queue.id)?, self.queue_config());
        self.call(|kernel| kernel.update_queue(id, &config));
        self.model.queues.iter_mut().find(|queue| queue.id == id).map(|queue| queue.config = config)
    }

    fn add_job(&mut self) -> Option<()> {
        let now = self.model.now;
        let config = JobConfig {
            expected_task_ms: 1 + self.below(5000),
            ..JobConfig::new(self.any_leaf(), now)
        };
        let id = self.call(|kernel| kernel.on_job_added(&config, now));
        self.model.jobs.push(Job {
            id,
            config,
            avoids: BTreeSet::new(),
            task_times: vec![],
            has_named_places: false,
            passed_over: None,
            last_waited: now,
        });
        Some(())
    }

    fn any_job(&mut self) -> Option<JobId> {
        self.any(|model| &model.jobs, |job| job.id)
    }

    fn remove_job(&mut self) -> Option<()> {
        let id = self.any_job()?;
        self.call(|kernel| kernel.remove_job(id));
        self.model.jobs.retain(|job| job.id != id);
        self.model.requests.retain(|request| request.job != id);
        self.model.tasks.retain(|task| task.job != id);
        Some(())
    }

    fn change_job(&mut self) -> Option<()> {
        let (id, now) = (self.any_job()?, self.model.now);
        let config = JobConfig {
            queue: self.any_leaf(),
            priority: self.one_of(&[0, 0, 0, 1]),
            runnable: self.below(5) > 0,
            ..self.model.job(id).config
        };
        self.call(|kernel| kernel.update_job(id, &config, now));
        self.model.job(id).config = config;
        Some(())
    }

    fn change_blacklist(&mut self) -> Option<()> {
        let (id, place) = (self.any_job()?, self.one_of(&[host(0), host(4), rack(2)]));
        let avoids = &mut self.model.job(id).avoids;
        let avoided = avoids.insert(place) || !avoids.remove(&place);
        self.call(|kernel| kernel.set_blacklisted(id, place, avoided));
        Some(())
    }

    fn add_request(&mut self) -> Option<()> {
        let job = self.any_job()?;
        let config = RequestConfig {
            priority: self.one_of(&[1, 2]),
            id: self.one_of(&[-1, 0, 0, 7]),
            role: self.one_of(&[Role::Task, Role::Task, Role::Task, Role::Master]),
            ..RequestConfig::new(Resources::new(1 + self.below(4), 1 + self.below(2)))
        };
        let id = self.call(|kernel| kernel.add_request(job, &config));
        self.model.requests.push(Request {
            id,
            job,
            config,
            total: Count::default(),
            counts: BTreeMap::new(),
        });
        self.ask(id)
    }

    fn remove_request(&mut self) -> Option<()> {
        let id = self.any(|model| &model.requests, |request| request.id)?;
        self.set_total(id, Count::default());
        self.call(|kernel| kernel.remove_request(id));
        self.model.requests.retain(|request| request.id != id);
        Some(())
    }

    fn count(&mut self, most: u64) -> Count {
        Count { tasks: self.below(most + 1) as u32, relaxed: self.below(8) > 0 }
    }

    fn ask(&mut self, id: RequestId) -> Option<()> {
        let total = self.count(9);
        self.set_total(id, total);
        for _ in 0..self.below(4) {
            let index = self.below(10) as usize;
            for place in [host(index), rack(index / 3)] {
                let count = Some(self.count(4)).filter(|_| self.below(8) > 0);
                self.call(|kernel| kernel.set_count(id, place, count));
                let counts =
                    &mut self.model.requests.iter_mut().find(|request| request.id == id)?.counts;
                counts.remove(&place);
                counts.extend(count.map(|count| (place, count)));
                self.note_places(id);
            }
        }
        Some(())
    }

    fn set_total(&mut self, id: RequestId, total: Count) -> Option<()> {
        let (now, index) =
            (self.model.now, self.model.requests.iter().position(|request| request.id == id)?);
        self.call(|kernel| kernel.set_total(id, total, now));
        let job = self.model.requests[index].job;
        let was_waiting = !self.model.waiting(job).is_empty();
        let leaf = self.model.job(job).config.queue;
        let is_default = self.model.queue(leaf).config.policy == Policy::Hsmrpl;
        self.model.requests[index].total = total;
        let state = self.model.job(job);
        if was_waiting {
            state.last_waited = now;
        } else if is_default && total.tasks > 0 && now.since(state.last_waited) >= 3000 {
            (state.has_named_places, state.passed_over) = (false, None);
        }
        self.note_places(id)
    }

    /// A job that first names places clears the IDs.
    fn note_places(&mut self, id: RequestId) -> Option<()> {
        let request = self.model.requests.iter().find(|request| request.id == id)?;
        let (job, names_places) = (
            request.job,
            request.total.tasks > 0 && request.counts.values().any(|count| count.tasks > 0),
        );
        if names_places && !std::mem::replace(&mut self.model.job(job).has_named_places, true) {
            for node in self.model.nodes.values_mut() {
                node.missed = false;
                node.missed_for.remove(&job);
            }
        }
        Some(())
    }

    fn end_task(&mut self) -> Option<()> {
        let id = self.any(|model| &model.tasks, |task| task.id)?;
        let (outcome, now) =
            (self.one_of(&[Outcome::Finished, Outcome::Finished, Outcome::Failed]), self.model.now);
        self.call(|kernel| kernel.on_task_ended(id, outcome, now));
        let task = self.model.tasks.remove(self.model.tasks.iter().position(|task| task.id == id)?);
        if outcome == Outcome::Finished && task.config.role != Role::Master {
            self.model.job(task.job).task_times.push(now.since(task.started));
        }
        Some(())
    }

    fn heartbeat(&mut self) -> Option<()> {
        let node = self.any_node()?;
        let (free, now, mut beat) = (self.model.free(node), self.model.now, self.model.open(node));
        self.call(|kernel| kernel.on_heartbeat(node, &free, now));
        loop {
            match (self.call(Kernel::select_task), self.model.choose(&mut beat)) {
                (Decision::Wait(_), None) => return Some(()),
                (Decision::Grant(grant), Some(choice))
                    if (grant.request, grant.locality) == choice =>
                {
                    self.model.grant(&mut beat, choice, grant.task);
                    self.grants += 1;
                }
                (decision, choice) => panic!("the kernel says {decision:?}, the model {choice:?}"),
            }
        }
    }

    pub fn empty_out(&mut self) {
        while self.remove_job().or_else(|| self.remove_node()).is_some() {}
        for queue in self.model.queues[1..].iter().rev() {
            self.kernel.remove_queue(queue.id).unwrap();
        }
    }
}
