//! What a fish can see: for each task, the few nodes that cost little more than its cheapest.

use super::super::{Limits, Pond, Work};
use crate::storage::{Arena, Slab, total_bytes};

/// Nodes listed per task. A small table can afford more, and needs them.
const FEWEST_CHOICES: u32 = 5;
const MOST_CHOICES: u32 = 16;
const MOVES_OF_A_SMALL_TABLE: u32 = 512;
/// Blurs the ranking by this share of the sight. Where nodes are alike, every task would otherwise
/// list the same few.
const BLUR: f32 = 0.3;

/// A task's going to a node, at its time there times the node's price.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    pub task: u32,
    pub node: u32,
    pub cost: f32,
}

pub(super) struct Moves<'m> {
    /// Each move's task and node, as they are listed.
    listed: Slab<'m, (u32, u32)>,
    by_node: Slab<'m, Move>,
    /// Where each node's moves start in `by_node`, and where the last node's end.
    starts: Slab<'m, u32>,
}

impl<'m> Moves<'m> {
    const fn capacity(limits: Limits) -> u32 {
        let large = limits.tasks.saturating_mul(FEWEST_CHOICES);
        let wanted = if large > MOVES_OF_A_SMALL_TABLE { large } else { MOVES_OF_A_SMALL_TABLE };
        let cells = limits.tasks.saturating_mul(limits.nodes);
        if wanted < cells { wanted } else { cells }
    }

    pub const fn bytes(limits: Limits) -> usize {
        total_bytes(&[
            Slab::<(u32, u32)>::bytes(Self::capacity(limits)),
            Slab::<Move>::bytes(Self::capacity(limits)),
            Slab::<u32>::bytes(limits.nodes.saturating_add(1)),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: Limits) -> Option<Self> {
        Some(Self {
            listed: Slab::new(arena, Self::capacity(limits))?,
            by_node: Slab::new(arena, Self::capacity(limits))?,
            starts: Slab::new(arena, limits.nodes.checked_add(1)?)?,
        })
    }

    pub fn clear(&mut self) {
        self.listed.refill(0, (0, 0));
    }

    /// Lists the task's cheap nodes, of those where it could finish before the board does. Returns
    /// the node to start from, which is `current` if that is among them.
    pub fn list(
        &mut self,
        pond: &mut Pond<'_>,
        prices: &Slab<'_, f32>,
        task: u32,
        current: u32,
        sight: f32,
    ) -> u32 {
        let blur = BLUR * sight;
        let Pond { table, board, random, .. } = pond;
        let cost = |node| table.time(task, node) as f32 * prices[node];
        let usable =
            || (0..table.nodes()).filter(|&node| table.finish_alone(task, node) < board.makespan());
        let dearest = usable().map(cost).fold(f32::INFINITY, f32::min) + sight;
        let choices =
            (MOVES_OF_A_SMALL_TABLE / table.tasks().max(1)).clamp(FEWEST_CHOICES, MOST_CHOICES);

        let mut kept = heapless::Vec::<(f32, u32), { MOST_CHOICES as usize }>::new();
        for node in usable().filter(|&node| cost(node) <= dearest) {
            let rank = if node == current { -1.0 } else { cost(node) + blur * random.fraction() };
            if kept.len() < choices as usize {
                let _ = kept.push((rank, node));
            } else if let Some(worst) = kept.iter_mut().max_by(|a, b| a.0.total_cmp(&b.0))
                && rank < worst.0
            {
                *worst = (rank, node);
            }
        }
        for &(_, node) in &kept {
            self.listed.push((task, node));
        }
        kept.iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(current, |&(_, node)| node)
    }

    /// Groups the listed moves by node, with a counting sort.
    pub fn index(&mut self, pond: &Pond<'_>, prices: &Slab<'_, f32>) -> Work {
        self.starts.refill(pond.table.nodes() + 1, 0);
        self.by_node.refill(self.listed.len() as u32, Move::default());
        for &(_, node) in self.listed.as_slice() {
            self.starts[node] += 1;
        }
        let mut end = 0;
        for start in self.starts.as_mut_slice() {
            end += *start;
            *start = end;
        }
        for &(task, node) in self.listed.as_slice() {
            self.starts[node] -= 1;
            let cost = pond.table.time(task, node) as f32 * prices[node];
            self.by_node[self.starts[node]] = Move { task, node, cost };
        }
        Work::from(4 * end + pond.table.nodes())
    }

    pub fn all(&self) -> &[Move] {
        self.by_node.as_slice()
    }

    pub fn onto(&self, node: u32) -> &[Move] {
        self.all()
            .get(self.starts[node] as usize..self.starts[node + 1] as usize)
            .unwrap_or_default()
    }
}
