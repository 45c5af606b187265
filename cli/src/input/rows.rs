//! Rows of cells, however a spreadsheet or an editor saved them.

use anyhow::{Context, Result, bail, ensure};
use std::io::Read;

use super::files::Input;

const SUMMARY_WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];
const SEPARATORS: [u8; 5] = [b'\t', b',', b';', b'|', b' '];

pub struct Row {
    pub cells: Vec<String>,
    pub line: u64,
    separator: u8,
}

/// The separator under which some row of `head` is `telling`.
pub fn separator(head: &str, telling: impl Fn(&Row) -> bool) -> Option<u8> {
    SEPARATORS.into_iter().find(|&separator| {
        let mut found = false;
        let scanned = scan(head.as_bytes(), line_end(head), separator, |row| {
            found |= telling(row);
            Ok(())
        });
        scanned.is_ok() && found
    })
}

/// Visits each row that is neither empty nor a `#` comment. An error gets its line.
pub fn for_each(
    input: Input,
    separator: u8,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<()> {
    scan(input.bytes, line_end(&input.head), separator, |row| {
        let first = row.text(0);
        ensure!(
            !names_a_summary(first) || row.count_numbers() < 2,
            "{first:?} looks like a summary, not a job: remove the row, or rename the job"
        );
        visit(row)
    })
}

pub fn names_a_summary(cell: &str) -> bool {
    SUMMARY_WORDS.iter().any(|word| cell.trim_end_matches(':').eq_ignore_ascii_case(word))
}

fn line_end(head: &str) -> u8 {
    if head.contains('\r') && !head.contains('\n') { b'\r' } else { b'\n' }
}

pub fn scan(
    bytes: impl Read,
    line_end: u8,
    separator: u8,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<()> {
    let last_end = [line_end];
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .terminator(csv::Terminator::Any(line_end))
        .from_reader(bytes.chain(&last_end[..]));
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        let cells = record.iter().map(|cell| String::from_utf8_lossy(cell).trim().to_owned());
        let cells: Vec<String> =
            cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        if cells.iter().all(String::is_empty) || cells[0].starts_with("# ") || cells[0] == "#" {
            continue;
        }
        let after = reader.position();
        let line = if line_end == b'\n' { after.line() - 1 } else { after.record() };
        visit(&Row { cells, line, separator }).with_context(|| format!("line {line}"))?;
    }
    Ok(())
}

impl Row {
    /// Empty if the row is shorter.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// A number from 0 to `most`. A decimal comma is read where it cannot be a thousands mark.
    pub fn number(&self, column: usize, name: &str, most: f64) -> Result<f64> {
        let text = self.text(column);
        ensure!(!text.is_empty(), "{name} is missing");
        let marks: &[char] = if self.separator == b';' { &[',', '.'] } else { &[','] };
        if let Some((whole, rest)) = text.split_once(marks)
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
        {
            bail!(
                "{name} is {text:?}, which may or may not be in thousands; write it without a thousands mark, or with four decimals"
            );
        }
        match text.replacen(',', ".", 1).parse::<f64>() {
            Ok(value) if (0.0..=most).contains(&value) => Ok(value),
            _ => bail!("{name} is {text:?}, but must be a plain number from 0 to {most}"),
        }
    }

    pub fn count_numbers(&self) -> usize {
        self.cells.iter().filter(|cell| cell.replace(',', "").parse::<f64>().is_ok()).count()
    }
}
