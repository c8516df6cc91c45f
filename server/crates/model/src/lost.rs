//! Objects of which no member has a good copy.

use serde::{Deserialize, Serialize};

use crate::held::Held;

pub const LOST_PER_PAGE: u32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct LostFilter {
    /// From 1.
    pub page: Option<u32>,
}

/// One page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LostObjects {
    pub objects: Vec<LostObject>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LostObject {
    /// Its path under any member, and so in a backup of one.
    pub key: String,
    #[serde(flatten)]
    pub held: Held,
}
