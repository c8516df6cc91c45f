//! Leases, so that one node at a time runs each duty.

use std::time::Duration;

use sqlx::AnyConnection;

use crate::{Catalog, Error, milliseconds, now};

/// The right to run a duty until its term ends.
#[derive(Debug)]
pub struct Lease {
    duty: String,
    fence: i64,
}

impl Catalog {
    /// Takes or renews the lease on `duty`. Gives `None` while another holder has it.
    pub async fn lease(
        &self,
        duty: &str,
        holder: &str,
        term: Duration,
    ) -> Result<Option<Lease>, Error> {
        let now_ms = now().timestamp_millis();
        let mut transaction = self.begin().await?;
        let fence = sqlx::query_scalar(
            "INSERT INTO leases (duty, holder, fence, expires_ms) VALUES ($1, $2, 1, $3)
             ON CONFLICT (duty) DO UPDATE SET
                 fence = leases.fence + CASE WHEN leases.holder = $2 THEN 0 ELSE 1 END,
                 holder = $2,
                 expires_ms = $3
             WHERE leases.holder = $2 OR leases.expires_ms <= $4
             RETURNING fence",
        )
        .bind(duty)
        .bind(holder)
        .bind(now_ms + milliseconds(term))
        .bind(now_ms)
        .fetch_optional(&mut *transaction)
        .await?;
        transaction.commit().await?;
        let duty = duty.to_owned();
        Ok(fence.map(|fence| Lease { duty, fence }))
    }

    /// Ends the term early. A lease that has changed hands is left alone.
    pub async fn release(&self, lease: Lease) -> Result<(), Error> {
        sqlx::query("UPDATE leases SET expires_ms = 0 WHERE duty = $1 AND fence = $2")
            .bind(lease.duty)
            .bind(lease.fence)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

impl Lease {
    /// Fails unless the lease still stands. The update locks its row, so that it cannot change
    /// hands before the transaction ends.
    pub(crate) async fn check(&self, transaction: &mut AnyConnection) -> Result<(), Error> {
        let held = sqlx::query(
            "UPDATE leases SET fence = fence WHERE duty = $1 AND fence = $2 AND expires_ms > $3",
        )
        .bind(&self.duty)
        .bind(self.fence)
        .bind(now().timestamp_millis())
        .execute(transaction)
        .await?;
        match held.rows_affected() {
            0 => Err(Error::LeaseLost(self.duty.clone())),
            _ => Ok(()),
        }
    }
}
