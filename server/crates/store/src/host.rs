//! Everything that the store asks of its machine: files, time and tasks. A simulation stands in
//! here, below the code that decides what is synced and when.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::{BoxFuture, Either, select};

pub type Job = Box<dyn FnOnce(&dyn Files) + Send>;

#[async_trait]
pub trait Host: Send + Sync + 'static {
    /// Runs `job`, which may block, for the member in the folder `root`. A job that is no longer
    /// awaited may still run.
    async fn run(&self, root: &Path, job: Job);

    async fn sleep(&self, time: Duration);

    fn now(&self) -> Instant;

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        tokio::spawn(task);
    }
}

/// File operations, on absolute paths. Nothing survives a power cut until it is synced.
pub trait Files {
    /// Makes one level.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// Fails if the file exists.
    fn write_new(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Puts the bytes of these files, and the entries of these folders, on disk.
    fn sync(&self, paths: &[PathBuf]) -> io::Result<()>;

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Gives less than `range` if the file is shorter.
    fn read(&self, path: &Path, range: Option<Range<u64>>) -> io::Result<Bytes>;

    fn remove(&self, path: &Path) -> io::Result<()>;

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>>;

    /// Fails if nothing is there.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    /// Of the disk that holds `path`, where the system tells.
    fn space(&self, path: &Path) -> Option<Space>;

    /// Drops a file from the system's cache, so that the next read comes from the disk.
    fn evict(&self, _path: &Path) {}
}

#[derive(Clone, Debug)]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
    pub size_bytes: u64,
    /// Since it was last written.
    pub age: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    pub free_bytes: u64,
    pub total_bytes: u64,
    /// The same for two folders on one file system.
    pub device: u64,
}

impl dyn Host {
    /// Gives `None` if `work` takes longer than `limit`.
    pub(crate) async fn within<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        match select(std::pin::pin!(work), self.sleep(limit)).await {
            Either::Left((outcome, _)) => Some(outcome),
            Either::Right(_) => None,
        }
    }

    pub(crate) fn since(&self, time: Instant) -> Duration {
        self.now().saturating_duration_since(time)
    }
}

/// The real machine.
#[derive(Clone, Copy, Debug)]
pub struct Os;

#[async_trait]
impl Host for Os {
    async fn run(&self, _: &Path, job: Job) {
        // A job that panics gives no result, which its caller reports.
        tokio::task::spawn_blocking(|| job(&Os)).await.ok();
    }

    async fn sleep(&self, time: Duration) {
        tokio::time::sleep(time).await;
    }

    fn now(&self) -> Instant {
        tokio::time::Instant::now().into_std()
    }
}

impl Files for Os {
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn write_new(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        File::create_new(path)?.write_all(bytes)
    }

    fn sync(&self, paths: &[PathBuf]) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if linux::sync_together(paths)? {
            return Ok(());
        }
        for path in paths {
            if cfg!(unix) {
                File::open(path)?.sync_all()?;
            } else if path.is_file() {
                // Windows syncs only what is open for writing, and cannot open a folder.
                File::options().write(true).open(path)?.sync_all()?;
            }
        }
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn read(&self, path: &Path, range: Option<Range<u64>>) -> io::Result<Bytes> {
        let Some(range) = range else {
            return fs::read(path).map(Bytes::from);
        };
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(range.start))?;
        let length = range.end.saturating_sub(range.start);
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let about = match entry.metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                about => about?,
            };
            let age = SystemTime::now().duration_since(about.modified()?);
            entries.push(FolderEntry {
                name: entry.file_name().to_string_lossy().into_owned(),
                is_folder: about.is_dir(),
                size_bytes: about.len(),
                age: age.unwrap_or_default(),
            });
        }
        Ok(entries)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    #[cfg(unix)]
    fn space(&self, path: &Path) -> Option<Space> {
        let disk = rustix::fs::statvfs(path).ok()?;
        let device = std::os::unix::fs::MetadataExt::dev(&fs::metadata(path).ok()?);
        // Some network file systems report no size at all.
        (disk.f_blocks > 0).then(|| Space {
            free_bytes: disk.f_bavail.saturating_mul(disk.f_frsize),
            total_bytes: disk.f_blocks.saturating_mul(disk.f_frsize),
            device,
        })
    }

    #[cfg(not(unix))]
    fn space(&self, _: &Path) -> Option<Space> {
        None
    }

    #[cfg(target_os = "linux")]
    fn evict(&self, path: &Path) {
        if let Ok(file) = File::open(path) {
            rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed).ok();
        }
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        collections::BTreeMap, fs::File, io, os::unix::fs::MetadataExt, path::PathBuf, sync::Arc,
    };

    use parking_lot::Mutex;

    /// A sync of the whole file system also waits for other programs' writes, so it pays only
    /// for many files.
    const LEAST_PATHS: usize = 32;
    /// ext4, XFS, Btrfs and tmpfs, from `statfs(2)`. FUSE and some network file systems answer
    /// `syncfs` without asking their server.
    const SYNCED_WHOLE: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994];

    /// Whether `syncfs` has ever failed, for each file system. It reports an error only once, maybe
    /// to another batch than the one that was harmed. So calls take turns, and after a failure
    /// each file is synced by itself, which reports that file's own error.
    static HAS_FAILED: Mutex<BTreeMap<u64, Arc<Mutex<bool>>>> = Mutex::new(BTreeMap::new());

    /// Tells whether one call has synced all of `paths`, which share a file system.
    pub fn sync_together(paths: &[PathBuf]) -> io::Result<bool> {
        if paths.len() < LEAST_PATHS {
            return Ok(false);
        }
        let file = File::open(&paths[0])?;
        if !SYNCED_WHOLE.contains(&(rustix::fs::fstatfs(&file)?.f_type as u32)) {
            return Ok(false);
        }
        let device = file.metadata()?.dev();
        let has_failed = HAS_FAILED.lock().entry(device).or_default().clone();
        let mut has_failed = has_failed.lock();
        *has_failed = *has_failed || rustix::fs::syncfs(&file).is_err();
        Ok(!*has_failed)
    }
}
