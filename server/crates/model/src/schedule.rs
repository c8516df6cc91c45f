//! What a Revit schedule needs, against what is on hand.

use serde::{Deserialize, Serialize};

use crate::{link::LibraryType, shared::Document, stock::Holding};

/// A schedule's rows for one type, added up. It has a type's name or a model number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScheduleRow {
    /// The first of them.
    pub line: u64,
    pub family: String,
    pub type_name: String,
    pub model: String,
    pub needed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Schedules {
    pub schedules: Vec<Document>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comparison {
    #[serde(flatten)]
    pub document: Document,
    /// The greatest shortfall first.
    pub needs: Vec<Need>,
    /// The rows that match no type, or several.
    pub unmatched: Vec<Unmatched>,
    /// The lines that could not be read, each with its cause.
    pub errors: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Need {
    #[serde(flatten)]
    pub found: LibraryType,
    pub needed: u64,
    pub on_hand: u64,
    pub holdings: Vec<Holding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Unmatched {
    #[serde(flatten)]
    pub row: ScheduleRow,
    pub reason: String,
}

impl Need {
    pub fn short(&self) -> u64 {
        self.needed.saturating_sub(self.on_hand)
    }
}
