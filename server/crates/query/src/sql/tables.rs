//! The library's tables: their columns, and which rows a scan can skip.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, UInt32Array},
        compute::{and, prep_null_mask_filter},
        datatypes::{Field, Schema, SchemaRef},
    },
    catalog::{Session, TableProvider},
    common::{DFSchema, Result},
    logical_expr::{Expr, TableProviderFilterPushDown, TableType},
    physical_plan::ExecutionPlan,
};
use futures::{StreamExt, stream};
use library::index::IndexError;
use model::kind::Kind;

use super::{
    rows::{FamilyColumn, Grain, Rows, Source},
    scan::{Partition, TableScan},
};
use crate::{
    scope::Scope,
    usage::{Usage, quote},
};

pub const NAMES: [&str; 3] = ["families", "types", "parameters"];

const FAMILY_COLUMNS: [(&str, Source); 10] = [
    ("family_id", Source::Family(FamilyColumn::Id)),
    ("family", Source::Family(FamilyColumn::Name)),
    ("collection", Source::Family(FamilyColumn::Collection)),
    ("category", Source::Family(FamilyColumn::Category)),
    ("revit_version", Source::Family(FamilyColumn::RevitVersion)),
    ("revision", Source::Family(FamilyColumn::Revision)),
    ("type_count", Source::Family(FamilyColumn::TypeCount)),
    ("template", Source::Family(FamilyColumn::Template)),
    ("omniclass", Source::Family(FamilyColumn::OmniClass)),
    ("host", Source::Family(FamilyColumn::Host)),
];

const TYPE_COLUMNS: [(&str, Source); 5] = [
    ("family_id", Source::Family(FamilyColumn::Id)),
    ("family", Source::Family(FamilyColumn::Name)),
    ("category", Source::Family(FamilyColumn::Category)),
    ("type_id", Source::TypeId),
    ("type_name", Source::TypeName),
];

const VALUE_COLUMNS: [(&str, Source); 6] = [
    ("name", Source::Name),
    ("kind", Source::Kind),
    ("value", Source::Value),
    ("number", Source::Number),
    ("unit", Source::Unit),
    ("guid", Source::Guid),
];

pub fn all(scopes: &Arc<[Scope]>, parameters: &[ParameterColumn]) -> [LibraryTable; 3] {
    let parameters = parameters.iter().map(|ParameterColumn { name, kind, .. }| {
        (
            name.as_str(),
            Source::Parameter {
                name: name.clone(),
                numeric: kind.is_numeric(),
            },
        )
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
            scopes: scopes.clone(),
        }
    };
    let [families, types, values] = NAMES;
    [
        table(families, Grain::Family, FAMILY_COLUMNS.into()),
        table(
            types,
            Grain::Type,
            TYPE_COLUMNS.into_iter().chain(parameters).collect(),
        ),
        table(
            values,
            Grain::Value,
            TYPE_COLUMNS.into_iter().chain(VALUE_COLUMNS).collect(),
        ),
    ]
}

/// A parameter that a query mentions, and so a column of its `types`.
pub struct ParameterColumn {
    pub name: String,
    /// The commonest.
    pub kind: Kind,
    pub warning: Option<String>,
}

impl ParameterColumn {
    /// Those of `names` that are parameters, and not fixed columns.
    pub fn resolve(scopes: &[Scope], names: Vec<&str>) -> Result<Vec<Self>, IndexError> {
        let mut columns = Vec::new();
        for name in names
            .into_iter()
            .filter(|name| TYPE_COLUMNS.iter().all(|(fixed, _)| fixed != name))
        {
            if let Some(usage) = Usage::of(scopes, name)? {
                columns.push(Self {
                    name: name.to_owned(),
                    kind: usage.commonest_kind(),
                    warning: mixed(name, &usage),
                });
            }
        }
        Ok(columns)
    }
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

#[derive(Debug)]
pub struct LibraryTable {
    name: &'static str,
    grain: Grain,
    schema: SchemaRef,
    sources: Vec<Source>,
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

    /// A scan uses filters only to skip rows. DataFusion still applies them all.
    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let projection = projection
            .cloned()
            .unwrap_or_else(|| (0..self.sources.len()).collect());
        let schema = Arc::new(self.schema.project(&projection)?);
        let sources: Arc<[_]> = projection
            .iter()
            .map(|&column| self.sources[column].clone())
            .collect();

        let rows = self.scopes.iter().map(|whole| {
            let (segment, mut scope) = (whole.segment(), whole.clone());
            let all_families =
                || UInt32Array::from_iter_values(0..segment.families().id.len() as u32);
            let families = self.passing(state, filters, |source| match source {
                Source::Family(column) => column.take(segment.families(), &all_families()).ok(),
                _ => None,
            });
            if let Some(passing) = families {
                scope.retain(|row| passing.value(row));
            }
            let runs = self.passing(state, filters, |source| match source {
                Source::Name => Some(Arc::new(segment.run_table().name.clone())),
                Source::Kind => Some(Arc::new(segment.run_table().kind.clone())),
                _ => None,
            });
            Rows {
                scope,
                runs,
                grain: self.grain,
                schema: schema.clone(),
                sources: sources.clone(),
            }
        });
        let rows = rows.filter(|rows| rows.scope.count() > 0).collect();
        let partitions = share_out(rows, state.config().target_partitions());
        Ok(Arc::new(TableScan::new(
            self.name.to_owned(),
            schema,
            partitions,
        )))
    }
}

/// Gives each segment to the partition that has the fewest rows so far.
fn share_out(segments: Vec<Rows>, most_partitions: usize) -> Vec<Partition> {
    let mut shares = vec![(0, Vec::new()); segments.len().clamp(1, most_partitions)];
    for rows in segments {
        if let Some((estimate, share)) = shares.iter_mut().min_by_key(|(estimate, _)| *estimate) {
            *estimate += rows.estimate();
            share.push(Arc::new(rows));
        }
    }
    let partition = |(estimate, share): (usize, Vec<Arc<Rows>>)| Partition {
        estimate,
        open: Box::new(move || {
            stream::iter(share.clone().into_iter().flat_map(Rows::batches)).boxed()
        }),
    };
    shares.into_iter().map(partition).collect()
}

impl LibraryTable {
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Applies to a smaller table, such as the families, the filters that need only its columns.
    /// A filter that fails there is left out: the row that failed it may not be in the scan.
    fn passing(
        &self,
        state: &dyn Session,
        filters: &[Expr],
        column: impl Fn(&Source) -> Option<ArrayRef>,
    ) -> Option<BooleanArray> {
        let apply = |filter: &Expr| {
            let columns = filter.column_refs().into_iter().map(|reference| {
                let source = &self.sources[self.schema.index_of(&reference.name).ok()?];
                Some((&reference.name, column(source)?, true))
            });
            let batch =
                RecordBatch::try_from_iter_with_nullable(columns.collect::<Option<Vec<_>>>()?)
                    .ok()?;
            let test = state
                .create_physical_expr(filter.clone(), &DFSchema::try_from(batch.schema()).ok()?)
                .ok()?;
            let passed = test
                .evaluate(&batch)
                .ok()?
                .into_array(batch.num_rows())
                .ok()?;
            let passed = passed.as_boolean_opt()?;
            Some(if passed.null_count() > 0 {
                prep_null_mask_filter(passed)
            } else {
                passed.clone()
            })
        };
        let results = filters
            .iter()
            .filter(|filter| !filter.is_volatile())
            .filter_map(apply);
        results.reduce(|all, passed| and(&all, &passed).unwrap_or(all))
    }
}
