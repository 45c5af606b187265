//! The paper's bulletin board: the best plan ever seen, and here also the best lower bound.

use super::{Error, Limits, Plan, Table};
use crate::storage::{Arena, Slab, total_bytes};

pub(super) struct Board<'m> {
    assignment: Slab<'m, u32>,
    makespan: u64,
    lower_bound: u64,
    clocks: Slab<'m, u64>,
}

impl<'m> Board<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[Slab::<u32>::bytes(limits.tasks), Slab::<u64>::bytes(limits.nodes)])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        let (assignment, clocks) =
            (Slab::new(arena, limits.tasks)?, Slab::new(arena, limits.nodes)?);
        Some(Self { assignment, makespan: 0, lower_bound: 0, clocks })
    }

    /// The first plan puts each task in turn where it finishes first. The first bound is the
    /// latest that any one task must finish.
    pub fn start(&mut self, table: &Table<'_>) -> Result<(), Error> {
        self.clear(table.tasks());
        table.reset_clocks(&mut self.clocks);
        for task in 0..table.tasks() {
            let (node, finish) = table.earliest(task, self.clocks.as_slice());
            if finish == u64::MAX {
                self.clear(0);
                return Err(Error::NoNodeForTask(task));
            }
            (self.assignment[task], self.clocks[node]) = (node, finish);
            self.makespan = self.makespan.max(finish);
            self.raise_bound(table.earliest(task, table.busy_until().as_slice()).1);
        }
        Ok(())
    }

    fn clear(&mut self, tasks: u32) {
        self.assignment.refill(tasks, 0);
        (self.makespan, self.lower_bound) = (0, 0);
    }

    pub fn plan(&self) -> Plan<'_> {
        let Self { makespan, lower_bound, .. } = *self;
        Plan { assignment: self.assignment.as_slice(), makespan, lower_bound }
    }

    pub fn makespan(&self) -> u64 {
        self.makespan
    }

    /// How far the plan may still be from the best.
    pub fn gap(&self) -> u64 {
        self.makespan - self.lower_bound
    }

    pub fn raise_bound(&mut self, bound: u64) {
        self.lower_bound = self.lower_bound.max(bound);
    }

    /// Takes this plan, better or not.
    pub fn replace(&mut self, assignment: impl Iterator<Item = u32>, makespan: u64) {
        overwrite(self.assignment.as_mut_slice(), assignment);
        self.makespan = makespan;
    }

    /// Takes this plan if it is better.
    pub fn offer(&mut self, assignment: impl Iterator<Item = u32>, makespan: u64) {
        if makespan < self.makespan {
            self.replace(assignment, makespan);
        }
    }
}

/// Like `copy_from_slice`, which would panic on unequal lengths.
pub(super) fn overwrite(assignment: &mut [u32], nodes: impl Iterator<Item = u32>) {
    for (slot, node) in assignment.iter_mut().zip(nodes) {
        *slot = node;
    }
}
