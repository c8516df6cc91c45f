//! A family's history.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Revisions {
    /// Newest first.
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Revision {
    pub revision: u32,
    pub author: String,
    pub time: DateTime<Utc>,
}

/// How a revision differs from the one before it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Changes {
    pub changes: Vec<Change>,
    /// How many more there are than `changes` lists.
    pub omitted: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    /// A fact about the whole family, such as its category, Revit release or file.
    Property {
        name: String,
        before: Option<String>,
        after: Option<String>,
    },
    TypeAdded {
        type_name: String,
    },
    TypeRemoved {
        type_name: String,
    },
    /// A parameter was added, removed or given another value. Values are text with their unit.
    Value {
        type_name: String,
        parameter: String,
        before: Option<String>,
        after: Option<String>,
    },
}
