//! Groups of mirrored object stores.
//!
//! Objects are immutable and carry their checksum in their key. The store moves bytes and judges
//! its members' health. Which members and objects exist is the caller's record, reached through
//! [`Registry`]; files, time and tasks are reached through [`Host`].
//!
//! No copy of a live object is ever deleted, and a deleted key never comes back. So a write or a
//! deletion that was given up on, and lands much later, can do no harm.

mod admit;
mod bucket;
mod choose;
mod copy;
mod delete;
mod drain;
mod error;
mod fault;
mod groups;
mod host;
mod identity;
mod key;
mod layout;
mod location;
mod medium;
mod member;
mod members;
mod open;
mod progress;
mod read;
mod recover;
mod registry;
mod resync;
mod scrub;
mod sharing;
mod status;
mod verify;
mod write;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicU64},
};

use parking_lot::Mutex;

pub use bucket::{Bucket, BucketError};
pub use error::{Error, OpenError};
pub use host::{Files, FolderEntry, Host, Job, Os, Space};
pub use key::{Checksum, Key, KeyError, Object};
pub use location::shown;
pub use medium::create_folder;
pub use read::Slice;
pub use recover::{Found, Inventory};
pub use registry::{
    Change, Changed, DrainRecord, Entry, GroupRecord, LayoutRecord, MemberId, MemberRecord,
    Registry, RegistryError, ScrubRecord, Scrubs, Tally,
};
pub use write::Placement;

/// Every group of one library.
#[derive(Clone)]
pub struct Store {
    host: Arc<dyn Host>,
    registry: Arc<dyn Registry>,
    shared: Arc<Shared>,
}

impl Store {
    /// The same store, reaching the same record by another way, such as one that a lease guards.
    pub fn through(&self, registry: Arc<dyn Registry>) -> Self {
        Self {
            registry,
            ..self.clone()
        }
    }
}

struct Shared {
    library: String,
    data: PathBuf,
    layout: Mutex<Arc<layout::Layout>>,
    /// Held while an admin's step is checked and made.
    changing: tokio::sync::Mutex<()>,
    /// Counts writes, so that groups can take them in turn.
    turns: AtomicU64,
    /// Rises whenever a fill or a drain gets further.
    advances: AtomicU64,
    meters: Mutex<progress::Meters>,
}
