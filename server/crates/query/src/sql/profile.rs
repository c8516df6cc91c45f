//! Runs a query for its plan's timings, not for its rows.

use std::{sync::Arc, time::Instant};

use datafusion::physical_plan::{ExecutionPlan, displayable};
use futures::TryStreamExt;
use library::index::Snapshot;
use model::sql::{PlanStep, SqlPlan};

use super::{Running, Sql};
use crate::QueryError;

const MAX_DETAIL_CHARS: usize = 500;

impl Sql {
    pub async fn profile(
        &self,
        text: &str,
        snapshot: Arc<Snapshot>,
    ) -> Result<SqlPlan, QueryError> {
        let started = Instant::now();
        let planned = self.plan(text, snapshot).await?;
        let Running { plan, mut batches } = planned.start(Some(self.limits.rows)).await?;
        let planning = started.elapsed();
        let explain = |error| planned.explain(error);
        while batches.try_next().await.map_err(explain)?.is_some() {}
        drop(batches);

        let running = started.elapsed() - planning;
        let mut steps = Vec::new();
        list(&*plan, 0, &mut steps);
        Ok(SqlPlan {
            planning_ms: planning.as_secs_f64() * 1000.0,
            running_ms: running.as_secs_f64() * 1000.0,
            steps,
        })
    }
}

fn list(node: &dyn ExecutionPlan, depth: u32, steps: &mut Vec<PlanStep>) {
    // It only lets a query be stopped.
    let is_shown = !matches!(node.name(), "CooperativeExec" | "Guard");
    if is_shown {
        let line = displayable(node).one_line().to_string();
        let (name, detail) = line.split_once(": ").unwrap_or((&line, ""));
        let metrics = node.metrics().unwrap_or_default();
        steps.push(PlanStep {
            depth,
            name: name.trim().trim_end_matches("Exec").to_owned(),
            detail: detail.trim().chars().take(MAX_DETAIL_CHARS).collect(),
            rows: metrics.output_rows().map(|rows| rows as u64),
            computing_ms: metrics.elapsed_compute().map(|nanos| nanos as f64 / 1e6),
        });
    }
    for child in node.children() {
        list(&**child, depth + u32::from(is_shown), steps);
    }
}
