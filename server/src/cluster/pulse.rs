//! The heartbeat. It renews this node and its leases, reads the roster, and finds out when the
//! catalog is gone.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use catalog::{Catalog, Condition};
use store::Store;
use tokio::time::{Instant, sleep_until, timeout};

use super::{Cluster, View};

const LONGEST_BEAT: Duration = Duration::from_secs(4);

/// One failure may be a broken connection, or a pause of this process.
const FAILURES_TO_CUT_OFF: u32 = 2;

impl Cluster {
    pub(super) async fn start_pulse(&self, catalog: &Catalog) -> Result<(), catalog::Error> {
        self.beat_on(catalog).await?;
        let cluster = self.clone();
        let left = self.0.left.clone();
        tokio::spawn(left.run_until_cancelled_owned(async move { cluster.pulse().await }));
        Ok(())
    }

    async fn pulse(&self) {
        let (mut failures, mut begun) = (0, Instant::now());
        loop {
            sleep_until(begun + self.0.pace.beat).await;
            begun = Instant::now();
            let cause = match timeout(LONGEST_BEAT, self.beat()).await {
                Ok(Ok(())) => {
                    failures = 0;
                    continue;
                }
                Ok(Err(error)) => error.to_string(),
                Err(late) => late.to_string(),
            };
            failures += 1;
            // SQLite can be busy, but not away.
            if failures == FAILURES_TO_CUT_OFF && self.0.catalog.can_be_shared() {
                tracing::error!(cause, "the catalog does not answer");
                self.0.view.send_modify(|view| view.is_cut_off = true);
            }
        }
    }

    pub(super) async fn beat(&self) -> Result<(), catalog::Error> {
        self.beat_on(&self.0.catalog).await
    }

    async fn beat_on(&self, catalog: &Catalog) -> Result<(), catalog::Error> {
        let (since, own, term) = (Instant::now(), &self.0.own, self.0.pace.term);
        let condition = Condition {
            is_ready: self.is_ready(),
            can_store: self.0.can_store.load(Relaxed),
        };
        if !catalog.beat(&own.run, condition, term).await? {
            self.0.replaced.cancel();
            return Ok(());
        }
        let roster = catalog.roster().await?;
        self.0.view.send_if_modified(|view| {
            if view.is_cut_off {
                tracing::info!("the catalog answers again");
            }
            let is_later = since >= view.since;
            if is_later {
                *view = View {
                    roster,
                    since,
                    is_cut_off: false,
                };
            }
            is_later
        });
        Ok(())
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.0.is_ready.load(Relaxed)
    }

    /// From now on other nodes may give it a share of their queries.
    pub(crate) async fn note_ready(&self) {
        self.0.is_ready.store(true, Relaxed);
        // If this fails, the next heartbeat tells.
        self.beat().await.ok();
    }

    pub(crate) async fn check_storage(&self, store: &Store) {
        self.0.can_store.store(store.is_writable().await, Relaxed);
    }

    /// Ends if another process takes this node's id or address, or an admin removes it.
    pub async fn until_replaced(&self) {
        self.0.replaced.cancelled().await;
    }

    /// Gives up all its leases, so that the others need not wait for them to run out.
    pub async fn leave(&self) {
        self.0.left.cancel();
        let catalog = &self.0.catalog;
        if let Err(error) = catalog.note_node_stopped(&self.0.own.run).await {
            tracing::warn!(%error, "the other nodes will have to find out that this one has gone");
        }
        catalog.close().await;
    }
}
