//! The live objects of each group, and the copies of them that members lack.

use sqlx::{AnyConnection, AssertSqlSafe, Result, any::AnyRow};
use store::{Entry, Key, MemberId, Placement, Tally};

use super::hold_layout;
use crate::{
    batch::{Batch, text},
    columns::Columns,
};

const TALLY: &str =
    "SELECT count(*) AS objects, CAST(coalesce(sum(size_bytes), 0) AS BIGINT) AS bytes";

pub async fn members_of(connection: &mut AnyConnection, group: &str) -> Result<Vec<MemberId>> {
    let query = sqlx::query_scalar("SELECT id FROM members WHERE group_name = $1 ORDER BY id");
    let ids: Vec<i64> = query.bind(group).fetch_all(connection).await?;
    Ok(ids.into_iter().map(MemberId).collect())
}

/// The group's members that a write did not reach, with any added since it began. `None` if those
/// that it did reach have been removed, so that it is no longer safe.
pub async fn unreached(
    transaction: &mut AnyConnection,
    placement: &Placement,
) -> Result<Option<Vec<MemberId>>> {
    hold_layout(transaction).await?;
    let members = members_of(transaction, &placement.group).await?.into_iter();
    let (held, lacking): (Vec<_>, _) = members.partition(|id| placement.held.contains(id));
    Ok((held.len() >= placement.quorum.max(1)).then_some(lacking))
}

pub async fn note_missing(
    transaction: &mut AnyConnection,
    member: MemberId,
    keys: &[Key],
) -> Result<Vec<Key>> {
    hold_layout(transaction).await?;
    // The cast keeps the planner from walking the whole group's index.
    let rows = Batch::list(
        "INSERT INTO missing_copies (member_id, object_key, size_bytes)
         SELECT $1, object_key, size_bytes FROM objects
         WHERE object_key IN ({}) AND state = 'live'
             AND CAST(group_name AS TEXT) = (SELECT group_name FROM members WHERE id = $1)
         ON CONFLICT DO NOTHING RETURNING object_key",
    )
    .given_number(member.0)
    .fetch(transaction, keys, text)
    .await?;
    rows.iter().map(|row| row.parsed("object_key")).collect()
}

pub async fn clear_missing(
    transaction: &mut AnyConnection,
    member: MemberId,
    keys: &[Key],
) -> Result<()> {
    Batch::list("DELETE FROM missing_copies WHERE member_id = $1 AND object_key IN ({})")
        .given_number(member.0)
        .execute(transaction, keys, text)
        .await
        .map(drop)
}

pub async fn move_objects(
    transaction: &mut AnyConnection,
    from: &str,
    keys: &[Key],
    to: &Placement,
) -> Result<()> {
    let Some(lacking) = unreached(transaction, to).await? else {
        return Ok(());
    };
    let rows = Batch::list(
        "UPDATE objects SET group_name = $1
         WHERE object_key IN ({}) AND state = 'live' AND CAST(group_name AS TEXT) = $2
         RETURNING object_key",
    )
    .given_text(&to.group)
    .given_text(from)
    .fetch(transaction, keys, text)
    .await?;
    let moved = rows.iter().map(|row| row.parsed("object_key"));
    let moved = moved.collect::<Result<Vec<Key>>>()?;
    Batch::list("DELETE FROM missing_copies WHERE object_key IN ({})")
        .execute(transaction, &moved, text)
        .await?;
    for member in lacking {
        note_missing(transaction, member, &moved).await?;
    }
    Ok(())
}

pub async fn group_of(connection: &mut AnyConnection, key: &Key) -> Result<Option<String>> {
    sqlx::query_scalar("SELECT group_name FROM objects WHERE object_key = $1 AND state = 'live'")
        .bind(key.as_str())
        .fetch_optional(connection)
        .await
}

pub async fn objects(
    connection: &mut AnyConnection,
    group: &str,
    after: Option<&Key>,
    limit: u32,
) -> Result<Vec<Entry>> {
    sqlx::query(
        "SELECT object_key, size_bytes FROM objects
         WHERE state = 'live' AND group_name = $1 AND object_key > $2
         ORDER BY object_key LIMIT $3",
    )
    .bind(group)
    .bind(after.map_or("", Key::as_str))
    .bind(i64::from(limit))
    .try_map(entry)
    .fetch_all(connection)
    .await
}

pub async fn tally(connection: &mut AnyConnection, group: &str) -> Result<Tally> {
    let sql = format!("{TALLY} FROM objects WHERE state = 'live' AND group_name = $1");
    let query = sqlx::query(AssertSqlSafe(sql)).bind(group);
    query.try_map(to_tally).fetch_one(connection).await
}

pub async fn missing(
    connection: &mut AnyConnection,
    members: &[MemberId],
    after: Option<&Key>,
    limit: u32,
) -> Result<Vec<Entry>> {
    let sql = format!(
        "SELECT object_key, size_bytes FROM {} AND object_key > $1 ORDER BY object_key LIMIT $2",
        lacked_by_all(members)
    );
    sqlx::query(AssertSqlSafe(sql))
        .bind(after.map_or("", Key::as_str))
        .bind(i64::from(limit))
        .try_map(entry)
        .fetch_all(connection)
        .await
}

pub async fn tally_missing(connection: &mut AnyConnection, members: &[MemberId]) -> Result<Tally> {
    let sql = format!("{TALLY} FROM {}", lacked_by_all(members));
    let query = sqlx::query(AssertSqlSafe(sql));
    query.try_map(to_tally).fetch_one(connection).await
}

/// A table and its condition: the first member's queue, less what any other member has.
fn lacked_by_all(members: &[MemberId]) -> String {
    let first = members.first().map_or(0, |member| member.0);
    let mut sql = format!("missing_copies AS queue WHERE member_id = {first}");
    for MemberId(other) in members.iter().skip(1) {
        sql += &format!(
            " AND EXISTS (SELECT 1 FROM missing_copies
                          WHERE object_key = queue.object_key AND member_id = {other})"
        );
    }
    sql
}

fn entry(row: AnyRow) -> Result<Entry> {
    Ok(Entry {
        key: row.parsed("object_key")?,
        size_bytes: row.number("size_bytes")?,
    })
}

fn to_tally(row: AnyRow) -> Result<Tally> {
    Ok(Tally {
        objects: row.number("objects")?,
        bytes: row.number("bytes")?,
    })
}
