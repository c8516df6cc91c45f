//! Parameters whose names, kinds and GUIDs disagree.

use foldhash::HashMap;
use library::{fold, index::IndexError};

use super::{Suspicion, Way};
use crate::{aliases::AliasBook, guids, scope::Scope, usage::Usage};

/// Names with several GUIDs, and GUIDs with several names.
pub fn of_guids(scopes: &[Scope]) -> Result<[Vec<Suspicion>; 2], IndexError> {
    let uses = scopes.iter().map(|scope| guids::uses(scope.segment()));
    let (uses, mut families) = (
        uses.collect::<Result<Vec<_>, _>>()?,
        HashMap::<_, u64>::default(),
    );
    for (scope, uses) in scopes.iter().zip(&uses) {
        for each in uses.iter() {
            *families.entry([&*each.name, &*each.guid]).or_default() +=
                each.families(scope).count() as u64;
        }
    }
    let mut pairs = Vec::from_iter(families.into_iter().filter(|&(_, families)| families > 0));
    Ok([(0, 1), (1, 0)].map(|(same, differing)| {
        pairs.sort_unstable_by_key(|(pair, _)| pair[same]);
        let way = |&(pair, families): &([&str; 2], u64)| {
            let [name, guid] = pair.map(String::from);
            (
                families,
                pair[differing].to_owned(),
                Way::Shared { name, guid },
            )
        };
        let clashes = pairs
            .chunk_by(|a, b| a.0[same] == b.0[same])
            .filter(|it| it.len() > 1);
        clashes
            .map(|it| Suspicion::new(it[0].0[same], it.iter().map(way).collect()))
            .collect()
    }))
}

/// Names with several kinds, and names that are spelt in several ways.
pub fn of_parameters(
    scopes: &[Scope],
    aliases: &AliasBook,
) -> Result<[Vec<Suspicion>; 2], IndexError> {
    let named = |name: &str, kind: &str| Way::Named {
        name: name.to_owned(),
        kind: kind.to_owned(),
    };
    let (mut kinds, mut by_key) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    for (name, usage) in Usage::of_all(scopes, |_| true)? {
        if usage.kinds.len() > 1 {
            let all: u64 = usage.kinds.iter().map(|(_, types)| types).sum();
            let way = |&(kind, types): &(&str, u64)| {
                (
                    (usage.families * types).div_ceil(all),
                    kind.to_owned(),
                    named(name, kind),
                )
            };
            kinds.push(Suspicion::new(name, usage.kinds.iter().map(way).collect()));
        }
        by_key
            .entry(key(english(name)))
            .or_default()
            .push((usage.families, name));
    }
    let spellings = by_key
        .into_values()
        .filter(|names| names.len() > 1)
        .map(|mut names| {
            names.sort_unstable_by(|a, b| (b.0, a.1).cmp(&(a.0, b.1)));
            let alias = |name| aliases.alias_of(name).unwrap_or(name);
            let way =
                |&(families, name): &(u64, &str)| (families, name.to_owned(), named(name, ""));
            Suspicion {
                aliased: names
                    .iter()
                    .all(|(_, name)| alias(name) == alias(names[0].1)),
                ..Suspicion::new(english(names[0].1), names.iter().map(way).collect())
            }
        });
    Ok([kinds, spellings.collect()])
}

fn english(name: &str) -> &str {
    family::english_parameter_name(name).unwrap_or(name)
}

/// A dash or an underscore stands for a space, but between digits a dash is part of the name.
fn key(name: &str) -> String {
    let has_digits = name.contains(|c: char| c.is_ascii_digit());
    let mut key = fold(name);
    key.retain(|c| !c.is_whitespace() && c != '_' && (c != '-' || has_digits));
    key
}
