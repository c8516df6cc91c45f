//! Copies of void objects, from when the object's row is dropped until they are surely deleted.

use std::{collections::HashSet, time::Duration};

use sqlx::{AnyConnection, Result, any::AnyRow};
use store::{Key, MemberId};

use super::hold_layout;
use crate::{
    batch::{Batch, text},
    columns::Columns,
    milliseconds, now,
};

pub async fn roam(transaction: &mut AnyConnection, keys: &[Key]) -> Result<()> {
    let roam = Batch::list("UPDATE objects SET roamed = 1 WHERE object_key IN ({})");
    roam.execute(transaction, keys, text).await.map(drop)
}

pub async fn forget(transaction: &mut AnyConnection, keys: &[Key]) -> Result<Vec<(MemberId, Key)>> {
    hold_layout(transaction).await?;
    let mut rows = note_again(transaction, keys).await?;
    let voided = Batch::list(
        "INSERT INTO stray_copies (member_id, object_key)
         SELECT id, object_key FROM objects CROSS JOIN members
         WHERE object_key IN ({}) AND state = 'void'
             AND (roamed = 1 OR members.group_name = objects.group_name)
         ON CONFLICT DO NOTHING RETURNING member_id, object_key",
    )
    .fetch(transaction, keys, text)
    .await?;
    rows.extend(voided);
    Batch::list("DELETE FROM objects WHERE state = 'void' AND object_key IN ({})")
        .execute(transaction, keys, text)
        .await?;
    let stray = |row: &AnyRow| {
        Ok((
            MemberId(row.number("member_id")?),
            row.parsed("object_key")?,
        ))
    };
    rows.iter().map(stray).collect()
}

/// Those of `keys` that are forgotten already. Their write has outlasted its clean-up, and may have
/// left copies since.
async fn note_again(transaction: &mut AnyConnection, keys: &[Key]) -> Result<Vec<AnyRow>> {
    let known = Batch::list("SELECT object_key FROM objects WHERE object_key IN ({})");
    let known = known.fetch(transaction, keys, text).await?;
    let known = known.iter().map(|row| row.parsed("object_key"));
    let (known, mut rows) = (known.collect::<Result<HashSet<Key>>>()?, Vec::new());
    for key in keys.iter().filter(|key| !known.contains(key)) {
        let note = sqlx::query(
            "INSERT INTO stray_copies (member_id, object_key) SELECT id, $1 FROM members WHERE TRUE
             ON CONFLICT (member_id, object_key) DO UPDATE SET deleted_ms = NULL
             RETURNING member_id, object_key",
        );
        rows.extend(text(note, key).fetch_all(&mut *transaction).await?);
    }
    Ok(rows)
}

pub async fn due(
    connection: &mut AnyConnection,
    member: MemberId,
    age: Duration,
    before: Option<&Key>,
    limit: u32,
) -> Result<Vec<Key>> {
    // Every key starts with a "v", so a "w" is above them all in any collation.
    sqlx::query(
        "SELECT object_key FROM stray_copies
         WHERE member_id = $1 AND object_key < $2 AND (deleted_ms IS NULL OR deleted_ms <= $3)
             AND NOT EXISTS (SELECT 1 FROM objects WHERE object_key = stray_copies.object_key)
         ORDER BY object_key DESC LIMIT $4",
    )
    .bind(member.0)
    .bind(before.map_or("w", Key::as_str))
    .bind(now().timestamp_millis() - milliseconds(age))
    .bind(i64::from(limit))
    .try_map(|row: AnyRow| row.parsed("object_key"))
    .fetch_all(connection)
    .await
}

pub async fn note_deleted(
    transaction: &mut AnyConnection,
    member: MemberId,
    keys: &[Key],
) -> Result<()> {
    Batch::list(
        "DELETE FROM stray_copies
         WHERE member_id = $1 AND object_key IN ({}) AND deleted_ms IS NOT NULL",
    )
    .given_number(member.0)
    .execute(transaction, keys, text)
    .await?;
    Batch::list(
        "UPDATE stray_copies SET deleted_ms = $2 WHERE member_id = $1 AND object_key IN ({})",
    )
    .given_number(member.0)
    .given_number(now().timestamp_millis())
    .execute(transaction, keys, text)
    .await
    .map(drop)
}
