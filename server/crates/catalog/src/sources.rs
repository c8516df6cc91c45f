//! The sources that admins have added, and the sheets that librarians have uploaded.

use chrono::{DateTime, Utc};
use sqlx::{Row, any::AnyRow};

use crate::{Catalog, Error, columns::Columns};

/// Has no `Debug`, since its URL holds secrets.
#[derive(Clone)]
pub struct SourceRow {
    pub name: String,
    pub url: String,
    pub added_by: String,
    pub added_at: DateTime<Utc>,
}

/// Tables that every catalog has, and that no other database has all of.
pub const TELLTALE_TABLES: [&str; 4] = ["leases", "ownership", "revisions", "storage_groups"];

impl Catalog {
    /// By name.
    pub async fn sources(&self) -> Result<Vec<SourceRow>, Error> {
        let query = sqlx::query("SELECT * FROM sources ORDER BY name").try_map(|row: AnyRow| {
            Ok(SourceRow {
                name: row.try_get("name")?,
                url: row.try_get("url")?,
                added_by: row.try_get("added_by")?,
                added_at: row.time("added_ms")?,
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// False if the source is new, and there are `most` already.
    pub async fn put_source(&self, source: &SourceRow, most: i64) -> Result<bool, Error> {
        let query = sqlx::query(
            "INSERT INTO sources (name, url, added_by, added_ms) SELECT $1, $2, $3, $4
             WHERE (SELECT count(*) FROM sources WHERE name <> $1) < $5
             ON CONFLICT (name) DO UPDATE SET url = $2, added_by = $3, added_ms = $4",
        )
        .bind(&source.name)
        .bind(&source.url)
        .bind(&source.added_by)
        .bind(source.added_at.timestamp_millis())
        .bind(most);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }

    /// False if there was none.
    pub async fn delete_source(&self, name: &str) -> Result<bool, Error> {
        let query = sqlx::query("DELETE FROM sources WHERE name = $1").bind(name);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }

    /// Each one's summary, by name.
    pub async fn sheets(&self) -> Result<Vec<String>, Error> {
        let query = sqlx::query_scalar("SELECT summary FROM sheets ORDER BY name");
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Each one's name and checksum, by name.
    pub async fn sheet_checksums(&self) -> Result<Vec<(String, String)>, Error> {
        let query = sqlx::query_as("SELECT name, checksum FROM sheets ORDER BY name");
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// With its checksum first.
    pub async fn sheet_content(&self, name: &str) -> Result<Option<(String, String)>, Error> {
        let query = sqlx::query_as("SELECT checksum, content FROM sheets WHERE name = $1");
        Ok(query.bind(name).fetch_optional(&self.pool).await?)
    }

    /// False if the sheet is new, and there are `most` already.
    pub async fn put_sheet(
        &self,
        name: &str,
        summary: &str,
        content: &str,
        most: i64,
    ) -> Result<bool, Error> {
        let query = sqlx::query(
            "INSERT INTO sheets (name, summary, checksum, content) SELECT $1, $2, $3, $4
             WHERE (SELECT count(*) FROM sheets WHERE name <> $1) < $5
             ON CONFLICT (name) DO UPDATE SET summary = $2, checksum = $3, content = $4",
        )
        .bind(name)
        .bind(summary)
        .bind(store::Checksum::of(content.as_bytes()).to_string())
        .bind(content)
        .bind(most);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }

    /// False if there was none.
    pub async fn delete_sheet(&self, name: &str) -> Result<bool, Error> {
        let query = sqlx::query("DELETE FROM sheets WHERE name = $1").bind(name);
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }
}
