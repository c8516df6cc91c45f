//! The object that says whose member a folder is. Without it, an unmounted disk would look like
//! an empty member.

use serde::{Deserialize, Serialize};

use crate::{MemberRecord, member::Fault};

pub const KEY: &str = "member.json";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    version: u32,
    pub library: String,
    group: String,
    member: i64,
}

impl Identity {
    pub fn new(library: &str, record: &MemberRecord) -> Self {
        Self {
            version: VERSION,
            library: library.to_owned(),
            group: record.group.clone(),
            member: record.id.0,
        }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        /// The one field that every version has.
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let Versioned { version } = serde_json::from_slice(bytes).map_err(Fault::BadIdentity)?;
        if version > VERSION {
            return Err(Fault::Newer(version));
        }
        serde_json::from_slice(bytes).map_err(Fault::BadIdentity)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Fault> {
        serde_json::to_vec_pretty(self).map_err(Fault::BadIdentity)
    }

    pub fn check(&self, found: &Self) -> Result<(), Fault> {
        if found.library != self.library {
            Err(Fault::OtherLibrary)
        } else if found != self {
            Err(Fault::OtherMember {
                expected: self.member,
                found: found.member,
            })
        } else {
            Ok(())
        }
    }
}
