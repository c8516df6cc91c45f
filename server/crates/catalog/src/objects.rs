//! Which stored objects count. An object is pending from before it is written, and then turns
//! live or void. A warehouse's live objects turn void when others take their place. Only a void
//! object is ever deleted, and none turns live again.

use std::{collections::BTreeSet, time::Duration};

use sqlx::{AnyConnection, any::AnyRow};
use store::{Checksum, Found, Key, MemberId, Object, Placement};

use crate::{
    Catalog, Error, Lease,
    batch::{Batch, text},
    columns::Columns,
    milliseconds, now,
    registry::{copies, hold_layout, strays},
};

/// Where an object is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub group: String,
    pub key: Key,
}

/// A pending object that a quorum has on disk.
#[derive(Clone, Debug)]
pub struct Written {
    pub key: Key,
    pub placement: Placement,
}

impl Written {
    pub(crate) async fn make_live(&self, transaction: &mut AnyConnection) -> Result<(), Error> {
        make_live(
            transaction,
            std::slice::from_ref(&self.key),
            &self.placement,
        )
        .await
    }
}

impl Address {
    pub(crate) fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            group: row.parsed("group_name")?,
            key: row.parsed("object_key")?,
        })
    }
}

impl Catalog {
    /// The live objects that have any of these checksums.
    pub async fn live_objects(&self, checksums: &[Checksum]) -> Result<Vec<Address>, Error> {
        let rows = Batch::list(
            "SELECT group_name, object_key FROM objects WHERE state = 'live' AND checksum IN ({})",
        )
        .fetch(&mut *self.pool.acquire().await?, checksums, text)
        .await?;
        let addresses = rows.iter().map(Address::from_row);
        Ok(addresses.collect::<Result<_, _>>()?)
    }

    /// The copies that await repair, of objects that have any of these checksums.
    pub async fn missing_copies(
        &self,
        checksums: &[Checksum],
    ) -> Result<Vec<(MemberId, Address)>, Error> {
        let rows = Batch::list(
            "SELECT member_id, group_name, object_key
             FROM objects JOIN missing_copies USING (object_key)
             WHERE state = 'live' AND checksum IN ({})",
        )
        .fetch(&mut *self.pool.acquire().await?, checksums, text)
        .await?;
        let copy = |row: &AnyRow| Ok((MemberId(row.number("member_id")?), Address::from_row(row)?));
        rows.iter().map(copy).collect()
    }

    /// Records objects that a recovery has found as live, and queues the copies that are not there.
    pub async fn add_found(&self, found: &[Found]) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        add_found(&mut transaction, found).await?;
        Ok(transaction.commit().await?)
    }

    /// Voids the objects of a write that failed, and tells whether they may be deleted. They may
    /// not if the commit went through after all, and only its answer was lost.
    pub async fn void(&self, keys: &[Key]) -> Result<bool, Error> {
        let mut transaction = self.begin().await?;
        Batch::list(
            "UPDATE objects SET state = 'void' WHERE state = 'pending' AND object_key IN ({})",
        )
        .execute(&mut transaction, keys, text)
        .await?;
        let live = Batch::list("SELECT 1 FROM objects WHERE state = 'live' AND object_key IN ({})")
            .fetch(&mut transaction, keys, text)
            .await?;
        transaction.commit().await?;
        Ok(live.is_empty())
    }

    /// Voids the objects that have been pending for `age` or longer.
    pub async fn void_abandoned(&self, lease: &Lease, age: Duration) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        lease.check(&mut transaction).await?;
        sqlx::query(
            "UPDATE objects SET state = 'void' WHERE state = 'pending' AND created_ms <= $1",
        )
        .bind(now().timestamp_millis() - milliseconds(age))
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Up to `limit` void objects, in falling order of key, starting below `before`. That puts a
    /// pack ahead of the files that it names.
    pub async fn void_objects(
        &self,
        before: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Address>, Error> {
        let query = sqlx::query(
            "SELECT group_name, object_key FROM objects
             WHERE state = 'void' AND ($1 IS NULL OR object_key < $1)
             ORDER BY object_key DESC LIMIT $2",
        )
        .bind(before.map(Key::to_string))
        .bind(i64::from(limit))
        .try_map(|row| Address::from_row(&row));
        Ok(query.fetch_all(&self.pool).await?)
    }
}

/// Tells whether the layout is still at `version`. If not, nothing is recorded.
pub(crate) async fn add_pending(
    transaction: &mut AnyConnection,
    version: i64,
    group: &str,
    objects: &[Object],
) -> sqlx::Result<bool> {
    if hold_layout(transaction).await? != version {
        return Ok(false);
    }
    let row = |object: &Object| (object.key.clone(), object.bytes.len() as u64);
    let rows: Vec<_> = objects.iter().map(row).collect();
    insert(transaction, group, "pending", &rows).await?;
    Ok(true)
}

/// As [`add_pending`], for objects that another group failed to take. One that clean-up has
/// voided meanwhile stays void.
pub(crate) async fn redirect(
    transaction: &mut AnyConnection,
    version: i64,
    group: &str,
    keys: &[Key],
) -> sqlx::Result<bool> {
    if hold_layout(transaction).await? != version {
        return Ok(false);
    }
    Batch::list("UPDATE objects SET group_name = $1, roamed = 1 WHERE object_key IN ({})")
        .given_text(group)
        .execute(transaction, keys, text)
        .await?;
    Ok(true)
}

pub(crate) async fn add_found(tx: &mut AnyConnection, found: &[Found]) -> sqlx::Result<()> {
    for group in BTreeSet::from_iter(found.iter().map(|found| &found.group)) {
        let own: Vec<_> = found.iter().filter(|it| it.group == *group).collect();
        let rows = Vec::from_iter(own.iter().map(|it| (it.key.clone(), it.size_bytes)));
        insert(tx, group, "live", &rows).await?;
        // A move may have left copies in other groups.
        let keys = Vec::from_iter(rows.into_iter().map(|(key, _)| key));
        strays::roam(tx, &keys).await?;
        for member in copies::members_of(tx, group).await? {
            let lacked = own.iter().filter(|found| !found.held.contains(&member));
            let lacked: Vec<_> = lacked.map(|found| found.key.clone()).collect();
            copies::note_missing(tx, member, &lacked).await?;
        }
    }
    Ok(())
}

async fn insert(
    transaction: &mut AnyConnection,
    group: &str,
    state: &str,
    rows: &[(Key, u64)],
) -> sqlx::Result<usize> {
    let now_ms = now().timestamp_millis();
    Batch::rows(
        "INSERT INTO objects (object_key, group_name, checksum, size_bytes, state, created_ms)
         VALUES {}",
        6,
    )
    .execute(transaction, rows, |statement, (key, size_bytes)| {
        statement
            .bind(key.as_str())
            .bind(group)
            .bind(key.checksum().to_string())
            .bind(*size_bytes as i64)
            .bind(state)
            .bind(now_ms)
    })
    .await
}

/// Turns pending objects live, and queues them for the members that do not hold them.
pub(crate) async fn make_live(
    transaction: &mut AnyConnection,
    keys: &[Key],
    placement: &Placement,
) -> Result<(), Error> {
    let lacking = copies::unreached(transaction, placement).await?;
    let lacking = lacking.ok_or(Error::Conflict)?;
    let made = Batch::list(
        "UPDATE objects SET state = 'live' WHERE state = 'pending' AND object_key IN ({})",
    )
    .execute(transaction, keys, text)
    .await;
    match made {
        Ok(count) if count == keys.len() => {}
        // Clean-up took this write for dead.
        Ok(_) => return Err(Error::Conflict),
        // Another node has stored the same bytes meanwhile.
        Err(sqlx::Error::Database(e)) if e.is_unique_violation() => return Err(Error::Conflict),
        Err(error) => return Err(error.into()),
    }
    for member in lacking {
        copies::note_missing(transaction, member, keys).await?;
    }
    Ok(())
}

/// Hands live objects that nothing refers to any more to clean-up.
pub(crate) async fn give_up(transaction: &mut AnyConnection, keys: &[String]) -> sqlx::Result<()> {
    for sql in [
        "DELETE FROM missing_copies WHERE object_key IN ({})",
        "UPDATE objects SET state = 'void' WHERE object_key IN ({})",
    ] {
        Batch::list(sql).execute(transaction, keys, text).await?;
    }
    Ok(())
}
