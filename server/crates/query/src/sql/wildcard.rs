//! Keeps `*` to the fixed columns of `types`, whichever parameters the query mentions.

use std::{convert::Infallible, ops::ControlFlow};

use datafusion::sql::sqlparser::ast::{
    ExceptSelectItem, ExcludeSelectItem, Ident, ObjectName, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, Statement, TableFactor, TableWithJoins, VisitMut, VisitorMut,
    WildcardAdditionalOptions, With,
};

use super::tables::ParameterColumn;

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
    name: Option<Ident>,
    is_types: bool,
}

impl VisitorMut for Rewriter<'_> {
    type Break = Infallible;

    /// A WITH is set aside during the rest of the walk, since each of its names is in force only
    /// after its own body.
    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        let (mut with, shadowed) = (query.with.take(), self.shadowed);
        for cte in with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            cte.query.visit(self)?;
            self.shadowed |= is_types(&cte.alias.name);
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
        select
            .from
            .iter()
            .for_each(|from| self.list(from, &mut relations));
        let types: Vec<_> = relations
            .iter()
            .filter(|relation| relation.is_types)
            .collect();
        if types.is_empty() {
            return ControlFlow::Continue(());
        }

        for item in std::mem::take(&mut select.projection) {
            match item {
                // A bare name in EXCEPT would be ambiguous, so each relation gets its own star.
                SelectItem::Wildcard(options)
                    if types.len() > 1 && relations.iter().all(|r| r.name.is_some()) =>
                {
                    select.projection.extend(relations.iter().map(|relation| {
                        let name = ObjectName::from(Vec::from_iter(relation.name.clone()));
                        let options = if relation.is_types {
                            self.excepting(options.clone())
                        } else {
                            options.clone()
                        };
                        SelectItem::QualifiedWildcard(
                            SelectItemQualifiedWildcardKind::ObjectName(name),
                            options,
                        )
                    }));
                }
                SelectItem::Wildcard(options) => select
                    .projection
                    .push(SelectItem::Wildcard(self.excepting(options))),
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    options,
                ) if types
                    .iter()
                    .any(|types| types.name.as_ref().map(folded) == last(&name).map(folded)) =>
                {
                    let kind = SelectItemQualifiedWildcardKind::ObjectName(name);
                    select
                        .projection
                        .push(SelectItem::QualifiedWildcard(kind, self.excepting(options)));
                }
                other => select.projection.push(other),
            }
        }
        ControlFlow::Continue(())
    }
}

impl Rewriter<'_> {
    fn list(&self, from: &TableWithJoins, relations: &mut Vec<Relation>) {
        for factor in [&from.relation]
            .into_iter()
            .chain(from.joins.iter().map(|join| &join.relation))
        {
            match factor {
                TableFactor::NestedJoin {
                    table_with_joins,
                    alias: None,
                } => self.list(table_with_joins, relations),
                TableFactor::Table { name, alias, .. } => relations.push(Relation {
                    name: alias
                        .as_ref()
                        .map(|alias| &alias.name)
                        .or(last(name))
                        .cloned(),
                    is_types: last(name).is_some_and(is_types)
                        && (!self.shadowed || name.0.len() > 1),
                }),
                TableFactor::Derived { alias, .. } => {
                    relations.push(Relation {
                        name: alias.as_ref().map(|alias| alias.name.clone()),
                        is_types: false,
                    });
                }
                _ => relations.push(Relation {
                    name: None,
                    is_types: false,
                }),
            }
        }
    }

    /// Adds each parameter that the star does not already leave out.
    fn excepting(&self, mut options: WildcardAdditionalOptions) -> WildcardAdditionalOptions {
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
        names.retain(|name| {
            self.parameters
                .iter()
                .all(|parameter| parameter.name != name.value)
        });
        names.extend(
            self.parameters
                .iter()
                .map(|parameter| Ident::with_quote('"', &parameter.name)),
        );
        options.opt_except = names.pop().map(|first_element| ExceptSelectItem {
            first_element,
            additional_elements: names,
        });
        options
    }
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

fn is_types(name: &Ident) -> bool {
    folded(name) == "types"
}
