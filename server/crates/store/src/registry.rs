//! What the store must remember between runs and share between nodes, and does not keep itself.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use model::storage::{GroupSettings, ScrubCounts, ScrubSettings};

use crate::{Key, Object, Placement};

pub type RegistryError = Arc<dyn std::error::Error + Send + Sync>;
type Result<T> = std::result::Result<T, RegistryError>;

/// The durable record of groups, of the objects in each, and of the copies that members lack.
///
/// A method that takes the layout's `version` does nothing, and says so, if that has changed.
#[async_trait]
pub trait Registry: Send + Sync {
    /// The id that tells this library's members from another's. The first proposal stands.
    async fn library_id(&self, proposal: &str) -> Result<String>;

    async fn layout(&self) -> Result<LayoutRecord>;

    async fn new_member_id(&self) -> Result<MemberId>;

    /// Makes all of `changes`, or none.
    async fn change(&self, version: i64, changes: &[Change]) -> Result<Changed>;

    /// `None` unless the member is draining.
    async fn drain(&self, member: MemberId) -> Result<Option<DrainRecord>>;

    async fn save_drain(&self, version: i64, member: MemberId, to: &DrainRecord) -> Result<bool>;

    /// Records objects that are about to be written, so that clean-up finds them after a crash.
    async fn add_pending(&self, version: i64, group: &str, objects: &[Object]) -> Result<bool>;

    /// Gives pending objects to another group.
    async fn redirect(&self, version: i64, group: &str, keys: &[Key]) -> Result<bool>;

    /// Notes that these objects are about to have copies outside their group.
    async fn roam(&self, keys: &[Key]) -> Result<()>;

    /// Gives those of `keys` that are still live in `from` to the group that now holds them.
    async fn move_objects(&self, from: &str, keys: &[Key], to: &Placement) -> Result<()>;

    /// `None` unless the object is live.
    async fn group_of(&self, key: &Key) -> Result<Option<String>>;

    /// Up to `limit` of a group's live objects, in order of key, starting after `after`.
    async fn objects(&self, group: &str, after: Option<&Key>, limit: u32) -> Result<Vec<Entry>>;

    async fn tally(&self, group: &str) -> Result<Tally>;

    /// Queues repairs of those of `keys` that are live in the member's group, and gives the ones
    /// that were not queued before.
    async fn note_missing(&self, member: MemberId, keys: &[Key]) -> Result<Vec<Key>>;

    async fn clear_missing(&self, member: MemberId, keys: &[Key]) -> Result<()>;

    /// As [`Registry::objects`], for those that every one of `members` lacks. It is quickest if
    /// the first member lacks the fewest.
    async fn missing(
        &self,
        members: &[MemberId],
        after: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Entry>>;

    async fn tally_missing(&self, members: &[MemberId]) -> Result<Tally>;

    /// Drops those of `keys` that are void, and records and gives each copy that they may have.
    async fn forget(&self, keys: &[Key]) -> Result<Vec<(MemberId, Key)>>;

    /// Up to `limit` copies of forgotten objects that were never deleted, or only once and at
    /// least `age` ago. They come in falling order of key, starting below `before`.
    async fn strays(
        &self,
        member: MemberId,
        age: Duration,
        before: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Key>>;

    /// Notes a deletion. The second takes a copy off the record.
    async fn note_deleted(&self, member: MemberId, keys: &[Key]) -> Result<()>;

    async fn scrubs(&self) -> Result<Scrubs>;

    async fn set_scrub(&self, settings: ScrubSettings) -> Result<()>;

    /// Takes the place of a scrub that is running.
    async fn start_scrub(&self) -> Result<()>;

    async fn stop_scrub(&self) -> Result<()>;

    /// Tells whether that scrub was still running.
    async fn save_scrub(&self, scrub: &ScrubRecord, has_ended: bool) -> Result<bool>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId(pub i64);

#[derive(Clone)]
pub struct LayoutRecord {
    /// Rises with every change.
    pub version: i64,
    /// The oldest first.
    pub groups: Vec<GroupRecord>,
}

#[derive(Clone)]
pub struct GroupRecord {
    pub name: String,
    pub settings: GroupSettings,
    /// If the group is draining, what it held at the start.
    pub drain_bytes: Option<u64>,
    /// In order of id.
    pub members: Vec<MemberRecord>,
}

#[derive(Clone)]
pub struct MemberRecord {
    pub id: MemberId,
    /// A URL with its keys, or a path relative to the data folder.
    pub location: String,
    pub is_draining: bool,
}

pub enum Change {
    AddGroup(String),
    SetGroup(String, GroupSettings),
    DrainGroup(String, bool),
    /// Refused while the group has live objects, but for those that all of `unless_lacked_by`
    /// lack. Those go to `heir` as lost.
    RemoveGroup {
        name: String,
        heir: String,
        unless_lacked_by: Option<Vec<MemberId>>,
    },
    /// The member starts by lacking every object of its group.
    AddMember {
        group: String,
        id: MemberId,
        location: String,
    },
    Relocate(MemberId, String),
    /// This and a removal start the group's other drains again, as they relied on the member.
    DrainMember(MemberId, bool),
    /// Refused if the member may hold an object that all of `keepers` lack.
    RemoveMember {
        id: MemberId,
        keepers: Option<Vec<MemberId>>,
        /// Whether its copies of what the keepers lack were found to be bad just now. If not, one
        /// that is on record as bad may only have failed a read, so it counts as the last.
        was_read: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Changed {
    Done,
    Stale,
    /// Refused, as so many objects would be left with no copy.
    LastCopies(u64),
}

/// How far the copies that outlast a draining member have been verified.
#[derive(Clone, Debug, Default)]
pub struct DrainRecord {
    pub after: Option<Key>,
    pub done_bytes: u64,
    pub has_ended: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Key,
    pub size_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub objects: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Scrubs {
    pub settings: ScrubSettings,
    pub running: Option<ScrubRecord>,
    /// The last to have run to its end.
    pub last: Option<ScrubRecord>,
    pub next_at: Option<DateTime<Utc>>,
    pub is_due: bool,
    /// Since the time from which the schedule counts.
    pub waited: Duration,
}

#[derive(Clone, Debug)]
pub struct ScrubRecord {
    pub id: i64,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    /// Groups are scrubbed in order of name. This one has been up to `after`.
    pub group: String,
    pub after: Option<Key>,
    pub counts: ScrubCounts,
    pub done: Tally,
    pub total: Tally,
}
