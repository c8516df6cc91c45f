//! JSON bodies: an object, an array of them, or one on each line.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use serde::de::{self, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{
    FormatError,
    table::{Names, key},
    tally::{Fault, Place},
};

const MAX_OBJECT_BYTES: usize = 100_000;

pub fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    // A title in brackets, such as [Draft], is not an array.
    let first = text.strip_prefix('[').map_or(text, str::trim_start);
    first.starts_with('{') || (text.starts_with('[') && !first.starts_with(char::is_alphabetic))
}

/// Its fields are found by the same names as a table's columns.
pub struct Object<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Object<'a> {
    fn parse(text: &'a str) -> Result<Self, Fault> {
        if text.len() > MAX_OBJECT_BYTES {
            return Err(format!(
                "It is longer than the limit of {MAX_OBJECT_BYTES} bytes."
            ));
        }
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text)
            .map_err(|_| format!("{} is not a JSON object.", family::text::quoted(text)))?;
        Ok(Self(
            fields
                .into_iter()
                .map(|(name, value)| (key(&name), value))
                .collect(),
        ))
    }

    fn get(&self, names: Names) -> Option<&'a str> {
        let named = |name| {
            self.0
                .iter()
                .find(|(key, value)| key == name && value.get() != "null")
        };
        names.iter().find_map(named).map(|(_, value)| value.get())
    }

    /// A string's text, or any other value as it is written. Empty if it is absent or null.
    pub fn text(&self, names: Names) -> Cow<'a, str> {
        let value = self.get(names).unwrap_or_default();
        match value
            .strip_prefix('"')
            .and_then(|value| value.strip_suffix('"'))
        {
            Some(text) if !text.contains('\\') => text.trim().into(),
            Some(_) => serde_json::from_str::<String>(value)
                .map_or(value.into(), |text| text.trim().to_owned().into()),
            None => value.into(),
        }
    }

    pub fn inner(&self, names: Names) -> Option<Result<Self, Fault>> {
        self.get(names).map(Self::parse)
    }

    /// The objects in an array. There are none if the field is anything else.
    pub fn each_inner(&self, names: Names) -> impl Iterator<Item = Self> {
        let array = self
            .get(names)
            .and_then(|text| serde_json::from_str(text).ok());
        let values: Vec<&'a RawValue> = array.unwrap_or_default();
        values
            .into_iter()
            .filter_map(|value| Self::parse(value.get()).ok())
    }
}

/// Offers each object in turn, and never holds more than one.
pub fn each_object<'a>(
    text: &'a str,
    mut take: impl FnMut(Place, Result<Object<'a>, Fault>) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    let malformed = |error: serde_json::Error| FormatError::Json(error.to_string());
    if text.trim_start().starts_with('[') {
        let (mut parser, mut stopped) = (serde_json::Deserializer::from_str(text), None);
        let outcome = parser
            .deserialize_seq(Entries {
                take,
                stopped: &mut stopped,
            })
            .and_then(|()| parser.end());
        return outcome.map_err(|error| stopped.unwrap_or_else(|| malformed(error)));
    }
    let Err(error) = serde_json::from_str::<IgnoredAny>(text) else {
        return take(Place::Entry(1), Object::parse(text));
    };
    let mut lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty());
    let is_whole =
        |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
    if !lines.clone().take(2).any(|(_, line)| is_whole(line)) {
        return Err(malformed(error));
    }
    lines.try_for_each(|(number, line)| take(Place::Line(number), Object::parse(line)))
}

struct Entries<'s, F> {
    take: F,
    stopped: &'s mut Option<FormatError>,
}

impl<'a, F> Visitor<'a> for Entries<'_, F>
where
    F: FnMut(Place, Result<Object<'a>, Fault>) -> Result<(), FormatError>,
{
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<S: SeqAccess<'a>>(mut self, mut entries: S) -> Result<(), S::Error> {
        let mut number = 0;
        while let Some(entry) = entries.next_element::<&RawValue>()? {
            number += 1;
            (self.take)(Place::Entry(number), Object::parse(entry.get()))
                .map_err(|error| de::Error::custom(self.stopped.insert(error)))?;
        }
        Ok(())
    }
}
