//! The parameters that a query mentions, and so the columns of its `types`.

use library::index::IndexError;
use model::kind::Kind;

use super::TYPE_COLUMNS;
use crate::{
    aliases::AliasBook,
    scope::Scope,
    usage::{Usage, quote},
};

pub struct ParameterColumn {
    pub name: String,
    /// Its own name, and then any that are aliases of it.
    pub saved_as: Vec<String>,
    /// The commonest.
    pub kind: Kind,
    pub warning: Option<String>,
}

impl ParameterColumn {
    /// Those of `names` that are parameters, and not fixed columns.
    pub fn resolve(
        scopes: &[Scope],
        aliases: &AliasBook,
        names: Vec<&str>,
    ) -> Result<Vec<Self>, IndexError> {
        let is_free = |name: &&str| TYPE_COLUMNS.iter().all(|(fixed, _)| fixed != name);
        let mut columns = Vec::new();
        for name in names.into_iter().filter(is_free) {
            let saved_as = aliases.column(name);
            let found = match only_kind(scopes, name)?.filter(|_| saved_as.len() == 1) {
                Some(kind) => Some((kind, None)),
                None => Usage::of_any(scopes, &saved_as)?
                    .map(|it| (it.commonest_kind(), mixed(name, &it))),
            };
            columns.extend(found.map(|(kind, warning)| Self {
                name: name.to_owned(),
                saved_as,
                kind,
                warning,
            }));
        }
        Ok(columns)
    }
}

/// The kind of a name that is in use and has no other, which takes no counting.
fn only_kind(scopes: &[Scope], name: &str) -> Result<Option<Kind>, IndexError> {
    let (mut kind, mut is_used) = (None, false);
    for scope in scopes {
        for run in scope.segment().runs_named(name) {
            if *kind.get_or_insert(run.kind) != run.kind {
                return Ok(None);
            }
            is_used = is_used || scope.is_whole() || {
                let block = scope.segment().block(run.block)?;
                let mut values = block.values(&run);
                values.any(|(type_row, _)| scope.family_of(type_row).is_some())
            };
        }
    }
    Ok(kind.filter(|_| is_used).map(Kind::named))
}

fn mixed(name: &str, usage: &Usage) -> Option<String> {
    let (name, kind) = (quote(name), usage.commonest_kind());
    let others = |numeric: bool| {
        let kinds = usage.kinds[1..]
            .iter()
            .filter(|(other, _)| Kind::named(other).is_numeric() == numeric);
        let kinds: Vec<_> = kinds
            .map(|(kind, types)| format!("{kind} in {types}"))
            .collect();
        (!kinds.is_empty()).then(|| {
            format!(
                "{name} is {kind} in {} types, but {}.",
                usage.kinds[0].1,
                kinds.join(", ")
            )
        })
    };
    if let Some(fact) = others(!kind.is_numeric()) {
        return Some(format!(
            "{fact} Those are NULL in types. The parameters table has them all."
        ));
    }
    let fact = others(true).filter(|_| kind.is_numeric())?;
    Some(format!(
        "{fact} Their numbers share this column. The parameters table tells them apart by kind."
    ))
}
