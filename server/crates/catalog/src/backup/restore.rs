//! Putting a backup's rows into a catalog that a recovery has filled from storage.

use std::io::{BufRead, Lines, Read};

use chrono::{DateTime, Utc};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use super::{BackupError, FORMAT, Header, Line, TableRows, VERSION, library, schema_version};
use crate::{
    Catalog,
    batch::Statement,
    schema::{self, quoted},
};

/// Far more than a header takes. It keeps a file of another kind from being read whole.
const MAX_HEADER_BYTES: u64 = 4_096;
const VALUES_PER_STATEMENT: usize = 256;

/// A backup whose header has been read.
pub struct Backup<R> {
    header: Header,
    lines: Lines<R>,
}

/// The table whose rows are being read, and those of them that are not yet in the catalog.
struct Loading {
    count: TableRows,
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl<R: BufRead> Backup<R> {
    pub fn open(mut reader: R) -> Result<Self, BackupError> {
        let mut line = String::new();
        let read = reader.by_ref().take(MAX_HEADER_BYTES).read_line(&mut line);
        let header = read.ok().and_then(|_| serde_json::from_str(&line).ok());
        let header = header.filter(|header: &Header| header.format == FORMAT);
        let header = header.ok_or(BackupError::NotOne)?;
        if header.version > VERSION {
            return Err(BackupError::Newer);
        }
        let lines = reader.lines();
        Ok(Self { header, lines })
    }

    pub fn time(&self) -> DateTime<Utc> {
        self.header.time
    }

    /// Fails unless it suits this catalog, whose members must be on record.
    pub async fn check(&self, catalog: &Catalog) -> Result<(), BackupError> {
        let mut connection = catalog.pool.acquire().await?;
        if self.header.schema > schema_version(&mut connection).await? {
            Err(BackupError::Newer)
        } else if self.header.library != library(&mut connection).await? {
            Err(BackupError::OtherLibrary)
        } else {
            Ok(())
        }
    }

    /// All or nothing. It blocks on the reader.
    pub async fn restore(mut self, catalog: &Catalog) -> Result<Vec<TableRows>, BackupError> {
        self.check(catalog).await?;
        let mut transaction = catalog.begin().await?;
        let (mut counts, mut loading) = (Vec::new(), None::<Loading>);
        let expected = loop {
            let line = self.next_line()?;
            if !matches!(line, Line::Row(_))
                && let Some(mut ended) = loading.take()
            {
                ended.flush(&mut transaction).await?;
                counts.push(ended.count);
            }
            match (line, &mut loading) {
                (Line::Row(row), Some(loading)) if row.len() == loading.columns.len() => {
                    loading.push(&mut transaction, row).await?;
                }
                (Line::Row(_), _) => return Err(damaged("a row does not fit its table")),
                (Line::Table { table, columns }, _) => {
                    loading = Some(Loading::begin(&mut transaction, table, columns).await?);
                }
                (Line::End { rows }, _) => break rows,
            }
        };
        let read: u64 = counts.iter().map(|table| table.rows + table.left_out).sum();
        // A reader that decompresses compares its checksum only at the end.
        if read != expected || self.lines.next().transpose().map_err(damaged)?.is_some() {
            return Err(damaged("it does not hold the rows that it should"));
        }
        transaction.commit().await?;
        Ok(counts)
    }

    fn next_line(&mut self) -> Result<Line, BackupError> {
        let line = self.lines.next().ok_or_else(|| damaged("it has no end"))?;
        serde_json::from_str(&line.map_err(damaged)?).map_err(damaged)
    }
}

impl Loading {
    async fn begin(
        transaction: &mut AnyConnection,
        table: String,
        columns: Vec<String>,
    ) -> sqlx::Result<Self> {
        if on_conflict(&table).is_empty() {
            // A migration, or a restore that was cut short, may have left rows.
            schema::empty(transaction, |other| other.name == table).await?;
        }
        Ok(Self {
            count: TableRows {
                table,
                rows: 0,
                left_out: 0,
            },
            columns,
            rows: Vec::new(),
        })
    }

    async fn push(&mut self, transaction: &mut AnyConnection, row: Vec<Value>) -> sqlx::Result<()> {
        self.rows.push(row);
        if self.rows.len() * self.columns.len() >= VALUES_PER_STATEMENT {
            self.flush(transaction).await?;
        }
        Ok(())
    }

    async fn flush(&mut self, transaction: &mut AnyConnection) -> sqlx::Result<()> {
        let rows = std::mem::take(&mut self.rows);
        let mut left_out = 0;
        if !rows.is_empty() && !self.insert(transaction, &rows).await? {
            for row in rows.chunks(1) {
                left_out += u64::from(!self.insert(transaction, row).await?);
            }
        }
        self.count.rows += rows.len() as u64 - left_out;
        self.count.left_out += left_out;
        Ok(())
    }

    /// Inserts none, and says so, if one refers to a row that does not exist.
    async fn insert(
        &self,
        transaction: &mut AnyConnection,
        rows: &[Vec<Value>],
    ) -> sqlx::Result<bool> {
        let mut savepoint = transaction.begin().await?;
        let table = &self.count.table;
        let statement = insertion(table, &self.columns, rows, on_conflict(table));
        match statement.execute(&mut *savepoint).await {
            Ok(_) => savepoint.commit().await.map(|()| true),
            Err(sqlx::Error::Database(error)) if error.is_foreign_key_violation() => {
                savepoint.rollback().await.map(|()| false)
            }
            Err(error) => Err(error),
        }
    }
}

/// A NULL is written out, as PostgreSQL would want to know a bound one's type.
pub fn insertion(
    table: &str,
    columns: &[String],
    rows: &[Vec<Value>],
    on_conflict: &str,
) -> Statement {
    let mut bound = 0;
    let mut placeholder = |value: &Value| {
        if value.is_null() {
            return "NULL".to_owned();
        }
        bound += 1;
        format!("${bound}")
    };
    let tuple = |row: &Vec<Value>| Vec::from_iter(row.iter().map(&mut placeholder)).join(", ");
    let sql = format!(
        "INSERT INTO {} ({}) VALUES ({}) {}",
        quoted(table),
        Vec::from_iter(columns.iter().map(|name| quoted(name))).join(", "),
        Vec::from_iter(rows.iter().map(tuple)).join("), ("),
        on_conflict,
    );
    let bind = |statement: Statement, value: &Value| match value {
        Value::Null => statement,
        Value::String(text) => statement.bind(text),
        number if number.is_i64() => statement.bind(number.as_i64()),
        number => statement.bind(number.as_f64()),
    };
    // The same text may bind other types the next time.
    let statement = sqlx::query(AssertSqlSafe(sql)).persistent(false);
    rows.iter().flatten().fold(statement, bind)
}

/// Recovery has set some rows of these two tables, and those stand.
fn on_conflict(table: &str) -> &'static str {
    match table {
        "settings" => "ON CONFLICT DO NOTHING",
        "counters" => {
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value
             WHERE counters.name <> 'commit' AND counters.value < excluded.value"
        }
        _ => "",
    }
}

fn damaged(cause: impl ToString) -> BackupError {
    BackupError::Damaged(cause.to_string())
}
