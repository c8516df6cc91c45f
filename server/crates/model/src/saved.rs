//! Queries that have a name, an address, and a view in SQL.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{compose::Composition, people::Role};

/// The schema in which saved queries are views.
pub const SCHEMA: &str = "saved";
pub const MAX_NAME_CHARS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedQueries {
    /// By name.
    pub queries: Vec<SavedSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedSummary {
    /// It outlasts renames, and is never reused.
    pub id: i64,
    pub name: String,
    /// Its table's name in the schema `saved`.
    pub view: String,
    /// The name of the user who first saved it.
    pub owner: String,
    pub updated_at: DateTime<Utc>,
}

impl SavedSummary {
    pub fn may_be_changed_by(&self, user: &str, role: Role) -> bool {
        self.owner == user || role == Role::Admin
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedQuery {
    #[serde(flatten)]
    pub summary: SavedSummary,
    #[serde(flatten)]
    pub definition: Definition,
    /// The saved queries that use it as a view.
    pub used_by: Vec<SavedSummary>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Definition {
    /// Where there is a composition, the server writes this from it.
    pub sql: String,
    /// The composer's state, for a query that was made there.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub composition: Option<Composition>,
    /// How its page draws the answer. The default is a table.
    pub chart: Option<Chart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct QueryToSave {
    pub name: String,
    #[serde(flatten)]
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Chart {
    Bar,
    Line,
}

/// `Pine doors, 36"` as `pine_doors_36`. A view's name comes through unchanged, so SQL can use
/// either.
pub fn view_name(name: &str) -> String {
    crate::source::sql_name(&name.to_lowercase())
}
