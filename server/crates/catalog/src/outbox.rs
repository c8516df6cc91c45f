//! Messages on their way from this server's sites to others.

use base64::{Engine, prelude::BASE64_STANDARD};
use sqlx::{Row, any::AnyRow};

use crate::{Catalog, Error, batch::Batch, columns::Columns, now};

/// The way from one site to another. Each has a queue of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub sender: String,
    pub receiver: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaneStatus {
    pub lane: Lane,
    pub backlog: u64,
    pub sent_bytes: u64,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Queued {
    pub message: Vec<u8>,
    /// The log object that gave it, and its place among that one's.
    place: (i64, i64),
}

impl Catalog {
    /// Queues what one log object gave, each message with its receiver, unless that has been done.
    pub async fn queue_messages(
        &self,
        site: &str,
        position: i64,
        messages: &[(String, Vec<u8>)],
    ) -> Result<(), Error> {
        if messages.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin().await?;
        let moved = sqlx::query("UPDATE sites SET posted = $2 WHERE id = $1 AND posted < $2");
        let moved = moved.bind(site).bind(position).execute(&mut *transaction);
        if moved.await?.rows_affected() == 0 {
            return Ok(());
        }
        let (numbered, now_ms) = (
            Vec::from_iter((0_i64..).zip(messages)),
            now().timestamp_millis(),
        );
        // A backup may have brought some of them back.
        Batch::rows(
            "INSERT INTO outbox (sender, receiver, log_position, ordinal, message, size_bytes, queued_ms)
             VALUES {} ON CONFLICT DO NOTHING",
            7,
        )
        .execute(&mut transaction, &numbered, |statement, &(ordinal, (receiver, message))| {
            statement
                .bind(site)
                .bind(receiver)
                .bind(position)
                .bind(ordinal)
                .bind(BASE64_STANDARD.encode(message))
                .bind(message.len() as i64)
                .bind(now_ms)
        })
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn lanes_with_messages(&self) -> Result<Vec<Lane>, Error> {
        let query = sqlx::query("SELECT DISTINCT sender, receiver FROM outbox");
        let query = query.try_map(|row| lane(&row));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Up to `most` of the oldest, as many as fit in `most_bytes`.
    pub async fn next_messages(
        &self,
        lane: &Lane,
        most: usize,
        most_bytes: usize,
    ) -> Result<Vec<Queued>, Error> {
        let query = sqlx::query(
            "SELECT log_position, ordinal, message FROM (
                 SELECT *, sum(size_bytes) OVER (ORDER BY log_position, ordinal) AS total FROM (
                     SELECT * FROM outbox WHERE sender = $1 AND receiver = $2
                     ORDER BY log_position, ordinal LIMIT $3) AS oldest) AS summed
             WHERE total <= $4 ORDER BY log_position, ordinal",
        )
        .bind(&lane.sender)
        .bind(&lane.receiver)
        .bind(most as i64)
        .bind(most_bytes as i64)
        .try_map(|row: AnyRow| {
            let message = BASE64_STANDARD.decode(row.try_get::<&str, _>("message")?);
            Ok(Queued {
                message: message.map_err(sqlx::Error::decode)?,
                place: (row.number("log_position")?, row.number("ordinal")?),
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Takes what [`Catalog::next_messages`] gave out of the queue.
    pub async fn note_sent(&self, lane: &Lane, sent: &[Queued]) -> Result<(), Error> {
        let Some(last) = sent.last() else {
            return Ok(());
        };
        let mut transaction = self.begin().await?;
        sqlx::query(
            "DELETE FROM outbox
             WHERE sender = $1 AND receiver = $2 AND (log_position, ordinal) <= ($3, $4)",
        )
        .bind(&lane.sender)
        .bind(&lane.receiver)
        .bind(last.place.0)
        .bind(last.place.1)
        .execute(&mut *transaction)
        .await?;
        sqlx::query(
            "INSERT INTO lanes (sender, receiver, sent_bytes) VALUES ($1, $2, $3)
             ON CONFLICT (sender, receiver) DO UPDATE
             SET sent_bytes = lanes.sent_bytes + $3, error = NULL",
        )
        .bind(&lane.sender)
        .bind(&lane.receiver)
        .bind(sent.iter().map(|sent| sent.message.len()).sum::<usize>() as i64)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_unsent(&self, lane: &Lane, error: &str) -> Result<(), Error> {
        let query = sqlx::query(
            "INSERT INTO lanes (sender, receiver, error) VALUES ($1, $2, $3)
             ON CONFLICT (sender, receiver) DO UPDATE SET error = $3",
        );
        let query = query.bind(&lane.sender).bind(&lane.receiver).bind(error);
        self.write(query).await?;
        Ok(())
    }

    /// Gives up the messages queued before `oldest_ms`, and all but the newest `most`. A lane that
    /// is left empty, and has never carried one, is forgotten.
    pub async fn trim_lane(&self, lane: &Lane, oldest_ms: i64, most: u32) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        sqlx::query(
            "DELETE FROM outbox WHERE sender = $1 AND receiver = $2 AND (queued_ms < $3
                 OR (log_position, ordinal) <= (
                     SELECT log_position, ordinal FROM outbox WHERE sender = $1 AND receiver = $2
                     ORDER BY log_position DESC, ordinal DESC LIMIT 1 OFFSET $4))",
        )
        .bind(&lane.sender)
        .bind(&lane.receiver)
        .bind(oldest_ms)
        .bind(i64::from(most))
        .execute(&mut *transaction)
        .await?;
        sqlx::query(
            "DELETE FROM lanes WHERE sender = $1 AND receiver = $2 AND sent_bytes = 0
             AND NOT EXISTS (SELECT 1 FROM outbox WHERE sender = $1 AND receiver = $2)",
        )
        .bind(&lane.sender)
        .bind(&lane.receiver)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Every lane that has had a message.
    pub async fn lanes(&self) -> Result<Vec<LaneStatus>, Error> {
        let query = sqlx::query(
            "SELECT sender, receiver, CAST(sum(queued) AS BIGINT) AS backlog,
                 CAST(sum(sent_bytes) AS BIGINT) AS sent_bytes, max(error) AS error
             FROM (SELECT sender, receiver, 0 AS queued, sent_bytes, error FROM lanes
                   UNION ALL SELECT sender, receiver, 1, 0, NULL FROM outbox) AS parts
             GROUP BY sender, receiver",
        )
        .try_map(|row: AnyRow| {
            Ok(LaneStatus {
                lane: lane(&row)?,
                backlog: row.number("backlog")?,
                sent_bytes: row.number("sent_bytes")?,
                error: row.optional("error")?,
            })
        });
        Ok(query.fetch_all(&self.pool).await?)
    }
}

fn lane(row: &AnyRow) -> sqlx::Result<Lane> {
    Ok(Lane {
        sender: row.parsed("sender")?,
        receiver: row.parsed("receiver")?,
    })
}
