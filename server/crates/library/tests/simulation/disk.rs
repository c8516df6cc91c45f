//! A file system in memory that promises no more than POSIX: a file's bytes are safe once the file
//! is synced, and a name, or its removal, once its folder is synced.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind},
    path::Path,
    time::Duration,
};

use bytes::Bytes;
use fastrand::Rng;
use store::FolderEntry;

use crate::tally::{Event, Tally};

/// Paths are relative to the disk's root, which is the empty path.
#[derive(Default)]
pub struct Disk {
    /// The names that a program sees.
    names: BTreeMap<String, Node>,
    /// The names that a power cut is sure to leave.
    safe_names: BTreeMap<String, Node>,
    files: Vec<File>,
}

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Folder,
    File(usize),
}

struct File {
    bytes: Bytes,
    written: Duration,
    is_synced: bool,
}

impl Disk {
    pub fn create_folder(&mut self, path: &str) -> io::Result<()> {
        self.create(path, Node::Folder)
    }

    pub fn write_new(&mut self, path: &str, bytes: &[u8], now: Duration) -> io::Result<()> {
        self.create(path, Node::File(self.files.len()))?;
        self.files.push(File {
            bytes: Bytes::copy_from_slice(bytes),
            written: now,
            is_synced: false,
        });
        Ok(())
    }

    pub fn sync(&mut self, path: &str) -> io::Result<()> {
        if let Ok(file) = self.file(path) {
            self.files[file].is_synced = true;
            return Ok(());
        }
        self.sync_folder(path)
    }

    fn sync_folder(&mut self, folder: &str) -> io::Result<()> {
        self.require_folder(folder)?;
        self.safe_names.retain(|path, _| parent(path) != folder);
        let entries = self.names.iter().filter(|(path, _)| parent(path) == folder);
        let entries = entries.map(|(path, node)| (path.clone(), *node));
        self.safe_names.extend(entries);
        Ok(())
    }

    fn sync_all(&mut self) {
        self.safe_names.clone_from(&self.names);
        self.files.iter_mut().for_each(|file| file.is_synced = true);
    }

    pub fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let file = self.file(from)?;
        self.require_folder(parent(to))?;
        self.names.remove(from);
        self.names.insert(to.to_owned(), Node::File(file));
        Ok(())
    }

    pub fn remove(&mut self, path: &str) -> io::Result<()> {
        self.file(path)?;
        self.names.remove(path);
        Ok(())
    }

    pub fn read(&self, path: &str) -> io::Result<Bytes> {
        Ok(self.files[self.file(path)?].bytes.clone())
    }

    pub fn exists(&self, path: &str) -> bool {
        path.is_empty() || self.names.contains_key(path)
    }

    pub fn list(&self, folder: &str, now: Duration) -> io::Result<Vec<FolderEntry>> {
        self.require_folder(folder)?;
        let entries = self.names.keys().filter(|path| parent(path) == folder);
        let entry = |path: &String| {
            let file = self.file(path).ok().map(|file| &self.files[file]);
            FolderEntry {
                name: path[folder.len()..].trim_start_matches('/').to_owned(),
                is_folder: file.is_none(),
                size_bytes: file.map_or(0, |file| file.bytes.len() as u64),
                age: file.map_or(now, |file| now - file.written),
            }
        };
        Ok(entries.map(entry).collect())
    }

    /// Of every file.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let files = self.names.iter().filter(|(_, node)| **node != Node::Folder);
        files.map(|(path, _)| path.as_str())
    }

    /// Whether the file passes `is_good` now, and would after any power cut.
    pub fn holds_safely(&self, path: &str, is_good: impl Fn(&[u8]) -> bool) -> bool {
        let is_safe = |node: Option<&Node>| match node {
            Some(&Node::File(file)) => {
                self.files[file].is_synced && is_good(&self.files[file].bytes)
            }
            _ => false,
        };
        is_safe(self.names.get(path))
            && is_safe(self.safe_names.get(path))
            && is_rooted(&self.safe_names, path)
    }

    /// Flips a bit, cuts the file short, or loses it.
    pub fn rot(&mut self, path: &str, rng: &mut Rng) {
        let Ok(file) = self.file(path) else { return };
        let mut bytes = self.files[file].bytes.to_vec();
        let at = (rng.f64() * bytes.len() as f64) as usize;
        match (rng.u8(..4), bytes.get_mut(at)) {
            (0, _) | (_, None) => {
                self.names.remove(path);
                self.safe_names.remove(path);
            }
            (1, _) => bytes.truncate(at),
            (_, Some(byte)) => *byte ^= 1 << rng.u8(..8),
        }
        self.files[file].bytes = bytes.into();
    }

    /// Keeps or undoes each unsynced change by itself, in no order.
    pub fn lose_power(&mut self, rng: &mut Rng, tally: &mut Tally) {
        let paths = self.names.keys().chain(self.safe_names.keys());
        // A folder sorts ahead of what it holds.
        for path in paths.cloned().collect::<BTreeSet<_>>() {
            let (seen, safe) = (self.names.get(&path), self.safe_names.get(&path));
            let kept = if seen == safe || rng.bool() {
                seen
            } else {
                safe
            };
            if kept != seen {
                tally.count(Event::LostName);
            }
            match kept.copied().filter(|_| is_rooted(&self.names, &path)) {
                Some(node) => self.names.insert(path, node),
                None => self.names.remove(&path),
            };
        }
        for node in self.names.values() {
            if let &Node::File(file) = node
                && let file = &mut self.files[file]
                && !file.is_synced
                && rng.u8(..4) > 0
            {
                tally.count(Event::LostBytes);
                let mut bytes = file.bytes[..rng.usize(..=file.bytes.len())].to_vec();
                if rng.bool() {
                    bytes.resize(file.bytes.len(), 0);
                }
                file.bytes = bytes.into();
            }
        }
        self.sync_all();
    }

    fn create(&mut self, path: &str, node: Node) -> io::Result<()> {
        self.require_folder(parent(path))?;
        if self.exists(path) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.names.insert(path.to_owned(), node);
        Ok(())
    }

    fn file(&self, path: &str) -> io::Result<usize> {
        match self.names.get(path) {
            Some(&Node::File(file)) => Ok(file),
            Some(Node::Folder) => Err(ErrorKind::IsADirectory.into()),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn require_folder(&self, path: &str) -> io::Result<()> {
        match self.names.get(path) {
            Some(Node::File(_)) => Err(ErrorKind::NotADirectory.into()),
            None if !path.is_empty() => Err(ErrorKind::NotFound.into()),
            _ => Ok(()),
        }
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// Whether every folder above `path` is among `names`.
fn is_rooted(names: &BTreeMap<String, Node>, path: &str) -> bool {
    let mut folders = Path::new(path).ancestors().skip(1).filter_map(Path::to_str);
    folders.all(|folder| folder.is_empty() || names.contains_key(folder))
}
