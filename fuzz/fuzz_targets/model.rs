//! The kernel against the reference model, with the input in place of the test's random numbers.

#![no_main]
#![allow(dead_code, reason = "the tests use more of these modules")]

#[path = "../../tests/kernel/model/mod.rs"]
mod model;
#[path = "../../tests/kernel/scene.rs"]
mod scene;

use proptest::test_runner::{RngAlgorithm, TestRng};

const BYTES_PER_STEP: usize = 24;

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let random = TestRng::from_seed(RngAlgorithm::PassThrough, choices);
    model::compare(random, choices.len() / BYTES_PER_STEP);
});
