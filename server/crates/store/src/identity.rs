//! What a member says of itself. Without that, an unmounted disk would look like an empty member.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{Checksum, MemberId, fault::Fault};

pub const KEY: &str = "member.json";
pub const OUTLINE_KEY: &str = "layout.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    version: u32,
    pub library: String,
    pub group: String,
    pub member: i64,
    /// Tells a damaged identity from another member's.
    check: String,
}

/// What a recovery must know to tell whether it was given everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The layout's version.
    pub layout: i64,
    pub groups: Vec<String>,
    /// The member has never yet had all of its group's objects.
    pub filling: bool,
    /// A second copy, for a recovery that finds the first damaged.
    pub identity: Option<Identity>,
}

impl Identity {
    pub fn new(library: &str, group: &str, member: MemberId) -> Self {
        let check = Checksum::of(format!("{library}/{group}/{}", member.0).as_bytes());
        Self {
            version: VERSION,
            library: library.to_owned(),
            group: group.to_owned(),
            member: member.0,
            check: format!("{:.16}", check.to_string()),
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        /// The one field that every version has.
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let Versioned { version } = serde_json::from_slice(bytes).or(Err(Fault::BadIdentity))?;
        if version > VERSION {
            return Err(Fault::Newer(version));
        }
        let found: Self = serde_json::from_slice(bytes).or(Err(Fault::BadIdentity))?;
        let is_whole = found == Self::new(&found.library, &found.group, MemberId(found.member));
        is_whole.then_some(found).ok_or(Fault::BadIdentity)
    }

    /// Fails unless `bytes` are this identity.
    pub fn check(&self, bytes: &[u8]) -> Result<(), Fault> {
        let found = Self::parse(bytes)?;
        if found.library != self.library {
            Err(Fault::OtherLibrary)
        } else if found != *self {
            Err(Fault::OtherMember {
                expected: self.member,
                found: found.member,
            })
        } else {
            Ok(())
        }
    }
}

pub fn to_json(note: &impl Serialize) -> Bytes {
    let json = serde_json::to_vec_pretty(note);
    json.expect("text and numbers are always JSON").into()
}
