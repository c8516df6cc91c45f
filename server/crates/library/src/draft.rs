//! A family made ready for a pack. The costly work is done here, on the upload's own thread, so
//! that the one writer only has to put a name on it.

use bytes::Bytes;
use model::family::{Family, FamilyType, Picture};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use store::Checksum;

use crate::name::{Name, NameError};

const MAX_CONTENT_BYTES: usize = 128_000_000;

#[derive(Clone, Debug)]
pub struct Draft {
    pub name: Name,
    pub tags: Vec<String>,
    pub warnings: Vec<String>,
    pub type_count: u32,
    /// Equal for two families that differ only in name, collection, tags and warnings.
    pub checksum: Checksum,
    /// A JSON object with every other field of the family.
    content: Bytes,
}

#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(
        "The family's types and values come to more than {} MB. Split it into several families.",
        MAX_CONTENT_BYTES / 1_000_000
    )]
    TooLarge,
    #[error("The family cannot be written as JSON: {0}")]
    Json(#[from] serde_json::Error),
}

#[derive(Serialize)]
struct Label<'a> {
    name: &'a str,
    collection: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Content {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    template: bool,
    category: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omniclass: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    revit_version: Option<u16>,
    types: Vec<FamilyType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thumbnail: Option<Picture>,
}

impl Draft {
    pub fn new(family: Family) -> Result<Self, DraftError> {
        // With no `..`, a field that is added to `Family` cannot be left out of packs unnoticed.
        let Family {
            name,
            collection,
            tags,
            template,
            category,
            omniclass,
            host,
            revit_version,
            warnings,
            types,
            thumbnail,
        } = family;
        let name = Name::new(collection, name, template)?;
        let type_count = types.len() as u32;
        let content = serde_json::to_vec(&Content {
            template,
            category,
            omniclass,
            host,
            revit_version,
            types,
            thumbnail,
        })?;
        if content.len() > MAX_CONTENT_BYTES {
            return Err(DraftError::TooLarge);
        }
        Ok(Self {
            name,
            tags,
            warnings,
            type_count,
            checksum: Checksum::of(&content),
            content: content.into_boxed_slice().into(),
        })
    }

    /// The reverse of [`Draft::write_json`]. It parses no value, so the checksum is the first one
    /// whatever release wrote them.
    pub fn from_json(json: &str) -> Result<Self, DraftError> {
        #[derive(Deserialize)]
        struct Skimmed {
            name: String,
            collection: String,
            #[serde(default)]
            tags: Vec<String>,
            #[serde(default)]
            warnings: Vec<String>,
            #[serde(default)]
            template: bool,
            types: Vec<IgnoredAny>,
        }

        let family: Skimmed = serde_json::from_str(json)?;
        let label = Label {
            name: &family.name,
            collection: &family.collection,
            tags: &family.tags,
            warnings: &family.warnings,
        };
        let mut labelled = Vec::new();
        write_unclosed(&mut labelled, &label)?;
        let rest = json.as_bytes().get(labelled.len()..).unwrap_or_default();
        let content = [b"{", rest].concat();
        Ok(Self {
            name: Name::new(family.collection, family.name, family.template)?,
            tags: family.tags,
            warnings: family.warnings,
            type_count: family.types.len() as u32,
            checksum: Checksum::of(&content),
            content: content.into(),
        })
    }

    /// About the size of the family's JSON.
    pub fn size_bytes(&self) -> usize {
        self.content.len() + self.warnings.iter().map(String::len).sum::<usize>()
    }

    /// Appends the JSON of a [`Family`].
    pub fn write_json(&self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        let label = Label {
            name: &self.name.name,
            collection: &self.name.collection,
            tags: &self.tags,
            warnings: &self.warnings,
        };
        write_unclosed(out, &label)?;
        out.extend_from_slice(&self.content["{".len()..]);
        Ok(())
    }

    pub fn to_family(&self) -> serde_json::Result<Family> {
        let mut json = Vec::new();
        self.write_json(&mut json)?;
        serde_json::from_slice(&json)
    }
}

/// Appends a JSON object that has fields, with a comma for its closing brace so that more follow.
pub fn write_unclosed(out: &mut Vec<u8>, object: &impl Serialize) -> serde_json::Result<()> {
    serde_json::to_writer(&mut *out, object)?;
    out.pop();
    out.push(b',');
    Ok(())
}
