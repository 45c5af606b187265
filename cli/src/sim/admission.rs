//! What FairScheduler works out around the kernel: which apps may run, and each queue's share.

use rustc_hash::FxHashMap;

use crate::workload::{App, QueueOrder, Queues, Size};

pub struct Admission<'w> {
    queues: &'w Queues,
    capacity: Size,
    /// Runnable apps in and below each queue.
    running: Vec<u32>,
    running_of_user: FxHashMap<&'w str, u32>,
}

impl<'w> Admission<'w> {
    pub fn new(queues: &'w Queues, capacity: Size) -> Self {
        Self {
            queues,
            capacity,
            running: vec![0; queues.len()],
            running_of_user: FxHashMap::default(),
        }
    }

    pub fn running(&self, queue: usize) -> u32 {
        self.running[queue]
    }

    /// Counts the app as running, unless a limit on running apps forbids it.
    pub fn try_admit(&mut self, app: &'w App) -> bool {
        let has_room = |running: u32, limit: Option<u32>| limit.is_none_or(|limit| running < limit);
        let of_user = self.running_of_user.entry(&app.user).or_default();
        let admitted = has_room(*of_user, self.queues.user_limit(&app.user))
            && self
                .queues
                .lineage(app.queue)
                .all(|queue| has_room(self.running[queue], self.queues[queue].max_running_apps));
        if admitted {
            *of_user += 1;
            self.queues.lineage(app.queue).for_each(|queue| self.running[queue] += 1);
        }
        admitted
    }

    pub fn leave(&mut self, app: &'w App) {
        self.running_of_user.entry(&app.user).and_modify(|running| *running -= 1);
        self.queues.lineage(app.queue).for_each(|queue| self.running[queue] -= 1);
    }

    /// Each parent's share, split by weight among its children that run something, within their
    /// minimum and maximum. Only dominant-resource order shares out vcores.
    pub fn shares(&self) -> Vec<Size> {
        let mut children = vec![Vec::new(); self.queues.len()];
        for (index, queue) in
            self.queues.iter().enumerate().filter(|&(index, _)| self.running[index] > 0)
        {
            queue.parent.iter().for_each(|&parent| children[parent].push(index));
        }
        let mut shares = vec![Size::ZERO; self.queues.len()];
        shares[0] = self.capacity;
        for (parent, children) in
            children.iter().enumerate().filter(|(_, children)| !children.is_empty())
        {
            let memory = self.split(shares[parent], children, |size| size.memory_mb);
            let vcores = match self.queues[parent].order {
                QueueOrder::Drf => self.split(shares[parent], children, |size| size.vcores),
                _ => vec![0; children.len()],
            };
            for (position, &child) in children.iter().enumerate() {
                shares[child] = Size { memory_mb: memory[position], vcores: vcores[position] };
            }
        }
        shares
    }

    /// Bisects for the amount per unit of weight at which the children use up `whole`.
    fn split(&self, whole: Size, children: &[usize], resource: fn(Size) -> u64) -> Vec<u64> {
        let at = |rate: f64| {
            children.iter().map(move |&child| {
                let queue = &self.queues[child];
                ((queue.weight * rate) as u64).min(resource(queue.max)).max(resource(queue.min))
            })
        };
        let (mut low, mut high) = (0.0, 1e15);
        for _ in 0..64 {
            let rate = f64::midpoint(low, high);
            if at(rate).fold(0, u64::saturating_add) < resource(whole) {
                low = rate
            } else {
                high = rate
            }
        }
        at(high).collect()
    }
}
