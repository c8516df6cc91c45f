//! Leases, so that one node at a time runs each duty.
//!
//! A term only says when another node may take over. What keeps the last holder from doing harm is
//! the fence: a number that each of its transactions checks, and that a takeover changes.

use std::time::Duration;

use sqlx::AnyConnection;

use crate::{Catalog, Error, milliseconds, open::is_sqlite};

/// The right to run a duty, until it is released or taken over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    pub duty: String,
    pub holder: String,
    pub(crate) fence: i64,
}

impl Catalog {
    /// Takes or renews the lease on `duty`. Gives `None` while another holder has it.
    pub async fn lease(
        &self,
        duty: &str,
        holder: &str,
        term: Duration,
    ) -> Result<Option<Lease>, Error> {
        let now_ms = self.clock_ms().await?;
        let mut transaction = self.begin().await?;
        // Unlike an update, a deletion waits for the transactions that have passed the fence.
        let ended = sqlx::query_scalar(
            "DELETE FROM leases WHERE duty = $1 AND expires_ms <= $2 RETURNING fence",
        );
        let ended = ended.bind(duty).bind(now_ms);
        let last: Option<i64> = ended.fetch_optional(&mut *transaction).await?;
        let fence = sqlx::query_scalar(
            "INSERT INTO leases (duty, holder, fence, expires_ms) VALUES ($1, $2, $3, $4)
             ON CONFLICT (duty) DO UPDATE SET expires_ms = $4 WHERE leases.holder = $2
             RETURNING fence",
        )
        .bind(duty)
        .bind(holder)
        .bind(last.unwrap_or(0) + 1)
        .bind(now_ms + milliseconds(term))
        .fetch_optional(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(fence.map(|fence| Lease {
            duty: duty.to_owned(),
            holder: holder.to_owned(),
            fence,
        }))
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

    /// The same catalog, which begins no write once the lease is lost.
    pub fn under(&self, lease: &Lease) -> Self {
        Self {
            fence: Some(lease.clone().into()),
            ..self.clone()
        }
    }
}

impl Lease {
    /// Fails unless the lease still stands.
    pub(crate) async fn check(&self, transaction: &mut AnyConnection) -> Result<(), Error> {
        match self.stands(transaction).await? {
            true => Ok(()),
            false => Err(Error::LeaseLost(self.duty.clone())),
        }
    }

    /// It then cannot change hands before the transaction ends, but can be renewed.
    pub(crate) async fn stands(&self, transaction: &mut AnyConnection) -> sqlx::Result<bool> {
        let query = sqlx::query(match is_sqlite(transaction) {
            true => "SELECT 1 FROM leases WHERE duty = $1 AND fence = $2 AND expires_ms > 0",
            false => {
                "SELECT 1 FROM leases WHERE duty = $1 AND fence = $2 AND expires_ms > 0 FOR KEY SHARE"
            }
        });
        let query = query.bind(&self.duty).bind(self.fence);
        Ok(query.fetch_optional(transaction).await?.is_some())
    }
}
