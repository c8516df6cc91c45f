//! SQL over the library and the warehouses, and the library's search and facets.

mod browse;
mod parameters;
mod scope;
mod sql;
mod usage;
mod workers;

use std::{sync::Arc, time::Duration};

use library::index::{Index, IndexError};
use model::{
    browse::{LibraryFilter, LibraryPage},
    parameters::{ParameterFilter, ParameterName, ParameterPage, ParameterValues},
    sql::{SqlAnswer, SqlSpan},
};
use warehouse::Warehouse;

pub use self::sql::MAX_SQL_BYTES;
use self::{sql::Sql, workers::Workers};

/// Answers on threads of its own, from the library as it is when asked.
#[derive(Clone)]
pub struct Engine(Arc<Inner>);

struct Inner {
    index: Index,
    sql: Arc<Sql>,
    workers: Workers,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For one query, including its wait for a turn.
    pub timeout: Duration,
    /// For the sorts, joins and groups of all running queries together.
    pub memory_bytes: usize,
    /// In one answer.
    pub rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            memory_bytes: 256 << 20,
            rows: 50_000,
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
    #[error("Too many queries are waiting. Try again in a moment.")]
    Busy,
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error(transparent)]
    Warehouse(warehouse::Error),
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
    pub fn new(index: Index, warehouse: Warehouse, limits: Limits) -> Result<Self, QueryError> {
        let sql = Arc::new(Sql::new(warehouse, limits).map_err(QueryError::internal)?);
        let workers = Workers::new(limits.timeout).map_err(QueryError::internal)?;
        Ok(Self(Arc::new(Inner {
            index,
            sql,
            workers,
        })))
    }

    /// Runs one read-only statement. Dropping the future cancels it.
    pub async fn sql(&self, text: String) -> Result<SqlAnswer, QueryError> {
        let (sql, snapshot) = (self.0.sql.clone(), self.0.index.snapshot().await?);
        self.0
            .workers
            .run_sql(async move { sql.run(&text, snapshot).await })
            .await
    }

    pub async fn browse(&self, filter: LibraryFilter) -> Result<LibraryPage, QueryError> {
        let snapshot = self.0.index.snapshot().await?;
        self.0
            .workers
            .run_page(move || browse::page(&snapshot, &filter))
            .await
    }

    pub async fn parameters(&self, filter: ParameterFilter) -> Result<ParameterPage, QueryError> {
        let snapshot = self.0.index.snapshot().await?;
        self.0
            .workers
            .run_page(move || parameters::page(&snapshot, &filter))
            .await
    }

    pub async fn parameter_values(
        &self,
        asked: ParameterName,
    ) -> Result<ParameterValues, QueryError> {
        let snapshot = self.0.index.snapshot().await?;
        self.0
            .workers
            .run_page(move || parameters::values(&snapshot, &asked))
            .await
    }
}
