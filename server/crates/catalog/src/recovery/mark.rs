//! The mark that a recovery is under way, and the tables that one fills.

use sqlx::AnyConnection;

use super::RecoveryError;
use crate::{
    Catalog, Error,
    schema::{self, Table},
};

/// Storage gives these back, or they mean nothing to another catalog. A backup has all the others.
const REBUILT: &[&str] = &[
    "collections",
    "families",
    "item_lists",
    "leases",
    "list_state",
    "log_objects",
    "member_generations",
    "members",
    "missing_copies",
    "nodes",
    "objects",
    "owed_lists",
    "packs",
    "parts",
    "revisions",
    "rules",
    "scrubs",
    "sites",
    "storage_groups",
    "tag_lists",
    "transcripts",
];

pub fn is_rebuilt(table: &Table) -> bool {
    REBUILT.contains(&table.name.as_str()) || table.parents.contains("members")
}

pub async fn is_under_way(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let mark = sqlx::query("SELECT 1 FROM settings WHERE name = 'recovering'");
    Ok(mark.fetch_optional(connection).await?.is_some())
}

impl Catalog {
    /// Whether a recovery has begun and not ended. No server may use such a catalog.
    pub async fn is_recovering(&self) -> Result<bool, Error> {
        Ok(is_under_way(&mut *self.pool.acquire().await?).await?)
    }

    /// The number from which the last recovery let every count go on, or 0.
    pub async fn recovered_floor(&self) -> Result<i64, Error> {
        let query = sqlx::query_scalar("SELECT value FROM counters WHERE name = 'recovered'");
        Ok(query.fetch_one(&self.pool).await?)
    }

    /// Marks a catalog that has no members yet, and undoes a recovery that was cut short.
    pub async fn begin_recovery(&self) -> Result<(), RecoveryError> {
        let mut transaction = self.begin().await?;
        let member = sqlx::query("SELECT 1 FROM members LIMIT 1");
        if member.fetch_optional(&mut *transaction).await?.is_some()
            && !is_under_way(&mut transaction).await?
        {
            return Err(RecoveryError::NotEmpty);
        }
        schema::empty(&mut transaction, is_rebuilt).await?;
        for sql in [
            "DELETE FROM settings WHERE name IN ('library', 'recovering')",
            "INSERT INTO settings (name, value) VALUES ('recovering', '')",
        ] {
            sqlx::query(sql).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(super) async fn end_recovery(&self, floor: i64) -> sqlx::Result<()> {
        let mut transaction = self.begin().await?;
        let counters = ["sequence", "recovered", "layout"].map(|name| (name, floor));
        // People read and type members' ids, and add fewer than one a second.
        for (name, value) in counters.into_iter().chain([("member", floor / 1_000_000)]) {
            // A backup may have brought a higher count.
            sqlx::query("UPDATE counters SET value = $1 WHERE name = $2 AND value < $1")
                .bind(value)
                .bind(name)
                .execute(&mut *transaction)
                .await?;
        }
        for sql in [
            "UPDATE counters SET value = (SELECT count(*) FROM packs) WHERE name = 'commit'",
            "UPDATE sites SET logged = (SELECT value FROM counters WHERE name = 'recovered')",
            "DELETE FROM settings WHERE name = 'recovering'",
        ] {
            sqlx::query(sql).execute(&mut *transaction).await?;
        }
        transaction.commit().await
    }
}
