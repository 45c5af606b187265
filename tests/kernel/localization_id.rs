//! Each transition of the localization ID, under `paper`.

use hsmrpl::LocalizationId::{Missed, Served, Unset};
use hsmrpl::*;

use crate::scene::*;

fn served(tasks: u32) -> LocalizationId {
    Served(tasks.try_into().unwrap())
}

#[test]
fn each_local_task_raises_the_id() {
    let mut scene = Scene::new(Policy::Paper, 1, 2);
    scene.ask_on('A', 3, &[0]);
    assert_eq!(scene.localization_id(0), Unset);
    assert_eq!(scene.beat(0), "AA");
    assert_eq!(scene.localization_id(0), served(2));
    scene.finish('A', 1);
    assert_eq!(scene.beat(0), "A");
    assert_eq!(scene.localization_id(0), served(3));
}

#[test]
fn local_work_of_a_worse_job_goes_before_non_local_work_of_a_better_one() {
    let mut scene = Scene::new(Policy::Paper, 2, 1);
    scene.ask_on('A', 1, &[1]);
    scene.ask_on('B', 9, &[0]);
    assert_eq!(scene.round(), ["B", "A"]);
}

#[test]
fn a_node_misses_once_and_then_takes_one_non_local_task_per_heartbeat() {
    let mut scene = Scene::new(Policy::Paper, 2, 4);
    scene.ask_on('A', 9, &[1]);
    scene.ask_on('B', 2, &[1]);
    assert_eq!(scene.beat(0), "");
    assert_eq!(scene.localization_id(0), Missed);
    assert_eq!(
        scene.last_wait,
        Some(Wait { reason: WaitReason::HeldBack, retry_at: Some(Instant(1000)) })
    );
    assert_eq!([scene.beat(0), scene.beat(0), scene.beat(0)], ["b", "b", "a"]);
    assert_eq!(scene.localization_id(0), Missed);
}

#[test]
fn running_out_of_local_work_ends_the_heartbeat_with_a_miss() {
    let mut scene = Scene::new(Policy::Paper, 2, 4);
    scene.ask_on('A', 1, &[0]);
    scene.ask_on('B', 5, &[1]);
    assert_eq!(scene.beat(0), "A");
    assert_eq!(scene.localization_id(0), Missed);
    assert_eq!(scene.beat(0), "b");
}

#[test]
fn a_local_task_after_a_miss_makes_the_node_miss_again_before_non_local_work() {
    let mut scene = Scene::new(Policy::Paper, 2, 4);
    let request = scene.ask_on('A', 9, &[1]);
    assert_eq!(scene.beat(0), "");
    scene.set_count(request, host(0), Count::relaxed(1));
    assert_eq!([scene.beat(0), scene.beat(0)], ["A", "a"]);
}

#[test]
fn a_free_slot_with_no_work_at_all_is_a_miss() {
    let mut scene = Scene::new(Policy::Paper, 1, 2);
    scene.ask_on('A', 1, &[0]);
    assert_eq!(scene.beat(0), "A");
    assert_eq!(scene.localization_id(0), Missed);
}

#[test]
fn a_full_node_does_not_miss() {
    let mut scene = Scene::new(Policy::Paper, 2, 1);
    scene.ask_on('A', 1, &[0]);
    scene.ask_on('B', 5, &[1]);
    assert_eq!([scene.beat(0), scene.beat(0)], ["A", ""]);
    assert_eq!(scene.localization_id(0), served(1));
}

#[test]
fn a_new_job_clears_every_id_when_its_locations_arrive() {
    let mut scene = Scene::new(Policy::Paper, 2, 1);
    scene.ask_on('A', 9, &[1]);
    assert_eq!(scene.round(), ["", "A"]);
    scene.job_with('B', |_| {});
    assert_eq!([scene.localization_id(0), scene.localization_id(1)], [Missed, served(1)]);
    scene.ask_on('B', 1, &[1]);
    assert_eq!([scene.localization_id(0), scene.localization_id(1)], [Unset, Unset]);
    assert_eq!([scene.beat(0), scene.beat(0)], ["", "b"]);
}

#[test]
fn work_with_no_preferred_place_is_local_everywhere() {
    let mut scene = Scene::new(Policy::Paper, 1, 2);
    scene.ask('A', 2);
    assert_eq!(scene.beat(0), "AA");
    assert_eq!(scene.localization_id(0), served(2));
}

#[test]
fn another_leafs_local_work_does_not_hide_a_miss() {
    let mut scene = Scene::new(Policy::Paper, 2, 1);
    for (name, node) in [('A', 1), ('B', 0)] {
        scene.job_in_new_leaf(name, QueueConfig::new(Policy::Paper));
        scene.ask_on(name, 9, &[node]);
    }
    assert_eq!(scene.beat(0), "B");
    scene.finish('B', 1);
    assert_eq!(scene.beat(0), "a");
}

#[test]
fn tasks_are_named_nearest_first_and_then_oldest_first() {
    let mut scene = Scene::new(Policy::Paper, 4, 4);
    let request = scene.request('A', RequestConfig::new(SLOT));
    for (tag, node) in [(10, 2), (11, 1), (12, 0), (13, 0)] {
        scene.kernel.add_task(request, tag, &[scene.nodes[node]], scene.now).unwrap();
    }
    assert_eq!([scene.beat(0), scene.beat(0), scene.beat(0)], ["AA", "a", "a"]);
    let granted: Vec<_> =
        scene.running.iter().map(|(grant, ..)| (grant.task_tag, grant.locality)).collect();
    assert_eq!(
        granted,
        [(12, Locality::Node), (13, Locality::Node), (11, Locality::Rack), (10, Locality::Remote)]
    );
}

#[test]
fn a_granted_task_is_no_longer_wanted_at_its_other_replicas() {
    let mut scene = Scene::new(Policy::Paper, 4, 1);
    let request = scene.request('A', RequestConfig::new(SLOT));
    scene.kernel.add_task(request, 0, &[scene.nodes[0], scene.nodes[2]], scene.now).unwrap();
    scene.kernel.add_task(request, 1, &[scene.nodes[3]], scene.now).unwrap();
    assert_eq!(scene.round(), ["A", "", "", "A"]);
}

#[test]
fn the_baselines_leave_the_id_alone() {
    for policy in [Policy::Fair, Policy::Fifo] {
        let mut scene = Scene::new(policy, 1, 1);
        scene.ask_on('A', 2, &[0]);
        assert_eq!(scene.beat(0), "A");
        assert_eq!(scene.localization_id(0), Unset);
    }
}

#[test]
fn work_that_is_local_everywhere_is_found_behind_any_number_of_better_jobs() {
    for (better, anywhere) in (1..50).zip((1..=5).cycle()) {
        let mut scene = Scene::new(Policy::Paper, 2, 1);
        for name in ('α'..).take(better) {
            scene.ask_on(name, 1, &[1]);
        }
        for name in ('A'..).take(anywhere) {
            scene.ask(name, 9);
        }
        assert_eq!(scene.beat(0), "A", "behind {better} jobs");
    }
}
