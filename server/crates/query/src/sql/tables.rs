//! The library's tables. A scan applies the filters that need one column, and can group its rows.

mod coded;
mod codes;
mod condition;
mod lists;
mod order;
mod parameter_column;
mod reading;
mod run_counts;
mod sieve;
mod source;
mod stretch;
mod summary;
mod trigrams;

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::{
    arrow::datatypes::{Field, Schema, SchemaRef},
    catalog::{Session, TableProvider},
    common::{Result, internal_err, tree_node::TreeNode},
    logical_expr::{Expr, TableProviderFilterPushDown, TableType},
    physical_plan::{ExecutionPlan, aggregates::AggregateExec},
};

use self::{
    condition::Condition,
    reading::{Conditions, Grain, Reading, Share},
    source::{Fixed, Level, Source, TermColumn},
    summary::Summary,
};
pub use self::{order::LibraryOrder, parameter_column::ParameterColumn};
use super::scan::TableScan;
use crate::scope::Scope;

pub const NAMES: [&str; 3] = ["families", "types", "parameters"];

const FAMILY_COLUMNS: [(&str, Source); 11] = [
    ("family_id", Source::Fixed(Fixed::FamilyId)),
    ("family", Source::Fixed(Fixed::Family)),
    ("collection", Source::Fixed(Fixed::Collection)),
    ("category", Source::Fixed(Fixed::Category)),
    ("revit_version", Source::Fixed(Fixed::RevitVersion)),
    ("revision", Source::Fixed(Fixed::Revision)),
    ("type_count", Source::Fixed(Fixed::TypeCount)),
    ("template", Source::Fixed(Fixed::Template)),
    ("omniclass", Source::Fixed(Fixed::OmniClass)),
    ("host", Source::Fixed(Fixed::Host)),
    ("tags", Source::Fixed(Fixed::Tags)),
];

const TYPE_COLUMNS: [(&str, Source); 5] = [
    ("family_id", Source::Fixed(Fixed::FamilyId)),
    ("family", Source::Fixed(Fixed::Family)),
    ("category", Source::Fixed(Fixed::Category)),
    ("type_id", Source::Fixed(Fixed::TypeId)),
    ("type_name", Source::Fixed(Fixed::TypeName)),
];

const VALUE_COLUMNS: [(&str, Source); 6] = [
    ("name", Source::Fixed(Fixed::Name)),
    ("kind", Source::Fixed(Fixed::Kind)),
    ("value", Source::Term(TermColumn::Value)),
    ("number", Source::Term(TermColumn::Number)),
    ("unit", Source::Term(TermColumn::Unit)),
    ("guid", Source::Term(TermColumn::Guid)),
];

pub fn all(scopes: &Arc<[Scope]>, parameters: &[ParameterColumn]) -> [LibraryTable; 3] {
    let typed = |it: &ParameterColumn| (it.saved_as.clone(), it.kind.is_numeric());
    with_parameters(scopes, parameters.iter().map(typed).collect())
}

/// Each has a name and then its aliases, and is numeric or not.
type Parameters = Arc<[(Vec<String>, bool)]>;

fn with_parameters(scopes: &Arc<[Scope]>, parameters: Parameters) -> [LibraryTable; 3] {
    let named = parameters.iter().map(|(names, numeric)| {
        let source = Source::Parameter {
            names: names.clone(),
            numeric: *numeric,
        };
        (names[0].as_str(), source)
    });
    let table = |name, grain, columns: Vec<(&str, Source)>| {
        let fields = columns
            .iter()
            .map(|(name, source)| Field::new(*name, source.data_type(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let sources = columns.into_iter().map(|(_, source)| source).collect();
        LibraryTable {
            name,
            grain,
            schema,
            sources,
            parameters: parameters.clone(),
            scopes: scopes.clone(),
        }
    };
    let [families, types, values] = NAMES;
    [
        table(families, Grain::Family, FAMILY_COLUMNS.into()),
        table(
            types,
            Grain::Type,
            TYPE_COLUMNS.into_iter().chain(named).collect(),
        ),
        table(
            values,
            Grain::Value,
            TYPE_COLUMNS.into_iter().chain(VALUE_COLUMNS).collect(),
        ),
    ]
}

#[derive(Debug)]
pub struct LibraryTable {
    pub name: &'static str,
    grain: Grain,
    schema: SchemaRef,
    sources: Vec<Source>,
    parameters: Parameters,
    scopes: Arc<[Scope]>,
}

#[async_trait]
impl TableProvider for LibraryTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&Expr| match self.only_column(filter) {
            Some(_) => TableProviderFilterPushDown::Exact,
            None => TableProviderFilterPushDown::Unsupported,
        };
        Ok(filters.iter().map(support).collect())
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let all = || (0..self.sources.len()).collect();
        let projection = projection.cloned().unwrap_or_else(all);
        let reading = self.reading(state, &projection, filters)?;
        let mut shares = Vec::new();
        for scope in &*self.scopes {
            shares.push(reading.share(scope.clone()).await?);
        }
        let scan = LibraryScan {
            table: self.name,
            parameters: self.parameters.clone(),
            projection,
            filters: filters.to_vec(),
            grouping: None,
            most_partitions: state.config().target_partitions(),
            reading,
            shares,
        };
        Ok(Arc::new(scan.plan()))
    }
}

impl LibraryTable {
    fn reading(
        &self,
        state: &dyn Session,
        projection: &[usize],
        filters: &[Expr],
    ) -> Result<Arc<Reading>> {
        let sources = projection.iter().map(|&it| self.sources[it].clone());
        Ok(Arc::new(Reading {
            grain: self.grain,
            schema: Arc::new(self.schema.project(projection)?),
            sources: sources.collect(),
            conditions: self.conditions(state, filters)?,
            batch_rows: state.config().batch_size(),
        }))
    }

    /// Of a filter that depends on nothing but one column's value.
    fn only_column(&self, filter: &Expr) -> Option<usize> {
        let is_foreign = |term: &Expr| {
            use Expr::{Exists, InSubquery, OuterReferenceColumn, ScalarSubquery, SetComparison};
            Ok(matches!(
                term,
                Exists(_)
                    | InSubquery(_)
                    | OuterReferenceColumn(..)
                    | ScalarSubquery(_)
                    | SetComparison(_)
            ))
        };
        let [column] = Vec::from_iter(filter.column_refs())[..] else {
            return None;
        };
        let is_own = !filter.is_volatile() && !filter.exists(is_foreign).ok()?;
        self.schema.index_of(&column.name).ok().filter(|_| is_own)
    }

    fn conditions(&self, state: &dyn Session, filters: &[Expr]) -> Result<Conditions> {
        let mut conditions = Conditions::default();
        for filter in filters {
            let Some(column) = self.only_column(filter) else {
                return internal_err!("{filter} was not offered to the scan");
            };
            let (field, source) = (self.schema.field(column), self.sources[column].clone());
            let list = match source.level() {
                Some(Level::Family | Level::Type) => &mut conditions.rows,
                Some(Level::Run) => &mut conditions.runs,
                None => &mut conditions.terms,
            };
            list.push(Condition::new(state, filter, field, source)?);
        }
        Ok(conditions)
    }
}

/// What a plan's leaf reads of the library.
#[derive(Clone)]
pub struct LibraryScan {
    table: &'static str,
    parameters: Parameters,
    projection: Vec<usize>,
    filters: Vec<Expr>,
    /// The aggregate that it stands for too.
    grouping: Option<(Arc<dyn ExecutionPlan>, Arc<Summary>)>,
    most_partitions: usize,
    reading: Arc<Reading>,
    shares: Vec<Share>,
}

impl LibraryScan {
    fn plan(self) -> TableScan {
        let filters = self.filters.iter();
        let filters = filters.map(|it| format!(", where {}", it.human_display()));
        let mut label = format!("{}{}", self.table, String::from_iter(filters));
        let (reading, mut schema) = (self.reading.clone(), self.reading.schema.clone());
        let summary = self.grouping.as_ref().map(|(_, summary)| summary.clone());
        if let Some(summary) = &summary {
            label += ", grouped";
            schema = summary.schema.clone();
        }
        let read = move |share| match &summary {
            Some(summary) => summary.clone().batches(share),
            None => reading.clone().batches(share),
        };
        let partitions = (self.reading).partitions(&self.shares, self.most_partitions, read);
        TableScan::new(label, schema, partitions).of_library(self)
    }

    /// A leaf that stands for both this scan and `step`, if that is an aggregate which it can do.
    pub fn with(&self, step: &Arc<dyn ExecutionPlan>) -> Option<TableScan> {
        let aggregate = step.downcast_ref::<AggregateExec>();
        let aggregate = aggregate.filter(|_| self.grouping.is_none())?;
        let summary = Arc::new(Summary::new(aggregate, self.reading.clone())?);
        let grouped = Self {
            grouping: Some((step.clone(), summary)),
            ..self.clone()
        };
        Some(grouped.plan())
    }

    pub fn is_filtered(&self) -> bool {
        let Conditions { rows, runs, terms } = &self.reading.conditions;
        rows.len() + runs.len() + terms.len() > 0
    }
}
