//! Which tables a folder has, and which files each is.

use std::{collections::BTreeMap, sync::Arc};

use futures::TryStreamExt;
use model::source::sql_name;
use object_store::{ObjectMeta, ObjectStoreExt, local::LocalFileSystem, path::Path};

use super::{Cause, File, Folder, Format, Layout};

/// In a table's folder, of any kind.
const MAX_FILES: usize = 10_000;

pub struct Entry {
    folder: Arc<Folder>,
    path: Path,
    /// Unless it is a folder.
    file: Option<ObjectMeta>,
}

pub(super) async fn tables(folder: &Arc<Folder>) -> Result<BTreeMap<String, Entry>, Cause> {
    let failed = |error| folder.explain(&error);
    let (files, folders) = if Format::of(&folder.root).is_some() {
        match folder.store.head(&folder.root).await {
            Ok(file) => (vec![file], Vec::new()),
            // Spark writes a table as a folder with a file's name.
            Err(object_store::Error::NotFound { .. }) => {
                let listed = folder.store.list(Some(&folder.root)).try_next().await;
                listed.map_err(failed)?.ok_or("there is no such file")?;
                (Vec::new(), vec![folder.root.clone()])
            }
            Err(error) => return Err(failed(error)),
        }
    } else if folder.disk.as_ref().is_some_and(|path| !path.is_dir()) {
        return Err("it is not a folder, nor named as a CSV, JSON, Parquet or SQLite file".into());
    } else {
        let listed = folder.store.list_with_delimiter(Some(&folder.root)).await;
        let listed = listed.map_err(failed)?;
        (listed.objects, listed.common_prefixes)
    };

    let files = files
        .into_iter()
        .filter(|it| Format::of(&it.location).is_some());
    let files = files.map(|file| (file.location.clone(), Some(file)));
    let mut by_stem = BTreeMap::<_, Vec<_>>::new();
    for (path, file) in files.chain(folders.into_iter().map(|path| (path, None))) {
        let name = path.filename().unwrap_or_default().to_owned();
        let stem = Format::of(&path).and(name.rsplit_once('.'));
        let stem = sql_name(stem.map_or(&*name, |(stem, _)| stem));
        if is_shown(folder, &path) {
            let folder = folder.clone();
            let entry = Entry { folder, path, file };
            by_stem.entry(stem).or_default().push((name, entry));
        }
    }
    // Those that would share a name keep their own.
    let tables = by_stem.into_iter().flat_map(|(stem, mut entries)| {
        if let ([(name, _)], false) = (&mut entries[..], stem.is_empty()) {
            *name = stem;
        }
        entries
    });
    Ok(tables.collect())
}

impl Entry {
    /// By name.
    pub async fn files(&self) -> Result<Vec<File>, Cause> {
        let folder = &self.folder;
        let mut found = Vec::from_iter(self.file.clone());
        if self.file.is_none() {
            let mut listed = folder.store.list(Some(&self.path));
            while let Some(file) = listed.try_next().await.map_err(|it| folder.explain(&it))? {
                if found.len() == MAX_FILES {
                    return Err(format!(
                        "a table has more than the limit of {MAX_FILES} files"
                    ));
                }
                found.push(file);
            }
        }
        found.retain(|file| file.size > 0 && is_shown(folder, &file.location));
        found.sort_by(|a, b| a.location.cmp(&b.location));
        let files = found.into_iter().filter_map(|meta| {
            let format = match Format::of(&meta.location)? {
                // A folder often has a file for each record, such as an order with its lines.
                Format::Json(_) if self.file.is_none() => Format::Json(Layout::Bare),
                format => format,
            };
            Some(File {
                folder: folder.clone(),
                meta,
                format,
            })
        });
        let files: Vec<_> = files.collect();
        if files.is_empty() {
            let name = self.path.filename().unwrap_or_default();
            return Err(match self.file {
                Some(_) => format!("{name} is empty"),
                None => format!("{name} has no CSV, JSON or Parquet in it"),
            });
        }
        Ok(files)
    }
}

/// Leaves out what programs keep beside the data, such as `_SUCCESS` or an open workbook's lock,
/// and links that lead out of the source.
fn is_shown(folder: &Folder, path: &Path) -> bool {
    let mut parts = path.prefix_match(&folder.root).into_iter().flatten();
    let is_hidden = parts.any(|part| part.as_ref().starts_with(['.', '_', '~']));
    let is_inside = folder.disk.as_ref().is_none_or(|root| {
        // It names only files, so it is asked for one inside this, which may be a folder.
        let inner = LocalFileSystem::new().path_to_filesystem(&path.clone().join("x"));
        let real = inner.ok().and_then(|it| it.parent()?.canonicalize().ok());
        real.is_some_and(|real| real.starts_with(root))
    });
    !is_hidden && is_inside
}
