//! A member on a disk: work on its folder, off the async threads and with a time limit.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use bytes::Bytes;
use tokio::sync::{Semaphore, oneshot};

use super::{
    CHECK_TIMEOUT, Cache, Copies, Medium, Upload, Wanted,
    folder::{Folder, create_on, unless_absent},
    total_bytes,
};
use crate::{
    Entry, Files, Host, Space,
    fault::Fault,
    identity::{self, Identity},
};

/// A call to a hung disk cannot be taken back, so each keeps its thread.
const MOST_THREADS: usize = 48;
/// Checks have their own, so that a disk that is only busy does not look hung.
const MOST_CHECKS: usize = 2;
/// What a read of unknown size is allowed time for.
const ASSUMED_BYTES: u64 = 40_000_000;
const LIST_TIMEOUT: Duration = Duration::from_secs(3600);

pub struct Disk {
    host: Arc<dyn Host>,
    folder: Arc<Folder>,
    threads: Arc<Semaphore>,
    checks: Arc<Semaphore>,
}

impl Disk {
    /// `root` is absolute. It need not exist, as its disk may be mounted later.
    pub fn new(host: Arc<dyn Host>, root: &Path, identity: Identity) -> Result<Self, Fault> {
        Ok(Self {
            host,
            folder: Arc::new(Folder::new(root, identity)?),
            threads: Arc::new(Semaphore::new(MOST_THREADS)),
            checks: Arc::new(Semaphore::new(MOST_CHECKS)),
        })
    }

    async fn run<T: Send + 'static>(
        &self,
        limit: Duration,
        work: impl FnOnce(&Folder, &dyn Files) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        self.run_among(&self.threads, limit, work).await
    }

    async fn run_among<T: Send + 'static>(
        &self,
        threads: &Arc<Semaphore>,
        limit: Duration,
        work: impl FnOnce(&Folder, &dyn Files) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let queued = async {
            let (thread, folder) = (threads.clone().acquire_owned().await, self.folder.clone());
            let work = move |files: &dyn Files| {
                let _thread = thread;
                work(&folder, files)
            };
            run(&*self.host, &self.folder.root, work).await
        };
        let outcome = self.host.within(limit, queued).await;
        outcome.unwrap_or(Err(Fault::Timeout(limit)))
    }
}

#[async_trait]
impl Medium for Disk {
    async fn inspect(&self) -> Result<Option<Space>, Fault> {
        self.run_among(&self.checks, CHECK_TIMEOUT, Folder::inspect)
            .await
    }

    async fn read(&self, wanted: Vec<Wanted>, cache: Cache) -> Result<Copies, Fault> {
        let sizes = wanted.iter().map(|one| one.size_bytes);
        let bytes = sizes.map(|size| size.unwrap_or(ASSUMED_BYTES)).sum();
        let limit = allowance(wanted.len(), bytes);
        self.run(limit, move |folder, files| {
            folder.read(files, &wanted, cache)
        })
        .await
    }

    async fn write(&self, uploads: Vec<Upload>) -> Result<(), Fault> {
        let limit = allowance(uploads.len(), total_bytes(&uploads));
        self.run(limit, move |folder, files| folder.write(files, &uploads))
            .await
    }

    async fn remove(&self, paths: Vec<String>) -> Result<(), Fault> {
        let limit = allowance(paths.len(), 0);
        self.run(limit, move |folder, files| folder.remove(files, &paths))
            .await
    }

    async fn list(&self) -> Result<Vec<Entry>, Fault> {
        self.run(LIST_TIMEOUT, Folder::list).await
    }

    async fn sweep(&self, age: Duration) -> Result<(), Fault> {
        let limit = allowance(1000, 0);
        self.run(limit, move |folder, files| folder.sweep(files, age))
            .await
    }

    async fn peek(&self, path: &str) -> Result<Option<Bytes>, Fault> {
        let path = self.folder.root.join(path);
        self.run(allowance(1, ASSUMED_BYTES), move |_, files| {
            unless_absent(files.read(&path, None)).map_err(Fault::of_reading)
        })
        .await
    }

    async fn is_inside_member(&self) -> bool {
        let found = self.run(CHECK_TIMEOUT, |folder, files| {
            let above = folder.root.ancestors().skip(1);
            let mut found = above.flat_map(|it| files.read(&it.join(identity::KEY), None));
            Ok(found.any(|bytes| Identity::parse(&bytes).is_ok()))
        });
        found.await.unwrap_or(false)
    }

    async fn claim(&self) -> Result<(), Fault> {
        self.run(allowance(1, 0), Folder::claim).await
    }
}

/// Gives the canonical path of `folder`, which is first made if `create` says so.
pub async fn prepare(host: &dyn Host, folder: &Path, create: bool) -> Result<PathBuf, Fault> {
    let failed = |error: std::io::Error| Fault::Io(error.to_string());
    let root = std::path::absolute(folder).map_err(failed)?;
    let path = root.clone();
    let work = run(host, &root, move |files| {
        if create {
            create_on(files, &path).map_err(failed)?;
        }
        files.canonical(&path).map_err(failed)
    });
    let limit = allowance(1, 0);
    let outcome = host.within(limit, work).await;
    outcome.unwrap_or(Err(Fault::Timeout(limit)))
}

async fn run<T: Send + 'static>(
    host: &dyn Host,
    root: &Path,
    work: impl FnOnce(&dyn Files) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let (sender, outcome) = oneshot::channel();
    let job = move |files: &dyn Files| drop(sender.send(work(files)));
    host.run(root, Box::new(job)).await;
    let cut_short = |_| Err(Fault::Io("the work on its disk was cut short".to_owned()));
    outcome.await.unwrap_or_else(cut_short)
}

/// A sync on a busy disk can take many seconds. Then a seek a file, and a megabyte a second.
fn allowance(files: usize, bytes: u64) -> Duration {
    Duration::from_secs(20) + Duration::from_millis(50 * files as u64 + bytes / 1000)
}
