//! For each tag that this server has had or holds the list of: the servers that have had it.

use std::collections::{HashMap, HashSet};

use model::epc::Epc;
use sqlx::{AnyConnection, any::AnyRow};

use crate::{
    Catalog, Error,
    batch::{self, Batch},
    columns::Columns,
    now,
};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredList {
    pub entries: String,
    /// Whether another server had the tag last.
    pub is_elsewhere: bool,
}

pub type StoredLists = HashMap<Epc, StoredList>;

pub struct ListChange {
    pub epc: Epc,
    pub list: StoredList,
    pub is_kept: bool,
    /// The servers that are now owed it.
    pub receivers: Vec<i64>,
}

/// The first lists that one server is owed, in the catalog's order.
pub struct OwedLists {
    pub lists: Vec<(Epc, String)>,
    server: i64,
    last_turn: i64,
}

impl Catalog {
    /// When it began to hold lists, and what they were last shared among in full.
    pub async fn list_state(&self) -> Result<(i64, Option<String>), Error> {
        let begin = sqlx::query(
            "INSERT INTO list_state (id, turn, since_ms, sent_bytes) VALUES (1, 0, $1, 0)
             ON CONFLICT (id) DO NOTHING",
        );
        let begin = begin.bind(now().timestamp_millis());
        self.write(begin).await?;
        let query = sqlx::query("SELECT since_ms, seats FROM list_state");
        let row = query.fetch_one(&self.pool).await?;
        Ok((row.number("since_ms")?, row.optional("seats")?))
    }

    /// It waits for any change of lists that is under way.
    pub async fn note_list_seats(&self, seats: Option<&str>) -> Result<(), Error> {
        let query = sqlx::query("UPDATE list_state SET seats = $1").bind(seats);
        self.write(query).await?;
        Ok(())
    }

    pub async fn tag_lists(&self, epcs: &[&Epc]) -> Result<StoredLists, Error> {
        Ok(read(&mut *self.pool.acquire().await?, epcs).await?)
    }

    /// Those of `epcs` that another server had last.
    pub async fn tags_elsewhere(&self, epcs: &[&Epc]) -> Result<HashSet<Epc>, Error> {
        let query = Batch::list("SELECT epc FROM tag_lists WHERE is_elsewhere = 1 AND epc IN ({})");
        let mut connection = self.pool.acquire().await?;
        let rows = query.fetch(&mut connection, epcs, batch::text).await?;
        let epcs = rows.iter().map(|row| row.parsed("epc"));
        Ok(epcs.collect::<Result<_, _>>()?)
    }

    /// A page of the tags that have lists.
    pub async fn listed_tags(&self, after: Option<&Epc>, limit: usize) -> Result<Vec<Epc>, Error> {
        let query = sqlx::query("SELECT epc FROM tag_lists WHERE epc > $1 ORDER BY epc LIMIT $2")
            .bind(after.map(Epc::to_string).unwrap_or_default())
            .bind(limit as i64)
            .try_map(|row: AnyRow| row.parsed("epc"));
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// Changes take turns, so `change` sees all earlier ones. It gives a tag one change at most.
    pub async fn change_tag_lists<T, E: From<Error>>(
        &self,
        epcs: &[&Epc],
        change: impl FnOnce(&StoredLists) -> Result<(Vec<ListChange>, T), E>,
    ) -> Result<T, E> {
        let begun = async {
            let mut transaction = self.begin().await?;
            let turn = sqlx::query_scalar("UPDATE list_state SET turn = turn + 1 RETURNING turn");
            let turn: i64 = turn.fetch_one(&mut *transaction).await?;
            let stored = read(&mut transaction, epcs).await?;
            Ok::<_, Error>((transaction, turn, stored))
        };
        let (mut transaction, turn, stored) = begun.await?;
        let (changes, outcome) = change(&stored)?;
        let written = async {
            write(&mut transaction, turn, &changes).await?;
            transaction.commit().await
        };
        written.await.map_err(Error::from)?;
        Ok(outcome)
    }

    pub async fn servers_owed_lists(&self) -> Result<Vec<i64>, Error> {
        // It skips from server to server, however many lists each is owed.
        let query = sqlx::query_scalar(
            "WITH RECURSIVE found (server) AS (
                 SELECT min(server) FROM owed_lists
                 UNION ALL
                 SELECT (SELECT min(server) FROM owed_lists WHERE server > found.server)
                 FROM found WHERE found.server IS NOT NULL
             )
             SELECT server FROM found WHERE server IS NOT NULL",
        );
        Ok(query.fetch_all(&self.pool).await?)
    }

    pub async fn lists_owed(&self, server: i64, limit: usize) -> Result<OwedLists, Error> {
        let query = sqlx::query("SELECT * FROM owed_lists WHERE server = $1 ORDER BY epc LIMIT $2");
        let query = query.bind(server).bind(limit as i64);
        let (mut lists, mut last_turn) = (Vec::new(), 0);
        for row in query.fetch_all(&self.pool).await? {
            lists.push((row.parsed("epc")?, row.parsed("entries")?));
            last_turn = last_turn.max(row.number("turn")?);
        }
        Ok(OwedLists {
            lists,
            server,
            last_turn,
        })
    }

    /// Any that has changed since is still owed.
    pub async fn note_lists_sent(&self, owed: &OwedLists, bytes: usize) -> Result<(), Error> {
        let mut transaction = self.begin().await?;
        let count = sqlx::query("UPDATE list_state SET sent_bytes = sent_bytes + $1");
        count.bind(bytes as i64).execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM owed_lists WHERE server = $1 AND epc <= $2 AND turn <= $3")
            .bind(owed.server)
            .bind(owed.lists.last().map(|(epc, _)| epc.to_string()))
            .bind(owed.last_turn)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Of all the lists that this server has sent, as compressed.
    pub async fn list_bytes(&self) -> Result<u64, Error> {
        let query = sqlx::query("SELECT sent_bytes FROM list_state");
        Ok(query.fetch_one(&self.pool).await?.number("sent_bytes")?)
    }
}

async fn read(connection: &mut AnyConnection, epcs: &[&Epc]) -> sqlx::Result<StoredLists> {
    let query = Batch::list("SELECT * FROM tag_lists WHERE epc IN ({})");
    let stored = |row: &AnyRow| {
        let list = StoredList {
            entries: row.parsed("entries")?,
            is_elsewhere: row.flag("is_elsewhere")?,
        };
        Ok((row.parsed("epc")?, list))
    };
    let rows = query.fetch(connection, epcs, batch::text).await?;
    rows.iter().map(stored).collect()
}

async fn write(
    connection: &mut AnyConnection,
    turn: i64,
    changes: &[ListChange],
) -> sqlx::Result<()> {
    let (kept, dropped): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.is_kept);
    let keep = Batch::rows(
        "INSERT INTO tag_lists (epc, entries, is_elsewhere) VALUES {} ON CONFLICT (epc)
         DO UPDATE SET entries = excluded.entries, is_elsewhere = excluded.is_elsewhere",
        3,
    );
    keep.execute(connection, &kept, |statement, change| {
        (statement.bind(change.epc.to_string()))
            .bind(change.list.entries.clone())
            .bind(i64::from(change.list.is_elsewhere))
    })
    .await?;
    let dropped: Vec<_> = dropped.iter().map(|change| change.epc.clone()).collect();
    let drop = Batch::list("DELETE FROM tag_lists WHERE epc IN ({})");
    drop.execute(connection, &dropped, batch::text).await?;

    let mut owed = Vec::new();
    for change in changes {
        owed.extend(change.receivers.iter().map(|&server| (server, change)));
    }
    let owe = Batch::rows(
        "INSERT INTO owed_lists (server, epc, entries, turn) VALUES {} ON CONFLICT (server, epc)
         DO UPDATE SET entries = excluded.entries, turn = excluded.turn",
        4,
    );
    owe.execute(connection, &owed, |statement, (server, change)| {
        (statement.bind(*server).bind(change.epc.to_string()))
            .bind(change.list.entries.clone())
            .bind(turn)
    })
    .await?;
    Ok(())
}
