//! A warehouse's floor and antennas.

mod check;

use serde::{Deserialize, Serialize};

pub use self::check::check_id;
pub(crate) use self::check::check_label;

pub const MAX_SITES: usize = 256;
pub const MAX_ZONES: usize = 4_000;
pub const MAX_ANTENNAS: usize = 8_000;
/// Of a site's or a rule's id.
pub const MAX_ID_CHARS: usize = 64;
/// Of any other name.
pub const MAX_NAME_CHARS: usize = 200;
pub const MAX_METRES: f64 = 100_000.0;
pub const MAX_PERIOD_S: f64 = 86_400.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Site {
    pub id: String,
    pub name: String,
    pub zones: Vec<Zone>,
    pub antennas: Vec<Antenna>,
    /// The ids of the sites that its goods go on to.
    pub ships_to: Vec<String>,
}

/// What a site is shown as. It need not have a name.
pub fn title<'a>(id: &'a str, name: &'a str) -> &'a str {
    match name.trim() {
        "" => id,
        name => name,
    }
}

/// The version of a site that does not exist.
pub const NO_VERSION: &str = "none";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedSite {
    #[serde(flatten)]
    pub site: Site,
    /// It differs whenever the site does.
    pub version: String,
}

/// A rectangle of floor, in metres from the top left corner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Zone {
    pub id: String,
    pub kind: ZoneKind,
    #[serde(default)]
    pub x: f64,
    #[serde(default)]
    pub y: f64,
    #[serde(default)]
    pub w: f64,
    #[serde(default)]
    pub h: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ZoneKind {
    Entry,
    Belt,
    Shelf,
    /// A tag that falls silent here has left the site.
    Exit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Antenna {
    pub reader: String,
    pub port: u16,
    /// The zone that it is aimed at.
    pub zone: String,
    /// The time from one scan to the next.
    #[serde(default = "every_second")]
    pub period_s: f64,
}

fn every_second() -> f64 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sites {
    pub sites: Vec<SiteSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SiteSummary {
    #[serde(flatten)]
    pub site: Site,
    /// How many tags are there.
    pub tags: u64,
    pub open_alerts: u64,
    /// When any of its readers was last heard from.
    pub last_heard: Option<chrono::DateTime<chrono::Utc>>,
}
