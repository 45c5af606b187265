//! The tree of queues, which decides whose turn it is before any policy picks a job.

mod config;
mod fair_order;
mod needs;

use core::iter;

pub use config::{Batch, Delay, Planning, Policy, QueueConfig, Sharing};
pub(crate) use fair_order::{Claim, Key, Scale};
pub(crate) use needs::{Needs, Room};

use crate::error::ensure;
use crate::estimates::Mean;
use crate::jobs::Line;
use crate::resources::Wide;
use crate::storage::{Arena, Forest, Ix, Table, Tree};
use crate::{Capacity, Error, Limits, MAX_RESOURCE_TYPES, QueueId, Resources, Result};

#[derive(Clone, Copy, Default)]
pub(crate) struct Queue {
    config: QueueConfig,
    parent: Option<Ix<Queue>>,
    arrival: u32,
    child_count: u32,
    /// The children that could use a grant, most deserving first.
    children: Tree<Queue>,
    /// What the waiting jobs of a leaf need.
    needs: Needs,
    usage: Resources,
    /// Memory used and wanted by its jobs, or by its children up to their maxima.
    uncapped_demand: Wide,
    master_usage: Resources,
    /// What a leaf's jobs still want, runnable or not.
    wanted: [Wide; MAX_RESOURCE_TYPES],
    /// Its fair share at present, as the caller last told it. Zero where unknown.
    pub share: Resources,
    pub job_count: u32,
    pub line: Line,
    pub task_times: Mean,
    /// Rises whenever the leaf may have gained room, which ends the wait of parked requests.
    pub changes: u32,
}

impl Queue {
    pub fn config(&self) -> &QueueConfig {
        &self.config
    }

    pub fn parent(&self) -> Option<Ix<Self>> {
        self.parent
    }

    pub fn note_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
    }

    pub fn usage(&self) -> &Resources {
        &self.usage
    }

    pub fn master_usage(&self) -> &Resources {
        &self.master_usage
    }

    pub fn wanted(&self) -> Resources {
        Resources(self.wanted.map(|sum| sum.capped(u64::MAX)))
    }

    /// A request for tasks of this size has gone from wanting `old` to wanting `new`.
    pub fn change_wanted(&mut self, size: &Resources, old: u32, new: u32) {
        for (sum, amount) in self.wanted.iter_mut().zip(size.0).filter(|&(_, amount)| amount > 0) {
            sum.replace(u128::from(amount) * u128::from(old), u128::from(amount) * u128::from(new));
        }
    }

    pub fn is_leaf(&self) -> bool {
        self.child_count == 0
    }

    pub fn demand(&self) -> u64 {
        self.uncapped_demand.capped(self.config.maximum.memory())
    }

    pub fn headroom(&self) -> Resources {
        self.config.maximum.minus(&self.usage)
    }

    pub fn is_below_share(&self) -> bool {
        self.share.memory() == 0 || self.usage.memory() < self.share.memory()
    }
}

pub(crate) struct Queues<'m> {
    pub table: Table<'m, Queue>,
    order: Forest<'m, Queue, Key, Needs>,
    arrivals: u32,
}

impl<'m> Queues<'m> {
    pub const ROOT: Ix<Queue> = Ix::FIRST;

    pub const fn bytes(limits: &Limits) -> usize {
        Table::<Queue>::bytes(limits.queues)
            .saturating_add(Forest::<Queue, Key, Needs>::bytes(limits.queues))
    }

    pub fn new(arena: &mut Arena<'m>, limits: &Limits) -> Option<Self> {
        let mut table = Table::new(arena, limits.queues)?;
        table.insert(Queue::default())?;
        Some(Self { table, order: Forest::new(arena, limits.queues)?, arrivals: 0 })
    }

    pub fn copy_from(&mut self, source: &Queues<'_>) -> Option<()> {
        self.arrivals = source.arrivals;
        self.table.copy_from(&source.table)?;
        self.order.copy_from(&source.order)
    }

    pub fn resolve(&self, queue: QueueId) -> Result<Ix<Queue>> {
        self.table.resolve(queue.0).ok_or(Error::StaleHandle)
    }

    pub fn resolve_leaf(&self, queue: QueueId) -> Result<Ix<Queue>> {
        let leaf = self.resolve(queue)?;
        ensure(self.table[leaf].is_leaf(), Error::WrongKindOfQueue).map(|()| leaf)
    }

    /// A queue and its ancestors.
    pub fn path(&self, from: Ix<Queue>) -> impl Iterator<Item = Ix<Queue>> {
        iter::successors(Some(from), |&queue| self.table[queue].parent)
    }

    pub fn add(&mut self, parent: Ix<Queue>, config: &QueueConfig) -> Result<Ix<Queue>> {
        ensure(self.table[parent].job_count == 0, Error::WrongKindOfQueue)?;
        let queue = Queue { parent: Some(parent), arrival: self.arrivals, ..Queue::default() };
        let queue = self.table.insert(queue).ok_or(Error::Full(Capacity::Queues))?;
        self.arrivals = self.arrivals.wrapping_add(1);
        self.table[parent].child_count += 1;
        self.configure(queue, config);
        Ok(queue)
    }

    /// [`Self::reorder`] must follow, unless the queue is empty.
    pub fn configure(&mut self, index: Ix<Queue>, config: &QueueConfig) {
        let queue = &mut self.table[index];
        let old_demand = queue.demand();
        queue.config =
            QueueConfig { maximum: config.maximum.zip(&config.minimum, u64::max), ..*config };
        queue.note_change();
        if let (Some(parent), new_demand) = (queue.parent, queue.demand()) {
            self.change_demand(parent, old_demand, new_demand);
        }
    }

    pub fn remove(&mut self, index: Ix<Queue>) -> Result<()> {
        let queue = &self.table[index];
        let parent = queue
            .parent
            .filter(|_| queue.is_leaf() && queue.job_count == 0)
            .ok_or(Error::QueueInUse)?;
        self.table[parent].child_count -= 1;
        self.table.remove(index);
        Ok(())
    }

    /// Adds to or takes from the usage of a leaf and its ancestors. [`Self::reorder`] must follow.
    pub fn change_usage(
        &mut self,
        leaf: Ix<Queue>,
        amount: &Resources,
        is_master: bool,
        change: impl Fn(&Resources, &Resources) -> Resources,
    ) {
        if is_master {
            self.table[leaf].master_usage = change(&self.table[leaf].master_usage, amount);
        }
        let mut next = Some(leaf);
        while let Some(queue) = next.map(|queue| &mut self.table[queue]) {
            queue.usage = change(&queue.usage, amount);
            next = queue.parent;
        }
    }

    /// One member's demand has gone from `old` to `new`. [`Self::reorder`] must follow.
    pub fn change_demand(&mut self, queue: Ix<Queue>, mut old: u64, mut new: u64) {
        let mut next = Some(queue);
        while let Some(queue) = next.filter(|_| old != new).map(|queue| &mut self.table[queue]) {
            let before = queue.demand();
            queue.uncapped_demand.replace(old, new);
            (old, new, next) = (before, queue.demand(), queue.parent);
        }
    }

    pub fn set_needs(&mut self, leaf: Ix<Queue>, needs: Needs) {
        self.table[leaf].needs = needs;
    }

    /// Moves a queue and its ancestors to their places among their siblings.
    pub fn reorder(&mut self, mut queue: Ix<Queue>, scale: Scale<'_>) {
        while let Some(parent) = self.table[queue].parent {
            let place = self.place(queue, self.table[parent].config.sharing, scale);
            self.order.set(&mut self.table[parent].children, queue, place);
            queue = parent;
        }
    }

    fn place(&self, index: Ix<Queue>, sharing: Sharing, scale: Scale<'_>) -> Option<(Key, Needs)> {
        let queue = &self.table[index];
        let needs = self.needs(index).within(&queue.headroom())?;
        let claim = Claim {
            usage: &queue.usage,
            minimum: &queue.config.minimum,
            demand: queue.demand(),
            weight: queue.config.weight,
        };
        let (tier, ratios) = claim.standing(sharing, scale);
        Some((
            Key {
                class: tier as u32,
                ratios,
                tie_break: queue.config.order,
                arrival: queue.arrival,
            },
            needs,
        ))
    }

    pub fn needs(&self, index: Ix<Queue>) -> Needs {
        let queue = &self.table[index];
        if queue.is_leaf() { queue.needs } else { self.order.summary(queue.children) }
    }

    /// The most deserving leaf after `previous` whose needs are `wanted`.
    pub fn next_leaf(
        &self,
        previous: Option<Ix<Queue>>,
        wanted: impl Fn(&Needs) -> bool,
    ) -> Option<Ix<Queue>> {
        let beside = |queue| {
            self.path(queue)
                .take_while(|&queue| queue != Self::ROOT)
                .find_map(|queue| self.order.next(queue, &wanted))
        };
        let mut queue = match previous {
            Some(leaf) => beside(leaf)?,
            None => wanted(&self.needs(Self::ROOT)).then_some(Self::ROOT)?,
        };
        while !self.table[queue].is_leaf() {
            queue =
                self.order.first(self.table[queue].children, &wanted).or_else(|| beside(queue))?;
        }
        Some(queue)
    }

    /// How much more a leaf may use before it or an ancestor is at its maximum; `None` if one of
    /// them is already past it.
    pub fn headroom(&self, leaf: Ix<Queue>) -> Option<Resources> {
        self.path(leaf).map(|queue| &self.table[queue]).try_fold(
            Resources::UNLIMITED,
            |room, queue| {
                queue.usage.fits_in(&queue.config.maximum).then(|| room.least(&queue.headroom()))
            },
        )
    }

    /// The most that a leaf's masters may use together. As in FairScheduler, what is free in the
    /// cluster stands in for any type of which the leaf has no share, and the product is rounded up.
    pub fn master_limit(&self, leaf: Ix<Queue>, cluster: &Resources) -> Resources {
        let queue = &self.table[leaf];
        let Some(part) = queue.config.master_share else { return Resources::UNLIMITED };
        let unused = cluster.minus(&self.table[Self::ROOT].usage).least(&queue.config.maximum);
        queue.share.zip(&unused, |share, unused| match if share == 0 { unused } else { share } {
            0 => 0,
            whole => libm::ceil(whole as f64 * f64::from(part)) as u64,
        })
    }

    /// Whether every parent's sums and order agree with its children.
    pub fn is_sound(&self, scale: Scale<'_>) -> bool {
        let is_placed = |(index, queue): (Ix<Queue>, &Queue)| {
            let expected = queue
                .parent
                .and_then(|parent| self.place(index, self.table[parent].config.sharing, scale));
            self.order.get(index).map(|(&key, &needs)| (key, needs)) == expected
        };
        let sums_children = |(index, parent): (Ix<Queue>, &Queue)| {
            let children = self.table.iter().filter(|(_, child)| child.parent == Some(index));
            let sums = children.fold(
                (0, Resources::ZERO, Wide::default()),
                |(count, usage, mut demand), (_, child)| {
                    demand.replace(0_u64, child.demand());
                    (count + 1, usage.plus(&child.usage), demand)
                },
            );
            self.order.is_sound(parent.children)
                && sums == (parent.child_count, parent.usage, parent.uncapped_demand)
        };
        self.table.iter().all(is_placed)
            && self.table.iter().filter(|(_, queue)| !queue.is_leaf()).all(sums_children)
    }
}
