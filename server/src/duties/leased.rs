//! The duties that one node at a time does for all.

use std::{sync::Arc, time::Duration};

use catalog::Lease;
use library::{Library, Upkeep};
use tokio_util::sync::CancellationToken;

use super::{Alarm, Failure, PAUSE_AFTER_FAILURE, caught, report};
use crate::cluster::Cluster;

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
        let store = (library.store()).through(Arc::new(library.catalog().under(lease)));
        match self {
            Self::Resync => store.resync().await?,
            Self::Scrub => store.scrub().await?,
            Self::Merge => library.merge_packs(lease, &Upkeep::default()).await?,
            Self::CleanUp => library.clean_up(lease, &Upkeep::default()).await?,
        }
        Ok(())
    }
}

pub(super) struct Runner {
    pub(super) duty: Leased,
    pub(super) library: Library,
    pub(super) cluster: Cluster,
    pub(super) alarm: Alarm,
    pub(super) stop: CancellationToken,
}

impl Runner {
    /// It does the duty whenever this node has its lease. After a failure, another node can try.
    pub(super) async fn run(self) {
        let name = self.duty.name();
        while let Some(tenure) = self
            .stop
            .run_until_cancelled(self.cluster.claim(name))
            .await
        {
            let outcome = tokio::select! {
                failed = caught(self.rounds(&tenure.lease)) => failed,
                () = tenure.until_over() => Ok(()),
                () = self.stop.cancelled() => return,
            };
            tenure.release().await;
            if let Err(error) = outcome {
                report(name, &error);
                let pause = self.alarm.pause(PAUSE_AFTER_FAILURE);
                self.stop.run_until_cancelled(pause).await;
            }
        }
    }

    /// Ends only by failing.
    async fn rounds(&self, lease: &Lease) -> Result<(), Failure> {
        loop {
            let pause = self.alarm.pause(self.duty.period());
            self.duty.round(&self.library, lease).await?;
            pause.await;
        }
    }
}
