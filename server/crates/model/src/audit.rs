//! The record of who changed what.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, de::IntoDeserializer};

pub const ENTRIES_PER_PAGE: u32 = 100;
/// Longer notes and requests are cut.
pub const MAX_TEXT_CHARS: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditEntry {
    pub time: DateTime<Utc>,
    /// The account's name.
    pub actor: String,
    /// The name of the API token, if one was used.
    pub token: Option<String>,
    /// The client's IP address.
    pub address: Option<String>,
    /// The route's tag in the OpenAPI document, such as `storage`.
    pub area: String,
    /// The route's operation id, such as `add_member`.
    pub action: String,
    /// The method, and the path under `/api/v1`.
    pub request: Option<String>,
    /// What was done, in words.
    pub note: Option<String>,
    pub outcome: AuditOutcome,
    /// The answer's HTTP status.
    pub status: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum AuditOutcome {
    Done,
    /// The request was wrong, and changed nothing.
    Refused,
    /// The server could not finish it.
    Failed,
    /// The client left before the answer, so it may or may not have been done.
    Unanswered,
}

impl AuditOutcome {
    pub const ALL: [Self; 4] = [Self::Done, Self::Refused, Self::Failed, Self::Unanswered];

    pub fn of(status: u16) -> Self {
        match status {
            ..400 => Self::Done,
            400..500 => Self::Refused,
            500.. => Self::Failed,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Refused => "refused",
            Self::Failed => "failed",
            Self::Unanswered => "unanswered",
        }
    }
}

/// An entry must pass every field that is not empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct AuditFilter {
    /// Text in the action, request, note, token or address, in any letter case.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub actor: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub area: String,
    #[serde(deserialize_with = "unless_empty")]
    pub outcome: Option<AuditOutcome>,
    /// At this time or later.
    pub since: Option<DateTime<Utc>>,
    /// Before this time.
    pub until: Option<DateTime<Utc>>,
    /// From 1.
    pub page: Option<u32>,
}

/// A plain form sends an empty value for "any".
fn unless_empty<'de, D: Deserializer<'de>>(from: D) -> Result<Option<AuditOutcome>, D::Error> {
    let name = Option::<String>::deserialize(from)?.filter(|name| !name.is_empty());
    name.map(|name| AuditOutcome::deserialize(name.into_deserializer()))
        .transpose()
}

/// One page, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    pub total: u64,
    /// Every actor in the log, whatever the filter.
    pub actors: Vec<String>,
    /// Every area in the log, whatever the filter.
    pub areas: Vec<String>,
}
