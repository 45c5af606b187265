//! A price per node, and the lower bound that any set of prices proves.
//!
//! In a plan that ends by time `T`, node `j` does at most `T - busy[j]` of work. Weigh each node's
//! work by its price and add up: the plan pays at least what every task costs on its cheapest node,
//! and at most what all the capacity is worth. So no plan ends before the two are equal. The best
//! prices give the bound of the linear relaxation, and multiplicative weights find them: each task
//! picks its cheapest node, and overloaded nodes get dearer.

use core::mem;

use super::super::{BARRED, Limits, Pond, Table, Work};
use crate::storage::{Arena, Slab, total_bytes};

/// The largest change of a price in a burst's first round, and in its last.
const FIRST_RATE: f32 = 0.3;
const LAST_RATE: f32 = 0.001;
/// Against a mean of 1. Without a floor, an idle node's price would underflow and never recover.
const LOWEST_PRICE: f32 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Prices start in proportion to the nodes' mean speeds, which is right where a node is
    /// faster than another by the same factor for all tasks.
    Speeds,
    Round,
    /// The bound, in exact integers.
    Proof,
}

/// Packed, because a planner must fit a block that is aligned only as a `u64` is.
#[repr(Rust, packed(4))]
struct ExactCost(u128);

pub(super) struct Prices<'m> {
    best: Slab<'m, f32>,
    /// The makespan below which `best` cannot pay for the tasks.
    level: f64,
    /// What all tasks cost on their cheapest nodes at the prices `best`.
    least_cost: f64,
    trial: Slab<'m, f32>,
    /// Only a plan that beats the board matters, so a node takes only tasks shorter than this.
    too_long: Slab<'m, u32>,
    loads: Slab<'m, f32>,
    cheapest: Slab<'m, u32>,
    pass: Pass,
    next_task: u32,
    rate: f32,
    cooling: f32,
    cost: f64,
    exact_cost: ExactCost,
}

impl<'m> Prices<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[
            Slab::<u32>::bytes(limits.nodes).saturating_mul(4),
            Slab::<u32>::bytes(limits.tasks),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        Some(Self {
            best: Slab::new(arena, limits.nodes)?,
            level: 0.0,
            least_cost: 0.0,
            trial: Slab::new(arena, limits.nodes)?,
            too_long: Slab::new(arena, limits.nodes)?,
            loads: Slab::new(arena, limits.nodes)?,
            cheapest: Slab::new(arena, limits.tasks)?,
            pass: Pass::Speeds,
            next_task: 0,
            rate: 0.0,
            cooling: 0.0,
            cost: 0.0,
            exact_cost: ExactCost(0),
        })
    }

    pub fn start(&mut self, pond: &Pond<'_>, rounds: u32) {
        let nodes = pond.table.nodes();
        self.best.refill(nodes, 0.0);
        self.too_long.refill(nodes, 0);
        self.cheapest.refill(pond.table.tasks(), 0);
        self.start_burst(pond, rounds);
        self.pass = Pass::Speeds;
    }

    /// Begins about `rounds` more rounds, from the best prices so far.
    pub fn start_burst(&mut self, pond: &Pond<'_>, rounds: u32) {
        let busy_until = pond.table.busy_until().as_slice();
        for (limit, &busy) in self.too_long.as_mut_slice().iter_mut().zip(busy_until) {
            *limit = pond.board.makespan().saturating_sub(busy.into()).min(BARRED.into()) as u32;
        }
        self.trial.copy_from(&self.best);
        (self.level, self.rate) = (-1.0, FIRST_RATE);
        // 5.7 is the logarithm of the ratio of the two rates.
        self.cooling = rounds as f32 / (rounds as f32 + 5.7);
        self.start_pass(Pass::Round);
    }

    fn start_pass(&mut self, pass: Pass) {
        (self.pass, self.next_task, self.cost, self.exact_cost) = (pass, 0, 0.0, ExactCost(0));
        self.loads.refill(self.best.len() as u32, 0.0);
    }

    pub fn of_nodes(&self) -> &Slab<'m, f32> {
        &self.best
    }

    /// Each task's pick in the last round.
    pub fn cheapest_nodes(&self) -> &[u32] {
        self.cheapest.as_slice()
    }

    /// How far the board is above what these prices prove, but no more than two mean tasks. As
    /// prices average 1, this is also what a better plan can waste on dearer nodes, per node.
    pub fn scale(&self, pond: &Pond<'_>) -> f32 {
        let mean_task = self.least_cost / f64::from(pond.table.tasks());
        (pond.board.makespan() as f64 - self.level).min(2.0 * mean_task).max(1.0) as f32
    }

    /// Prices one task, or ends a pass. `None` when the burst is over and has raised the bound.
    pub fn act(&mut self, pond: &mut Pond<'_>) -> Option<Work> {
        let (table, task) = (&pond.table, self.next_task);
        let row = Work::from(table.nodes()) + 8;
        if task < table.tasks() {
            self.next_task += 1;
            match self.pass {
                Pass::Speeds => self.add_speeds(table.row(task)),
                Pass::Round => self.place_cheapest(table, task),
                Pass::Proof => self.add_exact_cost(table.row(task)),
            }
            return Some(if self.pass == Pass::Round { row } else { 2 * row });
        }
        match self.pass {
            Pass::Speeds => self.start_round(),
            Pass::Round => self.end_round(pond),
            Pass::Proof => {
                pond.board.raise_bound(self.proven_bound(pond));
                return None;
            }
        }
        Some(8 * row)
    }

    fn add_speeds(&mut self, times: &[u32]) {
        let shortest = times.iter().copied().fold(BARRED, u32::min) as f32;
        for (price, &time) in self.trial.as_mut_slice().iter_mut().zip(times) {
            *price += (shortest + 0.5) / (time as f32 + 0.5);
        }
    }

    fn start_round(&mut self) {
        let prices = self.trial.as_mut_slice();
        let to_mean_of_one = prices.len() as f32 / prices.iter().sum::<f32>();
        for price in prices {
            *price = (*price * to_mean_of_one).max(LOWEST_PRICE);
        }
        self.start_pass(Pass::Round);
    }

    fn place_cheapest(&mut self, table: &Table<'_>, task: u32) {
        let (times, prices, limits) =
            (table.row(task), self.trial.as_slice(), self.too_long.as_slice());
        let least = least_cost(times, prices, limits);
        let cost_on = |node| cost(table.time(task, node), self.trial[node], self.too_long[node]);
        // Most tasks stay where they were in the last round, which saves the search for the node.
        let node = match self.cheapest[task] {
            node if cost_on(node) == least => node,
            _ => (0..table.nodes()).find(|&node| cost_on(node) == least).unwrap_or(0),
        };
        if least.is_finite() {
            self.cheapest[task] = node;
            self.loads[node] += table.time(task, node) as f32;
            self.cost += f64::from(least);
        }
    }

    fn end_round(&mut self, pond: &Pond<'_>) {
        let level = self.water_level(pond);
        if level > self.level {
            (self.level, self.least_cost) = (level, self.cost);
            self.best.copy_from(&self.trial);
        }
        let nodes = self.loads.as_slice().iter().zip(pond.table.busy_until().as_slice());
        for (price, (&load, &busy)) in self.trial.as_mut_slice().iter_mut().zip(nodes) {
            let capacity = (level as f32 - busy as f32).max(0.0);
            *price *= 1.0 + self.rate * (load - capacity) / load.max(capacity).max(1.0);
        }
        self.rate *= self.cooling;
        if self.rate < LAST_RATE { self.start_pass(Pass::Proof) } else { self.start_round() }
    }

    /// The time by which the nodes' capacity is worth this round's cost, by Newton's method from
    /// above. It only guides the search, so a few steps are enough.
    fn water_level(&self, pond: &Pond<'_>) -> f64 {
        let mut level = pond.board.makespan() as f64;
        for _ in 0..4 {
            let (mut worth, mut slope) = (self.cost, 0.0);
            for (&price, &busy) in
                self.trial.as_slice().iter().zip(pond.table.busy_until().as_slice())
            {
                if f64::from(busy) <= level {
                    worth += f64::from(price) * f64::from(busy);
                    slope += f64::from(price);
                }
            }
            if slope == 0.0 || mem::replace(&mut level, worth / slope) == level {
                break;
            }
        }
        level
    }

    /// A task with no node left costs more than any capacity is worth, which proves the board best.
    fn add_exact_cost(&mut self, times: &[u32]) {
        let nodes = times.iter().zip(self.best.as_slice()).zip(self.too_long.as_slice());
        let costs = nodes
            .filter(|((time, _), limit)| time < limit)
            .map(|((&time, &price), _)| worth(price, time.into()));
        self.exact_cost.0 = self.exact_cost.0.saturating_add(costs.min().unwrap_or(u128::MAX));
    }

    /// The first time, up to the board's, by which the capacity is worth the tasks' cost.
    fn proven_bound(&self, pond: &Pond<'_>) -> u64 {
        let capacity_by = |time: u64| -> u128 {
            let nodes = self.best.as_slice().iter().zip(pond.table.busy_until().as_slice());
            nodes.map(|(&price, &busy)| worth(price, time.saturating_sub(busy.into()))).sum()
        };
        let (mut low, mut high) = (pond.board.plan().lower_bound, pond.board.makespan());
        while low < high {
            let middle = low.midpoint(high);
            if capacity_by(middle) >= { self.exact_cost.0 } {
                high = middle
            } else {
                low = middle + 1
            }
        }
        low
    }
}

/// Any prices prove a bound, so rounding them to integers loses no truth.
fn worth(price: f32, time: u64) -> u128 {
    u128::from((price * (1 << 24) as f32) as i64 as u64) * u128::from(time)
}

fn cost(time: u32, price: f32, too_long: u32) -> f32 {
    if time < too_long { time as f32 * price } else { f32::INFINITY }
}

/// The planner's hottest loop on wide tables. Costs are never negative, so their bits order as
/// they do, and a minimum of integers is one that the compiler may vectorise.
fn least_cost(times: &[u32], prices: &[f32], too_long: &[u32]) -> f32 {
    let nodes = times.iter().zip(prices).zip(too_long);
    let bits = nodes.map(|((&time, &price), &limit)| cost(time, price, limit).to_bits() as i32);
    f32::from_bits(bits.fold(f32::INFINITY.to_bits() as i32, i32::min) as u32)
}
