//! A table whose rows come from other servers when it is read.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use datafusion::{
    arrow::{array::RecordBatch, compute::cast, datatypes::SchemaRef},
    catalog::{Session, TableProvider},
    common::Result,
    logical_expr::{Expr, TableType},
    physical_plan::ExecutionPlan,
};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use warehouse::{Part, Table};

use super::Asker;
use crate::sql::{BATCH_ROWS, Partition, TableScan, errors::external, slices};

/// Nobody knows beforehand. This makes it the larger side of a join with a sheet or the families.
const USUAL_ROWS: usize = 1_000_000;

type Rows = BoxStream<'static, Result<RecordBatch>>;

pub struct Streamed {
    /// Set while no step of the query has been moved into it.
    pub whole: Option<(Asker, Table)>,
    pub label: String,
    pub schema: SchemaRef,
    pub open: Arc<dyn Fn() -> Rows + Send + Sync>,
}

impl Streamed {
    pub fn new(
        label: String,
        schema: SchemaRef,
        open: impl Fn() -> Rows + Send + Sync + 'static,
    ) -> Self {
        Self {
            whole: None,
            label,
            schema,
            open: Arc::new(open),
        }
    }
}

/// Columns are matched by place, since each server's planner names and types them for itself.
pub fn rows_of(part: &Part, schema: &SchemaRef) -> Rows {
    let conform = |batch: RecordBatch| {
        let columns = batch.columns().iter().zip(schema.fields());
        let columns = columns.map(|(column, field)| cast(column, field.data_type()));
        RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)
    };
    let batches = part.open().map_err(external).and_then(|(_, batches)| {
        let conformed: Result<Vec<_>, _> = batches.into_iter().map(conform).collect();
        Ok(conformed?)
    });
    match batches {
        Ok(batches) => {
            let batches = batches.into_iter().flat_map(|it| slices(it, BATCH_ROWS));
            stream::iter(batches.map(Ok)).boxed()
        }
        Err(error) => stream::iter([Err(error)]).boxed(),
    }
}

impl fmt::Debug for Streamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label.fmt(f)
    }
}

#[async_trait]
impl TableProvider for Streamed {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&Vec<usize>>,
        _filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let all = || (0..self.schema.fields().len()).collect();
        let (columns, rows) = (projection.cloned().unwrap_or_else(all), self.open.clone());
        let schema = Arc::new(self.schema.project(&columns)?);
        let open = move || {
            let columns = columns.clone();
            rows().map(move |it| Ok(it?.project(&columns)?)).boxed()
        };
        let partition = Partition {
            estimate: USUAL_ROWS,
            open: Box::new(open),
        };
        let scan = TableScan::new(self.label.clone(), schema, vec![partition]);
        Ok(Arc::new(scan))
    }
}
