//! The servers that this one is paired with, or has invited.

use chrono::{DateTime, Utc};
use sqlx::any::AnyRow;

use crate::{Catalog, Error, columns::Columns, now};

#[derive(Clone, Debug)]
pub struct PeerRow {
    pub id: String,
    pub public_key: String,
    pub url: Option<String>,
    /// As JSON.
    pub sites: String,
    pub last_heard: Option<DateTime<Utc>>,
    pub error: Option<String>,
    pub added_at: DateTime<Utc>,
}

impl Catalog {
    /// The oldest first.
    pub async fn peers(&self) -> Result<Vec<PeerRow>, Error> {
        let query = sqlx::query("SELECT * FROM peers ORDER BY added_ms, id");
        let query = query.try_map(|row: AnyRow| {
            Ok(PeerRow {
                id: row.parsed("id")?,
                public_key: row.parsed("public_key")?,
                url: row.optional("url")?,
                sites: row.parsed("sites")?,
                last_heard: row.optional_time("heard_ms")?,
                error: row.optional("error")?,
                added_at: row.time("added_ms")?,
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// It takes the place of the open invitation with its id. False if that has been taken up.
    pub async fn put_peer(&self, peer: &PeerRow) -> Result<bool, Error> {
        let query = sqlx::query(
            "INSERT INTO peers (id, public_key, url, sites, heard_ms, added_ms)
             VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE
             SET public_key = $2, url = $3, sites = $4, heard_ms = $5, added_ms = $6
             WHERE peers.url IS NULL",
        )
        .bind(&peer.id)
        .bind(&peer.public_key)
        .bind(peer.url.as_deref())
        .bind(&peer.sites)
        .bind(peer.last_heard.map(|at| at.timestamp_millis()))
        .bind(peer.added_at.timestamp_millis());
        Ok(self.write(query).await? > 0)
    }

    pub async fn note_peer_sites(&self, id: &str, sites: &str) -> Result<(), Error> {
        let query = sqlx::query("UPDATE peers SET sites = $2, heard_ms = $3 WHERE id = $1");
        let query = query.bind(id).bind(sites).bind(now().timestamp_millis());
        self.write(query).await?;
        Ok(())
    }

    pub async fn note_peer_error(&self, id: &str, error: Option<&str>) -> Result<(), Error> {
        let query = sqlx::query("UPDATE peers SET error = $2 WHERE id = $1");
        self.write(query.bind(id).bind(error)).await?;
        Ok(())
    }

    /// False if there was none.
    pub async fn delete_peer(&self, id: &str) -> Result<bool, Error> {
        let query = sqlx::query("DELETE FROM peers WHERE id = $1").bind(id);
        Ok(self.write(query).await? > 0)
    }

    /// False if the call has been seen before. Those sent before `oldest_ms` are forgotten.
    pub async fn note_call(
        &self,
        nonce: &str,
        sent_ms: i64,
        oldest_ms: i64,
    ) -> Result<bool, Error> {
        let mut transaction = self.begin().await?;
        let forget = sqlx::query("DELETE FROM peer_calls WHERE sent_ms < $1").bind(oldest_ms);
        forget.execute(&mut *transaction).await?;
        let note = sqlx::query(
            "INSERT INTO peer_calls (nonce, sent_ms) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        );
        let noted = note.bind(nonce).bind(sent_ms).execute(&mut *transaction);
        let is_new = noted.await?.rows_affected() > 0;
        transaction.commit().await?;
        Ok(is_new)
    }
}
