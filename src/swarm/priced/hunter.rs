//! Prey, with better moves: one fish improves its plan by chains of moves, costed incrementally.
//!
//! The fish aims just below the board. Its energy is the priced cost of its plan, plus a penalty
//! for each node's work past that target. A node that stays late has its penalty raised until it
//! sheds a task even at a loss, which is what gets the fish out of a local optimum.

use core::mem;

use super::super::{Limits, Pond, Random, Work};
use super::moves::{Move, Moves};
use crate::storage::{Arena, Slab, total_bytes};

const LONGEST_CHAIN: usize = 5;
/// The most moves that are compared to fill one hole.
const WIDEST_SCAN: usize = 128;
/// The loss that a chain may end with, as a share of the scale of the search.
const TOLERANCE: f32 = 0.01;
/// The further loss that it may pass through, as a share of the fish's sight.
const DETOUR: f32 = 0.4;
/// What room left unused counts for when a chain picks its next link.
const UNUSED_ROOM: f32 = 0.2;
/// The target lies below the board by this share of the gap: much while laps succeed, then less.
const BOLDEST: f32 = 0.5;
const MEEKEST: f32 = 0.03;
/// Half of all chains draw up to this many moves to find one that relieves a late node.
const DRAWS: u32 = 32;
const PENALTY_RISE: f32 = 1.8;
const PENALTY_FALL: f32 = 0.72;
const LOWEST_PENALTY: f32 = 0.6;
const HIGHEST_PENALTY: f32 = 1e7;

#[derive(Clone, Copy, Default)]
struct Seat {
    node: u32,
    cost: f32,
}

#[derive(Clone, Copy, Default)]
struct Pressure {
    /// Priced work past the target; negative if there is room.
    excess: f32,
    penalty: f32,
}

impl Pressure {
    /// How the penalty paid changes if the node gains this much priced work.
    fn change(self, gain: f32) -> f32 {
        self.penalty * (positive(self.excess + gain) - positive(self.excess))
    }
}

/// A node's exact account. Floats steer the search, but only these say what a plan achieves.
#[derive(Clone, Copy, Default)]
struct Load {
    tasks: u32,
    clock: u64,
}

impl Load {
    fn finish(self) -> u64 {
        if self.tasks == 0 { 0 } else { self.clock }
    }
}

/// One move of a chain, with what it overwrote.
#[derive(Clone, Copy)]
struct Link {
    taken: Move,
    left: Seat,
    excess_left: f32,
    excess_taken: f32,
}

type Chain = heapless::Vec<Link, LONGEST_CHAIN>;

/// The best two moves into a hole.
struct Fillers {
    /// The one that lowers the energy most if the chain ends with it, and by how much it changes.
    closing: (Move, f32),
    /// The one that fits best if the chain goes on, and its loss.
    continuing: (Move, f32),
}

pub(super) struct Hunter<'m> {
    seats: Slab<'m, Seat>,
    pressures: Slab<'m, Pressure>,
    loads: Slab<'m, Load>,
    /// Nodes that finish no sooner than the board.
    late_nodes: u32,
    scale: f32,
    sight: f32,
    ambition: f32,
    /// The board's makespan at the last aim.
    aimed_from: u64,
    work: Work,
}

impl<'m> Hunter<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[
            Slab::<Seat>::bytes(limits.tasks),
            Slab::<Pressure>::bytes(limits.nodes),
            Slab::<Load>::bytes(limits.nodes),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        Some(Self {
            seats: Slab::new(arena, limits.tasks)?,
            pressures: Slab::new(arena, limits.nodes)?,
            loads: Slab::new(arena, limits.nodes)?,
            late_nodes: 0,
            scale: 0.0,
            sight: 0.0,
            ambition: 0.0,
            aimed_from: 0,
            work: 0,
        })
    }

    pub fn start(&mut self) {
        (self.ambition, self.aimed_from) = (BOLDEST, u64::MAX);
    }

    /// Takes over a fish's plan. [`Self::aim`] must follow.
    pub fn enter(&mut self, pond: &mut Pond<'_>, prices: &Slab<'_, f32>, fish: u32) {
        let table = &pond.table;
        self.seats.refill(0, Seat::default());
        self.pressures.refill(table.nodes(), Pressure { excess: 0.0, penalty: 1.0 });
        self.loads.refill(0, Load::default());
        for &busy in table.busy_until().as_slice() {
            self.loads.push(Load { tasks: 0, clock: busy.into() });
        }
        for (task, &node) in (0..).zip(pond.school.fish(fish)) {
            let time = table.time(task, node);
            self.seats.push(Seat { node, cost: time as f32 * prices[node] });
            self.loads[node].tasks += 1;
            self.loads[node].clock += u64::from(time);
        }
        self.report(pond);
    }

    pub fn position(&self) -> impl Iterator<Item = u32> {
        self.seats.as_slice().iter().map(|seat| seat.node)
    }

    /// Shows the plan to the board.
    fn report(&mut self, pond: &mut Pond<'_>) {
        let finishes = || self.loads.as_slice().iter().map(|load| load.finish());
        pond.board.offer(self.position(), finishes().max().unwrap_or(0));
        self.late_nodes =
            finishes().filter(|&finish| finish >= pond.board.makespan()).count() as u32;
        self.work += Work::from(pond.table.tasks() + pond.table.nodes());
    }

    /// Sets the target from the board, and shifts the penalties toward the nodes that miss it.
    pub fn aim(&mut self, pond: &Pond<'_>, prices: &Slab<'_, f32>, scale: f32, sight: f32) {
        (self.scale, self.sight) = (scale, sight);
        let succeeded =
            mem::replace(&mut self.aimed_from, pond.board.makespan()) > pond.board.makespan();
        self.ambition = (self.ambition * if succeeded { 1.5 } else { 0.7 }).clamp(MEEKEST, BOLDEST);
        let margin =
            ((pond.board.gap() as f32 * self.ambition) as u64).max(1).min(pond.board.gap());
        let target = pond.board.makespan() - margin;
        for (node, pressure) in (0..).zip(self.pressures.as_mut_slice()) {
            let full_at = target.max(pond.table.busy_until()[node].into());
            pressure.excess =
                (self.loads[node].clock as i64 - full_at as i64) as f32 * prices[node];
            let factor = if pressure.excess > 0.0 { PENALTY_RISE } else { PENALTY_FALL };
            pressure.penalty = (pressure.penalty * factor).clamp(LOWEST_PENALTY, HIGHEST_PENALTY);
        }
        self.work += Work::from(4 * pond.table.nodes());
    }

    /// Tries one chain: a random move, then the best move into the hole that it leaves, and so on
    /// until the whole is a gain or hopeless. A swap is a chain of two.
    pub fn prey(&mut self, pond: &mut Pond<'_>, moves: &Moves<'_>) -> Work {
        if let Some(first) = self.draw(moves.all(), &mut pond.random) {
            let mut chain = Chain::new();
            if self.grow(&mut chain, first, moves, &mut pond.random) {
                self.commit(&chain, pond);
            } else {
                self.undo(&chain);
            }
        }
        mem::take(&mut self.work) + 16
    }

    fn draw(&mut self, moves: &[Move], random: &mut Random) -> Option<Move> {
        let mut draws_left = DRAWS * random.below(2);
        loop {
            let drawn = *moves.get(random.below(moves.len() as u32) as usize)?;
            if draws_left == 0 || self.pressures[self.seats[drawn.task].node].excess > 0.0 {
                return Some(drawn);
            }
            draws_left -= 1;
            self.work += 3;
        }
    }

    /// Whether the chain, which is left applied, is worth keeping.
    fn grow(
        &mut self,
        chain: &mut Chain,
        first: Move,
        moves: &Moves<'_>,
        random: &mut Random,
    ) -> bool {
        let tolerance = TOLERANCE * self.scale * random.fraction();
        let hopeless = tolerance + DETOUR * self.sight;
        let seat = self.seats[first.task];
        let mut detour = first.cost - seat.cost;
        if seat.node == first.node || detour > hopeless {
            return false;
        }
        let (mut change, mut hole) = (self.apply(chain, first), seat.node);
        while change > tolerance {
            let Some(Fillers { closing, continuing }) =
                self.fillers(hole, first.task, moves, random)
            else {
                return false;
            };
            if change + closing.1 <= tolerance {
                self.apply(chain, closing.0);
                break;
            }
            detour += continuing.1;
            if detour > hopeless || chain.len() + 1 == LONGEST_CHAIN {
                return false;
            }
            hole = self.seats[continuing.0.task].node;
            change += self.apply(chain, continuing.0);
        }
        true
    }

    fn fillers(
        &mut self,
        hole: u32,
        pinned: u32,
        moves: &Moves<'_>,
        random: &mut Random,
    ) -> Option<Fillers> {
        let onto = moves.onto(hole);
        let skipped = random.below((onto.len().saturating_sub(WIDEST_SCAN) + 1) as u32) as usize;
        let scanned = onto.get(skipped..onto.len().min(skipped + WIDEST_SCAN))?;
        self.work += 3 * scanned.len() as Work + 16;

        // A score and its move's place in one integer, so that the least is found without a branch.
        let (mut closing, mut continuing) = (i64::MAX, i64::MAX);
        let room = self.pressures[hole];
        for (place, filler) in (0..).zip(scanned) {
            let seat = self.seats[filler.task];
            let excluded = (seat.node == hole) | (filler.task == pinned);
            let loss = filler.cost - seat.cost
                + room.change(filler.cost)
                + if excluded { f32::INFINITY } else { 0.0 };
            closing =
                closing.min(keyed(loss + self.pressures[seat.node].change(-seat.cost), place));
            continuing = continuing
                .min(keyed(loss + UNUSED_ROOM * positive(-room.excess - filler.cost), place));
        }
        let unkeyed = |key: i64| {
            Some((*scanned.get(key as u32 as usize)?, score(key))).filter(|best| best.1.is_finite())
        };
        Some(Fillers { closing: unkeyed(closing)?, continuing: unkeyed(continuing)? })
    }

    /// Makes a move in the floats alone, and returns the change of energy.
    fn apply(&mut self, chain: &mut Chain, taken: Move) -> f32 {
        let left = self.seats[taken.task];
        let (from, to) = (self.pressures[left.node], self.pressures[taken.node]);
        if chain
            .push(Link { taken, left, excess_left: from.excess, excess_taken: to.excess })
            .is_ok()
        {
            self.seats[taken.task] = Seat { node: taken.node, cost: taken.cost };
            self.pressures[left.node].excess -= left.cost;
            self.pressures[taken.node].excess += taken.cost;
        }
        taken.cost - left.cost + from.change(-left.cost) + to.change(taken.cost)
    }

    fn undo(&mut self, chain: &Chain) {
        for link in chain.iter().rev() {
            self.seats[link.taken.task] = link.left;
            self.pressures[link.left.node].excess = link.excess_left;
            self.pressures[link.taken.node].excess = link.excess_taken;
        }
    }

    fn commit(&mut self, chain: &Chain, pond: &mut Pond<'_>) {
        let is_late = |load: Load| u32::from(load.finish() >= pond.board.makespan());
        for &Link { taken: Move { task, node, .. }, left, .. } in chain {
            let (mut from, mut to) = (self.loads[left.node], self.loads[node]);
            self.late_nodes -= is_late(from) + is_late(to);
            from = Load {
                tasks: from.tasks - 1,
                clock: from.clock - u64::from(pond.table.time(task, left.node)),
            };
            to = Load {
                tasks: to.tasks + 1,
                clock: to.clock + u64::from(pond.table.time(task, node)),
            };
            self.late_nodes += is_late(from) + is_late(to);
            (self.loads[left.node], self.loads[node]) = (from, to);
        }
        if self.late_nodes == 0 {
            self.report(pond);
        }
    }
}

fn positive(value: f32) -> f32 {
    if value > 0.0 { value } else { 0.0 }
}

/// Flips the magnitude of a negative float, so that the bits order as the values do. Its own inverse.
fn in_order(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

fn keyed(score: f32, place: u32) -> i64 {
    i64::from(in_order(score.to_bits() as i32)) << 32 | i64::from(place)
}

fn score(key: i64) -> f32 {
    f32::from_bits(in_order((key >> 32) as i32) as u32)
}
