//! A plain table with a row for each job. `docs/trace-formats.md` describes the columns.

use anyhow::{Context, Result, bail, ensure};

use super::files::Input;
use super::rows::{self, Row};
use super::trace::{MAX_TIME_S, Trace, recurring_key};
use crate::workload::{App, Job, Size, Stage, Task};

const REQUIRED: [&str; 3] = ["submit_s", "maps", "map_s"];
const OPTIONAL: [&str; 9] = [
    "job",
    "user",
    "queue",
    "map_input_mb",
    "map_memory_mb",
    "reduces",
    "reduce_s",
    "reduce_memory_mb",
    "recorded_s",
];

const MAX_STAGE_TASKS: f64 = 1e6;
const MAX_TASK_S: f64 = 30.0 * 86_400.0;
const MAX_MB: f64 = 1e6;

/// "Submit (s)" and "SUBMIT_S" both name `submit_s`.
fn column_name(cell: &str) -> String {
    let words =
        cell.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

fn is_header(row: &Row) -> bool {
    row.cells.iter().filter(|cell| REQUIRED.contains(&column_name(cell).as_str())).count() >= 2
}

/// Its separator, if `head` starts such a table.
pub fn separator(head: &str) -> Option<u8> {
    rows::separator(head, is_header)
}

pub fn read(input: Input, separator: u8, trace: &mut Trace) -> Result<()> {
    let mut header = Vec::new();
    rows::for_each(input, separator, |row| {
        if is_header(row) {
            header = read_header(row, trace)?;
        } else if !header.is_empty() {
            let extra = row.cells.iter().skip(header.len()).find(|cell| !cell.is_empty());
            ensure!(extra.is_none(), "there are more cells than the header's {}", header.len());
            let app = Line { header: &header, row }.app(trace)?;
            trace.add_unplaced(app)?;
        }
        Ok(())
    })
}

fn read_header(row: &Row, trace: &mut Trace) -> Result<Vec<String>> {
    let header: Vec<String> = row.cells.iter().map(|cell| column_name(cell)).collect();
    if let Some(missing) = REQUIRED.iter().find(|name| !header.iter().any(|found| found == *name)) {
        bail!("the header has no column {missing}");
    }
    for (index, name) in header.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if !REQUIRED.iter().chain(&OPTIONAL).any(|known| known == name) {
            trace.notes.assume(format!("the CSV column {name:?} does not matter"));
        } else if header[..index].contains(name) {
            bail!("the header has the column {name} twice");
        }
    }
    Ok(header)
}

struct Line<'a> {
    header: &'a [String],
    row: &'a Row,
}

impl Line<'_> {
    /// Where the cell is, unless the column is absent or the cell is empty.
    fn column(&self, name: &str) -> Option<usize> {
        self.header
            .iter()
            .position(|found| found == name)
            .filter(|&column| !self.row.text(column).is_empty())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.column(name).map(|column| self.row.text(column))
    }

    fn number(&self, name: &str, most: f64) -> Result<Option<f64>> {
        self.column(name).map(|column| self.row.number(column, name, most)).transpose()
    }

    fn required(&self, name: &str, most: f64) -> Result<f64> {
        self.number(name, most)?.with_context(|| format!("{name} is missing"))
    }

    /// The size and tasks of the maps or of the reduces.
    fn stage(&self, kind: &str, count: f64, input_mb: f64) -> Result<(Size, Vec<Task>)> {
        ensure!(
            count >= 1.0 && count.fract() == 0.0,
            "{kind}s is {count}, but must be a whole number above 0"
        );
        let run_s = self.required(&format!("{kind}_s"), MAX_TASK_S)?;
        let memory_mb = self.number(&format!("{kind}_memory_mb"), MAX_MB)?.unwrap_or(1024.0);
        let task = Task::new((run_s * 1000.0).round() as u32, (input_mb * 1024.0) as u32, []);
        Ok((Size { memory_mb: memory_mb.max(1.0) as u64, vcores: 1 }, vec![task; count as usize]))
    }

    fn app(&self, trace: &mut Trace) -> Result<App> {
        let input_mb = self.number("map_input_mb", MAX_MB)?.unwrap_or(128.0);
        let (size, maps) = self.stage("map", self.required("maps", MAX_STAGE_TASKS)?, input_mb)?;
        let mut stages = vec![Stage::maps(size, maps)];
        if let Some(count) = self.number("reduces", MAX_STAGE_TASKS)?.filter(|&count| count > 0.0) {
            let (size, reduces) = self.stage("reduce", count, 0.0)?;
            stages.push(Stage::reduces(size, reduces));
        }
        let to_ms = |seconds: f64| (seconds * 1000.0).round() as u64;
        let job = Job {
            recorded_ms: self.number("recorded_s", MAX_TIME_S)?.map(to_ms),
            ..Job::new(to_ms(self.required("submit_s", MAX_TIME_S)?), stages)
        };
        let queue = trace.queue(self.text("queue").unwrap_or_default())?;
        let mut app = App::of(self.text("job").unwrap_or("job"), queue, job);
        app.recurring = self.text("job").map(recurring_key);
        if let Some(user) = self.text("user") {
            app.user = user.into();
        }
        Ok(app)
    }
}
