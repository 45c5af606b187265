//! `afsa` and `iafsa`, from Ji, Qi and Zhu, "Application of improved artificial fish swarm
//! algorithm in Hadoop scheduling algorithm" (2014). Every plan is costed from scratch, as there.

mod parameters;
#[cfg(test)]
mod tests;

use core::mem;

pub use parameters::Parameters;

use super::board::overwrite;
use super::school::{approach, distance, scatter};
use super::{BARRED, Limits, Pond, Work};
use crate::storage::{Arena, Slab, total_bytes};

const FIRST_SWALLOWING_ITERATION: u32 = 6;
const FRUITLESS_JUMPS_TO_STOP: u32 = 2;

/// What `iafsa` remembers in order to jump and to stop.
#[derive(Clone, Copy)]
struct Stagnation {
    /// The board's makespan when it last made progress.
    mark: u64,
    iterations: u32,
    jumps: u32,
}

pub(super) struct PaperSwarm<'m> {
    parameters: Parameters,
    /// `None` for plain `afsa`.
    stagnation: Option<Stagnation>,
    /// Iteration 0 hatches the fish.
    iteration: u32,
    next_fish: u32,
    /// Each fish's makespan; `None` before it hatches and once it is swallowed.
    costs: Slab<'m, Option<u64>>,
    neighbours: Slab<'m, u32>,
    /// The point that a behaviour heads for.
    goal: Slab<'m, u32>,
    /// Where a behaviour would leave the fish.
    trial: Slab<'m, u32>,
    /// The best trial of this turn.
    chosen: Slab<'m, u32>,
    clocks: Slab<'m, u64>,
    work: Work,
}

impl<'m> PaperSwarm<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[
            Slab::<Option<u64>>::bytes(limits.fish),
            Slab::<u32>::bytes(limits.fish),
            Slab::<u32>::bytes(limits.tasks).saturating_mul(3),
            Slab::<u64>::bytes(limits.nodes),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        Some(Self {
            parameters: Parameters::default(),
            stagnation: None,
            iteration: 0,
            next_fish: 0,
            costs: Slab::new(arena, limits.fish)?,
            neighbours: Slab::new(arena, limits.fish)?,
            goal: Slab::new(arena, limits.tasks)?,
            trial: Slab::new(arena, limits.tasks)?,
            chosen: Slab::new(arena, limits.tasks)?,
            clocks: Slab::new(arena, limits.nodes)?,
            work: 0,
        })
    }

    pub fn start_afsa(&mut self, pond: &mut Pond<'_>, parameters: Parameters, most_fish: u32) {
        let (fish, tasks) = (parameters.fish.min(most_fish), pond.table.tasks());
        (self.parameters, self.stagnation) = (parameters, None);
        (self.iteration, self.next_fish) = (0, 1);
        self.costs.refill(fish, None);
        for scratch in [&mut self.goal, &mut self.trial, &mut self.chosen] {
            scratch.refill(tasks, 0);
        }
        pond.school.reset(fish, tasks);
        // The paper starts at random, so the greedy plan on the board must not help it.
        let cost = self.hatch(pond, 0);
        pond.board.replace(pond.school.fish(0).iter().copied(), cost);
        self.work = 0;
    }

    pub fn start_iafsa(&mut self, pond: &mut Pond<'_>, parameters: Parameters, most_fish: u32) {
        self.start_afsa(pond, parameters, most_fish);
        self.stagnation = Some(Stagnation { mark: u64::MAX, iterations: 0, jumps: 0 });
    }

    /// One fish's turn, or the end of an iteration. `None` when the search is over.
    pub fn act(&mut self, pond: &mut Pond<'_>) -> Option<Work> {
        let fish = self.next_fish;
        self.next_fish += 1;
        if fish == self.costs.len() as u32 {
            self.end_iteration(pond)?;
        } else if self.iteration == 0 {
            self.hatch(pond, fish);
        } else if let Some(cost) = self.costs[fish] {
            self.take_turn(pond, fish, cost);
        }
        Some(mem::take(&mut self.work))
    }

    fn hatch(&mut self, pond: &mut Pond<'_>, fish: u32) -> u64 {
        let nodes =
            (0..pond.table.tasks()).map(|task| pond.table.random_node(task, &mut pond.random));
        pond.school.place(fish, nodes);
        self.settle(pond, fish)
    }

    /// Costs a fish that has moved, and shows it to the board.
    fn settle(&mut self, pond: &mut Pond<'_>, fish: u32) -> u64 {
        self.charge_one_plan(pond);
        let cost = pond.table.makespan(pond.school.fish(fish), &mut self.clocks);
        pond.board.offer(pond.school.fish(fish).iter().copied(), cost);
        self.costs[fish] = Some(cost);
        cost
    }

    fn charge_one_plan(&mut self, pond: &Pond<'_>) {
        self.work += Work::from(4 * pond.table.tasks() + pond.table.nodes());
    }

    /// The fish tries all three behaviours and takes the best outcome, even if that is worse.
    fn take_turn(&mut self, pond: &mut Pond<'_>, fish: u32, cost: u64) {
        self.look_around(pond, fish);
        let mut best = u64::MAX;
        for behaviour in [Self::prey, Self::swarm, Self::follow] {
            behaviour(self, pond, fish, cost);
            self.charge_one_plan(pond);
            let outcome = pond.table.makespan(self.trial.as_slice(), &mut self.clocks);
            if outcome < best {
                best = outcome;
                mem::swap(&mut self.trial, &mut self.chosen);
            }
        }
        pond.school.place(fish, self.chosen.as_slice().iter().copied());
        self.settle(pond, fish);
    }

    fn living(&self) -> impl Iterator<Item = (u32, u64)> {
        (0..).zip(self.costs.as_slice()).filter_map(|(fish, &cost)| Some((fish, cost?)))
    }

    fn look_around(&mut self, pond: &Pond<'_>, fish: u32) {
        let sight = self.parameters.sight(pond.table.tasks());
        self.neighbours.refill(0, 0);
        for (other, cost) in (0..).zip(self.costs.as_slice()) {
            let apart = distance(pond.school.fish(fish), pond.school.fish(other));
            if other != fish && cost.is_some() && apart < sight {
                self.neighbours.push(other);
            }
            self.work += Work::from(pond.table.tasks());
        }
    }

    /// Toward the first better one of some random points in sight, or else a random step.
    fn prey(&mut self, pond: &mut Pond<'_>, fish: u32, cost: u64) {
        let tasks = pond.table.tasks();
        for _ in 0..self.parameters.tries {
            let away = 1 + pond.random.below(self.parameters.sight(tasks) - 1);
            stray(self.goal.as_mut_slice(), pond, fish, away);
            if self.goal_is_better(pond, cost) {
                return self.move_toward_goal(pond, fish);
            }
        }
        let away = 1 + pond.random.below(self.parameters.stride(tasks));
        stray(self.trial.as_mut_slice(), pond, fish, away);
    }

    /// Toward the neighbours' centre, if it is better and not crowded.
    fn swarm(&mut self, pond: &mut Pond<'_>, fish: u32, cost: u64) {
        if self.has_room() {
            self.aim_at_centre(pond, fish);
            if self.goal_is_better(pond, cost) {
                return self.move_toward_goal(pond, fish);
            }
        }
        self.prey(pond, fish, cost);
    }

    /// Toward the best neighbour, if it is better and not crowded.
    fn follow(&mut self, pond: &mut Pond<'_>, fish: u32, cost: u64) {
        let neighbours = self.neighbours.as_slice().iter();
        match neighbours.filter_map(|&other| Some((self.costs[other]?, other))).min() {
            Some((best, leader)) if best < cost && self.has_room() => {
                overwrite(self.goal.as_mut_slice(), pond.school.fish(leader).iter().copied());
                self.move_toward_goal(pond, fish);
            }
            _ => self.prey(pond, fish, cost),
        }
    }

    /// Whether the fish has neighbours, but no crowd of them.
    fn has_room(&self) -> bool {
        let crowd = self.parameters.crowding * self.living().count() as f32;
        self.neighbours.len() > 0 && (self.neighbours.len() as f32) < crowd
    }

    /// The rounded mean per position. Where that node is barred, the fish's own node stands.
    fn aim_at_centre(&mut self, pond: &Pond<'_>, fish: u32) {
        let count = self.neighbours.len() as u32;
        let centre = self.goal.as_mut_slice();
        centre.fill(count / 2);
        for &other in self.neighbours.as_slice() {
            centre.iter_mut().zip(pond.school.fish(other)).for_each(|(sum, node)| *sum += node);
        }
        for ((task, sum), &own) in (0..).zip(centre).zip(pond.school.fish(fish)) {
            let mean = sum.checked_div(count).filter(|&node| pond.table.time(task, node) != BARRED);
            *sum = mean.unwrap_or(own);
        }
        self.work += Work::from(count * pond.table.tasks());
    }

    fn goal_is_better(&mut self, pond: &Pond<'_>, cost: u64) -> bool {
        self.charge_one_plan(pond);
        pond.table.makespan(self.goal.as_slice(), &mut self.clocks) < cost
    }

    fn move_toward_goal(&mut self, pond: &mut Pond<'_>, fish: u32) {
        let length = 1 + pond.random.below(self.parameters.stride(pond.table.tasks()));
        overwrite(self.trial.as_mut_slice(), pond.school.fish(fish).iter().copied());
        approach(self.trial.as_mut_slice(), self.goal.as_slice(), length, &mut pond.random);
    }

    /// `None` when the search is over.
    fn end_iteration(&mut self, pond: &mut Pond<'_>) -> Option<()> {
        if self.iteration == self.parameters.iterations {
            return None;
        }
        if let Some(stagnation) = self.stagnation {
            self.swallow(pond.board.makespan());
            self.stagnation = Some(self.jump_if_stuck(pond, stagnation)?);
        }
        (self.iteration, self.next_fish) = (self.iteration + 1, 0);
        Some(())
    }

    /// Drops the worst fish if it is over 20% above the board, unless it is the last.
    fn swallow(&mut self, board: u64) {
        if self.iteration >= FIRST_SWALLOWING_ITERATION
            && self.living().count() > 1
            && let Some((worst, cost)) = self.living().max_by_key(|&(_, cost)| cost)
            && cost * 5 > board * 6
        {
            self.costs[worst] = None;
        }
    }

    /// `None` once jumping has stopped paying.
    fn jump_if_stuck(&mut self, pond: &mut Pond<'_>, so_far: Stagnation) -> Option<Stagnation> {
        let makespan = pond.board.makespan();
        let gain = so_far.mark - makespan;
        if gain > 0 && gain as f32 >= self.parameters.epsilon * so_far.mark as f32 {
            Some(Stagnation { mark: makespan, iterations: 0, jumps: 0 })
        } else if so_far.iterations + 1 < self.parameters.patience {
            Some(Stagnation { iterations: so_far.iterations + 1, ..so_far })
        } else if so_far.jumps < FRUITLESS_JUMPS_TO_STOP {
            self.jump(pond);
            Some(Stagnation { iterations: 0, jumps: so_far.jumps + 1, ..so_far })
        } else {
            None
        }
    }

    /// Each fish, with a chance of one half, draws a third of its positions afresh.
    fn jump(&mut self, pond: &mut Pond<'_>) {
        let count = pond.table.tasks().div_ceil(3);
        for fish in 0..self.costs.len() as u32 {
            if self.costs[fish].is_some() && pond.random.below(2) == 0 {
                scatter(pond.school.fish_mut(fish), count, &pond.table, &mut pond.random);
                self.settle(pond, fish);
            }
        }
    }
}

/// Sets `point` to a random place at most `away` from the fish.
fn stray(point: &mut [u32], pond: &mut Pond<'_>, fish: u32, away: u32) {
    overwrite(point, pond.school.fish(fish).iter().copied());
    scatter(point, away, &pond.table, &mut pond.random);
}
