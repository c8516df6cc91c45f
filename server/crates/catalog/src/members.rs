//! The store's record of its members and their queues of repairs.

use std::sync::Arc;

use async_trait::async_trait;
use sqlx::any::AnyRow;
use store::{Counts, Key, MemberId, MemberRecord, Registry, RegistryError};

use crate::{Catalog, Error, batch::Batch, columns::Columns};

#[async_trait]
impl Registry for Catalog {
    async fn library_id(&self, proposal: &str) -> Result<String, RegistryError> {
        sqlx::query(
            "INSERT INTO settings (name, value) VALUES ('library', $1) ON CONFLICT DO NOTHING",
        )
        .bind(proposal)
        .execute(&self.pool)
        .await
        .map_err(failed)?;
        sqlx::query_scalar("SELECT value FROM settings WHERE name = 'library'")
            .fetch_one(&self.pool)
            .await
            .map_err(failed)
    }

    async fn members(&self) -> Result<Vec<MemberRecord>, RegistryError> {
        sqlx::query("SELECT id, group_name, location FROM members ORDER BY id")
            .try_map(|row: AnyRow| {
                Ok(MemberRecord {
                    id: MemberId(row.number("id")?),
                    group: row.parsed("group_name")?,
                    location: row.parsed("location")?,
                })
            })
            .fetch_all(&self.pool)
            .await
            .map_err(failed)
    }

    async fn add_group(&self, name: &str, members: &[MemberRecord]) -> Result<(), RegistryError> {
        let mut transaction = self.begin().await.map_err(failed)?;
        let added =
            sqlx::query("INSERT INTO storage_groups (name) VALUES ($1) ON CONFLICT DO NOTHING")
                .bind(name)
                .execute(&mut *transaction)
                .await
                .map_err(failed)?;
        if added.rows_affected() == 1 {
            Batch::rows(
                "INSERT INTO members (id, group_name, location) VALUES {}",
                3,
            )
            .execute(&mut transaction, members, |statement, member| {
                statement
                    .bind(member.id.0)
                    .bind(name)
                    .bind(&member.location)
            })
            .await
            .map_err(failed)?;
        }
        transaction.commit().await.map_err(failed)
    }

    async fn note_missing(&self, member: MemberId, key: &Key) -> Result<(), RegistryError> {
        let insert = sqlx::query(
            "INSERT INTO missing_copies (member_id, object_key)
             SELECT $1, object_key FROM objects WHERE object_key = $2 AND state = 'live'
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(member.0).bind(key.as_str());
        insert.execute(&self.pool).await.map(drop).map_err(failed)
    }

    async fn missing(
        &self,
        member: MemberId,
        after: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Key>, RegistryError> {
        sqlx::query(
            "SELECT object_key FROM missing_copies WHERE member_id = $1 AND object_key > $2
             ORDER BY object_key LIMIT $3",
        )
        .bind(member.0)
        .bind(after.map_or("", Key::as_str))
        .bind(i64::from(limit))
        .try_map(|row: AnyRow| row.parsed("object_key"))
        .fetch_all(&self.pool)
        .await
        .map_err(failed)
    }

    async fn clear_missing(&self, member: MemberId, keys: &[Key]) -> Result<(), RegistryError> {
        let mut transaction = self.begin().await.map_err(failed)?;
        for key in keys {
            sqlx::query("DELETE FROM missing_copies WHERE member_id = $1 AND object_key = $2")
                .bind(member.0)
                .bind(key.as_str())
                .execute(&mut *transaction)
                .await
                .map_err(failed)?;
        }
        transaction.commit().await.map_err(failed)
    }

    async fn counts(&self, member: MemberId) -> Result<Counts, RegistryError> {
        sqlx::query(
            "SELECT
                 (SELECT count(*) FROM objects
                  WHERE state = 'live' AND group_name = members.group_name) AS live,
                 (SELECT count(*) FROM missing_copies WHERE member_id = members.id) AS missing
             FROM members WHERE id = $1",
        )
        .bind(member.0)
        .try_map(|row: AnyRow| {
            let missing = row.number("missing")?;
            let objects = row.number::<u64>("live")?.saturating_sub(missing);
            Ok(Counts { objects, missing })
        })
        .fetch_one(&self.pool)
        .await
        .map_err(failed)
    }
}

fn failed(error: sqlx::Error) -> RegistryError {
    Arc::new(Error::Database(error))
}
