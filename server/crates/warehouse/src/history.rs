//! What outlasts a site's log: its reads, measurements, stays, sightings and handlings.
//!
//! Each is a set of sorted rows. The newest are `recent`, in memory. The rest are in `parts`, which
//! may overlap and repeat each other, and `merge` reads them back in order, each row once.

mod maintain;
mod merge;
mod parts;
mod recent;

use std::{cmp::Ordering, sync::Arc};

use model::epc::Epc;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use track::{Handling, Millis, TagState};

pub use self::{
    merge::{Merge, Source},
    parts::extent,
    recent::Recent,
};

/// Reads this far apart in time go to separate parts. Otherwise one reader with a wrong clock would
/// make every part overlap every other.
const APART_MS: u64 = 3_600_000;

pub trait Row: Clone + Serialize + DeserializeOwned + Send + 'static {
    /// Its name in the catalog and in objects' keys.
    const HISTORY: &'static str;
    /// A look-up decodes a whole part.
    const PART_ROWS: usize = 16_384;

    /// Rows that are equal in it are one row.
    fn order(&self, other: &Self) -> Ordering;

    fn time(&self) -> Millis;

    fn among(recent: &Recent) -> &[Self];

    fn is_far_from(&self, _next: &Self) -> bool {
        false
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReadRow {
    pub time: Millis,
    pub epc: Epc,
    pub reader: Arc<str>,
    pub port: u16,
    pub rssi_dbm: Option<f32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ValueRow {
    pub zone: Arc<str>,
    pub metric: Arc<str>,
    pub time: Millis,
    pub value: f64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StayRow {
    pub epc: Epc,
    pub entered_at: Millis,
    pub left_at: Option<Millis>,
    pub zone: Arc<str>,
    pub container: Option<Epc>,
}

/// When a site last had a tag. It is stored once the engine forgets the tag.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sighting {
    pub epc: Epc,
    pub last_seen: Millis,
    /// When it came into its zone, or left.
    pub since: Millis,
    pub site: Arc<str>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HandlingRow {
    pub handling: Handling,
    /// When the entry that settled it reached the server.
    pub recorded: Millis,
}

impl Row for HandlingRow {
    const HISTORY: &'static str = "handlings";

    fn order(&self, other: &Self) -> Ordering {
        self.handling.cmp(&other.handling)
    }

    fn time(&self) -> Millis {
        self.handling.time
    }

    fn among(recent: &Recent) -> &[Self] {
        &recent.handlings
    }
}

impl Row for ReadRow {
    const HISTORY: &'static str = "reads";
    const PART_ROWS: usize = 65_536;

    fn order(&self, other: &Self) -> Ordering {
        let [own, other] = [self, other].map(|row| (row.time, &row.epc, &row.reader, row.port));
        own.cmp(&other)
    }

    fn time(&self) -> Millis {
        self.time
    }

    fn among(recent: &Recent) -> &[Self] {
        &recent.reads
    }

    fn is_far_from(&self, next: &Self) -> bool {
        self.time.abs_diff(next.time) > APART_MS
    }
}

impl Row for ValueRow {
    const HISTORY: &'static str = "measurements";

    fn order(&self, other: &Self) -> Ordering {
        let [own_key, other_key] = [self, other].map(|row| (&row.zone, &row.metric, row.time));
        let by_key = own_key.cmp(&other_key);
        by_key.then(self.value.total_cmp(&other.value))
    }

    fn time(&self) -> Millis {
        self.time
    }

    fn among(recent: &Recent) -> &[Self] {
        &recent.values
    }
}

impl Row for StayRow {
    const HISTORY: &'static str = "stays";

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn time(&self) -> Millis {
        self.entered_at
    }

    fn among(recent: &Recent) -> &[Self] {
        &recent.stays
    }
}

impl Row for Sighting {
    const HISTORY: &'static str = "sightings";

    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn time(&self) -> Millis {
        self.last_seen
    }

    fn among(recent: &Recent) -> &[Self] {
        &recent.sightings
    }
}

impl From<track::Stay> for StayRow {
    fn from(stay: track::Stay) -> Self {
        Self {
            epc: stay.epc,
            entered_at: stay.entered_at,
            left_at: stay.left_at,
            zone: stay.zone,
            container: stay.container,
        }
    }
}

impl Sighting {
    pub fn new(site: &Arc<str>, tag: &TagState) -> Self {
        Self {
            epc: tag.epc.clone(),
            last_seen: tag.last_seen,
            since: tag.since,
            site: site.clone(),
        }
    }
}
