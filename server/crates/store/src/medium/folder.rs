//! A member's folder, and the order of calls that makes a write to it survive a power cut.
//! All of this blocks.

use std::{
    collections::BTreeSet,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use parking_lot::Mutex;

use super::{Cache, Copies, OBJECTS, STAGING, Upload, Wanted, total_bytes};
use crate::{
    Entry, Files, FolderEntry, Os, Space,
    fault::Fault,
    identity::{self, Identity},
};

pub struct Folder {
    pub root: PathBuf,
    identity: Identity,
    /// Subfolders whose own entries are known to be on disk. That one exists does not show it.
    synced: Mutex<BTreeSet<PathBuf>>,
    /// Starts at random, so that no two processes stage under one name.
    next_name: AtomicU64,
}

impl Folder {
    pub fn new(root: &Path, identity: Identity) -> Result<Self, Fault> {
        let first_name = getrandom::u64().map_err(|error| Fault::Io(error.to_string()))?;
        Ok(Self {
            root: root.to_owned(),
            identity,
            synced: Mutex::default(),
            next_name: AtomicU64::new(first_name),
        })
    }

    pub fn inspect(&self, files: &dyn Files) -> Result<Option<Space>, Fault> {
        self.check_identity(files)?;
        Ok(files.space(&self.root))
    }

    pub fn read(&self, files: &dyn Files, all: &[Wanted], cache: Cache) -> Result<Copies, Fault> {
        let read = |wanted: &Wanted| {
            let path = self.root.join(wanted.key.as_str());
            if cache == Cache::Bypass {
                files.evict(&path);
            }
            let bytes = files.read(&path, wanted.range.clone());
            wanted.verify(bytes.map_err(Fault::of_reading)?)
        };
        let copies: Copies = all.iter().map(read).collect();
        // A disk that has gone away has lost nothing.
        if copies.iter().any(Result::is_err) {
            self.check_identity(files)?;
        }
        Ok(copies)
    }

    pub fn write(&self, files: &dyn Files, uploads: &[Upload]) -> Result<(), Fault> {
        let needed_bytes = total_bytes(uploads);
        let space = self.inspect(files)?;
        if space.is_some_and(|space| space.room_bytes() < needed_bytes) {
            return Err(Fault::Full { needed_bytes });
        }
        let written = self.write_durably(files, uploads);
        // Had the disk been unmounted meanwhile, the writes would have gone to its mount point.
        self.check_identity(files).and(written)
    }

    pub fn claim(&self, files: &dyn Files) -> Result<(), Fault> {
        let upload = (identity::KEY.to_owned(), identity::to_json(&self.identity));
        self.write_durably(files, &[upload])
    }

    pub fn remove(&self, files: &dyn Files, paths: &[String]) -> Result<(), Fault> {
        self.check_identity(files)?;
        let failed = |error| Fault::of_writing(error, 0);
        let mut folders = BTreeSet::new();
        for path in paths.iter().map(|path| self.root.join(path)) {
            unless_absent(files.remove(&path)).map_err(failed)?;
            folders.extend(path.parent().map(Path::to_owned));
        }
        // A file that was absent may be so only in memory, after a run that was cut short.
        folders.retain(|folder| !matches!(unless_absent(files.canonical(folder)), Ok(None)));
        files.sync(&Vec::from_iter(folders)).map_err(failed)
    }

    pub fn list(&self, files: &dyn Files) -> Result<Vec<Entry>, Fault> {
        let (mut found, mut folders) = (Vec::new(), vec![OBJECTS.to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in self.entries(files, &folder)? {
                let (path, size_bytes) = (format!("{folder}/{}", entry.name), entry.size_bytes);
                if entry.is_folder {
                    folders.push(path);
                } else if let Ok(key) = path.parse() {
                    found.push(Entry { key, size_bytes });
                }
            }
        }
        self.check_identity(files).map(|()| found)
    }

    pub fn sweep(&self, files: &dyn Files, age: Duration) -> Result<(), Fault> {
        // The folder may have been someone's before it was a member.
        let is_ours = |name: &str| name.len() == 16 && u64::from_str_radix(name, 16).is_ok();
        let staged = self.entries(files, STAGING)?.into_iter();
        let old = staged.filter(|file| is_ours(&file.name) && file.age >= age);
        let old: Vec<_> = old.map(|file| format!("{STAGING}/{}", file.name)).collect();
        self.remove(files, &old)
    }

    fn entries(&self, files: &dyn Files, folder: &str) -> Result<Vec<FolderEntry>, Fault> {
        let entries = unless_absent(files.list(&self.root.join(folder)));
        Ok(entries.map_err(Fault::of_reading)?.unwrap_or_default())
    }

    fn check_identity(&self, files: &dyn Files) -> Result<(), Fault> {
        let found = files.read(&self.root.join(identity::KEY), None);
        let checked = match found.map_err(Fault::of_reading) {
            Ok(bytes) => self.identity.check(&bytes),
            Err(Fault::Missing) => Err(Fault::Unmounted),
            Err(fault) => Err(fault),
        };
        checked.inspect_err(|_| self.synced.lock().clear())
    }

    fn write_durably(&self, files: &dyn Files, uploads: &[Upload]) -> Result<(), Fault> {
        let stage = |_| {
            let name = self.next_name.fetch_add(1, Ordering::Relaxed);
            self.root.join(format!("{STAGING}/{name:016x}"))
        };
        let staged: Vec<_> = uploads.iter().map(stage).collect();
        let written = self.stage_and_rename(files, uploads, &staged);
        written.map_err(|error| {
            for path in &staged {
                // The sweep takes it if this fails too.
                files.remove(path).ok();
            }
            Fault::of_writing(error, total_bytes(uploads))
        })
    }

    fn stage_and_rename(
        &self,
        files: &dyn Files,
        uploads: &[Upload],
        staged: &[PathBuf],
    ) -> io::Result<()> {
        let folder_of = |path: &str| path.rsplit_once('/').unwrap_or_default().0.to_owned();
        let folders: BTreeSet<_> = uploads.iter().map(|(path, _)| folder_of(path)).collect();
        let unsynced = self.make_folders(files, folders.iter().map(String::as_str))?;

        for (path, (_, bytes)) in staged.iter().zip(uploads) {
            files.write_new(path, bytes)?;
        }
        files.sync(staged)?;
        for (path, (name, _)) in staged.iter().zip(uploads) {
            files.rename(path, &self.root.join(name))?;
        }
        let parents = unsynced.iter().filter_map(|folder| folder.parent());
        let changed: BTreeSet<_> = folders.iter().map(Path::new).chain(parents).collect();
        let absolute = |folder| self.root.join(folder).components().collect();
        files.sync(&changed.into_iter().map(absolute).collect::<Vec<_>>())?;
        self.synced.lock().extend(unsynced);
        Ok(())
    }

    /// Makes `folders` and their parents, but never the root: a missing root is a missing disk.
    /// Gives those whose entries may not be on disk.
    fn make_folders<'a>(
        &self,
        files: &dyn Files,
        folders: impl Iterator<Item = &'a str>,
    ) -> io::Result<Vec<PathBuf>> {
        let all = folders.chain([STAGING]).map(Path::new);
        let all: BTreeSet<_> = all.flat_map(Path::ancestors).collect();
        let mut unsynced = Vec::new();
        for folder in all.into_iter().filter(|folder| folder.parent().is_some()) {
            match files.create_folder(&self.root.join(folder)) {
                Ok(()) => drop(self.synced.lock().remove(folder)),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
            if !self.synced.lock().contains(folder) {
                unsynced.push(folder.to_owned());
            }
        }
        Ok(unsynced)
    }
}

/// Makes `folder` and its missing parents so that they survive a power cut.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    create_on(&Os, &std::path::absolute(folder)?)
}

pub fn create_on(files: &dyn Files, folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent() else {
        return Ok(());
    };
    if unless_absent(files.canonical(folder))?.is_some() {
        // An attempt that was cut short may have made it. If not, its parent may be closed to us.
        files.sync(&[parent.to_owned()]).ok();
        return Ok(());
    }
    create_on(files, parent)?;
    match files.create_folder(folder) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => files.sync(&[parent.to_owned()]),
    }
}

pub fn unless_absent<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        outcome => outcome.map(Some),
    }
}
