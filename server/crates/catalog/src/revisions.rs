//! A family's history, and where each revision's record is.

use model::{family::FamilyId, revision::Revision};
use sqlx::any::AnyRow;
use store::Slice;

use crate::{Address, Catalog, Error, columns::Columns};

/// A revision that one ranged read will fetch, and how its family stands now.
#[derive(Clone, Debug, PartialEq)]
pub struct Located {
    pub revision: u32,
    pub latest_revision: u32,
    pub retired: bool,
    /// The object that holds its pack, and where in that object the record is.
    pub pack: Address,
    pub place: Place,
}

/// Where a record is within a pack or a bundle.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub frame: Slice,
    /// Counted from 0 at the start of the frame.
    pub line: u32,
}

impl Catalog {
    /// Finds `revision`, or else the current one.
    pub async fn locate(
        &self,
        id: FamilyId,
        revision: Option<u32>,
    ) -> Result<Option<Located>, Error> {
        let query = sqlx::query(
            "SELECT revisions.revision, families.revision AS latest_revision, retired,
                 group_name, object_key, frame_checksum, frame_line,
                 start_byte + frame_start AS frame_start, start_byte + frame_end AS frame_end
             FROM families
             JOIN revisions ON family_id = id
             JOIN packs ON packs.commit_number = revisions.commit_number
             JOIN objects USING (object_key)
             WHERE id = $1 AND revisions.revision = coalesce($2, families.revision)",
        )
        .bind(id.0)
        .bind(revision.map(i64::from))
        .try_map(|row: AnyRow| {
            let frame = Slice {
                range: row.number("frame_start")?..row.number("frame_end")?,
                checksum: row.parsed("frame_checksum")?,
            };
            let line = row.number("frame_line")?;
            Ok(Located {
                revision: row.number("revision")?,
                latest_revision: row.number("latest_revision")?,
                retired: row.flag("retired")?,
                pack: Address::from_row(&row)?,
                place: Place { frame, line },
            })
        });
        Ok(query.fetch_optional(&self.pool).await?)
    }

    /// Newest first. Empty only if there is no such family.
    pub async fn revisions(&self, id: FamilyId) -> Result<Vec<Revision>, Error> {
        let query = sqlx::query(
            "SELECT revision, author, time_ms FROM revisions WHERE family_id = $1
             ORDER BY revision DESC",
        )
        .bind(id.0)
        .try_map(|row: AnyRow| {
            Ok(Revision {
                revision: row.number("revision")?,
                author: row.parsed("author")?,
                time: row.time("time_ms")?,
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The latest revision that has no type catalog.
    pub async fn last_without_catalog(&self, id: FamilyId) -> Result<Option<u32>, Error> {
        let query = sqlx::query(
            "SELECT revision FROM revisions WHERE family_id = $1 AND catalog_checksum IS NULL
             ORDER BY revision DESC LIMIT 1",
        )
        .bind(id.0)
        .try_map(|row: AnyRow| row.number("revision"));
        Ok(query.fetch_optional(&self.pool).await?)
    }
}
