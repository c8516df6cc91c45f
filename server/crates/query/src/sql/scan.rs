//! The leaf of a physical plan that reads segments.

use std::{fmt, sync::Arc};

use datafusion::{
    arrow::datatypes::SchemaRef,
    common::{Result, Statistics, stats::Precision, tree_node::TreeNodeRecursion},
    execution::{SendableRecordBatchStream, TaskContext},
    physical_expr::{EquivalenceProperties, PhysicalExpr},
    physical_plan::{
        DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties,
        execution_plan::{Boundedness, EmissionType},
        statistics::StatisticsArgs,
        stream::RecordBatchStreamAdapter,
    },
};

use super::rows::Rows;

#[derive(Debug)]
pub struct LibraryScan {
    table: &'static str,
    partitions: Vec<Partition>,
    properties: Arc<PlanProperties>,
}

#[derive(Clone, Debug, Default)]
struct Partition {
    segments: Vec<Arc<Rows>>,
    estimate: usize,
}

impl LibraryScan {
    pub fn new(
        table: &'static str,
        schema: SchemaRef,
        segments: Vec<Rows>,
        most_partitions: usize,
    ) -> Self {
        let mut partitions = vec![Partition::default(); segments.len().clamp(1, most_partitions)];
        for rows in segments {
            if let Some(lightest) = partitions
                .iter_mut()
                .min_by_key(|partition| partition.estimate)
            {
                lightest.estimate += rows.estimate();
                lightest.segments.push(Arc::new(rows));
            }
        }
        let properties = PlanProperties::new(
            EquivalenceProperties::new(schema),
            Partitioning::UnknownPartitioning(partitions.len()),
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        Self {
            table,
            partitions,
            properties: Arc::new(properties),
        }
    }

    fn estimate(&self) -> usize {
        self.partitions
            .iter()
            .map(|partition| partition.estimate)
            .sum()
    }
}

impl DisplayAs for LibraryScan {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "LibraryScan: table={}, estimated_rows={}",
            self.table,
            self.estimate()
        )
    }
}

impl ExecutionPlan for LibraryScan {
    fn name(&self) -> &str {
        "LibraryScan"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn execute(&self, partition: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let batches = self.partitions[partition]
            .segments
            .clone()
            .into_iter()
            .flat_map(Rows::batches);
        Ok(Box::pin(RecordBatchStreamAdapter::new(
            self.schema(),
            futures::stream::iter(batches),
        )))
    }

    /// Lets a join keep its smaller side in memory.
    fn statistics_from_inputs(
        &self,
        _: &[Arc<Statistics>],
        args: &StatisticsArgs,
    ) -> Result<Arc<Statistics>> {
        let rows = args.partition().map_or_else(
            || self.estimate(),
            |partition| self.partitions[partition].estimate,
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
