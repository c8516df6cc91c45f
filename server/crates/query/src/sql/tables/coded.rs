//! A segment's column as a dictionary, a code for each row, and the rows of each code.

use std::sync::Arc;

use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, new_null_array},
        compute::{cast, concat},
        datatypes::{DataType, UInt32Type},
    },
    common::{Result, internal_err},
};
use library::index::Segment;
use model::kind::Kind;

use super::{
    codes::Codes,
    lists::{keep, mask},
    source::{Fixed, Level, Source},
};
use crate::sql::errors::external;

/// The code of a row that has no value.
const ABSENT: u32 = 0;

/// A column is sparse, and a set of its rows is small, below one row in this many.
const FEW: usize = 8;

pub struct Coded {
    /// By code. A value may stand more than once.
    pub values: ArrayRef,
    row_count: usize,
    /// In a sparse column, the rows that `codes` is for. Otherwise it is for all.
    present: Option<Vec<u32>>,
    codes: Codes,
    /// Where each code's rows start in `rows`, and then their end. `None` if each code has one row.
    starts: Option<Vec<u32>>,
    /// Absent rows are not listed.
    rows: Vec<u32>,
}

impl Coded {
    /// With a row for each of `level`, which is the source's own, or types for a family's column.
    pub fn of(segment: &Segment, source: &Source, level: Level) -> Result<Arc<Self>> {
        segment.derived(format!("{source:?} by {level:?}"), || {
            let coded = match source {
                Source::Parameter { names, numeric } => Self::parameter(segment, names, *numeric)?,
                Source::Fixed(fixed) if source.level() == Some(level) => {
                    Self::fixed(segment, *fixed)?
                }
                Source::Fixed(_) => {
                    let by_family = Self::of(segment, source, Level::Family)?;
                    let codes = by_family.codes_of(segment.family_of_type());
                    Self::new(by_family.values.clone(), codes)
                }
                Source::Term(_) => return internal_err!("a term has no rows of its own"),
            };
            let bytes = coded.bytes();
            Ok((coded, bytes))
        })
    }

    fn parameter(segment: &Segment, names: &[String], numeric: bool) -> Result<Self> {
        let sort = if numeric {
            DataType::Float64
        } else {
            DataType::Utf8
        };
        let mut parts = vec![new_null_array(&sort, 1)];
        let (mut codes, mut first_code) = (vec![ABSENT; Level::Type.rows(segment)], 1);
        let runs = names.iter().rev().flat_map(|name| segment.runs_named(name));
        let runs = runs.filter(|run| Kind::named(run.kind).is_numeric() == numeric);
        let scanned = segment.scan_once(runs, |run, block| {
            for (type_row, term) in block.values(&run) {
                codes[type_row] = (first_code + term - run.terms.start) as u32;
            }
            first_code += run.terms.len();
            let terms: &dyn Array = if numeric {
                &block.terms.number
            } else {
                &block.terms.value
            };
            parts.push(terms.slice(run.terms.start, run.terms.len()));
        });
        scanned.map_err(external)?;
        let parts: Vec<_> = parts.iter().map(AsRef::as_ref).collect();
        Ok(Self::new(concat(&parts)?, codes))
    }

    fn fixed(segment: &Segment, fixed: Fixed) -> Result<Self> {
        let cells = fixed.cells(segment)?;
        let sort = cells.data_type().clone();
        let absent = new_null_array(&sort, 1);
        if !fixed.repeats() {
            let codes = (1..=cells.len() as u32).collect();
            return Ok(Self::new(concat(&[&absent, &cells])?, codes));
        }
        let packed = DataType::Dictionary(DataType::UInt32.into(), sort.into());
        let packed = cast(&cells, &packed)?;
        let packed = packed.as_dictionary::<UInt32Type>();
        let codes = packed.keys().iter();
        let codes = codes.map(|key| key.map_or(ABSENT, |key| key + 1)).collect();
        Ok(Self::new(concat(&[&absent, packed.values()])?, codes))
    }

    fn new(values: ArrayRef, mut codes: Vec<u32>) -> Self {
        let with_value = || (0..).zip(&codes).filter(|(_, code)| **code != ABSENT);
        let mut starts = vec![0; values.len() + 1];
        with_value().for_each(|(_, &code)| starts[code as usize + 1] += 1);
        for code in 0..values.len() {
            starts[code + 1] += starts[code];
        }
        let (mut rows, mut next) = (vec![0; starts[values.len()] as usize], starts.clone());
        for (row, &code) in with_value() {
            rows[next[code as usize] as usize] = row;
            next[code as usize] += 1;
        }

        let (row_count, mut present) = (codes.len(), None);
        if rows.len() * FEW < row_count {
            let (rows, their_codes) = with_value().map(|(row, &code)| (row, code)).unzip();
            (present, codes) = (Some(rows), their_codes);
        }
        let is_unique = starts[1..].iter().copied().eq(0..values.len() as u32);
        Self {
            codes: Codes::new(codes, values.len()),
            starts: (!is_unique).then_some(starts),
            values,
            row_count,
            present,
            rows,
        }
    }

    fn bytes(&self) -> usize {
        let lists = [
            self.present.as_ref(),
            self.starts.as_ref(),
            Some(&self.rows),
        ];
        let numbers: usize = lists.into_iter().flatten().map(Vec::len).sum();
        self.values.get_array_memory_size() + self.codes.bytes() + numbers * size_of::<u32>()
    }

    pub fn codes_of(&self, rows: &[u32]) -> Vec<u32> {
        match &self.present {
            None => self.codes.gather(rows),
            Some(_) => rows.iter().map(|&row| self.code(row)).collect(),
        }
    }

    fn code(&self, row: u32) -> u32 {
        match &self.present {
            None => self.codes.get(row as usize),
            Some(present) => present
                .binary_search(&row)
                .map_or(ABSENT, |at| self.codes.get(at)),
        }
    }

    /// How many rows have one of these codes.
    pub fn count(&self, codes: &[u32]) -> usize {
        let count = |&code: &u32| match code {
            ABSENT => self.row_count - self.rows.len(),
            code => self.rows_of(code).len(),
        };
        codes.iter().map(count).sum()
    }

    /// The rows that have one of these codes. Both rise.
    pub fn rows_with(&self, codes: &[u32]) -> Vec<u32> {
        let count = self.count(codes);
        let is_few = codes.len() == 1 || count * FEW < self.row_count;
        if is_few && codes.first() != Some(&ABSENT) {
            let mut rows = Vec::new();
            codes
                .iter()
                .for_each(|&code| rows.extend(self.rows_of(code)));
            rows.sort_unstable();
            return rows;
        }
        if self.present.is_none() {
            return self
                .codes
                .places_where(&mask(self.values.len(), codes), count);
        }
        let mut rows = (0..self.row_count as u32).collect();
        self.retain(&mut rows, codes);
        rows
    }

    /// Keeps the rows that have one of these codes.
    pub fn retain(&self, rows: &mut Vec<u32>, codes: &[u32]) {
        let wanted = mask(self.values.len(), codes);
        match self.present {
            None => self.codes.keep_wanted(rows, &wanted),
            Some(_) => keep(rows, |row| wanted[self.code(row) as usize]),
        }
    }

    /// Of any code but [`ABSENT`].
    fn rows_of(&self, code: u32) -> &[u32] {
        let code = code as usize;
        match &self.starts {
            Some(starts) => &self.rows[starts[code] as usize..starts[code + 1] as usize],
            None => &self.rows[code - 1..code],
        }
    }
}
