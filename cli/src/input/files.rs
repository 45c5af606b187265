//! Finds trace files, opens them, and hands each to the reader for its format.

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;
use indicatif::ProgressIterator;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

use super::trace::Trace;
use super::{jhist, job_csv, recording, swim};
use crate::progress;
use crate::text::counted;

/// In a folder, only files with these endings are traces.
const TRACE_ENDINGS: [&str; 4] = [".jhist", ".jsonl", ".tsv", ".csv"];

/// A file's format must show within this many bytes.
const HEAD_BYTES: u64 = 64 << 10;

/// The longest line, event or XML file. Hadoop's own are a few hundred KiB at most.
pub const MAX_PIECE_BYTES: u64 = 32 << 20;

/// An open file, and a copy of its start.
pub struct Input {
    pub head: String,
    pub bytes: Box<dyn BufRead>,
}

pub fn open(path: &Path) -> Result<Input> {
    let file = File::open(path)?;
    let is_gzip = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let plain: Box<dyn Read> =
        if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut decoded = DecodeReaderBytes::new(plain);
    let mut head = Vec::new();
    decoded.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(Input {
        head: String::from_utf8_lossy(&head).into(),
        bytes: Box::new(BufReader::new(Cursor::new(head).chain(decoded))),
    })
}

impl Input {
    /// Replaces `line` with the next one, with its line end if it has one. False at the end.
    pub fn read_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        let length = self.bytes.by_ref().take(MAX_PIECE_BYTES).read_until(b'\n', line)?;
        ensure!(
            (length as u64) < MAX_PIECE_BYTES,
            "a line is longer than {} MiB",
            MAX_PIECE_BYTES >> 20
        );
        Ok(length > 0)
    }

    pub fn into_text(self) -> Result<String> {
        let mut text = Vec::new();
        let length = self.bytes.take(MAX_PIECE_BYTES).read_to_end(&mut text)?;
        ensure!(
            (length as u64) < MAX_PIECE_BYTES,
            "the file is larger than {} MiB",
            MAX_PIECE_BYTES >> 20
        );
        Ok(String::from_utf8_lossy(&text).into())
    }
}

pub fn read_all(paths: &[PathBuf]) -> Result<Trace> {
    let mut trace = Trace::default();
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            list(path, &mut files, &mut trace)?;
        } else {
            files.push(path.clone());
        }
    }
    for path in files.iter().progress_with(progress::bar("Reading files", files.len())) {
        read(path, &mut trace).with_context(|| path.display().to_string())?;
    }
    Ok(trace)
}

fn list(folder: &Path, files: &mut Vec<PathBuf>, trace: &mut Trace) -> Result<()> {
    let mut others = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let name = name.trim_end_matches(".gz");
        if entry.file_type().is_dir() || name.starts_with('.') || name.ends_with("_conf.xml") {
            continue;
        }
        let is_trace = TRACE_ENDINGS.iter().any(|ending| name.ends_with(ending));
        (if is_trace { &mut *files } else { &mut others }).push(entry.into_path());
    }
    if let Some(example) = others.first() {
        trace.notes.read.push(format!(
            "passed over {} not named {}, such as {}",
            counted(others.len(), "file"),
            TRACE_ENDINGS.join(", "),
            example.display()
        ));
    }
    Ok(())
}

fn read(path: &Path, trace: &mut Trace) -> Result<()> {
    let input = open(path)?;
    let start = input.head.trim_start();
    if start.starts_with("Avro-") {
        jhist::read(input, path, trace)
    } else if start.starts_with('{') {
        recording::read(input, trace)
    } else if start.starts_with('<') {
        bail!("line 1: this is XML, not a trace; give an allocation file with --queues")
    } else if start.is_empty() {
        bail!("the file is empty")
    } else if let Some(separator) = job_csv::separator(&input.head) {
        job_csv::read(input, separator, trace)
    } else {
        for job in swim::read(input)? {
            trace.add_swim(job)?;
        }
        Ok(())
    }
}
