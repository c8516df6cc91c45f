//! The duty that runs the warehouses: every site's engine, their webhooks, and the network's tasks.

use std::{sync::Arc, time::Duration};

use catalog::Lease;
use library::Library;
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use warehouse::{Error, Warehouse};

use super::{Cluster, Tenure, View, client};
use crate::duties::{PAUSE_AFTER_FAILURE, repeat};

const DUTY: &str = "warehouses";
const MAINTAIN_EVERY: Duration = Duration::from_secs(10);

/// How long a request waits for some node to run them. It covers a takeover.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(15);
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(200);

/// For the last checkpoints. Without them, the next node replays more of the logs.
const LONGEST_STOP: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Tracking {
    pub(super) cluster: Cluster,
    /// Queries' calls use connections of their own, since those live on the queries' busy threads.
    pub(super) http: reqwest::Client,
    running: Arc<watch::Sender<Option<Running>>>,
    stop: CancellationToken,
    task: TaskTracker,
}

#[derive(Clone)]
struct Running {
    warehouse: Warehouse,
    tenure: Tenure,
}

pub(super) enum Place {
    Here(Warehouse),
    There(Holder),
}

/// Another node that runs them.
pub(super) struct Holder {
    pub(super) address: String,
    lease: Lease,
    views: watch::Receiver<View>,
}

impl Tracking {
    /// If no other node runs the warehouses, they are open when it returns.
    pub async fn start(
        cluster: Cluster,
        library: Library,
        options: warehouse::Options,
    ) -> Result<Self, Error> {
        let tracking = Self {
            cluster,
            http: client().map_err(|error| Error::Internal(error.to_string()))?,
            running: Arc::default(),
            stop: CancellationToken::new(),
            task: TaskTracker::new(),
        };
        if let Some(tenure) = tracking.cluster.try_claim(DUTY).await? {
            tracking.open(tenure, &library, &options).await?;
        }
        tracking.task.spawn(tracking.clone().run(library, options));
        tracking.task.close();
        Ok(tracking)
    }

    /// Saves each site's state, and gives up the duty.
    pub async fn stop(&self) {
        self.stop.cancel();
        self.task.wait().await;
    }

    /// `None` unless this node is sure that it runs them.
    pub fn here(&self) -> Option<Warehouse> {
        let running = self.running.borrow();
        let sure = running.as_ref().filter(|it| it.tenure.is_sure());
        sure.map(|running| running.warehouse.clone())
    }

    pub(super) async fn locate(&self, until: Instant) -> Result<Place, Error> {
        let (mut views, mut runs) = (self.cluster.0.view.subscribe(), self.running.subscribe());
        let found = timeout_at(until, async {
            loop {
                if let Some(warehouse) = self.here() {
                    return Place::Here(warehouse);
                } else if let Some(holder) = self.holder() {
                    return Place::There(holder);
                }
                tokio::select! {
                    _ = views.changed() => {}
                    _ = runs.changed() => {}
                }
            }
        });
        let nowhere = "No node runs the warehouses just now. Try again in a moment.";
        found.await.map_err(|_| Error::Unavailable(nowhere.into()))
    }

    fn holder(&self) -> Option<Holder> {
        let view = self.cluster.0.view.borrow();
        let lease = view.lease_on(DUTY)?.clone();
        let node = (self.cluster.others(&view.roster)).find(|it| it.own.run == lease.holder)?;
        Some(Holder {
            address: node.own.address.clone(),
            lease,
            views: self.cluster.0.view.subscribe(),
        })
    }

    async fn open(
        &self,
        tenure: Tenure,
        library: &Library,
        options: &warehouse::Options,
    ) -> Result<(), Error> {
        let catalog = library.catalog().under(&tenure.lease);
        match Warehouse::open(catalog, library.store().clone(), options.clone()).await {
            Ok(warehouse) => {
                self.running
                    .send_replace(Some(Running { warehouse, tenure }));
                Ok(())
            }
            Err(error) => {
                tenure.release().await;
                Err(error)
            }
        }
    }

    async fn run(self, library: Library, options: warehouse::Options) {
        while !self.stop.is_cancelled() {
            let running = self.running.borrow().clone();
            if let Some(running) = running {
                self.hold(running).await;
                continue;
            }
            let take_over = async {
                let tenure = self.cluster.claim(DUTY).await;
                tracing::info!("this node takes over the warehouses");
                if let Err(error) = self.open(tenure, &library, &options).await {
                    tracing::error!(%error, "the warehouses cannot be opened here");
                    sleep(PAUSE_AFTER_FAILURE).await;
                }
            };
            self.stop.run_until_cancelled(take_over).await;
        }
    }

    async fn hold(&self, Running { warehouse, tenure }: Running) {
        let maintain = || async { Ok(warehouse.maintain().await?) };
        tokio::select! {
            () = repeat(DUTY, MAINTAIN_EVERY, maintain) => {}
            () = tenure.until_over() => tracing::info!("this node hands the warehouses over"),
            () = self.stop.cancelled() => {}
        }
        self.running.send_replace(None);
        timeout(LONGEST_STOP, warehouse.stop()).await.ok();
        tenure.release().await;
    }
}

impl Holder {
    /// A node that is paused keeps its connections open, so only its lease shows that it has gone.
    pub(super) fn until_gone(&self) -> impl Future<Output = ()> + use<> {
        let (mut views, lease) = (self.views.clone(), self.lease.clone());
        async move {
            let is_gone = |view: &View| !view.roster.leases.contains(&lease);
            views.wait_for(is_gone).await.ok();
        }
    }

    pub(super) fn lost(&self) -> Error {
        Error::Unavailable(format!(
            "The node at {}, which runs the warehouses, did not answer. Try again: a write counts once.",
            self.address
        ))
    }
}
