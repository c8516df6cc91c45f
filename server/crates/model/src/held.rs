//! What a stored object holds, for telling an admin what is at stake when it has no good copy.

use serde::{Deserialize, Serialize};

use crate::family::FamilyId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Held {
    /// In words, such as "a Revit file" or "stays of site north".
    pub what: String,
    pub site: Option<String>,
    /// The first of the revisions that need it.
    pub families: Vec<HeldFamily>,
    /// How many revisions need it in all.
    pub family_count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeldFamily {
    pub id: FamilyId,
    pub name: String,
    pub collection: String,
    pub revision: u32,
    pub is_current: bool,
}
