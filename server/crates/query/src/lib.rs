//! SQL over the library and the warehouses; the library's search, facets and health; and its stock.

mod activity;
mod aliases;
mod browse;
mod condition;
mod conventions;
mod documents;
mod export;
mod guids;
mod health;
mod parameters;
mod saved;
mod scope;
mod shared;
pub mod sheet;
mod sources;
mod sql;
mod standards;
mod stock;
mod surroundings;
mod usage;
mod workers;

use std::{path::Path, sync::Arc, time::Duration};

use catalog::Catalog;
use futures::{FutureExt, future::try_join};
use library::index::{Index, IndexError, Snapshot};
use model::{
    cluster::QueryRun,
    parameters::{ParameterFilter, ParameterName, ParameterPage, ParameterValues},
    sql::{SchemaListing, SqlAnswer, SqlColumn, SqlPlan, SqlSpan, TableName, table_path},
};

use self::{conventions::Conventions, sql::Sql, workers::Workers};
pub use self::{
    export::Export,
    sources::{Location, SourceError, Sources},
    sql::MAX_SQL_BYTES,
    surroundings::{Nodes, Warehouses},
};

/// Answers on threads of its own, from the library as it is when asked.
#[derive(Clone)]
pub struct Engine(Arc<Inner>);

struct Inner {
    index: Index,
    sql: Arc<Sql>,
    workers: Workers,
    stock: stock::Memory,
    /// They are read whole, so by one request at a time.
    reading_shared_files: tokio::sync::Mutex<()>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For one query, including its wait for a turn.
    pub timeout: Duration,
    /// For the sorts, joins and groups of all running queries together.
    pub memory_bytes: usize,
    /// In one answer.
    pub rows: usize,
    /// A scan of so many rows is shared among the nodes.
    pub spread_rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            memory_bytes: 250_000_000,
            rows: 50_000,
            spread_rows: 1_000_000,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("{detail}")]
    Invalid {
        detail: String,
        span: Option<SqlSpan>,
    },
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Conflict(String),
    #[error("Too many queries are waiting. Try again in a moment.")]
    Busy,
    #[error(transparent)]
    Catalog(#[from] catalog::Error),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Warehouse(#[from] warehouse::Error),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("The query failed: {0}")]
    Internal(String),
}

impl QueryError {
    fn invalid(detail: impl Into<String>) -> Self {
        Self::Invalid {
            detail: detail.into(),
            span: None,
        }
    }

    fn internal(error: impl ToString) -> Self {
        Self::Internal(error.to_string())
    }
}

impl Engine {
    /// `data` is the data folder, which no source may reach.
    pub fn new(
        catalog: Catalog,
        index: Index,
        warehouse: Arc<dyn Warehouses>,
        nodes: Option<Arc<dyn Nodes>>,
        data: &Path,
        limits: Limits,
    ) -> Result<Self, QueryError> {
        let workers = Workers::new(limits.timeout).map_err(QueryError::internal)?;
        let sources = Sources::new(catalog.clone(), data, workers.longest_run());
        let sql = Sql::new(catalog, sources, warehouse, limits);
        let mut sql = sql.map_err(QueryError::internal)?;
        let mut attached = Ok(());
        let inner = Arc::new_cyclic(|engine| {
            attached = sql.attach(engine, nodes);
            Inner {
                index,
                sql: Arc::new(sql),
                workers,
                stock: stock::Memory::default(),
                reading_shared_files: Default::default(),
            }
        });
        attached.map(|()| Self(inner)).map_err(QueryError::internal)
    }

    /// Runs one read-only statement. Dropping the future cancels it.
    pub async fn sql(&self, text: String) -> Result<SqlAnswer, QueryError> {
        let index = &self.0.index;
        let run = async |snapshot| {
            let (sql, text, is_partial) = (self.0.sql.clone(), text.clone(), index.is_partial());
            let work = async move { sql.run(&text, snapshot).await };
            (self.0.workers.run_sql(work).await, is_partial)
        };
        // The index is seldom behind, so the query begins while the catalog is asked whether it is.
        let likely = index.current();
        let (indexed, known) = (likely.commit(), self.conventions().version);
        let unless_behind = self
            .0
            .sql
            .catalog
            .versions()
            .map(|versions| match versions {
                Ok(now) if now.commit <= indexed && now.documents <= known => Ok(()),
                _ => Err(()),
            });
        let (answer, is_partial) = match try_join(run(likely).map(Ok), unless_behind).await {
            Ok((outcome, ())) => outcome,
            Err(()) => run(self.snapshot().await?).await,
        };
        let mut answer = answer?;
        if is_partial {
            let warning = "Storage has lost some changes to the library, so families may be missing \
                           or out of date here. An admin's storage page names them.";
            answer.warnings.push(warning.to_owned());
        }
        Ok(answer)
    }

    /// Runs a statement as [`Engine::sql`] does, and gives its plan instead of its rows.
    pub async fn profile(&self, text: String) -> Result<SqlPlan, QueryError> {
        let (sql, snapshot) = (self.0.sql.clone(), self.snapshot().await?);
        let work = async move { sql.profile(&text, snapshot).await };
        self.0.workers.run_sql(work).await
    }

    /// Everything that a query can name.
    pub async fn schemas(&self) -> Result<Vec<SchemaListing>, QueryError> {
        let mut schemas = self.0.sql.own_schemas().await?;
        schemas.extend(self.sources().listing().await?);
        Ok(schemas)
    }

    /// Those that are running, and the latest that ran on several nodes.
    pub fn queries(&self) -> Vec<QueryRun> {
        self.0.sql.activity.list()
    }

    pub fn sources(&self) -> &Sources {
        &self.0.sql.sources
    }

    pub async fn columns(&self, name: &TableName) -> Result<Vec<SqlColumn>, QueryError> {
        let (sql, snapshot) = (self.0.sql.clone(), self.snapshot().await?);
        let text = format!("SELECT * FROM {}", table_path(&name.schema, &name.table));
        let work = async move { sql.columns(&text, snapshot).await };
        self.0.workers.run_sql(work).await
    }

    pub async fn parameters(&self, filter: ParameterFilter) -> Result<ParameterPage, QueryError> {
        self.on_library(move |snapshot, conventions| {
            parameters::page(snapshot, &conventions.aliases, &filter)
        })
        .await
    }

    pub async fn parameter_values(
        &self,
        asked: ParameterName,
    ) -> Result<ParameterValues, QueryError> {
        self.on_library(move |snapshot, _| parameters::values(snapshot, &asked))
            .await
    }

    /// With every change that had been answered. It brings the conventions up to date too.
    async fn snapshot(&self) -> Result<Arc<Snapshot>, QueryError> {
        let (versions, current) = (self.refresh_conventions().await?, self.0.index.current());
        match current.commit() >= versions.commit {
            true => Ok(current),
            false => Ok(self.0.index.snapshot().await?),
        }
    }

    /// Does a page's work, which may block, on the library as it is now.
    async fn on_library<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Snapshot, &Conventions) -> Result<T, QueryError> + Send + 'static,
    ) -> Result<T, QueryError> {
        let (snapshot, conventions) = (self.snapshot().await?, self.conventions());
        (self.0.workers)
            .run_page(move || work(&snapshot, &conventions))
            .await
    }
}
