//! Each site's log, and how much of it is archived and checkpointed. A position moves only from
//! where its writer last saw it, so two writers cannot both succeed.

use sqlx::{
    AnyConnection,
    any::{AnyQueryResult, AnyRow},
};

use crate::{Address, Catalog, Error, NewParts, Written, columns::Columns, objects};

/// Positions in a site's log. The first object is at 1.
#[derive(Clone, Debug)]
pub struct Progress {
    pub logged: i64,
    pub alerted: i64,
    pub posted: i64,
    pub archived: i64,
    pub checkpointed: i64,
    pub checkpoint: Option<Address>,
}

/// What came of the log between two positions.
#[derive(Debug)]
pub struct Save {
    pub after: i64,
    pub through: i64,
    pub parts: Vec<NewParts>,
    /// The state at `through`. It takes the place of the last one, and of the log up to there.
    pub checkpoint: Option<Written>,
}

impl Catalog {
    pub async fn progress(&self, site: &str) -> Result<Progress, Error> {
        let query = sqlx::query(
            "SELECT logged, alerted, posted, archived, checkpointed, group_name, object_key
             FROM sites LEFT JOIN objects ON object_key = checkpoint_key WHERE id = $1",
        )
        .bind(site)
        .try_map(|row: AnyRow| {
            let key: Option<String> = row.optional("object_key")?;
            Ok(Progress {
                logged: row.number("logged")?,
                alerted: row.number("alerted")?,
                posted: row.number("posted")?,
                archived: row.number("archived")?,
                checkpointed: row.number("checkpointed")?,
                checkpoint: key.map(|_| Address::from_row(&row)).transpose()?,
            })
        });
        Ok(query.fetch_one(&self.pool).await?)
    }

    /// Up to `limit` log objects, each with its position, in order.
    pub async fn log(
        &self,
        site: &str,
        after: i64,
        limit: u32,
    ) -> Result<Vec<(i64, Address)>, Error> {
        let query = sqlx::query(
            "SELECT log_position, group_name, object_key
             FROM log_objects JOIN objects USING (object_key)
             WHERE site = $1 AND log_position > $2 ORDER BY log_position LIMIT $3",
        )
        .bind(site)
        .bind(after)
        .bind(i64::from(limit))
        .try_map(|row: AnyRow| Ok((row.number("log_position")?, Address::from_row(&row)?)));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The stored size of all log objects that have held reads.
    pub async fn read_bytes(&self) -> Result<u64, Error> {
        let query =
            sqlx::query("SELECT CAST(coalesce(sum(read_bytes), 0) AS BIGINT) AS total FROM sites");
        Ok(query.fetch_one(&self.pool).await?.number("total")?)
    }

    pub async fn append_log(
        &self,
        site: &str,
        position: i64,
        object: &Written,
        read_bytes: usize,
    ) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        let moved = sqlx::query(
            "UPDATE sites SET logged = $2, read_bytes = read_bytes + $3
             WHERE id = $1 AND logged = $2 - 1",
        )
        .bind(site)
        .bind(position)
        .bind(read_bytes as i64)
        .execute(&mut *transaction);
        require_moved(moved.await?)?;
        object.make_live(&mut transaction).await?;
        sqlx::query("INSERT INTO log_objects (site, log_position, object_key) VALUES ($1, $2, $3)")
            .bind(site)
            .bind(position)
            .bind(object.key.as_str())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn save(&self, site: &str, save: &Save) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        let moved = sqlx::query("UPDATE sites SET archived = $3 WHERE id = $1 AND archived = $2")
            .bind(site)
            .bind(save.after)
            .bind(save.through)
            .execute(&mut *transaction);
        require_moved(moved.await?)?;
        for parts in &save.parts {
            parts.add(&mut transaction, site).await?;
        }
        if let Some(checkpoint) = &save.checkpoint {
            replace_checkpoint(&mut transaction, site, save.through, checkpoint).await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn replace_checkpoint(
    transaction: &mut AnyConnection,
    site: &str,
    position: i64,
    checkpoint: &Written,
) -> Result<(), Error> {
    checkpoint.make_live(transaction).await?;
    let last: Option<String> = sqlx::query_scalar("SELECT checkpoint_key FROM sites WHERE id = $1")
        .bind(site)
        .fetch_one(&mut *transaction)
        .await?;
    sqlx::query("UPDATE sites SET checkpointed = $2, checkpoint_key = $3 WHERE id = $1")
        .bind(site)
        .bind(position)
        .bind(checkpoint.key.as_str())
        .execute(&mut *transaction)
        .await?;
    let mut replaced: Vec<String> = sqlx::query_scalar(
        "DELETE FROM log_objects WHERE site = $1 AND log_position <= $2 RETURNING object_key",
    )
    .bind(site)
    .bind(position)
    .fetch_all(&mut *transaction)
    .await?;
    replaced.extend(last);
    Ok(objects::give_up(transaction, &replaced).await?)
}

fn require_moved(update: AnyQueryResult) -> Result<(), Error> {
    match update.rows_affected() {
        0 => Err(Error::Conflict),
        _ => Ok(()),
    }
}
