//! Lets planning be stopped. It never yields, so each of its steps first asks whether anyone is
//! still waiting.

use std::{sync::Arc, time::Duration};

use datafusion::{
    common::{
        Result,
        config::ConfigOptions,
        tree_node::{Transformed, TreeNode, TreeNodeRecursion},
    },
    execution::{SessionState, SessionStateBuilder},
    logical_expr::LogicalPlan,
    optimizer::{ApplyOrder, Optimizer, OptimizerConfig, OptimizerRule},
    physical_optimizer::{
        PhysicalOptimizerContext, PhysicalOptimizerRule, optimizer::PhysicalOptimizer,
    },
    physical_plan::ExecutionPlan,
};

use super::{errors::over_limit, shortcut::Shortcut, tracking::NarrowByJoin};
use crate::workers;

/// In one step of a plan. A filter that is pushed through `x + x` doubles, and again at each level.
const MAX_TERMS: usize = 200_000;
/// Counting costs as much as a rule does, so only a query that is already slow pays for it.
const COUNT_AFTER: Duration = Duration::from_millis(50);

pub fn stoppable(builder: SessionStateBuilder, spread_rows: Option<usize>) -> SessionStateBuilder {
    let logical = Optimizer::new()
        .rules
        .into_iter()
        .chain([Arc::new(NarrowByJoin) as _]);
    let physical = PhysicalOptimizer::new().rules.into_iter();
    let physical = Shortcut {
        rules: physical.map(|it| Arc::new(Stoppable(it)) as _).collect(),
        spread_rows,
    };
    builder
        .with_optimizer_rules(logical.map(|it| Arc::new(Stoppable(it)) as _).collect())
        .with_physical_optimizer_rules(vec![Arc::new(physical)])
}

/// The rules that find anything to do in a [simple](super::shortcut::is_simple) plan.
pub fn for_simple_plans(state: &SessionState) -> Optimizer {
    const NAMES: [&str; 9] = [
        "simplify_expressions",
        "replace_distinct_aggregate",
        "eliminate_duplicated_expr",
        "eliminate_filter",
        "eliminate_limit",
        "push_down_limit",
        "push_down_filter",
        "single_distinct_aggregation_to_group_by",
        "optimize_projections",
    ];
    let mut rules = state.optimizer().rules.clone();
    rules.retain(|rule| NAMES.contains(&rule.name()));
    debug_assert_eq!(rules.len(), NAMES.len(), "a rule has been renamed");
    Optimizer::with_rules(rules)
}

#[derive(Debug)]
struct Stoppable<Rule: ?Sized>(Arc<Rule>);

impl OptimizerRule for Stoppable<dyn OptimizerRule + Send + Sync> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        self.0.apply_order()
    }

    fn rewrite(
        &self,
        plan: LogicalPlan,
        config: &dyn OptimizerConfig,
    ) -> Result<Transformed<LogicalPlan>> {
        if running_for()? > COUNT_AFTER {
            check_terms(&plan)?;
        }
        self.0.rewrite(plan, config)
    }
}

impl PhysicalOptimizerRule for Stoppable<dyn PhysicalOptimizerRule + Send + Sync> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn schema_check(&self) -> bool {
        self.0.schema_check()
    }

    fn optimize(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        config: &ConfigOptions,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        running_for()?;
        self.0.optimize(plan, config)
    }

    fn optimize_with_context(
        &self,
        plan: Arc<dyn ExecutionPlan>,
        context: &dyn PhysicalOptimizerContext,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        running_for()?;
        self.0.optimize_with_context(plan, context)
    }
}

fn running_for() -> Result<Duration> {
    workers::running_for().ok_or_else(|| over_limit("The query was stopped."))
}

fn check_terms(step: &LogicalPlan) -> Result<()> {
    let mut terms = 0;
    let mut count = |_: &_| {
        terms += 1;
        if terms > MAX_TERMS {
            return Err(over_limit(format!(
                "With its subqueries' columns written out, an expression passes the limit of {MAX_TERMS} terms."
            )));
        }
        Ok(TreeNodeRecursion::Continue)
    };
    step.apply_expressions(|it| it.apply(&mut count)).map(drop)
}
