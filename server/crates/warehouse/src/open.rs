//! Starting and stopping.

use std::{path::PathBuf, sync::Arc, time::Duration};

use catalog::Catalog;
use parking_lot::RwLock;
use store::Store;
use tokio::sync::{Notify, OnceCell};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Error, Shared, Warehouse, network, settings::Settings, storage::Storage, tracker::Tracker,
    webhook, workers::Workers,
};

#[derive(Clone, Debug)]
pub struct Options {
    /// How long raw reads are kept, from their arrival.
    pub read_retention: Duration,
    /// A site takes no more batches while bodies of this size wait for their answers. Small
    /// bodies and large ones are counted apart.
    pub queue_bytes: usize,
    /// A site's newest rows go from memory to storage when there are this many.
    pub archive_rows: usize,
    /// A site is checkpointed when its log outgrows both this and its last checkpoint.
    pub checkpoint_bytes: usize,
    /// How long an expired or merged part stays readable, for queries under way.
    pub retired_for: Duration,
    /// The pause after a webhook's or a peer's first failure. Each later one is twice as long.
    pub first_retry: Duration,
    /// While a webhook fails, its rule keeps only the newest so many calls.
    pub queued_calls: u32,
    /// A folder on a disk, for the item list's working copy.
    pub scratch: PathBuf,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            read_retention: Duration::from_secs(30 * 86_400),
            queue_bytes: 32_000_000,
            archive_rows: 120_000,
            checkpoint_bytes: 16_000_000,
            retired_for: Duration::from_secs(15 * 60),
            first_retry: Duration::from_secs(1),
            queued_calls: 100_000,
            scratch: std::env::temp_dir(),
        }
    }
}

impl Warehouse {
    /// Each site replays its log in the background, and requests for it wait until it has.
    pub async fn open(catalog: Catalog, store: Store, options: Options) -> Result<Self, Error> {
        let storage = Storage::new(catalog, store);
        let (network, directory) = network::Network::load(&storage.catalog).await?;
        let settings = Settings::load(&storage, directory, options.scratch.clone()).await?;
        let sites: Vec<_> = settings.sites.keys().cloned().collect();
        let shared = Arc::new(Shared {
            storage,
            options,
            settings: RwLock::new(Arc::new(settings)),
            editing: Arc::default(),
            parsers: Workers::new("parsing other batches", 4),
            searches: Workers::new("with other searches", 2),
            look_ups: Workers::new("looking up other items", 4),
            list_takers: Workers::new("with other servers' lists", 2),
            census: Default::default(),
            deliveries_queued: Notify::new(),
            network,
            client: OnceCell::new(),
            stop: CancellationToken::new(),
            tasks: TaskTracker::new(),
        });
        for id in &sites {
            Tracker::start(&shared, id);
        }
        shared.spawn_until_stop(webhook::deliver(shared.clone()));
        network::start(&shared);
        Ok(Self {
            _stop_on_drop: Arc::new(shared.stop.clone().drop_guard()),
            shared,
        })
    }

    /// Writes the batches that are queued, and checkpoints each site. Nothing is lost without it.
    pub async fn stop(&self) {
        self.shared.stop.cancel();
        self.shared.tasks.close();
        self.shared.tasks.wait().await;
    }
}

impl Shared {
    pub(crate) fn spawn_until_stop(&self, task: impl Future<Output = ()> + Send + 'static) {
        let stop = self.stop.clone();
        self.tasks.spawn(stop.run_until_cancelled_owned(task));
    }
}
