//! Runs a query for its plan's timings, not for its rows.

use std::{future::ready, sync::Arc, time::Instant};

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
        let (started, listed) = (Instant::now(), self.activity.begin(text));
        let planned = self.plan(text, snapshot).await?;
        let take = |Running { plan, batches }| async move {
            let planning = started.elapsed();
            batches.try_for_each(|_| ready(Ok(()))).await?;
            Ok((plan, planning))
        };
        let ((plan, planning), staged) = self.run_anywhere(&planned, &listed.0, take).await?;
        let running = started.elapsed() - planning;
        let (plan, stages) = match staged {
            Some(staged) => staged.measured().await,
            None => (plan, Vec::new()),
        };
        listed.0.note_stages(stages.clone());
        let mut steps = Vec::new();
        list(&*plan, 0, &mut steps);
        Ok(SqlPlan {
            planning_ms: planning.as_secs_f64() * 1000.0,
            running_ms: running.as_secs_f64() * 1000.0,
            steps,
            stages,
        })
    }
}

/// `None` for a step that only lets a query be stopped or spread.
pub fn shown_name(step: &dyn ExecutionPlan) -> Option<&str> {
    match step.name().trim_end_matches("Exec") {
        "Cooperative" | "Guard" | "Distributed" => None,
        "DistributedLeaf" => Some("Scan"),
        "SortExec(TopK)" => Some("Sort"),
        name => Some(name),
    }
}

fn list(node: &dyn ExecutionPlan, depth: u32, steps: &mut Vec<PlanStep>) {
    let is_shown = shown_name(node).is_some();
    if is_shown {
        let line = displayable(node).one_line().to_string();
        let line = line.trim_start_matches("DistributedLeafExec: ");
        let (name, detail) = line.split_once(": ").unwrap_or((line, ""));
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
