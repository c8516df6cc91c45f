//! One test of a type, and its SQL.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Field, Origin, Shape};
use crate::{
    sql::quote_text,
    units::{self, UnitSystem},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub field: Field,
    pub operator: Operator,
    /// As typed. They are alternatives, or the two ends of `Between`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Is,
    IsNot,
    Contains,
    Lacks,
    StartsWith,
    AtLeast,
    AtMost,
    Above,
    Below,
    Between,
    Yes,
    No,
    Present,
    Absent,
}

/// Why a condition has no SQL.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{field}: {cause}.")]
pub struct Fault {
    field: String,
    cause: String,
}

impl Operator {
    /// The likeliest is first.
    pub fn fitting(field: &Field) -> &'static [Self] {
        use Operator::*;
        match field.shape() {
            _ if field.origin == Origin::Material => &[Contains, Is, StartsWith, Lacks],
            Shape::Text => &[Is, IsNot, Contains, Lacks, StartsWith, Present, Absent],
            Shape::YesNo => &[Yes, No, Present, Absent],
            Shape::Quantity | Shape::Day => &[
                AtLeast, AtMost, Is, IsNot, Above, Below, Between, Present, Absent,
            ],
        }
    }

    pub fn label(self, field: &Field) -> &'static str {
        let is_day = field.shape() == Shape::Day;
        match self {
            Self::Is => "is",
            Self::IsNot => "is not",
            Self::Contains => "contains",
            Self::Lacks if field.origin == Origin::Material => "never contains",
            Self::Lacks => "does not contain",
            Self::StartsWith => "starts with",
            Self::AtLeast if is_day => "is on or after",
            Self::AtLeast => "is at least",
            Self::AtMost if is_day => "is on or before",
            Self::AtMost => "is at most",
            Self::Above if is_day => "is after",
            Self::Above => "is more than",
            Self::Below if is_day => "is before",
            Self::Below => "is less than",
            Self::Between => "is between",
            Self::Yes => "is yes",
            Self::No => "is no",
            Self::Present => "has a value",
            Self::Absent => "has no value",
        }
    }

    /// How many values it takes, or `None` for any number of alternatives.
    pub fn arity(self) -> Option<usize> {
        match self {
            Self::Is | Self::IsNot | Self::Contains | Self::Lacks | Self::StartsWith => None,
            Self::AtLeast | Self::AtMost | Self::Above | Self::Below => Some(1),
            Self::Between => Some(2),
            Self::Yes | Self::No | Self::Present | Self::Absent => Some(0),
        }
    }

    fn is_negative(self) -> bool {
        matches!(self, Self::IsNot | Self::Lacks | Self::Absent)
    }
}

impl Condition {
    pub fn new(field: Field) -> Self {
        Self {
            operator: Operator::fitting(&field)[0],
            field,
            values: Vec::new(),
        }
    }

    pub fn fault(&self, system: UnitSystem) -> Option<Fault> {
        self.sql(false, "", system).err()
    }

    /// `None` while it waits for a value. A negative operator passes exactly the types that its
    /// opposite fails, so also those without the field.
    pub(super) fn sql(
        &self,
        joining: bool,
        category: &str,
        system: UnitSystem,
    ) -> Result<Option<String>, Fault> {
        if !Operator::fitting(&self.field).contains(&self.operator) {
            let operator = self.operator.label(&self.field);
            return Err(self.because(format!("\"{operator}\" does not fit its values")));
        }
        let tests = self.alternatives(&self.field.stored(joining), system)?;
        let any = match &tests[..] {
            [] => return Ok(None),
            [only] => only.clone(),
            several => format!("({})", several.join(" OR ")),
        };
        let is_negative = self.operator.is_negative();
        Ok(Some(if self.field.origin == Origin::Material {
            let table = if joining { "types." } else { "" };
            let not = if is_negative { "NOT " } else { "" };
            let within = match category {
                "" => String::new(),
                category => format!("category = {} AND ", quote_text(category)),
            };
            format!(
                "{table}type_id {not}IN (\n    SELECT type_id FROM parameters\n    \
                 WHERE {within}kind = 'material' AND {any})"
            )
        } else if !is_negative {
            any
        } else if tests.len() == 1 {
            format!("({any}) IS NOT TRUE")
        } else {
            format!("{any} IS NOT TRUE")
        }))
    }

    /// The tests of which one must hold, taking a negative operator as its opposite.
    fn alternatives(&self, column: &str, system: UnitSystem) -> Result<Vec<String>, Fault> {
        use Operator::*;
        let is_text = self.field.shape() == Shape::Text;
        let typed = self.values.iter().map(|value| value.trim());
        let typed = typed.take(self.operator.arity().unwrap_or(usize::MAX));
        let given = typed.clone().filter(|value| !value.is_empty());
        let like = |before, after| {
            let test = |value: &str| {
                let plain = value.replace('\\', r"\\");
                let plain = plain.replace('%', r"\%").replace('_', r"\_");
                let pattern = quote_text(&format!("{before}{plain}{after}"));
                format!("{column} ILIKE {pattern}")
            };
            Ok(given.clone().map(test).collect())
        };
        let compare = |sign, value| Ok(format!("{column} {sign} {}", self.literal(value, system)?));
        let each = |sign| given.clone().map(|value| compare(sign, value)).collect();
        match self.operator {
            Is | IsNot if is_text => {
                let column = format!("lower(trim({column}))");
                let test =
                    |value: &str| format!("{column} = {}", quote_text(&value.to_lowercase()));
                Ok(given.map(test).collect())
            }
            Is | IsNot => each("="),
            Contains | Lacks => like("%", "%"),
            StartsWith => like("", "%"),
            AtLeast => each(">="),
            AtMost => each("<="),
            Above => each(">"),
            Below => each("<"),
            Between => {
                let ends = [">=", "<="].into_iter().zip(typed);
                let ends = ends.filter(|(_, value)| !value.is_empty());
                let ends = ends.map(|(sign, value)| compare(sign, value));
                let both = ends.collect::<Result<Vec<_>, _>>()?.join(" AND ");
                Ok(Vec::from_iter((!both.is_empty()).then_some(both)))
            }
            Yes => Ok(vec![column.to_owned()]),
            No => Ok(vec![format!("NOT {column}")]),
            // Revit saves an unset text parameter as empty text.
            Present | Absent if is_text => Ok(vec![format!("{column} <> ''")]),
            Present | Absent => Ok(vec![format!("{column} IS NOT NULL")]),
        }
    }

    /// A quantity is written in whichever system makes it whole, as the user most likely did.
    fn literal(&self, typed: &str, system: UnitSystem) -> Result<String, Fault> {
        if self.field.shape() == Shape::Day {
            return match typed.parse::<NaiveDate>() {
                Ok(day) => Ok(format!("DATE '{day}'")),
                Err(_) => Err(self.because(format!("\"{typed}\" is not a date like 2026-03-31"))),
            };
        }
        // A long id in another system's table has more digits than a float keeps.
        if let (Origin::Joined, Ok(whole)) = (self.field.origin, typed.parse::<i64>()) {
            return Ok(whole.to_string());
        }
        let si = units::parse_typed(&self.field.kind, typed, system)
            .map_err(|error| self.because(format!("\"{typed}\" {error}")))?;
        let exact_call = |system| {
            let unit = self.field.unit(system)?;
            let number = unit.from_si(si);
            (unit.to_si(number) == si).then_some((unit.sql_name()?, number))
        };
        let calls = [system, UnitSystem::Metric, UnitSystem::Imperial].map(exact_call);
        let calls = calls.into_iter().flatten();
        Ok(
            match calls.min_by_key(|(_, number)| number.fract() != 0.0) {
                Some((function, number)) => format!("{function}({number})"),
                None => si.to_string(),
            },
        )
    }

    fn because(&self, cause: String) -> Fault {
        let field = self.field.label().to_owned();
        Fault { field, cause }
    }
}
