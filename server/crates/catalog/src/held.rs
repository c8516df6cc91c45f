//! Which revisions, or which site, need an object.

use model::{family::FamilyId, held::HeldFamily};
use sqlx::{AssertSqlSafe, any::AnyRow};
use store::Key;

use crate::{Catalog, Error, columns::Columns};

const NEEDING: &str = "
    FROM revisions
    JOIN families ON id = family_id
    JOIN collections USING (collection_key)
    WHERE original_checksum = $1 OR catalog_checksum = $1
        OR revisions.commit_number IN (SELECT commit_number FROM packs WHERE object_key = $2)";

impl Catalog {
    /// The first `limit` of the revisions whose record or files are in this object, current ones
    /// first, and how many there are.
    pub async fn revisions_in(
        &self,
        key: &Key,
        limit: u32,
    ) -> Result<(Vec<HeldFamily>, u64), Error> {
        let query = |sql: String| {
            let query = sqlx::query(AssertSqlSafe(sql));
            query.bind(key.checksum().to_string()).bind(key.as_str())
        };
        let first = query(format!(
            "SELECT id, name, collection, revisions.revision, families.revision AS latest {NEEDING}
             ORDER BY revisions.revision < families.revision, name_key, id, revisions.revision
             LIMIT {limit}"
        ))
        .try_map(|row: AnyRow| {
            let revision = row.number("revision")?;
            Ok(HeldFamily {
                id: FamilyId(row.number("id")?),
                name: row.parsed("name")?,
                collection: row.parsed("collection")?,
                revision,
                is_current: revision == row.number::<u32>("latest")?,
            })
        });
        let count = query(format!("SELECT count(*) AS total {NEEDING}"));
        Ok((
            first.fetch_all(&self.pool).await?,
            count.fetch_one(&self.pool).await?.number("total")?,
        ))
    }

    /// The site that a live object belongs to.
    pub async fn site_of(&self, key: &Key) -> Result<Option<String>, Error> {
        let query = sqlx::query_scalar(
            "SELECT site FROM log_objects WHERE object_key = $1
             UNION ALL SELECT site FROM parts WHERE object_key = $1
             UNION ALL SELECT id FROM sites WHERE checkpoint_key = $1",
        );
        Ok(query.bind(key.as_str()).fetch_optional(&self.pool).await?)
    }
}
