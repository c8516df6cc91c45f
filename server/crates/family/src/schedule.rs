//! Schedules as Revit exports them: a title, one or two rows of headings, and then rows of goods
//! among groups' titles, their totals and a grand total.

mod groups;
mod header;

use foldhash::HashMap;
use model::{receipt::Receipt, schedule::ScheduleRow};

use self::{groups::Groups, header::Header};
use crate::{
    language,
    report::Report,
    text::{self, Row, clean_name, quoted},
};

const MAX_BYTES: usize = 50_000_000;
const MAX_ROWS: u64 = 500_000;
const MAX_TYPES: usize = 10_000;
const MAX_NAME_CHARS: usize = 500;
const MAX_COUNT: u64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ScheduleError {
    #[error("This is {0}. Export the schedule from Revit as delimited text.")]
    Binary(&'static str),
    #[error(
        "The schedule has no column headed Family and Type, Type or Model. Add one in Revit, and \
         export it with its column headers."
    )]
    NoHeader,
    #[error(
        "A schedule has at most {} MB, {MAX_ROWS} rows and {MAX_TYPES} different types.",
        MAX_BYTES / 1_000_000
    )]
    TooLarge,
}

/// Without a Count column, each row is one piece.
pub fn read(bytes: &[u8]) -> Result<(Vec<ScheduleRow>, Receipt), ScheduleError> {
    if bytes.len() > MAX_BYTES {
        return Err(ScheduleError::TooLarge);
    }
    if let Some(format) = text::binary_format(bytes) {
        return Err(ScheduleError::Binary(format));
    }
    let text = text::decode(bytes);
    let (header, rows) = Header::find(&text).ok_or(ScheduleError::NoHeader)?;
    let mut reader = Reader {
        groups: Groups::of(&header, rows.clone()),
        header,
        report: Report::default(),
        rows: Vec::new(),
        places: HashMap::default(),
        totals: vec![0],
        last: String::new(),
    };
    let (mut rows, mut is_first) = (rows.peekable(), true);
    while let Some(row) = rows.next() {
        let is_last = rows.peek().is_none_or(|next| next.cells[0] != row.cells[0]);
        if !reader.is_title(&row, is_first) && !reader.is_total(&row, is_last) {
            let outcome = reader.add(&row);
            reader.report.count(row.line, outcome);
        }
        is_first = is_last;
        if reader.report.lines() > MAX_ROWS || reader.rows.len() > MAX_TYPES {
            return Err(ScheduleError::TooLarge);
        }
    }
    Ok((reader.rows, reader.report.0))
}

struct Reader {
    header: Header,
    groups: Groups,
    report: Report,
    rows: Vec<ScheduleRow>,
    /// In `rows`, by their names.
    places: HashMap<[String; 3], usize>,
    /// The pieces counted before each row of goods, and then in all.
    totals: Vec<u64>,
    /// The first cell of the last row of goods.
    last: String,
}

impl Reader {
    /// A group's title has only its first cell. So may a row of goods, if that cell names them.
    fn is_title(&self, row: &Row, is_first: bool) -> bool {
        let heads_group = is_first && self.groups.have_titles;
        self.header.is_repeated_by(row)
            || is_alone(row)
                && (self.header.has_count() || heads_group || !self.header.names_goods(row))
    }

    /// A footer has a group's title and how many rows it has, or their totals, or both.
    fn is_total(&self, row: &Row, is_last: bool) -> bool {
        let first = &*row.cells[0];
        let counted = counted_title(first);
        if is_grand_total(first) {
            return true;
        }
        if self.header.names_goods(row) {
            return counted == Some(&self.last) || is_last && self.groups.have_footers;
        }
        let all = self.totals[self.totals.len() - 1];
        let count = parse_count(self.header.count(row));
        let is_sum = count.and_then(|count| all.checked_sub(count));
        counted.is_some()
            || !self.header.has_count() && first.is_empty()
            || is_sum.is_some_and(|before| self.totals.binary_search(&before).is_ok())
                && self.header.has_only_numbers(row)
    }

    fn add(&mut self, row: &Row) -> Result<(), String> {
        let names = self.header.names(row);
        if let Some(long) = names
            .iter()
            .find(|name| name.chars().count() > MAX_NAME_CHARS)
        {
            return Err(format!(
                "{} is longer than {MAX_NAME_CHARS} characters.",
                quoted(long)
            ));
        }
        if !self.header.names_goods(row) {
            return Err(
                "It names no type. If it stands for several, sort the schedule by type.".into(),
            );
        }
        let needed = match self.header.count(row) {
            _ if !self.header.has_count() => 1,
            count => parse_count(count)
                .ok_or_else(|| format!("The count {} is not a whole number.", quoted(count)))?,
        };
        let place = self
            .places
            .entry(names.map(clean_name))
            .or_insert_with_key(|names| {
                let [family, type_name, model] = names.clone();
                let line = row.line as u64;
                self.rows.push(ScheduleRow {
                    line,
                    family,
                    type_name,
                    model,
                    needed: 0,
                });
                self.rows.len() - 1
            });
        self.rows[*place].needed += needed;
        self.totals
            .push(self.totals[self.totals.len() - 1] + needed);
        self.last = row.cells[0].to_string();
        Ok(())
    }
}

fn is_alone(row: &Row) -> bool {
    row.cells[1..].iter().all(|cell| cell.is_empty())
}

/// `Level 1` of `Level 1: 12`.
fn counted_title(cell: &str) -> Option<&str> {
    let (title, count) = cell.rsplit_once([':', '：'])?;
    parse_count(count.trim()).and(Some(title.trim_end()))
}

fn is_grand_total(cell: &str) -> bool {
    language::heading(counted_title(cell).unwrap_or(cell)) == Some("Grand total")
}

/// A count is whole, so a mark before three digits is for thousands, and only zeros can follow any other.
fn parse_count(text: &str) -> Option<u64> {
    let mut groups: Vec<_> = text
        .split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}'])
        .collect();
    if let [_, .., "0" | "00"] = groups[..] {
        groups.pop();
    }
    let is_grouped = groups[1..].iter().all(|group| group.len() == 3);
    (groups.concat().parse().ok()).filter(|&count| is_grouped && count <= MAX_COUNT)
}
