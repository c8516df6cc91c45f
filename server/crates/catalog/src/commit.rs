//! The one transaction that changes the library.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use model::family::FamilyId;
use sqlx::AnyConnection;
use store::{Key, Placement};

use crate::{
    Catalog, Contents, Error, FamilyRow, Place,
    batch::{Batch, text},
    columns::Columns,
    objects, packs,
};

/// A pack that is on disk, and what its records change.
#[derive(Clone, Debug)]
pub struct Commit {
    /// The commit number as it was before the writer read anything else.
    pub based_on: i64,
    /// The names whose families the writer read. None may have changed since.
    pub name_keys: Vec<String>,
    pub pack: Key,
    pub records: u32,
    pub json_bytes: u64,
    /// The originals and type catalogs that were written with the pack.
    pub files: Vec<Key>,
    /// Where the pack and those files are.
    pub placement: Placement,
    /// Each changed family, once, as the pack leaves it.
    pub families: Vec<FamilyRow>,
    pub revisions: Vec<NewRevision>,
}

#[derive(Clone, Debug)]
pub struct NewRevision {
    pub id: FamilyId,
    pub revision: u32,
    pub author: String,
    pub time: DateTime<Utc>,
    pub contents: Contents,
    pub place: Place,
}

impl Catalog {
    /// Makes all of `commit` visible, or none, and gives its number. On [`Error::Conflict`] the
    /// writer must void its objects and start again from what the catalog now says.
    pub async fn commit(&self, commit: &Commit) -> Result<i64, Error> {
        let mut transaction = self.begin().await?;
        // The counter's lock puts commits in single file, on either database.
        let number = packs::advance(&mut transaction, "commit", 1).await?;
        if number != commit.based_on + 1 {
            check_unchanged(&mut transaction, commit).await?;
        }

        let keys = [&commit.files[..], std::slice::from_ref(&commit.pack)].concat();
        objects::make_live(&mut transaction, &keys, &commit.placement).await?;
        sqlx::query(
            "INSERT INTO packs
                 (commit_number, pack_key, object_key, start_byte, end_byte, records, json_bytes)
             SELECT $1, $2, $2, 0, size_bytes, $3, $4 FROM objects WHERE object_key = $2",
        )
        .bind(number)
        .bind(commit.pack.as_str())
        .bind(i64::from(commit.records))
        .bind(commit.json_bytes as i64)
        .execute(&mut *transaction)
        .await?;
        add_collections(&mut transaction, &commit.families).await?;
        put_families(&mut transaction, number, &commit.families).await?;
        add_revisions(&mut transaction, number, &commit.revisions).await?;

        transaction.commit().await?;
        Ok(number)
    }
}

async fn check_unchanged(transaction: &mut AnyConnection, commit: &Commit) -> Result<(), Error> {
    let rows = Batch::list("SELECT commit_number FROM families WHERE name_key IN ({})")
        .fetch(transaction, &commit.name_keys, text)
        .await?;
    for row in rows {
        if row.number::<i64>("commit_number")? > commit.based_on {
            return Err(Error::Conflict);
        }
    }
    Ok(())
}

pub(crate) async fn add_collections(
    transaction: &mut AnyConnection,
    families: &[FamilyRow],
) -> sqlx::Result<usize> {
    let mut collections = BTreeMap::new();
    for family in families {
        collections.insert(&family.collection_key, family);
    }
    let samples: Vec<_> = collections.into_values().cloned().collect();
    Batch::rows(
        "INSERT INTO collections (collection_key, collection) VALUES {} ON CONFLICT DO NOTHING",
        2,
    )
    .execute(transaction, &samples, |statement, family| {
        statement
            .bind(&family.collection_key)
            .bind(&family.collection)
    })
    .await
}

pub(crate) async fn put_families(
    transaction: &mut AnyConnection,
    commit_number: i64,
    families: &[FamilyRow],
) -> sqlx::Result<usize> {
    Batch::rows(
        "INSERT INTO families
             (id, name_key, collection_key, template, name, revision, retired, commit_number, tags)
         VALUES {}
         ON CONFLICT (id) DO UPDATE SET
             collection_key = excluded.collection_key,
             tags = excluded.tags,
             revision = excluded.revision,
             retired = excluded.retired,
             commit_number = excluded.commit_number",
        9,
    )
    .execute(transaction, families, |statement, family| {
        statement
            .bind(family.id.0)
            .bind(&family.name_key)
            .bind(&family.collection_key)
            .bind(i64::from(family.template))
            .bind(&family.name)
            .bind(i64::from(family.revision))
            .bind(i64::from(family.retired))
            .bind(commit_number)
            .bind(serde_json::json!(family.tags).to_string())
    })
    .await
}

pub(crate) async fn add_revisions(
    transaction: &mut AnyConnection,
    commit_number: i64,
    revisions: &[NewRevision],
) -> sqlx::Result<usize> {
    Batch::rows(
        "INSERT INTO revisions
             (family_id, revision, author, time_ms, type_count,
              content_checksum, original_checksum, catalog_checksum,
              commit_number, frame_start, frame_end, frame_checksum, frame_line)
         VALUES {}",
        13,
    )
    .execute(transaction, revisions, |statement, new| {
        let (contents, Place { frame, line }) = (new.contents, &new.place);
        statement
            .bind(new.id.0)
            .bind(i64::from(new.revision))
            .bind(&new.author)
            .bind(new.time.timestamp_millis())
            .bind(i64::from(contents.type_count))
            .bind(contents.content.to_string())
            .bind(contents.original.map(|checksum| checksum.to_string()))
            .bind(contents.catalog.map(|checksum| checksum.to_string()))
            .bind(commit_number)
            .bind(frame.range.start as i64)
            .bind(frame.range.end as i64)
            .bind(frame.checksum.to_string())
            .bind(i64::from(*line))
    })
    .await
}
