//! From a composition to SQL. Users' text enters only through `quote_name` and `quote_text`.

use super::{Composition, Fault, Field, Function, Join, Origin, Output, Shape, Total};
use crate::{
    kind::Kind,
    sql::{distinct_headings, quote_name, quote_text, table_path},
};

/// Text that is a number and not a code: no leading zero, no exponent, and no more digits than a
/// float holds.
const PLAIN_NUMBER: &str = "^-?(0|[1-9][0-9]{0,14})([.][0-9]+)?$";

impl Composition {
    pub fn sql(&self) -> Result<String, Fault> {
        let (outputs, joining) = (self.outputs(), self.finished_join().is_some());
        // The id makes a family's name a link, and keeps families of one name apart.
        let id = outputs.contains(&Output::Field(Field::family()));
        let id = id.then_some(if joining {
            "types.family_id"
        } else {
            "family_id"
        });
        let headings = outputs.iter().map(|output| output.heading(self.units));
        let headings = id.map(|_| "family_id".into()).into_iter().chain(headings);
        let first = usize::from(id.is_some());

        let mut select = Vec::from_iter(id.map(str::to_owned));
        for (output, heading) in outputs.iter().zip(&distinct_headings(headings)[first..]) {
            let value = match output {
                Output::Field(field) => field.shown(joining, self.units),
                Output::Total(total) => total.sql(joining, self.units),
            };
            let heading = quote_name(heading);
            select.push(if value == heading {
                value
            } else {
                format!("{value} AS {heading}")
            });
        }
        let mut sql = format!("SELECT {}\n{}", select.join(",\n  "), self.rows()?);

        // By place, since a heading may also be the name of a parameter.
        let is_field = |output: &&Output| matches!(output, Output::Field(_));
        let fields = first + outputs.iter().filter(is_field).count();
        if self.is_summary() && fields > 0 {
            let places: Vec<_> = (1..=fields).map(|place| place.to_string()).collect();
            sql += &format!("\nGROUP BY {}", places.join(", "));
        }
        let place = |by: &Output| Some(first + 1 + outputs.iter().position(|it| it == by)?);
        let chosen = self.sort.iter().filter_map(|sort| {
            let order = if sort.descending {
                " DESC NULLS LAST"
            } else {
                ""
            };
            Some(format!("{}{order}", place(&sort.by)?))
        });
        let mut order: Vec<_> = chosen.collect();
        // Ties are broken by the other fields, so that the same question gives the same page.
        let unsorted = (first + 1..=fields).filter(|&own| {
            let mut sorted = self.sort.iter().map(|sort| place(&sort.by));
            sorted.all(|sorted| sorted != Some(own))
        });
        order.extend(unsorted.map(|place| place.to_string()));
        if !order.is_empty() {
            sql += &format!("\nORDER BY {}", order.join(", "));
        }
        if let Some(limit) = self.limit {
            sql += &format!("\nLIMIT {limit}");
        }
        Ok(sql)
    }

    /// One row: how many types and families match, and with a join how many types have a row there.
    pub fn count_sql(&self) -> Result<String, Fault> {
        let join = self.finished_join();
        let count = |function| Total::count(function).sql(join.is_some(), self.units);
        let mut counts = vec![count(Function::Types), count(Function::Families)];
        if let Some(key) = join.and_then(|join| join.other.as_ref()) {
            counts.push(format!(
                "count(DISTINCT CASE WHEN {} IS NOT NULL THEN types.type_id END)",
                key.stored(true)
            ));
        }
        Ok(format!("SELECT {}\n{}", counts.join(", "), self.rows()?))
    }

    /// The types that match, whatever is shown of them.
    pub fn types_sql(&self) -> Result<String, Fault> {
        Ok(format!("SELECT types.type_id\n{}", self.rows()?))
    }

    /// The commonest values of a condition's field, each with its count of types, among the types
    /// that meet the other conditions. Quantities are in SI units, and text must contain `typed`.
    pub fn suggestions_sql(&self, condition: usize, typed: &str, most: usize) -> Option<String> {
        let field = &self.conditions.get(condition)?.field;
        let joining = self.finished_join().is_some();
        let mut others = self.clone();
        others.conditions.remove(condition);
        let is_sound = |other: &super::Condition| other.fault(self.units).is_none();
        others.conditions.retain(is_sound);
        let rows = others.rows().ok().filter(|_| self.can_test(field))?;

        let values = if field.origin == Origin::Material {
            format!(
                "SELECT value, type_id FROM parameters\n\
                 WHERE kind = 'material' AND type_id IN (SELECT types.type_id {rows})"
            )
        } else {
            let value = field.stored(joining);
            format!("SELECT {value} AS value, types.type_id {rows}")
        };
        let test = match field.shape() {
            Shape::Text => {
                let typed = quote_text(&typed.trim().to_lowercase());
                format!("value <> '' AND contains(lower(value), {typed})")
            }
            _ => "value IS NOT NULL".to_owned(),
        };
        Some(format!(
            "SELECT value, count(DISTINCT type_id) FROM ({values})\n\
             WHERE {test} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}"
        ))
    }

    /// From `FROM` to the end of `WHERE`.
    fn rows(&self) -> Result<String, Fault> {
        let join = self.join.as_ref().and_then(|join| self.join_clause(join));
        let joining = join.is_some();
        let mut tests = Vec::new();
        if !self.category.is_empty() {
            let column = Field::category().stored(joining);
            tests.push(format!("{column} = {}", quote_text(&self.category)));
        }
        for condition in &self.conditions {
            if self.can_test(&condition.field) {
                tests.extend(condition.sql(joining, &self.category, self.units)?);
            }
        }
        let mut sql = format!("FROM types{}", join.unwrap_or_default());
        if !tests.is_empty() {
            sql += &format!("\nWHERE {}", tests.join("\n  AND "));
        }
        Ok(sql)
    }

    /// Two systems seldom agree on a code's letter case and spacing, or on whether `1001` is text or a number.
    /// Empty text is no key.
    fn join_clause(&self, join: &Join) -> Option<String> {
        let (own, other) = (join.own.as_ref()?, join.other.as_ref()?);
        // A table's integers may be article numbers that are too long for a float.
        let as_numbers = own.shape() == Shape::Quantity
            || (other.shape() == Shape::Quantity && other.kind != Kind::Integer);
        let key = |field: &Field| {
            let value = field.shown(true, self.units);
            let text = match field.shape() {
                Shape::Text => format!("trim({value})"),
                _ => format!("CAST({value} AS TEXT)"),
            };
            match (field.shape(), as_numbers) {
                _ if join.is_stock() => value,
                (Shape::Quantity, true) => value,
                (_, true) => {
                    format!(
                        "CASE WHEN {text} ~ '{PLAIN_NUMBER}' THEN TRY_CAST({text} AS DOUBLE) END"
                    )
                }
                (Shape::Text, false) => {
                    format!(r"nullif(regexp_replace(lower({text}), '\s+', ' ', 'g'), '')")
                }
                (_, false) => text,
            }
        };
        Some(format!(
            "\n{}JOIN {} AS joined\n  ON {} = {}",
            if join.only_matches { "" } else { "LEFT " },
            table_path(&join.schema, &join.table),
            key(own),
            key(other),
        ))
    }
}
