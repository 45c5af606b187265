//! The default planner: a small fish swarm that knows what each node's time is worth.
//!
//! Bursts of pricing alternate with hunts. A fish hunts for as long as it improves the board. Then
//! the next one has its turn. It first follows the board, all the way; or, once every fish has
//! failed from there, jumps from its own position.

mod hunter;
mod moves;
mod prices;

use super::school::scatter;
use super::{Limits, Pond, Table, Work};
use crate::storage::{Arena, total_bytes};
use hunter::Hunter;
use moves::Moves;
use prices::Prices;

/// How far each fish sees, in units of [`Prices::scale`].
const SIGHTS: [f32; 4] = [1.3, 0.8, 2.0, 1.3];
/// With so few tasks, the best plan may need a node that the prices despise. The last fish then
/// sees everything; on a larger table it would only get lost.
const FEW_TASKS: u32 = 48;
const UNLIMITED_SIGHT: f32 = 1e30;
/// Rounds in each burst of pricing. The first are short, so that a small budget reaches the hunt.
const BURSTS: [u32; 3] = [4, 40, 400];
/// After those, pricing again gets this share of the work at most.
const HUNTING_PER_PRICING: Work = 16;
/// A hunt is a number of laps, and penalties shift after each. A lap tries one move in three,
/// within these bounds.
const LAPS: u32 = 64;
const MOVES_PER_CHAIN: u32 = 3;
const CHAINS_PER_NODE: u32 = 16;
const SHORTEST_LAP: u32 = 8;
/// A jump moves up to this many tasks.
const JUMP: u32 = 4;

#[derive(Clone, Copy)]
enum Stage {
    Pricing,
    Listing { task: u32 },
    Hunting { laps_left: u32, chains_left: u32 },
}

/// What changes from hunt to hunt.
#[derive(Clone, Copy, Default)]
struct Turn {
    fish: u32,
    /// The board's makespan and the scale when this hunt began.
    makespan: u64,
    scale: f32,
    /// Hunts since the board last improved.
    fruitless: u32,
}

/// When to price again.
#[derive(Clone, Copy, Default)]
struct Pacing {
    bursts: usize,
    makespan_when_priced: u64,
    work_since: Work,
}

pub(super) struct PricedSwarm<'m> {
    prices: Prices<'m>,
    moves: Moves<'m>,
    hunter: Hunter<'m>,
    fish: u32,
    stage: Stage,
    turn: Turn,
    pacing: Pacing,
}

impl<'m> PricedSwarm<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[Prices::bytes(limits), Moves::bytes(limits), Hunter::bytes(limits)])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        Some(Self {
            prices: Prices::new(arena, limits)?,
            moves: Moves::new(arena, limits)?,
            hunter: Hunter::new(arena, limits)?,
            fish: 0,
            stage: Stage::Pricing,
            turn: Turn::default(),
            pacing: Pacing::default(),
        })
    }

    pub fn start(&mut self, pond: &mut Pond<'_>, most_fish: u32) {
        self.fish = most_fish.min(SIGHTS.len() as u32);
        pond.school.reset(self.fish, pond.table.tasks());
        for fish in 0..self.fish {
            follow(pond, fish);
        }
        self.hunter.start();
        self.prices.start(pond, BURSTS[0]);
        (self.stage, self.turn, self.pacing) = (Stage::Pricing, Turn::default(), Pacing::default());
    }

    /// Does one small piece of the search. `None` once the plan is proven best.
    pub fn act(&mut self, pond: &mut Pond<'_>) -> Option<Work> {
        if pond.board.gap() == 0 {
            return None;
        }
        let work = match self.stage {
            Stage::Pricing => return Some(self.price(pond)),
            Stage::Listing { task } if task < pond.table.tasks() => self.list(pond, task),
            Stage::Listing { .. } => {
                self.hunter.enter(pond, self.prices.of_nodes(), self.turn.fish);
                self.stage = Stage::Hunting { laps_left: LAPS, chains_left: 0 };
                self.moves.index(pond, self.prices.of_nodes())
            }
            Stage::Hunting { laps_left, chains_left: 0 } => self.next_lap(pond, laps_left),
            Stage::Hunting { laps_left, chains_left } => {
                self.stage = Stage::Hunting { laps_left, chains_left: chains_left - 1 };
                self.hunter.prey(pond, &self.moves)
            }
        };
        self.pacing.work_since += work;
        Some(work)
    }

    fn price(&mut self, pond: &mut Pond<'_>) -> Work {
        self.prices.act(pond).unwrap_or_else(|| {
            let bursts = self.pacing.bursts.saturating_add(1);
            self.pacing =
                Pacing { bursts, makespan_when_priced: pond.board.makespan(), work_since: 0 };
            if bursts == BURSTS.len() {
                // The relaxation's own plan wastes nothing, and only needs to be evened out.
                pond.school.place(self.turn.fish, self.prices.cheapest_nodes().iter().copied());
            }
            self.start_hunt(pond);
            Work::from(32 * pond.table.nodes())
        })
    }

    fn start_hunt(&mut self, pond: &Pond<'_>) {
        (self.turn.makespan, self.turn.scale) = (pond.board.makespan(), self.prices.scale(pond));
        self.moves.clear();
        self.stage = Stage::Listing { task: 0 };
    }

    fn sight(&self, pond: &Pond<'_>, scale: f32) -> f32 {
        if pond.table.tasks() <= FEW_TASKS && self.turn.fish + 1 == self.fish {
            return UNLIMITED_SIGHT;
        }
        scale * SIGHTS.get(self.turn.fish as usize).unwrap_or(&1.0)
    }

    fn list(&mut self, pond: &mut Pond<'_>, task: u32) -> Work {
        let Turn { fish, scale, .. } = self.turn;
        let sight = self.sight(pond, scale);
        let current = pond.school.fish(fish).get(task as usize).copied().unwrap_or(0);
        let node = self.moves.list(pond, self.prices.of_nodes(), task, current, sight);
        if let Some(position) = pond.school.fish_mut(fish).get_mut(task as usize) {
            *position = node;
        }
        self.stage = Stage::Listing { task: task + 1 };
        Work::from(6 * pond.table.nodes() + 32)
    }

    fn next_lap(&mut self, pond: &mut Pond<'_>, laps_left: u32) -> Work {
        let scale = self.prices.scale(pond);
        // Once the gap has narrowed this much, most listed moves are a waste of time.
        let outgrown = scale < 0.6 * self.turn.scale;
        let rounds = self.burst_due(pond);
        if laps_left > 0 && !outgrown && rounds.is_none() {
            self.hunter.aim(pond, self.prices.of_nodes(), scale, self.sight(pond, scale));
            let longest = CHAINS_PER_NODE * pond.table.nodes();
            let chains_left =
                (self.moves.all().len() as u32 / MOVES_PER_CHAIN).min(longest).max(SHORTEST_LAP);
            self.stage = Stage::Hunting { laps_left: laps_left - 1, chains_left };
            return 1;
        }
        pond.school.place(self.turn.fish, self.hunter.position());
        if pond.board.makespan() < self.turn.makespan {
            self.turn.fruitless = 0;
        } else if rounds.is_none() {
            self.next_fish(pond);
        }
        match rounds {
            Some(rounds) => {
                self.prices.start_burst(pond, rounds);
                self.stage = Stage::Pricing;
            }
            None => self.start_hunt(pond),
        }
        Work::from(4 * pond.table.tasks() + pond.table.nodes())
    }

    /// The rounds of the next burst, if hunting has earned it. A better board rules out more long
    /// tasks, which can raise the bound again.
    fn burst_due(&self, pond: &Pond<'_>) -> Option<u32> {
        let Pacing { bursts, makespan_when_priced, work_since } = self.pacing;
        let (rounds, share) = match BURSTS.get(bursts) {
            Some(&rounds) => (rounds, 1),
            None if pond.board.makespan() < makespan_when_priced => {
                (BURSTS[2], HUNTING_PER_PRICING)
            }
            None => return None,
        };
        (work_since >= share * Work::from(rounds) * round_work(&pond.table)).then_some(rounds)
    }

    fn next_fish(&mut self, pond: &mut Pond<'_>) {
        self.turn.fruitless = self.turn.fruitless.saturating_add(1);
        self.turn.fish = if self.turn.fish + 1 < self.fish { self.turn.fish + 1 } else { 0 };
        if self.turn.fruitless <= self.fish {
            follow(pond, self.turn.fish);
        } else {
            jump(pond, self.turn.fish);
        }
    }
}

/// Goes all the way to the board's plan.
fn follow(pond: &mut Pond<'_>, fish: u32) {
    pond.school.place(fish, pond.board.plan().assignment.iter().copied());
}

fn jump(pond: &mut Pond<'_>, fish: u32) {
    let tasks = 1 + pond.random.below(JUMP);
    scatter(pond.school.fish_mut(fish), tasks, &pond.table, &mut pond.random);
}

fn round_work(table: &Table<'_>) -> Work {
    Work::from(table.tasks() + 8) * Work::from(table.nodes() + 8)
}

/// The opening bursts, the hunts that earn them, and as much again for hunts that run over.
pub(super) fn work_to_settle_bound(table: &Table<'_>) -> Work {
    4 * Work::from(BURSTS.iter().sum::<u32>()) * round_work(table)
}
