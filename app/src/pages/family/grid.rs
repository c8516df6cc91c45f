//! Arranges a family's values as types against parameters.

use std::{cmp::Ordering, collections::HashMap};

use model::family::{FamilyType, Parameter};

use super::state::Shown;

pub struct Grid<'a> {
    /// One value of each parameter that has a column, for its name and kind.
    pub columns: Vec<&'a Parameter>,
    pub rows: Vec<Row<'a>>,
    /// The parameters that have one value in all the family's types, and so need no column, by name.
    pub same: Vec<&'a Parameter>,
}

pub struct Row<'a> {
    pub name: &'a str,
    values: HashMap<&'a str, &'a Parameter>,
}

impl<'a> Row<'a> {
    pub fn value(&self, parameter: &str) -> Option<&'a Parameter> {
        self.values.get(parameter).copied()
    }
}

/// A parameter across the types that have it.
struct Column<'a> {
    /// An inherited value if there is one, so that the mark is kept when all are shown as one.
    sample: &'a Parameter,
    types: usize,
    varies: bool,
}

impl<'a> Grid<'a> {
    /// `find` narrows whichever it matches of the types' names and the parameters' names.
    pub fn new(types: &'a [FamilyType], shown: &Shown) -> Self {
        let find = shown.find.to_lowercase();
        let found = |name: &str| name.to_lowercase().contains(&find);
        let mut columns = columns(types);
        let finds_types = types.iter().any(|row| found(&row.name));
        let finds_parameters = columns.iter().any(|column| found(&column.sample.name));
        if finds_parameters || !finds_types {
            columns.retain(|column| found(&column.sample.name));
        }

        let mut rows: Vec<_> = types
            .iter()
            .filter(|row| found(&row.name) || (finds_parameters && !finds_types))
            .map(|row| Row {
                name: &row.name,
                values: row
                    .parameters
                    .iter()
                    .map(|value| (&*value.name, value))
                    .collect(),
            })
            .collect();
        rows.sort_by(|a, b| compare(a.value(&shown.sort), b.value(&shown.sort), shown.descending));

        let (differing, mut same): (Vec<_>, Vec<_>) = columns
            .into_iter()
            .partition(|column| shown.all || column.varies || column.types < types.len());
        same.sort_by_cached_key(|column| column.sample.name.to_lowercase());
        let samples =
            |columns: Vec<Column<'a>>| columns.iter().map(|column| column.sample).collect();
        Self {
            columns: samples(differing),
            rows,
            same: samples(same),
        }
    }
}

/// In the order that the file first lists them.
fn columns(types: &[FamilyType]) -> Vec<Column<'_>> {
    let mut columns = Vec::new();
    let mut places = HashMap::new();
    for value in types.iter().flat_map(|row| &row.parameters) {
        let place = *places.entry(&value.name).or_insert_with(|| {
            columns.push(Column {
                sample: value,
                types: 0,
                varies: false,
            });
            columns.len() - 1
        });
        let column = &mut columns[place];
        column.types += 1;
        column.varies |= !is_same(column.sample, value);
        if value.inherited {
            column.sample = value;
        }
    }
    columns
}

fn is_same(a: &Parameter, b: &Parameter) -> bool {
    match (a.number, b.number) {
        (Some(a), Some(b)) => a == b,
        _ => a.value == b.value && a.unit == b.unit,
    }
}

/// In either direction, numbers come before text, and text before a missing value.
fn compare(a: Option<&Parameter>, b: Option<&Parameter>, descending: bool) -> Ordering {
    let (Some(a), Some(b)) = (a, b) else {
        return a.is_none().cmp(&b.is_none());
    };
    let order = match (a.number, b.number) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (None, None) => a.value.to_lowercase().cmp(&b.value.to_lowercase()),
        (a, b) => return a.is_none().cmp(&b.is_none()),
    };
    if descending { order.reverse() } else { order }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn types() -> Vec<FamilyType> {
        let family_type = |name: &str, values: &[(&str, &str)]| FamilyType {
            name: name.into(),
            parameters: values
                .iter()
                .map(|(name, value)| Parameter {
                    name: (*name).into(),
                    value: (*value).into(),
                    number: value.parse().ok(),
                    ..Default::default()
                })
                .collect(),
        };
        vec![
            family_type(
                "Wide",
                &[("Width", "1000"), ("Leaf", "Oak"), ("Depth", "40.0")],
            ),
            family_type(
                "Narrow",
                &[("Width", "800"), ("Leaf", "Oak"), ("Depth", "40")],
            ),
            family_type(
                "Rated",
                &[("Leaf", "Oak"), ("Depth", "40"), ("Fire", "EI30")],
            ),
        ]
    }

    /// `expected` is "rows | columns | same".
    fn check(query: &str, expected: &str) {
        let types = types();
        let grid = Grid::new(&types, &serde_html_form::from_str(query).unwrap());
        let names = |values: &[&Parameter]| {
            values
                .iter()
                .map(|value| &*value.name)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let rows = grid
            .rows
            .iter()
            .map(|row| row.name)
            .collect::<Vec<_>>()
            .join(" ");
        assert_eq!(
            format!("{rows} | {} | {}", names(&grid.columns), names(&grid.same)),
            expected
        );
    }

    #[test]
    fn only_parameters_that_differ_get_a_column() {
        check("", "Wide Narrow Rated | Width Fire | Depth Leaf");
        check("all=true", "Wide Narrow Rated | Width Leaf Depth Fire | ");
    }

    #[test]
    fn types_sort_by_number_with_missing_values_last() {
        check("sort=Width", "Narrow Wide Rated | Width Fire | Depth Leaf");
        check(
            "sort=Width&descending=true",
            "Wide Narrow Rated | Width Fire | Depth Leaf",
        );
    }

    #[test]
    fn finding_narrows_what_it_matches() {
        check("find=NARR", "Narrow | Width Fire | Depth Leaf");
        check("find=th", "Wide Narrow Rated | Width | Depth");
        check("find=wid", "Wide | Width | ");
        check("find=glass", " |  | ");
    }
}
