//! The files of one upload: opens archives, pairs type catalogs with their families, and hands each
//! file to its reader.

mod unread;

use std::iter;

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use model::files::FileRole;

use self::unread::Unread;
use crate::{
    Content, Entry, File,
    archive::{Allowance, ArchiveError},
    catalog::{self, CatalogError},
    json::{self, Layout},
    limits::{LimitError, MAX_ENTRIES},
    path::{self, Location},
    revit::{RevitError, read_revit},
};

type Entries = Box<dyn Iterator<Item = Entry> + Send>;

/// Gives one entry for each family, in order, and one for each file that holds none. A file is read
/// only when its entry is asked for, so that memory stays bounded.
pub fn read_files(files: Vec<File>) -> impl Iterator<Item = Entry> + Send {
    let upload_bytes = files.iter().map(|file| file.bytes.len() as u64).sum();
    let mut batch = Batch {
        pending: Vec::new(),
        allowance: Allowance::for_upload_of(upload_bytes),
    };
    batch.add(files.into_iter().map(Unread::loose).collect());
    bounded(iter::from_fn(move || batch.read_next()).flatten())
}

/// Reads a request's body of JSON Lines. `label` stands for it in each entry's `file`.
pub fn read_json_lines(label: &str, bytes: Bytes) -> impl Iterator<Item = Entry> + Send + use<> {
    bounded(json::read(
        path::printable(label),
        String::new(),
        bytes,
        Layout::Lines,
    ))
}

fn bounded(entries: impl Iterator<Item = Entry>) -> impl Iterator<Item = Entry> {
    entries
        .take(MAX_ENTRIES + 1)
        .enumerate()
        .map(|(index, entry)| match index {
            MAX_ENTRIES => Entry {
                content: Content::rejected(LimitError::Entries),
                ..entry
            },
            _ => entry,
        })
}

struct Batch {
    /// Each file with its type catalog. The next to be read is last.
    pending: Vec<(Unread, Option<Unread>)>,
    allowance: Allowance,
}

impl Batch {
    /// Puts the files of one upload or one archive ahead of those that are waiting.
    fn add(&mut self, files: Vec<Unread>) {
        let key_as = |role, file: &Unread| file.pairing_key().filter(|_| file.role() == role);
        let families: HashSet<_> = files
            .iter()
            .filter_map(|file| key_as(FileRole::Family, file))
            .collect();
        let mut catalogs = HashMap::default();
        let mut others = Vec::new();
        for file in files {
            match key_as(FileRole::Catalog, &file) {
                Some(key) if families.contains(&key) && !catalogs.contains_key(&key) => {
                    catalogs.insert(key, file);
                }
                _ => others.push(file),
            }
        }
        let paired = others.into_iter().map(|file| {
            let catalog = key_as(FileRole::Family, &file).and_then(|key| catalogs.remove(&key));
            (file, catalog)
        });
        let paired: Vec<_> = paired.collect();
        self.pending.extend(paired.into_iter().rev());
    }

    fn read_next(&mut self) -> Option<Entries> {
        let (file, catalog) = self.pending.pop()?;
        let entries = self.read(&file, catalog);
        Some(entries.unwrap_or_else(|error| Box::new(iter::once(file.entry(error.into())))))
    }

    fn read(&mut self, file: &Unread, catalog: Option<Unread>) -> Result<Entries, FileError> {
        let only = |content| Box::new(iter::once(file.entry(content)));
        Ok(match file.role() {
            FileRole::Family | FileRole::Template => read_family(file, catalog)?,
            FileRole::Catalog => only(lone_catalog(file.load()?)?),
            FileRole::Json => read_json(file, Layout::Document)?,
            FileRole::JsonLines => read_json(file, Layout::Lines)?,
            FileRole::Archive => {
                let members = file.members(&mut self.allowance)?;
                self.add(members);
                Box::new(iter::empty())
            }
            FileRole::Stray(reason) => only(Content::Skipped(reason.to_owned())),
        })
    }
}

/// A catalog that cannot be used gets an entry of its own, and the family goes on without it. The
/// family keeps a warning, since its own types are often only a placeholder.
fn read_family(file: &Unread, catalog: Option<Unread>) -> Result<Entries, FileError> {
    let original = file.load()?;
    let mut family = read_revit(&original)?;
    let mut apply = |catalog: &Unread| -> Result<File, FileError> {
        let catalog = catalog.load()?;
        catalog::apply_catalog(&mut family, &catalog)?;
        Ok(catalog)
    };
    let (catalog, unused) = match catalog.map(|catalog| (apply(&catalog), catalog)) {
        None => (None, None),
        Some((Ok(applied), _)) => (Some(applied), None),
        Some((Err(error), catalog)) => {
            let name = catalog.name();
            let warning = format!("The {name} that came with this family was not applied. {error}");
            family.warnings.push(warning);
            (None, Some(catalog.entry(error.into())))
        }
    };
    let entry = file.entry(Content::Revit {
        family,
        original,
        catalog,
    });
    Ok(Box::new(iter::once(entry).chain(unused)))
}

fn lone_catalog(file: File) -> Result<Content, FileError> {
    catalog::check(&file)?;
    let location = Location::of(&file.path);
    Ok(Content::Catalog {
        name: location.stem().to_owned(),
        collection: location.collection,
        file,
    })
}

fn read_json(file: &Unread, layout: Layout) -> Result<Entries, FileError> {
    let File { path, bytes } = file.load()?;
    let collection = Location::of(&path).collection;
    Ok(Box::new(json::read(
        file.label.clone(),
        collection,
        bytes,
        layout,
    )))
}

#[derive(Debug, thiserror::Error)]
enum FileError {
    #[error("The file is empty. Copy it again from its source.")]
    Empty,
    #[error(transparent)]
    Limit(#[from] LimitError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    Revit(#[from] RevitError),
    #[error(transparent)]
    Catalog(#[from] CatalogError),
}

impl From<FileError> for Content {
    fn from(error: FileError) -> Self {
        match error {
            // Libraries are full of notes and shared parameter files, which end in `.txt` too.
            FileError::Catalog(CatalogError::NoHeader) => Self::Skipped(error.to_string()),
            _ => Self::rejected(error),
        }
    }
}
