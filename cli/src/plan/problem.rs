//! A table as the user wrote it, and its conversion to the planner's whole numbers.

use anyhow::{Result, ensure};
use hsmrpl::swarm::{BARRED, Limits, Table};

/// The most ticks in one time. Below 2^31 a time survives any sum that the planner forms.
const MOST_TICKS: f64 = i32::MAX as f64;

pub struct Problem {
    pub task_names: Vec<String>,
    pub node_names: Vec<String>,
    /// Row by row; infinite where a task is barred.
    times: Vec<f64>,
    pub busy_until: Vec<f64>,
    /// The columns of the file that are not nodes.
    pub passed_over: Vec<String>,
}

pub fn check_size(tasks: usize, nodes: usize) -> Result<()> {
    let Limits { tasks: most_tasks, nodes: most_nodes, .. } = Limits::MAX;
    ensure!(tasks > 0 && nodes > 0, "it has no times");
    ensure!(tasks <= most_tasks as usize, "it has {tasks} tasks, and the limit is {most_tasks}");
    ensure!(nodes <= most_nodes as usize, "it has {nodes} nodes, and the limit is {most_nodes}");
    Ok(())
}

/// Names for rows or columns that have none: their numbers from 0.
pub fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|index| index.to_string()).collect()
}

impl Problem {
    pub fn new(task_names: Vec<String>, node_names: Vec<String>, times: Vec<f64>) -> Self {
        let busy_until = vec![0.0; node_names.len()];
        Self { task_names, node_names, times, busy_until, passed_over: Vec::new() }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.task_names.len() as u32, self.node_names.len() as u32)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.times.chunks(self.node_names.len())
    }

    /// An empty list leaves every node idle.
    pub fn set_busy_until(&mut self, times: &[f64]) -> Result<()> {
        if times.is_empty() {
            return Ok(());
        }
        let nodes = self.node_names.len();
        ensure!(times.len() == nodes, "it has {} times for {nodes} nodes", times.len());
        for &time in times {
            ensure!(super::time::is_time(time), "{time} is not a time");
        }
        self.busy_until = times.to_vec();
        Ok(())
    }

    /// The coarsest power of ten that keeps every time exact, or else the finest ticks that fit.
    pub fn ticks(&self) -> Ticks {
        let alone = |row: &[f64]| {
            row.iter()
                .zip(&self.busy_until)
                .map(|(time, busy)| time + busy)
                .fold(f64::MAX, f64::min)
        };
        let ceiling = (2.0 * self.rows().map(alone).sum::<f64>()).max(f64::MIN_POSITIVE);
        let times = || self.times.iter().chain(&self.busy_until).filter(|&&time| time < ceiling);
        let finest = (MOST_TICKS / times().copied().fold(0.0, f64::max)).min(f64::MAX);
        let exact = (0..10).map(|digits| 10f64.powi(digits)).take_while(|&scale| scale <= finest);
        let mut exact = exact.filter(|scale| times().all(|time| is_whole(time * scale)));
        Ticks { per_unit: exact.next().unwrap_or(finest), ceiling }
    }
}

/// Allows for the error of a decimal fraction in binary.
fn is_whole(ticks: f64) -> bool {
    (ticks - ticks.round()).abs() <= ticks * 1e-15
}

/// The planner's unit of time. Times are rounded down to it, so its lower bound stays true.
pub struct Ticks {
    per_unit: f64,
    /// No sensible plan uses a time this long. Such times are left out when the unit is chosen, so
    /// that a 999999999 written for "never" does not blur all the others.
    ceiling: f64,
}

impl Ticks {
    fn of(&self, time: f64) -> u32 {
        let ticks = time * self.per_unit;
        match time {
            f64::INFINITY => BARRED,
            _ if time >= self.ceiling => (ticks.max(1.0) as u32).min(BARRED - 1),
            _ if is_whole(ticks) => ticks.round() as u32,
            _ => ticks as u32,
        }
    }

    pub fn fill(&self, problem: &Problem, table: &mut Table<'_>) {
        for (cell, &time) in table.times_mut().iter_mut().zip(&problem.times) {
            *cell = self.of(time);
        }
        for (node, &time) in (0..).zip(&problem.busy_until) {
            table.set_busy_until(node, self.of(time));
        }
    }

    pub fn to_time(&self, ticks: u64) -> f64 {
        ticks as f64 / self.per_unit
    }
}
