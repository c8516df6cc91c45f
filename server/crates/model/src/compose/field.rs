//! What a composition can test, show, group and add up.

use serde::{Deserialize, Serialize};

use crate::{
    kind::Kind,
    sql::{SqlColumn, quote_name},
    units::{self, Unit, UnitSystem},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub origin: Origin,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_text")]
    pub kind: Kind,
}

fn is_text(kind: &Kind) -> bool {
    *kind == Kind::Text
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A fixed column of `types`.
    Type,
    Parameter,
    /// Every material of a type, whatever its parameter is called. It can only be tested.
    Material,
    Joined,
}

/// What a field's values are like, which decides its operators and totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Text,
    Quantity,
    YesNo,
    Day,
}

impl Field {
    pub fn family() -> Self {
        Self::new(Origin::Type, "family", Kind::Text)
    }

    pub fn type_name() -> Self {
        Self::new(Origin::Type, "type_name", Kind::Text)
    }

    pub fn category() -> Self {
        Self::new(Origin::Type, "category", Kind::Text)
    }

    pub(super) fn type_id(origin: Origin) -> Self {
        Self::new(origin, "type_id", Kind::Text)
    }

    /// The columns of [`Join::stock`](super::Join::stock).
    pub fn of_stock() -> [Self; 3] {
        let columns = [
            ("site", Kind::Text),
            ("zone", Kind::Text),
            ("quantity", Kind::Integer),
        ];
        columns.map(|(name, kind)| Self::new(Origin::Joined, name, kind))
    }

    pub fn any_material() -> Self {
        Self::new(Origin::Material, "Any material", Kind::Text)
    }

    pub fn parameter(name: &str, kind: Kind) -> Self {
        Self::new(Origin::Parameter, name, kind)
    }

    pub fn joined(column: &SqlColumn) -> Self {
        Self::new(Origin::Joined, &column.name, Kind::named(&column.type_name))
    }

    fn new(origin: Origin, name: &str, kind: Kind) -> Self {
        let name = name.to_owned();
        Self { origin, name, kind }
    }

    pub fn label(&self) -> &str {
        match (self.origin, &*self.name) {
            (Origin::Type, "family") => "Family",
            (Origin::Type, "type_name") => "Type",
            (Origin::Type, "category") => "Category",
            (_, name) => name,
        }
    }

    pub fn shape(&self) -> Shape {
        match (self.origin, self.kind.as_str()) {
            (Origin::Joined, "date" | "timestamp") => Shape::Day,
            (_, "boolean") => Shape::YesNo,
            _ if self.kind.is_numeric() => Shape::Quantity,
            _ => Shape::Text,
        }
    }

    pub fn unit(&self, system: UnitSystem) -> Option<&'static Unit> {
        units::display_unit(&self.kind, system)
    }

    /// Its SQL, with quantities in SI units. `joining` says that a bare name could be ambiguous.
    pub(super) fn stored(&self, joining: bool) -> String {
        let name = match (self.origin, &*self.name) {
            (Origin::Material, _) => return "value".to_owned(),
            (Origin::Type, name @ ("family" | "type_name" | "category")) => name.to_owned(),
            (_, name) => quote_name(name),
        };
        let column = match self.origin {
            Origin::Joined => format!("joined.{name}"),
            _ if joining => format!("types.{name}"),
            _ => name,
        };
        match (self.origin, self.shape()) {
            (Origin::Joined, Shape::Day) => format!("CAST({column} AS DATE)"),
            (Origin::Joined, Shape::Text) if !is_text(&self.kind) => {
                format!("CAST({column} AS TEXT)")
            }
            (Origin::Parameter, Shape::YesNo) => format!("({column} <> 0)"),
            _ => column,
        }
    }

    /// Its SQL, in the unit that its heading names.
    pub(super) fn shown(&self, joining: bool, system: UnitSystem) -> String {
        let stored = self.stored(joining);
        match self
            .unit(system)
            .map(|unit| (unit.sql_name(), unit.to_si(1.0)))
        {
            Some((Some(function), _)) => format!("to_{function}({stored})"),
            Some((None, size)) if size != 1.0 => format!("{stored} / {size}"),
            _ => stored,
        }
    }
}

/// One number for each group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub function: Function,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Function {
    Types,
    Families,
    Sum,
    Average,
    Least,
    Greatest,
    Distinct,
}

impl Function {
    pub fn fitting(shape: Shape) -> &'static [Self] {
        use Function::*;
        match shape {
            Shape::Quantity => &[Sum, Average, Least, Greatest, Distinct],
            Shape::Day => &[Least, Greatest, Distinct],
            Shape::Text | Shape::YesNo => &[Distinct],
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Types => "Types",
            Self::Families => "Families",
            Self::Sum => "Sum of",
            Self::Average => "Average of",
            Self::Least => "Least",
            Self::Greatest => "Greatest",
            Self::Distinct => "Distinct values of",
        }
    }
}

impl Total {
    pub fn count(function: Function) -> Self {
        Self {
            function,
            field: None,
        }
    }

    pub fn label(&self) -> String {
        match &self.field {
            Some(field) => format!("{} {}", self.function.label(), field.label()),
            None => self.function.label().to_owned(),
        }
    }

    /// The field whose unit it has.
    pub(super) fn measured(&self) -> Option<&Field> {
        let field = self.field.as_ref();
        field.filter(|_| self.function != Function::Distinct)
    }

    pub(super) fn sql(&self, joining: bool, system: UnitSystem) -> String {
        let value = self.field.as_ref().map(|it| it.shown(joining, system));
        match (self.function, value) {
            (Function::Sum, Some(value)) => format!("sum({value})"),
            (Function::Average, Some(value)) => format!("avg({value})"),
            (Function::Least, Some(value)) => format!("min({value})"),
            (Function::Greatest, Some(value)) => format!("max({value})"),
            (Function::Distinct, Some(value)) => format!("count(DISTINCT {value})"),
            (Function::Families, _) if joining => "count(DISTINCT types.family_id)".to_owned(),
            (Function::Families, _) => "count(DISTINCT family_id)".to_owned(),
            // A type has a row for each of its matches.
            _ if joining => "count(DISTINCT types.type_id)".to_owned(),
            _ => "count(*)".to_owned(),
        }
    }
}
