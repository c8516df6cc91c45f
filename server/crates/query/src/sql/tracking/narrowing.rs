//! Where `items` or `stock` is joined to the library by `type_id`, tells its scan which types the
//! other side can have. The warehouses then hand over only those goods, from their census. The join
//! still decides, so the scan may give more.

use std::sync::Arc;

use datafusion::{
    arrow::array::AsArray,
    catalog::{Session, TableProvider},
    common::{
        Column, NullEquality, Result,
        tree_node::{Transformed, TreeNode},
    },
    datasource::{provider_as_source, source_as_provider},
    execution::TaskContext,
    logical_expr::{Expr, Join, JoinType, LogicalPlan, TableScan, expr_rewriter::unnormalize_cols},
    optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule},
    physical_plan::{ExecutionPlan, execute_stream},
};
use futures::TryStreamExt;
use warehouse::Linked;

use super::{TrackingTable, type_ids::COLUMN};
use crate::sql::tables::LibraryTable;

/// With more, listing them costs more than it saves.
const MAX_IDS: usize = 300_000;

#[derive(Debug)]
pub struct NarrowByJoin;

/// The scan of the library on the other side.
#[derive(Clone)]
pub struct Joined {
    table: Arc<dyn TableProvider>,
    filters: Vec<Expr>,
}

/// A scan of the library that gives the ids, unless it would give them all.
#[derive(Clone)]
pub struct Ids(Option<(Arc<dyn ExecutionPlan>, Arc<TaskContext>)>);

impl OptimizerRule for NarrowByJoin {
    fn name(&self) -> &str {
        "narrow_goods_by_join"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(
        &self,
        plan: LogicalPlan,
        _: &dyn OptimizerConfig,
    ) -> Result<Transformed<LogicalPlan>> {
        let LogicalPlan::Join(join) = &plan else {
            return Ok(Transformed::no(plan));
        };
        match narrowing(join) {
            Some((side, column, joined)) => narrow_input(plan, (side, column), &joined),
            None => Ok(Transformed::no(plan)),
        }
    }
}

/// The side of the goods, their key's place among its columns, and the library's scan.
fn narrowing(join: &Join) -> Option<(usize, usize, Joined)> {
    let drops_unmatched: &[usize] = match join.join_type {
        _ if join.null_equality == NullEquality::NullEqualsNull => &[],
        JoinType::Inner | JoinType::LeftSemi | JoinType::RightSemi => &[0, 1],
        JoinType::Left => &[1],
        JoinType::Right => &[0],
        _ => &[],
    };
    let inputs = [&*join.left, &*join.right];
    let try_side = |keys: [&Expr; 2], side: usize| {
        let column = |side: usize| place(inputs[side], keys[side].try_as_col()?);
        let goods =
            source_as_provider(&scan_of(inputs[side], column(side)?, false)?.source).ok()?;
        goods.downcast_ref::<TrackingTable>()?;
        let library = scan_of(inputs[1 - side], column(1 - side)?, true)?;
        let table = source_as_provider(&library.source).ok()?;
        table.downcast_ref::<LibraryTable>()?;
        let filters = unnormalize_cols(library.filters.iter().cloned());
        Some((side, column(side)?, Joined { table, filters }))
    };
    (join.on.iter()).find_map(|(left, right)| {
        drops_unmatched
            .iter()
            .find_map(|&side| try_side([left, right], side))
    })
}

/// The scan whose `type_id` this column is.
fn scan_of(plan: &LogicalPlan, column: usize, may_group: bool) -> Option<&TableScan> {
    match plan {
        LogicalPlan::TableScan(scan) => {
            let is_key = scan.projected_schema.field(column).name() == COLUMN;
            Some(scan).filter(|scan| is_key && scan.fetch.is_none())
        }
        _ => {
            let (input, column) = source(plan, column, may_group)?;
            scan_of(plan.inputs()[input], column, may_group)
        }
    }
}

/// The input and the column of it that a step passes on unchanged. Below a limit or a group, fewer
/// goods would give another answer; but those steps make no new ids.
fn source(plan: &LogicalPlan, column: usize, may_group: bool) -> Option<(usize, usize)> {
    let plain = |input: &LogicalPlan, expr: &Expr| {
        Some((0, place(input, expr.clone().unalias().try_as_col()?)?))
    };
    match plan {
        LogicalPlan::SubqueryAlias(_) | LogicalPlan::Filter(_) => Some((0, column)),
        LogicalPlan::Sort(_) | LogicalPlan::Limit(_) if may_group => Some((0, column)),
        LogicalPlan::Aggregate(it)
            if may_group && !matches!(it.group_expr[..], [Expr::GroupingSet(_)]) =>
        {
            plain(&it.input, it.group_expr.get(column)?)
        }
        LogicalPlan::Projection(it) => plain(&it.input, &it.expr[column]),
        LogicalPlan::Join(it) => match (
            it.join_type,
            column.checked_sub(it.left.schema().fields().len()),
        ) {
            (JoinType::Inner | JoinType::Left | JoinType::LeftSemi | JoinType::LeftAnti, None) => {
                Some((0, column))
            }
            (JoinType::Inner | JoinType::Right, Some(column)) => Some((1, column)),
            _ => None,
        },
        _ => None,
    }
}

fn place(plan: &LogicalPlan, column: &Column) -> Option<usize> {
    plan.schema().maybe_index_of_column(column)
}

fn narrow_input(
    plan: LogicalPlan,
    (input, column): (usize, usize),
    joined: &Joined,
) -> Result<Transformed<LogicalPlan>> {
    let mut places = 0..;
    plan.map_children(|child| match (places.next() == Some(input), child) {
        (true, LogicalPlan::TableScan(mut scan)) => {
            if let Some(goods) = source_as_provider(&scan.source)?.downcast_ref::<TrackingTable>() {
                let joined_to = Some(joined.clone());
                scan.source = provider_as_source(Arc::new(TrackingTable {
                    joined_to,
                    ..goods.clone()
                }));
            }
            Ok(Transformed::yes(LogicalPlan::TableScan(scan)))
        }
        (true, child) => match source(&child, column, false) {
            Some(below) => narrow_input(child, below, joined),
            None => Ok(Transformed::no(child)),
        },
        (false, child) => Ok(Transformed::no(child)),
    })
}

impl Joined {
    pub async fn plan(&self, state: &dyn Session) -> Result<Ids> {
        if self.filters.is_empty() {
            return Ok(Ids(None));
        }
        let key = vec![self.table.schema().index_of(COLUMN)?];
        let scan = self
            .table
            .scan(state, Some(&key), &self.filters, None)
            .await?;
        Ok(Ids(Some((scan, state.task_ctx()))))
    }
}

impl Ids {
    pub async fn fetch(self) -> Result<Linked> {
        let Some((scan, context)) = self.0 else {
            return Ok(Linked::ToAny);
        };
        let (mut batches, mut ids) = (execute_stream(scan, context)?, Vec::new());
        while let Some(batch) = batches.try_next().await? {
            ids.extend(
                batch
                    .column(0)
                    .as_string::<i32>()
                    .iter()
                    .flatten()
                    .map(String::from),
            );
            if ids.len() > MAX_IDS {
                return Ok(Linked::ToAny);
            }
        }
        Ok(Linked::To(ids))
    }
}
