//! The scans that nodes can share, and how a plan's leaves are given out.

use std::sync::Arc;

use datafusion::{
    common::{
        Result,
        tree_node::{Transformed, TreeNode},
    },
    physical_plan::{
        ExecutionPlan,
        coalesce_partitions::CoalescePartitionsExec,
        coop::CooperativeExec,
        limit::{GlobalLimitExec, LocalLimitExec},
        projection::ProjectionExec,
        recursive_query::RecursiveQueryExec,
    },
};
use datafusion_distributed::{
    DesiredTaskCountEvent, DesiredTaskCountEventResponse, DistributedLeafExec,
    ScaleUpLeafNodeEvent, ScaleUpLeafNodeEventResponse,
};
use serde::{Deserialize, Serialize};

use crate::{
    sources::FilesOrder,
    sql::{TableScan, tables::LibraryOrder},
};

type Plan = Arc<dyn ExecutionPlan>;

pub trait Divisible: Send + Sync {
    /// About how many rows it goes through.
    fn rows(&self) -> usize;

    /// Whether it gives its rows as they are stored.
    fn is_plain(&self) -> bool;

    /// One scan for each of `tasks`, each with its [`Order`] and up to `width` partitions.
    fn divide(&self, tasks: usize, width: usize) -> Result<Vec<TableScan>>;
}

/// What another node needs to make the same scan.
#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Library(LibraryOrder),
    Files(FilesOrder),
}

/// A query that only lists a table's first rows ends sooner than other nodes could begin. A
/// recursive one runs its steps many times, and a stage runs once.
pub fn is_large(plan: &Plan, least_rows: usize) -> bool {
    let is_large = |step: &Plan| Ok(large_scan(step, least_rows).is_some());
    let recurs = plan.exists(|step| Ok(step.is::<RecursiveQueryExec>()));
    plan.exists(is_large).unwrap_or(false) && !only_lists(plan) && !recurs.unwrap_or(true)
}

fn only_lists(step: &Plan) -> bool {
    if let Some(scan) = step.downcast_ref::<TableScan>() {
        return scan.divisible().is_some_and(|it| it.is_plain());
    }
    let passes_rows_on = step.is::<ProjectionExec>()
        || step.is::<GlobalLimitExec>()
        || step.is::<LocalLimitExec>()
        || step.is::<CoalescePartitionsExec>()
        || step.is::<CooperativeExec>();
    passes_rows_on && only_lists(step.children()[0])
}

fn large_scan(step: &Plan, least_rows: usize) -> Option<&TableScan> {
    let scan = step.downcast_ref::<TableScan>()?;
    (scan.divisible()?.rows() >= least_rows).then_some(scan)
}

/// Marks the large scans to be divided, and gives each as many partitions as a node will have.
pub fn widen(plan: Plan, least_rows: usize, width: usize) -> Result<Plan> {
    let widened = plan.transform_up(|step| {
        Ok(match large_scan(&step, least_rows) {
            Some(scan) => Transformed::yes(Arc::new(scan.widened(width)) as _),
            None => Transformed::no(step),
        })
    });
    Ok(widened?.data)
}

/// As many as there are nodes. Any other leaf has one.
pub fn task_count(leaf: DesiredTaskCountEvent) -> Option<Result<DesiredTaskCountEventResponse>> {
    leaf.plan.downcast_ref::<TableScan>()?.width()?;
    Some(Ok(DesiredTaskCountEventResponse::desired(usize::MAX)))
}

pub fn divide(leaf: ScaleUpLeafNodeEvent) -> Option<Result<ScaleUpLeafNodeEventResponse>> {
    let scan = leaf.plan.downcast_ref::<TableScan>()?;
    let (divisible, width) = (scan.divisible()?, scan.width()?);
    let divided = || {
        let shares = divisible.divide(leaf.task_count, width)?.into_iter();
        let shares = shares.map(|share| Arc::new(share.widened(width)) as Plan);
        let plan = DistributedLeafExec::try_new(leaf.plan.clone(), shares)?;
        Ok(ScaleUpLeafNodeEventResponse::new(Arc::new(plan)))
    };
    (leaf.task_count > 1).then(divided)
}
