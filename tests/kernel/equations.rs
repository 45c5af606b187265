//! Eq. 1-5, against values worked out by hand.

use hsmrpl::*;

use crate::scene::*;

/// | job | queued | task time | tasks |
/// |-----|--------|-----------|-------|
/// | A   | 4096   | 3000      | 2     |
/// | B   | 1024   | 1000      | 9     |
/// | C   | 1024   | 2000      | 1     |
/// | mean| 2048   | 2000      | 4     |
fn three_jobs(alpha: f64, beta: f64, gamma: f64) -> Scene {
    let exponents = Some(Exponents { alpha, beta, gamma });
    let mut scene = Scene::with(
        &QueueConfig { exponents, ..QueueConfig::new(Policy::Paper) },
        1,
        Resources::slots(12),
    );
    for (name, gap_ms, task_ms, tasks) in
        [('A', 3072, 3000, 2), ('B', 0, 1000, 9), ('C', 1024, 2000, 1)]
    {
        scene.job_with(name, |job| job.expected_task_ms = task_ms);
        scene.ask(name, tasks);
        scene.pass(gap_ms);
    }
    scene
}

#[track_caller]
fn assert_priorities(scene: &Scene, expected: [f64; 3]) {
    for (job, expected) in scene.jobs.values().zip(expected) {
        let priority = scene.kernel.dynamic_priority(*job, scene.now).unwrap();
        assert!((priority - expected).abs() < 1e-12, "{priority} is not {expected}");
    }
}

#[test]
fn eq_1_is_the_wait_over_the_mean_wait() {
    assert_priorities(&three_jobs(2.0, 0.0, 0.0), [4.0, 0.25, 0.25]);
}

#[test]
fn eq_2_is_the_task_time_over_the_mean_task_time() {
    assert_priorities(&three_jobs(0.0, 1.0, 0.0), [1.5, 0.5, 1.0]);
}

#[test]
fn eq_3_is_the_tasks_left_over_their_mean() {
    assert_priorities(&three_jobs(0.0, 0.0, -0.5), [2_f64.sqrt(), 2.0 / 3.0, 2.0]);
}

#[test]
fn eq_4_is_their_product() {
    assert_priorities(&three_jobs(1.0, -1.0, -1.0), [2.0 / 1.5 * 2.0, 0.5 * 2.0 / 2.25, 0.5 * 4.0]);
}

#[test]
fn the_exponents_make_the_classic_orders() {
    assert_eq!(three_jobs(1.0, 0.0, 0.0).beat(0), "AABBBBBBBBBC", "first in, first out");
    assert_eq!(three_jobs(0.0, -1.0, 0.0).beat(0), "BBBBBBBBBCAA", "shortest task first");
    assert_eq!(three_jobs(0.0, -1.0, -1.0).beat(0), "CAABBBBBBBBB", "least work first");
}

#[test]
fn eq_3_ranks_a_job_again_at_each_grant() {
    assert_eq!(three_jobs(0.0, 0.0, 1.0).beat(0), "BBBBBBBABABC");
}

#[test]
fn exponents_of_any_magnitude_keep_their_order() {
    for scale in [f64::MIN_POSITIVE, 1e-9, 1e9, f64::MAX] {
        assert_eq!(three_jobs(0.0, -scale, -scale).beat(0), "CAABBBBBBBBB", "{scale}");
    }
    assert_eq!(three_jobs(0.0, 0.0, 0.0).beat(0), "AABBBBBBBBBC");
}

#[test]
fn equal_priorities_go_by_arrival() {
    for pair in [[(2000, 6), (3000, 4)], [(3000, 4), (2000, 6)]] {
        let mut scene = Scene::new(Policy::Paper, 1, 1);
        for (name, (task_ms, tasks)) in ['A', 'B'].into_iter().zip(pair) {
            scene.job_with(name, |job| job.expected_task_ms = task_ms);
            scene.ask(name, tasks);
        }
        assert_eq!(scene.beat(0), "A");
    }
}

#[test]
fn no_wait_no_time_and_no_tasks_count_as_one() {
    let mut scene = Scene::new(Policy::Paper, 1, 1);
    scene.ask('A', 1);
    scene.beat(0);
    scene.finish('A', 1);
    assert_eq!(scene.factors('A'), Factors { wait_ms: 1.0, task_ms: 1.0, size: 1.0 });
}

#[test]
fn a_wait_is_rounded_down_by_less_than_five_percent() {
    let mut scene = Scene::new(Policy::Paper, 0, 0);
    scene.ask('A', 1);
    while scene.now.0 < 1 << 50 {
        scene.pass(scene.now.0 / 97 + 1);
        let ratio = scene.now.0 as f64 / scene.factors('A').wait_ms;
        assert!((1.0..1.05).contains(&ratio), "{ratio} at {:?}", scene.now);
    }
}

#[test]
fn time_alone_changes_the_order() {
    let exponents = Some(Exponents { alpha: 1.0, beta: 0.0, gamma: -1.0 });
    for (wait_ms, first) in [(2000, "A"), (5000, "B")] {
        let mut scene =
            Scene::with(&QueueConfig { exponents, ..QueueConfig::new(Policy::Paper) }, 1, SLOT);
        scene.ask('A', 4);
        scene.pass(10_000);
        scene.ask('B', 1);
        scene.kernel.audit().unwrap();
        scene.pass(wait_ms);
        assert_eq!(scene.beat(0), first, "{}/4 against {wait_ms}/1", 10_000 + wait_ms);
    }
}

#[test]
fn eq_5_is_the_share_of_located_tasks_that_ran_on_their_data() {
    let mut scene = Scene::new(Policy::Fifo, 3, 1);
    assert_eq!(scene.kernel.counters().grants.rate(), None);
    scene.add_node(Resources::slots(2));
    scene.ask_on('A', 4, &[0]);
    scene.ask('B', 1);
    assert_eq!(scene.round(), ["A", "a", "a", "aB"]);
    let grants = scene.kernel.counters().grants;
    assert_eq!(grants, LocalityCounts { node: 1, rack: 1, remote: 2, unplaced: 1 });
    assert_eq!(grants.rate(), Some(0.25));
}

#[test]
fn a_jobs_own_priority_comes_before_every_order() {
    for policy in [Policy::Hsmrpl, Policy::Paper, Policy::Fair, Policy::Fifo] {
        let mut scene = Scene::new(policy, 1, 40);
        scene.ask('A', 1);
        scene.ask('B', 30);
        scene.change_job('B', |job| job.priority = 1);
        assert_eq!(scene.beat(0), "B".repeat(30) + "A", "{policy:?}");
    }
}

#[test]
fn a_job_is_its_own_mean_while_none_waits() {
    let mut scene = Scene::new(Policy::Paper, 0, 0);
    let job = scene.job_with('A', |job| job.expected_task_ms = 3000);
    assert_eq!(scene.kernel.dynamic_priority(job, scene.now), Ok(1.0));
}

/// With the default's head start of 100 s, one job has waited 16 times as long as the other.
#[test]
fn jobs_age_under_the_default_policy_and_not_under_the_papers() {
    for (policy, expected) in [(Policy::Hsmrpl, 2.0), (Policy::Paper, 1.0)] {
        let mut scene = Scene::new(policy, 0, 0);
        for (name, gap_ms) in [('A', 15 << 17), ('B', (1 << 17) - 100_000)] {
            scene.ask(name, 1);
            scene.pass(gap_ms);
        }
        let [old, young] = ['A', 'B']
            .map(|name| scene.kernel.dynamic_priority(scene.jobs[&name], scene.now).unwrap());
        assert!((old / young - expected).abs() < 1e-12, "{policy:?}: {old} and {young}");
    }
}
