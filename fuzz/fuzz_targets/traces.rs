//! Each reader of traces and allocation files gives a result or a message, whatever the file holds.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the command uses more of these modules")]

#[path = "../../cli/src/flags.rs"]
mod flags;
#[path = "../../cli/src/input/mod.rs"]
mod input;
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

use std::ffi::OsStr;

use clap::Parser;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    source: input::Source,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let options: &[&str] = if bytes.starts_with(b"<") { &["--queues"] } else { &[] };
    let words = ["hsmrpl", "--jobs=20", "--nodes=8"].iter().chain(options).map(OsStr::new);
    let _ = Command::parse_from(words.chain([file.path().as_os_str()])).source.load();
});
