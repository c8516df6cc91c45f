//! Alerts: one row for each episode.

use std::collections::BTreeMap;

use model::alert::{ALERTS_PER_PAGE, Alert, AlertFilter, AlertState, Alerts};
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};

use crate::{
    Catalog, Error,
    batch::{Batch, text},
    columns::Columns,
    deliveries, now,
};

/// A burst must not keep other writers waiting for SQLite's one lock.
const CHANGES_PER_TRANSACTION: usize = 1_000;

#[derive(Clone, Debug)]
pub enum AlertChange {
    Raised {
        alert: Box<Alert>,
        webhook: Option<String>,
    },
    Cleared {
        id: String,
        time_ms: i64,
    },
}

impl AlertChange {
    pub fn id(&self) -> &str {
        match self {
            Self::Raised { alert, .. } => &alert.id,
            Self::Cleared { id, .. } => id,
        }
    }
}

impl Catalog {
    /// Records what one log object did to alerts, and queues their webhook calls. The site counts
    /// as alerted through `position` once all is recorded, and until then this can be repeated.
    pub async fn record_alerts(
        &self,
        site: &str,
        position: i64,
        changes: &[AlertChange],
    ) -> Result<(), Error> {
        let mut left = changes.len();
        for changes in changes.chunks(CHANGES_PER_TRANSACTION) {
            let mut transaction = self.begin().await?;
            record(&mut transaction, changes).await?;
            left -= changes.len();
            if left == 0 {
                sqlx::query("UPDATE sites SET alerted = $2 WHERE id = $1")
                    .bind(site)
                    .bind(position)
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }

    /// One page, newest first.
    pub async fn alerts(&self, filter: &AlertFilter) -> Result<Alerts, Error> {
        let mut conditions = String::from(match filter.state {
            AlertState::Open => "cleared_ms IS NULL",
            AlertState::Unacknowledged => "acknowledged_ms IS NULL",
            AlertState::Cleared => "cleared_ms IS NOT NULL",
            AlertState::All => "1 = 1",
        });
        let mut values = Vec::new();
        for (column, value) in [
            ("site", filter.site.clone()),
            ("rule_id", filter.rule.clone()),
            ("epc", filter.epc.as_ref().map(ToString::to_string)),
        ] {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                values.push(value);
                conditions += &format!(" AND {column} = ${}", values.len());
            }
        }
        let query = |sql: String| values.iter().fold(sqlx::query(AssertSqlSafe(sql)), text);
        let count = query(format!(
            "SELECT count(*) AS total FROM alerts WHERE {conditions}"
        ));
        let total: u64 = count.fetch_one(&self.pool).await?.number("total")?;
        let size = u64::from(ALERTS_PER_PAGE);
        let pages_before = u64::from(filter.page.unwrap_or(1).saturating_sub(1));
        let skipped = pages_before.min(total.saturating_sub(1) / size) * size;
        let page = query(format!(
            "SELECT * FROM alerts WHERE {conditions}
             ORDER BY raised_ms DESC, id DESC LIMIT {ALERTS_PER_PAGE} OFFSET {skipped}"
        ));
        let page = page.try_map(|row| alert(&row));
        Ok(Alerts {
            alerts: page.fetch_all(&self.pool).await?,
            total,
        })
    }

    /// A page of a site's open alerts: those that nobody has acknowledged first, then the newest.
    pub async fn pressing_alerts(&self, site: &str) -> Result<Vec<Alert>, Error> {
        let query = sqlx::query(
            "SELECT * FROM alerts WHERE site = $1 AND cleared_ms IS NULL
             ORDER BY acknowledged_ms IS NOT NULL, raised_ms DESC, id DESC LIMIT $2",
        )
        .bind(site)
        .bind(i64::from(ALERTS_PER_PAGE))
        .try_map(|row| alert(&row));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Those that exist, oldest first.
    pub async fn alerts_by_id(&self, ids: &[String]) -> Result<Vec<Alert>, Error> {
        let rows = Batch::list("SELECT * FROM alerts WHERE id IN ({})")
            .fetch(&mut *self.pool.acquire().await?, ids, text)
            .await?;
        let mut alerts = rows.iter().map(alert).collect::<Result<Vec<_>, _>>()?;
        alerts.sort_by(|a, b| (a.raised_at, &a.id).cmp(&(b.raised_at, &b.id)));
        Ok(alerts)
    }

    /// Up to `limit` alerts, in order of id.
    pub async fn alerts_after(&self, id: &str, limit: u32) -> Result<Vec<Alert>, Error> {
        let query = sqlx::query("SELECT * FROM alerts WHERE id > $1 ORDER BY id LIMIT $2")
            .bind(id)
            .bind(i64::from(limit))
            .try_map(|row| alert(&row));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// How many of a site's alerts are open in each zone, and in none.
    pub async fn open_alerts(&self, site: &str) -> Result<Vec<(Option<String>, u64)>, Error> {
        let query = sqlx::query(
            "SELECT zone, count(*) AS total FROM alerts
             WHERE site = $1 AND cleared_ms IS NULL GROUP BY zone",
        )
        .bind(site)
        .try_map(|row: AnyRow| Ok((row.try_get("zone")?, row.number("total")?)));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// An alert that is acknowledged already stays as it is.
    pub async fn acknowledge(
        &self,
        ids: &[String],
        by: &str,
        note: Option<&str>,
    ) -> Result<(), Error> {
        let now_ms = now().timestamp_millis();
        let mut transaction = self.begin().await?;
        for id in ids {
            sqlx::query(
                "UPDATE alerts SET acknowledged_ms = $2, acknowledged_by = $3, note = $4
                 WHERE id = $1 AND acknowledged_ms IS NULL",
            )
            .bind(id)
            .bind(now_ms)
            .bind(by)
            .bind(note)
            .execute(&mut *transaction)
            .await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Only an alert's last change says whether it is open. A rule that is deleted and made again can
/// raise the same episode twice. A clearing may be dated back, but not to before its raising.
async fn record(transaction: &mut AnyConnection, changes: &[AlertChange]) -> sqlx::Result<()> {
    let (mut raised, mut cleared_ms) = (Vec::new(), BTreeMap::new());
    for change in changes {
        match change {
            AlertChange::Raised { alert, webhook } => {
                raised.push((&**alert, webhook));
                cleared_ms.insert(change.id(), None)
            }
            AlertChange::Cleared { id, time_ms } => cleared_ms.insert(id, Some(*time_ms)),
        };
    }
    insert(transaction, &raised).await?;
    let ends: Vec<_> = cleared_ms.into_iter().collect();
    Batch::rows(
        "WITH ends (alert_id, time_ms) AS (VALUES {})
         UPDATE alerts
         SET cleared_ms = CASE WHEN time_ms < raised_ms THEN raised_ms ELSE time_ms END FROM ends
         WHERE id = alert_id AND (time_ms IS NOT NULL OR cleared_ms IS NOT NULL)",
        2,
    )
    .execute(transaction, &ends, |statement, &(id, time_ms)| {
        statement.bind(id).bind(time_ms)
    })
    .await?;

    let called = raised.iter().filter(|(_, webhook)| webhook.is_some());
    let raised: Vec<_> = called.map(|(alert, _)| alert.id.as_str()).collect();
    let cleared = ends
        .iter()
        .filter_map(|&(id, time_ms)| time_ms.and(Some(id)));
    deliveries::queue(transaction, &raised, &cleared.collect::<Vec<_>>()).await
}

pub(crate) async fn insert(
    transaction: &mut AnyConnection,
    alerts: &[(&Alert, &Option<String>)],
) -> sqlx::Result<usize> {
    Batch::rows(
        "INSERT INTO alerts (id, rule_id, rule_name, site, zone, epc, reader, metric, product,
             webhook, started_ms, raised_ms)
         VALUES {} ON CONFLICT DO NOTHING",
        12,
    )
    .execute(transaction, alerts, |statement, (alert, webhook)| {
        statement
            .bind(&alert.id)
            .bind(&alert.rule)
            .bind(&alert.rule_name)
            .bind(&alert.site)
            .bind(alert.zone.as_deref())
            .bind(alert.epc.as_ref().map(ToString::to_string))
            .bind(alert.reader.as_deref())
            .bind(alert.metric.as_deref())
            .bind(alert.product.as_deref())
            .bind(webhook.as_deref())
            .bind(alert.started_at.timestamp_millis())
            .bind(alert.raised_at.timestamp_millis())
    })
    .await
}

pub(crate) fn alert(row: &AnyRow) -> sqlx::Result<Alert> {
    Ok(Alert {
        id: row.parsed("id")?,
        rule: row.parsed("rule_id")?,
        rule_name: row.parsed("rule_name")?,
        site: row.parsed("site")?,
        zone: row.optional("zone")?,
        epc: row.optional("epc")?,
        reader: row.optional("reader")?,
        metric: row.optional("metric")?,
        product: row.optional("product")?,
        started_at: row.time("started_ms")?,
        raised_at: row.time("raised_ms")?,
        acknowledged_at: row.optional_time("acknowledged_ms")?,
        acknowledged_by: row.optional("acknowledged_by")?,
        note: row.optional("note")?,
        cleared_at: row.optional_time("cleared_ms")?,
        delivery_error: row.optional("delivery_error")?,
    })
}
