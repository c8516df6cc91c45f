//! Narrows by facets, and counts what each other choice would give.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use library::index::FacetColumn;
use model::browse::{Facet, FacetCounts, LibraryFilter, ValueCount};

use super::search::Needle;
use crate::{QueryError, scope::Scope};

const LISTED_VALUES: usize = 60;

/// A facet's counts ignore its own choices, since choosing a second value widens the result.
pub fn narrow_and_count(
    scopes: &mut [Scope],
    filter: &LibraryFilter,
) -> Result<Vec<FacetCounts>, QueryError> {
    let material = filter.material_contains.trim();
    let material = (!material.is_empty())
        .then(|| Needle::new(material))
        .transpose()?;
    if let Some(needle) = &material {
        for scope in scopes.iter_mut() {
            let keep = having(scope, Facet::Material, |value| needle.is_in(value));
            scope.retain(|row| keep[row]);
        }
    }

    // By scope and family row, a bit for each facet whose choices the family fails.
    let mut failed: Vec<_> = scopes
        .iter()
        .map(|scope| vec![0u8; scope.segment().families().id.len()])
        .collect();
    for facet in Facet::ALL
        .into_iter()
        .filter(|&facet| !filter.chosen(facet).is_empty())
    {
        let chosen: HashSet<_> = filter.chosen(facet).iter().map(String::as_str).collect();
        for (scope, failed) in scopes.iter().zip(&mut failed) {
            for (failed, has) in failed
                .iter_mut()
                .zip(having(scope, facet, |value| chosen.contains(value)))
            {
                *failed |= if has { 0 } else { bit(facet) };
            }
        }
    }

    let count = |facet| {
        let mut counts = HashMap::default();
        for (scope, failed) in scopes.iter().zip(&failed) {
            let rows = scope
                .family_rows()
                .filter(|&row| failed[row] & !bit(facet) == 0);
            tally(scope.segment().facet(facet), rows, &mut counts);
        }
        if let (Facet::Material, Some(needle)) = (facet, &material) {
            counts.retain(|value, _| {
                needle.is_in(value) || filter.material.iter().any(|chosen| chosen == value)
            });
        }
        list(facet, counts, filter.chosen(facet))
    };
    let facets = Facet::ALL.map(count).into();

    for (scope, failed) in scopes.iter_mut().zip(&failed) {
        scope.retain(|row| failed[row] == 0);
    }
    Ok(facets)
}

fn bit(facet: Facet) -> u8 {
    1 << facet as u8
}

/// By family row, whether any of its values in the facet is wanted.
pub fn having(scope: &Scope, facet: Facet, wanted: impl Fn(&str) -> bool) -> Vec<bool> {
    let column = scope.segment().facet(facet);
    let wanted: Vec<_> = column.values().iter().map(|value| wanted(value)).collect();
    let rows = 0..scope.segment().families().id.len();
    rows.map(|row| column.codes(row).iter().any(|&code| wanted[code as usize]))
        .collect()
}

fn tally<'a>(
    column: &'a FacetColumn,
    rows: impl Iterator<Item = usize>,
    counts: &mut HashMap<&'a str, u64>,
) {
    let mut by_code = vec![0; column.values().len()];
    for &code in rows.flat_map(|row| column.codes(row)) {
        by_code[code as usize] += 1;
    }
    for (value, families) in column
        .values()
        .iter()
        .zip(by_code)
        .filter(|&(_, families)| families > 0)
    {
        *counts.entry(value).or_default() += families;
    }
}

fn list<'a>(facet: Facet, mut counts: HashMap<&'a str, u64>, chosen: &'a [String]) -> FacetCounts {
    let chosen: HashSet<_> = chosen.iter().map(String::as_str).collect();
    for value in &chosen {
        counts.entry(value).or_default();
    }
    let mut sorted: Vec<_> = counts.into_iter().collect();
    if facet == Facet::RevitVersion {
        sorted.sort_unstable_by_key(|&(release, _)| Reverse(release));
    } else {
        sorted.sort_unstable_by_key(|&(value, families)| (Reverse(families), value));
    }
    let listed = sorted
        .iter()
        .enumerate()
        .filter(|(place, (value, _))| *place < LISTED_VALUES || chosen.contains(value));
    let values: Vec<_> = listed
        .map(|(_, &(value, families))| ValueCount {
            value: value.to_owned(),
            families,
        })
        .collect();
    FacetCounts {
        facet,
        omitted: (sorted.len() - values.len()) as u64,
        values,
    }
}
