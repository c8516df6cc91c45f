//! Groups of mirrored object stores.
//!
//! Objects are immutable and carry their checksum in their key. The store moves bytes and judges
//! its members' health; which objects exist is the caller's record, reached through [`Registry`].

mod bucket;
mod disk;
mod group;
mod identity;
mod key;
mod location;
mod member;
mod open;
mod registry;
mod resync;
mod status;

use std::sync::Arc;

pub use bucket::{Bucket, BucketError};
pub use disk::create_folder;
pub use group::{Group, Slice};
pub use key::{Checksum, Key, KeyError, Object};
pub use open::OpenError;
pub use registry::{Counts, MemberId, MemberRecord, Registry, RegistryError};

/// Every group of one library.
#[derive(Clone)]
pub struct Store {
    groups: Arc<[Group]>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "Storage cannot take writes: too few members of group {group} are up ({causes}). \
         Bring one back and try again."
    )]
    NoQuorum { group: String, causes: String },
    #[error("No member has a good copy of {key} ({causes}). Check the members' disks.")]
    NoGoodCopy { key: Key, causes: String },
    #[error("There is no storage group called {0}.")]
    UnknownGroup(String),
    #[error("The record of storage members failed: {0}")]
    Registry(#[from] RegistryError),
}

impl Store {
    pub fn group(&self, name: &str) -> Result<&Group, Error> {
        let found = self.groups.iter().find(|group| group.name() == name);
        found.ok_or_else(|| Error::UnknownGroup(name.to_owned()))
    }

    /// The first group that has a quorum of its members up.
    pub async fn writable_group(&self) -> Result<&Group, Error> {
        let mut refusal = Error::UnknownGroup(open::FIRST_GROUP.to_owned());
        for group in self.groups.iter() {
            match group.check_quorum().await {
                Ok(()) => return Ok(group),
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }

    pub async fn is_writable(&self) -> bool {
        self.writable_group().await.is_ok()
    }

    /// Deletes the temporary files that writes begun at least `age` ago left behind.
    pub async fn sweep(&self, age: std::time::Duration) {
        for member in self.groups.iter().flat_map(|group| &group.members) {
            member.sweep(age).await;
        }
    }
}
