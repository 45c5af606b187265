//! Each behaviour on its own. Every task takes 1 on node 0, 2 on node 1, and so on.

extern crate std;

use std::boxed::Box;
use std::vec::Vec;

use super::super::{Algorithm, Planner, Progress, Settings};
use super::*;

const TASKS: usize = 6;
const NODES: u32 = 4;
type Position = [u32; TASKS];

/// Fish see all but a wholly different plan, and are never crowded.
fn parameters() -> Parameters {
    Parameters { visual: 1.0, step: 1.0, crowding: 1.0, ..Parameters::default() }
}

fn school(positions: &[Position], paper: Parameters, seed: u64) -> Planner<'static> {
    let limits = Limits { tasks: TASKS as u32, nodes: NODES, fish: positions.len() as u32 };
    let memory = Box::leak(Box::new_uninit_slice(Planner::memory_size(limits)));
    let mut planner = Planner::new(memory, limits).unwrap();
    let settings = Settings { algorithm: Algorithm::Iafsa, seed, paper };
    let times = [1, 2, 3, 4].repeat(TASKS);
    planner
        .start(limits.tasks, NODES, &settings, |table| table.times_mut().copy_from_slice(&times))
        .unwrap();
    planner.pond.board.replace(positions[0].into_iter(), u64::MAX);
    for (fish, position) in (0..).zip(positions) {
        planner.pond.school.place(fish, position.iter().copied());
        planner.paper.settle(&mut planner.pond, fish);
    }
    planner
}

fn cost(position: &[u32]) -> u64 {
    let load =
        |node| position.iter().filter(|&&at| at == node).count() as u64 * u64::from(node + 1);
    (0..NODES).map(load).max().unwrap()
}

type Behaviour = fn(&mut PaperSwarm<'static>, &mut Pond<'_>, u32, u64);

/// Where the first fish aims and where it gets to, for many seeds.
fn outcomes(
    behaviour: Behaviour,
    positions: &[Position],
    paper: Parameters,
) -> Vec<(Position, Position)> {
    let outcome = |seed| {
        let Planner { paper: mut swarm, mut pond, .. } = school(positions, paper, seed);
        swarm.look_around(&pond, 0);
        behaviour(&mut swarm, &mut pond, 0, cost(&positions[0]));
        (swarm.goal.as_slice().try_into().unwrap(), swarm.trial.as_slice().try_into().unwrap())
    };
    (0..50).map(outcome).collect()
}

fn is_on_the_way(from: &Position, to: &Position, reached: &Position) -> bool {
    reached != from && distance(from, reached) + distance(reached, to) == distance(from, to)
}

const WORST: Position = [3; TASKS];
const BEST: Position = [0, 0, 0, 1, 2, 3];

#[test]
fn the_defaults_are_the_papers() {
    let Parameters { fish, iterations, tries, .. } = Parameters::default();
    assert_eq!((fish, iterations, tries), (50, 100, 50));
}

#[test]
fn neighbours_are_nearer_than_visual() {
    let positions = [WORST, [0, 0, 3, 3, 3, 3], [0, 0, 0, 3, 3, 3], WORST];
    let mut planner = school(&positions, Parameters { visual: 0.5, ..parameters() }, 0);
    planner.paper.look_around(&planner.pond, 0);
    assert_eq!(planner.paper.neighbours.as_slice(), [1, 3]);
}

#[test]
fn prey_moves_toward_a_better_point_in_sight() {
    for (goal, reached) in
        outcomes(PaperSwarm::prey, &[WORST], Parameters { visual: 0.5, ..parameters() })
    {
        assert!(cost(&goal) < cost(&WORST) && distance(&WORST, &goal) < 3);
        assert!(is_on_the_way(&WORST, &goal, &reached));
    }
}

#[test]
fn prey_takes_a_random_step_when_nothing_is_better() {
    let outcomes = outcomes(PaperSwarm::prey, &[BEST], Parameters { step: 0.34, ..parameters() });
    assert_eq!(outcomes.iter().map(|(_, reached)| distance(&BEST, reached)).max(), Some(2));
}

#[test]
fn swarm_moves_toward_the_rounded_mean() {
    let positions = [WORST, [0, 0, 0, 0, 2, 3], [0, 1, 2, 3, 2, 3]];
    for (goal, reached) in outcomes(PaperSwarm::swarm, &positions, parameters()) {
        assert_eq!(goal, [0, 1, 1, 2, 2, 3]);
        assert!(is_on_the_way(&WORST, &goal, &reached));
    }
}

#[test]
fn follow_moves_toward_the_best_neighbour_by_at_most_a_step() {
    let positions = [WORST, [0, 3, 3, 3, 3, 3], BEST, [0, 0, 3, 3, 3, 3]];
    for (goal, reached) in
        outcomes(PaperSwarm::follow, &positions, Parameters { step: 0.34, ..parameters() })
    {
        assert_eq!(goal, BEST);
        assert!(is_on_the_way(&WORST, &goal, &reached) && distance(&WORST, &reached) <= 2);
    }
}

#[test]
fn swarm_and_follow_fall_back_to_prey() {
    let crowded = ([WORST, BEST], Parameters { crowding: 0.5, ..parameters() });
    let alone = ([WORST, BEST], Parameters { visual: 0.5, ..parameters() });
    let already_better = ([BEST, WORST], parameters());
    for (positions, paper) in [crowded, alone, already_better] {
        let preying = outcomes(PaperSwarm::prey, &positions, paper);
        assert_eq!(outcomes(PaperSwarm::swarm, &positions, paper), preying);
        assert_eq!(outcomes(PaperSwarm::follow, &positions, paper), preying);
    }
}

#[test]
fn a_turn_takes_the_best_of_the_three_and_tells_the_board() {
    for seed in 0..50 {
        let positions = [WORST, [0, 0, 3, 3, 3, 3]];
        let Planner { paper: mut swarm, mut pond, .. } = school(&positions, parameters(), seed);
        swarm.look_around(&pond, 0);
        let costs = [PaperSwarm::prey, PaperSwarm::swarm, PaperSwarm::follow].map(|behaviour| {
            behaviour(&mut swarm, &mut pond, 0, 24);
            cost(swarm.trial.as_slice())
        });
        let best = costs.into_iter().min().unwrap();

        let Planner { paper: mut swarm, mut pond, .. } = school(&positions, parameters(), seed);
        swarm.take_turn(&mut pond, 0, 24);
        assert_eq!((cost(pond.school.fish(0)), pond.board.makespan()), (best, best.min(16)));
    }
}

#[test]
fn swallow_drops_the_worst_fish_from_iteration_six_if_a_fifth_above_the_board() {
    let survivors = |iteration, board| {
        let mut swarm = school(&[BEST, WORST, [0, 3, 3, 3, 3, 3]], parameters(), 0).paper;
        swarm.iteration = iteration;
        swarm.swallow(board);
        swarm.living().map(|(fish, _)| fish).collect::<Vec<_>>()
    };
    assert_eq!(survivors(5, 4), [0, 1, 2]);
    assert_eq!(survivors(6, 4), [0, 2]);
    assert_eq!(survivors(6, 19), [0, 2]);
    assert_eq!(survivors(6, 20), [0, 1, 2]);
}

#[test]
fn a_stuck_school_jumps_twice_and_then_stops() {
    let paper = Parameters { patience: 2, ..parameters() };
    let Planner { paper: mut swarm, mut pond, .. } = school(&[BEST; 20], paper, 0);
    let mut jumped = Vec::new();
    while swarm.end_iteration(&mut pond).is_some() {
        let moved: Vec<_> = (0..20).map(|fish| distance(pond.school.fish(fish), &BEST)).collect();
        assert!(moved.contains(&0) && moved.iter().all(|&far| far <= 2));
        jumped.push(moved.iter().any(|&far| far > 0));
        (0..20).for_each(|fish| pond.school.place(fish, BEST.into_iter()));
    }
    assert_eq!(jumped, [false, false, true, false, true, false]);
}

#[test]
fn only_a_gain_of_epsilon_puts_off_the_jump() {
    let waited = |epsilon| {
        let Planner { paper: mut swarm, mut pond, .. } =
            school(&[BEST], Parameters { epsilon, ..parameters() }, 0);
        swarm
            .jump_if_stuck(&mut pond, Stagnation { mark: 5, iterations: 3, jumps: 1 })
            .unwrap()
            .iterations
    };
    assert_eq!((waited(0.19), waited(0.21)), (0, 4));
}

#[test]
fn afsa_runs_every_iteration_with_every_fish() {
    let mut planner = school(&[WORST; 5], parameters(), 0);
    planner.paper.start_afsa(&mut planner.pond, parameters(), 5);
    assert_eq!(planner.step(Work::MAX), Progress::Finished);
    assert_eq!((planner.paper.iteration, planner.paper.living().count()), (100, 5));
}
