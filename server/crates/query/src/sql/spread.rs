//! Runs a large query on all live nodes, with `datafusion-distributed`.
//!
//! A `divisible` scan is cut into one `order` for each node, and the `codec` sends it to that node's
//! `worker` over one of the `channels`. Any failure is followed by another try on fewer nodes, and at
//! last on this one alone. So a user sees only the errors that one node would give.

mod channels;
mod codec;
mod divisible;
mod stages;
mod worker;

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use async_trait::async_trait;
use datafusion::{
    catalog::Session,
    common::Result,
    execution::{SessionState, SessionStateBuilder, context::QueryPlanner},
    logical_expr::LogicalPlan,
    physical_plan::{ExecutionPlan, execute_stream},
};
use datafusion_distributed::{
    DistributedExec, DistributedExt, RouteTasksEvent, RouteTasksEventResponse,
    SessionStateBuilderExt, Worker, WorkerResolver,
};
use url::Url;

use self::{channels::Channels, codec::Codec, worker::Terms};
pub use self::{
    divisible::{Divisible, Order, widen},
    stages::Staged,
};
use super::{
    Sql, guards, network, optimizers,
    planned::{Planned, Running},
};
use crate::{Inner, Limits, Nodes, QueryError, activity::Entry};

/// Of a query on several nodes, before it runs on one.
const TRIES: usize = 2;

pub struct Spread {
    nodes: Arc<dyn Nodes>,
    template: SessionState,
    channels: Channels,
    worker: Worker,
    limits: Limits,
}

impl Spread {
    pub fn new(
        nodes: Arc<dyn Nodes>,
        local: &SessionState,
        engine: Weak<Inner>,
        limits: Limits,
    ) -> Result<Self> {
        let worker = worker::new(engine, local);
        let mut config = local.config().clone();
        let options = config.options_mut();
        // A plan crosses the network only where it has partitions to gather.
        options.execution.target_partitions = options.execution.target_partitions.max(2);
        // Such a filter is changed in the memory of the node that runs its join or sort.
        options.set(
            "datafusion.optimizer.enable_dynamic_filter_pushdown",
            "false",
        )?;

        let (channels, own) = (Channels::default(), url_of(nodes.own_address())?);
        let builder = SessionStateBuilder::new_from_existing(local.clone()).with_config(config);
        let template = optimizers::stoppable(builder, Some(limits.spread_rows))
            .with_query_planner(Arc::new(Guarded))
            .with_distributed_planner()
            .with_distributed_children_isolator_unions(false)?
            .with_distributed_channel_resolver(channels.clone())
            .with_distributed_local_worker_context(worker.to_local_worker_context(own))
            .with_distributed_user_codec(Codec(None))
            .with_distributed_desired_task_count_handler(divisible::task_count)
            .with_distributed_scale_up_leaf_node_handler(divisible::divide)
            .build();
        Ok(Self {
            nodes,
            template,
            channels,
            worker,
            limits,
        })
    }

    /// This node and those that can help it, in the same order everywhere, so that each is given the
    /// same share of the library every time.
    fn crew(&self) -> Crew {
        let (own, mut all) = (self.nodes.own_address().to_owned(), self.nodes.helpers());
        all.retain(|address| !self.channels.has_failed_lately(address));
        all.push(own.clone());
        all.sort();
        Crew { own, all }
    }

    /// `None` if the plan has no place to be cut.
    async fn start(
        &self,
        planned: &Planned,
        crew: &Crew,
        time_left: Duration,
    ) -> Result<Option<Running>> {
        let plan = planned.limited(Some(self.limits.rows))?;
        let terms = Terms {
            time_left,
            commit: planned.commit,
            batch_rows: guards::batch_rows(&plan)?,
        };
        let mut headers = self.nodes.credentials();
        terms.write(&mut headers);
        let mut state = self.template.clone();
        state.mark_start_execution();
        let (config, routes) = (state.config_mut(), crew.clone());
        config.set_distributed_passthrough_headers(headers)?;
        config.set_distributed_worker_resolver(crew.clone());
        config.set_distributed_route_tasks_handler(move |stage: RouteTasksEvent| {
            let urls = routes
                .of_stage(stage.task_count)
                .iter()
                .map(|it| url_of(it));
            Some(
                urls.collect::<Result<_>>()
                    .map(RouteTasksEventResponse::new),
            )
        });
        let optimizer = planned.shortcut.as_deref().unwrap_or(state.optimizer());
        let (plan, context) = guards::unguarded_plan(&state, optimizer, plan).await?;
        if !plan.is::<DistributedExec>() {
            return Ok(None);
        }
        let batches = execute_stream(plan.clone(), context.unwrap_or_else(|| state.task_ctx()))?;
        Ok(Some(Running { plan, batches }))
    }
}

impl Sql {
    /// Gives what `take` makes of the query's run, and its stages if it had any. `take` must be
    /// safe to call again.
    pub(super) async fn run_anywhere<T, Taken: Future<Output = Result<T>>>(
        &self,
        planned: &Planned,
        entry: &Entry,
        take: impl Fn(Running) -> Taken,
    ) -> Result<(T, Option<Staged>), QueryError> {
        let local = planned.prepare(Some(self.limits.rows)).await?;
        if let Some(spread) = &self.spread
            && !planned.is_explain()
            && divisible::is_large(&local.plan, self.limits.spread_rows)
            && let Some((taken, staged)) = Box::pin(spread.run(planned, entry, &take)).await
        {
            return Ok((taken, Some(staged)));
        }
        let taken = take(planned.execute(local)?).await;
        Ok((taken.map_err(|error| planned.explain(error))?, None))
    }
}

impl Spread {
    async fn run<T, Taken: Future<Output = Result<T>>>(
        &self,
        planned: &Planned,
        entry: &Entry,
        take: impl Fn(Running) -> Taken,
    ) -> Option<(T, Staged)> {
        let deadline = crate::workers::deadline().unwrap_or(Instant::now() + self.limits.timeout);
        for _ in 0..TRIES {
            let crew = Some(self.crew()).filter(|crew| crew.all.len() > 1)?;
            let attempt = async {
                let time_left = deadline.saturating_duration_since(Instant::now());
                let Some(running) = self.start(planned, &crew, time_left).await? else {
                    return Result::<_>::Ok(None);
                };
                let staged = Staged::new(running.plan.clone(), crew.clone());
                entry.note_stages(staged.outline());
                Ok(Some((take(running).await?, staged)))
            };
            match attempt.await {
                Ok(done) => return done,
                Err(error) => tracing::info!(%error, "a query on several nodes is begun again"),
            }
            entry.note_retry();
            let mut others = crew.all;
            others.retain(|address| *address != crew.own);
            if self
                .channels
                .all_answer(&others, self.nodes.credentials())
                .await
            {
                return None;
            }
        }
        None
    }
}

#[derive(Clone)]
struct Crew {
    own: String,
    all: Vec<String>,
}

impl Crew {
    /// A stage of one task stays here, since its scans may be of what only this node can read.
    fn of_stage(&self, tasks: usize) -> &[String] {
        match tasks {
            1 => std::slice::from_ref(&self.own),
            _ => &self.all[..tasks.min(self.all.len())],
        }
    }
}

impl WorkerResolver for Crew {
    fn get_urls(&self) -> Result<Vec<Url>> {
        self.all.iter().map(|address| url_of(address)).collect()
    }
}

fn url_of(address: &str) -> Result<Url> {
    Url::parse(&format!("http://{address}")).map_err(super::errors::external)
}

/// Guards the plan before it is cut into stages.
#[derive(Debug)]
struct Guarded;

#[async_trait]
impl QueryPlanner for Guarded {
    async fn create_physical_plan(
        &self,
        plan: &LogicalPlan,
        state: &dyn Session,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        guards::guarded(network::Planner.create_physical_plan(plan, state).await?)
    }
}
