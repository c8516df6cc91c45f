//! The rows below the header, as columns of text.

use std::borrow::Cow;

use datafusion::arrow::array::{StringArray, StringBuilder};
use family::text::{Warnings, clean_name, quoted};
use model::{source::sql_name, units::Unit};

use super::{
    Cell, MAX_CELL_CHARS, MAX_CELLS, MAX_COLUMNS, MAX_TEXT_BYTES, Reading, Row, SheetError, header,
    numbers::Amount,
};

const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "subtotal",
    "sub_total",
    "grand_total",
    "sum",
    "summe",
    "gesamt",
    "zwischensumme",
    "合计",
    "总计",
    "小计",
];

/// In a file that a program wrote, such a row is more likely a record with few values.
const NOTE: &str = "a heading or a note";

pub struct Body {
    /// Of each row.
    pub lines: Vec<usize>,
    pub columns: Vec<Written>,
}

pub struct Written {
    pub heading: String,
    /// An empty cell is null.
    pub texts: StringArray,
    /// For each row, whether a workbook held a number there.
    pub is_number: Vec<bool>,
}

impl Body {
    /// Where rows are `separated` text, one that is wider than the header has a stray separator.
    pub(super) fn read<'a>(
        mut rows: impl Iterator<Item = Result<Row<'a>, SheetError>>,
        separated: bool,
        reading: Reading,
        warnings: &mut Warnings,
    ) -> Result<Self, SheetError> {
        let top = rows.by_ref().take(header::TOP_ROWS);
        let mut top = top.collect::<Result<Vec<_>, _>>()?;
        let below = top.split_off(header::find(&top, reading)? + 1);
        let header = top.pop().ok_or(SheetError::Empty)?;
        let is_upload = reading.options().is_some();
        // A source warns at every query, so only of what is in doubt.
        let could_be_title = below
            .first()
            .is_some_and(|next| next.line > header.line + 1);
        if (is_upload && !top.is_empty()) || could_be_title || header.filled().any(Cell::is_value) {
            let line = header.line;
            warnings.add(format!("Line {line} was taken as the header line."));
        }
        let (mut columns, mut lines) = (Vec::new(), Vec::new());
        let (wanted, mut bytes, mut last_line) = (header.cells.len(), 0, header.line);
        let new_column = |rows| {
            let mut texts = StringBuilder::new();
            texts.append_nulls(rows);
            (texts, vec![false; rows])
        };
        if wanted > MAX_COLUMNS {
            return Err(SheetError::Columns);
        }
        columns.resize_with(wanted, || new_column(0));

        for row in below.into_iter().map(Ok).chain(rows) {
            let row = row?;
            let (line, found) = (row.line, row.cells.len());
            let follows_gap = line > std::mem::replace(&mut last_line, line) + 1;
            if texts(&row).eq(texts(&header)) {
                continue;
            }
            if let Some((what, text)) = aside(&row, &header, follows_gap) {
                let text = quoted(text);
                if is_upload {
                    warnings.add(format!("Line {line} was left out as {what}: {text}."));
                    continue;
                } else if what != NOTE {
                    warnings.add(format!(
                        "Line {line} looks like {what}, but counts as a row: {text}."
                    ));
                }
            }
            if separated && row.cells.iter().skip(wanted).any(|it| !it.text.is_empty()) {
                return Err(SheetError::Wide {
                    line,
                    found,
                    wanted,
                });
            } else if !separated && found > columns.len() {
                columns.resize_with(found, || new_column(lines.len()));
            }
            for (place, (texts, is_number)) in columns.iter_mut().enumerate() {
                let cell = row.cells.get(place).filter(|cell| !cell.text.is_empty());
                let text = cell.map(|cell| &*cell.text);
                if text.is_some_and(is_too_long) {
                    return Err(SheetError::LongCell(line));
                }
                bytes += text.map_or(0, str::len);
                texts.append_option(text.map(plain_spaces));
                is_number.push(cell.is_some_and(|cell| cell.is_number));
            }
            lines.push(line);
            if lines.len() * columns.len() > MAX_CELLS {
                return Err(SheetError::Cells);
            } else if bytes > MAX_TEXT_BYTES {
                return Err(SheetError::Text);
            }
        }

        let headings = header.cells.iter().map(|cell| clean_name(&cell.text));
        let headings = headings.chain(std::iter::repeat(String::new()));
        let written = |((mut texts, is_number), heading): ((StringBuilder, _), _)| Written {
            heading,
            texts: texts.finish(),
            is_number,
        };
        let mut columns: Vec<_> = columns.into_iter().zip(headings).map(written).collect();
        columns.retain(|it| !it.heading.is_empty() || it.cells().next().is_some());
        let last = columns
            .last()
            .filter(|it| separated && it.heading.is_empty());
        if let Some((row, text)) = last.and_then(|it| it.cells().next()) {
            warnings.add(format!(
                "Line {} has {} under no heading. Put quotes around any value that holds the separator.",
                lines[row],
                quoted(text)
            ));
        }
        Ok(Self { lines, columns })
    }
}

impl Written {
    /// Those that are not empty, each with its row.
    pub fn cells(&self) -> impl Iterator<Item = (usize, &str)> {
        let cells = self.texts.iter().enumerate();
        cells.filter_map(|(row, text)| Some((row, text?)))
    }
}

fn texts<'a>(row: &'a Row) -> impl Iterator<Item = &'a str> {
    row.filled().map(|cell| &*cell.text)
}

/// Text pasted from a web page has no-break spaces, and would then match nothing.
fn plain_spaces(text: &str) -> Cow<'_, str> {
    match text.contains('\u{a0}') {
        true => text.replace('\u{a0}', " ").into(),
        false => text.into(),
    }
}

/// Such as `mm`, `€` or `(kg)`, on a line of its own below the headings.
fn is_unit(cell: &Cell) -> bool {
    let text = cell.text.trim_matches(['(', ')', '[', ']']);
    let is_sign = || Amount::split(&format!("1 {text}")).is_some_and(|it| it.unit.is_some());
    text == "-" || is_sign() || Unit::named(text).is_some()
}

fn is_too_long(text: &str) -> bool {
    text.len() > MAX_CELL_CHARS && text.chars().nth(MAX_CELL_CHARS).is_some()
}

/// What a row is, if it is not one of the table's, with its first text.
fn aside<'a>(row: &'a Row, header: &Row, follows_gap: bool) -> Option<(&'static str, &'a str)> {
    let (mut filled, width) = (row.filled(), header.filled().count());
    let first = &*filled.next()?.text;
    let others = row.filled().count() - 1;
    let is_word = |text: &str| text.len() < 20 && TOTALS.contains(&&*sql_name(text));
    // A product's name may begin with such a word too, but then its row is full.
    let has_gaps = others + 1 < width;
    let is_total = || is_word(first) || (has_gaps && first.split(' ').next().is_some_and(is_word));
    let start = |row: &Row| row.cells.iter().position(|cell| !cell.text.is_empty());
    let is_lone_sum = others == 0 && start(row) > start(header) && row.filled().all(Cell::is_value);
    // A lone code is a product whose other cells are still empty.
    let is_code = !first.contains(' ') && first.contains(|c: char| c.is_ascii_digit());
    let is_below_header = row.line == header.line + 1 && row.cells[0].text.is_empty();
    if is_below_header && row.filled().all(is_unit) {
        Some(("the columns' units", first))
    } else if is_lone_sum || (others > 0 && is_total() && filled.all(Cell::is_value)) {
        Some(("a total", first))
    } else if others == 0 && !is_code && (width > 2 || (width == 2 && follows_gap)) {
        Some((NOTE, first))
    } else {
        None
    }
}
