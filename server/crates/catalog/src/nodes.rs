//! The nodes that share this catalog, and their heartbeats.

use std::{collections::BTreeMap, time::Duration};

use chrono::{DateTime, Utc};
use sqlx::any::AnyRow;

use crate::{Catalog, Error, Lease, columns::Columns, milliseconds, now};

/// One process, as it describes itself.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeRun {
    pub id: String,
    pub run: String,
    pub address: String,
    pub version: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeRow {
    pub own: NodeRun,
    pub is_alive: bool,
    pub condition: Condition,
    pub is_draining: bool,
    pub started_at: DateTime<Utc>,
    pub seen_at: DateTime<Utc>,
}

/// What a node says of itself with each heartbeat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Condition {
    /// It answers, and has indexed the library.
    pub is_ready: bool,
    pub can_store: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    /// In order of address.
    pub nodes: Vec<NodeRow>,
    /// Those whose terms have not ended.
    pub leases: Vec<Lease>,
}

impl Catalog {
    /// Whether several nodes can use it.
    pub fn can_be_shared(&self) -> bool {
        !self.is_sqlite
    }

    /// The database's time, so that nodes' clocks need not agree on when a term ends.
    pub(crate) async fn clock_ms(&self) -> sqlx::Result<i64> {
        if self.is_sqlite {
            return Ok(now().timestamp_millis());
        }
        let time = "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)";
        sqlx::query_scalar(time).fetch_one(&self.pool).await
    }

    /// This machine's IP address, as a database on the network sees it.
    pub async fn own_ip(&self) -> Result<Option<String>, Error> {
        if self.is_sqlite {
            return Ok(None);
        }
        let query = sqlx::query_scalar("SELECT host(inet_client_addr())");
        Ok(query.fetch_one(&self.pool).await?)
    }

    /// It takes the place of its data folder's last run, and of any node at its address. On SQLite it
    /// takes the place of all. Their leases end.
    pub async fn add_node(&self, node: &NodeRun, term: Duration) -> Result<(), Error> {
        let now_ms = self.clock_ms().await?;
        let mut transaction = self.begin().await?;
        sqlx::query(
            "UPDATE leases SET expires_ms = 0
             WHERE $3 = 1 OR holder IN (SELECT run FROM nodes WHERE id = $1 OR address = $2)",
        )
        .bind(&node.id)
        .bind(&node.address)
        .bind(i64::from(self.is_sqlite))
        .execute(&mut *transaction)
        .await?;
        sqlx::query("DELETE FROM nodes WHERE id <> $1 AND (address = $2 OR $3 = 1)")
            .bind(&node.id)
            .bind(&node.address)
            .bind(i64::from(self.is_sqlite))
            .execute(&mut *transaction)
            .await?;
        sqlx::query(
            "INSERT INTO nodes (id, run, address, version, is_ready, can_store, is_draining, started_ms, seen_ms, expires_ms)
             VALUES ($1, $2, $3, $4, 0, 0, 0, $5, $5, $6)
             ON CONFLICT (id) DO UPDATE SET run = $2, address = $3, version = $4, is_ready = 0,
                 can_store = 0,
                 started_ms = $5, seen_ms = $5, expires_ms = $6",
        )
        .bind(&node.id)
        .bind(&node.run)
        .bind(&node.address)
        .bind(&node.version)
        .bind(now_ms)
        .bind(now_ms + milliseconds(term))
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    /// Renews the node and its leases. False if it has been replaced or forgotten. It uses no
    /// transaction, so a node that is paused here holds no lock.
    pub async fn beat(
        &self,
        run: &str,
        condition: Condition,
        term: Duration,
    ) -> Result<bool, Error> {
        let now_ms = self.clock_ms().await?;
        let node = "UPDATE nodes SET is_ready = $2, can_store = $3, seen_ms = $4, expires_ms = $5
                    WHERE run = $1";
        let node = sqlx::query(node)
            .bind(run)
            .bind(i64::from(condition.is_ready));
        let node = node.bind(i64::from(condition.can_store));
        let node = node.bind(now_ms).bind(now_ms + milliseconds(term));
        if node.execute(&self.pool).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let leases = "UPDATE leases SET expires_ms = $2 WHERE holder = $1 AND expires_ms > 0";
        let leases = sqlx::query(leases).bind(run);
        let leases = leases.bind(now_ms + milliseconds(term));
        leases.execute(&self.pool).await?;
        Ok(true)
    }

    pub async fn roster(&self) -> Result<Roster, Error> {
        let now_ms = self.clock_ms().await?;
        let nodes = sqlx::query("SELECT * FROM nodes ORDER BY address").try_map(|row: AnyRow| {
            Ok(NodeRow {
                own: NodeRun {
                    id: row.parsed("id")?,
                    run: row.parsed("run")?,
                    address: row.parsed("address")?,
                    version: row.parsed("version")?,
                },
                is_alive: row.number::<i64>("expires_ms")? > now_ms,
                condition: Condition {
                    is_ready: row.flag("is_ready")?,
                    can_store: row.flag("can_store")?,
                },
                is_draining: row.flag("is_draining")?,
                started_at: row.time("started_ms")?,
                seen_at: row.time("seen_ms")?,
            })
        });
        let leases = sqlx::query("SELECT * FROM leases WHERE expires_ms > $1 ORDER BY duty");
        let leases = leases.bind(now_ms).try_map(|row: AnyRow| {
            Ok(Lease {
                duty: row.parsed("duty")?,
                holder: row.parsed("holder")?,
                fence: row.number("fence")?,
            })
        });
        Ok(Roster {
            nodes: nodes.fetch_all(&self.pool).await?,
            leases: leases.fetch_all(&self.pool).await?,
        })
    }

    /// Its leases end.
    pub async fn note_node_stopped(&self, run: &str) -> Result<(), Error> {
        for sql in [
            "UPDATE leases SET expires_ms = 0 WHERE holder = $1",
            "UPDATE nodes SET expires_ms = 0 WHERE run = $1",
        ] {
            sqlx::query(sql).bind(run).execute(&self.pool).await?;
        }
        Ok(())
    }

    /// By member.
    pub async fn generations(&self) -> Result<BTreeMap<i64, i64>, Error> {
        let query = sqlx::query_as("SELECT member, generation FROM member_generations");
        Ok(query.fetch_all(&self.pool).await?.into_iter().collect())
    }

    pub async fn note_generation(&self, member: i64, generation: i64) -> Result<(), Error> {
        let query = sqlx::query(
            "INSERT INTO member_generations (member, generation) VALUES ($1, $2)
             ON CONFLICT (member) DO UPDATE SET generation = $2",
        );
        self.write(query.bind(member).bind(generation)).await?;
        Ok(())
    }

    /// It lasts through the node's restarts.
    pub async fn set_node_draining(&self, id: &str, is_draining: bool) -> Result<(), Error> {
        let query = sqlx::query("UPDATE nodes SET is_draining = $2 WHERE id = $1");
        self.write(query.bind(id).bind(i64::from(is_draining)))
            .await?;
        Ok(())
    }

    pub async fn forget_node(&self, id: &str) -> Result<(), Error> {
        let query = sqlx::query("DELETE FROM nodes WHERE id = $1");
        self.write(query.bind(id)).await?;
        Ok(())
    }
}
