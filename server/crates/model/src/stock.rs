//! How many of a type are on hand, and where.

use serde::{Deserialize, Serialize};

/// The answer of `GET /families/{id}/stock`. A type with none is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FamilyStock {
    pub types: Vec<TypeStock>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TypeStock {
    pub type_id: String,
    pub type_name: String,
    pub holdings: Vec<Holding>,
}

/// The tags of one type in one zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Holding {
    pub site: String,
    pub zone: String,
    pub quantity: u64,
}

/// Narrows a site's dashboard, or a zone's tags. It names at most one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct Goods {
    /// The id of a saved query that was composed, or has a column `epc`, `type_id` or `family_id`.
    pub query: Option<i64>,
    pub type_id: Option<String>,
}

impl Goods {
    pub fn is_all(&self) -> bool {
        *self == Self::default()
    }
}

pub fn total(holdings: &[Holding]) -> u64 {
    holdings.iter().map(|holding| holding.quantity).sum()
}
