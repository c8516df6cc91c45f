//! The parameter names in the library, and how each is used.

use serde::{Deserialize, Serialize};

use crate::{browse::ValueCount, kind::Kind, units::UnitSystem};

/// The query string of the parameters page and of `GET /parameters`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct ParameterFilter {
    /// Text that the name, or an alias of it, must contain.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    /// Only names whose commonest kind is this.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// Counts only families of these categories.
    pub category: Vec<String>,
    /// Counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ParameterPage {
    /// How many names pass the filter.
    pub total: u64,
    pub page: u32,
    pub page_size: u32,
    /// The most used first.
    pub parameters: Vec<ParameterUse>,
    /// Every kind that `kind` could ask for.
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ParameterUse {
    pub name: String,
    /// The English name of a built-in parameter that was saved in another language.
    pub english_name: Option<String>,
    /// The alias that a librarian has put it under, unless that has this very name.
    pub alias: Option<String>,
    /// The commonest first. Never empty.
    pub kinds: Vec<Kind>,
    /// The kind of its column in `types`: the commonest in the whole library, whatever the filter.
    pub column_kind: Kind,
    pub families: u64,
    pub types: u64,
}

/// The query string of `GET /parameters/values`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ParameterName {
    pub name: String,
    /// The units in which the histogram's edges are round. The default is the user's preference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub units: Option<UnitSystem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ParameterValues {
    #[serde(flatten)]
    pub usage: ParameterUse,
    /// A shared parameter's GUIDs, the commonest first.
    pub guids: Vec<ValueCount>,
    /// The categories that use it most.
    pub categories: Vec<ValueCount>,
    /// Quantities are written in the units asked for. Each works as a filter's `is`.
    pub commonest: Vec<ValueCount>,
    pub distinct_values: u64,
    /// Empty unless the parameter is a quantity with several values.
    pub histogram: Vec<Bin>,
}

/// The types whose number lies between two round edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Bin {
    /// The edges in SI units. The lower is in the bin, and the upper is not.
    pub from: f64,
    pub to: f64,
    /// The least and greatest value in the bin, written to work as a filter's `min` and `max`.
    /// Empty for an empty bin.
    pub min: String,
    pub max: String,
    pub types: u64,
}
