//! Finds the separator of a sheet that was saved as text.

use std::borrow::Cow;

use family::text::{Rows, Warnings};
use model::units::Notation;

use super::{Body, Cell, Reading, Row, SheetError, header};

/// A later one wins a draw: commas are often just a part of the text.
const SEPARATORS: [char; 4] = [',', '|', ';', '\t'];

/// With the notation that the separator suggests.
pub(super) fn read(
    text: &str,
    reading: Reading,
    warnings: &mut Warnings,
) -> Result<(Body, Notation), SheetError> {
    let fits = SEPARATORS.map(|separator| (separator, fit(text, separator, reading)));
    let best = fits.into_iter().max_by_key(|(_, fit)| *fit);
    let separator = match best {
        Some((separator, Some(_))) => separator,
        // One column, unless the first row has several and is no header.
        _ => {
            let splits = |&separator: &char| {
                let first = rows(text, separator).next();
                first.is_some_and(|row| row.filled().skip(1).any(Cell::is_value))
            };
            SEPARATORS.into_iter().rfind(splits).unwrap_or('\t')
        }
    };
    let notation = match separator {
        ';' => Notation::LikelyComma,
        ',' => Notation::Unknown,
        _ => Notation::Disputed,
    };
    let body = Body::read(rows(text, separator).map(Ok), true, reading, warnings)?;
    Ok((body, notation))
}

/// How well the rows below the header agree with it. `None` if that has only one column.
fn fit(text: &str, separator: char, reading: Reading) -> Option<(bool, isize)> {
    let top: Vec<_> = rows(text, separator).take(header::TOP_ROWS).collect();
    let table = &top[header::find(&top, reading).ok()?..];
    let width = Some(table[0].cells.len()).filter(|&width| width > 1)?;
    let score = |row: &Row| match row.cells.len() {
        cells if cells == width => 2,
        cells if cells > 1 && cells < width => 1,
        _ => -1,
    };
    // Decimal commas split the rows of any file evenly, but not the headings above them.
    let above = &top[..top.len() - table.len()];
    let is_split = |row: &Row| row.cells.len() == 1 && row.cells[0].text.contains([';', '\t']);
    let skips_header = separator == ',' && above.last().is_some_and(is_split);
    Some((!skips_header, table.iter().map(score).sum()))
}

fn rows(text: &str, separator: char) -> impl Iterator<Item = Row<'_>> {
    Rows::new(text, 1, separator).map(|row| Row {
        line: row.line,
        cells: row.cells.into_iter().map(cell).collect(),
    })
}

/// Exports write ="007" to keep a spreadsheet from making a number of it.
fn cell(text: Cow<str>) -> Cell {
    let wrapped = text.strip_prefix("=\"").and_then(|t| t.strip_suffix('"'));
    Cell {
        text: wrapped.map(str::to_owned).map_or(text, Cow::Owned),
        is_number: false,
    }
}
