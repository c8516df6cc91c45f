//! CSV with a header: finds its columns, and gives each row's cells in a fixed order.

use std::borrow::Cow;

use chrono::FixedOffset;
use family::text::{Row, Rows, quoted, split_line};

use super::{
    FormatError,
    tally::{Fault, Place, Tally},
    time,
};

/// Room for a title and notes above the header.
pub const MAX_LINES_ABOVE: usize = 50;
const MAX_HEADER_BYTES: usize = 20_000;
const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

const QUOTE_SEPARATORS: &str = "Put quotes around any value that holds the separator.";

/// What ItemTest puts before its notes and its header.
const NOTE: &str = "//";

/// A column's names as [`key`] gives them, best first.
pub type Names = &'static [&'static str];

pub struct Schema<const N: usize> {
    pub columns: [Names; N],
    /// Places in `columns`.
    pub required: &'static [usize],
    /// A row must reach each of the first so many `columns` that its table has. Where programs write
    /// the rows, one that does not was cut, perhaps in the middle of a value.
    pub must_reach: usize,
    pub example: &'static str,
}

pub struct Header<const N: usize> {
    cells: Vec<String>,
    places: [Option<usize>; N],
    /// The fewest cells that a row can have.
    needed: usize,
    delimiter: char,
}

/// A name without its letter case, punctuation and bracketed note: `Peak RSSI (dBm)` is `peakrssi`.
pub fn key(name: &str) -> String {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl<const N: usize> Header<N> {
    /// The header, and the rows below it. A title may name one column, so a line with more wins.
    pub fn find<'a>(text: &'a str, schema: &Schema<N>) -> Result<(Self, Rows<'a>), FormatError> {
        let (mut rest, mut found, mut best) = (text, None, (false, 1, 0));
        'lines: for number in 1..=MAX_LINES_ABOVE + 1 {
            let line;
            (line, rest) = split_line(rest);
            for delimiter in DELIMITERS
                .into_iter()
                .filter(|_| line.len() <= MAX_HEADER_BYTES)
            {
                let Some(header) = Self::new(line, delimiter, schema) else {
                    continue;
                };
                let (is_whole, known) = (
                    header.check(schema).is_ok(),
                    header.places.iter().flatten().count(),
                );
                let fit = (is_whole, known, header.cells.len());
                if fit > best {
                    (best, found) = (fit, Some((header, rest, number + 1)));
                }
                if is_whole && known > 1 {
                    break 'lines;
                }
            }
        }
        let Some((mut header, below, number)) = found else {
            return Err(match split_line(text.trim_start()).0 {
                "" => FormatError::Empty,
                start => FormatError::NoHeader {
                    start: quoted(start),
                    example: schema.example,
                },
            });
        };
        header.check(schema)?;
        // ItemTest's header has commas even where its rows have semicolons.
        if header.cells[0].starts_with(NOTE) && split_line(below.trim_start()).0.contains(';') {
            header.delimiter = ';';
        }
        let rows = header.rows(below, number);
        Ok((header, rows))
    }

    pub fn new(line: &str, delimiter: char, schema: &Schema<N>) -> Option<Self> {
        let cells = Rows::new(line, 1, delimiter).next()?.cells;
        let keys: Vec<_> = cells.iter().map(|cell| key(cell)).collect();
        let places = schema.columns.map(|names| {
            names
                .iter()
                .find_map(|name| keys.iter().position(|key| key == name))
        });
        let last = places[..schema.must_reach].iter().flatten().max();
        Some(Self {
            cells: cells.into_iter().map(Cow::into_owned).collect(),
            needed: last.map_or(0, |last| last + 1),
            places,
            delimiter,
        })
    }

    pub fn check(&self, schema: &Schema<N>) -> Result<(), FormatError> {
        match schema
            .required
            .iter()
            .find(|&&column| self.places[column].is_none())
        {
            Some(&column) => Err(FormatError::NoColumn(schema.columns[column][0])),
            None => Ok(()),
        }
    }

    pub fn rows<'a>(&self, text: &'a str, first_line: usize) -> Rows<'a> {
        Rows::new(text, first_line, self.delimiter)
    }

    pub fn place(&self, column: usize) -> Option<usize> {
        self.places[column]
    }

    /// The offset that a heading such as `time_utc`, `time (UTC)` or `time (+08:00)` gives its column.
    pub fn offset(&self, column: usize) -> Option<FixedOffset> {
        let heading = &self.cells[self.places[column]?];
        if key(heading).ends_with("utc") {
            return FixedOffset::east_opt(0);
        }
        let (_, note) = heading.split_once(['(', '['])?;
        time::offset(note.trim_end_matches([')', ']']))
    }

    pub fn unknown(&self) -> impl Iterator<Item = &str> {
        let is_unknown = |(place, cell): &(usize, &String)| {
            !cell.is_empty() && !self.places.contains(&Some(*place))
        };
        self.cells
            .iter()
            .enumerate()
            .filter(is_unknown)
            .map(|(_, cell)| cell.as_str())
    }

    /// Offers each row to `take`, with an empty cell for a column that the table lacks.
    pub fn read(
        &self,
        rows: &mut Rows,
        tally: &mut Tally,
        mut take: impl FnMut([&str; N]) -> Result<(), Fault>,
    ) -> Result<(), FormatError> {
        let mut row = Row::default();
        while rows.next_into(&mut row) {
            let cells = self.places.map(|place| {
                place
                    .and_then(|place| row.cells.get(place))
                    .map_or("", |cell| &**cell)
            });
            if rows.line() > row.line + 1 {
                tally.warn(format!(
                    "Lines {} to {} were read as one row, because a value in quotes spans them.",
                    row.line,
                    rows.line() - 1
                ));
            }
            let outcome = self.check_width(&row).and_then(|()| take(cells));
            if outcome.is_ok() && self.has_stray_value(&row) {
                tally.warn(format!(
                    "A value under no heading was left out. {QUOTE_SEPARATORS}"
                ));
            }
            // Files that were joined repeat their notes and headers.
            if outcome.is_ok() || !(row.cells[0].starts_with(NOTE) || row.cells == self.cells) {
                tally.count(Place::Line(row.line), outcome)?;
            }
        }
        Ok(())
    }

    /// To the right of the last heading, it is a note, or else the end of a value that was split.
    fn has_stray_value(&self, row: &Row) -> bool {
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        let mut beyond = row.cells.iter().skip(last.map_or(0, |last| last + 1));
        beyond.any(|cell| !cell.is_empty())
    }

    fn check_width(&self, row: &Row) -> Result<(), Fault> {
        let (found, wanted) = (row.cells.len(), self.cells.len());
        if found < self.needed {
            Err(format!(
                "The row ends after {found} of {wanted} values. It begins {}.",
                quoted(&row.cells[0])
            ))
        } else if found > wanted && self.has_stray_value(row) {
            Err(format!(
                "The row has {found} values for {wanted} columns. {QUOTE_SEPARATORS}"
            ))
        } else {
            Ok(())
        }
    }
}
