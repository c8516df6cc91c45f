//! The rows that storage cannot give back, as JSON Lines that suit either database.
//!
//! A header comes first. Each table is an object with its name and columns, and then an array for
//! each row. The last line counts the rows, so a backup that was cut short is known for one.

mod restore;

use std::io::{self, Write};

use chrono::{DateTime, Utc};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Row, any::AnyRow};

pub use self::restore::Backup;
pub(crate) use self::restore::insertion;
use crate::{Catalog, now, recovery::is_rebuilt, schema};

const FORMAT: &str = "tallyard-backup";
const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("The catalog database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("The backup cannot be written: {0}")]
    Write(#[from] io::Error),
    #[error("This is not a backup that `tallyard backup` made.")]
    NotOne,
    #[error("The backup is damaged or cut short ({0}). Use another.")]
    Damaged(String),
    #[error(
        "The backup was made by a newer Tallyard. Restore it with that release or a later one."
    )]
    Newer,
    #[error("The backup is of another library than these members hold.")]
    OtherLibrary,
    #[error("This catalog is not complete, so there is nothing to back up.")]
    Incomplete,
}

/// How many of a table's rows were written to a backup, or read from one.
#[derive(Clone, Debug, PartialEq)]
pub struct TableRows {
    pub table: String,
    pub rows: u64,
    /// Those that a restore left out, as they refer to something that is gone.
    pub left_out: u64,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    library: String,
    /// The catalog's last migration.
    schema: i64,
    time: DateTime<Utc>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Row(Vec<Value>),
    Table { table: String, columns: Vec<String> },
    End { rows: u64 },
}

impl Catalog {
    /// Writes every table that a recovery does not rebuild, all as of one moment. Writers go on
    /// meanwhile. It blocks on `out`.
    pub async fn back_up(&self, mut out: impl Write) -> Result<Vec<TableRows>, BackupError> {
        let begin = match self.is_sqlite {
            true => "BEGIN",
            false => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        let mut transaction = self.pool.begin_with(begin).await?;
        let header = Header {
            format: FORMAT.to_owned(),
            version: VERSION,
            library: library(&mut transaction).await?,
            schema: schema_version(&mut transaction).await?,
            time: now(),
        };
        if crate::recovery::is_under_way(&mut transaction).await? {
            return Err(BackupError::Incomplete);
        }
        write_line(&mut out, &header)?;

        let mut written = Vec::new();
        for table in schema::tables(&mut transaction).await? {
            if !is_rebuilt(&table) {
                written.push(write_table(&mut transaction, table.name, &mut out).await?);
            }
        }
        let rows = written.iter().map(|table| table.rows).sum();
        write_line(&mut out, &Line::End { rows })?;
        Ok(written)
    }
}

async fn write_table(
    transaction: &mut AnyConnection,
    table: String,
    out: &mut impl Write,
) -> Result<TableRows, BackupError> {
    let select = format!("SELECT * FROM {}", schema::quoted(&table));
    let mut found = sqlx::query(AssertSqlSafe(select)).fetch(transaction);
    let mut rows = 0;
    while let Some(row) = found.try_next().await? {
        if rows == 0 {
            let columns = row.columns().iter().map(|c| c.name().to_owned()).collect();
            let table = table.clone();
            write_line(out, &Line::Table { table, columns })?;
        }
        let values = (0..row.len()).map(|column| value(&row, column));
        write_line(out, &Line::Row(values.collect::<Result<_, _>>()?))?;
        rows += 1;
    }
    Ok(TableRows {
        table,
        rows,
        left_out: 0,
    })
}

/// A column is BIGINT, DOUBLE PRECISION or TEXT.
pub(crate) fn value(row: &AnyRow, column: usize) -> sqlx::Result<Value> {
    let integer = row.try_get::<Option<i64>, _>(column).map(Value::from);
    integer
        .or_else(|_| row.try_get::<String, _>(column).map(Value::from))
        .or_else(|_| row.try_get::<f64, _>(column).map(Value::from))
}

fn write_line(out: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")
}

async fn library(connection: &mut AnyConnection) -> Result<String, BackupError> {
    let query = sqlx::query_scalar("SELECT value FROM settings WHERE name = 'library'");
    let library = query.fetch_optional(connection).await?;
    library.ok_or(BackupError::Incomplete)
}

async fn schema_version(connection: &mut AnyConnection) -> sqlx::Result<i64> {
    let query = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations");
    query.fetch_one(connection).await
}
