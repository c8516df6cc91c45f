//! Speedway Connect's form post, whose `field_values` are a table under the header `field_names`.

use family::text::{Rows, split_line};
use url::form_urlencoded;

use super::{Batch, SCHEMA, Sighting};
use crate::formats::{FormatError, table::Header, tally::Tally, time};

const FIELDS: [&str; 5] = [
    "reader_name",
    "line_ending",
    "field_delim",
    "field_names",
    "field_values",
];

/// Room for the fields that come before the values.
const START_BYTES: usize = 2_000;

pub fn is_form(text: &str) -> bool {
    let start = split_line(&text[..text.floor_char_boundary(START_BYTES)]).0;
    start
        .split('&')
        .filter_map(|field| field.split_once('='))
        .any(|(name, _)| FIELDS.contains(&name))
}

pub fn read(
    text: &str,
    site: &str,
    batch: &mut Batch,
    tally: &mut Tally,
) -> Result<(), FormatError> {
    let mut fields = FIELDS.map(|_| String::new());
    for (name, value) in form_urlencoded::parse(text.as_bytes()) {
        if let Some(place) = FIELDS.iter().position(|known| *known == name) {
            fields[place] = value.into_owned();
        }
    }
    let [reader, line_ending, delimiter, names, mut values] = fields;
    let reader = reader.trim().trim_matches('"');
    batch.note_alive(reader).map_err(FormatError::Reader)?;
    if values.trim().is_empty() {
        return Ok(());
    }
    if !line_ending.trim().is_empty() {
        values = values.replace(line_ending.trim(), "\n");
    }
    let delimiter = delimiter
        .chars()
        .next()
        .filter(char::is_ascii)
        .unwrap_or(',');
    let header = Header::new(
        &names,
        if names.contains(delimiter) {
            delimiter
        } else {
            ','
        },
        &SCHEMA,
    );
    let header = header.ok_or(FormatError::NoColumn("epc"))?;
    header.check(&SCHEMA)?;

    header.read(&mut Rows::new(&values, 1, delimiter), tally, |cells| {
        let (_, sighting) = Sighting::from_cells(cells, &[site], time::parse_micros)?;
        batch.add(Sighting { reader, ..sighting })
    })
}
