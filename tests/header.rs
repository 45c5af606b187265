//! `include/hsmrpl.h` is what cbindgen writes today. `make header` brings it up to date.

use std::{env, fs};

use hsmrpl::ffi::{hsmrpl_limits, hsmrpl_memory_size, hsmrpl_status};
use hsmrpl::{Capacity, Limits};

const LEAST: Limits = Limits {
    nodes: 0,
    places: 0,
    queues: 1,
    jobs: 0,
    requests: 0,
    counts: 0,
    tasks: 0,
    replicas: 0,
    blacklist: 0,
    history: 0,
    planned_slots: 0,
};
/// Each array is padded to eight bytes, so a table can be a little larger than its records.
const PADDING: usize = 256;

#[allow(unsafe_code, reason = "the size of a block is only known to the C interface")]
fn block_size(limits: Limits) -> usize {
    let mut bytes = 0;
    // SAFETY: both pointers lead to locals.
    let status = unsafe { hsmrpl_memory_size(&hsmrpl_limits::from(limits), &mut bytes) };
    assert_eq!(status, hsmrpl_status::HSMRPL_OK);
    bytes
}

fn bytes_per_record(set: impl Fn(&mut Limits, u32)) -> usize {
    let [small, large] = [1024, 2048].map(|records| {
        let mut limits = LEAST;
        set(&mut limits, records);
        block_size(limits)
    });
    (large - small).div_ceil(1024)
}

/// The numbers in `HSMRPL_MEMORY_SIZE`.
fn sizes() -> Vec<(&'static str, usize)> {
    let planning = Limits { planned_slots: Limits::MAX_PLANNED_SLOTS, ..LEAST };
    let tables = Capacity::ALL.map(|table| {
        (table.name(), bytes_per_record(|limits, records| *limits.field(table) = records))
    });
    let others = [
        ("history", bytes_per_record(|limits, records| limits.history = records)),
        ("planning", block_size(planning) - block_size(LEAST)),
        ("base", block_size(LEAST) + PADDING),
    ];
    tables.into_iter().chain(others).collect()
}

#[test]
fn the_header_has_not_drifted() {
    let template = include_str!(concat!(env!("OUT_DIR"), "/hsmrpl.h")).to_owned();
    let fresh = sizes().iter().fold(template, |text, (name, bytes)| {
        text.replace(&format!("@{name}@"), &bytes.to_string())
    });
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/hsmrpl.h");
    if env::var_os("BLESS").is_some() {
        fs::write(path, &fresh).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == fresh,
        "include/hsmrpl.h is stale: run `make header`"
    );
}
