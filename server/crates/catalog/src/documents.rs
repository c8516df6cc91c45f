//! Named JSON that people save: aliases, standards, shared parameter files and schedules.

use model::shared::Document;
use sqlx::{Row, any::AnyRow};

use crate::{Catalog, Error, columns::Columns, now, packs::advance};

pub struct NewDocument<'a> {
    pub kind: &'a str,
    /// What it is known by. It replaces any other of its kind with the same.
    pub key: &'a str,
    pub name: &'a str,
    pub body: &'a str,
    pub entries: u64,
    pub saved_by: &'a str,
    /// The version of the documents that it was checked against, if it must fit in with them.
    pub checked_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DocumentRefusal {
    /// Its kind would have too many, or too many bytes.
    NoRoom,
    /// A document has changed since it was checked.
    Outdated,
}

/// The numbers that rise with each change to the library, and to a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Versions {
    pub commit: i64,
    pub documents: i64,
}

impl Catalog {
    pub async fn versions(&self) -> Result<Versions, Error> {
        let query = sqlx::query_as(
            "SELECT (SELECT value FROM counters WHERE name = 'commit'),
                 (SELECT value FROM counters WHERE name = 'document')",
        );
        let (commit, documents) = query.fetch_one(&self.pool).await?;
        Ok(Versions { commit, documents })
    }

    /// In order of key.
    pub async fn documents(&self, kind: &str) -> Result<Vec<Document>, Error> {
        let query = sqlx::query(
            "SELECT name, entries, saved_by, saved_ms FROM documents WHERE kind = $1
             ORDER BY name_key",
        );
        let query = query.bind(kind).try_map(|row| document(&row));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Each with its body: that of `key`, or with none all of the kind, in order of key.
    pub async fn document_bodies(
        &self,
        kind: &str,
        key: Option<&str>,
    ) -> Result<Vec<(Document, String)>, Error> {
        let query = sqlx::query(
            "SELECT * FROM documents WHERE kind = $1 AND name_key = coalesce($2, name_key)
             ORDER BY name_key",
        );
        let query = query.bind(kind).bind(key.map(str::to_owned));
        let query = query.try_map(|row| Ok((document(&row)?, row.try_get("body")?)));
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn put_document(
        &self,
        new: NewDocument<'_>,
        most: usize,
        most_bytes: usize,
    ) -> Result<Result<(), DocumentRefusal>, Error> {
        let mut transaction = self.begin().await?;
        let version = advance(&mut transaction, "document", 1).await?;
        if new.checked_at.is_some_and(|checked| checked + 1 < version) {
            return Ok(Err(DocumentRefusal::Outdated));
        }
        let others = sqlx::query_as(
            "SELECT count(*), coalesce(sum(octet_length(body)), 0) FROM documents
             WHERE kind = $1 AND name_key <> $2",
        );
        let others = others.bind(new.kind).bind(new.key);
        let (others, bytes): (i64, i64) = others.fetch_one(&mut *transaction).await?;
        if others as usize >= most || bytes as usize + new.body.len() > most_bytes {
            return Ok(Err(DocumentRefusal::NoRoom));
        }
        sqlx::query(
            "INSERT INTO documents (kind, name_key, name, body, entries, saved_by, saved_ms)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (kind, name_key)
             DO UPDATE SET name = $3, body = $4, entries = $5, saved_by = $6, saved_ms = $7",
        )
        .bind(new.kind)
        .bind(new.key)
        .bind(new.name)
        .bind(new.body)
        .bind(new.entries as i64)
        .bind(new.saved_by)
        .bind(now().timestamp_millis())
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(Ok(()))
    }

    /// Gives whether it was there.
    pub async fn delete_document(&self, kind: &str, key: &str) -> Result<bool, Error> {
        let mut transaction = self.begin().await?;
        advance(&mut transaction, "document", 1).await?;
        let delete = sqlx::query("DELETE FROM documents WHERE kind = $1 AND name_key = $2");
        let deleted = delete
            .bind(kind)
            .bind(key)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(deleted.rows_affected() > 0)
    }
}

fn document(row: &AnyRow) -> sqlx::Result<Document> {
    Ok(Document {
        name: row.try_get("name")?,
        entries: row.number("entries")?,
        saved_by: row.try_get("saved_by")?,
        saved_at: row.time("saved_ms")?,
    })
}
