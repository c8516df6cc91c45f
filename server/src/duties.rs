//! Runs the background duties. Each is safe to run twice and to stop at any point.

use std::{error::Error, panic::AssertUnwindSafe, time::Duration};

use catalog::{Catalog, Lease};
use futures::FutureExt;
use library::Library;
use tokio::{task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::{logs::with_causes, node::Node};

/// How long a dead node's duties go undone.
const LEASE_TERM: Duration = Duration::from_secs(15);
const LEASE_RENEWAL: Duration = Duration::from_secs(5);
/// A duty that keeps failing must not fill the log.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(15);

type Failure = Box<dyn Error + Send + Sync>;

pub(crate) struct Duties {
    tasks: JoinSet<()>,
    stop: CancellationToken,
}

impl Duties {
    pub(crate) fn start(node: &Node) -> Self {
        let mut duties = Self {
            tasks: JoinSet::new(),
            stop: CancellationToken::new(),
        };
        let index = node.index.clone();
        duties.on_every_node("index", Duration::from_secs(1), move || {
            let index = index.clone();
            async move { Ok(index.maintain().await?) }
        });
        let access = node.access.clone();
        duties.on_every_node("sessions", Duration::from_secs(60 * 60), move || {
            let access = access.clone();
            async move { Ok(access.forget_expired_sessions().await?) }
        });
        let warehouse = node.warehouse.clone();
        duties.on_every_node("warehouse", Duration::from_secs(10), move || {
            let warehouse = warehouse.clone();
            async move { Ok(warehouse.maintain().await?) }
        });
        let holder = format!("{:032x}", fastrand::u128(..));
        for duty in [Leased::Resync, Leased::CleanUp] {
            let (library, holder, stop) =
                (node.library.clone(), holder.clone(), duties.stop.clone());
            duties.tasks.spawn(duty.run(library, holder, stop));
        }
        duties
    }

    /// Gives up the leases, so that the next start need not wait for them to run out.
    pub(crate) async fn stop(mut self) {
        self.stop.cancel();
        while self.tasks.join_next().await.is_some() {}
    }

    fn on_every_node<F>(
        &mut self,
        name: &'static str,
        period: Duration,
        round: impl Fn() -> F + Send + 'static,
    ) where
        F: Future<Output = Result<(), Failure>> + Send,
    {
        let rounds = async move {
            loop {
                if let Err(error) = caught(round()).await {
                    report(name, &error);
                    sleep(PAUSE_AFTER_FAILURE).await;
                }
                sleep(period).await;
            }
        };
        let stop = self.stop.clone();
        self.tasks.spawn(async move {
            stop.run_until_cancelled(rounds).await;
        });
    }
}

/// The duties that one node at a time does for all.
#[derive(Clone, Copy)]
enum Leased {
    Resync,
    CleanUp,
}

impl Leased {
    fn name(self) -> &'static str {
        match self {
            Self::Resync => "resync",
            Self::CleanUp => "clean-up",
        }
    }

    /// Ends only by failing.
    async fn rounds(self, library: &Library, lease: &Lease) -> Result<(), Failure> {
        loop {
            match self {
                Self::Resync => {
                    library.store().resync().await?;
                    sleep(Duration::from_secs(5)).await;
                }
                Self::CleanUp => {
                    library.clean_up(lease).await?;
                    sleep(Duration::from_secs(5 * 60)).await;
                }
            }
        }
    }

    async fn run(self, library: Library, holder: String, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let pause = match self.hold(&library, &holder, &stop).await {
                Ok(()) => LEASE_RENEWAL,
                Err(error) => {
                    report(self.name(), &error);
                    PAUSE_AFTER_FAILURE
                }
            };
            stop.run_until_cancelled(sleep(pause)).await;
        }
    }

    /// Does the duty for as long as this node has its lease.
    async fn hold(
        self,
        library: &Library,
        holder: &str,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let catalog = library.catalog();
        let Some(lease) = catalog.lease(self.name(), holder, LEASE_TERM).await? else {
            return Ok(());
        };
        let outcome = tokio::select! {
            failed = caught(self.rounds(library, &lease)) => failed,
            lost = self.renew(catalog, holder) => lost,
            () = stop.cancelled() => Ok(()),
        };
        let released = catalog.release(lease).await;
        outcome.and(released.map_err(Failure::from))
    }

    /// Ends when another node has taken the lease.
    async fn renew(self, catalog: &Catalog, holder: &str) -> Result<(), Failure> {
        loop {
            sleep(LEASE_RENEWAL).await;
            if catalog
                .lease(self.name(), holder, LEASE_TERM)
                .await?
                .is_none()
            {
                return Ok(());
            }
        }
    }
}

/// A panic must not end a duty for good.
async fn caught(work: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err("it panicked".into()))
}

fn report(duty: &str, error: &Failure) {
    tracing::error!(
        duty,
        error = with_causes(error.as_ref()),
        "a duty failed, and will be tried again"
    );
}
