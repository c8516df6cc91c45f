//! Read-only SQL over one snapshot of the library, and the warehouses as they are.

mod answer;
mod bare_numbers;
mod errors;
mod growth;
mod headings;
mod rows;
mod scan;
mod statement;
mod tables;
mod tracking;
mod units;
mod wildcard;

use std::{sync::Arc, time::Instant};

use datafusion::{
    catalog::{
        CatalogProvider, CatalogProviderList, MemoryCatalogProvider, MemoryCatalogProviderList,
        MemorySchemaProvider, SchemaProvider,
    },
    common::tree_node::{Transformed, TreeNode},
    error::DataFusionError,
    execution::{
        FunctionRegistry, SessionState, SessionStateBuilder,
        disk_manager::{DiskManagerBuilder, DiskManagerMode},
        object_store::ObjectStoreUrl,
        runtime_env::RuntimeEnvBuilder,
    },
    logical_expr::{LogicalPlan, LogicalPlanBuilder},
    physical_plan::{ExecutionPlan, coop::CooperativeExec, execute_stream},
    prelude::{SQLOptions, SessionConfig},
    sql::{parser, sqlparser::ast},
};
use library::index::{Snapshot, State};
use model::sql::SqlAnswer;
use warehouse::{Table, Warehouse};

pub use self::statement::MAX_SQL_BYTES;
use self::{
    errors::Explainer, statement::Statement, tables::ParameterColumn, tracking::TrackingTable,
};
use crate::{Limits, QueryError, scope::Scope};

const CATALOG: &str = "tallyard";
const SCHEMA: &str = "public";
const BATCH_ROWS: usize = 4096;

pub struct Sql {
    /// Everything but the tables, which differ for each query.
    template: SessionState,
    warehouse: Warehouse,
    limits: Limits,
}

impl Sql {
    pub fn new(warehouse: Warehouse, limits: Limits) -> Result<Self, DataFusionError> {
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
            .with_default_catalog_and_schema(CATALOG, SCHEMA)
            .with_create_default_catalog_and_schema(false)
            .with_sort_spill_reservation_bytes(0);
        config.options_mut().sql_parser.collect_spans = true;

        let mut template = SessionStateBuilder::new_with_default_features()
            .with_config(config)
            .with_runtime_env(runtime)
            .build();
        for function in units::functions() {
            template.register_udf(Arc::new(function))?;
        }
        growth::bound(&mut template)?;
        Ok(Self {
            template,
            warehouse,
            limits,
        })
    }

    pub async fn run(&self, text: &str, snapshot: Arc<Snapshot>) -> Result<SqlAnswer, QueryError> {
        let started = Instant::now();
        let Statement { mut tree, words } = Statement::parse(text)?;
        let scopes: Arc<[Scope]> = Scope::all(&snapshot, State::Current).into();

        let names = if words.mention("types") {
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
        let outcome = self.execute(tree, &scopes, &parameters).await;
        let mut answer = outcome.map_err(|error| explainer.explain(error))?;
        answer.warnings.extend(warnings);
        answer.elapsed_ms = started.elapsed().as_secs_f64() * 1000.0;
        Ok(answer)
    }

    async fn execute(
        &self,
        tree: ast::Statement,
        scopes: &Arc<[Scope]>,
        parameters: &[ParameterColumn],
    ) -> Result<SqlAnswer, DataFusionError> {
        let state = self.state_with_tables(scopes, parameters)?;
        let mut plan = state
            .statement_to_plan(parser::Statement::Statement(Box::new(tree)))
            .await?;
        let read_only = SQLOptions::new()
            .with_allow_ddl(false)
            .with_allow_dml(false)
            .with_allow_statements(false);
        read_only.verify_plan(&plan)?;
        if !matches!(plan, LogicalPlan::Explain(_) | LogicalPlan::Analyze(_)) {
            // One row more than fits shows that there were more, and a sort need keep no others.
            plan = LogicalPlanBuilder::from(plan)
                .limit(0, Some(self.limits.rows + 1))?
                .build()?;
        }
        let plan = stoppable(state.create_physical_plan(&plan).await?)?;
        answer::collect(execute_stream(plan, state.task_ctx())?, self.limits.rows).await
    }

    fn state_with_tables(
        &self,
        scopes: &Arc<[Scope]>,
        parameters: &[ParameterColumn],
    ) -> Result<SessionState, DataFusionError> {
        let schema = MemorySchemaProvider::new();
        for table in tables::all(scopes, parameters) {
            schema.register_table(table.name().to_owned(), Arc::new(table))?;
        }
        for table in Table::ALL {
            let provider = TrackingTable {
                table,
                warehouse: self.warehouse.clone(),
                scopes: scopes.clone(),
            };
            schema.register_table(table.name().to_owned(), Arc::new(provider))?;
        }
        let catalog = MemoryCatalogProvider::new();
        catalog.register_schema(SCHEMA, Arc::new(schema))?;
        let catalogs = MemoryCatalogProviderList::new();
        catalogs.register_catalog(CATALOG.to_owned(), Arc::new(catalog));

        let mut state = self.template.clone();
        state.register_catalog_list(Arc::new(catalogs));
        state.mark_start_execution();
        Ok(state)
    }
}

/// A task can be stopped only when it yields. DataFusion yields as it reads its input, but a join
/// can make any number of rows between two reads.
fn stoppable(plan: Arc<dyn ExecutionPlan>) -> Result<Arc<dyn ExecutionPlan>, DataFusionError> {
    let wrapped = plan.transform_up(|node| {
        Ok(if node.children().len() > 1 {
            Transformed::yes(Arc::new(CooperativeExec::new(node)) as Arc<dyn ExecutionPlan>)
        } else {
            Transformed::no(node)
        })
    })?;
    Ok(wrapped.data)
}
