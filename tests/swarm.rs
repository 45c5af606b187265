//! The planner against brute force and a plain Min-Min, and its promises to callers.

use hsmrpl::swarm::{
    Algorithm, BARRED, Error, Limits, Parameters, Planner, Progress, Settings, Work,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Swarm, Algorithm::Afsa, Algorithm::Iafsa, Algorithm::MinMin];

#[derive(Clone, Debug)]
struct Problem {
    rows: Vec<Vec<u32>>,
    busy_until: Vec<u32>,
}

#[derive(Debug, PartialEq)]
struct Outcome {
    assignment: Vec<u32>,
    makespan: u64,
    lower_bound: u64,
}

impl Problem {
    /// Each task has a size, and each cell a factor of its own.
    fn generated(tasks: u64, nodes: u64, factor: impl Fn(u64, u64) -> u64) -> Self {
        let time = |task, node| {
            ((1 + noise(task) % 100) * factor(node, noise(task * nodes + node + tasks))) as u32
        };
        let rows =
            (0..tasks).map(|task| (0..nodes).map(|node| time(task, node)).collect()).collect();
        Self { rows, busy_until: vec![0; nodes as usize] }
    }

    fn start(&self, planner: &mut Planner<'_>, settings: &Settings) -> Result<(), Error> {
        planner.start(self.rows.len() as u32, self.busy_until.len() as u32, settings, |table| {
            table.times_mut().copy_from_slice(&self.rows.concat());
            (0..).zip(&self.busy_until).for_each(|(node, &time)| table.set_busy_until(node, time));
        })
    }

    /// Checks after every step that the plan is valid, and that plan and bound only improve.
    fn solve(&self, algorithm: Algorithm, seed: u64, steps: &[Work]) -> Outcome {
        let mut planner = planner(self.rows.len() as u32, self.busy_until.len() as u32);
        self.start(&mut planner, &Settings { algorithm, seed, ..Settings::default() }).unwrap();
        let mut range = 0..=u64::MAX;
        for &budget in steps {
            planner.step(budget);
            let plan = planner.plan();
            assert_eq!(Some(plan.makespan), self.makespan(plan.assignment));
            assert!(*range.start() <= plan.lower_bound && plan.lower_bound <= plan.makespan);
            assert!(plan.makespan <= *range.end() || algorithm == Algorithm::MinMin);
            range = plan.lower_bound..=plan.makespan;
        }
        Outcome {
            assignment: planner.plan().assignment.to_vec(),
            makespan: *range.end(),
            lower_bound: *range.start(),
        }
    }

    /// `None` if the assignment is not valid.
    fn makespan(&self, assignment: &[u32]) -> Option<u64> {
        let mut finishes = vec![None; self.busy_until.len()];
        for (task, row) in self.rows.iter().enumerate() {
            let node = *assignment.get(task)? as usize;
            let time = *row.get(node).filter(|&&time| time != BARRED)?;
            *finishes[node].get_or_insert(u64::from(self.busy_until[node])) += u64::from(time);
        }
        finishes.into_iter().max()?
    }

    fn optimum(&self) -> u64 {
        let (tasks, nodes) = (self.rows.len() as u32, self.busy_until.len() as u32);
        let digits =
            |code: u32| (0..tasks).map(|task| code / nodes.pow(task) % nodes).collect::<Vec<_>>();
        (0..nodes.pow(tasks)).filter_map(|code| self.makespan(&digits(code))).min().unwrap()
    }

    fn min_min(&self) -> Vec<u32> {
        let mut clocks: Vec<u64> = self.busy_until.iter().map(|&time| time.into()).collect();
        let mut placed = vec![None; self.rows.len()];
        loop {
            let waiting = (0..self.rows.len()).filter(|&task| placed[task].is_none());
            let pairs = waiting.flat_map(|task| (0..clocks.len()).map(move |node| (task, node)));
            let allowed = pairs.filter(|&(task, node)| self.rows[task][node] != BARRED);
            let first = allowed
                .map(|(task, node)| (clocks[node] + u64::from(self.rows[task][node]), task, node))
                .min();
            let Some((finish, task, node)) = first else {
                return placed.into_iter().flatten().collect();
            };
            (clocks[node], placed[task]) = (finish, Some(node as u32));
        }
    }
}

fn noise(index: u64) -> u64 {
    let once = (index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (once ^ once >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 33
}

fn planner(tasks: u32, nodes: u32) -> Planner<'static> {
    let limits = Limits { tasks, nodes, fish: 8 };
    Planner::new(Box::leak(Box::new_uninit_slice(Planner::memory_size(limits))), limits).unwrap()
}

fn problems(most_tasks: usize, most_nodes: usize) -> impl Strategy<Value = Problem> {
    (1..=most_nodes, prop::sample::select(&[3, 100, 100_000, BARRED][..])).prop_flat_map(
        move |(nodes, top)| {
            let time = prop_oneof![12 => 0..top, 1 => 0..3u32, 2 => Just(BARRED)];
            let row = vec(time, nodes)
                .prop_filter("needs a node", |row| row.iter().any(|&time| time != BARRED));
            let busy_until = vec(prop_oneof![Just(0), 0..=top], nodes);
            (vec(row, 1..=most_tasks), busy_until)
                .prop_map(|(rows, busy_until)| Problem { rows, busy_until })
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_local_rejects: u32::MAX, ..ProptestConfig::default() })]

    #[test]
    fn tiny_problems_are_solved_exactly_and_the_bound_is_true(problem in problems(7, 4), seed: u64) {
        let (outcome, optimum) = (problem.solve(Algorithm::Swarm, seed, &[3_000_000]), problem.optimum());
        prop_assert_eq!(outcome.makespan, optimum);
        prop_assert!(outcome.lower_bound <= optimum);
    }

    #[test]
    fn min_min_agrees_with_its_definition(problem in problems(20, 6)) {
        prop_assert_eq!(problem.solve(Algorithm::MinMin, 0, &[Work::MAX]).assignment, problem.min_min());
    }

    #[test]
    fn splitting_the_work_changes_nothing(problem in problems(30, 20), steps in vec(0..20_000u64, 1..10), seed: u64) {
        for algorithm in ALGORITHMS {
            let at_once = problem.solve(algorithm, seed, &[steps.iter().sum()]);
            prop_assert_eq!(problem.solve(algorithm, seed, &steps), at_once);
        }
    }

    #[test]
    fn a_used_planner_plans_like_a_new_one(first in problems(12, 5), second in problems(12, 5)) {
        let mut used = planner(12, 5);
        for algorithm in ALGORITHMS {
            for problem in [&first, &second] {
                problem.start(&mut used, &Settings { algorithm, ..Settings::default() }).unwrap();
                used.step(50_000);
            }
            prop_assert_eq!(used.plan().assignment, second.solve(algorithm, 0, &[50_000]).assignment);
        }
    }
}

#[test]
fn the_swarm_comes_close_to_its_bound_on_every_kind_of_cluster() {
    let kinds: [(&str, Problem, f64); 4] = [
        ("equal", Problem::generated(256, 16, |_, _| 1000), 0.2),
        (
            "two speeds",
            Problem::generated(256, 16, |node, _| if node % 4 == 0 { 3000 } else { 1000 }),
            0.2,
        ),
        ("unrelated", Problem::generated(256, 8, |_, noise| 1 + noise % 1000), 1.0),
        ("narrow", Problem::generated(2000, 3, |node, noise| 100 * node + 1 + noise % 1000), 0.05),
    ];
    for (kind, problem, most) in kinds {
        let Outcome { makespan, lower_bound, .. } =
            problem.solve(Algorithm::Swarm, 0, &[50_000_000]);
        let gap = 100.0 * (makespan as f64 / lower_bound as f64 - 1.0);
        assert!(gap <= most, "{kind} nodes: {gap}% over the bound");
    }
}

#[test]
fn the_papers_swarms_improve_on_their_random_start() {
    let problem = Problem::generated(30, 5, |node, _| 10 + 5 * node);
    for algorithm in [Algorithm::Afsa, Algorithm::Iafsa] {
        let [start, end] = [0, Work::MAX].map(|work| problem.solve(algorithm, 3, &[work]).makespan);
        let bound = problem.solve(Algorithm::Swarm, 0, &[1_000_000]).lower_bound;
        assert!(
            start * 10 > bound * 13 && end * 10 < bound * 11,
            "{start}, then {end}, over {bound}"
        );
    }
}

#[test]
fn the_bound_is_that_of_the_linear_relaxation() {
    // Split freely, node 0 would do 300/4 tasks of 10 while node 1 does 100/4 of 30.
    let problem = Problem { rows: vec![vec![10, 30]; 100], busy_until: vec![0, 0] };
    assert_eq!(problem.solve(Algorithm::Swarm, 0, &[1_000_000]).lower_bound, 750);
}

#[test]
fn a_busy_node_counts_only_if_it_is_used() {
    let problem = Problem { rows: vec![vec![0, 4], vec![1, 5]], busy_until: vec![100, 0] };
    let expected = Outcome { assignment: vec![1, 1], makespan: 9, lower_bound: 9 };
    assert_eq!(problem.solve(Algorithm::Swarm, 0, &[Work::MAX]), expected);
}

#[test]
fn bad_calls_are_refused() {
    let limits = Limits { tasks: 2, nodes: 2, fish: 1 };
    let mut memory = Box::new_uninit_slice(Planner::memory_size(limits));
    assert_eq!(Planner::new(&mut memory[1..], limits).err(), Some(Error::MemoryTooSmall));
    assert_eq!(Planner::new(&mut memory, Limits { fish: 0, ..limits }).err(), Some(Error::Size));

    let (mut planner, settings) = (Planner::new(&mut memory, limits).unwrap(), Settings::default());
    planner.start(1, 2, &settings, |table| table.row_mut(0)[1] = 7).unwrap();
    assert_eq!(planner.start(3, 1, &settings, |_| ()), Err(Error::Size));
    assert_eq!(planner.start(1, 0, &settings, |_| ()), Err(Error::Size));
    let paper = Parameters { visual: f32::NAN, ..Parameters::default() };
    assert_eq!(planner.start(1, 1, &Settings { paper, ..settings }, |_| ()), Err(Error::Parameter));
    assert_eq!(planner.plan().assignment, [1]);

    assert_eq!(
        planner.start(2, 2, &settings, |table| table.row_mut(0).fill(1)),
        Err(Error::NoNodeForTask(1))
    );
    assert_eq!((planner.step(1), planner.plan().assignment), (Progress::Finished, &[][..]));
}
