//! From a query's text to its logical plan, in a session that has the tables that it names.

use std::sync::Arc;

use datafusion::{
    catalog::{
        CatalogProvider, CatalogProviderList, MemoryCatalogProvider, MemoryCatalogProviderList,
        MemorySchemaProvider, SchemaProvider,
    },
    error::DataFusionError,
    prelude::SQLOptions,
    sql::parser,
};
use library::index::{Snapshot, State};
use model::{saved, sql::OWN_SCHEMA};
use warehouse::Table;

use super::{
    CATALOG, Sql, bare_numbers,
    errors::Explainer,
    headings, network,
    planned::Planned,
    sessions::Session,
    shortcut, size,
    statement::{Statement, Words},
    tables::{self, ParameterColumn},
    tracking::TrackingTable,
    views::Trail,
    wildcard,
};
use crate::{QueryError, scope::Scope};

impl Sql {
    pub async fn plan(&self, text: &str, snapshot: Arc<Snapshot>) -> Result<Planned, QueryError> {
        let scopes = Scope::all(&snapshot, State::Current).into();
        let mut planned = self
            .plan_within(text, scopes, &mut Trail::default())
            .await?;
        planned.commit = snapshot.commit();
        Ok(planned)
    }

    pub(super) async fn plan_within(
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
        let parameters = ParameterColumn::resolve(&scopes, &self.conventions().aliases, names)?;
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

    pub(super) async fn plan_in(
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
                joined_to: None,
            };
            schema.register_table(table.name().to_owned(), Arc::new(provider))?;
        }
        Ok(schema)
    }

    pub(super) fn session(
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
