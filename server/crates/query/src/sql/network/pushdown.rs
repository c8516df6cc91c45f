//! Moves the steps above a scan of the network into the question that it asks. What cannot move
//! stays, and gets rows.

use std::{fmt::Write, sync::Arc};

use async_trait::async_trait;
use datafusion::{
    arrow::datatypes::{DataType, Field, Schema},
    catalog::Session,
    common::{
        Column, DFSchemaRef, Result,
        tree_node::{Transformed, TreeNodeRecursion},
    },
    datasource::provider_as_source,
    execution::context::QueryPlanner,
    logical_expr::{
        Aggregate, Expr, ExprSchemable, FetchType, Filter, LogicalPlan, LogicalPlanBuilder,
        Projection, SkipType, SortExpr,
        utils::{conjunction, split_conjunction},
    },
    physical_plan::ExecutionPlan,
    physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner},
};
use warehouse::Question;

use super::{
    PARTS, SCHEMA,
    aggregates::{self, Partial},
    selection::Selection,
};
use crate::sql::{statement::Statement, tracking::hints};

/// It comes after the optimizer, which has by then put filters and limits next to the scans.
#[derive(Debug)]
pub struct Planner;

#[async_trait]
impl QueryPlanner for Planner {
    async fn create_physical_plan(
        &self,
        plan: &LogicalPlan,
        state: &dyn Session,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let planner = DefaultPhysicalPlanner::default();
        let found = plan.apply_with_subqueries(|step| match step {
            LogicalPlan::TableScan(_) if Selection::of(step).is_some() => {
                Ok(TreeNodeRecursion::Stop)
            }
            _ => Ok(TreeNodeRecursion::Continue),
        })?;
        if found != TreeNodeRecursion::Stop {
            return planner.create_physical_plan(plan, state).await;
        }
        let pushed = plan.clone().transform_down_with_subqueries(|step| {
            Ok(push(&step).map_or_else(|| Transformed::no(step), Transformed::yes))
        })?;
        planner.create_physical_plan(&pushed.data, state).await
    }
}

fn push(step: &LogicalPlan) -> Option<LogicalPlan> {
    let with_input = |input| step.with_new_exprs(step.expressions(), vec![input]).ok();
    match step {
        LogicalPlan::Aggregate(step) => groups(step),
        LogicalPlan::Sort(sort) => {
            let first = Some((&sort.expr[..], sort.fetch?));
            with_input(rows(
                &Selection::of(&sort.input)?,
                sort.input.schema(),
                first,
            )?)
        }
        LogicalPlan::Limit(limit) => {
            let (SkipType::Literal(skip), FetchType::Literal(Some(fetch))) =
                (limit.get_skip_type().ok()?, limit.get_fetch_type().ok()?)
            else {
                return None;
            };
            let first = Some((&[][..], skip.checked_add(fetch)?));
            with_input(rows(
                &Selection::of(&limit.input)?,
                limit.input.schema(),
                first,
            )?)
        }
        LogicalPlan::Filter(filter) => filtered(filter),
        _ => rows(&Selection::of(step)?, step.schema(), None),
    }
}

/// Sends those of the conditions that can go.
fn filtered(filter: &Filter) -> Option<LogicalPlan> {
    let (mut selection, schema) = (Selection::of(&filter.input)?, filter.input.schema());
    let mut kept = Vec::new();
    for condition in split_conjunction(&filter.predicate) {
        let written = selection.write_out(condition, schema);
        match written.filter(|it| selection.text(it).is_some()) {
            Some(written) => selection.filters.push(written),
            None => kept.push(condition.clone()),
        }
    }
    let input = rows(&selection, schema, None)?;
    match conjunction(kept) {
        Some(rest) => (Filter::try_new(rest, input.into()).ok()).map(LogicalPlan::Filter),
        None => Some(input),
    }
}

/// With `first`, each server and hub passes on only so many, by those keys.
fn rows(
    selection: &Selection,
    schema: &DFSchemaRef,
    first: Option<(&[SortExpr], usize)>,
) -> Option<LogicalPlan> {
    let mut partials = plain(selection.texts(&selection.columns)?, schema);
    let values = (0..partials.len()).map(column).collect();
    let mut ending = String::new();
    if let Some((keys, count)) = first {
        for key in keys {
            let text = selection.text(&selection.write_out(&key.expr, schema)?)?;
            let known = partials.iter().position(|it| it.text == text);
            let place = known.unwrap_or(partials.len());
            if known.is_none() {
                partials.push(Partial::plain(text, &key.expr.to_field(schema).ok()?.1));
            }
            let before = if ending.is_empty() { " ORDER BY" } else { "," };
            let direction = if key.asc { "ASC" } else { "DESC" };
            let nulls = if key.nulls_first { "FIRST" } else { "LAST" };
            write!(ending, "{before} c{place} {direction} NULLS {nulls}").ok()?;
        }
        write!(ending, " LIMIT {}", i64::try_from(count).ok()?).ok()?;
    }
    if partials.is_empty() {
        // Only their number is wanted, and SQL has no row without a column.
        let field = Field::new("", DataType::Boolean, true);
        partials.push(Partial::plain("true".into(), &field));
    }
    ask(selection, &partials, &ending, values, schema)
}

fn groups(step: &Aggregate) -> Option<LogicalPlan> {
    let (selection, input) = (Selection::of(&step.input)?, step.input.schema());
    let results = step.schema.fields().get(step.group_expr.len()..)?;
    // Grouping sets have a column more.
    if results.len() != step.aggr_expr.len() {
        return None;
    }
    let keys = selection.texts(&selection.write_out_all(&step.group_expr, input)?)?;
    let mut partials = plain(keys, &step.schema);
    let mut values: Vec<_> = (0..partials.len()).map(column).collect();
    let places: Vec<_> = (1..=partials.len()).map(|it| it.to_string()).collect();
    for (aggregate, result) in step.aggr_expr.iter().zip(results) {
        let aggregate = (aggregate, &**result);
        values.push(aggregates::split(
            &selection,
            aggregate,
            input,
            &mut partials,
            column,
        )?);
    }
    let ending = match places.is_empty() {
        true => String::new(),
        false => format!(" GROUP BY {}", places.join(", ")),
    };
    ask(&selection, &partials, &ending, values, &step.schema)
}

/// A plan with the columns of `schema`, which has `values` for them from the question's answer.
fn ask(
    selection: &Selection,
    partials: &[Partial],
    ending: &str,
    values: Vec<Expr>,
    schema: &DFSchemaRef,
) -> Option<LogicalPlan> {
    let (mut at_leaf, mut at_hub, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    for (place, partial) in partials.iter().enumerate() {
        let name = format!("c{place}");
        at_leaf.push(format!("{} AS {name}", partial.text));
        at_hub.push(match partial.merge {
            Some(function) => format!("{function}({name}) AS {name}"),
            None => name.clone(),
        });
        fields.push(Field::new(name, partial.kind.clone(), partial.is_nullable));
    }
    let (table, mut conditions) = (selection.table, String::new());
    for text in selection.texts(&selection.filters)? {
        let before = if conditions.is_empty() {
            "WHERE"
        } else {
            "AND"
        };
        write!(conditions, " {before} ({text})").ok()?;
    }
    let (at_leaf, at_hub, name) = (at_leaf.join(", "), at_hub.join(", "), table.name());
    let question = Question {
        table,
        leaf: format!("SELECT {at_leaf} FROM {name}{conditions}{ending}"),
        merge: format!("SELECT {at_hub} FROM {PARTS}{ending}"),
    };
    // It must keep to the limits of any other query.
    Statement::parse(&question.leaf).ok()?;

    let site = hints::from_filters(table, &selection.filters).site;
    let answer = (selection.asker).table(question, site, Schema::new(fields).into());
    let scan = LogicalPlanBuilder::scan(SCHEMA, provider_as_source(Arc::new(answer)), None);
    let named = values.into_iter().zip(schema.iter());
    let named = named.map(|(value, (of, field))| value.alias_qualified(of.cloned(), field.name()));
    let scan = scan.ok()?.build().ok()?.into();
    let plan = Projection::try_new_with_schema(named.collect(), scan, schema.clone());
    plan.ok().map(LogicalPlan::Projection)
}

fn plain(texts: Vec<String>, schema: &DFSchemaRef) -> Vec<Partial> {
    let columns = texts.into_iter().zip(schema.fields());
    let partial = |(text, field): (_, &Arc<Field>)| Partial::plain(text, field);
    columns.map(partial).collect()
}

fn column(place: usize) -> Expr {
    Column::new(Some(SCHEMA), format!("c{place}")).into()
}
