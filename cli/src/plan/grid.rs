//! The cells of a saved spreadsheet, and what in it is not the table.

use anyhow::{Result, ensure};
use csv::StringRecord;

use super::number::looks_like_time;
use crate::input::rows::Rows;

/// In order of precedence: a comma or a space may also be part of a number or a name.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// Headings of columns that are never a node, whatever they hold.
const NOTE_WORDS: [&str; 7] =
    ["note", "notes", "comment", "comments", "remark", "remarks", "description"];

/// Without the empty cells that pad it to the width of the sheet.
pub struct Row {
    pub line: u64,
    record: StringRecord,
}

impl Row {
    fn new<'c>(line: u64, cells: impl Iterator<Item = &'c str>, like: &StringRecord) -> Self {
        let mut record = StringRecord::with_capacity(like.as_slice().len(), like.len());
        record.extend(cells);
        record.truncate(
            record.len() - record.iter().rev().take_while(|cell| cell.is_empty()).count(),
        );
        Self { line, record }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter()
    }

    pub fn first(&self) -> &str {
        self.record.get(0).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.record.len()
    }

    pub fn has_comma(&self) -> bool {
        self.record.as_slice().contains(',')
    }
}

/// Without Excel's `sep=` line.
pub fn read(text: &str, separator: u8) -> Result<Vec<Row>> {
    let (mut rows, mut found) = (Rows::new(text.as_bytes(), text, separator), Vec::new());
    while let Some(row) = rows.next()? {
        if !row.text(0).starts_with("sep=") {
            found.push(Row::new(row.line, row.cells(), &row.record));
        }
    }
    Ok(found)
}

/// The first separator that leaves a time after the first cell of most rows.
pub fn separator(text: &str) -> u8 {
    const SAMPLE_LINES: usize = 100;
    let head: String =
        text.trim_start_matches('\n').split_inclusive('\n').take(SAMPLE_LINES).collect();
    let score = |separator: u8| {
        let sample = read(&head, separator).unwrap_or_default();
        sample.iter().filter(|row| row.cells().skip(1).any(looks_like_time)).count()
    };
    let scores = SEPARATORS.map(|separator| (separator, score(separator)));
    let best = scores.iter().map(|&(_, score)| score).max().unwrap_or(0);
    scores.iter().find(|&&(_, score)| 2 * score > best).map_or(b',', |&(separator, _)| separator)
}

/// Drops the titles above the table.
pub fn drop_titles(rows: &mut Vec<Row>) -> Result<()> {
    let filled = |row: &Row| row.cells().filter(|cell| !cell.is_empty()).count();
    let has_time = |row: &Row| row.cells().any(looks_like_time);
    let Some(first_times) = rows.iter().position(has_time) else { return Ok(()) };
    // Of the lines of text above the first times, only the last can be the header.
    let is_header =
        |&above: &usize| filled(&rows[above]) > 1 || rows[above].len() == rows[first_times].len();
    let header = first_times.checked_sub(1).filter(is_header);
    if let Some([.., upper, lower]) = header.map(|header| &rows[..=header]) {
        let (first, second) = (upper.line, lower.line);
        let is_second_header = filled(upper) > 1 && filled(upper) >= filled(lower);
        ensure!(!is_second_header, "lines {first} and {second} both look like headers: keep one");
    }
    rows.drain(..header.unwrap_or(first_times));
    Ok(())
}

/// What cells hold.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Nothing,
    /// Neither words nor times, such as `5 s`. It is kept, to be refused with its place.
    Unclear,
    Words,
    Times,
}

/// For each column, the last kind of [`Content`] that any of its cells has.
fn contents(rows: &[Row]) -> Vec<Content> {
    let mut contents = vec![Content::Nothing; rows.iter().map(Row::len).max().unwrap_or(0)];
    for row in rows {
        for (content, cell) in contents.iter_mut().zip(row.cells()) {
            *content = match *content {
                Content::Times => continue,
                _ if looks_like_time(cell) => Content::Times,
                _ if cell.starts_with(char::is_alphabetic) => Content::Words,
                Content::Nothing if !cell.is_empty() => Content::Unclear,
                known => known,
            };
        }
    }
    contents
}

/// The columns that are left, by their numbers in the file, and those that were notes.
#[derive(Default)]
pub struct Columns {
    pub numbers: Vec<usize>,
    pub notes: Vec<String>,
}

/// Drops columns of notes, and those that are empty from the header down. Words in the first of
/// the rest may be the names of tasks.
pub fn drop_notes(rows: &mut [Row], has_header: bool, margin: usize) -> Columns {
    let (header, body) = rows.split_at(has_header.into());
    let contents = contents(body);
    let mut columns = Columns::default();
    let mut is_kept = Vec::new();
    for column in 0..rows.iter().map(Row::len).max().unwrap_or(0) {
        let heading = header.first().and_then(|row| row.record.get(column)).unwrap_or_default();
        let content = contents.get(column).copied().unwrap_or(Content::Nothing);
        let is_notes = NOTE_WORDS.iter().any(|word| heading.eq_ignore_ascii_case(word))
            || content == Content::Words && !columns.numbers.is_empty();
        let is_empty = content == Content::Nothing && has_header && heading.is_empty();
        is_kept.push(!is_notes && !is_empty);
        match (is_notes, is_empty) {
            (true, _) if heading.is_empty() => {
                columns.notes.push((margin + column + 1).to_string())
            }
            (true, _) => columns.notes.push(format!("{heading:?}")),
            (false, true) => {}
            (false, false) => columns.numbers.push(margin + column + 1),
        }
    }
    keep_columns(rows, &is_kept);
    columns
}

/// Drops the empty columns to the left of the table, and says how many there were.
pub fn drop_margin(rows: &mut [Row]) -> usize {
    let indent = |row: &Row| row.cells().take_while(|cell| cell.is_empty()).count();
    let margin = rows.iter().map(indent).min().unwrap_or(0);
    keep_columns(rows, &vec![false; margin]);
    margin
}

/// Columns past the end of `is_kept` stay.
fn keep_columns(rows: &mut [Row], is_kept: &[bool]) {
    if is_kept.contains(&false) {
        for row in rows {
            let cells = row.cells().enumerate().filter(|&(at, _)| is_kept.get(at) != Some(&false));
            *row = Row::new(row.line, cells.map(|(_, cell)| cell), &row.record);
        }
    }
}
