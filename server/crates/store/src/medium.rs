//! What a member keeps its objects on. Work comes in batches, so that many small objects can
//! share a thread and a sync. Every call ends in bounded time.

mod disk;
mod folder;
mod remote;

use std::{ops::Range, sync::Arc, time::Duration};

use async_trait::async_trait;
use bytes::Bytes;

pub use disk::prepare;
pub use folder::create_folder;

use crate::{
    Checksum, Entry, Host, Key, Space, fault::Fault, identity::Identity, location::Location,
};

/// Where an object is written before it takes its name, and where a member is tested.
pub const STAGING: &str = "tmp";
/// Every object is under it.
const OBJECTS: &str = "v1";
pub const CHECK_TIMEOUT: Duration = Duration::from_secs(10);

/// A path on the member, and the bytes for it.
pub type Upload = (String, Bytes);
/// Each copy's bytes, or what is wrong with that copy.
pub type Copies = Vec<Result<Bytes, Fault>>;

/// An `Err` is a fault of the whole member. All but `peek`, `is_inside_member` and `claim` make
/// sure that the place is still this member's.
#[async_trait]
pub trait Medium: Send + Sync {
    /// Shows that the member is there.
    async fn inspect(&self) -> Result<Option<Space>, Fault>;

    async fn read(&self, wanted: Vec<Wanted>, cache: Cache) -> Result<Copies, Fault>;

    /// Returns once all are on disk.
    async fn write(&self, uploads: Vec<Upload>) -> Result<(), Fault>;

    /// Returns once all are gone for good.
    async fn remove(&self, paths: Vec<String>) -> Result<(), Fault>;

    async fn list(&self) -> Result<Vec<Entry>, Fault>;

    /// Deletes the temporary files that writes begun at least `age` ago left behind.
    async fn sweep(&self, age: Duration) -> Result<(), Fault>;

    /// Reads a file as it is, if there is one.
    async fn peek(&self, path: &str) -> Result<Option<Bytes>, Fault>;

    /// Whether a folder above this place is a member, of any library.
    async fn is_inside_member(&self) -> bool;

    /// Writes the identity.
    async fn claim(&self) -> Result<(), Fault>;
}

/// An object, or a range of it, that must hash to `checksum`.
#[derive(Clone)]
pub struct Wanted {
    pub key: Key,
    pub range: Option<Range<u64>>,
    pub checksum: Checksum,
    /// Where it is known.
    pub size_bytes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cache {
    Use,
    /// A copy in memory says nothing of the disk.
    Bypass,
}

pub fn connect(
    host: &Arc<dyn Host>,
    location: &Location,
    identity: Identity,
) -> Result<Box<dyn Medium>, Fault> {
    Ok(match location {
        Location::Folder(root) => Box::new(disk::Disk::new(host.clone(), root, identity)?),
        Location::Bucket(bucket) => Box::new(remote::Remote::new(host.clone(), bucket, identity)?),
    })
}

impl Wanted {
    pub fn whole(key: &Key, size_bytes: Option<u64>) -> Self {
        Self {
            key: key.clone(),
            range: None,
            checksum: key.checksum(),
            size_bytes,
        }
    }

    fn verify(&self, bytes: Bytes) -> Result<Bytes, Fault> {
        let is_good = Checksum::of(&bytes) == self.checksum;
        is_good.then_some(bytes).ok_or(Fault::Damaged)
    }
}

impl Space {
    /// A disk is never filled to the brim, as the catalog or the system may share it.
    pub(crate) fn room_bytes(self) -> u64 {
        const MOST_KEPT_FREE: u64 = 256 << 20;
        let kept_free = (self.total_bytes / 100).min(MOST_KEPT_FREE);
        self.free_bytes.saturating_sub(kept_free)
    }
}

fn total_bytes(uploads: &[Upload]) -> u64 {
    uploads.iter().map(|(_, bytes)| bytes.len() as u64).sum()
}
