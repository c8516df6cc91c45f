//! One worksheet of an Excel workbook, with its cells as Excel shows them where that is their meaning.

use std::{
    collections::HashMap,
    io::{self, Cursor, Read},
    iter,
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use chrono::NaiveTime;
use family::text::{Warnings, quoted};
use zip::ZipArchive;

use super::{Body, Cell, MAX_COLUMNS, MAX_TEXT_BYTES, Reading, Row, SheetError};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(
    bytes: &[u8],
    reading: Reading,
    warnings: &mut Warnings,
) -> Result<Body, SheetError> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().iter();
    let names: Vec<_> = sheets
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let all: Vec<_> = names.iter().map(|name| quoted(name)).collect();
    let all = all.join(", ");

    let wanted = reading.options().and_then(|it| it.worksheet.as_ref());
    if let Some(wanted) = wanted.filter(|name| !name.is_empty()) {
        let is_wanted = |name: &&String| name.trim().to_lowercase() == wanted.trim().to_lowercase();
        let name = names.iter().find(is_wanted);
        let name = name.ok_or_else(|| SheetError::NoWorksheet(quoted(wanted), all))?;
        return worksheet(&mut workbook, name, reading, warnings);
    }
    // A cover has nothing, or one column of notes.
    let mut cover = None;
    let table = names.iter().find_map(|name| {
        let mut own = Warnings::default();
        let outcome = worksheet(&mut workbook, name, reading, &mut own);
        match &outcome {
            Err(SheetError::Empty) => return None,
            Err(SheetError::EmptyHeader(_)) => {}
            Ok(body) if body.columns.len() < 2 => {}
            _ => return Some((name, outcome, own)),
        }
        cover.get_or_insert((name, outcome, own));
        None
    });
    let (name, outcome, own) = table.or(cover).ok_or(SheetError::Empty)?;
    *warnings = own;
    if names.len() > 1 {
        let name = quoted(name);
        warnings.add(format!("Of the worksheets {all}, only {name} was read."));
    }
    outcome
}

/// By unpacking, since the sizes that an archive states may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), SheetError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut room = MAX_TEXT_BYTES as u64;
    for place in 0..archive.len() {
        let mut part = archive.by_index(place).map_err(damaged)?.take(room + 1);
        let size = io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        room = room.checked_sub(size).ok_or(SheetError::Text)?;
    }
    Ok(())
}

fn worksheet(
    workbook: &mut Workbook,
    name: &str,
    reading: Reading,
    warnings: &mut Warnings,
) -> Result<Body, SheetError> {
    let merged = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
    let last_rows: HashMap<_, _> = merged.iter().map(|it| (it.start, it.end.0)).collect();
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let padded_to = |style: &calamine::Style| {
        let code = &style.number_format.as_ref()?.format_code;
        (code.len() <= 40 && code.bytes().all(|byte| byte == b'0')).then_some(code.len())
    };
    let widths: Vec<_> = reader.styles().iter().map(padded_to).collect();

    let cells = iter::from_fn(|| reader.next_cell_with_style_id().transpose()).map(|next| {
        let (found, style) = next.map_err(damaged)?;
        let width = widths.get(style).copied().flatten();
        Ok((found.get_position(), cell(found.get_value(), width)))
    });
    let mut cells = cells
        .filter(|next| !matches!(next, Ok((_, Cell { text, .. })) if text.is_empty()))
        .fuse()
        .peekable();

    // A cell that is merged downwards belongs to each of its rows.
    let mut spanning: HashMap<usize, (u32, Cell)> = HashMap::new();
    // A shared string is unpacked once, and may then fill any number of cells.
    let mut bytes = 0;
    let mut next_row = || {
        let Some(first) = cells.next() else {
            return Ok(None);
        };
        let first = first?;
        let ((row, _), mut found) = (first.0, Vec::new());
        let mut put = |column: usize, cell: Cell<'static>| {
            found.resize(found.len().max(column + 1), Cell::default());
            found[column] = cell;
        };
        spanning.retain(|_, (last, _)| *last >= row);
        for (&column, (_, cell)) in &spanning {
            bytes += cell.text.len();
            put(column, cell.clone());
        }
        let is_in_row = |next: &Result<_, _>| matches!(next, Ok(((its, _), _)) if *its == row);
        let rest = iter::from_fn(|| cells.next_if(is_in_row)).flatten();
        for (place, cell) in iter::once(first).chain(rest) {
            let column = place.1 as usize;
            if column >= MAX_COLUMNS {
                return Err(SheetError::Columns);
            }
            bytes += cell.text.len();
            if bytes > MAX_TEXT_BYTES {
                return Err(SheetError::Text);
            }
            if let Some(&last) = last_rows.get(&place) {
                spanning.insert(column, (last, cell.clone()));
            }
            put(column, cell);
        }
        Ok(Some(Row {
            line: row as usize + 1,
            cells: found,
        }))
    };
    let rows = iter::from_fn(|| next_row().transpose());
    Body::read(rows, false, reading, warnings)
}

/// `width` is that of a format such as `00000`, which is how a code keeps its leading zeros.
fn cell(value: &DataRef, width: Option<usize>) -> Cell<'static> {
    let (text, is_number) = match (value, width) {
        (&DataRef::Float(code), Some(width @ 2..)) if code >= 0.0 && code.fract() == 0.0 => {
            (format!("{code:0width$}"), false)
        }
        // Excel shows 15 digits, which hides what binary fractions add.
        (DataRef::Float(number), _) => {
            let shown = format!("{number:.14e}").parse().unwrap_or(*number);
            (shown.to_string(), true)
        }
        (DataRef::Int(number), _) => (number.to_string(), true),
        (DataRef::SharedString(text), _) => (text.trim().to_owned(), false),
        (DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text), _) => {
            (text.trim().to_owned(), false)
        }
        (DataRef::Bool(flag), _) => (flag.to_string(), false),
        (DataRef::DateTime(moment), _) => match moment.as_datetime() {
            Some(_) if moment.is_duration() => (moment.as_f64().to_string(), true),
            Some(time) if moment.as_f64() < 1.0 => (time.time().to_string(), false),
            Some(time) if time.time() == NaiveTime::MIN => (time.date().to_string(), false),
            Some(time) => (time.to_string(), false),
            None => (moment.as_f64().to_string(), true),
        },
        (DataRef::Error(error), _) => (error.to_string(), false),
        (DataRef::Empty, _) => (String::new(), false),
    };
    Cell {
        text: text.into(),
        is_number,
    }
}

fn damaged(error: impl ToString) -> SheetError {
    SheetError::Workbook(error.to_string())
}
