//! The audit log. Entries that arrive together share a commit, as the uploads that they tell of do.

use std::time::SystemTime;

use catalog::Catalog;
use chrono::{DateTime, SubsecRound, Utc};
use model::audit::{
    AuditEntry, AuditFilter, AuditOutcome, AuditPage, ENTRIES_PER_PAGE, MAX_TEXT_CHARS,
};
use sqlx::{AssertSqlSafe, Row, any::AnyRow};
use tokio::sync::{mpsc, oneshot};

const QUEUE_ENTRIES: usize = 1_024;

/// An entry, and a sender that is dropped once it has been dealt with.
type Queued = (AuditEntry, oneshot::Sender<()>);

#[derive(Clone)]
pub struct AuditLog {
    catalog: Catalog,
    queue: mpsc::Sender<Queued>,
}

#[derive(Debug, thiserror::Error)]
#[error("The audit log could not be read.")]
pub struct AuditError(#[from] sqlx::Error);

/// An entry for what has just been done, with the least that one needs.
pub fn deed(actor: &str, area: &str, action: &str) -> AuditEntry {
    AuditEntry {
        time: DateTime::<Utc>::from(SystemTime::now()).trunc_subsecs(6),
        actor: actor.to_owned(),
        token: None,
        address: None,
        area: area.to_owned(),
        action: action.to_owned(),
        request: None,
        note: None,
        outcome: AuditOutcome::Done,
        status: None,
    }
}

impl AuditLog {
    /// Its task ends when the last clone is dropped.
    pub fn start(catalog: Catalog) -> Self {
        let (queue, entries) = mpsc::channel(QUEUE_ENTRIES);
        tokio::spawn(write_all(catalog.clone(), entries));
        Self { catalog, queue }
    }

    /// Returns once the entry is on disk. What it tells of cannot be undone, so an entry that the
    /// catalog refuses goes to the server's log instead.
    pub async fn record(&self, entry: AuditEntry) {
        let (sender, dealt_with) = oneshot::channel();
        match self.queue.send((entry, sender)).await {
            Ok(()) => drop(dealt_with.await),
            Err(unsent) => log_instead(&unsent.0.0, &"its writer has stopped"),
        }
    }

    /// For a caller that cannot wait.
    pub fn record_soon(&self, entry: AuditEntry) {
        if let Err(unsent) = self.queue.try_send((entry, oneshot::channel().0)) {
            log_instead(&unsent.into_inner().0, &"its queue is full");
        }
    }

    /// A page past the end is the last.
    pub async fn page(&self, filter: &AuditFilter) -> Result<AuditPage, AuditError> {
        let pool = self.catalog.pool();
        let (condition, texts) = condition(filter);
        let select = |columns: &str, rest: &str| {
            let sql = format!("SELECT {columns} FROM audit_log WHERE {condition} {rest}");
            let query = sqlx::query(AssertSqlSafe(sql))
                .bind(filter.since.map_or(i64::MIN, |at| at.timestamp_micros()))
                .bind(filter.until.map_or(i64::MAX, |at| at.timestamp_micros()));
            (texts.iter().cloned()).fold(query, |query, text| query.bind(text))
        };
        let total: i64 = select("count(*)", "").fetch_one(pool).await?.try_get(0)?;
        let size = i64::from(ENTRIES_PER_PAGE);
        let pages_before = i64::from(filter.page.unwrap_or(1).saturating_sub(1));
        let offset = pages_before.min((total - 1) / size) * size;
        let order = format!("ORDER BY at_us DESC LIMIT {size} OFFSET {offset}");
        let rows = select("*", &order).fetch_all(pool).await?;
        let distinct = |sql: &'static str| sqlx::query_scalar(sql).fetch_all(pool);
        Ok(AuditPage {
            entries: rows.iter().map(entry_from).collect::<Result<_, _>>()?,
            total: total as u64,
            actors: distinct("SELECT DISTINCT actor FROM audit_log ORDER BY actor").await?,
            areas: distinct("SELECT DISTINCT area FROM audit_log ORDER BY area").await?,
        })
    }
}

/// SQL whose first two values are the range of times, and the rest of its values. It names only
/// the fields in use, so that the database can choose an index.
fn condition(filter: &AuditFilter) -> (String, Vec<String>) {
    let pattern = match filter.q.trim().to_lowercase() {
        text if text.is_empty() => text,
        text => {
            let escaped = text.replace('!', "!!").replace('%', "!%");
            format!("%{}%", escaped.replace('_', "!_"))
        }
    };
    let outcome = filter.outcome.map_or("", AuditOutcome::as_str);
    let tests = [
        ("actor = $", &*filter.actor),
        ("area = $", &filter.area),
        ("outcome = $", outcome),
        ("words LIKE $ ESCAPE '!'", &pattern),
    ];
    let (mut sql, mut texts) = ("at_us >= $1 AND at_us < $2".to_owned(), Vec::new());
    for (test, text) in tests.into_iter().filter(|(_, text)| !text.is_empty()) {
        texts.push(one_line(text));
        sql += " AND ";
        sql += &test.replace('$', &format!("${}", texts.len() + 2));
    }
    (sql, texts)
}

async fn write_all(catalog: Catalog, mut queue: mpsc::Receiver<Queued>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, QUEUE_ENTRIES).await > 0 {
        if let Err(error) = catalog.in_time(write(&catalog, &batch)).await {
            for (entry, _) in &batch {
                log_instead(entry, &error);
            }
        }
        batch.clear();
    }
}

async fn write(catalog: &Catalog, batch: &[Queued]) -> sqlx::Result<()> {
    let mut transaction = catalog.begin().await?;
    for (entry, _) in batch {
        let request = entry.request.as_deref().map(one_line);
        let note = entry.note.as_deref().map(one_line);
        let spaced = Some(entry.action.replace('_', " "));
        let searched = [&spaced, &request, &note, &entry.token, &entry.address];
        let words = (searched.into_iter().flatten())
            .fold(entry.action.clone(), |all, more| all + "\n" + more);
        sqlx::query(
            "INSERT INTO audit_log
             (at_us, actor, token, address, area, action, request, note, outcome, status, words)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        )
        .bind(entry.time.timestamp_micros())
        .bind(&entry.actor)
        .bind(entry.token.clone())
        .bind(entry.address.clone())
        .bind(&entry.area)
        .bind(&entry.action)
        .bind(request)
        .bind(note)
        .bind(entry.outcome.as_str())
        .bind(entry.status.map(i64::from))
        .bind(words.to_lowercase())
        .execute(&mut *transaction)
        .await?;
    }
    transaction.commit().await
}

fn log_instead(entry: &AuditEntry, cause: &dyn std::fmt::Display) {
    tracing::error!(%cause, ?entry, "the audit log could not take an entry");
}

/// Notes quote what users typed, and PostgreSQL refuses a NUL.
fn one_line(text: &str) -> String {
    let chars = text.chars().take(MAX_TEXT_CHARS);
    chars
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}

fn entry_from(row: &AnyRow) -> sqlx::Result<AuditEntry> {
    let name: String = row.try_get("outcome")?;
    let outcome = (AuditOutcome::ALL.into_iter()).find(|outcome| outcome.as_str() == name);
    let status: Option<i64> = row.try_get("status")?;
    Ok(AuditEntry {
        time: DateTime::from_timestamp_micros(row.try_get("at_us")?).unwrap_or_default(),
        actor: row.try_get("actor")?,
        token: row.try_get("token")?,
        address: row.try_get("address")?,
        area: row.try_get("area")?,
        action: row.try_get("action")?,
        request: row.try_get("request")?,
        note: row.try_get("note")?,
        outcome: outcome.ok_or_else(|| sqlx::Error::Decode(format!("outcome {name:?}").into()))?,
        status: status.and_then(|status| status.try_into().ok()),
    })
}
