//! Revit's shared parameter files.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub const PARAMETERS_PER_PAGE: u32 = 100;

/// As its lines say it, in their order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SharedFile {
    pub groups: Vec<SharedGroup>,
    pub parameters: Vec<SharedParameter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SharedGroup {
    pub id: u32,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SharedParameter {
    /// In lower case.
    pub guid: String,
    pub name: String,
    /// Revit's own word, such as `LENGTH`.
    pub data_type: String,
    /// The category of a family type, as Revit's number. Empty for other data types.
    pub data_category: String,
    /// The id of one of its file's groups.
    pub group: u32,
    pub visible: bool,
    pub description: String,
    pub user_modifiable: bool,
    pub hide_when_no_value: bool,
}

/// The query string of `GET /shared-parameters`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct SharedFilter {
    /// Text in a name, GUID, group or description.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    /// The name of one file. The default is all.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// Counted from 1.
    pub page: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SharedPage {
    /// Every file, whatever the filter.
    pub files: Vec<Document>,
    pub total: u64,
    pub page: u32,
    /// By name.
    pub parameters: Vec<SharedUse>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SharedUse {
    #[serde(flatten)]
    pub parameter: SharedParameter,
    pub file: String,
    pub group_name: String,
    /// How many families have its GUID.
    pub families: u64,
}

/// An uploaded shared parameter file or schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Document {
    pub name: String,
    /// Its parameters or rows.
    pub entries: u64,
    pub saved_by: String,
    pub saved_at: DateTime<Utc>,
}

impl SharedFile {
    /// If two groups have one id, it is the first's.
    pub fn group_name(&self, id: u32) -> &str {
        let group = self.groups.iter().find(|group| group.id == id);
        group.map_or("", |group| &group.name)
    }
}
