//! The problem: how long each task takes on each node.

use super::{Limits, Random};
use crate::storage::{Arena, Slab, total_bytes};

/// In place of a time: the task must not run on that node.
pub const BARRED: u32 = u32::MAX;

/// Each task's time on each node, and when each node comes free, all in one unit of the caller's.
pub struct Table<'m> {
    tasks: u32,
    times: Slab<'m, u32>,
    busy_until: Slab<'m, u32>,
}

impl<'m> Table<'m> {
    pub(super) const fn bytes(limits: Limits) -> usize {
        let cells = limits.tasks.saturating_mul(limits.nodes);
        total_bytes(&[Slab::<u32>::bytes(cells), Slab::<u32>::bytes(limits.nodes)])
    }

    pub(super) fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        let times = Slab::new(arena, limits.tasks.checked_mul(limits.nodes)?)?;
        Some(Self { tasks: 0, times, busy_until: Slab::new(arena, limits.nodes)? })
    }

    pub(super) fn clear(&mut self, tasks: u32, nodes: u32) {
        self.tasks = tasks;
        self.times.refill(tasks * nodes, BARRED);
        self.busy_until.refill(nodes, 0);
    }

    /// The number of rows.
    pub fn tasks(&self) -> u32 {
        self.tasks
    }

    /// The number of columns.
    pub fn nodes(&self) -> u32 {
        self.busy_until.len() as u32
    }

    /// Every time: all nodes of task 0, then all of task 1, and so on.
    pub fn times_mut(&mut self) -> &mut [u32] {
        self.times.as_mut_slice()
    }

    /// One task's time on each node. Empty if there is no such task.
    pub fn row_mut(&mut self, task: u32) -> &mut [u32] {
        self.times.row_mut(task, self.nodes())
    }

    /// The node starts its first task at `time`. Does nothing if there is no such node.
    pub fn set_busy_until(&mut self, node: u32, time: u32) {
        if let Some(slot) = self.busy_until.as_mut_slice().get_mut(node as usize) {
            *slot = time;
        }
    }

    pub(super) fn row(&self, task: u32) -> &[u32] {
        self.times.row(task, self.nodes())
    }

    pub(super) fn time(&self, task: u32, node: u32) -> u32 {
        self.times[task * self.nodes() + node]
    }

    pub(super) fn busy_until(&self) -> &Slab<'m, u32> {
        &self.busy_until
    }

    /// When the task would finish if the node did nothing else. `u64::MAX` if it is barred.
    pub(super) fn finish_alone(&self, task: u32, node: u32) -> u64 {
        finish(self.busy_until[node].into(), self.time(task, node))
    }

    /// Where and when the task would finish first, given when each node is `ready`. Ties go to
    /// the lower node. The time is `u64::MAX` if the task is barred everywhere.
    pub(super) fn earliest(&self, task: u32, ready: &[impl Into<u64> + Copy]) -> (u32, u64) {
        let ends = self.row(task).iter().zip(ready).map(|(&time, &at)| finish(at.into(), time));
        (0..).zip(ends).fold((0, u64::MAX), |best, next| if next.1 < best.1 { next } else { best })
    }

    /// Sets each node's clock to when it comes free.
    pub(super) fn reset_clocks(&self, clocks: &mut Slab<'_, u64>) {
        clocks.refill(self.nodes(), 0);
        for (clock, &busy) in clocks.as_mut_slice().iter_mut().zip(self.busy_until.as_slice()) {
            *clock = busy.into();
        }
    }

    /// When the last task of `assignment` finishes. `clocks` is scratch space.
    pub(super) fn makespan(&self, assignment: &[u32], clocks: &mut Slab<'_, u64>) -> u64 {
        self.reset_clocks(clocks);
        (0..).zip(assignment).fold(0, |last, (task, &node)| {
            clocks[node] += u64::from(self.time(task, node));
            last.max(clocks[node])
        })
    }

    /// A random node that the task may use: the first such from a random column on.
    pub(super) fn random_node(&self, task: u32, random: &mut Random) -> u32 {
        let from = random.below(self.nodes());
        let mut nodes = (from..self.nodes()).chain(0..from);
        nodes.find(|&node| self.time(task, node) != BARRED).unwrap_or(from)
    }
}

fn finish(start: u64, time: u32) -> u64 {
    if time == BARRED { u64::MAX } else { start + u64::from(time) }
}
