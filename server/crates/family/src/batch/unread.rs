//! A file that waits its turn, whether it was sent loose or in an archive.

use bytes::Bytes;
use model::files::{self, FileRole, MAX_FILE_BYTES};

use super::FileError;
use crate::{
    Content, Entry, File,
    archive::{self, Allowance, Member},
    limits::{self, LimitError, MAX_PATH_CHARS},
    path::{self, Location},
};

pub struct Unread {
    /// What the sender knows the file as.
    pub label: String,
    path: String,
    /// How many archives it lies within.
    depth: usize,
    source: Source,
}

enum Source {
    Loose(Bytes),
    Zipped(Member),
}

impl Unread {
    pub fn loose(file: File) -> Self {
        let (label, path) = (path::printable(&file.path), path::clean(&file.path));
        Self {
            label,
            path,
            depth: 0,
            source: Source::Loose(file.bytes),
        }
    }

    pub fn name(&self) -> String {
        Location::of(&self.path).file_name
    }

    pub fn role(&self) -> FileRole {
        files::role(&self.path)
    }

    pub fn pairing_key(&self) -> Option<String> {
        files::pairing_key(&self.path)
    }

    pub fn entry(&self, content: Content) -> Entry {
        Entry {
            file: self.label.clone(),
            content,
        }
    }

    pub(super) fn load(&self) -> Result<File, FileError> {
        let size_bytes = match &self.source {
            Source::Loose(bytes) => bytes.len() as u64,
            Source::Zipped(member) => member.size_bytes,
        };
        let bytes = match &self.source {
            _ if limits::is_longer(&self.label, MAX_PATH_CHARS) => {
                return Err(LimitError::Path.into());
            }
            _ if size_bytes == 0 => return Err(FileError::Empty),
            _ if size_bytes > MAX_FILE_BYTES => return Err(LimitError::File.into()),
            Source::Loose(bytes) => bytes.clone(),
            Source::Zipped(member) => member.unpack()?,
        };
        Ok(File {
            path: self.path.clone(),
            bytes,
        })
    }

    /// The files in this archive, with the paths that they would have if it were unpacked where it
    /// lies.
    pub(super) fn members(&self, allowance: &mut Allowance) -> Result<Vec<Self>, FileError> {
        let folder = Location::of(&self.path).collection;
        let members = archive::open(self.load()?.bytes, self.depth, allowance)?;
        let members = members.into_iter().map(|(inner_path, member)| {
            let inner_path = path::clean(&inner_path);
            Self {
                label: format!("{}/{inner_path}", self.label),
                path: path::clean(&format!("{folder}/{inner_path}")),
                depth: self.depth + 1,
                source: Source::Zipped(member),
            }
        });
        Ok(members.collect())
    }
}
