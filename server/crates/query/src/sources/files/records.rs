//! Finds the records in JSON: one after another, in one array, or in an array that an object wraps.

use std::collections::BTreeMap;

use serde_json::{Deserializer, Map, Value, value::RawValue};

use super::Cause;

/// Of one file's columns. Records that each have other fields take far more room there than as text.
pub const MAX_BYTES: usize = 256 << 20;
/// Of its text. Parsed, it takes many times that.
const MAX_RECORD_BYTES: usize = 8_000_000;
const MAX_WRAPPERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Each object at the top is a record.
    Bare,
    /// The file is a whole table, so a lone object is more likely around its records than the only one.
    MaybeWrapped,
}

struct Records<'a> {
    all: Vec<&'a RawValue>,
    /// The other fields of the objects around them, the nearest first.
    shared: Vec<(String, &'a RawValue)>,
}

/// Gives each record as an object, with the size of its text. One that is not an object becomes the
/// field `value`.
pub fn each(
    bytes: &[u8],
    layout: Layout,
    mut take: impl FnMut(Value, usize) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let text = family::text::decode(bytes);
    let mut parts = Deserializer::from_str(&text).into_iter::<&RawValue>();
    let Some(first) = parts.next().transpose().map_err(malformed)? else {
        return Ok(());
    };
    let mut parts = parts.peekable();
    if layout == Layout::MaybeWrapped
        && parts.peek().is_none()
        && let Some(records) = unwrapped(first, MAX_WRAPPERS)
    {
        return records.give(&mut take);
    }
    for part in [Ok(first)].into_iter().chain(parts) {
        let part = part.map_err(malformed)?;
        let all = match part.get().starts_with('[') {
            true => serde_json::from_str(part.get()).map_err(malformed)?,
            false => vec![part],
        };
        let shared = Vec::new();
        Records { all, shared }.give(&mut take)?;
    }
    Ok(())
}

/// The only array of objects in an object, however deep within `levels`.
fn unwrapped(object: &RawValue, levels: usize) -> Option<Records<'_>> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(object.get()).ok()?;
    let (mut found, mut others) = (None, Vec::new());
    for (name, member) in members {
        let within = match member.get().as_bytes()[0] {
            b'[' => objects(member),
            b'{' if levels > 1 => unwrapped(member, levels - 1),
            _ => None,
        };
        match within {
            Some(_) if found.is_some() => return None,
            Some(records) => found = Some(records),
            None => others.push((name, member)),
        }
    }
    let mut records = found?;
    records.shared.extend(others);
    Some(records)
}

fn objects(array: &RawValue) -> Option<Records<'_>> {
    let all: Vec<&RawValue> = serde_json::from_str(array.get()).ok()?;
    let are_objects = !all.is_empty() && all.iter().all(|item| item.get().starts_with('{'));
    let shared = Vec::new();
    are_objects.then_some(Records { all, shared })
}

impl Records<'_> {
    fn give(self, take: &mut impl FnMut(Value, usize) -> Result<(), Cause>) -> Result<(), Cause> {
        let size = |(name, value): &(String, &RawValue)| name.len() + value.get().len();
        let shared_bytes: usize = self.shared.iter().map(size).sum();
        if shared_bytes.saturating_mul(self.all.len()) > MAX_BYTES {
            return Err(too_large());
        }
        for record in self.all {
            let bytes = record.get().len() + shared_bytes;
            if bytes > MAX_RECORD_BYTES {
                return Err(format!(
                    "A record is larger than the limit of {} MB. Save the rows as one array, or \
                     each on a line of its own.",
                    MAX_RECORD_BYTES / 1_000_000
                ));
            }
            let mut fields = match parsed(record)? {
                Value::Object(fields) => fields,
                other => Map::from_iter([("value".to_owned(), other)]),
            };
            for (name, value) in &self.shared {
                if !fields.contains_key(name) {
                    fields.insert(name.clone(), parsed(value)?);
                }
            }
            take(fields.into(), bytes)?;
        }
        Ok(())
    }
}

fn parsed(text: &RawValue) -> Result<Value, Cause> {
    serde_json::from_str(text.get()).map_err(malformed)
}

fn malformed(error: serde_json::Error) -> Cause {
    format!("The JSON is malformed: {error}.")
}

pub fn too_large() -> Cause {
    format!("Its columns pass the limit of {} MB.", MAX_BYTES >> 20)
}
