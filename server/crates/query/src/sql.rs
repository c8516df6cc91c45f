//! Read-only SQL over one snapshot of the library, and the warehouses as they are.

pub mod answer;
mod bare_numbers;
mod errors;
mod flat_cast;
mod growth;
mod guards;
mod headings;
mod long_values;
mod network;
mod optimizers;
mod planned;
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
    catalog::{
        CatalogProvider, CatalogProviderList, MemoryCatalogProvider, MemoryCatalogProviderList,
        MemorySchemaProvider, SchemaProvider,
    },
    error::DataFusionError,
    execution::{
        FunctionRegistry, SessionStateBuilder, TaskContext,
        disk_manager::{DiskManagerBuilder, DiskManagerMode},
        object_store::ObjectStoreUrl,
        runtime_env::RuntimeEnvBuilder,
    },
    optimizer::Optimizer,
    prelude::{SQLOptions, SessionConfig},
    sql::parser,
};
use library::index::{Snapshot, State};
use model::{
    saved,
    sql::{OWN_SCHEMA, SchemaListing, SqlAnswer, SqlColumn},
};
use tokio::runtime::Handle;
use warehouse::Table;

use self::{
    errors::Explainer,
    planned::{Planned, Running},
    sessions::{Session, Sessions},
    spread::Spread,
    statement::{Statement, Words},
    tables::ParameterColumn,
    tracking::TrackingTable,
    views::Trail,
};
pub use self::{
    scan::{Partition, TableScan, slices},
    statement::MAX_SQL_BYTES,
};
use crate::{
    Inner, Limits, Nodes, QueryError, Warehouses, activity::Activity, scope::Scope,
    sources::Sources,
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
    warehouse: Arc<dyn Warehouses>,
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

    pub async fn plan(&self, text: &str, snapshot: Arc<Snapshot>) -> Result<Planned, QueryError> {
        let scopes = Scope::all(&snapshot, State::Current).into();
        let mut planned = self
            .plan_within(text, scopes, &mut Trail::default())
            .await?;
        planned.commit = snapshot.commit();
        Ok(planned)
    }

    async fn plan_within(
        &self,
        text: &str,
        scopes: Arc<[Scope]>,
        trail: &mut Trail,
    ) -> Result<Planned, QueryError> {
        let Statement { mut tree, words } = Statement::parse(text)?;
        let names = if wildcard::names_types(&tree) {
            words.quoted_names()
        } else {
            Vec::new()
        };
        let parameters = ParameterColumn::resolve(&scopes, names)?;
        let mut warnings: Vec<_> = parameters
            .iter()
            .filter_map(|column| column.warning.clone())
            .collect();
        warnings.extend(bare_numbers::warnings(&tree, &parameters, &scopes)?);
        wildcard::keep_to_fixed_columns(&mut tree, &parameters);
        headings::make_distinct(&mut tree);

        let explainer = Explainer {
            words: &words,
            scopes: &scopes,
            limits: self.limits,
        };
        let explain = |error| explainer.explain(error);
        let statement = parser::Statement::Statement(Box::new(tree));
        let tables = self.sessions.template.resolve_table_references(&statement);
        let tables = tables.map_err(explain)?;
        let views = self.views(&tables, &words, &scopes, trail).await?;
        let size = match &statement {
            parser::Statement::Statement(tree) if trail.has_views() => {
                size::with_views(tree, views.sizes).map_err(QueryError::Limit)?
            }
            _ => size::Size::default(),
        };
        let mut schemas = self.sources.schemas(&tables, &mut warnings).await?;
        schemas.push((saved::SCHEMA.to_owned(), views.schema as _));
        let shared = self.network_schema(&tables, &words, &trail.gaps).await?;
        schemas.extend(shared.map(|schema| (network::SCHEMA.to_owned(), schema)));
        let own = self.own_tables(&scopes, &parameters);
        let state = own.and_then(|own| self.session(own, schemas));
        let state = state.map_err(explain)?;

        for warning in views.warnings {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        Ok(Planned {
            warnings,
            gaps: trail.gaps.clone(),
            views: views.names,
            size,
            ..self.plan_in(state, statement, words, scopes).await?
        })
    }

    async fn plan_in(
        &self,
        mut state: Session,
        statement: parser::Statement,
        words: Words,
        scopes: Arc<[Scope]>,
    ) -> Result<Planned, QueryError> {
        let explainer = Explainer {
            words: &words,
            scopes: &scopes,
            limits: self.limits,
        };
        let explain = |error| explainer.explain(error);
        let plan = state.statement_to_plan(statement).await.map_err(explain)?;
        let read_only = SQLOptions::new()
            .with_allow_ddl(false)
            .with_allow_dml(false)
            .with_allow_statements(false);
        read_only.verify_plan(&plan).map_err(explain)?;
        let is_simple = shortcut::is_simple(&plan).map_err(explain)?;
        state.choose_passes(is_simple);
        Ok(Planned {
            plan,
            warnings: Vec::new(),
            gaps: network::Gaps::default(),
            views: Vec::new(),
            size: size::Size::default(),
            state,
            shortcut: is_simple.then(|| self.shortcut.clone()),
            context: self.context.clone(),
            words,
            scopes,
            commit: 0,
            limits: self.limits,
        })
    }

    fn own_tables(
        &self,
        scopes: &Arc<[Scope]>,
        parameters: &[ParameterColumn],
    ) -> Result<MemorySchemaProvider, DataFusionError> {
        let schema = MemorySchemaProvider::new();
        for table in tables::all(scopes, parameters) {
            schema.register_table(table.name.to_owned(), Arc::new(table))?;
        }
        for table in Table::ALL {
            let provider = TrackingTable {
                table,
                warehouse: self.warehouse.clone(),
                scopes: scopes.clone(),
                is_for_network: false,
            };
            schema.register_table(table.name().to_owned(), Arc::new(provider))?;
        }
        Ok(schema)
    }

    fn session(
        &self,
        own: MemorySchemaProvider,
        other_schemas: Vec<(String, Arc<dyn SchemaProvider>)>,
    ) -> Result<Session, DataFusionError> {
        let catalog = MemoryCatalogProvider::new();
        catalog.register_schema(OWN_SCHEMA, Arc::new(own))?;
        for (name, schema) in other_schemas {
            catalog.register_schema(&name, schema)?;
        }
        let catalogs = MemoryCatalogProviderList::new();
        catalogs.register_catalog(CATALOG.to_owned(), Arc::new(catalog));
        Ok(self.sessions.begin(Arc::new(catalogs)))
    }
}
