//! Committed packs, and the counters that order them and their records.

use sqlx::{AnyConnection, any::AnyRow};
use store::{Key, Slice};

use crate::{Address, Catalog, Error, batch::Batch, columns::Columns};

#[derive(Clone, Debug, PartialEq)]
pub struct PackInfo {
    /// Commit numbers start at 1 and rise by one.
    pub commit: i64,
    /// The key that it was written under. It stays the pack's name when the pack joins a bundle.
    pub key: Key,
    /// The object that holds it now, and where in that.
    pub object: Address,
    pub slice: Slice,
    pub records: u32,
    /// The pack's size once decompressed.
    pub json_bytes: u64,
    /// The sequence numbers of its records that do not count, in order. Only a recovery makes any.
    pub set_aside: Vec<i64>,
}

impl PackInfo {
    pub(crate) fn from_row(row: AnyRow) -> sqlx::Result<Self> {
        let key: Key = row.parsed("pack_key")?;
        let set_aside: String = row.parsed("set_aside")?;
        Ok(Self {
            commit: row.number("commit_number")?,
            object: Address::from_row(&row)?,
            slice: Slice {
                range: row.number("start_byte")?..row.number("end_byte")?,
                checksum: key.checksum(),
            },
            key,
            records: row.number("records")?,
            json_bytes: row.number("json_bytes")?,
            set_aside: serde_json::from_str(&set_aside).map_err(sqlx::Error::decode)?,
        })
    }
}

impl Catalog {
    /// The number of the last commit, or 0 before the first.
    pub async fn commit_number(&self) -> Result<i64, Error> {
        let query = sqlx::query_scalar("SELECT value FROM counters WHERE name = 'commit'");
        Ok(query.fetch_one(&self.pool).await?)
    }

    /// Up to `limit` packs, in commit order.
    pub async fn packs(&self, after_commit: i64, limit: u32) -> Result<Vec<PackInfo>, Error> {
        let query = sqlx::query(
            "SELECT packs.*, group_name FROM packs JOIN objects USING (object_key)
             WHERE commit_number > $1 ORDER BY commit_number LIMIT $2",
        )
        .bind(after_commit)
        .bind(i64::from(limit))
        .try_map(PackInfo::from_row);
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Those of these commits whose pack is in an object of which no member has a good copy.
    pub async fn lost_packs(&self, commits: &[i64]) -> Result<Vec<i64>, Error> {
        let mut connection = self.pool.acquire().await?;
        let rows = Batch::list(
            "SELECT commit_number FROM packs JOIN objects USING (object_key)
             WHERE commit_number IN ({})
                 AND (SELECT count(*) FROM members WHERE group_name = objects.group_name)
                     = (SELECT count(*) FROM missing_copies WHERE object_key = packs.object_key)",
        )
        .fetch(&mut connection, commits, |query, &commit| {
            query.bind(commit)
        })
        .await?;
        let lost = rows.iter().map(|row| row.number("commit_number"));
        Ok(lost.collect::<Result<_, _>>()?)
    }

    /// Gives the first of `count` sequence numbers. They are never given again, used or not.
    pub async fn reserve_sequences(&self, count: usize) -> Result<i64, Error> {
        let mut transaction = self.begin().await?;
        let last = advance(&mut transaction, "sequence", count as i64).await?;
        transaction.commit().await?;
        Ok(last - count as i64 + 1)
    }
}

/// Gives the counter's new value. Its row stays locked until the transaction ends.
pub(crate) async fn advance(
    transaction: &mut AnyConnection,
    counter: &str,
    step: i64,
) -> sqlx::Result<i64> {
    sqlx::query_scalar("UPDATE counters SET value = value + $1 WHERE name = $2 RETURNING value")
        .bind(step)
        .bind(counter)
        .fetch_one(transaction)
        .await
}
