//! Each reader of the command gives a result or a message, whatever its file holds.
//!
//! An input is up to three files: a trace or a table to plan, an allocation file, and the job's
//! configuration. [`NEXT_FILE`] stands between them.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the command uses more of these modules")]

#[path = "../../cli/src/flags.rs"]
mod flags;
#[path = "../../cli/src/input/mod.rs"]
mod input;
#[path = "../../cli/src/plan/mod.rs"]
mod plan;
#[path = "../../cli/src/policy.rs"]
mod policy;
#[path = "../../cli/src/progress.rs"]
mod progress;
#[path = "../../cli/src/stats.rs"]
mod stats;
#[path = "../../cli/src/text.rs"]
mod text;
#[path = "../../cli/src/workload/mod.rs"]
mod workload;

use std::fs;
use std::io::{self, Write};

use bstr::ByteSlice;
use clap::Parser;

const NEXT_FILE: &[u8] = b"\n-- next file --\n";
const NAMES: [&str; 3] = ["trace", "queues.xml", "trace_conf.xml"];

#[derive(Parser)]
struct Load {
    #[command(flatten)]
    source: input::Source,
}

#[derive(Parser)]
struct Plan {
    #[command(flatten)]
    args: plan::Args,
}

/// The `plan` module takes this from the root of its crate.
fn print_json(out: &mut impl Write, value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(serde_json::to_writer(out, value)?)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let paths = NAMES.map(|name| folder.path().join(name));
    for (path, content) in paths.iter().zip(bytes.split_str(NEXT_FILE)) {
        fs::write(path, content).unwrap();
    }
    let [trace, queues, _] = paths.each_ref().map(|path| path.to_str().unwrap());

    // With `--nodes`, the trace's own cluster is set aside.
    let nodes = (bytes.len() % 2 == 1).then_some("--nodes=8");
    let queues = paths[1].exists().then_some(["--queues", queues]).into_iter().flatten();
    let words = ["load", trace, "--jobs=20"].into_iter().chain(nodes).chain(queues);
    if Load::parse_from(words).source.load().is_err() {
        let _ = plan::run(&Plan::parse_from(["plan", trace, "--work=1000"]).args, &mut io::sink());
    }
});
