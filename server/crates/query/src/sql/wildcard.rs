//! Keeps `*` to the fixed columns of `types`, whichever parameters the query mentions.

use std::{convert::Infallible, ops::ControlFlow};

use datafusion::sql::sqlparser::ast::{
    ExceptSelectItem, ExcludeSelectItem, Ident, JoinConstraint, JoinOperator, ObjectName, Query,
    Select, SelectItem, SelectItemQualifiedWildcardKind, Statement, TableFactor, TableWithJoins,
    VisitMut, VisitorMut, WildcardAdditionalOptions, With, visit_relations,
};
use model::sql::OWN_SCHEMA;

use super::tables::ParameterColumn;

/// Whether the statement may read the library's `types`, and not only a source's table of that name.
pub fn names_types(tree: &Statement) -> bool {
    let found = visit_relations(tree, |name| match is_own_types(name) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    });
    found.is_break()
}

pub fn keep_to_fixed_columns(tree: &mut Statement, parameters: &[ParameterColumn]) {
    if !parameters.is_empty() {
        let _ = tree.visit(&mut Rewriter {
            parameters,
            shadowed: false,
            outer: Vec::new(),
        });
    }
}

struct Rewriter<'a> {
    parameters: &'a [ParameterColumn],
    /// A `WITH types AS (…)` is in force.
    shadowed: bool,
    /// For each query being walked: its WITH, and what `shadowed` was outside it.
    outer: Vec<(Option<With>, bool)>,
}

struct Relation {
    /// What selects its share of a bare star, if anything does.
    name: Option<ObjectName>,
    is_types: bool,
    /// Its columns that `USING` merges with an earlier relation's.
    merged: Vec<String>,
}

impl VisitorMut for Rewriter<'_> {
    type Break = Infallible;

    /// A WITH is set aside during the rest of the walk, since each of its names is in force only
    /// after its own body.
    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        let (mut with, shadowed) = (query.with.take(), self.shadowed);
        for cte in with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            cte.query.visit(self)?;
            self.shadowed |= folded(&cte.alias.name) == "types";
        }
        self.outer.push((with, shadowed));
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        (query.with, self.shadowed) = self.outer.pop().unwrap_or_default();
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<Infallible> {
        let mut relations = Vec::new();
        for from in &select.from {
            self.list(from, &mut relations);
        }
        if relations.iter().any(|relation| relation.is_types) {
            let items = std::mem::take(&mut select.projection).into_iter();
            select.projection = items.flat_map(|it| self.narrow(it, &relations)).collect();
        }
        ControlFlow::Continue(())
    }
}

impl Rewriter<'_> {
    fn list(&self, from: &TableWithJoins, relations: &mut Vec<Relation>) {
        self.add(&from.relation, relations);
        for join in &from.joins {
            let first = relations.len();
            self.add(&join.relation, relations);
            match (merged_by(&join.join_operator), &mut relations[first..]) {
                (Some(merged), [only]) => only.merged = merged,
                (Some(merged), _) if merged.is_empty() => {}
                _ => relations.push(Relation::other(None)),
            }
        }
    }

    fn add(&self, factor: &TableFactor, relations: &mut Vec<Relation>) {
        match factor {
            TableFactor::NestedJoin {
                table_with_joins,
                alias: None,
            } => self.list(table_with_joins, relations),
            TableFactor::Table {
                name, alias, args, ..
            } => {
                let alias = alias.as_ref().map(|alias| vec![alias.name.clone()].into());
                relations.push(Relation {
                    name: alias.or(args.is_none().then(|| name.clone())),
                    is_types: is_own_types(name) && (!self.shadowed || name.0.len() > 1),
                    merged: Vec::new(),
                });
            }
            TableFactor::Derived {
                alias: Some(alias), ..
            } => relations.push(Relation::other(Some(vec![alias.name.clone()].into()))),
            _ => relations.push(Relation::other(None)),
        }
    }

    fn narrow(&self, item: SelectItem, relations: &[Relation]) -> Vec<SelectItem> {
        let parameters = || self.parameters.iter().map(|it| it.name.clone());
        let is_types = |name: &ObjectName| {
            let types = relations.iter().filter(|relation| relation.is_types);
            types
                .flat_map(|it| &it.name)
                .any(|it| parts(it) == parts(name))
        };
        match item {
            SelectItem::Wildcard(options) => {
                let is_plain = options == WildcardAdditionalOptions::default();
                let stars = relations.iter().map(|relation| self.star_of(relation));
                // Another table may have a column of a parameter's name, which makes that ambiguous
                // in the EXCEPT of a bare star.
                let stars = stars.collect::<Option<Vec<_>>>().filter(|_| is_plain);
                stars.unwrap_or_else(|| vec![SelectItem::Wildcard(except(options, parameters()))])
            }
            SelectItem::QualifiedWildcard(
                SelectItemQualifiedWildcardKind::ObjectName(name),
                options,
            ) if is_types(&name) => vec![star(name, except(options, parameters()))],
            other => vec![other],
        }
    }

    fn star_of(&self, relation: &Relation) -> Option<SelectItem> {
        let parameters = self.parameters.iter().map(|it| it.name.clone());
        // If a parameter is the key, `types` does not show it, so the other side does.
        let is_repeated = |key: &&String| parameters.clone().all(|name| name != **key);
        let repeated = relation.merged.iter().filter(is_repeated).cloned();
        let hidden = repeated.chain(parameters.clone().filter(|_| relation.is_types));
        let options = except(WildcardAdditionalOptions::default(), hidden);
        Some(star(relation.name.clone()?, options))
    }
}

impl Relation {
    fn other(name: Option<ObjectName>) -> Self {
        Self {
            name,
            is_types: false,
            merged: Vec::new(),
        }
    }
}

/// The columns of its right side that a join leaves out of a star, if the text alone tells.
fn merged_by(join: &JoinOperator) -> Option<Vec<String>> {
    use JoinConstraint::{Natural, Using};
    use JoinOperator::*;
    match join {
        Join(Using(keys)) | Inner(Using(keys)) | Left(Using(keys)) | LeftOuter(Using(keys)) => {
            Some(keys.iter().filter_map(last).map(folded).collect())
        }
        Join(how) | Inner(how) | Left(how) | LeftOuter(how) | Right(how) | RightOuter(how)
        | FullOuter(how) | CrossJoin(how) => (!matches!(how, Using(_) | Natural)).then(Vec::new),
        _ => None,
    }
}

fn star(table: ObjectName, options: WildcardAdditionalOptions) -> SelectItem {
    SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(table), options)
}

/// Adds each of `hidden` that the star does not already leave out.
fn except(
    mut options: WildcardAdditionalOptions,
    hidden: impl Iterator<Item = String>,
) -> WildcardAdditionalOptions {
    let mut names: Vec<Ident> = match options.opt_exclude.take() {
        Some(ExcludeSelectItem::Single(name)) => last(&name).cloned().into_iter().collect(),
        Some(ExcludeSelectItem::Multiple(names)) => {
            names.iter().filter_map(last).cloned().collect()
        }
        None => Vec::new(),
    };
    if let Some(except) = options.opt_except.take() {
        names.push(except.first_element);
        names.extend(except.additional_elements);
    }
    for name in hidden {
        if names.iter().all(|known| known.value != name) {
            names.push(Ident::with_quote('"', name));
        }
    }
    options.opt_except = names.pop().map(|first_element| ExceptSelectItem {
        first_element,
        additional_elements: names,
    });
    options
}

fn last(name: &ObjectName) -> Option<&Ident> {
    name.0.last()?.as_ident()
}

fn folded(name: &Ident) -> String {
    if name.quote_style.is_some() {
        name.value.clone()
    } else {
        name.value.to_ascii_lowercase()
    }
}

fn parts(name: &ObjectName) -> Vec<String> {
    let parts = name.0.iter().filter_map(|part| part.as_ident());
    parts.map(folded).collect()
}

fn is_own_types(name: &ObjectName) -> bool {
    match &parts(name)[..] {
        [] => false,
        [table] => table == "types",
        [.., schema, table] => schema == OWN_SCHEMA && table == "types",
    }
}
