//! A CSV or XLSX file as people save it in, a typed table and its warnings out. It does no I/O.

mod body;
mod column;
mod csv;
mod dates;
mod header;
mod numbers;
mod xlsx;

use std::borrow::Cow;

use datafusion::arrow::{array::RecordBatch, datatypes::Schema};
use family::text::{Warnings, binary_format, decode, is_guessed};
use model::{source::SheetOptions, units::Notation};

use self::body::Body;

pub const MAX_COLUMNS: usize = 1_000;
const MAX_CELLS: usize = 10_000_000;
/// A spreadsheet's own limit.
const MAX_CELL_CHARS: usize = 32_767;
/// A workbook's cells share their text, so a small one can hold a great deal.
const MAX_TEXT_BYTES: usize = 100_000_000;

#[derive(Clone, Copy)]
pub enum Reading<'a> {
    /// Someone will read the warnings, so notes and totals are left out, and doubts are errors.
    Upload(&'a SheetOptions),
    /// Perhaps nobody will, so every row is kept, and a column with any doubt is text. So is one that is
    /// text in the schema.
    File(Option<&'a Schema>),
}

pub struct Table {
    pub rows: RecordBatch,
    /// One for each column.
    pub headings: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("There is nothing in it.")]
    Empty,
    #[error("This is {0}. Save the sheet as CSV or XLSX, with no password.")]
    Binary(&'static str),
    #[error("It cannot be read as an XLSX workbook ({0}). Save it again as XLSX or CSV.")]
    Workbook(String),
    #[error("There is no worksheet {0}. The worksheets are {1}.")]
    NoWorksheet(String, String),
    #[error(
        "No line near the top reads as headings. Add one, or give its number as the header line."
    )]
    NoHeader,
    #[error("Line {0} is empty, so it cannot be the header line.")]
    EmptyHeader(usize),
    #[error(
        "Line {line} has {found} values for {wanted} columns. Put quotes around any value that holds the separator."
    )]
    Wide {
        line: usize,
        found: usize,
        wanted: usize,
    },
    #[error(
        "Line {0}: the mark in {1} could stand for thousands or for decimals. Choose the decimal mark."
    )]
    DecimalMark(usize, String),
    #[error("Line {0}: {1} could have its day or its month first. Choose the order of dates.")]
    DateOrder(usize, String),
    #[error("Line {0} has a value longer than the limit of {MAX_CELL_CHARS} characters.")]
    LongCell(usize),
    #[error("It has more than the limit of {MAX_COLUMNS} columns.")]
    Columns,
    #[error("It has more than the limit of {} million cells. Split it.", MAX_CELLS / 1_000_000)]
    Cells,
    #[error("It unpacks to more than the limit of {} MB. Split it.", MAX_TEXT_BYTES / 1_000_000)]
    Text,
}

/// Has at least one cell that is not empty.
struct Row<'a> {
    line: usize,
    cells: Vec<Cell<'a>>,
}

#[derive(Clone, Default)]
struct Cell<'a> {
    text: Cow<'a, str>,
    /// A workbook holds it as a number, which `text` gives with a decimal point.
    is_number: bool,
}

pub fn read(bytes: &[u8], reading: Reading) -> Result<Table, SheetError> {
    let mut warnings = Warnings::default();
    let (body, notation) = if bytes.starts_with(b"PK\x03\x04") {
        let body = xlsx::read(bytes, reading, &mut warnings)?;
        (body, Notation::Unknown)
    } else {
        let text = decode(bytes);
        let unknown = text.contains('\0').then_some("not text");
        if let Some(format) = binary_format(bytes).or(unknown) {
            return Err(SheetError::Binary(format));
        }
        if is_guessed(bytes) {
            let advice = "If letters or currency signs look wrong, save it as CSV UTF-8";
            warnings.add(format!("The file's encoding was guessed. {advice}."));
        }
        csv::read(&text, reading, &mut warnings)?
    };
    let (rows, headings) = column::typed(body, notation, reading, &mut warnings)?;
    Ok(Table {
        rows,
        headings,
        warnings: warnings.into_list(),
    })
}

impl<'a> Reading<'a> {
    fn options(self) -> Option<&'a SheetOptions> {
        match self {
            Self::Upload(options) => Some(options),
            Self::File(_) => None,
        }
    }
}

impl Row<'_> {
    fn filled(&self) -> impl Iterator<Item = &Cell<'_>> {
        self.cells.iter().filter(|cell| !cell.text.is_empty())
    }
}

impl Cell<'_> {
    /// A number or a date, and so unlike a heading.
    fn is_value(&self) -> bool {
        self.is_number || numbers::is_amount(&self.text) || dates::read(&self.text).is_some()
    }
}
