//! PostgreSQL, in read-only transactions.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use datafusion::arrow::datatypes::{DataType, TimeUnit};
use parking_lot::Mutex;
use sqlx::{AssertSqlSafe, ConnectOptions, Executor, PgConnection, postgres::PgConnectOptions};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{
    Cause, Column, Database, MAX_CONNECTIONS, Select, all_in_use, explain, refuse_catalog, rows,
};
use crate::{sources::source::soon, usage::quote};

const MAX_IDLE: usize = 4;
/// A firewall may forget an idle connection, which then never answers.
const IDLE_PATIENCE: Duration = Duration::from_secs(1);
/// For a view, or a table that was never analysed.
const USUAL_ROWS: usize = 10_000;

/// Each with its schema, whether the search path finds it, and whether it may be read.
const TABLES: &str = "
    SELECT n.nspname::text, c.relname::text, pg_table_is_visible(c.oid),
        has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
        AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'";

/// A domain has its base type. The last but one says whether equal text is equal byte for byte.
const COLUMNS: &str = "
    SELECT a.attname::text,
        format_type(coalesce(nullif(t.typbasetype, 0), t.oid), NULL),
        coalesce(nullif(a.atttypmod, -1), t.typtypmod),
        current_setting('server_encoding') = 'UTF8',
        coalesce(o.collisdeterministic, true),
        c.reltuples::float8
    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_type t ON t.oid = a.atttypid
        LEFT JOIN pg_collation o ON o.oid = a.attcollation
    WHERE c.oid = $1::regclass AND a.attnum > 0 AND NOT a.attisdropped
        AND has_column_privilege(c.oid, a.attnum, 'SELECT')
    ORDER BY a.attnum";

type ColumnRow = (String, String, i32, bool, bool, f64);

/// sqlx's pool would retry a server that is down and then hide the cause, and would read a
/// cancelled statement's rows to their end.
pub struct Postgres {
    options: PgConnectOptions,
    begin: String,
    idle: Mutex<Vec<PgConnection>>,
    room: Semaphore,
}

impl Postgres {
    pub fn new(options: PgConnectOptions, timeout: Duration) -> Self {
        // Settings last only for the transaction, since a pooler may share the session. With the
        // last, which older servers lack, a closed connection also stops its statement.
        let begin = format!(
            "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL TimeZone = 'UTC';
             SET LOCAL lock_timeout = '5s';
             SELECT set_config('client_connection_check_interval', '1s', true)
             WHERE current_setting('client_connection_check_interval', true) IS NOT NULL
                AND version() LIKE '%linux%'",
            timeout.as_millis().min(i32::MAX as u128)
        );
        Self {
            options,
            begin,
            idle: Mutex::default(),
            room: Semaphore::new(MAX_CONNECTIONS),
        }
    }

    async fn begin(&self) -> Result<(PgConnection, SemaphorePermit<'_>), Cause> {
        let room = self.room.try_acquire().map_err(all_in_use)?;
        let begin = || AssertSqlSafe(self.begin.clone());
        let idle = self.idle.lock().pop();
        if let Some(mut idle) = idle
            && let Ok(Ok(_)) = tokio::time::timeout(IDLE_PATIENCE, idle.execute(begin())).await
        {
            return Ok((idle, room));
        }
        let connect = async {
            let mut connection = self.options.connect().await.map_err(explain)?;
            connection.execute(begin()).await.map_err(explain)?;
            Ok(connection)
        };
        Ok((soon(connect).await?, room))
    }

    /// A connection that is dropped instead is closed.
    async fn end(&self, mut connection: PgConnection) {
        if connection.execute("ROLLBACK").await.is_ok() {
            let mut idle = self.idle.lock();
            if idle.len() < MAX_IDLE {
                idle.push(connection);
            }
        }
    }
}

#[async_trait]
impl Database for Postgres {
    async fn tables(&self) -> Result<BTreeMap<String, String>, Cause> {
        let (mut connection, _room) = self.begin().await?;
        let query = sqlx::query_as::<_, (String, String, bool, bool)>(TABLES).persistent(false);
        let tables = query.fetch_all(&mut connection).await.map_err(explain)?;
        self.end(connection).await;

        refuse_catalog(tables.iter().map(|(_, name, ..)| name.as_str()))?;
        let readable = tables.into_iter().filter(|(.., may_read)| *may_read);
        let named = readable.map(|(schema, name, is_visible, _)| {
            let relation = format!("{}.{}", quote(&schema), quote(&name));
            match is_visible {
                true => (name, relation),
                false => (format!("{schema}.{name}"), relation),
            }
        });
        Ok(named.collect())
    }

    async fn describe(&self, relation: &str) -> Result<(Vec<Column>, usize), Cause> {
        let (mut connection, _room) = self.begin().await?;
        let query = sqlx::query_as::<_, ColumnRow>(COLUMNS).persistent(false);
        let found = query.bind(relation).fetch_all(&mut connection).await;
        let found = found.map_err(explain)?;
        self.end(connection).await;

        let rows = found.first().map(|(.., rows)| *rows as usize);
        let rows = rows.filter(|&rows| rows > 0).unwrap_or(USUAL_ROWS);
        Ok((found.into_iter().map(column).collect(), rows))
    }

    async fn select(&self, select: &Select, out: rows::Sink) -> Result<(), Cause> {
        let (mut connection, _room) = self.begin().await?;
        rows::send(&mut connection, select, out).await?;
        self.end(connection).await;
        Ok(())
    }
}

/// The column itself is compared wherever that means the same, so that its indexes serve.
fn column((name, type_name, modifier, is_utf8, is_deterministic, _): ColumnRow) -> Column {
    let own = format!("t.{}", quote(&name));
    let plain = |data_type, read: String| (data_type, read, Some(own.clone()), Some(own.clone()));
    let float = |read: String| {
        let compared = Some(read.clone());
        (DataType::Float64, read, compared.clone(), compared)
    };
    // Infinity is a common end of validity.
    let bounded = format!(
        "CASE WHEN {own} > '9999-12-31' THEN '9999-12-31' \
         WHEN {own} < '0001-01-01' THEN '0001-01-01' ELSE {own} END"
    );
    let time = |zone: Option<&str>| {
        let data_type = DataType::Timestamp(TimeUnit::Microsecond, zone.map(Into::into));
        let read = format!("(extract(epoch FROM {bounded}) * 1000000)::int8");
        plain(data_type, read)
    };
    // A numeric's modifier is 4 more than its precision and its scale, in 16 bits each.
    let is_whole = modifier > 4 && (modifier - 4) & 0xffff == 0 && (modifier - 4) >> 16 <= 18;

    let (data_type, read, equated, ordered) = match &*type_name {
        "smallint" | "integer" | "bigint" => plain(DataType::Int64, format!("{own}::int8")),
        "numeric" if is_whole => plain(DataType::Int64, format!("{own}::int8")),
        "numeric" | "double precision" => float(format!("{own}::float8")),
        // By way of its text, 0.1 stays 0.1.
        "real" => float(format!("{own}::text::float8")),
        "money" => float(format!("{own}::numeric::float8")),
        "boolean" => plain(DataType::Boolean, format!("{own}::bool")),
        "date" => plain(
            DataType::Date32,
            format!("({bounded} - '1970-01-01')::int8"),
        ),
        "timestamp without time zone" => time(None),
        "timestamp with time zone" => time(Some("UTC")),
        other => {
            let bytewise = format!("{own}::text COLLATE \"C\"");
            let is_plain = is_deterministic && matches!(other, "text" | "character varying");
            let equated = if is_plain {
                own.clone()
            } else {
                bytewise.clone()
            };
            let (equated, ordered) = (is_utf8.then_some(equated), is_utf8.then_some(bytewise));
            (DataType::Utf8, format!("{own}::text"), equated, ordered)
        }
    };
    Column {
        name,
        data_type,
        read,
        equated,
        ordered,
    }
}
