//! Families as JSON: one object, an array of them, or one on each line.

mod any_case;
mod convert;
mod written;

use std::iter;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use serde_json::{Deserializer, error::Category, value::RawValue};

use crate::{
    Content, Entry,
    limits::{LimitError, MAX_ENTRIES},
    signature,
};

/// What a file's name promises. Its contents can overrule that.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Document,
    Lines,
}

#[derive(Debug, thiserror::Error)]
enum JsonError {
    #[error("There is no JSON here, only blank space.")]
    Blank,
    #[error("This is not JSON, whatever its name says. It is {0}.")]
    OtherFormat(&'static str),
    #[error("The text is not UTF-8. Save it again as UTF-8.")]
    NotUtf8,
    #[error("The JSON is cut short: {0}.")]
    Cut(String),
    #[error("This is not valid JSON: {0}.")]
    Syntax(String),
    #[error("This JSON is not in the form of a family: {0}.")]
    Form(String),
    #[error("The array holds no families.")]
    EmptyArray,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        // A line of JSON Lines is parsed alone, so "line 1" would contradict the entry's own line.
        let cause = error
            .to_string()
            .replace(" at line 1 column ", " at column ");
        match error.classify() {
            Category::Eof => Self::Cut(cause),
            Category::Data => Self::Form(cause),
            Category::Syntax | Category::Io => Self::Syntax(cause),
        }
    }
}

/// `collection` is for families that name none.
pub fn read(
    label: String,
    collection: String,
    bytes: Bytes,
    layout: Layout,
) -> impl Iterator<Item = Entry> + Send {
    let (records, failure) = match records(without_bom(bytes), layout) {
        Ok(records) => (Some(records), None),
        Err(error) => (
            None,
            Some(Entry {
                file: label.clone(),
                content: Content::rejected(error),
            }),
        ),
    };
    let entries = records
        .into_iter()
        .flatten()
        .map(move |(place, record)| Entry {
            file: format!("{label}{place}"),
            content: convert::family(&record, &collection)
                .map_or_else(Content::rejected, Content::Json),
        });
    entries.chain(failure)
}

fn without_bom(bytes: Bytes) -> Bytes {
    match Encoding::for_bom(&bytes) {
        None => bytes,
        Some((encoding, bom_bytes)) if encoding == UTF_8 => bytes.slice(bom_bytes..),
        Some((encoding, _)) => encoding
            .decode_with_bom_removal(&bytes)
            .0
            .into_owned()
            .into(),
    }
}

/// Each family's JSON, after the words that say where in the file it is.
type Records = Box<dyn Iterator<Item = (String, Bytes)> + Send>;

fn records(bytes: Bytes, promised: Layout) -> Result<Records, JsonError> {
    if let Some(format) = signature::binary_format(&bytes) {
        return Err(JsonError::OtherFormat(format));
    }
    let first = values(&bytes).next().ok_or(JsonError::Blank)?;
    let layout = first.map_or(promised, |first| {
        let is_all = first.get().len() == bytes.trim_ascii().len();
        match first.get() {
            text if text.contains('\n') || is_all && text.starts_with('[') => Layout::Document,
            _ if is_all => promised,
            _ => Layout::Lines,
        }
    });
    Ok(match layout {
        Layout::Lines => Box::new(lines(bytes)),
        Layout::Document => Box::new(document(&bytes)?.into_iter()),
    })
}

fn values(text: &[u8]) -> impl Iterator<Item = serde_json::Result<&RawValue>> {
    Deserializer::from_slice(text).into_iter()
}

fn lines(mut rest: Bytes) -> impl Iterator<Item = (String, Bytes)> {
    let lines = iter::from_fn(move || {
        let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let end = rest.iter().position(is_end).or(rest.len().checked_sub(1))?;
        let length = end + 1 + usize::from(rest[end..].starts_with(b"\r\n"));
        let line = rest.split_to(length);
        // Files that were joined each keep their byte-order mark.
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        Some(line.slice_ref(text.trim_ascii_end()))
    });
    let filled = (1_usize..).zip(lines).filter(|(_, line)| !line.is_empty());
    filled.map(|(number, line)| (format!(", line {number}"), line))
}

/// A fault in a document's syntax leaves no way to tell where the next family starts, so it rejects
/// the whole.
fn document(bytes: &Bytes) -> Result<Vec<(String, Bytes)>, JsonError> {
    str::from_utf8(bytes).map_err(|_| JsonError::NotUtf8)?;
    let mut records = Vec::new();
    for value in values(bytes) {
        let text = value?.get().as_bytes();
        let room = (MAX_ENTRIES + 1).saturating_sub(records.len());
        match text {
            [b'[', inside @ .., b']'] => records.extend(elements(inside).take(room)),
            _ => records.extend(iter::once(text).take(room)),
        }
    }
    match records.as_slice() {
        [] => Err(JsonError::EmptyArray),
        [only] => Ok(vec![(String::new(), bytes.slice_ref(only))]),
        _ => Ok((1..)
            .zip(records)
            .map(|(number, record)| (format!(", family {number}"), bytes.slice_ref(record)))
            .collect()),
    }
}

/// The elements between the brackets of an array that is known to be valid.
fn elements(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    iter::from_fn(move || {
        let element = values(rest).next()?.ok()?.get().as_bytes();
        let after = rest.trim_ascii_start()[element.len()..].trim_ascii_start();
        rest = after.strip_prefix(b",").unwrap_or(after);
        Some(element)
    })
}
