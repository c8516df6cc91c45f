//! What one parameter holds across the library.

use std::{cmp::Reverse, hash::Hash};

use foldhash::HashMap;
use library::index::{IndexError, Snapshot, State};
use model::{
    browse::ValueCount,
    kind::Kind,
    parameters::{ParameterName, ParameterValues},
    units,
};

use super::histogram::histogram;
use crate::{
    QueryError,
    scope::Scope,
    usage::{self, Usage},
};

const LISTED_VALUES: usize = 50;
const LISTED_OTHERS: usize = 12;

/// Quantities are the same when their numbers are, however they were written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Value<'a> {
    NumberBits(u64),
    Text(&'a str),
}

pub fn values(snapshot: &Snapshot, asked: &ParameterName) -> Result<ParameterValues, QueryError> {
    let (scopes, name) = (Scope::all(snapshot, State::Current), asked.name.as_str());
    let Some(usage) = Usage::of(&scopes, name)? else {
        let nearest = usage::suggest(&scopes, name, &[])?;
        return Err(QueryError::NotFound(format!(
            "No family has a parameter named \"{name}\".{nearest}"
        )));
    };
    let (kind, system) = (usage.commonest_kind(), asked.units.unwrap_or_default());

    let load = |scope: &'_ Scope| {
        let segment = scope.segment();
        segment
            .runs_named(name)
            .map(|run| segment.block(run.block))
            .collect::<Result<Vec<_>, _>>()
    };
    let blocks = scopes
        .iter()
        .map(load)
        .collect::<Result<Vec<_>, IndexError>>()?;

    let (mut values, mut guids, mut categories) = (Tally::new(), Tally::new(), Tally::new());
    let mut numbers = Vec::new();
    for (scope, blocks) in scopes.iter().zip(&blocks) {
        let mut cells = Vec::new();
        for (run, block) in scope.segment().runs_named(name).zip(blocks) {
            let usual = run.kind == kind.as_str();
            let in_scope =
                |(type_row, term)| Some((scope.family_of(type_row)?, block, term, usual));
            cells.extend(block.values(&run).filter_map(in_scope));
        }
        cells.sort_by_key(|&(row, ..)| row);

        let families = scope.segment().families();
        for (row, block, term, usual) in cells {
            let (id, number) = (families.id.value(row), block.number(term).filter(|_| usual));
            let text = Value::Text(block.terms.value.value(term));
            // Adding zero makes -0 into 0.
            values.add(
                number.map_or(text, |number| Value::NumberBits((number + 0.0).to_bits())),
                id,
            );
            numbers.extend(number);
            for (tally, text) in [
                (&mut guids, block.terms.guid.value(term)),
                (&mut categories, families.category.value(row)),
            ] {
                if !text.is_empty() {
                    tally.add(text, id);
                }
            }
        }
    }

    Ok(ParameterValues {
        usage: usage.describe(name),
        guids: guids.commonest(LISTED_OTHERS, str::to_owned),
        categories: categories.commonest(LISTED_OTHERS, str::to_owned),
        distinct_values: values.0.len() as u64,
        commonest: values.commonest(LISTED_VALUES, |value| match value {
            Value::NumberBits(bits) => units::format_exact(&kind, f64::from_bits(bits), system),
            Value::Text(text) => text.to_owned(),
        }),
        histogram: if kind == Kind::Boolean {
            Vec::new()
        } else {
            histogram(numbers, &kind, system)
        },
    })
}

/// For each key, how many families have it and the id of the last. A family's keys come together.
struct Tally<K>(HashMap<K, (u64, Option<i64>)>);

impl<K: Copy + Ord + Hash> Tally<K> {
    fn new() -> Self {
        Self(HashMap::default())
    }

    fn add(&mut self, key: K, family: i64) {
        let (families, last) = self.0.entry(key).or_default();
        *families += u64::from(last.replace(family) != Some(family));
    }

    fn commonest(self, limit: usize, write: impl Fn(K) -> String) -> Vec<ValueCount> {
        let mut counts: Vec<_> = self
            .0
            .into_iter()
            .map(|(key, (families, _))| (Reverse(families), key))
            .collect();
        if counts.len() > limit {
            counts.select_nth_unstable(limit);
            counts.truncate(limit);
        }
        counts.sort_unstable();
        counts
            .into_iter()
            .map(|(Reverse(families), key)| ValueCount {
                value: write(key),
                families,
            })
            .collect()
    }
}
