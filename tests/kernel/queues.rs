//! The queue tree, master share and runnable jobs.

use hsmrpl::*;

use crate::scene::*;

fn fair() -> QueueConfig {
    QueueConfig::new(Policy::Fair)
}

/// One node, and a leaf with one greedy job per config: A, B and so on.
fn leaves(slots: u64, configs: &[QueueConfig]) -> Scene {
    let mut scene = Scene::new(Policy::Fair, 1, slots);
    for (name, &config) in ('A'..).zip(configs) {
        let leaf = scene.queue(config);
        scene.job_in(name, leaf);
        scene.ask(name, 100);
    }
    scene
}

#[test]
fn siblings_share_by_weight() {
    assert_eq!(leaves(9, &[fair(), QueueConfig { weight: 2.0, ..fair() }]).beat(0), "ABBABBABB");
}

#[test]
fn a_queue_below_its_minimum_goes_first() {
    let minimum = |slots| QueueConfig { minimum: Resources::slots(slots), ..fair() };
    assert_eq!(leaves(9, &[fair(), minimum(2), minimum(4)]).beat(0), "BCCBCCAAA");
}

#[test]
fn queues_equally_far_below_their_minimums_go_by_weight() {
    let needy = QueueConfig { minimum: Resources::slots(4), ..fair() };
    assert_eq!(leaves(4, &[needy, QueueConfig { weight: 2.0, ..needy }]).beat(0), "ABBA");
}

#[test]
fn a_queue_stops_at_its_maximum_or_at_a_higher_minimum() {
    let capped = QueueConfig { maximum: Resources::slots(2), ..fair() };
    assert_eq!(leaves(9, &[capped]).beat(0), "AA");
    assert_eq!(leaves(9, &[QueueConfig { minimum: Resources::slots(3), ..capped }]).beat(0), "AAA");
}

#[test]
fn a_queue_of_weight_zero_gets_only_what_is_spare() {
    let weightless = QueueConfig { weight: 0.0, ..fair() };
    let capped = QueueConfig { maximum: Resources::slots(2), ..fair() };
    assert_eq!(leaves(6, &[weightless, weightless, capped]).beat(0), "CCABAB");
}

#[test]
fn ties_go_by_the_given_order() {
    assert_eq!(
        leaves(2, &[QueueConfig { order: 2, ..fair() }, QueueConfig { order: 1, ..fair() }])
            .beat(0),
        "BA"
    );
}

#[test]
fn a_parents_share_and_maximum_bind_its_children() {
    let mut scene = Scene::new(Policy::Fair, 1, 9);
    let parent = scene.queue(QueueConfig { maximum: Resources::slots(3), ..fair() });
    let [a, b] = [(); 2].map(|()| scene.kernel.add_queue(parent, &fair()).unwrap());
    let c = scene.queue(fair());
    for (name, leaf) in [('A', a), ('B', b), ('C', c)] {
        scene.job_in(name, leaf);
        scene.ask(name, 100);
    }
    assert_eq!(scene.beat(0), "ACBCACCCC");
    scene.finish('C', 2);
    scene.kernel.update_queue(parent, &fair()).unwrap();
    assert_eq!(scene.beat(0), "BA");
}

/// The example of Ghodsi et al. (NSDI 2011): 18 GB and 9 cores, tasks of (4, 1) and of (1, 3).
#[test]
fn dominant_resource_fairness_evens_out_dominant_shares() {
    let mut scene = Scene::with(
        &QueueConfig { sharing: Sharing::Dominant, ..fair() },
        1,
        Resources::new(18, 9),
    );
    scene.ask_for('B', sized(1, 3), 9);
    scene.ask_for('A', sized(4, 1), 9);
    assert_eq!(scene.beat(0), "BAABA");
}

#[test]
fn a_further_resource_type_can_be_the_dominant_one() {
    let capacity = Resources::from_slice(&[100, 100, 4]).unwrap();
    let mut scene = Scene::with(&QueueConfig { sharing: Sharing::Dominant, ..fair() }, 1, capacity);
    scene.kernel.configure(Settings { resource_types: 3, ..Settings::default() }).unwrap();
    scene.ask_for('G', RequestConfig::new(Resources::from_slice(&[1, 1, 1]).unwrap()), 9);
    scene.ask_for('M', sized(10, 1), 6);
    assert_eq!(scene.beat(0), "GMMMGMMGMG");
}

#[test]
fn masters_are_limited_in_every_resource() {
    let mut scene =
        Scene::with(&QueueConfig { master_share: Some(0.5), ..fair() }, 1, Resources::new(64, 4));
    scene.kernel.set_queue_share(scene.kernel.root_queue(), &Resources::new(64, 4)).unwrap();
    for name in 'A'..='D' {
        scene.ask_for(name, RequestConfig { role: Role::Master, ..sized(1, 1) }, 1);
    }
    assert_eq!(scene.beat(0), "AB");
    scene.ask_for('A', sized(1, 1), 1);
    assert_eq!(scene.beat(0), "A");
    scene.finish('B', 1);
    assert_eq!(scene.beat(0), "C");
}

#[test]
fn without_a_share_masters_get_their_part_of_what_was_free_when_the_heartbeat_began() {
    let mut scene =
        Scene::with(&QueueConfig { master_share: Some(0.5), ..fair() }, 1, Resources::slots(8));
    for name in 'A'..='F' {
        scene.ask_for(name, in_role(Role::Master, 0), 1);
    }
    assert_eq!(scene.beat(0), "ABCD");
}

#[test]
fn half_of_one_core_is_enough_for_one_master() {
    let mut scene =
        Scene::with(&QueueConfig { master_share: Some(0.5), ..fair() }, 1, Resources::new(8, 1));
    scene.ask_for('A', RequestConfig { role: Role::Master, ..sized(1, 1) }, 1);
    assert_eq!(scene.beat(0), "A");
}

#[test]
fn a_job_that_is_not_runnable_gets_nothing() {
    let mut scene = Scene::new(Policy::Hsmrpl, 1, 1);
    scene.job_with('A', |job| job.runnable = false);
    scene.ask('A', 1);
    assert_eq!(scene.beat(0), "");
    assert_eq!(scene.last_wait, Some(Wait { reason: WaitReason::NoDemand, retry_at: None }));
    scene.change_job('A', |job| job.runnable = true);
    assert_eq!(scene.beat(0), "A");
}

#[test]
fn a_moved_job_takes_its_usage_along() {
    let mut scene = Scene::new(Policy::Fair, 1, 3);
    let [from, to] = [(); 2].map(|()| scene.queue(fair()));
    scene.job_in('A', from);
    scene.ask_for('A', in_role(Role::Master, 0), 1);
    scene.ask('A', 5);
    scene.beat(0);
    scene.change_job('A', |job| job.queue = to);
    let usage = |queue| {
        scene
            .kernel
            .queue_status(queue)
            .map(|queue| (queue.usage.memory(), queue.master_usage.memory()))
    };
    assert_eq!([usage(from), usage(to)], [Ok((0, 0)), Ok((3, 1))]);
    assert_eq!(scene.kernel.remove_queue(to), Err(Error::QueueInUse));
    assert_eq!(scene.kernel.remove_queue(from), Ok(()));
}

#[test]
fn a_size_based_weight_favours_the_job_that_wants_more() {
    let mut scene = Scene::new(Policy::Fair, 1, 7);
    scene.kernel.configure(Settings { size_based_weight: true, ..Settings::default() }).unwrap();
    scene.ask('A', 3);
    scene.ask('B', 1023);
    assert_eq!(scene.beat(0), "ABBBBBA", "weights of 2 and 10");
}

#[test]
fn a_leaf_changes_its_policy_while_jobs_wait() {
    let mut scene = Scene::new(Policy::Fifo, 1, 1);
    scene.ask('A', 9);
    scene.ask('B', 1);
    assert_eq!(scene.beat(0), "A");
    scene.finish('A', 1);
    scene.pass(1);
    let by_size = Some(Exponents { alpha: 0.0, beta: 0.0, gamma: -1.0 });
    scene
        .kernel
        .update_queue(
            scene.kernel.root_queue(),
            &QueueConfig { exponents: by_size, ..QueueConfig::new(Policy::Paper) },
        )
        .unwrap();
    assert_eq!(scene.beat(0), "B");
}
