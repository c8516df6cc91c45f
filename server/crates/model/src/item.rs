//! What tags are on, and what is known of each.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{alert::Alert, epc::Epc, network::FarSite};

pub const ITEMS_PER_PAGE: u32 = 100;
pub const MAX_PAGE: u32 = 1_000;

/// Items go in cases, and cases on pallets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    #[default]
    Item,
    Case,
    Pallet,
}

impl ItemKind {
    pub fn container(self) -> Option<Self> {
        match self {
            Self::Item => Some(Self::Case),
            Self::Case => Some(Self::Pallet),
            Self::Pallet => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Item => "item",
            Self::Case => "case",
            Self::Pallet => "pallet",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Presence {
    Present,
    /// Its zone's antennas work, and no longer hear it. It keeps that zone until it is heard again.
    Unheard,
    /// It went out by an exit.
    Left,
}

/// A tag that is on the item list, or has been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Item {
    pub epc: Epc,
    pub uri: Option<String>,
    pub kind: ItemKind,
    pub product: Option<String>,
    pub class: Option<String>,
    /// The site that last heard it. With `presence`, none if it has never been read.
    pub site: Option<String>,
    pub presence: Option<Presence>,
    pub zone: Option<String>,
    pub zone_confidence: Option<f32>,
    /// When it came into that zone, or left.
    pub since: Option<DateTime<Utc>>,
    pub container: Option<Epc>,
    /// Of that container, or of its being in none.
    pub container_confidence: Option<f32>,
    pub last_seen: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct ItemFilter {
    /// Part of an EPC, a URI or a product's name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    pub site: Option<String>,
    pub zone: Option<String>,
    /// From 1.
    pub page: Option<u32>,
}

/// One page: pallets, then cases, then items, each by EPC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Items {
    pub items: Vec<Item>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ItemDetail {
    #[serde(flatten)]
    pub item: Item,
    /// The library's family and type that the item list names.
    pub family: Option<String>,
    pub type_name: Option<String>,
    /// Each likeliest first.
    pub zones: Vec<Chance>,
    pub containers: Vec<Chance>,
    /// Where and when the reads told its container from every other.
    pub proven_in: Option<String>,
    pub proven_at: Option<DateTime<Utc>>,
    /// Its container, and that one's.
    pub within: Vec<Item>,
    /// The first page of what it holds.
    pub contents: Items,
    /// The latest, oldest first.
    pub stays: Vec<Stay>,
    pub exposures: Vec<Exposure>,
    pub rules: Vec<RuleProgress>,
    /// The latest, newest first.
    pub alerts: Vec<Alert>,
    /// The sites of the other servers that know it.
    pub far_sites: Vec<FarSite>,
    /// What this answer lacks.
    pub warnings: Vec<String>,
}

/// A zone or a container, and the chance that a tag is in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Chance {
    pub name: String,
    pub chance: f32,
}

/// A tag's time in one zone and one container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Stay {
    pub site: String,
    pub zone: String,
    pub container: Option<Epc>,
    pub entered_at: DateTime<Utc>,
    pub left_at: Option<DateTime<Utc>>,
}

/// One metric of the zones that a tag was in, and the tightest limits that rules set for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Exposure {
    pub metric: String,
    pub above: Option<f64>,
    pub below: Option<f64>,
    /// Oldest first. A long history is thinned, and keeps its extremes.
    pub points: Vec<Point>,
    pub until: DateTime<Utc>,
}

/// It holds until the next. A zone with no sensor gives no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Point {
    pub time: DateTime<Utc>,
    pub value: Option<f64>,
}

/// A rule whose time is running, or has run, for one tag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RuleProgress {
    pub rule: String,
    pub rule_name: String,
    pub elapsed_s: f64,
    pub limit_s: f64,
    pub running: bool,
}
