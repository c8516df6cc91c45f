//! An SQLite file, opened read-only for each use.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use async_trait::async_trait;
use datafusion::arrow::datatypes::DataType;
use moka::sync::Cache;
use sqlx::{AssertSqlSafe, ConnectOptions, Row, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{
    Cause, Column, Database, MAX_CONNECTIONS, Select, all_in_use, explain, refuse_catalog, rows,
};
use crate::{sources::location::apart_from, usage::quote};

const LOCK_PATIENCE: Duration = Duration::from_secs(3);
const STEPS_BETWEEN_CHECKS: i32 = 10_000;
const TABLES_REMEMBERED: u64 = 256;

/// The size and time of the file, and of its write-ahead log.
type Version = [Option<(u64, SystemTime)>; 2];

pub struct Sqlite {
    path: PathBuf,
    data: PathBuf,
    described: Cache<(String, Version), (Vec<Column>, usize)>,
    room: Semaphore,
}

struct Open<'a> {
    connection: SqliteConnection,
    version: Version,
    /// Once this is dropped, the statement that is running stops.
    _wanted: Arc<()>,
    _room: SemaphorePermit<'a>,
}

impl Sqlite {
    pub fn new(path: PathBuf, data: PathBuf) -> Self {
        Self {
            path,
            data,
            described: Cache::new(TABLES_REMEMBERED),
            room: Semaphore::new(MAX_CONNECTIONS),
        }
    }

    async fn open(&self) -> Result<Open<'_>, Cause> {
        let _room = self.room.try_acquire().map_err(all_in_use)?;
        let (path, data) = (self.path.clone(), self.data.clone());
        let found = tokio::task::spawn_blocking(move || {
            let path = apart_from(&data, &path)?;
            let version = ["", "-wal"].map(|suffix| {
                let mut name = path.clone().into_os_string();
                name.push(suffix);
                let about = std::fs::metadata(name).ok().filter(|it| it.len() > 0)?;
                Some((about.len(), about.modified().ok()?))
            });
            Ok::<_, Cause>((path, version))
        });
        let (path, version) = found.await.map_err(|error| error.to_string())??;

        let options = SqliteConnectOptions::new()
            .filename(path)
            .read_only(true)
            .busy_timeout(LOCK_PATIENCE)
            .pragma("trusted_schema", "OFF")
            .disable_statement_logging();
        let mut connection = options.connect().await.map_err(explain)?;
        let _wanted = Arc::new(());
        let wanted = Arc::downgrade(&_wanted);
        let is_wanted = move || wanted.strong_count() > 0;
        let mut handle = connection.lock_handle().await.map_err(explain)?;
        handle.set_progress_handler(STEPS_BETWEEN_CHECKS, is_wanted);
        drop(handle);
        Ok(Open {
            connection,
            version,
            _wanted,
            _room,
        })
    }
}

#[async_trait]
impl Database for Sqlite {
    async fn tables(&self) -> Result<BTreeMap<String, String>, Cause> {
        let mut open = self.open().await?;
        let query = sqlx::query_scalar::<_, String>(
            "SELECT name FROM sqlite_schema
             WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
        );
        let names = query
            .fetch_all(&mut open.connection)
            .await
            .map_err(explain)?;
        refuse_catalog(names.iter().map(String::as_str))?;
        Ok(names
            .iter()
            .map(|name| (name.clone(), quote(name)))
            .collect())
    }

    /// Any column can hold any value, so its type is that of the values that it does hold.
    async fn describe(&self, relation: &str) -> Result<(Vec<Column>, usize), Cause> {
        let mut open = self.open().await?;
        let key = (relation.to_owned(), open.version);
        if let Some(described) = self.described.get(&key) {
            return Ok(described);
        }
        let query = sqlx::query(AssertSqlSafe(format!("PRAGMA table_xinfo({relation})")));
        let listed = query
            .fetch_all(&mut open.connection)
            .await
            .map_err(explain)?;
        let declared = listed.iter().filter(|row| row.get::<i64, _>("hidden") != 1);
        let declared: Vec<(String, String)> = declared
            .map(|row| (row.get("name"), row.get("type")))
            .collect();

        let held = declared.iter().map(|(name, _)| {
            let own = format!("t.{}", quote(name));
            let kind = format!("iif({own} = '' COLLATE BINARY, 'empty', typeof({own}))");
            format!(", coalesce(group_concat(DISTINCT {kind}), '')")
        });
        let held: String = held.collect();
        let query = sqlx::query(AssertSqlSafe(format!(
            "SELECT count(*){held} FROM {relation} AS t"
        )));
        let held = query
            .fetch_one(&mut open.connection)
            .await
            .map_err(explain)?;

        let columns = declared.into_iter().zip(1..);
        let columns = columns.map(|((name, declared), place)| {
            column(name, &declared.to_uppercase(), held.get::<_, usize>(place))
        });
        let described = (columns.collect(), held.get::<i64, _>(0) as usize);
        self.described.insert(key, described.clone());
        Ok(described)
    }

    async fn select(&self, select: &Select, out: rows::Sink) -> Result<(), Cause> {
        let mut open = self.open().await?;
        rows::send(&mut open.connection, select, out).await
    }
}

/// `held` lists the kinds of value in the column.
fn column(name: String, declared: &str, held: &str) -> Column {
    let own = format!("t.{}", quote(&name));
    let has = |kind| held.contains(kind);
    let is_declared = |words: &[&str]| words.iter().any(|word| declared.contains(word));
    let data_type = match () {
        () if has("text") || has("blob") => DataType::Utf8,
        () if has("real") => DataType::Float64,
        () if has("integer") || is_declared(&["INT"]) => DataType::Int64,
        () if is_declared(&["REAL", "FLOA", "DOUB", "NUM", "DEC"]) => DataType::Float64,
        () => DataType::Utf8,
    };
    // An import from CSV leaves empty text where a number is missing.
    let number = match has("empty") {
        true => format!("nullif({own}, '')"),
        false => own.clone(),
    };
    let is_all_text = !(has("integer") || has("real") || has("blob"));
    let read = match data_type {
        DataType::Int64 => number,
        DataType::Float64 => format!("CAST({number} AS REAL)"),
        _ if is_all_text && is_declared(&["CHAR", "CLOB", "TEXT"]) => own,
        _ => format!("iif(typeof({own}) = 'blob', hex({own}), CAST({own} AS TEXT))"),
    };
    // Its LIKE ignores letter case, and the order of its text depends on the file's encoding.
    let (equated, ordered) = match data_type {
        DataType::Utf8 => (format!("{read} COLLATE BINARY"), None),
        _ => (read.clone(), Some(read.clone())),
    };
    Column {
        name,
        data_type,
        read,
        equated: Some(equated),
        ordered,
    }
}
