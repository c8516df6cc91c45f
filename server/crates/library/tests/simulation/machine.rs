//! The store's host. Each file operation may fail, and the server may crash before any of them.

use std::{
    io::{self, ErrorKind},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use bytes::Bytes;
use fastrand::Rng;
use parking_lot::{Mutex, MutexGuard};
use store::{Files, FolderEntry, Host, Job, Space};
use tokio::sync::oneshot;

use crate::{
    clock::Clock,
    disk::Disk,
    tally::Event,
    world::{Trouble, World, key_at, locate},
};

const DISK_BYTES: u64 = 1_000_000_000_000;

#[derive(Clone)]
pub struct Machine {
    pub clock: Arc<Clock>,
    world: Arc<Mutex<World>>,
    epoch: Instant,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Change,
    Grow,
}

impl Machine {
    pub fn new(rng: Rng) -> Self {
        Self {
            clock: Arc::default(),
            world: Arc::new(Mutex::new(World::new(rng))),
            epoch: Instant::now(),
        }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        let mut world = self.world.lock();
        world.now = self.clock.now();
        world
    }

    fn call<T>(
        &self,
        path: &Path,
        access: Access,
        act: impl FnOnce(&mut Disk, &str) -> io::Result<T>,
    ) -> io::Result<T> {
        let world = &mut *self.world();
        let (number, path) = locate(path.to_str().unwrap());
        if !world.step() {
            return Err(io::Error::other("the server has crashed"));
        }
        let trouble = world.trouble(number);
        let fails = number > 0 && world.rng.f64() < world.odds.error;
        let drive = &mut world.drives[number];
        let disk = match trouble {
            Some(Trouble::Dead) => return Err(io::Error::other("the disk is dead")),
            Some(Trouble::Full) if access == Access::Grow => {
                return Err(ErrorKind::StorageFull.into());
            }
            Some(Trouble::ReadOnly) if access != Access::Read => {
                return Err(ErrorKind::ReadOnlyFilesystem.into());
            }
            Some(Trouble::Unmounted) => &mut drive.mount_point,
            _ => &mut drive.disk,
        };
        if !fails {
            return act(disk, path);
        }
        // A call that reports failure may have taken effect all the same.
        if world.rng.bool() {
            act(disk, path).ok();
        }
        world.tally.count(Event::Error);
        world.tell(format_args!("disk {number}: a call fails"));
        Err(io::Error::other("an injected error"))
    }
}

#[async_trait]
impl Host for Machine {
    async fn run(&self, root: &Path, job: Job) {
        let wait = waiting_time(&mut self.world(), locate(root.to_str().unwrap()).0);
        let (machine, (done, finished)) = (self.clone(), oneshot::channel());
        self.clock.after(wait, move || {
            job(&machine);
            done.send(()).ok();
        });
        finished.await.ok();
    }

    async fn sleep(&self, time: Duration) {
        self.clock.sleep(time).await;
    }

    fn now(&self) -> Instant {
        self.epoch + self.clock.now()
    }
}

fn waiting_time(world: &mut World, drive: usize) -> Duration {
    let mut wait = Duration::from_micros(world.rng.u64(100..5_000));
    if let Some((Trouble::Hung, end)) = world.drives[drive].trouble {
        wait += end.saturating_sub(world.now);
    }
    if drive > 0 && world.rng.f64() < world.odds.delay {
        wait += any_while(&mut world.rng);
        world.tally.count(Event::Delay);
        world.tell(format_args!("disk {drive}: a job waits {wait:?}"));
    }
    wait
}

/// From milliseconds to minutes, each order of magnitude alike, so on both sides of every timeout.
pub fn any_while(rng: &mut Rng) -> Duration {
    Duration::from_secs_f64(0.003 * 1e5_f64.powf(rng.f64()))
}

impl Files for Machine {
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        if self.canonical(path).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.call(path, Access::Grow, Disk::create_folder)
    }

    fn write_new(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let (now, mut length) = (self.clock.now(), bytes.len());
        let mut world = self.world();
        if world.rng.f64() < world.odds.error {
            length = (world.rng.f64() * length as f64) as usize;
            world.tally.count(Event::Torn);
            world.tell("a write is torn");
        }
        drop(world);
        self.call(path, Access::Grow, |disk, path| {
            disk.write_new(path, &bytes[..length], now)
        })?;
        if length < bytes.len() {
            return Err(io::Error::other("a torn write"));
        }
        Ok(())
    }

    fn sync(&self, paths: &[PathBuf]) -> io::Result<()> {
        let mut paths = paths.iter();
        paths.try_for_each(|path| self.call(path, Access::Change, Disk::sync))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (drive, to) = locate(to.to_str().unwrap());
        self.call(from, Access::Change, |disk, from| disk.rename(from, to))?;
        let mut world = self.world();
        if world.drives[drive].rotted.remove(to) {
            world.tally.count(Event::Repair);
        }
        if key_at(to).is_some() {
            world.tell(format_args!("disk {drive}: + {to:.40}"));
        }
        Ok(())
    }

    fn read(&self, path: &Path, range: Option<Range<u64>>) -> io::Result<Bytes> {
        let bytes = self.call(path, Access::Read, |disk, path| disk.read(path))?;
        let Range { start, end } = range.unwrap_or(0..u64::MAX);
        let within = |place: u64| bytes.len().min(place as usize);
        Ok(bytes.slice(within(start)..within(end)))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.call(path, Access::Change, Disk::remove)?;
        let (drive, path) = locate(path.to_str().unwrap());
        if key_at(path).is_some() {
            let mut world = self.world();
            world.tally.count(Event::Deletion);
            world.tell(format_args!("disk {drive}: - {path:.40}"));
        }
        Ok(())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let now = self.clock.now();
        self.call(folder, Access::Read, |disk, folder| disk.list(folder, now))
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        let exists = self.call(path, Access::Read, |disk, path| Ok(disk.exists(path)))?;
        let found = exists.then(|| path.to_owned());
        found.ok_or(ErrorKind::NotFound.into())
    }

    fn space(&self, path: &Path) -> Option<Space> {
        let (drive, _) = locate(path.to_str()?);
        let is_full = self.world().trouble(drive) == Some(Trouble::Full);
        Some(Space {
            free_bytes: if is_full { 0 } else { DISK_BYTES / 2 },
            total_bytes: DISK_BYTES,
            device: drive as u64,
        })
    }
}
