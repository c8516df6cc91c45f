//! What the store must remember between runs, and does not keep itself.

use std::sync::Arc;

use async_trait::async_trait;

use crate::Key;

/// The durable record of members, and of the copies that they lack.
#[async_trait]
pub trait Registry: Send + Sync {
    /// The id that tells this library's members from another's. The first proposal stands.
    async fn library_id(&self, proposal: &str) -> Result<String, RegistryError>;

    /// In order of id.
    async fn members(&self) -> Result<Vec<MemberRecord>, RegistryError>;

    /// Records all of `members`, or none if their group exists already.
    async fn add_group(&self, name: &str, members: &[MemberRecord]) -> Result<(), RegistryError>;

    /// Queues a repair. A key that is queued already, or is not in use, is ignored.
    async fn note_missing(&self, member: MemberId, key: &Key) -> Result<(), RegistryError>;

    /// Up to `limit` of the keys that `member` lacks, in order, starting after `after`.
    async fn missing(
        &self,
        member: MemberId,
        after: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Key>, RegistryError>;

    async fn clear_missing(&self, member: MemberId, keys: &[Key]) -> Result<(), RegistryError>;

    async fn counts(&self, member: MemberId) -> Result<Counts, RegistryError>;
}

pub type RegistryError = Arc<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct MemberRecord {
    pub id: MemberId,
    pub group: String,
    /// A URL, or a path relative to the data folder.
    pub location: String,
}

/// How many of its group's objects a member holds and lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counts {
    pub objects: u64,
    pub missing: u64,
}
