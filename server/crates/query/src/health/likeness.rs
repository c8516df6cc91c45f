//! Duplicates and near duplicates, by hashes, so that no two families are compared.
//!
//! A family's parameters fall into bands by their names, and each band adds up the hashes of its
//! values. Two families that differ in one parameter have the same sum once its band is left out.

use std::{hash::BuildHasher, sync::Arc};

use foldhash::{HashMap, quality::FixedState};
use library::{
    fold,
    index::{IndexError, Segment},
};

use super::{Member, Suspicion, Way, members};
use crate::scope::Scope;

const BANDS: usize = 16;

/// Families with fewer bands in use say too little. Unrelated ones often have the same few values.
const TELLING_BANDS: usize = 5;

/// What people and file managers add to the name of a copy.
const COPY_MARKS: [&str; 10] = [
    "copy",
    "kopie",
    "copie",
    "копия",
    "副本",
    "old",
    "new",
    "final",
    "backup",
    "bak",
];

/// A family that shares one of these with another is its duplicate, or near it.
#[derive(Default)]
struct Keys {
    same: Vec<u64>,
    near: Vec<u64>,
}

/// Duplicates, and then near duplicates.
pub fn duplicates(scopes: &[Scope]) -> Result<[Vec<Suspicion>; 2], IndexError> {
    let keys = scopes.iter().map(|scope| keys(scope.segment()));
    let (keys, all) = (
        keys.collect::<Result<Vec<_>, _>>()?,
        Vec::from_iter(members(scopes)),
    );
    let mut sets = Sets((0..all.len()).collect());
    let mut join_by = |of: fn(&Keys) -> &[u64]| {
        let own = |(place, &(scope, row)): (u32, &Member)| {
            of(&keys[scope][row]).iter().map(move |&key| (key, place))
        };
        let mut pairs: Vec<_> = (0..).zip(&all).flat_map(own).collect();
        pairs.sort_unstable();
        for pair in pairs.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            sets.join(pair[0].1 as usize, pair[1].1 as usize);
        }
        Vec::from_iter((0..all.len()).map(|place| sets.root(place)))
    };
    let same = join_by(|keys| &keys.same);
    let near = join_by(|keys| &keys.near);

    let findings = |roots: &[usize], is_finding: &dyn Fn(&[usize]) -> bool| {
        let mut groups = HashMap::<_, Vec<_>>::default();
        for (place, &root) in roots
            .iter()
            .enumerate()
            .filter(|(place, root)| place != *root)
        {
            groups.entry(root).or_insert_with(|| vec![root]).push(place);
        }
        let finding = |places: Vec<usize>| {
            let members: Vec<_> = places.iter().map(|&place| all[place]).collect();
            let name = scopes[members[0].0]
                .segment()
                .families()
                .name
                .value(members[0].1);
            Suspicion::new(
                name,
                vec![(members.len() as u64, String::new(), Way::These(members))],
            )
        };
        groups
            .into_values()
            .filter(|places| is_finding(places))
            .map(finding)
            .collect()
    };
    let differ = |places: &[usize]| places.iter().any(|&place| same[place] != same[places[0]]);
    Ok([findings(&same, &|_| true), findings(&near, &differ)])
}

/// By family row.
fn keys(segment: &Segment) -> Result<Arc<Vec<Keys>>, IndexError> {
    segment.derived("likeness".to_owned(), || {
        let (families, hasher) = (segment.families(), FixedState::default());
        let keys = bands(segment)?.into_iter().enumerate().map(|(row, bands)| {
            let sort = (families.category.value(row), families.template.value(row));
            let name = bare_name(families.name.value(row));
            let sum = bands
                .iter()
                .fold(0, |sum: u64, band| sum.wrapping_add(*band));
            let mut keys = Keys::default();
            keys.near.push(hasher.hash_one((sort, &name)));
            let file = families.file_checksum.value(row);
            // One file can have several type catalogs.
            keys.same
                .extend((file != 0).then(|| hasher.hash_one((file, sum))));
            keys.near.extend((file != 0).then_some(file as u64));
            if bands.iter().filter(|&&band| band != 0).count() >= TELLING_BANDS {
                keys.same.push(hasher.hash_one((sort, sum)));
                let less_one = bands
                    .iter()
                    .filter(|&&band| band != 0)
                    .map(|band| sum.wrapping_sub(*band));
                keys.near.extend(
                    less_one
                        .chain([sum])
                        .map(|rest| hasher.hash_one((sort, rest))),
                );
            } else if sum != 0 {
                keys.same.push(hasher.hash_one((sort, &name, sum)));
            }
            keys
        });
        let keys: Vec<_> = keys.collect();
        let size =
            |keys: &Keys| size_of::<Keys>() + 8 * (keys.same.capacity() + keys.near.capacity());
        let bytes = keys.iter().map(size).sum();
        Ok((keys, bytes))
    })
}

/// By family row. A quantity counts by its number, however it was written.
fn bands(segment: &Segment) -> Result<Vec<[u64; BANDS]>, IndexError> {
    let (hasher, types) = (FixedState::default(), segment.types()?);
    let type_names: Vec<_> = types
        .name
        .iter()
        .map(|name| hasher.hash_one(name))
        .collect();
    let mut bands = vec![[0_u64; BANDS]; segment.families().id.len()];
    segment.scan_once(segment.runs(), |run, block| {
        let name = hasher.hash_one(run.name);
        let terms = run.terms.clone().map(|term| match block.number(term) {
            Some(number) => hasher.hash_one((name, number.to_bits())),
            None => hasher.hash_one((name, block.terms.value.value(term))),
        });
        let terms: Vec<_> = terms.collect();
        for (type_row, term) in block.values(&run) {
            let band =
                &mut bands[segment.family_of_type()[type_row] as usize][name as usize % BANDS];
            *band = band.wrapping_add(
                hasher.hash_one((terms[term - run.terms.start], type_names[type_row])),
            );
        }
    })?;
    Ok(bands)
}

/// Without its letter case, what parts its words, and endings such as `- Copy (2)` or `_v3`.
fn bare_name(name: &str) -> String {
    let name = fold(name);
    let mut words: Vec<_> = name
        .split([' ', '_', '-'])
        .filter(|word| !word.is_empty())
        .collect();
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_mark = |word: &str| {
        let counted = word
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let version = word.strip_prefix('v').or(word.strip_prefix("rev"));
        COPY_MARKS.contains(&word.trim_matches(['(', ')']))
            || counted
                .or(version)
                .is_some_and(|it| it.len() <= 2 && is_number(it))
    };
    while words.len() > 1 && words.pop_if(|word| is_mark(word)).is_some() {}
    words.join(" ")
}

/// Disjoint sets, each known by its lowest member.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut place: usize) -> usize {
        while self.0[place] != place {
            self.0[place] = self.0[self.0[place]];
            place = self.0[place];
        }
        place
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_has_the_bare_name_of_its_original() {
        for copy in [
            "flush_door",
            "Flush Door - Copy (2)",
            "Flush-Door v3 FINAL",
            "Flush Door - 副本",
        ] {
            assert_eq!(bare_name(copy), "flush door");
        }
        for other in [
            "Flush Door 2",
            "Flush Door (900)",
            "Flush Door V200",
            "Copy",
        ] {
            assert_eq!(bare_name(other), other.to_lowercase());
        }
    }
}
