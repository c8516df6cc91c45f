//! Small packs, and the bundles that take their place.

use crate::{Catalog, Error, Lease, PackInfo, Written, objects};

impl Catalog {
    /// Up to `limit` packs that are objects of their own, are smaller than `small_bytes` and await
    /// no repair, in commit order.
    pub async fn small_packs(
        &self,
        small_bytes: u64,
        after_commit: i64,
        limit: u32,
    ) -> Result<Vec<PackInfo>, Error> {
        let query = sqlx::query(
            "SELECT packs.*, group_name
             FROM packs JOIN objects ON objects.object_key = packs.object_key
             WHERE packs.object_key = pack_key AND commit_number > $1 AND end_byte < $2
                 AND NOT EXISTS
                     (SELECT 1 FROM missing_copies WHERE missing_copies.object_key = pack_key)
             ORDER BY commit_number LIMIT $3",
        )
        .bind(after_commit)
        .bind(i64::try_from(small_bytes).unwrap_or(i64::MAX))
        .bind(i64::from(limit))
        .try_map(PackInfo::from_row);
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Puts `bundle` in the place of the packs that it holds, each from the byte given. No commit
    /// number changes, so no index is affected. It is a conflict if a member lacks the bundle.
    pub async fn add_bundle(
        &self,
        lease: &Lease,
        bundle: &Written,
        packs: &[(PackInfo, u64)],
    ) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        lease.check(&mut transaction).await?;
        bundle.make_live(&mut transaction).await?;
        // A pack must not end up with fewer copies than it had.
        let lacking = sqlx::query("SELECT 1 FROM missing_copies WHERE object_key = $1")
            .bind(bundle.key.as_str())
            .fetch_optional(&mut *transaction);
        if lacking.await?.is_some() {
            return Err(Error::Conflict);
        }
        for (pack, start_byte) in packs {
            let moved = sqlx::query(
                "UPDATE packs SET object_key = $1, start_byte = $2, end_byte = $2 + end_byte
                 WHERE commit_number = $3 AND object_key = pack_key",
            )
            .bind(bundle.key.as_str())
            .bind(*start_byte as i64)
            .bind(pack.commit)
            .execute(&mut *transaction)
            .await?;
            if moved.rows_affected() == 0 {
                return Err(Error::Conflict);
            }
        }
        let replaced: Vec<_> = packs.iter().map(|(pack, _)| pack.key.to_string()).collect();
        objects::give_up(&mut transaction, &replaced).await?;
        Ok(transaction.commit().await?)
    }
}
