//! Finds the files to import, and the names that they are sent under.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::Context;
use bytesize::ByteSize;
use model::{
    files::{FileRole, MAX_FILE_BYTES, role},
    upload::UploadResult,
};
use walkdir::WalkDir;

use super::report;

/// A JSON Lines file up to this size shares a request with other files.
const SMALL_BYTES: u64 = 100_000;

pub(super) struct Source {
    pub(super) path: PathBuf,
    /// Its path from the folder that was asked for, that folder's name included.
    pub(super) name: String,
    pub(super) bytes: u64,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) whole: Vec<Source>,
    /// Large JSON Lines files.
    pub(super) in_chunks: Vec<Source>,
    /// What is skipped or rejected without being sent.
    pub(super) left_out: Vec<UploadResult>,
}

impl Survey {
    /// A path that does not exist is likely a slip, and fails the whole import before it starts.
    pub(super) fn of(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let mut survey = Self::default();
        let mut seen = HashSet::new();
        for root in paths {
            let real = root
                .canonicalize()
                .with_context(|| format!("Cannot read {}", root.display()))?;
            // `.` and `..` have no name until they are resolved.
            let root_name = Path::new(root.file_name().or(real.file_name()).unwrap_or_default());
            if seen.insert(real.clone()) {
                survey.walk(&real, root_name);
            }
        }
        Ok(survey)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.whole
            .iter()
            .chain(&self.in_chunks)
            .map(|source| source.bytes)
            .sum()
    }

    fn walk(&mut self, root: &Path, root_name: &Path) {
        let name_of = |path: &Path| {
            let within = path.strip_prefix(root).unwrap_or(path);
            let parts: Vec<_> = root_name
                .iter()
                .chain(within)
                .map(|part| part.to_string_lossy())
                .collect();
            parts.join("/")
        };
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
                Ok((metadata, _)) if metadata.is_dir() => {}
                Ok((metadata, path)) if metadata.is_file() => self.add(Source {
                    name: name_of(&path),
                    bytes: metadata.len(),
                    path,
                }),
                Ok((_, path)) => self.left_out.push(report::skipped(
                    &name_of(&path),
                    "This is not an ordinary file.",
                )),
                Err(error) => {
                    let name = name_of(error.path().unwrap_or(root));
                    self.left_out.push(match error.io_error() {
                        Some(error) => report::unreadable(&name, error),
                        None => report::skipped(&name, "This is a link to a folder that holds it."),
                    });
                }
            }
        }
    }

    fn add(&mut self, source: Source) {
        match role(&source.name) {
            FileRole::Stray(why) => self.left_out.push(report::skipped(&source.name, why)),
            FileRole::JsonLines if source.bytes > SMALL_BYTES => self.in_chunks.push(source),
            role if source.bytes > MAX_FILE_BYTES => {
                let advice = match role {
                    FileRole::Archive => " Unpack it, and import the folder.",
                    FileRole::Json => " JSON Lines may be of any size.",
                    _ => "",
                };
                let limit = ByteSize(MAX_FILE_BYTES).display().si();
                let cause = format!("The file is over the limit of {limit}.{advice}");
                self.left_out.push(report::rejected(&source.name, &cause));
            }
            _ => self.whole.push(source),
        }
    }
}
