//! Keeping a node for a task that does not fit yet.

use hsmrpl::*;

use crate::scene::*;

fn large(slots: u64) -> RequestConfig {
    RequestConfig { reservable: true, ..sized(slots, 0) }
}

/// Nodes of three slots, each with two taken by the endless job F.
fn mostly_full(policy: Policy, nodes: usize) -> Scene {
    let mut scene = Scene::new(policy, nodes, 3);
    let request = scene.request('F', RequestConfig::new(SLOT));
    for node in 0..nodes {
        scene.set_total(request, 2);
        scene.beat_until(node, |scene| scene.free[node] == SLOT);
    }
    scene
}

#[test]
fn a_reserved_node_waits_for_its_request_and_then_serves_it() {
    let mut scene = mostly_full(Policy::Fair, 1);
    scene.job_with('A', |job| job.starved = true);
    let request = scene.ask_for('A', large(2), 1);
    assert_eq!(scene.beat(0), "[A]");
    assert_eq!(scene.kernel.reservation(scene.nodes[0]), Ok(Some(request)));
    scene.ask('B', 9);
    assert_eq!(scene.beat(0), "");
    assert_eq!(scene.last_wait.unwrap().reason, WaitReason::Reserved);
    scene.finish('F', 2);
    assert_eq!([scene.beat(0), scene.beat(0)], ["A", "B"]);
}

#[test]
fn under_fair_order_only_a_starved_job_with_large_tasks_reserves() {
    for (starved, reservable) in [(true, false), (false, true)] {
        let mut scene = mostly_full(Policy::Fair, 1);
        scene.job_with('A', |job| job.starved = starved);
        scene.ask_for('A', RequestConfig { reservable, ..large(2) }, 1);
        assert_eq!(scene.beat(0), "");
    }
}

#[test]
fn a_top_ranked_job_reserves_when_smaller_tasks_would_take_its_space() {
    for policy in [Policy::Hsmrpl, Policy::Paper] {
        let mut scene = mostly_full(policy, 1);
        scene.ask_for('A', large(2), 1);
        assert_eq!(scene.beat(0), "");
        scene.ask('B', 99);
        assert_eq!(scene.beat(0), "[A]");
    }
}

#[test]
fn a_leaf_reserves_only_while_it_is_below_its_share() {
    for (share, story) in [(1, "B"), (2, "B"), (3, "[A]")] {
        let mut scene = mostly_full(Policy::Hsmrpl, 1);
        scene.kernel.set_queue_share(scene.kernel.root_queue(), &Resources::slots(share)).unwrap();
        scene.ask_for('A', large(2), 1);
        scene.ask('B', 99);
        assert_eq!(scene.beat(0), story, "two slots are in use, of a share of {share}");
    }
}

#[test]
#[cfg(feature = "full")]
fn smaller_tasks_are_no_reason_to_reserve_while_the_gpu_that_they_need_is_taken() {
    let with_gpus = |slots, gpus| Resources::from_slice(&[slots, 0, gpus]).unwrap();
    for (gpus, story) in [(1, ""), (2, "[A]")] {
        let mut scene = Scene::with(&QueueConfig::new(Policy::Paper), 1, with_gpus(3, gpus));
        scene.ask_for('F', RequestConfig::new(with_gpus(2, 1)), 1);
        assert_eq!(scene.beat(0), "F");
        scene.ask_for('A', RequestConfig { size: with_gpus(2, 1), ..large(2) }, 1);
        scene.ask_for('B', RequestConfig::new(with_gpus(1, 1)), 99);
        assert_eq!(scene.beat(0), story, "{gpus} GPUs");
    }
}

#[test]
fn a_job_below_the_root_reserves_too() {
    let mut scene = leaves(3, &[fair()]);
    assert_eq!(scene.beat(0), "AAA");
    scene.job_in_new_leaf('B', fair());
    scene.change_job('B', |job| job.starved = true);
    scene.ask_for('B', large(2), 1);
    assert_eq!(scene.beat(0), "[B]");
}

#[test]
fn a_job_reserves_only_its_part_of_the_cluster_and_the_nodes_with_its_data() {
    let mut scene = mostly_full(Policy::Fair, 6);
    scene.kernel.configure(Settings { reservable_nodes: 0.3, ..Settings::default() }).unwrap();
    scene.job_with('A', |job| job.starved = true);
    let request = scene.ask_for('A', large(2), 1);
    for place in [host(5), rack(2)] {
        scene.set_count(request, place, Count::relaxed(1));
    }
    assert_eq!(scene.round(), ["[A]", "[A]", "", "", "[A]", "[A]"]);
}

#[test]
fn a_node_that_is_too_small_is_never_reserved() {
    let mut scene = mostly_full(Policy::Fair, 1);
    scene.job_with('A', |job| job.starved = true);
    scene.ask_for('A', large(4), 1);
    assert_eq!(scene.beat(0), "");
}

#[test]
fn a_request_whose_reservation_was_refused_is_still_granted_where_it_fits() {
    let mut scene = mostly_full(Policy::Fair, 2);
    scene.job_with('A', |job| job.starved = true);
    scene.ask_for('A', large(2), 1);
    assert_eq!(scene.beat(0), "[A]");
    scene.kernel.refuse_reservation(scene.nodes[0], Refusal::NodeUnfit, scene.now).unwrap();
    scene.finish_on(1);
    assert_eq!(scene.round(), ["", "A"]);
    scene.ask_for('A', large(2), 1);
    scene.pass(1);
    assert_eq!(scene.beat(0), "[A]");
}

#[test]
fn a_reservation_goes_when_its_reason_does() {
    let ways: [fn(&mut Scene, RequestId); 5] = [
        |scene, request| scene.set_total(request, 0),
        |scene, request| scene.kernel.remove_request(request).unwrap(),
        |scene, _| scene.kernel.remove_job(scene.jobs[&'A']).unwrap(),
        |scene, _| scene.kernel.set_blacklisted(scene.jobs[&'A'], host(0), true).unwrap(),
        |scene, _| {
            scene.kernel.refuse_reservation(scene.nodes[0], Refusal::Unwanted, scene.now).unwrap()
        },
    ];
    for way in ways {
        let mut scene = mostly_full(Policy::Fair, 1);
        scene.job_with('A', |job| job.starved = true);
        let request = scene.ask_for('A', large(2), 1);
        assert_eq!(scene.beat(0), "[A]");
        scene.ask('B', 1);
        way(&mut scene, request);
        assert_eq!(scene.beat(0), "B");
    }
}
