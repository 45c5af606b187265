//! Min-Min (Ibarra and Kim, 1977): of all tasks left, place the one that can finish first.

use super::{Limits, Pond, Table, Work};
use crate::storage::{Arena, Slab, total_bytes};

#[derive(Clone, Copy, Default)]
enum Task {
    #[default]
    Unexamined,
    /// Clocks only advance, so this stays the task's best node until that node is given work.
    Waiting {
        node: u32,
        finish: u64,
    },
    Placed {
        node: u32,
    },
}

pub(super) struct MinMin<'m> {
    tasks: Slab<'m, Task>,
    clocks: Slab<'m, u64>,
    /// The next task that this pass looks at.
    cursor: u32,
    /// The finish, task and node that lead this pass.
    leader: Option<(u64, u32, u32)>,
    makespan: u64,
}

impl<'m> MinMin<'m> {
    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[Slab::<Task>::bytes(limits.tasks), Slab::<u64>::bytes(limits.nodes)])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        let (tasks, clocks) = (Slab::new(arena, limits.tasks)?, Slab::new(arena, limits.nodes)?);
        Some(Self { tasks, clocks, cursor: 0, leader: None, makespan: 0 })
    }

    pub fn start(&mut self, table: &Table<'_>) {
        self.tasks.refill(table.tasks(), Task::Unexamined);
        table.reset_clocks(&mut self.clocks);
        (self.cursor, self.leader, self.makespan) = (0, None, 0);
    }

    /// Looks at one task, or places the leader at the end of a pass. `None` when all are placed.
    pub fn act(&mut self, pond: &mut Pond<'_>) -> Option<Work> {
        if self.cursor < pond.table.tasks() {
            self.cursor += 1;
            return Some(self.examine(self.cursor - 1, &pond.table));
        }
        let Some((finish, task, node)) = self.leader.take() else {
            let placed = self.tasks.as_slice().iter().filter_map(|task| match task {
                Task::Placed { node } => Some(*node),
                _ => None,
            });
            pond.board.replace(placed, self.makespan);
            return None;
        };
        (self.tasks[task], self.clocks[node]) = (Task::Placed { node }, finish);
        (self.cursor, self.makespan) = (0, self.makespan.max(finish));
        Some(1)
    }

    fn examine(&mut self, task: u32, table: &Table<'_>) -> Work {
        let ((node, finish), work) = match self.tasks[task] {
            Task::Placed { .. } => return 1,
            Task::Waiting { node, finish }
                if finish == self.clocks[node] + u64::from(table.time(task, node)) =>
            {
                ((node, finish), 4)
            }
            _ => (table.earliest(task, self.clocks.as_slice()), table.nodes().into()),
        };
        self.tasks[task] = Task::Waiting { node, finish };
        if self.leader.is_none_or(|(first, ..)| finish < first) {
            self.leader = Some((finish, task, node));
        }
        work
    }
}
