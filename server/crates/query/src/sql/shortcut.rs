//! Plans a question about one of the library's tables in few steps. Such a query can take less
//! time to run than DataFusion's optimizers take to find nothing more to do.

use std::sync::Arc;

use datafusion::{
    common::{
        Result,
        config::ConfigOptions,
        tree_node::{Transformed, TreeNode, TreeNodeRecursion},
    },
    datasource::source_as_provider,
    logical_expr::LogicalPlan,
    physical_optimizer::{PhysicalOptimizerContext, PhysicalOptimizerRule},
    physical_plan::{
        ExecutionPlan, ExecutionPlanProperties,
        aggregates::AggregateExec,
        coalesce_partitions::CoalescePartitionsExec,
        coop::CooperativeExec,
        limit::{GlobalLimitExec, LocalLimitExec},
        projection::ProjectionExec,
        sorts::sort::SortExec,
    },
};

use super::{scan::TableScan, spread, tables::LibraryTable};

type Plan = Arc<dyn ExecutionPlan>;

/// Whether one pass of the logical optimizers does all that is worth doing: the plan is one
/// `SELECT` from one of the library's tables.
pub fn is_simple(plan: &LogicalPlan) -> Result<bool> {
    use LogicalPlan::{Aggregate, Distinct, Filter, Limit, Projection, Sort, SubqueryAlias};
    let mut is_simple = true;
    plan.apply_with_subqueries(|step| {
        is_simple = match step {
            Aggregate(_) | Distinct(_) | Filter(_) | Limit(_) | Projection(_) | Sort(_) => true,
            SubqueryAlias(alias) => matches!(*alias.input, LogicalPlan::TableScan(_)),
            LogicalPlan::TableScan(scan) => {
                source_as_provider(&scan.source).is_ok_and(|it| it.is::<LibraryTable>())
            }
            _ => false,
        };
        Ok(match is_simple {
            true => TreeNodeRecursion::Continue,
            false => TreeNodeRecursion::Stop,
        })
    })?;
    Ok(is_simple)
}

/// Moves grouping into the library's scans. It then runs the other optimizers, unless the scan
/// leaves so little to do that one thread will serve.
#[derive(Debug)]
pub struct Shortcut {
    pub rules: Vec<Arc<dyn PhysicalOptimizerRule + Send + Sync>>,
    /// In a plan for several nodes, a scan of so many rows is divided among them.
    pub spread_rows: Option<usize>,
}

impl Shortcut {
    fn run(
        &self,
        plan: Plan,
        config: &ConfigOptions,
        apply: impl Fn(&dyn PhysicalOptimizerRule, Plan) -> Result<Plan>,
    ) -> Result<Plan> {
        let mut grouped = plan.transform_up(group_in_scan)?;
        if let Some(rows) = self.spread_rows {
            grouped.data = spread::widen(grouped.data, rows, config.execution.target_partitions)?;
        } else if ends_in_little(&grouped.data, grouped.transformed) {
            return Ok(grouped.data.transform_up(gather_leaf)?.data);
        }
        let mut rules = self.rules.iter();
        rules.try_fold(grouped.data, |plan, rule| apply(&**rule, plan))
    }
}

impl PhysicalOptimizerRule for Shortcut {
    fn name(&self) -> &str {
        "Shortcut"
    }

    fn schema_check(&self) -> bool {
        self.rules.iter().all(|rule| rule.schema_check())
    }

    fn optimize(&self, plan: Plan, config: &ConfigOptions) -> Result<Plan> {
        self.run(plan, config, |rule, plan| rule.optimize(plan, config))
    }

    fn optimize_with_context(
        &self,
        plan: Plan,
        context: &dyn PhysicalOptimizerContext,
    ) -> Result<Plan> {
        self.run(plan, context.config_options(), |rule, plan| {
            rule.optimize_with_context(plan, context)
        })
    }
}

fn group_in_scan(node: Plan) -> Result<Transformed<Plan>> {
    let grouped = node.downcast_ref::<AggregateExec>().and_then(|step| {
        let scan = step.input().downcast_ref::<TableScan>()?;
        scan.library()?.with(&node)
    });
    Ok(match grouped {
        Some(leaf) => Transformed::yes(Arc::new(leaf)),
        None => Transformed::no(node),
    })
}

/// Whether it is a chain of steps that need nothing of their input but one partition, above a scan
/// that groups or filters.
fn ends_in_little(node: &Plan, is_grouped: bool) -> bool {
    if let Some(scan) = node.downcast_ref::<TableScan>() {
        return is_grouped || scan.library().is_some_and(|it| it.is_filtered());
    }
    let needs_no_order = |step: &AggregateExec| {
        is_grouped && step.aggr_expr().iter().all(|it| it.order_bys().is_empty())
    };
    let is_plain = node.is::<ProjectionExec>()
        || node.is::<SortExec>()
        || node.is::<GlobalLimitExec>()
        || node.is::<LocalLimitExec>()
        || node.downcast_ref().is_some_and(needs_no_order);
    is_plain && ends_in_little(node.children()[0], is_grouped)
}

fn gather_leaf(node: Plan) -> Result<Transformed<Plan>> {
    if !node.children().is_empty() {
        return Ok(Transformed::no(node));
    }
    let mut leaf: Plan = Arc::new(CooperativeExec::new(node));
    if leaf.output_partitioning().partition_count() > 1 {
        leaf = Arc::new(CoalescePartitionsExec::new(leaf));
    }
    Ok(Transformed::yes(leaf))
}
