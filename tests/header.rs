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
const PADDING: usize = 128;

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

/// The constants of `HSMRPL_MEMORY_SIZE`, for the features of this build.
fn sizes() -> String {
    let planning = Limits { planned_slots: Limits::MAX_PLANNED_SLOTS, ..LEAST };
    let tables = Capacity::ALL.map(|table| {
        (table.name(), bytes_per_record(|limits, records| *limits.field(table) = records))
    });
    let mut sizes = tables.to_vec();
    sizes.push(("history", bytes_per_record(|limits, records| limits.history = records)));
    // Even an empty table has room for one record.
    let base = block_size(LEAST) - sizes.iter().map(|(_, bytes)| bytes).sum::<usize>() + PADDING;
    sizes.extend([("planning", block_size(planning) - block_size(LEAST)), ("base", base)]);
    let define = |(name, bytes): &(&str, usize)| {
        format!("#define HSMRPL_BYTES_{} {bytes}\n", name.to_uppercase())
    };
    sizes.iter().map(define).collect()
}

/// A header in four parts: up to the sizes, the small build's, the full one's, and the rest.
fn split(header: &str) -> [&str; 4] {
    let (start, rest) = header.split_once("#ifdef HSMRPL_SMALL\n").unwrap();
    let (small, rest) = rest.split_once("#else\n").unwrap();
    let (full, end) = rest.split_once("#endif\n").unwrap();
    [start, small, full, end]
}

/// Each build checks its own sizes, and takes the other's as they are.
#[test]
fn the_header_has_not_drifted() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/hsmrpl.h");
    let (committed, own) = (fs::read_to_string(path).unwrap(), sizes());
    let [start, _, _, end] = split(include_str!(concat!(env!("OUT_DIR"), "/hsmrpl.h")));
    let [_, small, full, _] = split(&committed);
    let (small, full) = if cfg!(feature = "full") { (small, &*own) } else { (&*own, full) };
    let fresh = format!("{start}#ifdef HSMRPL_SMALL\n{small}#else\n{full}#endif\n{end}");
    if env::var_os("BLESS").is_some() {
        return fs::write(path, fresh).unwrap();
    }
    assert!(committed == fresh, "include/hsmrpl.h is stale: run `make header`");
}
