//! Read-only SQL over one snapshot of the library, and the warehouses as they are.

pub mod answer;
mod bare_numbers;
pub mod errors;
mod flat_cast;
mod growth;
mod guards;
mod headings;
mod long_values;
mod network;
mod optimizers;
mod pacing;
mod planned;
mod planning;
mod profile;
mod scan;
mod sessions;
mod shortcut;
mod size;
pub mod spread;
mod statement;
mod tables;
mod tracking;
mod units;
mod views;
mod wildcard;

use std::{
    sync::{Arc, Weak},
    time::Instant,
};

use catalog::Catalog;
use datafusion::{
    error::DataFusionError,
    execution::{
        FunctionRegistry, SessionStateBuilder, TaskContext,
        disk_manager::{DiskManagerBuilder, DiskManagerMode},
        object_store::ObjectStoreUrl,
        runtime_env::RuntimeEnvBuilder,
    },
    optimizer::Optimizer,
    prelude::SessionConfig,
};
use library::index::{Snapshot, State};
use model::{
    saved,
    sql::{OWN_SCHEMA, SchemaListing, SqlAnswer, SqlColumn},
};
use parking_lot::RwLock;
use tokio::runtime::Handle;
use warehouse::Table;

use self::{planned::Running, sessions::Sessions, spread::Spread, views::Trail};
pub use self::{
    scan::{Partition, TableScan, slices},
    statement::MAX_SQL_BYTES,
};
use crate::{
    Inner, Limits, Nodes, QueryError, Warehouses, activity::Activity, conventions::Conventions,
    scope::Scope, sources::Sources,
};

const CATALOG: &str = "tallyard";
pub const BATCH_ROWS: usize = 4096;

pub struct Sql {
    sessions: Arc<Sessions>,
    context: Arc<TaskContext>,
    shortcut: Arc<Optimizer>,
    pub catalog: Catalog,
    pub sources: Sources,
    pub activity: Activity,
    pub warehouse: Arc<dyn Warehouses>,
    pub conventions: RwLock<Arc<Conventions>>,
    /// `None` outside a cluster.
    spread: Option<Spread>,
    limits: Limits,
    /// For this server's own part in a question that it puts to the network.
    engine: Weak<Inner>,
    runtime: Handle,
}

impl Sql {
    pub fn new(
        catalog: Catalog,
        sources: Sources,
        warehouse: Arc<dyn Warehouses>,
        limits: Limits,
    ) -> Result<Self, DataFusionError> {
        // With no store registered and nowhere to spill, a query has no way to any file.
        let runtime = RuntimeEnvBuilder::new()
            .with_memory_limit(limits.memory_bytes, 1.0)
            .with_disk_manager_builder(
                DiskManagerBuilder::default().with_mode(DiskManagerMode::Disabled),
            )
            .build_arc()?;
        runtime.deregister_object_store(ObjectStoreUrl::local_filesystem().as_ref())?;

        let mut config = SessionConfig::new()
            .with_batch_size(BATCH_ROWS)
            .with_default_catalog_and_schema(CATALOG, OWN_SCHEMA)
            .with_create_default_catalog_and_schema(false)
            .with_sort_spill_reservation_bytes(0);
        config.options_mut().sql_parser.collect_spans = true;

        let mut template =
            optimizers::stoppable(SessionStateBuilder::new_with_default_features(), None)
                .with_config(config)
                .with_runtime_env(runtime)
                .with_query_planner(Arc::new(network::Planner))
                .build();
        for function in units::functions() {
            template.register_udf(Arc::new(function))?;
        }
        template.register_udf(Arc::new(flat_cast::function()))?;
        growth::bound(&mut template)?;
        Ok(Self {
            context: template.task_ctx(),
            shortcut: Arc::new(optimizers::for_simple_plans(&template)),
            sessions: Sessions::new(template),
            catalog,
            sources,
            activity: Activity::default(),
            warehouse,
            conventions: RwLock::default(),
            spread: None,
            limits,
            engine: Weak::new(),
            runtime: Handle::current(),
        })
    }

    /// Gives it the engine that it is a part of.
    pub(crate) fn attach(
        &mut self,
        engine: &Weak<Inner>,
        nodes: Option<Arc<dyn Nodes>>,
    ) -> Result<(), DataFusionError> {
        let local = &self.sessions.template;
        let spread = |nodes| Spread::new(nodes, local, engine.clone(), self.limits);
        (self.spread, self.engine) = (nodes.map(spread).transpose()?, engine.clone());
        Ok(())
    }

    pub async fn run(&self, text: &str, snapshot: Arc<Snapshot>) -> Result<SqlAnswer, QueryError> {
        let (started, listed) = (Instant::now(), self.activity.begin(text));
        let mut planned = self.plan(text, snapshot).await?;
        let take = |Running { plan, batches }| async move {
            Ok((answer::collect(batches, self.limits.rows).await?, plan))
        };
        let ((mut answer, plan), staged) = self.run_anywhere(&planned, &listed.0, take).await?;
        answer.warnings.extend(planned.gaps.sentences());
        answer.warnings.append(&mut planned.warnings);
        answer.elapsed_ms = started.elapsed().as_secs_f64() * 1000.0;
        // The answer need not wait for their many small parts to be freed, nor for other nodes' metrics.
        let entry = listed.0.clone();
        tokio::spawn(async move {
            drop((planned, plan));
            if let Some(staged) = staged {
                entry.note_stages(staged.measured().await.1);
            }
        });
        Ok(answer)
    }

    /// Of the answer that `text` would give.
    pub async fn columns(
        &self,
        text: &str,
        snapshot: Arc<Snapshot>,
    ) -> Result<Vec<SqlColumn>, QueryError> {
        let planned = self.plan(text, snapshot).await?;
        Ok(answer::columns(planned.plan.schema().as_arrow()))
    }

    /// Shows that `text` can be saved as `view`, and gives the views that it names.
    pub async fn check_view(
        &self,
        view: String,
        text: &str,
        snapshot: Arc<Snapshot>,
    ) -> Result<Vec<String>, QueryError> {
        let scopes = Scope::all(&snapshot, State::Current).into();
        let mut trail = Trail::within(view);
        let planned = self.plan_within(text, scopes, &mut trail).await?;
        if planned.is_explain() {
            let detail = "An EXPLAIN cannot be saved. Save the query that follows it.";
            return Err(QueryError::invalid(detail));
        }
        Ok(planned.views)
    }

    /// The built-in tables, the network's, and the saved queries.
    pub async fn own_schemas(&self) -> Result<Vec<SchemaListing>, QueryError> {
        let listing = |name: &str, tables| SchemaListing {
            name: name.to_owned(),
            tables,
            error: None,
        };
        let own = tables::NAMES.into_iter().chain(Table::ALL.map(Table::name));
        let shared = Table::IN_NETWORK.map(|table| table.name().to_owned());
        let views = self.catalog.saved_queries().await?.into_iter();
        Ok(vec![
            listing(OWN_SCHEMA, own.map(str::to_owned).collect()),
            listing(network::SCHEMA, shared.into()),
            listing(saved::SCHEMA, views.map(|saved| saved.view).collect()),
        ])
    }
}
