//! The list of parameter names.

mod histogram;
mod values;

use std::{cmp::Reverse, collections::BTreeSet};

use library::index::{Snapshot, State};
use model::{
    kind::Kind,
    parameters::{ParameterFilter, ParameterPage},
};

pub use self::values::values;
use crate::{
    QueryError,
    aliases::AliasBook,
    browse::{Needle, paging},
    scope::Scope,
    usage::Usage,
};

const PAGE_SIZE: usize = 100;

pub fn page(
    snapshot: &Snapshot,
    aliases: &AliasBook,
    filter: &ParameterFilter,
) -> Result<ParameterPage, QueryError> {
    let whole = Scope::all(snapshot, State::Current);
    let mut scopes = whole.clone();
    if !filter.category.is_empty() {
        for scope in &mut scopes {
            let categories = scope.segment().families().category.clone();
            scope.retain(|row| {
                filter
                    .category
                    .iter()
                    .any(|category| category == categories.value(row))
            });
        }
    }

    let needle = Needle::new(&filter.q)?;
    let aliased = aliases.names_with(|name| needle.is_in(name));
    let names = Usage::of_all(&scopes, |name| needle.is_in(name) || aliased.contains(name))?;
    let mut names: Vec<_> = names.into_iter().collect();
    let mut kinds: BTreeSet<_> = names.iter().map(|(_, usage)| usage.kinds[0].0).collect();
    if !filter.kind.is_empty() {
        kinds.insert(&filter.kind);
        names.retain(|(_, usage)| usage.kinds[0].0 == filter.kind);
    }
    names.sort_unstable_by_key(|(name, usage)| (Reverse(usage.families), *name));

    let (page, places) = paging(filter.page, PAGE_SIZE, names.len());
    let mut parameters = Vec::new();
    for (name, usage) in &names[places] {
        let exact = if usage.kinds.len() > 1 {
            Usage::of(&scopes, name)?
        } else {
            None
        };
        let mut described = exact.as_ref().unwrap_or(usage).describe(name);
        described.alias = aliases.alias_of(name).map(String::from);
        if !filter.category.is_empty()
            && let Some(everywhere) = Usage::of(&whole, name)?
        {
            described.column_kind = everywhere.commonest_kind();
        }
        parameters.push(described);
    }
    Ok(ParameterPage {
        total: names.len() as u64,
        page,
        page_size: PAGE_SIZE as u32,
        parameters,
        kinds: kinds.into_iter().map(Kind::named).collect(),
    })
}
