//! Objects that repeat what only the catalog would know otherwise. Each folder has one.

use model::alert::Alert;
use sqlx::{AnyConnection, Row, any::AnyRow};
use store::{Checksum, Key};

use crate::{Catalog, Error, Written, alerts, columns::Columns, objects};

#[derive(Clone, Debug)]
pub struct Transcript {
    pub key: Key,
    /// The checksum of what it says.
    pub digest: Checksum,
}

impl Catalog {
    pub async fn transcript(&self, folder: &str) -> Result<Option<Transcript>, Error> {
        let query = sqlx::query("SELECT object_key, digest FROM transcripts WHERE folder = $1")
            .bind(folder)
            .try_map(|row: AnyRow| {
                Ok(Transcript {
                    key: row.parsed("object_key")?,
                    digest: row.parsed("digest")?,
                })
            });
        Ok(query.fetch_optional(&self.pool).await?)
    }

    /// A site's open alerts, each with the webhook that its rule had.
    pub async fn alerts_open_at(&self, site: &str) -> Result<Vec<(Alert, Option<String>)>, Error> {
        let query = sqlx::query("SELECT * FROM alerts WHERE site = $1 AND cleared_ms IS NULL")
            .bind(site)
            .try_map(|row: AnyRow| Ok((alerts::alert(&row)?, row.try_get("webhook")?)));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// It takes the place of the last one in its folder.
    pub async fn put_transcript(&self, object: &Written, digest: Checksum) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        object.make_live(&mut transaction).await?;
        let key = object.key.clone();
        Transcript { key, digest }.put(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}

impl Transcript {
    pub(crate) async fn put(&self, transaction: &mut AnyConnection) -> sqlx::Result<()> {
        let replaced: Vec<String> =
            sqlx::query_scalar("DELETE FROM transcripts WHERE folder = $1 RETURNING object_key")
                .bind(self.key.folder())
                .fetch_all(&mut *transaction)
                .await?;
        sqlx::query("INSERT INTO transcripts (folder, object_key, digest) VALUES ($1, $2, $3)")
            .bind(self.key.folder())
            .bind(self.key.as_str())
            .bind(self.digest.to_string())
            .execute(&mut *transaction)
            .await?;
        objects::give_up(transaction, &replaced).await
    }
}
