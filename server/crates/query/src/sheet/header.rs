//! Tells a table's headings from the titles and addresses above them.

use super::{Cell, Reading, Row, SheetError};

/// Enough to hold any titles, and to show the table's shape below them.
pub const TOP_ROWS: usize = 100;

/// The header's place among a sheet's first rows.
pub(super) fn find(top: &[Row], reading: Reading) -> Result<usize, SheetError> {
    if let Some(line) = reading.options().and_then(|options| options.header_line) {
        let place = top.iter().position(|row| row.line == line);
        return place.ok_or(SheetError::EmptyHeader(line));
    }
    let filled = |place: usize| top[place].filled().count();
    // The usual width of the rows that are more than a note.
    let mut widths: Vec<_> = (0..top.len()).map(filled).filter(|&n| n > 1).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() * 3 / 4).copied().unwrap_or(1);

    let is_label = |place: usize| top[place].filled().any(|cell| cell.text.ends_with(':'));
    let is_wide = |place: &usize| filled(*place) * 2 > width;
    let mut wide = (0..top.len())
        .filter(is_wide)
        .filter(|&place| filled(place) >= width.max(3) || !is_label(place));
    let first = wide.next().ok_or(match top {
        [] => SheetError::Empty,
        _ => SheetError::NoHeader,
    })?;

    // An address can be nearly as wide as the table. Words above values are surer.
    let has_values = |place: usize| top[place].filled().any(Cell::is_value);
    let is_sure = |&place: &usize| {
        let below = (place + 1..top.len()).find(is_wide);
        filled(place) >= width && !has_values(place) && below.is_some_and(has_values)
    };
    let follows_gap = |place: usize| top[place].line > top[place - 1].line + 1;
    let sure = [first].into_iter().chain(wide.take(10)).find(is_sure);
    let place = match sure {
        Some(sure) if sure > first && (filled(sure) > filled(first) || follows_gap(sure)) => sure,
        _ => first,
    };

    // Years and quantities can be headings. Prices and dates are a table that has none.
    let is_data = |cell: &Cell| cell.is_value() && cell.text.parse::<u32>().is_err();
    let header = &top[place];
    if header.filled().all(Cell::is_value) || header.filled().any(is_data) {
        return Err(SheetError::NoHeader);
    }
    Ok(place)
}
