//! YARN's counts, strict locality, blacklists, refusals and delay scheduling.

use hsmrpl::*;

use crate::scene::*;

const POLICIES: [Policy; 4] = [Policy::Hsmrpl, Policy::Paper, Policy::Fair, Policy::Fifo];

fn counts(scene: &Scene, request: RequestId) -> [u32; 3] {
    let at = |place| scene.kernel.count(request, place).unwrap().map_or(0, |count| count.tasks);
    [at(host(0)), at(rack(0)), scene.kernel.total(request).unwrap().tasks]
}

/// The nodes that get any grant in several rounds, with all waits long over.
fn nodes_used(scene: &mut Scene) -> Vec<usize> {
    for _ in 0..5 {
        scene.round();
        scene.pass(5000);
    }
    let mut nodes: Vec<_> = scene.running.iter().map(|&(_, node, _)| node).collect();
    nodes.sort_unstable();
    nodes
}

#[test]
fn a_grant_lowers_the_counts_from_its_level_up() {
    let mut scene = Scene::new(Policy::Fifo, 3, 1);
    let request = scene.ask_on('A', 5, &[0]);
    for (node, left) in [(0, [4, 4, 4]), (1, [4, 3, 3]), (2, [4, 3, 2])] {
        scene.beat(node);
        assert_eq!(counts(&scene, request), left);
    }
}

#[test]
fn a_host_count_needs_a_rack_count() {
    let mut scene = Scene::new(Policy::Fifo, 1, 1);
    let request = scene.ask('A', 1);
    scene.set_count(request, host(0), Count::relaxed(1));
    assert_eq!(scene.beat(0), "a");
}

#[test]
fn strict_requests_stay_on_their_racks_and_hosts() {
    for policy in POLICIES {
        for (on_rack, expected) in [(Count::relaxed(4), vec![0, 1]), (Count::strict(4), vec![0])] {
            let mut scene = Scene::new(policy, 4, 1);
            let request = scene.ask_on('A', 4, &[0]);
            scene.kernel.set_total(request, Count::strict(4), scene.now).unwrap();
            scene.set_count(request, rack(0), on_rack);
            assert_eq!(nodes_used(&mut scene), expected, "{policy:?}");
        }
    }
}

#[test]
fn a_blacklist_bars_hosts_and_racks_until_it_is_lifted() {
    for policy in POLICIES {
        let mut scene = Scene::new(policy, 4, 1);
        scene.ask_on('A', 4, &[0, 2]);
        for place in [host(0), rack(1)] {
            scene.kernel.set_blacklisted(scene.jobs[&'A'], place, true).unwrap();
        }
        assert_eq!(nodes_used(&mut scene), [1], "{policy:?}");
        scene.kernel.set_blacklisted(scene.jobs[&'A'], host(0), false).unwrap();
        assert_eq!(nodes_used(&mut scene), [0, 1], "{policy:?}");
        scene.kernel.clear_blacklist(scene.jobs[&'A']).unwrap();
        assert_eq!(nodes_used(&mut scene), [0, 1, 2, 3], "{policy:?}");
    }
}

#[test]
fn requests_are_served_by_priority_and_then_by_id() {
    for policy in POLICIES {
        let mut scene = Scene::new(policy, 1, 3);
        for (priority, id, tag) in [(20, 0, 3), (5, 9, 2), (5, -1, 1)] {
            scene.ask_for('A', RequestConfig { priority, id, tag, ..RequestConfig::new(SLOT) }, 1);
        }
        scene.beat(0);
        let tags: Vec<_> = scene.running.iter().map(|(grant, ..)| grant.request_tag).collect();
        assert_eq!(tags, [1, 2, 3], "{policy:?}");
    }
}

#[test]
fn requests_of_equal_priority_and_id_are_served_in_the_order_of_adding() {
    let mut scene = Scene::new(Policy::Fifo, 1, 1);
    let earlier = scene.request('A', RequestConfig::new(SLOT));
    scene.ask('A', 1);
    scene.set_total(earlier, 1);
    scene.beat(0);
    assert_eq!(scene.running[0].0.request, earlier);
}

#[test]
fn an_urgent_request_that_does_not_fit_yet_is_not_overtaken_within_its_job() {
    for policy in POLICIES {
        let mut scene = Scene::new(policy, 1, 4);
        scene.free[0] = SLOT;
        scene.ask_for('A', sized(2, 0), 1);
        scene.ask_for('A', RequestConfig { priority: 1, ..sized(1, 0) }, 1);
        assert_eq!(scene.beat(0), "", "{policy:?}");
    }
}

#[test]
fn a_host_that_becomes_a_node_gets_the_work_that_waited_for_it() {
    let mut scene = Scene::new(Policy::Paper, 1, 1);
    scene.ask_on('A', 1, &[1]);
    scene.add_node(SLOT);
    assert_eq!(scene.beat(1), "A");
}

#[test]
fn a_refusal_restores_the_counts_and_parks_the_request_until_its_job_changes() {
    for policy in POLICIES {
        let mut scene = Scene::new(policy, 1, 1);
        let request = scene.ask_on('A', 1, &[0]);
        scene.set_count(request, rack(0), Count::strict(1));
        scene.ask_on('B', 9, &[0]);
        assert_eq!(scene.beat(0), "A");
        scene.refuse_last(Refusal::Unwanted);
        assert_eq!(counts(&scene, request), [1, 1, 1]);
        assert_eq!(scene.kernel.count(request, rack(0)), Ok(Some(Count::strict(1))));
        assert_eq!(scene.kernel.counters().grants.node, 0);

        scene.set_total(request, 1);
        assert_eq!(scene.beat(0), "B", "the same count again is no change");
        scene.finish('B', 1);
        scene.kernel.remove_job(scene.jobs[&'B']).unwrap();
        assert_eq!(scene.beat(0), "");
        scene.set_total(request, 2);
        assert_eq!(scene.beat(0), "A", "{policy:?}");
    }
}

#[test]
fn the_space_of_a_refused_grant_is_on_offer_again_at_once() {
    let mut scene =
        Scene::with(&QueueConfig { batch: Batch::One, ..QueueConfig::new(Policy::Fair) }, 1, SLOT);
    scene.ask('A', 1);
    scene.ask('B', 1);
    assert_eq!(scene.beat(0), "A");
    scene.refuse_last(Refusal::NodeUnfit);
    assert!(
        matches!(scene.kernel.select_task(), Ok(Decision::Grant(grant)) if grant.job == scene.jobs[&'B'])
    );
}

#[test]
fn a_parked_request_returns_when_its_queue_gains_room_or_in_time() {
    for (why, after_room) in [(Refusal::QueueLimit, "A"), (Refusal::Unwanted, "")] {
        let mut scene = Scene::new(Policy::Fifo, 1, 2);
        scene.ask('B', 1);
        scene.ask('A', 1);
        assert_eq!(scene.beat(0), "BA");
        scene.refuse_last(why);
        assert_eq!(scene.beat(0), "");
        scene.finish('B', 1);
        assert_eq!(scene.beat(0), after_room);
        scene.pass(3000);
        assert_eq!(after_room.to_owned() + &scene.beat(0), "A");
    }
}

#[test]
fn a_refused_task_waits_again_with_its_places() {
    let mut scene = Scene::new(Policy::Paper, 3, 1);
    let request = scene.request('A', RequestConfig::new(SLOT));
    let task =
        scene.kernel.add_task(request, 7, &[scene.nodes[0], scene.nodes[2]], scene.now).unwrap();
    scene.beat(0);
    scene.refuse_last(Refusal::NodeUnfit);
    scene.pass(3000);
    assert_eq!(scene.beat(2), "A");
    assert_eq!(scene.running[0].0.task, task);
}

#[test]
fn delay_scheduling_loosens_one_level_after_enough_offers() {
    let delay = Delay::Offers { node: 0.5, rack: 0.5 };
    let mut scene = Scene::with(
        &QueueConfig { delay, batch: Batch::One, ..QueueConfig::new(Policy::Fair) },
        4,
        Resources::slots(9),
    );
    scene.ask_on('A', 9, &[0]);
    assert_eq!([1, 1, 1].map(|node| scene.beat(node)), ["", "", "a"], "more than 0.5 x 4 offers");
    assert_eq!([2, 2, 2, 2].map(|node| scene.beat(node)), ["", "", "a", "a"]);
    assert_eq!([0, 2].map(|node| scene.beat(node)), ["A", ""], "a local grant tightens it");
}

#[test]
fn delay_scheduling_can_go_by_time() {
    let delay = Delay::Time { node_ms: 100, rack_ms: 200 };
    let mut scene = Scene::with(&QueueConfig { delay, ..QueueConfig::new(Policy::Fair) }, 4, SLOT);
    scene.ask_on('A', 9, &[0]);
    for (gap_ms, node, story) in [(0, 1, ""), (100, 1, ""), (1, 1, "a"), (200, 2, ""), (1, 2, "a")]
    {
        scene.pass(gap_ms);
        assert_eq!(scene.beat(node), story, "at {:?}", scene.now);
    }
}

#[test]
fn a_heartbeat_grants_as_much_as_its_batch_allows() {
    let three = Batch::AtMost(3.try_into().unwrap());
    for (batch, grants) in [(Batch::Fill, 8), (Batch::One, 1), (Batch::Half, 5), (three, 3)] {
        let mut scene = Scene::with(
            &QueueConfig { batch, ..QueueConfig::new(Policy::Fair) },
            1,
            Resources::slots(8),
        );
        scene.ask('A', 20);
        assert_eq!(scene.beat(0).len(), grants, "{batch:?}");
    }
}

/// Sizes on both sides of some powers of two, and between them.
fn sizes_of_every_magnitude() -> impl Iterator<Item = u64> {
    [1, 8, 10, 11, 16, 32, 61]
        .into_iter()
        .flat_map(|bit| [(1 << bit) - 1, 1 << bit, 3 << (bit - 1)])
}

#[test]
fn a_task_of_any_size_is_granted_where_it_fits() {
    for size in sizes_of_every_magnitude() {
        for free in [size, size + 1, size + size / 2, 2 * size] {
            let mut scene = Scene::with(&fair(), 1, Resources::new(free, free));
            scene.ask_for('A', sized(size, size), 1);
            assert_eq!(scene.beat(0), "A", "{size} in {free}");
        }
    }
}

#[test]
fn a_parked_request_is_no_reason_to_offer_a_node_again_where_it_clearly_does_not_fit() {
    for size in sizes_of_every_magnitude() {
        let mut scene = Scene::new(Policy::Fair, 1, size);
        scene.ask_for('A', sized(size, 0), 1);
        scene.beat(0);
        scene.refuse_last(Refusal::Unwanted);
        let held_back = Wait { reason: WaitReason::HeldBack, retry_at: Some(Instant(1000)) };
        assert_eq!((scene.beat(0), scene.last_wait), (String::new(), Some(held_back)));
        scene.free[0] = Resources::slots(size - size / 1000 - 1);
        let no_fit = Wait { reason: WaitReason::NoFit, retry_at: None };
        assert_eq!((scene.beat(0), scene.last_wait), (String::new(), Some(no_fit)), "{size}");
    }
}

#[test]
fn counts_that_are_set_together_take_effect_in_order() {
    let mut scene = Scene::new(Policy::Fifo, 2, 1);
    let request = scene.ask_on('A', 5, &[0]);
    let changes =
        [(host(0), None), (rack(0), Some(Count::relaxed(9))), (host(0), Some(Count::relaxed(2)))];
    scene.kernel.set_counts(request, changes.into_iter()).unwrap();
    assert_eq!(counts(&scene, request), [2, 9, 5]);
}

#[test]
fn counts_that_do_not_all_fit_change_nothing() {
    for (limits, full) in [
        (Limits { counts: 3, ..ROOMY }, Capacity::Counts),
        (Limits { places: 3, ..ROOMY }, Capacity::Places),
    ] {
        let (mut kernel, now) = (kernel(limits), Instant(0));
        let job = kernel.on_job_added(&JobConfig::new(kernel.root_queue(), now), now).unwrap();
        let request = kernel.add_request(job, &RequestConfig::new(SLOT)).unwrap();
        let on_hosts = |hosts: std::ops::Range<usize>, tasks| {
            hosts.map(move |at| (host(at), Some(Count::relaxed(tasks))))
        };
        kernel.set_counts(request, on_hosts(0..2, 1)).unwrap();

        assert_eq!(kernel.set_counts(request, on_hosts(0..4, 7)), Err(Error::Full(full)));
        assert_eq!(kernel.count(request, host(0)), Ok(Some(Count::relaxed(1))));
        assert_eq!(kernel.set_counts(request, on_hosts(0..3, 7)), Ok(()));
    }
}

/// With this many counts, the kernel fetches records ahead of their use.
#[test]
fn among_very_many_counts_each_node_still_finds_its_local_job() {
    const JOBS: usize = 100;
    const PLACES_EACH: usize = 200;
    let mut scene = Scene::new(Policy::Paper, JOBS, 1);
    let limits = Limits { places: 30_000, counts: 30_000, ..ROOMY };
    let memory = vec![std::mem::MaybeUninit::uninit(); limits.bytes()].leak();
    let mut kernel = scene.kernel.copy_into(memory, limits).unwrap();
    for tag in 0..JOBS {
        let config =
            JobConfig { tag: tag as u64, ..JobConfig::new(kernel.root_queue(), scene.now) };
        let job = kernel.on_job_added(&config, scene.now).unwrap();
        let request = kernel.add_request(job, &RequestConfig::new(SLOT)).unwrap();
        let places: Vec<_> =
            (0..PLACES_EACH).map(|step| host(tag + JOBS * step)).chain([rack(tag / 2)]).collect();
        kernel
            .set_counts(request, places.iter().map(|&place| (place, Some(Count::relaxed(1)))))
            .unwrap();
        kernel.set_counts(request, places[1..11].iter().map(|&place| (place, None))).unwrap();
        kernel.set_total(request, Count::relaxed(1), scene.now).unwrap();
    }
    assert_eq!(kernel.in_use().counts as usize, JOBS * (PLACES_EACH + 1 - 10));

    scene.pass(1000);
    for (number, &node) in scene.nodes.iter().enumerate().rev() {
        kernel.on_heartbeat(node, &SLOT, scene.now).unwrap();
        let Ok(Decision::Grant(grant)) = kernel.select_task() else {
            panic!("node {number} got nothing")
        };
        assert_eq!((grant.job_tag, grant.locality), (number as u64, Locality::Node));
    }
    kernel.audit().unwrap();
}
