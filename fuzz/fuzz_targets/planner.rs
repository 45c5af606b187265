//! Any table gives a valid plan, and no algorithm's bound is above any algorithm's plan.

#![no_main]

use hsmrpl::swarm::{Algorithm, BARRED, Error, Limits, Planner, Settings};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|input: (u8, u8, u64, [u32; 8], Vec<u32>)| {
    let (nodes, shift, seed, busy_until, mut times) = input;
    let nodes = usize::from(nodes % 8) + 1;
    times.truncate(times.len().min(400) / nodes * nodes);
    let shrink = |time: u32| if time == BARRED { time } else { time >> (shift % 32) };
    let times: Vec<_> = times.into_iter().map(shrink).collect();
    let busy_until = &busy_until.map(shrink)[..nodes];

    let limits = Limits { tasks: 400, nodes: 8, fish: 1 + u32::from(shift / 32) };
    let mut memory = Box::new_uninit_slice(Planner::memory_size(limits));
    let mut planner = Planner::new(&mut memory, limits).unwrap();
    let (mut highest_bound, mut best_plan) = (0, u64::MAX);
    for algorithm in [Algorithm::Swarm, Algorithm::Afsa, Algorithm::Iafsa, Algorithm::MinMin] {
        let settings = Settings { algorithm, seed, ..Settings::default() };
        match planner.start_from(nodes as u32, &times, busy_until, &settings) {
            Err(Error::Size) => return assert!(times.is_empty()),
            Err(Error::NoNodeForTask(task)) => {
                return assert_eq!(times[task as usize * nodes..][..nodes], vec![BARRED; nodes]);
            }
            started => started.unwrap(),
        }
        planner.step(if algorithm == Algorithm::Swarm { 200_000 } else { 20_000 });

        let (plan, mut finishes) = (planner.plan(), vec![None; nodes]);
        assert_eq!(plan.assignment.len() * nodes, times.len());
        for (row, node) in
            times.chunks(nodes).zip(plan.assignment.iter().map(|&node| node as usize))
        {
            assert_ne!(row[node], BARRED);
            *finishes[node].get_or_insert(u64::from(busy_until[node])) += u64::from(row[node]);
        }
        assert_eq!(finishes.into_iter().max(), Some(Some(plan.makespan)));
        (highest_bound, best_plan) =
            (highest_bound.max(plan.lower_bound), best_plan.min(plan.makespan));
    }
    assert!(highest_bound <= best_plan);
});
