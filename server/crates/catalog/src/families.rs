//! Families as they stand now, found by name.

use model::family::FamilyId;
use sqlx::any::AnyRow;
use store::Checksum;

use crate::{
    Catalog, Error,
    batch::{Batch, text},
    columns::Columns,
};

/// A family and its current revision. A key is a name with its letter case folded.
#[derive(Clone, Debug, PartialEq)]
pub struct FamilyRow {
    pub id: FamilyId,
    pub name: String,
    pub name_key: String,
    pub collection: String,
    pub collection_key: String,
    pub tags: Vec<String>,
    pub template: bool,
    pub retired: bool,
    pub revision: u32,
    pub contents: Contents,
}

/// Enough about a revision to tell, without reading it, whether an upload would change it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contents {
    pub type_count: u32,
    pub content: Checksum,
    pub original: Option<Checksum>,
    pub catalog: Option<Checksum>,
}

impl Catalog {
    /// The families and templates that have any of these names, in any collection.
    pub async fn families_named(&self, name_keys: &[String]) -> Result<Vec<FamilyRow>, Error> {
        let rows = Batch::list(
            "SELECT id, name, name_key, collection, collection_key, tags, template, retired,
                 families.revision, type_count,
                 content_checksum, original_checksum, catalog_checksum
             FROM families
             JOIN collections USING (collection_key)
             JOIN revisions ON family_id = id AND revisions.revision = families.revision
             WHERE name_key IN ({})",
        )
        .fetch(&mut *self.pool.acquire().await?, name_keys, text)
        .await?;
        Ok(rows.iter().map(family_row).collect::<Result<_, _>>()?)
    }

    pub async fn name_key(&self, id: FamilyId) -> Result<Option<String>, Error> {
        let query = sqlx::query_scalar("SELECT name_key FROM families WHERE id = $1");
        Ok(query.bind(id.0).fetch_optional(&self.pool).await?)
    }

    /// The key and the spelling of each of these collections that exists.
    pub async fn collections(&self, keys: &[String]) -> Result<Vec<(String, String)>, Error> {
        let rows = Batch::list(
            "SELECT collection_key, collection FROM collections WHERE collection_key IN ({})",
        )
        .fetch(&mut *self.pool.acquire().await?, keys, text)
        .await?;
        let pair = |row: &AnyRow| Ok((row.parsed("collection_key")?, row.parsed("collection")?));
        rows.iter().map(pair).collect()
    }
}

fn family_row(row: &AnyRow) -> sqlx::Result<FamilyRow> {
    Ok(FamilyRow {
        id: FamilyId(row.number("id")?),
        name: row.parsed("name")?,
        name_key: row.parsed("name_key")?,
        collection: row.parsed("collection")?,
        collection_key: row.parsed("collection_key")?,
        tags: serde_json::from_str(&row.parsed::<String>("tags")?).map_err(sqlx::Error::decode)?,
        template: row.flag("template")?,
        retired: row.flag("retired")?,
        revision: row.number("revision")?,
        contents: Contents {
            type_count: row.number("type_count")?,
            content: row.parsed("content_checksum")?,
            original: row.optional("original_checksum")?,
            catalog: row.optional("catalog_checksum")?,
        },
    })
}
