//! Episodes in which a rule was broken.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::epc::Epc;

pub const MAX_NOTE_CHARS: usize = 2_000;
pub const ALERTS_PER_PAGE: u32 = 100;

/// Raised once, and then acknowledged and cleared in either order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alert {
    pub id: String,
    pub rule: String,
    /// What the rule was called when the alert was raised.
    pub rule_name: String,
    pub site: String,
    pub zone: Option<String>,
    /// It is about one of these: a tag, a reader, or the zone's sensor of a metric.
    pub epc: Option<Epc>,
    pub reader: Option<String>,
    pub metric: Option<String>,
    pub product: Option<String>,
    /// When the rule's condition began to hold.
    pub started_at: DateTime<Utc>,
    /// When it fell due.
    pub raised_at: DateTime<Utc>,
    pub acknowledged_at: Option<DateTime<Utc>>,
    pub acknowledged_by: Option<String>,
    pub note: Option<String>,
    pub cleared_at: Option<DateTime<Utc>>,
    /// Why its webhook has not been reached, while that is so.
    pub delivery_error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum AlertState {
    /// Not cleared.
    #[default]
    Open,
    /// Not acknowledged, whether or not it has cleared.
    Unacknowledged,
    Cleared,
    All,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct AlertFilter {
    pub state: AlertState,
    pub site: Option<String>,
    pub rule: Option<String>,
    pub epc: Option<Epc>,
    /// From 1.
    pub page: Option<u32>,
}

/// One page, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alerts {
    pub alerts: Vec<Alert>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Acknowledgement {
    /// Up to a page of alerts. One that is already acknowledged stays as it is.
    pub ids: Vec<String>,
    #[serde(default)]
    pub note: String,
}
