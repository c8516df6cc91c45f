//! Objects and their names.

use std::{cmp::Ordering, fmt, str::FromStr};

use bytes::Bytes;

/// Bytes, and the key that they are stored under.
#[derive(Clone, Debug)]
pub struct Object {
    pub key: Key,
    pub bytes: Bytes,
}

/// An object's path on a member: `FOLDER/NUMBER-CHECKSUM[.EXTENSION]`.
///
/// The checksum lets any copy be verified with no catalog. The number belongs to one attempt to
/// write, so a deleted key never comes back, and a deletion that runs late can do no harm.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    path: String,
    checksum: Checksum,
}

/// A BLAKE3 hash. As text it is lower-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Checksum(blake3::Hash);

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0:?} does not hold a BLAKE3 checksum.")]
pub struct KeyError(String);

impl Key {
    /// `extension` is empty or starts with a dot. Keys of one folder sort by `number`.
    pub fn new(folder: &str, number: i64, checksum: Checksum, extension: &str) -> Self {
        let path = format!("{folder}/{number:016}-{checksum}{extension}");
        Self { path, checksum }
    }

    pub fn as_str(&self) -> &str {
        &self.path
    }

    pub fn checksum(&self) -> Checksum {
        self.checksum
    }

    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').unwrap_or_default().0
    }

    /// 0 for a key that was not made by [`Key::new`].
    pub fn number(&self) -> i64 {
        let (number, _) = self.name().split_once('-').unwrap_or_default();
        number.parse().unwrap_or_default()
    }

    /// With its dot, or empty.
    pub fn extension(&self) -> &str {
        let name = self.name();
        name.find('.').map_or("", |dot| &name[dot..])
    }

    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl FromStr for Key {
    type Err = KeyError;

    fn from_str(path: &str) -> Result<Self, KeyError> {
        let (_, tail) = path.rsplit_once('-').unwrap_or_default();
        let hex = tail.split_once('.').map_or(tail, |(hex, _)| hex);
        Ok(Self {
            checksum: hex.parse().map_err(|_| KeyError(path.to_owned()))?,
            path: path.to_owned(),
        })
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        self.path.cmp(&other.path)
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

impl Checksum {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes))
    }
}

impl FromStr for Checksum {
    type Err = KeyError;

    fn from_str(hex: &str) -> Result<Self, KeyError> {
        hex.parse().map(Self).map_err(|_| KeyError(hex.to_owned()))
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_checksum_back() {
        for extension in ["", ".jsonl.zst"] {
            let key = Key::new("v1/two-words", 7, Checksum::of(b"door"), extension);
            assert_eq!(key.as_str().parse::<Key>().unwrap(), key);
        }
    }

    #[test]
    fn a_path_with_no_checksum_is_no_key() {
        for path in ["", "member.json", "v1/packs/7-abc.jsonl.zst"] {
            assert!(path.parse::<Key>().is_err(), "{path}");
        }
    }
}
