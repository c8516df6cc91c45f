//! Acting on many families at once.

use serde::{Deserialize, Serialize};

use crate::family::FamilyId;

pub const MAX_SELECTED: usize = 10_000;
pub const MAX_TAGS: usize = 20;
pub const MAX_TAG_CHARS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FamilyIds {
    pub ids: Vec<FamilyId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SelectionChange {
    pub ids: Vec<FamilyId>,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    Tag {
        tags: Vec<String>,
    },
    Untag {
        tags: Vec<String>,
    },
    /// The empty collection is none.
    Move {
        collection: String,
    },
    Retire,
    Restore,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SelectionOutcome {
    pub changed: u64,
    /// Those that were so already.
    pub unchanged: u64,
    pub refused: Vec<Refused>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Refused {
    pub id: FamilyId,
    pub reason: String,
}

/// Tags as they are kept: in lower case, in order, and each once. Commas part them.
pub fn tags<'a>(typed: impl IntoIterator<Item = &'a str>) -> Result<Vec<String>, String> {
    let mut tags = Vec::new();
    for tag in typed.into_iter().flat_map(|text| text.split([',', '，'])) {
        let words = tag.split(|c: char| c.is_whitespace() || c.is_control());
        let tag = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
        let tag = tag.to_lowercase();
        if tag.chars().count() > MAX_TAG_CHARS {
            return Err(format!(
                "The tag \"{tag:.20}…\" is longer than {MAX_TAG_CHARS} characters."
            ));
        }
        if !tag.is_empty() && !tags.contains(&tag) {
            tags.push(tag);
        }
        if tags.len() > MAX_TAGS {
            return Err(format!("A family has at most {MAX_TAGS} tags."));
        }
    }
    tags.sort();
    Ok(tags)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_tag_agree() {
        let typed = ["Project  X,approved，门", " APPROVED\n", ","];
        assert_eq!(tags(typed).unwrap(), ["approved", "project x", "门"]);
    }
}
