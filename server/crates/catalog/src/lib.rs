//! Tallyard's own database: one code path for SQLite and PostgreSQL.

mod alerts;
mod backup;
mod batch;
mod bundles;
mod columns;
mod commit;
mod deliveries;
mod directory;
mod documents;
mod families;
mod held;
mod lease;
mod moving;
mod nodes;
mod objects;
mod open;
mod outbox;
mod packs;
mod parts;
mod peers;
mod recovery;
mod registry;
mod revisions;
mod saved;
mod schema;
mod settings;
mod site_log;
mod sources;
mod tag_lists;
mod transcripts;

use std::{
    io,
    sync::Arc,
    time::{Duration, SystemTime},
};

use chrono::{DateTime, SubsecRound, Utc};
use sqlx::{Any, AnyPool, Transaction};

pub use alerts::AlertChange;
pub use backup::{Backup, BackupError, TableRows};
pub use commit::{Commit, NewRevision};
pub use deliveries::{Attempt, Delivery};
pub use documents::{DocumentRefusal, NewDocument, Versions};
pub use families::{Contents, FamilyRow};
pub use lease::Lease;
pub use moving::MoveError;
pub use nodes::{Condition, NodeRow, NodeRun, Roster};
pub use objects::{Address, Written};
pub use open::OpenError;
pub use outbox::{Lane, LaneStatus, Queued};
pub use packs::PackInfo;
pub use parts::{Extent, NewParts, Part, PartFilter, PartRow, Run};
pub use peers::PeerRow;
pub use recovery::{FoundPack, FoundSite, NUMBER_GAP, Recovery, RecoveryError, Report, Stored};
pub use revisions::{Located, Place};
pub use saved::{SavedRefusal, SavedRow};
pub use site_log::{Progress, Save};
pub use sources::{SourceRow, TELLTALE_TABLES};
pub use tag_lists::{ListChange, OwedLists, StoredList, StoredLists};
pub use transcripts::Transcript;

const LONGEST_CALL: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Catalog {
    pool: AnyPool,
    is_sqlite: bool,
    fence: Option<Arc<Lease>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The catalog database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("Another write came first.")]
    Conflict,
    #[error("The lease on the duty {0} has changed hands.")]
    LeaseLost(String),
}

impl Catalog {
    pub fn pool(&self) -> &AnyPool {
        &self.pool
    }

    /// Begins a transaction that will write.
    pub async fn begin(&self) -> sqlx::Result<Transaction<'static, Any>> {
        let begin = match (self.is_sqlite, &self.fence) {
            // SQLite waits for the write lock only if it is asked for before the first read.
            (true, _) => "BEGIN IMMEDIATE",
            // A node that is paused or cut off must not keep its locks for longer than its leases.
            (false, None) => "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '6s'",
            // Nor may its transactions hold up a takeover one after the other.
            (false, Some(_)) => {
                "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '6s';
                 SET LOCAL lock_timeout = '5s'"
            }
        };
        let mut transaction = self.pool.begin_with(begin).await?;
        match &self.fence {
            Some(lease) if !lease.stands(&mut transaction).await? => {
                let lost = Error::LeaseLost(lease.duty.clone());
                Err(sqlx::Error::InvalidArgument(lost.to_string()))
            }
            _ => Ok(transaction),
        }
    }

    /// For a call that others queue behind. A database that fails over may never answer it, and leave
    /// its connection open. A write that is given up on may still have been made.
    pub async fn in_time<T, E: From<sqlx::Error>>(
        &self,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        if self.is_sqlite {
            return call.await;
        }
        let late = |_| Err(sqlx::Error::Io(io::ErrorKind::TimedOut.into()).into());
        (tokio::time::timeout(LONGEST_CALL, call).await).unwrap_or_else(late)
    }

    /// Runs one statement behind the fence, and gives the number of rows that it changed.
    async fn write(&self, statement: batch::Statement) -> sqlx::Result<u64> {
        let mut transaction = self.begin().await?;
        let done = statement.execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| done.rows_affected())
    }

    /// Shows that the database can be read.
    pub async fn ping(&self) -> sqlx::Result<()> {
        let query = sqlx::query("SELECT 1 FROM counters LIMIT 1");
        query.execute(&self.pool).await.map(drop)
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

/// The time, in the whole milliseconds that the catalog keeps.
pub fn now() -> DateTime<Utc> {
    DateTime::<Utc>::from(SystemTime::now()).trunc_subsecs(3)
}

pub fn now_ms() -> i64 {
    now().timestamp_millis()
}

pub fn from_ms(ms: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(ms).unwrap_or_default()
}

/// A duration as a number that can be added to a time without overflow.
fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().min(i64::MAX as u128 / 2) as i64
}
