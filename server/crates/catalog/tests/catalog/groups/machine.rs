//! The real machine, with members that a test can stall, or make full or read-only.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use async_trait::async_trait;
use bytes::Bytes;
use parking_lot::Mutex;
use store::{Files, FolderEntry, Host, Job, Os, Space};
use tokio::sync::{Notify, watch};

#[derive(Clone, Copy, PartialEq)]
pub enum Trouble {
    Hung,
    Refuses(ErrorKind),
    Free(u64),
}

#[derive(Default)]
pub struct Machine {
    troubles: watch::Sender<BTreeMap<PathBuf, Trouble>>,
    /// Ends every sleep that is under way.
    pub alarm: Notify,
    /// Each sleep that was asked for, and that ran to its end.
    pub slept: Mutex<Vec<Duration>>,
}

impl Machine {
    pub fn trouble(&self, member: &Path, trouble: Trouble) {
        self.troubles.send_modify(|all| {
            all.insert(member.to_owned(), trouble);
        });
    }

    pub fn cure(&self) {
        self.troubles.send_modify(BTreeMap::clear);
    }
}

#[async_trait]
impl Host for Machine {
    async fn run(&self, root: &Path, job: Job) {
        let mut troubles = self.troubles.subscribe();
        let unstuck = troubles.wait_for(|all| all.get(root) != Some(&Trouble::Hung));
        let trouble = unstuck.await.unwrap().get(root).copied();
        let job = move |_: &dyn Files| job(&Troubled(trouble));
        Os.run(root, Box::new(job)).await;
    }

    async fn sleep(&self, time: Duration) {
        tokio::select! {
            () = Os.sleep(time) => self.slept.lock().push(time),
            () = self.alarm.notified() => {}
        }
    }

    fn now(&self) -> Instant {
        Os.now()
    }
}

struct Troubled(Option<Trouble>);

impl Files for Troubled {
    fn write_new(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        match self.0 {
            Some(Trouble::Refuses(kind)) => Err(kind.into()),
            _ => Os.write_new(path, bytes),
        }
    }

    fn space(&self, path: &Path) -> Option<Space> {
        match self.0 {
            Some(Trouble::Free(free_bytes)) => Some(Space {
                free_bytes,
                total_bytes: 0,
                device: 0,
            }),
            _ => Os.space(path),
        }
    }

    /// No power is cut here, and real syncs would make the tests wait on a busy disk.
    fn sync(&self, _: &[PathBuf]) -> io::Result<()> {
        Ok(())
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        Os.create_folder(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        Os.rename(from, to)
    }

    fn read(&self, path: &Path, range: Option<Range<u64>>) -> io::Result<Bytes> {
        Os.read(path, range)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        Os.remove(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        Os.list(folder)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Os.canonical(path)
    }
}
