//! Reading the groups and their members, and holding them still for a transaction.

use model::storage::GroupSettings;
use sqlx::{AnyConnection, Result, Row, any::AnyRow};
use store::{DrainRecord, GroupRecord, Key, LayoutRecord, MemberId, MemberRecord};

use crate::{columns::Columns, now};

pub async fn library_id(transaction: &mut AnyConnection, proposal: &str) -> Result<String> {
    sqlx::query(
        "INSERT INTO settings (name, value) VALUES ('library', $1), ('scrubbed_ms', $2)
         ON CONFLICT DO NOTHING",
    )
    .bind(proposal)
    .bind(now().timestamp_millis().to_string())
    .execute(&mut *transaction)
    .await?;
    let query = sqlx::query_scalar("SELECT value FROM settings WHERE name = 'library'");
    query.fetch_one(transaction).await
}

/// One statement, so that the version is that of the rows.
pub async fn read(connection: &mut AnyConnection) -> Result<LayoutRecord> {
    let rows = sqlx::query(
        "SELECT value, id, group_name, location, quorum, capacity_bytes, drain_bytes, member_id
         FROM counters
         LEFT JOIN members ON 1 = 1
         LEFT JOIN storage_groups ON storage_groups.name = group_name
         LEFT JOIN member_drains ON member_id = id
         WHERE counters.name = 'layout' ORDER BY id",
    )
    .fetch_all(connection)
    .await?;
    let mut groups = Vec::<GroupRecord>::new();
    for row in &rows {
        let number = |column| row.try_get::<Option<i64>, _>(column);
        let Some(id) = number("id")? else { break };
        let member = MemberRecord {
            id: MemberId(id),
            location: row.parsed("location")?,
            is_draining: number("member_id")?.is_some(),
        };
        let name: String = row.parsed("group_name")?;
        match groups.iter_mut().find(|group| group.name == name) {
            Some(group) => group.members.push(member),
            None => groups.push(GroupRecord {
                name,
                settings: GroupSettings {
                    quorum: number("quorum")?.map(|quorum| quorum as u32),
                    capacity_bytes: number("capacity_bytes")?.map(|bytes| bytes as u64),
                },
                drain_bytes: number("drain_bytes")?.map(|bytes| bytes as u64),
                members: vec![member],
            }),
        }
    }
    let first = rows.first().ok_or(sqlx::Error::RowNotFound)?;
    let version = first.number("value")?;
    Ok(LayoutRecord { version, groups })
}

/// Gives the layout's version, which cannot change until the transaction ends. SQLite has one
/// writer at a time in any case.
pub async fn hold_layout(transaction: &mut AnyConnection) -> Result<i64> {
    let query = sqlx::query_scalar(match transaction.backend_name() {
        "SQLite" => "SELECT value FROM counters WHERE name = 'layout'",
        _ => "SELECT value FROM counters WHERE name = 'layout' FOR SHARE",
    });
    query.fetch_one(transaction).await
}

pub async fn drain(
    connection: &mut AnyConnection,
    member: MemberId,
) -> Result<Option<DrainRecord>> {
    sqlx::query("SELECT after_key, done_bytes, has_ended FROM member_drains WHERE member_id = $1")
        .bind(member.0)
        .try_map(|row: AnyRow| {
            Ok(DrainRecord {
                after: row.optional("after_key")?,
                done_bytes: row.number("done_bytes")?,
                has_ended: row.flag("has_ended")?,
            })
        })
        .fetch_optional(connection)
        .await
}

pub async fn save_drain(
    transaction: &mut AnyConnection,
    version: i64,
    member: MemberId,
    drain: &DrainRecord,
) -> Result<bool> {
    if hold_layout(transaction).await? != version {
        return Ok(false);
    }
    sqlx::query(
        "UPDATE member_drains SET after_key = $1, done_bytes = $2, has_ended = $3
         WHERE member_id = $4",
    )
    .bind(drain.after.as_ref().map(Key::to_string))
    .bind(drain.done_bytes as i64)
    .bind(i64::from(drain.has_ended))
    .bind(member.0)
    .execute(transaction)
    .await?;
    Ok(true)
}
