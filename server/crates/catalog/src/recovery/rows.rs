//! The rows that say what recovered objects hold. The objects are kept first.

use std::ops::Range;

use model::alert::Alert;
use store::Key;

use super::{Recovery, RecoveryError};
use crate::{FamilyRow, NewRevision, PartRow, Transcript, alerts, batch::Batch, commit};

#[derive(Debug)]
pub struct FoundPack {
    pub key: Key,
    /// The object that holds it, and where in that.
    pub object: Key,
    pub range: Range<u64>,
    pub records: u32,
    pub json_bytes: u64,
    pub set_aside: Vec<i64>,
    pub revisions: Vec<NewRevision>,
}

#[derive(Debug)]
pub struct FoundSite {
    pub id: String,
    /// As JSON.
    pub definition: String,
    pub checkpoint: Option<Key>,
    /// The log after the checkpoint.
    pub log: Vec<Key>,
    pub parts: Vec<PartRow>,
}

impl Recovery {
    /// `packs` take the commit numbers from 1, in their order.
    pub async fn add_library(
        &self,
        families: &[FamilyRow],
        packs: &[FoundPack],
    ) -> Result<(), RecoveryError> {
        let mut transaction = self.catalog.begin().await?;
        commit::add_collections(&mut transaction, families).await?;
        commit::put_families(&mut transaction, packs.len() as i64, families).await?;
        for (number, pack) in (1_i64..).zip(packs) {
            sqlx::query(
                "INSERT INTO packs (commit_number, pack_key, object_key, start_byte, end_byte,
                     records, json_bytes, set_aside)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            )
            .bind(number)
            .bind(pack.key.as_str())
            .bind(pack.object.as_str())
            .bind(pack.range.start as i64)
            .bind(pack.range.end as i64)
            .bind(i64::from(pack.records))
            .bind(pack.json_bytes as i64)
            .bind(serde_json::Value::from(&pack.set_aside[..]).to_string())
            .execute(&mut *transaction)
            .await?;
            commit::add_revisions(&mut transaction, number, &pack.revisions).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Its rows and alerts count as stored up to its checkpoint. Replay makes the rest again.
    pub async fn add_site(&self, site: &FoundSite) -> Result<(), RecoveryError> {
        let mut transaction = self.catalog.begin().await?;
        sqlx::query(
            "INSERT INTO sites (id, definition, alerted, archived, checkpointed, checkpoint_key)
             VALUES ($1, $2, $3, $3, $3, $4)",
        )
        .bind(&site.id)
        .bind(&site.definition)
        .bind(site.checkpoint.as_ref().map_or(0, Key::number))
        .bind(site.checkpoint.as_ref().map(Key::to_string))
        .execute(&mut *transaction)
        .await?;
        Batch::rows(
            "INSERT INTO log_objects (site, log_position, object_key) VALUES {}",
            3,
        )
        .execute(&mut transaction, &site.log, |statement, key| {
            statement
                .bind(&site.id)
                .bind(key.number())
                .bind(key.as_str())
        })
        .await?;
        for part in &site.parts {
            part.add(&mut transaction, &site.id).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn add_item_lists(&self, keys: &[Key]) -> Result<(), RecoveryError> {
        let mut connection = self.catalog.pool.acquire().await?;
        Batch::rows(
            "INSERT INTO item_lists (list_number, object_key) VALUES {}",
            2,
        )
        .execute(&mut connection, keys, |statement, key| {
            statement.bind(key.number()).bind(key.as_str())
        })
        .await?;
        Ok(())
    }

    pub async fn add_transcript(&self, transcript: &Transcript) -> Result<(), RecoveryError> {
        let mut connection = self.catalog.pool.acquire().await?;
        Ok(transcript.put(&mut connection).await?)
    }

    /// Makes `open` a site's only open alerts. Any other, from a backup, had cleared by `time_ms`.
    pub async fn set_open_alerts(
        &self,
        site: &str,
        time_ms: i64,
        open: &[(Alert, Option<String>)],
    ) -> Result<(), RecoveryError> {
        let mut transaction = self.catalog.begin().await?;
        sqlx::query(
            "UPDATE alerts SET cleared_ms = CASE WHEN $2 < raised_ms THEN raised_ms ELSE $2 END
             WHERE site = $1 AND cleared_ms IS NULL",
        )
        .bind(site)
        .bind(time_ms)
        .execute(&mut *transaction)
        .await?;
        let rows: Vec<_> = open.iter().map(|(alert, hook)| (alert, hook)).collect();
        alerts::insert(&mut transaction, &rows).await?;
        for (alert, _) in open {
            sqlx::query(
                "UPDATE alerts SET cleared_ms = NULL,
                     acknowledged_ms = coalesce(acknowledged_ms, $2),
                     acknowledged_by = coalesce(acknowledged_by, $3),
                     note = coalesce(note, $4)
                 WHERE id = $1",
            )
            .bind(&alert.id)
            .bind(alert.acknowledged_at.map(|time| time.timestamp_millis()))
            .bind(alert.acknowledged_by.as_deref())
            .bind(alert.note.as_deref())
            .execute(&mut *transaction)
            .await?;
        }
        Ok(transaction.commit().await?)
    }
}
