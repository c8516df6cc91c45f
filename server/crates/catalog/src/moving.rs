//! Copies a whole catalog to another database. Whenever it is cut short, only one of the two serves.

use futures::TryStreamExt;
use sqlx::{AnyConnection, AssertSqlSafe, Column, Row};

use crate::{
    Catalog, Error, TableRows,
    backup::{insertion, value},
    recovery::is_under_way,
    schema,
};

const VALUES_PER_STATEMENT: usize = 4_096;

/// Settings that keep servers off a catalog.
const MOVED: &str = "moved";
const MOVING: &str = "moving";

#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("A database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("That database already holds a catalog. Give an empty one.")]
    NotEmpty,
    #[error("This catalog has been moved already, and is out of date.")]
    Moved,
    #[error("A recovery into this catalog was cut short. Run that again first.")]
    Incomplete,
}

impl Catalog {
    /// No server may use such a catalog.
    pub async fn has_moved(&self) -> Result<bool, Error> {
        Ok(has(&mut *self.pool.acquire().await?, MOVED).await?)
    }

    /// Nor one that a move has yet to finish with.
    pub async fn is_being_moved_to(&self) -> Result<bool, Error> {
        Ok(has(&mut *self.pool.acquire().await?, MOVING).await?)
    }

    /// Nothing else may be using either catalog.
    pub async fn move_to(&self, new: &Self) -> Result<Vec<TableRows>, MoveError> {
        let (mut from, mut to) = (self.begin().await?, new.begin().await?);
        let is_resumed = has(&mut to, MOVING).await?;
        if is_under_way(&mut from).await? {
            return Err(MoveError::Incomplete);
        } else if !is_resumed && has(&mut from, MOVED).await? {
            return Err(MoveError::Moved);
        } else if !is_resumed && has(&mut to, "library").await? {
            return Err(MoveError::NotEmpty);
        }
        schema::empty(&mut to, |_| true).await?;
        let mut copied = Vec::new();
        for table in schema::tables(&mut to).await? {
            if !["leases", "nodes"].contains(&&*table.name) {
                copied.push(copy(table.name, &mut from, &mut to).await?);
            }
        }
        set(&mut to, MOVED, false).await?;
        set(&mut to, MOVING, true).await?;
        to.commit().await?;
        set(&mut from, MOVED, true).await?;
        from.commit().await?;
        set(&mut *new.pool.acquire().await?, MOVING, false).await?;
        Ok(copied)
    }
}

async fn has(database: &mut AnyConnection, setting: &str) -> sqlx::Result<bool> {
    let query = sqlx::query("SELECT 1 FROM settings WHERE name = $1").bind(setting);
    Ok(query.fetch_optional(database).await?.is_some())
}

async fn set(database: &mut AnyConnection, setting: &str, is_on: bool) -> sqlx::Result<()> {
    let query = sqlx::query(match is_on {
        true => "INSERT INTO settings (name, value) VALUES ($1, '') ON CONFLICT DO NOTHING",
        false => "DELETE FROM settings WHERE name = $1",
    });
    query.bind(setting).execute(database).await.map(drop)
}

async fn copy(
    table: String,
    from: &mut AnyConnection,
    to: &mut AnyConnection,
) -> sqlx::Result<TableRows> {
    let select = format!("SELECT * FROM {}", schema::quoted(&table));
    let mut found = sqlx::query(AssertSqlSafe(select)).fetch(from);
    let (mut columns, mut waiting, mut rows) = (Vec::new(), Vec::new(), 0);
    loop {
        let row = found.try_next().await?;
        if let Some(row) = &row {
            if columns.is_empty() {
                columns.extend(row.columns().iter().map(|it| it.name().to_owned()));
            }
            let values = (0..row.len()).map(|column| value(row, column));
            waiting.push(values.collect::<Result<_, _>>()?);
        }
        let is_full = waiting.len() * columns.len() >= VALUES_PER_STATEMENT;
        if is_full || (row.is_none() && !waiting.is_empty()) {
            let insert = insertion(&table, &columns, &waiting, "");
            rows += insert.execute(&mut *to).await?.rows_affected();
            waiting.clear();
        }
        if row.is_none() {
            return Ok(TableRows {
                table,
                rows,
                left_out: 0,
            });
        }
    }
}
