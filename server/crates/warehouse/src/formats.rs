//! Bodies in, log entries out. It does no I/O, and no input makes it panic.
//!
//! A bad row is counted and named in the receipt, and the rest are kept. An error means that the
//! whole body is unusable.

mod cell;
mod items;
mod json;
mod links;
mod measurements;
mod reads;
mod table;
mod tally;
pub mod time;

use std::borrow::Cow;

use track::Millis;

pub use self::{
    items::{ItemFile, ListedItem, items},
    links::{Subject, links},
    measurements::{measurements, recorded_measurements},
    reads::{Heard, Recording, reads},
};

/// In one body. Real rows of this many would not fit in one.
pub const MAX_ROWS: u64 = 2_000_000;

/// What is known of a body, apart from what it says itself.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    pub site: &'a str,
    /// For reads that name no reader.
    pub reader: Option<&'a str>,
    pub arrived: Millis,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FormatError {
    #[error("There is nothing in it.")]
    Empty,
    #[error("This is {0}. Send the rows themselves, as CSV.")]
    Binary(&'static str),
    #[error(
        "It begins {start}, which is not JSON, and its first {lines} lines have no CSV header such as {example}.",
        lines = table::MAX_LINES_ABOVE + 1
    )]
    NoHeader {
        start: String,
        example: &'static str,
    },
    #[error("The header has no column {0}.")]
    NoColumn(&'static str),
    #[error("The JSON is malformed: {0}.")]
    Json(String),
    #[error("{0}")]
    Reader(String),
    #[error("There are more than the limit of {MAX_ROWS} rows. Send them in parts.")]
    TooMany,
}

fn decode(body: &[u8]) -> Result<Cow<'_, str>, FormatError> {
    match family::text::binary_format(body) {
        Some(format) => Err(FormatError::Binary(format)),
        None => Ok(family::text::decode(body)),
    }
}
