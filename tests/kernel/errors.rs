//! Bad calls, full tables, growth and clocks.

use std::mem::MaybeUninit;

use hsmrpl::*;

use crate::scene::*;

#[test]
fn a_block_must_be_large_enough_but_may_start_anywhere() {
    let limits = Limits::default();
    let mut memory = vec![MaybeUninit::uninit(); limits.bytes() + 8];
    for offset in 0..8 {
        assert!(Kernel::new(&mut memory[offset..][..limits.bytes()], limits).is_ok());
    }
    assert_eq!(
        Kernel::new(&mut memory[..limits.bytes() - 1], limits).err(),
        Some(Error::BlockTooSmall)
    );
    for limits in [Limits { queues: 0, ..limits }, Limits { counts: u32::MAX, ..limits }] {
        assert_eq!(Kernel::new(&mut memory, limits).err(), Some(Error::OutOfRange("a limit")));
    }
}

#[test]
fn a_stale_handle_never_names_the_next_owner_of_its_slot() {
    let mut scene = Scene::new(Policy::Hsmrpl, 1, 1);
    let request = scene.ask('A', 1);
    scene.beat(0);
    let (job, task, node) = (scene.jobs[&'A'], scene.running[0].0.task, scene.nodes[0]);
    scene.kernel.remove_job(job).unwrap();
    scene.kernel.remove_node(node).unwrap();
    assert_eq!(scene.kernel.select_task(), Err(Error::NoOffer));
    scene.add_node(SLOT);
    scene.ask('B', 1);
    assert_eq!(scene.beat(1), "B");

    let (kernel, now) = (&mut scene.kernel, scene.now);
    for result in [
        kernel.remove_job(job),
        kernel.remove_job(JobId::default()),
        kernel.remove_job(JobId(u64::MAX)),
        kernel.set_total(request, Count::relaxed(1), now),
        kernel.on_task_ended(task, Outcome::Finished, now),
        kernel.on_heartbeat(node, &SLOT, now),
    ] {
        assert_eq!(result, Err(Error::StaleHandle));
    }
}

#[test]
fn numbers_out_of_range_are_named() {
    let mut kernel = kernel(ROOMY);
    let (root, good) = (kernel.root_queue(), QueueConfig::default());
    let exponents = |alpha, beta, gamma| QueueConfig {
        exponents: Some(Exponents { alpha, beta, gamma }),
        ..good
    };
    for (config, name) in [
        (exponents(f64::NAN, 0.0, 0.0), "alpha"),
        (exponents(0.0, f64::INFINITY, 0.0), "beta"),
        (exponents(0.0, 0.0, f64::NAN), "gamma"),
        (QueueConfig { weight: -1.0, ..good }, "weight"),
        (QueueConfig { master_share: Some(f32::NAN), ..good }, "master_share"),
        (QueueConfig { delay: Delay::Offers { node: -1.0, rack: 1.0 }, ..good }, "delay"),
    ] {
        assert_eq!(kernel.update_queue(root, &config), Err(Error::OutOfRange(name)));
        assert_eq!(kernel.queue_status(root).unwrap().config, good);
    }
    assert_eq!(
        kernel.configure(Settings { heartbeat_ms: 0, ..Settings::default() }),
        Err(Error::OutOfRange("heartbeat_ms"))
    );
}

#[test]
fn calls_that_make_no_sense_are_refused() {
    let mut scene = Scene::new(Policy::Hsmrpl, 1, 1);
    let (counted, listed) = (scene.ask('A', 1), scene.request('A', RequestConfig::new(SLOT)));
    let (kernel, now) = (&mut scene.kernel, scene.now);
    let task = kernel.add_task(listed, 0, &[], now).unwrap();
    assert_eq!(kernel.add_task(counted, 0, &[], now), Err(Error::MixedDemand));
    assert_eq!(kernel.set_total(listed, Count::relaxed(1), now), Err(Error::MixedDemand));
    assert_eq!(kernel.on_task_ended(task, Outcome::Finished, now), Err(Error::WrongTaskState));
    assert_eq!(kernel.refuse(task, Refusal::Unwanted, now), Err(Error::WrongTaskState));
    assert_eq!(
        kernel.add_queue(kernel.root_queue(), &QueueConfig::default()),
        Err(Error::WrongKindOfQueue)
    );
    assert_eq!(kernel.remove_queue(kernel.root_queue()), Err(Error::QueueInUse));
    assert_eq!(
        kernel.add_request(scene.jobs[&'A'], &RequestConfig::default()),
        Err(Error::OutOfRange("a task's size"))
    );
}

#[test]
fn a_full_table_changes_nothing_and_a_larger_kernel_carries_on() {
    let limits = Limits { tasks: 1, counts: 1, ..Limits::default() };
    let mut scene = Scene::new(Policy::Paper, 0, 0);
    scene.kernel = kernel(limits);
    scene.add_node(Resources::slots(2));
    let request = scene.ask('A', 2);
    scene.set_count(request, host(0), Count::relaxed(0));
    let before = scene.kernel.in_use();
    assert_eq!(
        scene.kernel.set_count(request, host(9), Some(Count::relaxed(1))),
        Err(Error::Full(Capacity::Counts))
    );
    assert_eq!(scene.kernel.in_use(), before);

    scene.kernel.on_heartbeat(scene.nodes[0], &scene.free[0], scene.now).unwrap();
    assert!(matches!(scene.kernel.select_task(), Ok(Decision::Grant(_))));
    assert_eq!(scene.kernel.select_task(), Err(Error::Full(Capacity::Tasks)));
    let mut memory = vec![MaybeUninit::uninit(); ROOMY.bytes()];
    assert_eq!(
        scene.kernel.copy_into(&mut memory, Limits { jobs: 1, ..ROOMY }).err(),
        Some(Error::LimitsTooLow)
    );
    let mut larger = scene.kernel.copy_into(&mut memory, ROOMY).unwrap();
    assert!(matches!(larger.select_task(), Ok(Decision::Grant(grant)) if grant.request == request));
    assert_eq!(larger.audit(), Ok(()));
}

#[test]
fn a_clock_that_is_set_back_does_not_freeze_a_wait() {
    let mut scene = Scene::new(Policy::Hsmrpl, 4, 1);
    scene.pass(3_600_000);
    scene.ask_on('A', 1, &[0]);
    scene.ask_on('B', 99, &[2]);
    assert_eq!(scene.beat(2), "B");
    scene.now = Instant(0);
    scene.end('B', 1, Outcome::Cancelled);
    scene.pass(3000);
    assert_eq!(scene.beat(2), "a");
}

#[test]
fn the_largest_amounts_and_times_overflow_nothing() {
    let mut scene = Scene::with(&QueueConfig::default(), 3, Resources::UNLIMITED);
    for name in ['A', 'B'] {
        scene.ask_for(name, RequestConfig::new(Resources::UNLIMITED), u32::MAX);
    }
    assert_eq!(scene.round(), ["A", "", ""], "the cluster's usage is counted in 64 bits");
    scene.now = Instant(u64::MAX);
    scene.finish('A', 1);
    assert_eq!(scene.round().concat().len(), 1);
}
