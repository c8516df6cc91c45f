//! What is wrong with the library.

use serde::{Deserialize, Serialize};

use crate::{browse::LibraryFilter, family::FamilyId};

pub const FINDINGS_PER_PAGE: u32 = 25;

/// The query string of the health page and of `GET /findings`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct FindingFilter {
    /// The default is the first that finds anything.
    pub check: Option<Check>,
    /// A Revit file of more megabytes is too large.
    pub max_megabytes: Option<f64>,
    /// A file of an earlier Revit release is too old.
    pub min_revit_version: Option<u16>,
    /// Counted from 1.
    pub page: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// One name with several GUIDs.
    Guids,
    /// One name with several kinds.
    Kinds,
    /// One GUID with several names.
    Names,
    /// Names that differ only in case, spaces or language.
    Spellings,
    Duplicates,
    NearDuplicates,
    Large,
    Old,
}

impl Check {
    pub const ALL: [Self; 8] = [
        Self::Guids,
        Self::Kinds,
        Self::Names,
        Self::Spellings,
        Self::Duplicates,
        Self::NearDuplicates,
        Self::Large,
        Self::Old,
    ];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Findings {
    /// How many current families were checked.
    pub families: u64,
    pub checks: Vec<CheckCount>,
    /// The check that `findings` are of, and the limits that were applied.
    pub check: Check,
    pub max_megabytes: f64,
    pub min_revit_version: u16,
    pub page: u32,
    /// Those that concern the most families come first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CheckCount {
    pub check: Check,
    pub findings: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    pub title: String,
    /// The commonest ways in which it occurs: one for each GUID, kind or name.
    pub variants: Vec<Variant>,
    /// How many more there are.
    pub omitted: u64,
    /// For spellings: an alias has them all.
    pub aliased: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Variant {
    pub label: String,
    pub families: u64,
    /// The first few.
    pub sample: Vec<FoundFamily>,
    /// Lists them in the library.
    pub filter: LibraryFilter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FoundFamily {
    pub id: FamilyId,
    pub name: String,
    pub collection: String,
}
