//! Times as people and spreadsheets write them.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

const LONGEST_TIME: f64 = 1e100;
const GROUP_MARKS: [char; 7] = ['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// The mark before a fraction.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

pub fn is_time(time: f64) -> bool {
    (0.0..=LONGEST_TIME).contains(&time)
}

/// Whether a cell belongs among the times, valid or not, rather than among the names.
pub fn looks_like_time(cell: &str) -> bool {
    is_barred(cell) || Decimal::Point.number(cell).or_else(|| Decimal::Comma.number(cell)).is_some()
}

fn is_barred(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("barred")
}

impl Decimal {
    /// Infinite for the word `barred`.
    pub fn time(self, cell: &str) -> Result<f64> {
        if is_barred(cell) {
            return Ok(f64::INFINITY);
        }
        let shown = || cell.chars().take(40).collect::<String>();
        let Some(time) = self.number(cell) else {
            let found =
                if cell.is_empty() { "an empty cell".to_owned() } else { format!("{:?}", shown()) };
            bail!("{found} is not a number (write `barred` where a task must not run)");
        };
        ensure!(time >= 0.0, "the time {} is negative", shown());
        ensure!(is_time(time), "the time {} is above {LONGEST_TIME:e}", shown());
        Ok(time.abs())
    }

    fn number(self, cell: &str) -> Option<f64> {
        if self == Self::Point && cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
            return cell.parse().ok();
        }
        let (whole, fraction) = match cell.split_once(if self == Self::Point { '.' } else { ',' }) {
            Some((whole, fraction)) => (ungrouped(whole)?, Some(fraction)),
            None => (ungrouped(cell)?, None),
        };
        let plain = fraction.map_or(whole.clone(), |fraction| format!("{whole}.{fraction}").into());
        // Rust would also read "inf" and "NaN".
        plain.parse().ok().filter(|_| cell.contains(|c: char| c.is_ascii_digit()))
    }
}

/// Removes the marks between thousands. `None` if they are anywhere else.
fn ungrouped(whole: &str) -> Option<Cow<'_, str>> {
    let Some((first, rest)) = whole.split_once(GROUP_MARKS) else {
        return Some(whole.into());
    };
    let leading = first.trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&leading.len())
        && !leading.starts_with('0')
        && rest
            .split(GROUP_MARKS)
            .all(|group| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit()));
    is_grouped.then(|| whole.replace(GROUP_MARKS, "").into())
}
