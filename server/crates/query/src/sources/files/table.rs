//! Scans a table's files.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use datafusion::{
    arrow::{array::RecordBatch, datatypes::SchemaRef},
    catalog::{Session, TableProvider},
    common::{DFSchema, Result},
    datasource::{
        listing::PartitionedFile,
        physical_plan::{FileScanConfigBuilder, ParquetSource},
        source::DataSourceExec,
    },
    execution::{TaskContext, object_store::ObjectStoreUrl, runtime_env::RuntimeEnv},
    logical_expr::{Expr, TableProviderFilterPushDown, TableType, utils::conjunction},
    physical_expr::PhysicalExpr,
    physical_plan::ExecutionPlan,
    prelude::SessionConfig,
};
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};

use super::{Cause, File, Format, Parsed, union};
use crate::{
    sources::SourceError,
    sql::{Partition, TableScan},
};

pub struct FileTable {
    pub(super) source: Arc<str>,
    pub(super) name: String,
    pub(super) schema: SchemaRef,
    pub(super) rows: usize,
    pub(super) files: Vec<File>,
    pub(super) parsed: Parsed,
}

#[derive(Clone)]
pub(super) struct FileScan {
    pub table: String,
    pub rows: usize,
    pub files: Vec<File>,
    pub filters: Vec<Expr>,
    pub wanted: Arc<Wanted>,
    pub parsed: Parsed,
}

/// What one scan wants of each file.
pub(super) struct Wanted {
    pub source: Arc<str>,
    pub table: SchemaRef,
    pub projection: Vec<usize>,
    pub projected: SchemaRef,
    /// Lets Parquet skip row groups and pages.
    predicate: Option<Arc<dyn PhysicalExpr>>,
    config: SessionConfig,
}

impl fmt::Debug for FileTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.source, self.name)
    }
}

#[async_trait]
impl TableProvider for FileTable {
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
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let all = || (0..self.schema.fields().len()).collect();
        let projection = projection.cloned().unwrap_or_else(all);
        let (source, schema) = (self.source.clone(), self.schema.clone());
        let scan = FileScan {
            table: self.name.clone(),
            rows: self.rows,
            files: self.files.clone(),
            filters: filters.to_vec(),
            wanted: Wanted::new(state, source, schema, projection, filters)?,
            parsed: self.parsed.clone(),
        };
        let plan = scan.plan(state.config().target_partitions());
        Ok(Arc::new(plan.divisible_as(Arc::new(scan))))
    }
}

impl FileScan {
    pub fn plan(&self, most_partitions: usize) -> TableScan {
        let count = self.files.len().min(most_partitions);
        let partition = |first: usize| {
            let files: Vec<_> = self.files[first..].iter().step_by(count).cloned().collect();
            let (wanted, parsed) = (self.wanted.clone(), self.parsed.clone());
            Partition {
                estimate: self.rows / count,
                open: Box::new(move || wanted.read_all(files.clone(), &parsed)),
            }
        };
        let (source, files) = (&self.wanted.source, self.files.len());
        let label = format!("{source}.{}, files={files}", self.table);
        let partitions = (0..count).map(partition).collect();
        TableScan::new(label, self.wanted.projected.clone(), partitions)
    }
}

type Batches = BoxStream<'static, Result<RecordBatch, Cause>>;

impl Wanted {
    pub fn new(
        state: &dyn Session,
        source: Arc<str>,
        table: SchemaRef,
        projection: Vec<usize>,
        filters: &[Expr],
    ) -> Result<Arc<Self>> {
        let columns = DFSchema::try_from(table.clone())?;
        let predicate = conjunction(filters.iter().cloned())
            .and_then(|filter| state.create_physical_expr(filter, &columns).ok());
        Ok(Arc::new(Self {
            source,
            projected: Arc::new(table.project(&projection)?),
            table,
            projection,
            predicate,
            config: state.config().clone(),
        }))
    }

    pub fn read_all(
        self: &Arc<Self>,
        files: Vec<File>,
        parsed: &Parsed,
    ) -> BoxStream<'static, Result<RecordBatch>> {
        let (wanted, source, parsed) = (self.clone(), self.source.clone(), parsed.clone());
        stream::iter(files)
            .then(move |file| wanted.clone().read(file, parsed.clone()))
            .try_flatten()
            .map_err(move |cause| SourceError::new(&source, cause).into())
            .boxed()
    }

    async fn read(self: Arc<Self>, file: File, parsed: Parsed) -> Result<Batches, Cause> {
        if file.format == Format::Parquet {
            return self.parquet(&file).map_err(|error| file.says(error));
        }
        let batches = stream::iter(parsed.batches(&file, &self.table).await?);
        let conform = move |batch| union::conform(&batch, &self.projected);
        Ok(batches.map(conform).boxed())
    }

    /// Runs DataFusion's reader in a context of its own, so that no query's context has a store.
    fn parquet(&self, file: &File) -> Result<Batches> {
        let mut source = ParquetSource::new(self.table.clone());
        if let Some(predicate) = &self.predicate {
            source = source.with_predicate(predicate.clone());
        }
        let url = ObjectStoreUrl::parse("source://files")?;
        let runtime = RuntimeEnv::default();
        runtime.register_object_store(url.as_ref(), file.folder.store.clone());
        let context = TaskContext::default()
            .with_session_config(self.config.clone())
            .with_runtime(Arc::new(runtime));
        let scan = FileScanConfigBuilder::new(url, Arc::new(source))
            .with_file(PartitionedFile::from(file.meta.clone()))
            .with_projection_indices(Some(self.projection.clone()))?;
        let batches = DataSourceExec::from_data_source(scan.build()).execute(0, context.into())?;
        let file = file.clone();
        let failed = move |error| file.says(file.folder.explain_within(&error));
        Ok(batches.map_err(failed).boxed())
    }
}
