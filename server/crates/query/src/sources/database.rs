//! A table of another database, read with one `SELECT` for each scan.

mod filters;
mod postgres;
mod rows;
mod sqlite;

use std::{collections::BTreeMap, fmt, sync::Arc};

use async_trait::async_trait;
use catalog::TELLTALE_TABLES;
use datafusion::{
    arrow::{
        array::RecordBatch,
        datatypes::{DataType, Field, Schema, SchemaRef},
    },
    catalog::{Session, TableProvider},
    common::Result,
    logical_expr::{Expr, TableProviderFilterPushDown, TableType},
    physical_plan::ExecutionPlan,
};
use futures::{
    FutureExt, StreamExt, TryStreamExt,
    channel::mpsc,
    future::ready,
    stream::{self, BoxStream},
};

use self::filters::{Condition, Value};
pub use self::{postgres::Postgres, sqlite::Sqlite};
use super::{SourceError, source::Cause};
use crate::sql::{Partition, TableScan};

/// To one source, from one node.
const MAX_CONNECTIONS: usize = 32;

#[async_trait]
pub trait Database: Send + Sync {
    /// Each table's name in our SQL, with its name in the database's.
    async fn tables(&self) -> Result<BTreeMap<String, String>, Cause>;

    /// Its columns, and about how many rows it has.
    async fn describe(&self, relation: &str) -> Result<(Vec<Column>, usize), Cause>;

    async fn select(&self, select: &Select, out: rows::Sink) -> Result<(), Cause>;
}

/// Its expressions know the table as `t`.
#[derive(Clone)]
pub struct Column {
    name: String,
    data_type: DataType,
    /// Gives an integer, a float, a boolean or text. Dates are days since 1970, and times microseconds.
    read: String,
    /// What the database must compare for `=` and `IN` to mean what they do here, if anything.
    equated: Option<String>,
    /// The same for `<` and its kin, and for `LIKE` on text.
    ordered: Option<String>,
}

pub struct Select {
    sql: String,
    values: Vec<Value>,
    schema: SchemaRef,
}

pub struct DatabaseTable {
    source: Arc<str>,
    name: String,
    database: Arc<dyn Database>,
    relation: String,
    columns: Vec<Column>,
    schema: SchemaRef,
    rows: usize,
}

impl DatabaseTable {
    pub async fn open(
        source: &str,
        name: &str,
        database: &Arc<dyn Database>,
        relation: &str,
    ) -> Result<Self, Cause> {
        let (columns, rows) = database.describe(relation).await?;
        let field = |column: &Column| Field::new(&column.name, column.data_type.clone(), true);
        Ok(Self {
            source: source.into(),
            name: name.to_owned(),
            database: database.clone(),
            relation: relation.to_owned(),
            schema: Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>())),
            columns,
            rows,
        })
    }
}

impl fmt::Debug for DatabaseTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.source, self.name)
    }
}

#[async_trait]
impl TableProvider for DatabaseTable {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>> {
        let support = |filter: &&Expr| match Condition::new(&self.columns).write(filter) {
            Some(_) => TableProviderFilterPushDown::Exact,
            None => TableProviderFilterPushDown::Unsupported,
        };
        Ok(filters.iter().map(support).collect())
    }

    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let all = || (0..self.columns.len()).collect();
        let projection = projection.cloned().unwrap_or_else(all);
        let schema = Arc::new(self.schema.project(&projection)?);
        let reads: Vec<_> = projection
            .iter()
            .map(|&it| &*self.columns[it].read)
            .collect();
        let reads = if reads.is_empty() { vec!["1"] } else { reads };
        let mut sql = format!("SELECT {} FROM {} AS t", reads.join(", "), self.relation);

        let mut condition = Condition::new(&self.columns);
        for (place, filter) in filters.iter().enumerate() {
            let Some(text) = condition.write(filter) else {
                return datafusion::common::internal_err!("{filter} was taken, but cannot be sent");
            };
            sql += if place == 0 { " WHERE " } else { " AND " };
            sql += &text;
        }
        if let Some(limit) = limit {
            sql += &format!(" LIMIT {}", limit.min(i64::MAX as usize));
        }

        let label = format!("{self:?}, sql={sql}");
        let estimate = (self.rows >> filters.len().min(4)).min(limit.unwrap_or(usize::MAX));
        let select = Arc::new(Select {
            sql,
            values: condition.values,
            schema: schema.clone(),
        });
        let (database, source) = (self.database.clone(), self.source.clone());
        let open = move || {
            let source = source.clone();
            batches(database.clone(), select.clone())
                .map_err(move |cause| SourceError::new(&source, cause).into())
                .boxed()
        };
        let partition = Partition {
            estimate,
            open: Box::new(open),
        };
        Ok(Arc::new(TableScan::new(label, schema, vec![partition])))
    }
}

/// The statement runs only as the stream is read, and its connection closes if that is dropped.
fn batches(
    database: Arc<dyn Database>,
    select: Arc<Select>,
) -> BoxStream<'static, Result<RecordBatch, Cause>> {
    let (sink, batches) = mpsc::channel(0);
    let run = async move { database.select(&select, sink).await };
    let failure = run.into_stream().filter_map(|it| ready(it.err().map(Err)));
    stream::select(batches.map(Ok), failure).boxed()
}

/// Knowing a catalog by its tables covers every link, host name and copy of it.
fn refuse_catalog<'a>(tables: impl Iterator<Item = &'a str> + Clone) -> Result<(), Cause> {
    let has = |telltale: &&str| tables.clone().any(|table| table == *telltale);
    if TELLTALE_TABLES.iter().all(has) {
        return Err("it is a catalog of Tallyard's own, which no query may read".to_owned());
    }
    Ok(())
}

fn all_in_use<E>(_: E) -> Cause {
    format!("its limit of {MAX_CONNECTIONS} connections is reached")
}

fn explain(error: sqlx::Error) -> Cause {
    match error {
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(error) => format!("the connection failed: {error}"),
        sqlx::Error::ColumnDecode { .. } => "a column changed meanwhile. Try again".to_owned(),
        other => other.to_string(),
    }
}
