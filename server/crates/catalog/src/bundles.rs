//! Small packs, and the bundles that take their place.

use std::collections::BTreeSet;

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

    /// The packs in bundles of which no member has a good copy, bundle by bundle.
    pub async fn packs_in_lost_bundles(&self) -> Result<Vec<PackInfo>, Error> {
        let query = sqlx::query(
            "SELECT packs.*, group_name
             FROM objects JOIN packs ON packs.object_key = objects.object_key
             WHERE objects.object_key IN (SELECT object_key FROM missing_copies)
                 AND packs.object_key <> pack_key
                 AND (SELECT count(*) FROM members WHERE group_name = objects.group_name)
                     = (SELECT count(*) FROM missing_copies WHERE object_key = packs.object_key)
             ORDER BY packs.object_key, commit_number",
        );
        let packs = query.try_map(PackInfo::from_row);
        Ok(packs.fetch_all(&self.pool).await?)
    }

    /// Makes `bundle` the place of the packs that it holds, each from the byte given. No commit
    /// number changes, so no index is affected. It is a conflict if a pack would have fewer copies.
    pub async fn add_bundle(
        &self,
        lease: &Lease,
        bundle: &Written,
        packs: &[(PackInfo, u64)],
    ) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        lease.check(&mut transaction).await?;
        let copies = bundle.placement.held.len() as i64;
        let mut replaced = BTreeSet::new();
        for (pack, start_byte) in packs {
            let moved = sqlx::query(
                "UPDATE packs
                 SET object_key = $1, start_byte = $2, end_byte = $2 + end_byte - start_byte
                 WHERE commit_number = $3 AND object_key = $4
                     AND EXISTS (SELECT 1 FROM objects WHERE objects.object_key = $1) AND $5 >=
                     (SELECT count(*) FROM objects JOIN members USING (group_name)
                      WHERE objects.object_key = $4)
                     - (SELECT count(*) FROM missing_copies WHERE missing_copies.object_key = $4)",
            )
            .bind(bundle.key.as_str())
            .bind(*start_byte as i64)
            .bind(pack.commit)
            .bind(pack.object.key.as_str())
            .bind(copies)
            .execute(&mut *transaction)
            .await?;
            if moved.rows_affected() == 0 {
                return Err(Error::Conflict);
            }
            // A damaged bundle stays, unless the new one has all that it had.
            let old = &pack.object.key;
            if *old == pack.key || old.checksum() == bundle.key.checksum() {
                replaced.insert(old.to_string());
            }
        }
        objects::give_up(&mut transaction, &Vec::from_iter(replaced)).await?;
        bundle.make_live(&mut transaction).await?;
        Ok(transaction.commit().await?)
    }
}
