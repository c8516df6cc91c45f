//! What a site's dashboard is sent. Times are the site's, which its reads set.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{alert::Alert, epc::Epc, item::ItemKind, site::Site};

/// A stream sends something at least this often, so a longer silence means that it is broken.
pub const HEARTBEAT_S: u64 = 2;

/// The `snapshot` event: first on every connection, and again after an edit to the site or for a
/// browser that fell behind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Snapshot {
    pub site: Site,
    #[serde(flatten)]
    pub state: Update,
    /// The newest open ones.
    pub alerts: Vec<Alert>,
}

/// The `update` event. An `alert` event is an [`Alert`] that was raised, acknowledged or cleared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Update {
    pub time: DateTime<Utc>,
    /// Every zone.
    pub zones: Vec<ZoneCount>,
    /// Every reader. An update in which none has news may leave them out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub readers: Option<Vec<ReaderHealth>>,
    /// Oldest first: the last hour in a snapshot, and in an update the minutes that changed.
    pub flow: Vec<Flow>,
    /// Oldest first: the latest in a snapshot, and in an update those since the last event.
    pub moves: Vec<Move>,
    /// How many earlier moves did not fit in this update.
    pub more_moves: u64,
    pub open_alerts: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ZoneCount {
    pub zone: String,
    /// Every tag whose zone this is.
    pub count: u32,
    /// Those of them that its antennas no longer hear.
    pub unheard: u32,
    pub open_alerts: u32,
    pub measurements: Vec<Gauge>,
}

/// A sensor's newest value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Gauge {
    pub metric: String,
    pub value: f64,
    pub time: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReaderHealth {
    pub name: String,
    pub last_heard: Option<DateTime<Utc>>,
    /// Set while its clock is wrong: how far it is ahead.
    pub clock_error_s: Option<i64>,
    pub antennas: Vec<AntennaHealth>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AntennaHealth {
    pub port: u16,
    /// None for one that is heard but not assigned.
    pub zone: Option<String>,
    pub last_heard: Option<DateTime<Utc>>,
    /// The learnt chance that a scan hears a tag in its zone.
    pub read_rate: Option<f32>,
}

/// The tags that came to the site, and that left it, in one minute.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Flow {
    pub minute: DateTime<Utc>,
    pub arrived: u32,
    pub left: u32,
}

/// An arrival has no `from`, and a departure no `to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Move {
    pub epc: Epc,
    pub kind: ItemKind,
    pub product: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub time: DateTime<Utc>,
}
