//! A statement whose names are resolved, ready to run or to be a view.

use std::sync::Arc;

use datafusion::{
    error::DataFusionError,
    execution::{SendableRecordBatchStream, TaskContext},
    logical_expr::{LogicalPlan, LogicalPlanBuilder},
    optimizer::Optimizer,
    physical_plan::{ExecutionPlan, execute_stream},
};

use super::{
    errors::Explainer, guards, network::Gaps, sessions::Session, size::Size, statement::Words,
};
use crate::{Limits, QueryError, scope::Scope};

pub struct Planned {
    pub plan: LogicalPlan,
    pub warnings: Vec<String>,
    /// It fills as the query runs.
    pub gaps: Gaps,
    /// The saved queries that its own text names.
    pub views: Vec<String>,
    /// With its views written out. It is measured only for a query that has views, or is one.
    pub(super) size: Size,
    pub(super) state: Session,
    /// The few rules to run, if the plan is simple.
    pub(super) shortcut: Option<Arc<Optimizer>>,
    pub(super) context: Arc<TaskContext>,
    pub(super) words: Words,
    pub(super) scopes: Arc<[Scope]>,
    /// The library's, as `scopes` show it.
    pub(super) commit: i64,
    pub(super) limits: Limits,
}

pub struct Running {
    pub plan: Arc<dyn ExecutionPlan>,
    /// Dropping them stops the query.
    pub batches: SendableRecordBatchStream,
}

/// For this node alone.
pub struct Prepared {
    pub plan: Arc<dyn ExecutionPlan>,
    context: Arc<TaskContext>,
}

impl Planned {
    pub async fn start(&self, most_rows: Option<usize>) -> Result<Running, QueryError> {
        self.execute(self.prepare(most_rows).await?)
    }

    pub async fn prepare(&self, most_rows: Option<usize>) -> Result<Prepared, QueryError> {
        let prepared = async {
            let plan = self.limited(most_rows)?;
            let optimizer = self.shortcut.as_deref().unwrap_or(self.state.optimizer());
            let (plan, context) = guards::unguarded_plan(&self.state, optimizer, plan).await?;
            Ok(Prepared {
                plan: guards::guarded(plan)?,
                context: context.unwrap_or_else(|| self.context.clone()),
            })
        };
        prepared.await.map_err(|error| self.explain(error))
    }

    pub fn execute(&self, Prepared { plan, context }: Prepared) -> Result<Running, QueryError> {
        let batches = execute_stream(plan.clone(), context).map_err(|it| self.explain(it))?;
        Ok(Running { plan, batches })
    }

    /// One row more than fits shows that there were more, and a sort need keep no others.
    pub fn limited(&self, most_rows: Option<usize>) -> Result<LogicalPlan, DataFusionError> {
        let plan = self.plan.clone();
        let known_rows = self.shortcut.as_ref().and_then(|_| plan.max_rows());
        let may_pass = |&rows: &usize| known_rows.is_none_or(|known| known > rows);
        match most_rows.filter(may_pass).filter(|_| !self.is_explain()) {
            Some(rows) => LogicalPlanBuilder::from(plan)
                .limit(0, Some(rows + 1))?
                .build(),
            None => Ok(plan),
        }
    }

    pub fn is_explain(&self) -> bool {
        matches!(self.plan, LogicalPlan::Explain(_) | LogicalPlan::Analyze(_))
    }

    pub fn explain(&self, error: DataFusionError) -> QueryError {
        let explainer = Explainer {
            words: &self.words,
            scopes: &self.scopes,
            limits: self.limits,
        };
        explainer.explain(error)
    }
}
