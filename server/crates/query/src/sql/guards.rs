//! Makes a physical plan that keeps to the limits where DataFusion's own operators would not.

use std::{fmt, sync::Arc};

use datafusion::{
    common::{
        Result,
        tree_node::{Transformed, TreeNode, TreeNodeRecursion},
    },
    execution::{
        SendableRecordBatchStream, SessionState, TaskContext, memory_pool::MemoryConsumer,
    },
    logical_expr::LogicalPlan,
    optimizer::Optimizer,
    physical_expr::PhysicalExpr,
    physical_plan::{
        DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties,
        aggregates::AggregateExec,
        coop::CooperativeExec,
        joins::{HashJoinExec, NestedLoopJoinExec},
        replace_children_if_necessary,
        stream::RecordBatchStreamAdapter,
        windows::WindowAggExec,
    },
};
use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::{
    long_values::{self, GATHERING},
    pacing,
};

type Plan = Arc<dyn ExecutionPlan>;

/// With a context to run it in, if the usual one will not do.
pub async fn unguarded_plan(
    state: &SessionState,
    optimizer: &Optimizer,
    plan: LogicalPlan,
) -> Result<(Plan, Option<Arc<TaskContext>>)> {
    let create = async |state: &SessionState, plan| {
        if let LogicalPlan::Explain(_) = plan {
            return state.create_physical_plan(&plan).await;
        }
        let plan = (state.analyzer()).execute_and_check(plan, state.config_options(), |_, _| ())?;
        let plan = optimizer.optimize(plan, state, |_, _| ())?;
        state
            .query_planner()
            .create_physical_plan(&plan, state)
            .await
    };
    Ok(match long_values::bound(&plan)? {
        None => (create(state, plan).await?, None),
        Some((plan, rows)) => {
            let mut state = state.clone();
            state
                .config_mut()
                .options_mut()
                .set("datafusion.execution.batch_size", &rows.to_string())?;
            (create(&state, plan).await?, Some(state.task_ctx()))
        }
    })
}

pub fn batch_rows(plan: &LogicalPlan) -> Result<usize> {
    Ok(long_values::bound(plan)?.map_or(super::BATCH_ROWS, |(_, rows)| rows))
}

pub fn guarded(plan: Plan) -> Result<Plan> {
    Ok(plan.transform_up(guard)?.data)
}

fn guard(node: Plan) -> Result<Transformed<Plan>> {
    let guarded = |input, check| Arc::new(Guard { input, check }) as Plan;
    let gathers = |groups: &AggregateExec| {
        let mut functions = groups.aggr_expr().iter();
        functions.any(|it| GATHERING.contains(&it.fun().name()))
    };
    if node.children().len() > 1 {
        // A task can be stopped only when it yields. DataFusion yields as it reads its input, but a
        // join can make any number of rows between two reads.
        let node = if node.is::<HashJoinExec>() || node.is::<NestedLoopJoinExec>() {
            let [built, probe] = [0, 1].map(|side| node.children()[side].clone());
            replace_children_if_necessary(node, vec![built, guarded(probe, Check::Pace)])?
        } else {
            node
        };
        Ok(Transformed::yes(Arc::new(CooperativeExec::new(node))))
    } else if node.downcast_ref().is_some_and(gathers) {
        Ok(Transformed::yes(guarded(node, Check::Lengths)))
    } else if node.is::<WindowAggExec>() {
        node.map_children(|input| Ok(Transformed::yes(guarded(input, Check::Memory))))
    } else {
        Ok(Transformed::no(node))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Check {
    Lengths,
    /// For an operator that keeps all its input, and does not tell the pool.
    Memory,
    /// For the side of a join that streams past the other.
    Pace,
}

#[derive(Debug)]
pub struct Guard {
    pub input: Plan,
    pub check: Check,
}

impl DisplayAs for Guard {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Guard: {:?}", self.check)
    }
}

impl ExecutionPlan for Guard {
    fn name(&self) -> &str {
        "Guard"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        self.input.properties()
    }

    fn execute(&self, part: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        if let Check::Pace = self.check {
            return Ok(pacing::paced(self.input.execute(part, context)?));
        }
        let (held, check) = (MemoryConsumer::new("window"), self.check);
        let held = held.register(context.memory_pool());
        let batches = self.input.execute(part, context)?.map(move |batch| {
            let batch = batch?;
            for column in batch.columns() {
                match check {
                    Check::Lengths => long_values::check(column)?,
                    Check::Memory => held.try_grow(column.to_data().get_slice_memory_size()?)?,
                    Check::Pace => {}
                }
            }
            Ok(batch)
        });
        let batches = RecordBatchStreamAdapter::new(self.schema(), batches);
        Ok(Box::pin(batches))
    }

    fn children(&self) -> Vec<&Plan> {
        vec![&self.input]
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Plan>) -> Result<Plan> {
        let (input, check) = (children.swap_remove(0), self.check);
        Ok(Arc::new(Self { input, check }))
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
