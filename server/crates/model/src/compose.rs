//! A question about the library's types, put together without SQL.

mod condition;
mod field;
mod statement;

use serde::{Deserialize, Serialize};

pub use self::{
    condition::{Condition, Fault, Operator},
    field::{Field, Function, Origin, Shape, Total},
};
use crate::{sql::OWN_SCHEMA, units::UnitSystem};

/// It holds the kind of each field and the units of its numbers, so that its SQL depends on nothing
/// else, and means the same to everyone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Composition {
    /// Of bare numbers in conditions, and of the answer's quantities.
    pub units: UnitSystem,
    /// Empty for all.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub category: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub join: Option<Join>,
    /// One type must meet them all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// Not shown while there are groups or totals.
    pub columns: Vec<Field>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Field>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<Total>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sort: Vec<Sort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
}

/// A table from elsewhere, whose rows are matched to types. It counts once it has both keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Join {
    pub schema: String,
    pub table: String,
    /// The type's side of the match.
    pub own: Option<Field>,
    /// The table's side.
    pub other: Option<Field>,
    /// Leaves out the types that have no row in the table.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_matches: bool,
}

impl Join {
    /// The goods on hand, by site and zone.
    pub fn stock() -> Self {
        Self {
            schema: OWN_SCHEMA.to_owned(),
            table: "stock".to_owned(),
            own: Some(Field::type_id(Origin::Type)),
            other: Some(Field::type_id(Origin::Joined)),
            only_matches: true,
        }
    }

    pub fn is_stock(&self) -> bool {
        self.schema == OWN_SCHEMA && self.table == "stock"
    }
}

/// A column of the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Field(Field),
    Total(Total),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sort {
    pub by: Output,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub descending: bool,
}

impl Default for Composition {
    fn default() -> Self {
        Self {
            units: UnitSystem::default(),
            category: String::new(),
            join: None,
            conditions: Vec::new(),
            columns: vec![Field::family(), Field::type_name()],
            groups: Vec::new(),
            totals: Vec::new(),
            sort: Vec::new(),
            limit: None,
        }
    }
}

impl Composition {
    /// Whether the answer has a row for each group, rather than for each type.
    pub fn is_summary(&self) -> bool {
        !self.groups.is_empty() || !self.totals.is_empty()
    }

    /// The join, if it has both its keys.
    pub fn finished_join(&self) -> Option<&Join> {
        let is_finished = |join: &&Join| join.own.is_some() && join.other.is_some();
        self.join.as_ref().filter(is_finished)
    }

    /// The answer's columns, in order. There is always one.
    pub fn outputs(&self) -> Vec<Output> {
        let fields = if self.is_summary() {
            &self.groups
        } else {
            &self.columns
        };
        let fields = fields.iter().filter(|field| self.can_show(field));
        let totals = self.totals.iter().filter(|total| {
            let field = total.field.as_ref();
            field.is_none_or(|field| self.can_show(field))
        });
        let mut outputs: Vec<_> = fields.cloned().map(Output::Field).collect();
        outputs.extend(totals.cloned().map(Output::Total));
        if outputs.is_empty() {
            outputs.extend([Field::family(), Field::type_name()].map(Output::Field));
        }
        outputs
    }

    /// Takes the join away, with everything that names one of its columns.
    pub fn remove_join(&mut self) {
        let is_own = |field: &Field| field.origin != Origin::Joined;
        self.join = None;
        self.conditions.retain(|condition| is_own(&condition.field));
        self.columns.retain(is_own);
        self.groups.retain(is_own);
        self.totals.retain(|total| total.field.iter().all(is_own));
    }

    fn can_test(&self, field: &Field) -> bool {
        field.origin != Origin::Joined || self.finished_join().is_some()
    }

    fn can_show(&self, field: &Field) -> bool {
        field.origin != Origin::Material && self.can_test(field)
    }
}

impl Output {
    /// With its unit: `Width (mm)`.
    pub fn heading(&self, units: UnitSystem) -> String {
        let (label, field) = match self {
            Self::Field(field) => (field.label().to_owned(), Some(field)),
            Self::Total(total) => (total.label(), total.measured()),
        };
        match field.and_then(|field| field.unit(units)) {
            Some(unit) => format!("{label} ({})", unit.symbol()),
            None => label,
        }
    }
}
