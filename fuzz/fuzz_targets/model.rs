//! The kernel against the reference model, with the input in place of the test's random numbers.

#![no_main]

#[path = "../../tests/kernel/model/mod.rs"]
mod model;
#[path = "../../tests/kernel/places.rs"]
mod places;

use libfuzzer_sys::arbitrary::Unstructured;

const BYTES_PER_STEP: usize = 6;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Unstructured::new(bytes);
    model::compare(
        &mut |bound| input.int_in_range(0..=bound - 1).unwrap(),
        bytes.len() / BYTES_PER_STEP,
    );
});
