//! Which of several queues or jobs deserves the next grant, by memory and by dominant share.

use hsmrpl::*;

use crate::scene::*;

fn drf() -> QueueConfig {
    QueueConfig { sharing: Sharing::Dominant, ..fair() }
}

fn minimum(slots: u64) -> QueueConfig {
    QueueConfig { minimum: Resources::slots(slots), ..fair() }
}

/// With only slots to share, both ways of comparing must tell the same story.
#[track_caller]
fn assert_shared_as(story: &str, configs: &[QueueConfig]) {
    for root in [fair(), drf()] {
        let mut scene = leaves(story.len() as u64, configs);
        scene.change_root(root);
        assert_eq!(scene.beat(0), story, "{:?}", root.sharing);
    }
}

/// Starts one task of each size, in leaves A, B and so on, whose jobs then all want one slot more.
/// Their parent is the root's only child.
fn using(parent: QueueConfig, capacity: &[u64], leaves: &[(QueueConfig, &[u64])]) -> Scene {
    let mut scene = Scene::with(&fair(), 1, Resources::from_slice(capacity).unwrap());
    let parent = scene.queue(parent);
    let resource_types = capacity.len() as u32;
    scene.kernel.configure(Settings { resource_types, ..Settings::default() }).unwrap();
    for (name, &(config, usage)) in ('A'..).zip(leaves) {
        let leaf = scene.kernel.add_queue(parent, &config).unwrap();
        scene.job_in(name, leaf);
        scene.ask_for(name, RequestConfig::new(Resources::from_slice(usage).unwrap()), 1);
    }
    assert_eq!(scene.beat(0).len(), leaves.len());
    for name in ('A'..).take(leaves.len()) {
        scene.ask(name, 1);
    }
    scene.kernel.audit().unwrap();
    scene
}

#[test]
fn siblings_share_by_weight() {
    assert_shared_as("ABBABBABB", &[fair(), QueueConfig { weight: 2.0, ..fair() }]);
}

#[test]
fn a_queue_below_its_minimum_goes_first() {
    assert_shared_as("BCCBCCAAA", &[fair(), minimum(2), minimum(4)]);
}

#[test]
fn queues_equally_far_below_their_minimums_go_by_weight() {
    assert_eq!(leaves(4, &[minimum(4), QueueConfig { weight: 2.0, ..minimum(4) }]).beat(0), "ABBA");
}

#[test]
fn a_queue_of_weight_zero_gets_only_what_is_spare() {
    let weightless = QueueConfig { weight: 0.0, ..fair() };
    let capped = QueueConfig { maximum: Resources::slots(2), ..fair() };
    assert_shared_as("CCABAB", &[weightless, weightless, capped]);
}

#[test]
fn ties_go_by_the_given_order() {
    assert_shared_as("BA", &[2, 1].map(|order| QueueConfig { order, ..fair() }));
}

/// The example of Ghodsi et al. (NSDI 2011): 18 GB and 9 cores, tasks of (4, 1) and of (1, 3).
#[test]
fn dominant_resource_fairness_evens_out_dominant_shares() {
    let mut scene = Scene::with(&drf(), 1, Resources::new(18, 9));
    scene.ask_for('B', sized(1, 3), 9);
    scene.ask_for('A', sized(4, 1), 9);
    assert_eq!(scene.beat(0), "BAABA");
}

#[test]
#[cfg(feature = "full")]
fn a_further_resource_type_can_be_the_dominant_one() {
    let capacity = Resources::from_slice(&[100, 100, 4]).unwrap();
    let mut scene = Scene::with(&drf(), 1, capacity);
    scene.kernel.configure(Settings { resource_types: 3, ..Settings::default() }).unwrap();
    scene.ask_for('G', RequestConfig::new(Resources::from_slice(&[1, 1, 1]).unwrap()), 9);
    scene.ask_for('M', sized(10, 1), 6);
    assert_eq!(scene.beat(0), "GMMMGMMGMG");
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
fn a_queue_of_weight_zero_comes_last_among_those_equally_far_below_their_minimums() {
    assert_eq!(leaves(4, &[QueueConfig { weight: 0.0, ..minimum(2) }, minimum(2)]).beat(0), "BABA");
}

#[test]
#[cfg(feature = "full")]
fn equal_dominant_shares_go_by_the_next_largest() {
    let usages = [(fair(), &[40, 20][..]), (fair(), &[10, 40])];
    assert_eq!(using(drf(), &[100, 100], &usages).beat(0), "BA");

    let usages = [(fair(), &[40, 30, 20, 10][..]), (fair(), &[5, 20, 30, 40])];
    assert_eq!(using(drf(), &[100; 4], &usages).beat(0), "BA");
}

/// B uses a fifth of both types, so it goes first only by being below the minimum that counts.
#[test]
fn of_two_equal_shares_the_first_type_is_the_dominant_one() {
    for (minimum, story) in [(Resources::new(50, 0), "BA"), (Resources::new(0, 50), "AB")] {
        let usages = [(fair(), &[1, 1][..]), (QueueConfig { minimum, ..fair() }, &[20, 20])];
        assert_eq!(using(drf(), &[100, 100], &usages).beat(0), story);
    }
}

/// A float has 24 bits, and these usages differ in the 31st.
#[test]
#[cfg(feature = "full")]
fn dominant_shares_are_doubles_with_two_types_and_floats_with_more() {
    let usages = [(fair(), &[(1 << 30) + 1][..]), (fair(), &[1 << 30])];
    assert_eq!(using(drf(), &[1 << 32, 1], &usages).beat(0), "BA");
    assert_eq!(using(drf(), &[1 << 32, 1, 1], &usages).beat(0), "AB");
}

#[test]
fn waiting_queues_are_compared_anew_when_the_cluster_changes() {
    let usages = [(fair(), &[10, 50][..]), (fair(), &[20, 10])];
    assert_eq!(using(drf(), &[100, 100], &usages).beat(0), "BA", "a half against a fifth");

    let mut scene = using(drf(), &[100, 100], &usages);
    scene.add_node(Resources::new(0, 900));
    assert_eq!(scene.beat(0), "AB", "a tenth of the memory against a fifth");
}
