//! Searching the library, and narrowing it by facets and parameters.

use serde::{Deserialize, Serialize};

use crate::{family::FamilyId, units::UnitSystem};

/// The query string of the library page and of `GET /families`.
///
/// A family must pass every field, and any one of a facet's values. `param`, `is`, `min` and `max`
/// are parallel lists, as a plain form sends them: see [`LibraryFilter::conditions`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams, utoipa::ToSchema), into_params(parameter_in = Query))]
#[serde(default)]
pub struct LibraryFilter {
    /// Words that must each be somewhere in a family's names or values. Quotes keep a phrase whole.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    pub category: Vec<String>,
    pub collection: Vec<String>,
    /// A Revit release, such as `2024`.
    pub revit_version: Vec<String>,
    pub manufacturer: Vec<String>,
    pub material: Vec<String>,
    pub tag: Vec<String>,
    /// Only these families.
    pub id: Vec<FamilyId>,
    /// Text that any one of the family's materials must contain.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub material_contains: String,
    /// The parameter of each condition. One type must meet all conditions.
    pub param: Vec<String>,
    /// The value that each condition's parameter must have, or empty.
    pub is: Vec<String>,
    /// Each condition's least value, such as `900`, `0.9 m` or `3' 0"`, or empty.
    pub min: Vec<String>,
    /// Each condition's greatest value, or empty.
    pub max: Vec<String>,
    /// Conditions take their parameters' names as saved, with no aliases.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    /// The kind that the conditions' parameters must have.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// A shared parameter that the family must have, under the first condition's name if there is one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub guid: String,
    /// The id of a standard that the family must fail, or `*` for any.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fails: String,
    /// A type that meets the conditions must have goods on hand.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_stock: bool,
    /// The units of bare numbers in conditions. The default is the user's preference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub units: Option<UnitSystem>,
    /// Lists retired families instead of current ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sort: Option<LibrarySort>,
    /// Counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

/// A test of one parameter. With no value and no bounds, a type need only have the parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    pub param: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub is: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub min: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub max: String,
}

impl Condition {
    /// Such as `Width ≥ 900`.
    pub fn describe(&self) -> String {
        let tests = [("=", &self.is), ("≥", &self.min), ("≤", &self.max)].into_iter();
        let tests = tests.filter(|(_, text)| !text.is_empty());
        let tests: Vec<_> = tests.map(|(sign, text)| format!("{sign} {text}")).collect();
        if tests.is_empty() {
            format!("Has {}", self.param)
        } else {
            format!("{} {}", self.param, tests.join(" and "))
        }
    }
}

impl LibraryFilter {
    /// The conditions that name a parameter.
    pub fn conditions(&self) -> Vec<Condition> {
        let cell =
            |list: &[String], row: usize| list.get(row).map_or("", |text| text.trim()).to_owned();
        (0..self.param.len())
            .map(|row| Condition {
                param: cell(&self.param, row),
                is: cell(&self.is, row),
                min: cell(&self.min, row),
                max: cell(&self.max, row),
            })
            .filter(|condition| !condition.param.is_empty())
            .collect()
    }

    pub fn set_conditions(&mut self, conditions: Vec<Condition>) {
        (self.param, self.is, self.min, self.max) = conditions
            .into_iter()
            .map(|c| (c.param, c.is, c.min, c.max))
            .collect();
    }

    /// The values chosen in one facet.
    pub fn chosen(&self, facet: Facet) -> &[String] {
        match facet {
            Facet::Category => &self.category,
            Facet::Collection => &self.collection,
            Facet::RevitVersion => &self.revit_version,
            Facet::Manufacturer => &self.manufacturer,
            Facet::Material => &self.material,
            Facet::Tag => &self.tag,
        }
    }

    pub fn chosen_mut(&mut self, facet: Facet) -> &mut Vec<String> {
        match facet {
            Facet::Category => &mut self.category,
            Facet::Collection => &mut self.collection,
            Facet::RevitVersion => &mut self.revit_version,
            Facet::Manufacturer => &mut self.manufacturer,
            Facet::Material => &mut self.material,
            Facet::Tag => &mut self.tag,
        }
    }
}

/// Ties are broken by name. With no sort, families whose own name matches the search come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum LibrarySort {
    Name,
    Category,
    Collection,
    /// Latest Revit release first.
    RevitVersion,
    /// Most types first.
    Types,
    /// Last uploaded first.
    Newest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Facet {
    Category,
    Collection,
    RevitVersion,
    Manufacturer,
    Material,
    Tag,
}

impl Facet {
    pub const ALL: [Self; 6] = [
        Self::Category,
        Self::Collection,
        Self::RevitVersion,
        Self::Manufacturer,
        Self::Material,
        Self::Tag,
    ];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LibraryPage {
    /// How many families pass the filter.
    pub total: u64,
    /// How many current families the whole library has.
    pub library_total: u64,
    pub retired_total: u64,
    /// How many that pass the rest of the filter are in stock. None if no goods are linked, or the
    /// warehouses did not say in time.
    pub in_stock_total: Option<u64>,
    pub page: u32,
    pub page_size: u32,
    pub families: Vec<FamilySummary>,
    /// In the order of [`Facet::ALL`].
    pub facets: Vec<FacetCounts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FamilySummary {
    pub id: FamilyId,
    pub revision: u32,
    pub name: String,
    pub collection: String,
    pub template: bool,
    pub category: Option<String>,
    pub revit_version: Option<u16>,
    pub manufacturers: Vec<String>,
    pub type_count: u32,
    pub has_thumbnail: bool,
    /// How many tags are on hand, of the types that meet the conditions.
    pub on_hand: u64,
}

/// How many families have each value, among those that pass the rest of the filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FacetCounts {
    pub facet: Facet,
    /// The commonest values, and every chosen one.
    pub values: Vec<ValueCount>,
    /// How many more values there are.
    pub omitted: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ValueCount {
    pub value: String,
    pub families: u64,
}
