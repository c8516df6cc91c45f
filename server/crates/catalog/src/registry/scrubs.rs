//! The scrub's schedule, how far it has come, and what it found.

use chrono::{DateTime, TimeDelta};
use model::storage::{ScrubCounts, ScrubSettings};
use sqlx::{AnyConnection, Result, any::AnyRow};
use store::{Key, ScrubRecord, Scrubs, Tally};

use crate::{columns::Columns, now, packs};

const SETTINGS: &str = "scrub";
/// The schedule counts from this time: the first start, and then each scrub's end.
const SINCE: &str = "scrubbed_ms";

pub async fn read(connection: &mut AnyConnection) -> Result<Scrubs> {
    let query = sqlx::query("SELECT * FROM scrubs ORDER BY id").try_map(record);
    let all = query.fetch_all(&mut *connection).await?.into_iter();
    let (mut ended, mut running): (Vec<_>, Vec<_>) = all.partition(|it| it.ended_at.is_some());
    let settings = setting(connection, SETTINGS).await?;
    let settings = settings.map(|json| serde_json::from_str::<ScrubSettings>(&json));
    let settings = settings.transpose().map_err(sqlx::Error::decode)?;
    let settings = settings.unwrap_or_default();
    let since = setting(connection, SINCE).await?;
    let since = since.and_then(|ms| DateTime::from_timestamp_millis(ms.parse().ok()?));
    let next_at = since.filter(|_| settings.every_days > 0 && running.is_empty());
    let next_at = next_at.map(|since| since + TimeDelta::days(settings.every_days.into()));
    Ok(Scrubs {
        settings,
        running: running.pop(),
        last: ended.pop(),
        next_at,
        is_due: next_at.is_some_and(|time| time <= now()),
        waited: since
            .and_then(|it| (now() - it).to_std().ok())
            .unwrap_or_default(),
    })
}

pub async fn set(transaction: &mut AnyConnection, settings: ScrubSettings) -> Result<()> {
    let json = serde_json::to_string(&settings).map_err(|e| sqlx::Error::Encode(e.into()))?;
    put_setting(transaction, SETTINGS, json).await
}

pub async fn start(transaction: &mut AnyConnection) -> Result<()> {
    let id = packs::advance(transaction, "scrub", 1).await?;
    stop(transaction).await?;
    sqlx::query(
        "INSERT INTO scrubs (id, started_ms, total_objects, total_bytes)
         SELECT $1, $2, count(*), CAST(coalesce(sum(size_bytes), 0) AS BIGINT)
         FROM objects WHERE state = 'live'",
    )
    .bind(id)
    .bind(now().timestamp_millis())
    .execute(transaction)
    .await
    .map(drop)
}

pub async fn stop(transaction: &mut AnyConnection) -> Result<()> {
    let stop = sqlx::query("DELETE FROM scrubs WHERE ended_ms IS NULL");
    if stop.execute(&mut *transaction).await?.rows_affected() > 0 {
        put_setting(transaction, SINCE, now().timestamp_millis().to_string()).await?;
    }
    Ok(())
}

pub async fn save(
    transaction: &mut AnyConnection,
    scrub: &ScrubRecord,
    has_ended: bool,
) -> Result<bool> {
    let now_ms = now().timestamp_millis();
    let saved = sqlx::query(
        "UPDATE scrubs SET
             ended_ms = $1, at_group = $2, after_key = $3, checked = $4, repaired = $5, lost = $6,
             skipped = $7, done_objects = $8, done_bytes = $9
         WHERE id = $10 AND ended_ms IS NULL",
    )
    .bind(has_ended.then_some(now_ms))
    .bind(&scrub.group)
    .bind(scrub.after.as_ref().map(Key::to_string))
    .bind(scrub.counts.checked as i64)
    .bind(scrub.counts.repaired as i64)
    .bind(scrub.counts.lost as i64)
    .bind(scrub.counts.skipped as i64)
    .bind(scrub.done.objects as i64)
    .bind(scrub.done.bytes as i64)
    .bind(scrub.id)
    .execute(&mut *transaction)
    .await?;
    let was_running = saved.rows_affected() == 1;
    if was_running && has_ended {
        let older = sqlx::query("DELETE FROM scrubs WHERE id < $1").bind(scrub.id);
        older.execute(&mut *transaction).await?;
        put_setting(transaction, SINCE, now_ms.to_string()).await?;
    }
    Ok(was_running)
}

fn record(row: AnyRow) -> Result<ScrubRecord> {
    let tally = |objects, bytes| -> Result<_> {
        let (objects, bytes) = (row.number(objects)?, row.number(bytes)?);
        Ok(Tally { objects, bytes })
    };
    Ok(ScrubRecord {
        id: row.number("id")?,
        started_at: row.time("started_ms")?,
        ended_at: row.optional_time("ended_ms")?,
        group: row.parsed("at_group")?,
        after: row.optional("after_key")?,
        counts: ScrubCounts {
            checked: row.number("checked")?,
            repaired: row.number("repaired")?,
            lost: row.number("lost")?,
            skipped: row.number("skipped")?,
        },
        done: tally("done_objects", "done_bytes")?,
        total: tally("total_objects", "total_bytes")?,
    })
}

async fn setting(connection: &mut AnyConnection, name: &str) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT value FROM settings WHERE name = $1");
    query.bind(name).fetch_optional(connection).await
}

async fn put_setting(transaction: &mut AnyConnection, name: &str, value: String) -> Result<()> {
    let put = sqlx::query(
        "INSERT INTO settings (name, value) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET value = excluded.value",
    );
    let put = put.bind(name).bind(value);
    put.execute(transaction).await.map(drop)
}
