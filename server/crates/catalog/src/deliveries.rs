//! The queue of webhook calls. A call is queued in the transaction that raises or clears its alert.

use std::time::Duration;

use model::alert::Alert;
use sqlx::{AnyConnection, any::AnyRow};

use crate::{
    Catalog, Error, alerts,
    batch::{Batch, text},
    columns::Columns,
    milliseconds, now,
};

const DROPS_PER_TRANSACTION: i64 = 1_000;

#[derive(Clone, Debug)]
pub struct Delivery {
    /// As it stands now.
    pub alert: Alert,
    /// Whether the call tells of its clearing, or of its raising.
    pub clears: bool,
    /// The rule's when the alert was raised.
    pub webhook: String,
    pub attempts: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Attempt {
    pub error: Option<String>,
    /// With none, the call leaves the queue.
    pub retry_after: Option<Duration>,
}

impl Catalog {
    /// The rules that have calls queued.
    pub async fn rules_with_deliveries(&self) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar("SELECT DISTINCT rule_id FROM deliveries");
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Up to `limit` of a rule's calls that are due. A clearing waits for its raising.
    pub async fn due_deliveries(&self, rule: &str, limit: u32) -> Result<Vec<Delivery>, Error> {
        let query = sqlx::query(
            "SELECT alerts.*, clears, attempts FROM deliveries AS due JOIN alerts ON id = alert_id
             WHERE due.rule_id = $1 AND due_ms <= $2 AND NOT EXISTS (
                 SELECT 1 FROM deliveries WHERE alert_id = due.alert_id AND clears < due.clears)
             ORDER BY due_ms, due.raised_ms LIMIT $3",
        )
        .bind(rule)
        .bind(now().timestamp_millis())
        .bind(i64::from(limit))
        .try_map(|row: AnyRow| {
            Ok(Delivery {
                alert: alerts::alert(&row)?,
                clears: row.flag("clears")?,
                webhook: row.parsed("webhook")?,
                attempts: row.number("attempts")?,
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn note_attempts(&self, attempts: &[(Delivery, Attempt)]) -> Result<(), Error> {
        let now_ms = now().timestamp_millis();
        let mut transaction = self.begin().await?;
        for (delivery, attempt) in attempts {
            let (id, clears) = (&delivery.alert.id, i64::from(delivery.clears));
            let query = match attempt.retry_after {
                Some(pause) => sqlx::query(
                    "UPDATE deliveries SET attempts = attempts + 1, due_ms = $1
                     WHERE alert_id = $2 AND clears = $3",
                )
                .bind(now_ms + milliseconds(pause)),
                None => sqlx::query("DELETE FROM deliveries WHERE alert_id = $1 AND clears = $2"),
            };
            let query = query.bind(id).bind(clears);
            query.execute(&mut *transaction).await?;
            if attempt.error != delivery.alert.delivery_error {
                sqlx::query("UPDATE alerts SET delivery_error = $2 WHERE id = $1")
                    .bind(id)
                    .bind(attempt.error.as_deref())
                    .execute(&mut *transaction)
                    .await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// Gives up the calls of a rule's oldest alerts until `most` are left, and shows `why` on each.
    pub async fn trim_deliveries(&self, rule: &str, most: u32, why: &str) -> Result<(), Error> {
        loop {
            let count = sqlx::query_scalar("SELECT count(*) FROM deliveries WHERE rule_id = $1");
            let queued: i64 = count.bind(rule).fetch_one(&self.pool).await?;
            if queued <= most.into() {
                return Ok(());
            }
            let mut transaction = self.begin().await?;
            let alerts: Vec<String> = sqlx::query_scalar(
                "DELETE FROM deliveries WHERE alert_id IN (
                     SELECT alert_id FROM deliveries WHERE rule_id = $1
                     ORDER BY raised_ms, alert_id LIMIT $2)
                 RETURNING alert_id",
            )
            .bind(rule)
            .bind(DROPS_PER_TRANSACTION.min(queued - i64::from(most)))
            .fetch_all(&mut *transaction)
            .await?;
            Batch::list("UPDATE alerts SET delivery_error = $1 WHERE id IN ({})")
                .given_text(why)
                .execute(&mut transaction, &alerts, text)
                .await?;
            transaction.commit().await?;
        }
    }
}

/// For those of these alerts that have a webhook.
pub(crate) async fn queue(
    transaction: &mut AnyConnection,
    raised: &[&str],
    cleared: &[&str],
) -> sqlx::Result<()> {
    let raisings = Batch::list(
        "INSERT INTO deliveries (alert_id, clears, rule_id, raised_ms)
         SELECT id, 0, rule_id, raised_ms FROM alerts WHERE webhook IS NOT NULL AND id IN ({})
         ON CONFLICT DO NOTHING",
    );
    let clearings = Batch::list(
        "INSERT INTO deliveries (alert_id, clears, rule_id, raised_ms)
         SELECT id, 1, rule_id, raised_ms FROM alerts WHERE webhook IS NOT NULL AND id IN ({})
         ON CONFLICT DO NOTHING",
    );
    raisings.execute(transaction, raised, text).await?;
    clearings.execute(transaction, cleared, text).await?;
    Ok(())
}
