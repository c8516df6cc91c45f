//! The state of the storage groups, and what an admin may change.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StorageStatus {
    pub groups: Vec<GroupStatus>,
    pub scrub: ScrubStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupStatus {
    pub name: String,
    pub state: GroupState,
    /// How many members must have a write on disk before it is answered.
    pub quorum: u32,
    pub settings: GroupSettings,
    pub objects: u64,
    /// The size of one copy of every object.
    pub bytes: u64,
    /// How much more fits on every member that is up. Buckets have no limit but the capacity.
    pub free_bytes: Option<u64>,
    /// Objects of which no member has a good copy.
    pub lost: u64,
    /// Objects whose only good copies are on members that cannot be read now.
    pub unreachable: u64,
    /// Of its drain.
    pub progress: Option<Progress>,
    pub members: Vec<MemberStatus>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum GroupState {
    #[default]
    Healthy,
    /// It takes writes, but a member is down.
    Degraded,
    /// Too few members are up to take writes.
    NoQuorum,
    /// It has reached its capacity, or its disks are full.
    Full,
    Draining,
    /// It is empty, and can be removed.
    Drained,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct GroupSettings {
    /// By default half of the members, rounded up.
    pub quorum: Option<u32>,
    /// The most that the group may hold, counting each object once.
    pub capacity_bytes: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MemberStatus {
    /// Never given to another member.
    pub id: i64,
    /// Without its keys.
    pub url: String,
    pub state: MemberState,
    /// The kind of `error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<MemberFault>,
    /// Why the member is down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub objects: u64,
    /// How many of its group's objects the member lacks.
    pub missing: u64,
    pub bytes: u64,
    pub missing_bytes: u64,
    /// Of its disk. A bucket has neither.
    pub free_bytes: Option<u64>,
    pub total_bytes: Option<u64>,
    /// The same for members that share a file system.
    pub disk: Option<u64>,
    /// Whether the member itself is being drained, even if it is down.
    pub draining: bool,
    /// Whether it is drained or dead, and the other members have all that it has.
    pub removable: bool,
    /// Of its fill or its drain.
    pub progress: Option<Progress>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum MemberState {
    #[default]
    Active,
    Syncing,
    Down,
    Draining,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MemberFault {
    Unmounted,
    /// It holds another member, another library or a newer format.
    WrongIdentity,
    Full,
    ReadOnly,
    Hung,
    /// Its key is wrong, or lacks a permission.
    Denied,
    Failing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Progress {
    pub done_bytes: u64,
    pub total_bytes: u64,
    /// Unknown until the work has been seen to advance.
    pub left_s: Option<u64>,
}

/// The scrub that is running, or else the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScrubStatus {
    pub running: bool,
    #[serde(flatten)]
    pub counts: ScrubCounts,
    pub started_at: Option<DateTime<Utc>>,
    pub progress: Option<Progress>,
    /// The last scrub that ran to its end.
    pub last: Option<ScrubResult>,
    pub next_at: Option<DateTime<Utc>>,
    pub settings: ScrubSettings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScrubCounts {
    /// Copies that were looked at.
    pub checked: u64,
    /// Copies that were damaged or gone, and were written again.
    pub repaired: u64,
    /// Objects of which no good copy was found.
    pub lost: u64,
    /// Copies that were not looked at, as their member was down.
    pub skipped: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScrubResult {
    pub started_at: DateTime<Utc>,
    pub ended_at: DateTime<Utc>,
    #[serde(flatten)]
    pub counts: ScrubCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ScrubSettings {
    /// From the end of one scrub to the start of the next. 0 is only on demand.
    pub every_days: u32,
    /// The most that is read from each member.
    pub megabytes_per_second: u32,
}

impl Default for ScrubSettings {
    fn default() -> Self {
        Self {
            every_days: 30,
            megabytes_per_second: 50,
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewGroup {
    pub name: String,
    /// URLs, which may hold keys.
    pub members: Vec<String>,
    pub quorum: Option<u32>,
    pub capacity_bytes: Option<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct MemberUrl {
    /// It may hold keys.
    pub url: String,
}

impl fmt::Debug for NewGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut group = f.debug_struct("NewGroup");
        group.field("name", &self.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for MemberUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemberUrl").finish_non_exhaustive()
    }
}
