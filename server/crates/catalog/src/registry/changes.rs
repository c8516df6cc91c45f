//! Changes to groups and members. Each first takes the layout's lock, so no write can commit
//! between a check here and the change that it allows.

use sqlx::{AnyConnection, Result};
use store::{Change, Changed, MemberId};

use super::copies::{tally, tally_missing};
use crate::packs;

/// The caller rolls back unless this gives [`Changed::Done`].
pub async fn make(tx: &mut AnyConnection, version: i64, changes: &[Change]) -> Result<Changed> {
    if packs::advance(tx, "layout", 1).await? != version + 1 {
        return Ok(Changed::Stale);
    }
    for change in changes {
        match last_copies(tx, change).await? {
            0 => apply(tx, change).await?,
            objects => return Ok(Changed::LastCopies(objects)),
        }
    }
    Ok(Changed::Done)
}

/// How many objects `change` would leave with no copy.
async fn last_copies(tx: &mut AnyConnection, change: &Change) -> Result<u64> {
    let (group, keepers, with_leavers) = match change {
        Change::RemoveMember {
            id,
            keepers: Some(keepers),
            was_read,
        } => {
            let group = sqlx::query_scalar("SELECT group_name FROM members WHERE id = $1");
            let group: String = group.bind(id.0).fetch_one(&mut *tx).await?;
            if !was_read {
                return lacked_by_all(tx, &group, keepers).await;
            }
            (group, &keepers[..], [keepers, &[*id][..]].concat())
        }
        Change::RemoveGroup {
            name,
            unless_lacked_by,
            ..
        } => match unless_lacked_by {
            Some(leavers) => (name.clone(), &[][..], leavers.clone()),
            None => return Ok(tally(tx, name).await?.objects),
        },
        _ => return Ok(0),
    };
    let after = lacked_by_all(tx, &group, keepers).await?;
    Ok(after.saturating_sub(lacked_by_all(tx, &group, &with_leavers).await?))
}

async fn lacked_by_all(tx: &mut AnyConnection, group: &str, members: &[MemberId]) -> Result<u64> {
    Ok(match members {
        [] => tally(tx, group).await?.objects,
        _ => tally_missing(tx, members).await?.objects,
    })
}

async fn apply(tx: &mut AnyConnection, change: &Change) -> Result<()> {
    let statement = match change {
        Change::AddGroup(name) => {
            sqlx::query("INSERT INTO storage_groups (name) VALUES ($1)").bind(name)
        }
        Change::SetGroup(name, settings) => sqlx::query(
            "UPDATE storage_groups SET quorum = $1, capacity_bytes = $2 WHERE name = $3",
        )
        .bind(settings.quorum.map(i64::from))
        .bind(settings.capacity_bytes.map(|bytes| bytes as i64))
        .bind(name),
        Change::DrainGroup(name, is_on) => {
            let bytes = tally(tx, name).await?.bytes as i64;
            sqlx::query("UPDATE storage_groups SET drain_bytes = $1 WHERE name = $2")
                .bind(is_on.then_some(bytes))
                .bind(name)
        }
        Change::RemoveGroup { name, heir, .. } => {
            bequeath(tx, name, heir).await?;
            sqlx::query("DELETE FROM storage_groups WHERE name = $1").bind(name)
        }
        Change::AddMember {
            group,
            id,
            location,
        } => {
            sqlx::query("INSERT INTO members (id, group_name, location) VALUES ($1, $2, $3)")
                .bind(id.0)
                .bind(group)
                .bind(location)
                .execute(&mut *tx)
                .await?;
            // A recovered member brings its own id.
            sqlx::query("UPDATE counters SET value = $1 WHERE name = 'member' AND value < $1")
                .bind(id.0)
                .execute(&mut *tx)
                .await?;
            sqlx::query(
                "INSERT INTO missing_copies (member_id, object_key, size_bytes)
                 SELECT $1, object_key, size_bytes FROM objects
                 WHERE state = 'live' AND group_name = $2",
            )
            .bind(id.0)
            .bind(group)
        }
        Change::Relocate(id, location) => {
            sqlx::query("UPDATE members SET location = $1 WHERE id = $2")
                .bind(location)
                .bind(id.0)
        }
        Change::DrainMember(id, true) => {
            restart_drains(tx, *id).await?;
            sqlx::query("INSERT INTO member_drains (member_id) VALUES ($1)").bind(id.0)
        }
        Change::DrainMember(id, false) => {
            let stop = sqlx::query("DELETE FROM member_drains WHERE member_id = $1");
            stop.bind(id.0).execute(&mut *tx).await?;
            return restart_drains(tx, *id).await;
        }
        Change::RemoveMember { id, .. } => {
            restart_drains(tx, *id).await?;
            return remove_member(tx, *id).await;
        }
    };
    statement.execute(tx).await.map(drop)
}

/// A drain verifies the members that stay, so it starts again when one of them comes or goes.
async fn restart_drains(tx: &mut AnyConnection, member: MemberId) -> Result<()> {
    let restart = sqlx::query(
        "UPDATE member_drains SET after_key = NULL, done_bytes = 0, has_ended = 0
         WHERE $1 NOT IN (SELECT member_id FROM member_drains) AND member_id IN
             (SELECT id FROM members
              WHERE group_name = (SELECT group_name FROM members WHERE id = $1))",
    );
    restart.bind(member.0).execute(tx).await.map(drop)
}

async fn remove_member(tx: &mut AnyConnection, id: MemberId) -> Result<()> {
    for sql in [
        "DELETE FROM missing_copies WHERE member_id = $1",
        "DELETE FROM stray_copies WHERE member_id = $1",
        "DELETE FROM member_drains WHERE member_id = $1",
        "DELETE FROM members WHERE id = $1",
    ] {
        sqlx::query(sql).bind(id.0).execute(&mut *tx).await?;
    }
    Ok(())
}

/// Removes a group's members, and gives its rows to `heir`: live ones as lost, the rest as void.
async fn bequeath(tx: &mut AnyConnection, group: &str, heir: &str) -> Result<()> {
    for member in super::copies::members_of(tx, group).await? {
        remove_member(tx, member).await?;
    }
    for sql in [
        "INSERT INTO missing_copies (member_id, object_key, size_bytes)
         SELECT id, object_key, size_bytes FROM objects, members
         WHERE state = 'live' AND objects.group_name = $1 AND members.group_name = $2",
        "UPDATE objects
         SET group_name = $2, roamed = 1, state = CASE state WHEN 'live' THEN 'live' ELSE 'void' END
         WHERE group_name = $1",
    ] {
        let statement = sqlx::query(sql).bind(group).bind(heir);
        statement.execute(&mut *tx).await?;
    }
    Ok(())
}
