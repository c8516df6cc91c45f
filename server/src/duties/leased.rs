//! The duties that one node at a time does for all.

use std::time::Duration;

use catalog::Lease;
use library::{Library, Upkeep};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Alarm, Failure, PAUSE_AFTER_FAILURE, caught, report};

/// How long a dead node's duties go undone.
const LEASE_TERM: Duration = Duration::from_secs(15);
const LEASE_RENEWAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub(super) enum Leased {
    /// Fills, repairs and drains.
    Resync,
    Scrub,
    Merge,
    CleanUp,
}

impl Leased {
    pub(super) const ALL: [Self; 4] = [Self::Resync, Self::Scrub, Self::Merge, Self::CleanUp];

    fn name(self) -> &'static str {
        match self {
            Self::Resync => "resync",
            Self::Scrub => "scrub",
            Self::Merge => "merge",
            Self::CleanUp => "clean-up",
        }
    }

    fn period(self) -> Duration {
        match self {
            Self::Resync | Self::Scrub => Duration::from_secs(5),
            Self::Merge | Self::CleanUp => Duration::from_secs(5 * 60),
        }
    }

    async fn round(self, library: &Library, lease: &Lease) -> Result<(), Failure> {
        match self {
            Self::Resync => library.store().resync().await?,
            Self::Scrub => library.store().scrub().await?,
            Self::Merge => library.merge_packs(lease, &Upkeep::default()).await?,
            Self::CleanUp => library.clean_up(lease, &Upkeep::default()).await?,
        }
        Ok(())
    }
}

pub(super) struct Runner {
    pub(super) duty: Leased,
    pub(super) library: Library,
    pub(super) holder: String,
    pub(super) alarm: Alarm,
    pub(super) stop: CancellationToken,
}

impl Runner {
    pub(super) async fn run(self) {
        while !self.stop.is_cancelled() {
            let longest = match self.hold().await {
                Ok(()) => LEASE_RENEWAL,
                Err(error) => {
                    report(self.duty.name(), &error);
                    PAUSE_AFTER_FAILURE
                }
            };
            let pause = self.alarm.pause(longest);
            self.stop.run_until_cancelled(pause).await;
        }
    }

    /// Does the duty for as long as this node has its lease.
    async fn hold(&self) -> Result<(), Failure> {
        let Some(lease) = self.lease().await? else {
            return Ok(());
        };
        let outcome = tokio::select! {
            failed = caught(self.rounds(&lease)) => failed,
            lost = self.renew() => lost,
            () = self.stop.cancelled() => Ok(()),
        };
        let released = self.library.catalog().release(lease).await;
        outcome.and(released.map_err(Failure::from))
    }

    /// Ends only by failing.
    async fn rounds(&self, lease: &Lease) -> Result<(), Failure> {
        loop {
            let pause = self.alarm.pause(self.duty.period());
            self.duty.round(&self.library, lease).await?;
            pause.await;
        }
    }

    /// Ends when another node has taken the lease.
    async fn renew(&self) -> Result<(), Failure> {
        loop {
            sleep(LEASE_RENEWAL).await;
            if self.lease().await?.is_none() {
                return Ok(());
            }
        }
    }

    async fn lease(&self) -> Result<Option<Lease>, catalog::Error> {
        let catalog = self.library.catalog();
        (catalog.lease(self.duty.name(), &self.holder, LEASE_TERM)).await
    }
}
