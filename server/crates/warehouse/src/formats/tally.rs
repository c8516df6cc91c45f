//! Counts a body's rows into its receipt.

use std::fmt;

use family::text::Warnings;
use model::receipt::Receipt;

use super::{FormatError, MAX_ROWS};

const MAX_NAMED_ERRORS: usize = 20;

/// Why a row was rejected, as a sentence.
pub type Fault = String;

/// Counted from 1.
#[derive(Clone, Copy)]
pub enum Place {
    Line(usize),
    Entry(usize),
}

pub struct Tally {
    receipt: Receipt,
    warnings: Warnings,
    max_rows: u64,
    max_named: usize,
}

impl Tally {
    pub fn for_body() -> Self {
        Self {
            max_rows: MAX_ROWS,
            ..Self::unbounded()
        }
    }

    pub fn unbounded() -> Self {
        Self {
            receipt: Receipt::default(),
            warnings: Warnings::default(),
            max_rows: u64::MAX,
            max_named: MAX_NAMED_ERRORS,
        }
    }

    /// For a file whose sender will mend each row by hand.
    pub fn naming(self, max_named: usize) -> Self {
        Self { max_named, ..self }
    }

    pub fn count(&mut self, place: Place, outcome: Result<(), Fault>) -> Result<(), FormatError> {
        let receipt = &mut self.receipt;
        if receipt.accepted + receipt.rejected == self.max_rows {
            return Err(FormatError::TooMany);
        }
        match outcome {
            Ok(()) => receipt.accepted += 1,
            Err(fault) => {
                receipt.rejected += 1;
                if receipt.errors.len() < self.max_named {
                    receipt.errors.push(format!("{place}: {fault}"));
                }
            }
        }
        Ok(())
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.add(warning.into());
    }

    pub fn into_receipt(self) -> Receipt {
        Receipt {
            warnings: self.warnings.into_list(),
            ..self.receipt
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "Line {number}"),
            Self::Entry(number) => write!(f, "Entry {number}"),
        }
    }
}
