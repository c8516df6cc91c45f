//! A family as Tallyard stores and returns it.

use std::{fmt, num::ParseIntError, str::FromStr};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::kind::Kind;

/// One revision of a family, with its place in the library. It can be imported again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StoredFamily {
    pub id: FamilyId,
    pub revision: u32,
    pub latest_revision: u32,
    pub retired: bool,
    /// The Revit file, unless the family came as JSON.
    pub original: Option<StoredFile>,
    /// The type catalog, if the family has one.
    pub catalog: Option<StoredFile>,
    #[serde(flatten)]
    pub family: Family,
}

/// A file that is kept as it was uploaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StoredFile {
    /// The file's name, without its folder.
    pub name: String,
    pub size_bytes: u64,
    /// The BLAKE3 hash of its bytes, in hex.
    pub blake3: String,
}

/// What a family's files say, whichever format they came in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Family {
    pub name: String,
    /// Folder names joined by `/`. Empty when the family is in no collection.
    #[serde(default)]
    pub collection: String,
    /// In lower case, and in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// A template is distinct from a family of the same name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub template: bool,
    /// In English where the name is known, else as saved.
    pub category: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omniclass: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    pub revit_version: Option<u16>,
    /// What could not be read, or was read with doubt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// No two have the same name.
    pub types: Vec<FamilyType>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thumbnail: Option<Picture>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FamilyType {
    pub name: String,
    /// No two have the same name.
    pub parameters: Vec<Parameter>,
}

pub const REVIT_VERSIONS: std::ops::RangeInclusive<u16> = 2000..=2099;

/// One parameter's value in one type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Parameter {
    /// As saved, in the language of the Revit that saved it.
    pub name: String,
    pub kind: Kind,
    /// The text as saved.
    pub value: String,
    /// The unit that `value` is written in, where the file names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// `value` in SI units: finite, and present only for a numeric kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<f64>,
    /// A shared parameter's GUID, in lower case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guid: Option<String>,
    /// The type catalog does not set this value, and it comes from a type of another name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub inherited: bool,
}

impl Parameter {
    /// With its unit. A value that does not end in a digit has that in it, in whatever spelling.
    pub fn as_saved(&self) -> String {
        match &self.unit {
            Some(unit) if self.value.ends_with(|c: char| c.is_ascii_digit()) => {
                format!("{} {unit}", self.value)
            }
            _ => self.value.clone(),
        }
    }

    /// The material that this value names, if it names one.
    pub fn material(&self) -> Option<&str> {
        (self.kind == Kind::Material && names_a_material(&self.value)).then_some(&self.value)
    }
}

/// Revit's placeholders, such as `<By Category>`, name no material.
pub fn names_a_material(value: &str) -> bool {
    let is_placeholder = value.starts_with(['<', '‹']) && value.ends_with(['>', '›']);
    !is_placeholder && !value.is_empty()
}

/// The sequence number of the record that created a family. It is a string on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
#[serde(into = "String", try_from = "String")]
pub struct FamilyId(pub i64);

impl fmt::Display for FamilyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for FamilyId {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl From<FamilyId> for String {
    fn from(id: FamilyId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for FamilyId {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// A PNG or JPEG image. It is base64 on the wire.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Picture(Vec<u8>);

impl Picture {
    pub const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
    pub const JPEG_SIGNATURE: &[u8] = b"\xff\xd8\xff";

    /// Refuses other formats, some of which can carry scripts.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        let known =
            bytes.starts_with(Self::PNG_SIGNATURE) || bytes.starts_with(Self::JPEG_SIGNATURE);
        known.then_some(Self(bytes))
    }

    pub fn media_type(&self) -> &'static str {
        if self.0.starts_with(Self::PNG_SIGNATURE) {
            "image/png"
        } else {
            "image/jpeg"
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Picture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        bytes
            .ok()
            .and_then(Self::new)
            .ok_or_else(|| de::Error::custom("a thumbnail must be a PNG or JPEG image in base64"))
    }
}
