//! The fish. Each is a whole plan: position `i` holds the node of task `i`.

use super::board::overwrite;
use super::{Limits, Random, Table};
use crate::storage::{Arena, Slab};

pub(super) struct School<'m> {
    tasks: u32,
    positions: Slab<'m, u32>,
}

impl<'m> School<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        Slab::<u32>::bytes(limits.fish.saturating_mul(limits.tasks))
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        let positions = Slab::new(arena, limits.fish.checked_mul(limits.tasks)?)?;
        Some(Self { tasks: 0, positions })
    }

    pub fn reset(&mut self, fish: u32, tasks: u32) {
        self.tasks = tasks;
        self.positions.refill(fish * tasks, 0);
    }

    pub fn fish(&self, fish: u32) -> &[u32] {
        self.positions.row(fish, self.tasks)
    }

    pub fn fish_mut(&mut self, fish: u32) -> &mut [u32] {
        self.positions.row_mut(fish, self.tasks)
    }

    pub fn place(&mut self, fish: u32, position: impl Iterator<Item = u32>) {
        overwrite(self.fish_mut(fish), position);
    }
}

/// The number of tasks that two plans place differently.
pub(super) fn distance(one: &[u32], other: &[u32]) -> u32 {
    one.iter().zip(other).map(|(a, b)| u32::from(a != b)).sum()
}

/// Draws a random task `count` times, and gives it a random node.
pub(super) fn scatter(position: &mut [u32], count: u32, table: &Table<'_>, random: &mut Random) {
    for _ in 0..count {
        let task = random.below(table.tasks());
        if let Some(node) = position.get_mut(task as usize) {
            *node = table.random_node(task, random);
        }
    }
}

/// Copies `count` of the places where `goal` differs, chosen at random, or all if there are fewer.
pub(super) fn approach(position: &mut [u32], goal: &[u32], mut count: u32, random: &mut Random) {
    let mut differing = distance(position, goal);
    for (node, wanted) in position.iter_mut().zip(goal).filter(|(node, wanted)| node != wanted) {
        if random.below(differing) < count {
            *node = *wanted;
            count -= 1;
        }
        differing -= 1;
    }
}
