//! Everything that one running server holds open.

use std::{
    fs::{DirBuilder, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use access::{Access, AuditLog, Secret};
use library::{Library, index::Index};
use query::Engine;
use tokio_util::sync::CancellationToken;
use warehouse::Warehouse;

use crate::duties::Alarm;

pub struct Node {
    pub library: Library,
    pub access: Access,
    pub audit: AuditLog,
    pub index: Index,
    pub warehouse: Warehouse,
    pub engine: Engine,
    /// Cancelled when a clean stop begins.
    pub stopping: CancellationToken,
    pub(crate) alarm: Alarm,
    /// The system releases it however the process ends.
    _folder_lock: File,
}

pub struct Options {
    pub library: library::Options,
    pub warehouse: warehouse::Options,
    pub admin_token: Option<Secret>,
    pub cache_bytes: u64,
    pub query_limits: query::Limits,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("Another Tallyard is using {}. Stop it, or give this one another folder with --data.", .0.display())]
    Locked(PathBuf),
    #[error("The data folder {} cannot be written", .0.display())]
    Folder(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Library(#[from] library::OpenError),
    #[error(transparent)]
    Index(#[from] library::index::IndexError),
    #[error(transparent)]
    Warehouse(#[from] warehouse::Error),
    #[error(transparent)]
    Query(#[from] query::QueryError),
}

impl Node {
    pub async fn open(options: Options) -> Result<Self, OpenError> {
        let folder_lock = lock(&options.library.data)?;
        let data = options.library.data.clone();
        let library = Library::open(options.library).await?;
        let index =
            Index::open(library.clone(), data.join("segments"), options.cache_bytes).await?;
        let (catalog, store) = (library.catalog().clone(), library.store().clone());
        let tracking = warehouse::Options {
            scratch: data.clone(),
            ..options.warehouse
        };
        let warehouse = Warehouse::open(catalog, store, tracking).await?;
        Ok(Self {
            access: Access::new(library.catalog().clone(), options.admin_token.as_ref()),
            audit: AuditLog::start(library.catalog().clone()),
            engine: Engine::new(
                library.catalog().clone(),
                index.clone(),
                warehouse.clone(),
                &data,
                options.query_limits,
            )?,
            library,
            index,
            warehouse,
            stopping: CancellationToken::new(),
            alarm: Alarm::default(),
            _folder_lock: folder_lock,
        })
    }
}

pub(crate) fn lock(folder: &Path) -> Result<File, OpenError> {
    let unusable = |error| OpenError::Folder(folder.to_owned(), error);
    create_folder(folder).map_err(unusable)?;
    let file = File::create(folder.join("lock")).map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::Locked(folder.to_owned())),
        Err(TryLockError::Error(error)) => Err(unusable(error)),
    }
}

/// A data folder holds password hashes, so a new one is closed to the machine's other users.
pub(crate) fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
