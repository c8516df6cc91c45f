//! As much of a stored family as the index takes, borrowed from its pack's text.

use std::borrow::Cow;

use serde::{Deserialize, de::IgnoredAny};

#[derive(Deserialize)]
pub struct Family<'a> {
    pub name: String,
    pub collection: String,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub template: bool,
    pub category: Option<String>,
    pub omniclass: Option<String>,
    pub host: Option<String>,
    pub revit_version: Option<i64>,
    #[serde(borrow)]
    pub types: Vec<Type<'a>>,
    pub thumbnail: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Type<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub parameters: Vec<Parameter<'a>>,
}

/// A pack leaves out a unit or GUID where there is none.
#[derive(Deserialize)]
pub struct Parameter<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
    #[serde(borrow)]
    pub value: Cow<'a, str>,
    #[serde(borrow, default)]
    pub unit: Cow<'a, str>,
    pub number: Option<f64>,
    #[serde(borrow, default)]
    pub guid: Cow<'a, str>,
}
