//! A family's JSON as people and scripts write it, borrowed from the text and not yet checked.

use std::{borrow::Cow, fmt, marker::PhantomData};

use model::family::Picture;
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use super::any_case::AnyCase;
use crate::limits::{MAX_TYPES, MAX_VALUES};

/// Other fields, such as the `id`, `revision` and `warnings` of a download, are passed over.
#[derive(Default, Deserialize)]
#[serde(
    default,
    bound(deserialize = "'de: 'a"),
    expecting = "a family as an object"
)]
pub struct Family<'a> {
    pub name: Scalar<'a>,
    pub collection: Scalar<'a>,
    pub tags: Option<&'a RawValue>,
    pub template: Scalar<'a>,
    pub category: Scalar<'a>,
    pub omniclass: Scalar<'a>,
    pub host: Scalar<'a>,
    #[serde(alias = "revitversion")]
    pub revit_version: Scalar<'a>,
    pub types: Option<List<Type<'a>>>,
    pub thumbnail: Option<&'a RawValue>,
}

impl Family<'_> {
    pub fn picture(&self) -> Option<serde_json::Result<Picture>> {
        self.thumbnail.map(Picture::deserialize)
    }
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    bound(deserialize = "'de: 'a"),
    expecting = "a type as an object"
)]
pub struct Type<'a> {
    pub name: Scalar<'a>,
    pub parameters: Option<List<Parameter<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    bound(deserialize = "'de: 'a"),
    expecting = "a parameter as an object"
)]
pub struct Parameter<'a> {
    pub name: Scalar<'a>,
    pub kind: Scalar<'a>,
    pub value: Scalar<'a>,
    #[serde(alias = "units")]
    pub unit: Scalar<'a>,
    pub number: Scalar<'a>,
    pub guid: Scalar<'a>,
    pub inherited: Scalar<'a>,
}

/// A string, number, boolean or null. A number keeps its spelling, so that model `1.10` is not
/// `1.1`.
#[derive(Default)]
pub enum Scalar<'a> {
    #[default]
    Absent,
    Null,
    Boolean(&'a str),
    Number(&'a str),
    String(Cow<'a, str>),
}

impl Scalar<'_> {
    /// The trimmed text, unless there is none.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Absent | Self::Null => None,
            Self::Boolean(text) | Self::Number(text) => Some(text),
            Self::String(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        Ok(match raw.as_bytes() {
            [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => {
                Self::String(raw[1..raw.len() - 1].into())
            }
            [b'"', ..] => Self::String(Cow::Owned(
                serde_json::from_str(raw).map_err(|_| de::Error::custom("a broken \\u escape"))?,
            )),
            [b'[' | b'{', ..] => {
                return Err(de::Error::custom(
                    "a list or an object where text or a number belongs",
                ));
            }
            b"null" => Self::Null,
            b"true" | b"false" => Self::Boolean(raw),
            _ => Self::Number(raw),
        })
    }
}

/// An array that stops being read once it holds more than any family may.
pub struct List<T>(pub Vec<T>);

pub trait Counted {
    /// How many types and values this is.
    fn count(&self) -> usize;
}

impl Counted for Type<'_> {
    fn count(&self) -> usize {
        1 + self.parameters.as_ref().map_or(0, |list| list.0.len())
    }
}

impl Counted for Parameter<'_> {
    fn count(&self) -> usize {
        1
    }
}

impl<'de, T: Deserialize<'de> + Counted> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Counted> de::Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list in square brackets")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let (mut list, mut count) = (Vec::new(), 0);
        while let Some(AnyCase(item)) = items.next_element::<AnyCase<T>>()? {
            count += item.count();
            if count > MAX_TYPES + MAX_VALUES {
                return Err(de::Error::custom(format_args!(
                    "it passes the limit of {MAX_TYPES} types and {MAX_VALUES} values"
                )));
            }
            list.push(item);
        }
        Ok(List(list))
    }
}
