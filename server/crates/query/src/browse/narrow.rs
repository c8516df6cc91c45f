//! Keeps the families that pass every part of a filter but its facets.

use foldhash::{HashMap, HashSet};
use model::browse::LibraryFilter;

use super::search::Search;
use crate::{
    QueryError,
    condition::{Test, passing_all},
    conventions::Conventions,
    guids,
    scope::Scope,
    standards,
    stock::OnHand,
};

const MAX_CONDITIONS: usize = 20;

/// Gives how many are on hand of the types that meet the conditions, by family id, where there are any.
pub fn narrow(
    scopes: &mut [Scope],
    conventions: &Conventions,
    filter: &LibraryFilter,
    search: &Search,
    stock: Option<&OnHand>,
) -> Result<HashMap<i64, u64>, QueryError> {
    let tests = tests(scopes, conventions, filter)?;
    let ids: HashSet<_> = filter.id.iter().map(|id| id.0).collect();
    if !filter.fails.is_empty() {
        standards::keep_failing(scopes, conventions, &filter.fails)?;
    }
    let mut on_hand = HashMap::default();
    for scope in scopes {
        let families = scope.segment().families().id.clone();
        if !ids.is_empty() {
            scope.retain(|row| ids.contains(&families.value(row)));
        }
        if !filter.guid.is_empty() {
            guids::keep_having(scope, &filter.guid, tests.first().map(|test| &test.names))?;
        }
        let segment = scope.segment();
        let passing = (!tests.is_empty())
            .then(|| passing_all(&tests, segment))
            .transpose()?;
        let passes = |type_row: usize| passing.as_ref().is_none_or(|it| it[type_row]);
        for row in scope.family_rows().take_while(|_| stock.is_some()) {
            let (id, first) = (families.value(row), segment.types_of(row).start);
            let held = stock.into_iter().flat_map(|stock| stock.of(id));
            let held = held
                .filter(|(place, _)| passes(first + place))
                .map(|(_, quantity)| quantity);
            on_hand.extend(Some((id, held.sum())).filter(|&(_, quantity)| quantity > 0));
        }
        if passing.is_some() {
            let keep: Vec<_> = (0..families.len())
                .map(|row| segment.types_of(row).any(passes))
                .collect();
            scope.retain(|row| keep[row]);
        }
        if filter.in_stock {
            scope.retain(|row| on_hand.contains_key(&families.value(row)));
        }
        search.narrow(scope, &conventions.aliases)?;
    }
    Ok(on_hand)
}

fn tests(
    scopes: &[Scope],
    conventions: &Conventions,
    filter: &LibraryFilter,
) -> Result<Vec<Test>, QueryError> {
    let conditions = filter.conditions();
    if conditions.len() > MAX_CONDITIONS {
        return Err(QueryError::invalid(format!(
            "A filter can have {MAX_CONDITIONS} conditions. Remove some."
        )));
    }
    let aliases = Some(&conventions.aliases).filter(|_| !filter.exact);
    let test = |condition| {
        let test = Test::new(scopes, aliases, condition, filter.units.unwrap_or_default());
        test.check(scopes)?;
        Ok(Test {
            kind: filter.kind.clone(),
            ..test
        })
    };
    conditions.iter().map(test).collect()
}
