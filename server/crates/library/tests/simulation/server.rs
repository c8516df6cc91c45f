//! Lives of a server: the real catalog, in SQLite, on the simulated machine.
//!
//! The catalog has one connection, and each turn at it waits for the clock, so the server can crash
//! between any two transactions. SQLite is trusted to keep what it has committed.

use std::{
    fs,
    path::Path,
    sync::{Arc, LazyLock},
    time::Duration,
};

use catalog::Catalog;
use fastrand::Rng;
use library::Library;
use parking_lot::Mutex;
use sqlx::{AnyPool, Executor, any::AnyPoolOptions};
use store::{OpenError, Store};
use tempfile::NamedTempFile;

use crate::machine::Machine;

pub const DATA: &str = "/0";

/// Copying this is much quicker than migrating.
static EMPTY_CATALOG: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (first, copy) = (folder.path().join("first"), folder.path().join("copy"));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let catalog = Catalog::open(&Catalog::sqlite_url(&first)).await.unwrap();
        catalog.pool().execute(COUNT_MOVES).await.unwrap();
        let vacuum = sqlx::query("VACUUM INTO $1")
            .bind(Catalog::sqlite_url(&copy).replace("sqlite:", "file:"));
        vacuum.execute(catalog.pool()).await.unwrap();
        catalog.close().await;
    });
    fs::read(copy).unwrap()
});

const COUNT_MOVES: &str = "
    INSERT INTO counters (name, value) VALUES ('moves', 0);
    CREATE TRIGGER moved AFTER UPDATE OF group_name ON objects WHEN NEW.state = 'live'
    BEGIN UPDATE counters SET value = value + 1 WHERE name = 'moves'; END;
";

const SETTINGS: &str = "
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    PRAGMA foreign_keys = ON;
";

pub struct Server {
    machine: Machine,
    catalog: NamedTempFile,
}

impl Server {
    pub fn new(machine: &Machine) -> Self {
        let catalog = NamedTempFile::new().unwrap();
        fs::write(&catalog, &*EMPTY_CATALOG).unwrap();
        let machine = machine.clone();
        Self { machine, catalog }
    }

    /// Starts the server, and runs it until `life` ends. Gives `None` if it crashes first.
    pub fn live<T: Send + 'static, F: Future<Output = T> + Send + 'static>(
        &self,
        life: impl FnOnce(Catalog) -> F,
    ) -> Option<T> {
        let waiting = Arc::new(());
        let pool = self.pool(&waiting);
        let life = life(Catalog::on_sqlite(pool.clone()));
        let is_busy =
            move || pool.size() as usize > pool.num_idle() + Arc::strong_count(&waiting) - 1;
        let has_crashed = || self.machine.world().has_crashed();
        self.machine.clock.run(life, is_busy, has_crashed)
    }

    /// A task holds a clone of `waiting` while it has the connection but not yet its turn.
    fn pool(&self, waiting: &Arc<()>) -> AnyPool {
        let (machine, waiting) = (self.machine.clone(), Arc::downgrade(waiting));
        // A stream of its own, so that it does not matter whether a disk or the catalog asks first.
        let rng = Mutex::new(machine.world().rng.fork());
        let options = AnyPoolOptions::new()
            .max_connections(1)
            .max_lifetime(None)
            .idle_timeout(None)
            .acquire_timeout(Duration::from_secs(3600))
            .test_before_acquire(false)
            .after_connect(|connection, _| {
                Box::pin(async { connection.execute(SETTINGS).await.map(drop) })
            })
            .before_acquire(move |_, _| {
                let wait = waiting_time(&mut rng.lock());
                let (machine, waiting) = (machine.clone(), waiting.upgrade());
                Box::pin(async move {
                    machine.clock.sleep(wait).await;
                    if !machine.world().step() {
                        std::future::pending::<()>().await;
                    }
                    drop(waiting);
                    Ok(true)
                })
            });
        let url = Catalog::sqlite_url(self.catalog.path());
        options.connect_lazy(&url).unwrap()
    }
}

fn waiting_time(rng: &mut Rng) -> Duration {
    let longest = if rng.u8(..20) == 0 { 50_000 } else { 1_000 };
    Duration::from_micros(rng.u64(50..longest))
}

pub async fn open(
    machine: &Machine,
    catalog: Catalog,
    first_members: &[String],
) -> Result<Library, OpenError> {
    let (host, registry) = (Arc::new(machine.clone()), Arc::new(catalog.clone()));
    let store = Store::open_on(host, registry, Path::new(DATA), first_members).await?;
    Ok(Library::new(catalog, store))
}
