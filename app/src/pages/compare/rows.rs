//! Lines up the parameters of several families, whatever language each was saved in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use model::{
    alias::Aliases,
    family::{Family, FamilyType, Parameter},
    units::UnitSystem,
};

use crate::{components::value::readable, text::count};

const LISTED_VALUES: usize = 4;

pub struct Column<'a> {
    family: &'a Family,
    /// The one type that it shows.
    pub chosen: Option<&'a str>,
    types: &'a [FamilyType],
}

#[derive(Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub cells: Vec<Option<String>>,
    /// Judged by every value, though a cell may list only some.
    pub differs: bool,
}

impl<'a> Column<'a> {
    /// It shows all the family's types, unless one has the name.
    pub fn new(family: &'a Family, type_name: &str) -> Self {
        let only = family.types.iter().find(|it| it.name == type_name);
        Self {
            family,
            chosen: only.map(|it| &*it.name),
            types: only.map_or(&family.types, std::slice::from_ref),
        }
    }
}

/// The families' own facts, and then their parameters by name.
pub fn rows(columns: &[Column], aliases: &Aliases, system: UnitSystem) -> Vec<Row> {
    let fact = |name: &str, of: fn(&Family) -> Option<String>| {
        let cells = Vec::from_iter(
            columns
                .iter()
                .map(|it| of(it.family).filter(|text| !text.is_empty())),
        );
        Row {
            name: name.to_owned(),
            differs: vary(&cells),
            cells,
        }
    };
    let facts = [
        fact(t!("Category"), |it| it.category.clone()),
        fact(t!("Collection"), |it| Some(it.collection.clone())),
        fact(t!("Revit release"), |it| {
            Some(it.revit_version?.to_string())
        }),
        fact(t!("Types"), |it| Some(count(it.types.len() as u64))),
    ];

    let main_names = main_names(aliases);
    let mut by_name = BTreeMap::new();
    for (place, column) in columns.iter().enumerate() {
        for value in column.types.iter().flat_map(|it| &it.parameters) {
            let name = main_names.get(&*value.name).copied().unwrap_or(&value.name);
            let (_, values) = by_name
                .entry(name.to_lowercase())
                .or_insert_with(|| (name, vec![Vec::new(); columns.len()]));
            values[place].push(value);
        }
    }
    let parameters = by_name.into_values().map(|(name, values)| {
        let texts = Vec::from_iter(values.into_iter().map(|values| distinct(values, system)));
        Row {
            name: name.to_owned(),
            cells: texts.iter().map(|it| summary(it)).collect(),
            differs: vary(&texts),
        }
    });
    facts.into_iter().chain(parameters).collect()
}

/// A librarian's alias outranks Revit's translation, and takes that in.
fn main_names(aliases: &Aliases) -> HashMap<&str, &str> {
    let mut names = HashMap::new();
    for alias in &aliases.aliases {
        names.extend(alias.all_names().map(|name| (name, &*alias.name)));
    }
    for alias in &aliases.built_in {
        let main = alias
            .all_names()
            .find_map(|name| names.get(name).copied())
            .unwrap_or(&alias.name);
        for name in alias.all_names() {
            names.entry(name).or_insert(main);
        }
    }
    names
}

/// Numbers in order, and then text.
fn distinct(mut values: Vec<&Parameter>, system: UnitSystem) -> Vec<String> {
    let number = |value: &Parameter| value.number.unwrap_or(f64::INFINITY);
    values.sort_by(|a, b| {
        number(a)
            .total_cmp(&number(b))
            .then_with(|| a.value.cmp(&b.value))
    });
    let (texts, mut seen) = (
        values.iter().map(|value| readable(value, system)),
        BTreeSet::new(),
    );
    texts
        .filter(|text| !text.is_empty() && seen.insert(text.clone()))
        .collect()
}

fn summary(texts: &[String]) -> Option<String> {
    match texts {
        [] => None,
        [first, .., last] if texts.len() > LISTED_VALUES => Some(t!(
            "{first} … {last} ({number} values)",
            first,
            last,
            number = count(texts.len() as u64)
        )),
        few => Some(few.join("; ")),
    }
}

fn vary<T: PartialEq>(cells: &[T]) -> bool {
    cells.windows(2).any(|pair| pair[0] != pair[1])
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn family(parameter: &str, metres: &[f64]) -> Family {
        let each = |si| json!({"name": format!("{si}"), "parameters": [{"name": parameter, "kind": "length", "value": "", "number": si}]});
        from_value(json!({"name": "Door", "types": Vec::from_iter(metres.iter().map(each))}))
            .unwrap()
    }

    #[test]
    fn an_alias_takes_in_the_translations_of_its_names() {
        let aliases = json!({
            "aliases": [{"name": "Opening", "names": ["Width"]}],
            "built_in": [{"name": "Width", "names": ["Breite"]}],
        });
        let (german, own) = (
            family("Breite", &[1.0, 0.9]),
            family("OPENING", &[0.9, 0.8]),
        );
        let columns = [Column::new(&german, ""), Column::new(&own, "0.9")];
        let rows = rows(&columns, &from_value(aliases).unwrap(), UnitSystem::Metric);
        let cells = ["900 mm; 1000 mm", "900 mm"]
            .map(|text| Some(text.into()))
            .into();
        assert_eq!(
            rows[4..],
            [Row {
                name: "Opening".into(),
                cells,
                differs: true
            }]
        );
    }
}
