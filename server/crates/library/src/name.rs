//! What a family is known by.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

/// Together, a name and a collection of this length fit an index entry in PostgreSQL.
const MAX_KEY_BYTES: usize = 1200;

/// A collection and a name, as they were written and as they are compared.
#[derive(Clone, Debug)]
pub struct Name {
    pub name: String,
    pub name_key: String,
    /// Empty if the upload named none.
    pub collection: String,
    pub collection_key: String,
    pub template: bool,
    /// Whether the upload asked for the family that is in no collection, rather than naming none.
    pub is_at_root: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum NameError {
    #[error("The family's {0} is longer than {MAX_KEY_BYTES} bytes. Shorten it.")]
    TooLong(&'static str),
    #[error("The family's {0} holds a NUL character. Remove it.")]
    Nul(&'static str),
}

impl Name {
    pub fn new(collection: String, name: String, template: bool) -> Result<Self, NameError> {
        Ok(Self {
            name_key: key("name", &name)?,
            collection_key: key("collection", &collection)?,
            name,
            collection,
            template,
            is_at_root: false,
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.collection.as_str() {
            "" => f.write_str(&self.name),
            collection => write!(f, "{collection}/{}", self.name),
        }
    }
}

fn key(part: &'static str, text: &str) -> Result<String, NameError> {
    let key = fold(text);
    if key.len() > MAX_KEY_BYTES {
        Err(NameError::TooLong(part))
    } else if key.contains('\0') {
        Err(NameError::Nul(part))
    } else {
        Ok(key)
    }
}

/// Ignores letter case, and whether accents are composed, as on Windows, or not, as on a Mac.
/// `ß` stays apart from `ss`, as it does in file names.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = text.nfd().flat_map(char::to_lowercase);
    // The one capital with two lower cases.
    let one_sigma = lower.map(|c| if c == 'ς' { 'σ' } else { c });
    one_sigma.nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name() {
        assert_eq!(fold("Flush DOOR"), fold("flush door"));
        assert_eq!(fold("ДВЕРЬ"), fold("дверь"));
        assert_eq!(fold("TU\u{308}R"), fold("Tür"));
        assert_eq!(fold("ΤΟΊΧΟΣ"), fold("τοίχος"));
    }

    #[test]
    fn different_names() {
        assert_ne!(fold("Tür"), fold("Tur"));
        assert_ne!(fold("Maße"), fold("Masse"));
    }
}
