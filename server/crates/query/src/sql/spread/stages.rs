//! What each node did in each stage of a query, from the plan's metrics.

use std::{sync::Arc, time::Duration};

use datafusion::physical_plan::{
    ExecutionPlan,
    metrics::{MetricValue, MetricsSet},
};
use datafusion_distributed::{
    DISTRIBUTED_DATAFUSION_TASK_ID_LABEL, DistributedMetricsFormat, NetworkBoundaryExt,
    rewrite_distributed_plan_with_metrics,
};
use model::cluster::{Stage, StageTask};
use tokio::time::timeout;

use super::Crew;
use crate::sql::profile::shown_name;

type Plan = Arc<dyn ExecutionPlan>;

/// A task that a `LIMIT` made needless never sends its metrics.
const PATIENCE: Duration = Duration::from_secs(2);

/// A plan that runs on several nodes.
pub struct Staged {
    plan: Plan,
    crew: Crew,
}

impl Staged {
    pub(super) fn new(plan: Plan, crew: Crew) -> Self {
        Self { plan, crew }
    }

    /// With no figures.
    pub fn outline(&self) -> Vec<Stage> {
        let mut stages = Vec::new();
        self.add_stage((&self.plan, None), 1, &mut stages);
        stages
    }

    /// The plan with every node's metrics, and its stages. Its rows must have been dropped.
    pub async fn measured(self) -> (Plan, Vec<Stage>) {
        let format = DistributedMetricsFormat::PerTask;
        let measured = rewrite_distributed_plan_with_metrics(self.plan.clone(), format);
        let measured = timeout(PATIENCE, measured).await.ok().and_then(Result::ok);
        let mut stages = Vec::new();
        self.add_stage((&self.plan, measured.as_ref()), 1, &mut stages);
        (measured.unwrap_or(self.plan), stages)
    }

    /// A step comes with its twin that has the metrics, but no longer shows its type.
    fn add_stage(&self, top: (&Plan, Option<&Plan>), tasks: usize, stages: &mut Vec<Stage>) {
        let task = |node: &String| StageTask {
            node: node.clone(),
            rows: None,
            computing_ms: None,
        };
        let mut stage = Stage {
            steps: Vec::new(),
            tasks: self.crew.of_stage(tasks).iter().map(task).collect(),
        };
        self.add_step(top, &mut stage, stages);
        stage.steps.dedup();
        stages.push(stage);
    }

    fn add_step(
        &self,
        (step, twin): (&Plan, Option<&Plan>),
        stage: &mut Stage,
        stages: &mut Vec<Stage>,
    ) {
        let boundary = step.as_network_boundary();
        let twins = twin.map(|it| it.children()).unwrap_or_default();
        for (place, input) in step.children().into_iter().enumerate() {
            let input = (input, twins.get(place).copied());
            match boundary {
                Some(it) => self.add_stage(input, it.input_stage().task_count(), stages),
                None => self.add_step(input, stage, stages),
            }
        }
        let Some(name) = shown_name(&**step) else {
            return;
        };
        stage.steps.push(name.to_owned());
        let is_first = boundary.is_some() || step.children().is_empty();
        if let Some(metrics) = twin.and_then(|it| it.metrics()) {
            add_metrics(&metrics, is_first, &mut stage.tasks);
        }
    }
}

fn add_metrics(metrics: &MetricsSet, is_first: bool, tasks: &mut [StageTask]) {
    for metric in metrics.iter() {
        let mut labels = metric.labels().iter();
        let label = labels.find(|it| it.name() == DISTRIBUTED_DATAFUSION_TASK_ID_LABEL);
        let Some(task) = label.and_then(|it| tasks.get_mut(it.value().parse::<usize>().ok()?))
        else {
            continue;
        };
        match metric.value() {
            MetricValue::OutputRows(rows) if is_first => {
                *task.rows.get_or_insert(0) += rows.value() as u64;
            }
            MetricValue::ElapsedCompute(nanos) => {
                *task.computing_ms.get_or_insert(0.0) += nanos.value() as f64 / 1e6;
            }
            _ => {}
        }
    }
}
