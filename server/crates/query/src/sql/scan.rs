//! The leaf of a physical plan that reads a table.

use std::{fmt, sync::Arc};

use datafusion::{
    arrow::{array::RecordBatch, datatypes::SchemaRef},
    common::{Result, Statistics, stats::Precision, tree_node::TreeNodeRecursion},
    execution::{SendableRecordBatchStream, TaskContext},
    physical_expr::{EquivalenceProperties, PhysicalExpr},
    physical_plan::{
        DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties,
        execution_plan::{Boundedness, EmissionType},
        metrics::{BaselineMetrics, ExecutionPlanMetricsSet, MetricsSet},
        statistics::StatisticsArgs,
        stream::RecordBatchStreamAdapter,
    },
};
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};

use super::{
    BATCH_ROWS,
    spread::{Divisible, Order},
    tables::LibraryScan,
};

#[derive(Clone)]
pub struct TableScan {
    /// Its name, and whatever else `EXPLAIN` should say of it.
    table: String,
    partitions: Arc<[Partition]>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
    library: Option<Arc<LibraryScan>>,
    divisible: Option<Arc<dyn Divisible>>,
    /// Set in a plan for several nodes. Partitions past its own are empty.
    width: Option<usize>,
    /// Set for one node's share.
    order: Option<Arc<Order>>,
}

pub struct Partition {
    /// Of its rows.
    pub estimate: usize,
    pub open: Box<dyn Fn() -> BoxStream<'static, Result<RecordBatch>> + Send + Sync>,
}

impl TableScan {
    pub fn new(table: String, schema: SchemaRef, partitions: Vec<Partition>) -> Self {
        Self {
            table,
            properties: properties(schema, partitions.len()),
            partitions: partitions.into(),
            metrics: ExecutionPlanMetricsSet::new(),
            library: None,
            divisible: None,
            width: None,
            order: None,
        }
    }

    pub(super) fn of_library(self, scan: LibraryScan) -> Self {
        let scan = Arc::new(scan);
        let library = Some(scan.clone());
        Self { library, ..self }.divisible_as(scan)
    }

    pub fn divisible_as(self, scan: Arc<dyn Divisible>) -> Self {
        let divisible = Some(scan);
        Self { divisible, ..self }
    }

    pub fn ordered_by(self, order: Order) -> Self {
        let order = Some(order.into());
        Self { order, ..self }
    }

    pub(super) fn widened(&self, width: usize) -> Self {
        let width = width.max(self.partitions.len());
        Self {
            properties: properties(self.schema(), width),
            width: Some(width),
            ..self.clone()
        }
    }

    pub(super) fn divisible(&self) -> Option<&dyn Divisible> {
        self.divisible.as_deref()
    }

    pub(super) fn width(&self) -> Option<usize> {
        self.width
    }

    pub(super) fn order(&self) -> Option<&Order> {
        self.order.as_deref()
    }

    pub(super) fn library(&self) -> Option<&LibraryScan> {
        self.library.as_deref()
    }

    fn estimate(&self) -> usize {
        self.partitions
            .iter()
            .map(|partition| partition.estimate)
            .sum()
    }
}

fn properties(schema: SchemaRef, partitions: usize) -> Arc<PlanProperties> {
    Arc::new(PlanProperties::new(
        EquivalenceProperties::new(schema),
        Partitioning::UnknownPartitioning(partitions),
        EmissionType::Incremental,
        Boundedness::Bounded,
    ))
}

pub fn slices(batch: RecordBatch, rows: usize) -> impl Iterator<Item = RecordBatch> {
    let starts = (0..batch.num_rows()).step_by(rows);
    starts.map(move |start| batch.slice(start, rows.min(batch.num_rows() - start)))
}

impl fmt::Debug for TableScan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.fmt_as(DisplayFormatType::Default, f)
    }
}

impl DisplayAs for TableScan {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Scan: table={}, estimated_rows={}",
            self.table,
            self.estimate()
        )
    }
}

impl ExecutionPlan for TableScan {
    fn name(&self) -> &str {
        "Scan"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn execute(
        &self,
        partition: usize,
        context: Arc<TaskContext>,
    ) -> Result<SendableRecordBatchStream> {
        let metrics = BaselineMetrics::new(&self.metrics, partition);
        let own = self.partitions.get(partition);
        let mut batches = own.map_or_else(|| stream::empty().boxed(), |it| (it.open)());
        let rows = context.session_config().batch_size();
        if rows < BATCH_ROWS {
            let split = move |batch| stream::iter(slices(batch, rows).map(Ok));
            batches = batches.map_ok(split).try_flatten().boxed();
        }
        let timed = stream::poll_fn(move |context| {
            let _timer = metrics.elapsed_compute().timer();
            metrics.record_poll(batches.poll_next_unpin(context))
        });
        Ok(Box::pin(RecordBatchStreamAdapter::new(
            self.schema(),
            timed,
        )))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }

    /// Lets a join keep its smaller side in memory.
    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        args: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        let rows = args.partition().map_or_else(
            || self.estimate(),
            |partition| self.partitions.get(partition).map_or(0, |it| it.estimate),
        );
        Ok(Arc::new(
            Statistics::new_unknown(&self.schema()).with_num_rows(Precision::Inexact(rows)),
        ))
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn with_new_children(
        self: Arc<Self>,
        _: Vec<Arc<dyn ExecutionPlan>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self)
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
