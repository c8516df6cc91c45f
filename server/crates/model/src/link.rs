//! What ties tagged goods to the library's types.

use serde::{Deserialize, Serialize};

use crate::{
    epc::Epc,
    family::{FamilyId, Parameter},
};

pub const LINKS_PER_PAGE: u32 = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewLinks {
    pub links: Vec<NewLink>,
}

/// It names a tag or a product, and a type by its id or its names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewLink {
    pub epc: String,
    /// A GTIN, or a product as the item list has it.
    pub product: String,
    pub type_id: String,
    /// A name, or `collection/name`.
    pub family: String,
    pub type_name: String,
}

/// The query string of `DELETE /links`. It names one of the two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct Linked {
    pub epc: Option<Epc>,
    pub product: Option<String>,
}

/// A type as the library has it now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LibraryType {
    pub type_id: String,
    pub type_name: String,
    pub family_id: FamilyId,
    pub family: String,
    pub collection: String,
    pub revision: u32,
    pub has_thumbnail: bool,
}

/// Where a link leads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Destination {
    /// The names that it was made with.
    pub family: String,
    pub type_name: String,
    pub found: Option<LibraryType>,
    /// Why nothing is found.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct LinkFilter {
    /// Text in a product code, a family's name or a type's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    /// Only the links that lead to no type.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub broken: bool,
    /// Counted from 1.
    pub page: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Links {
    pub total: u64,
    /// Of all links, whatever the filter.
    pub broken: u64,
    pub page: u32,
    /// Broken ones first, then by family and type.
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Link {
    /// None for the tags that are linked to this type one by one.
    pub product: Option<String>,
    #[serde(flatten)]
    pub to: Destination,
    pub tags: u64,
    pub on_hand: u64,
}

/// The answer of `GET /items/{epc}/link`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TagLink {
    pub to: Option<Destination>,
    /// The code that links it, unless it has a link of its own.
    pub product: Option<String>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Suggestions {
    /// How many product codes have tags with no link.
    pub unlinked: u64,
    /// Those with the most tags first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Suggestion {
    pub product: String,
    pub tags: u64,
    /// The first few. With more than one, a person must choose.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Candidate {
    #[serde(flatten)]
    pub found: LibraryType,
    /// The parameter that matches.
    pub parameter: String,
    pub value: String,
}
