//! Everything that one running server holds open.

use std::{
    fs::{DirBuilder, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use access::{Access, AuditLog, Secret};
use library::{Library, index::Index};
use query::Engine;
use tokio_util::sync::CancellationToken;

use crate::{
    cluster::{self, Cluster, Tracking},
    duties::Alarm,
};

pub struct Node {
    pub library: Library,
    pub access: Access,
    pub audit: AuditLog,
    pub index: Index,
    pub cluster: Cluster,
    pub tracking: Tracking,
    pub engine: Engine,
    /// Cancelled when a clean stop begins.
    pub stopping: CancellationToken,
    pub(crate) alarm: Alarm,
    /// The system releases it however the process ends.
    _folder_lock: File,
}

pub struct Options {
    pub library: library::Options,
    pub cluster: cluster::Options,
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
    Join(#[from] cluster::JoinError),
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
        let (cluster, library) = Cluster::join(options.cluster, &options.library).await?;
        let (data, catalog) = (options.library.data, library.catalog().clone());
        let opened = async {
            let segments = library::segments_folder(&data);
            let index = Index::open(library.clone(), segments, options.cache_bytes).await?;
            let tracking = warehouse::Options {
                scratch: data.clone(),
                ..options.warehouse
            };
            let tracking = Tracking::start(cluster.clone(), library.clone(), tracking).await?;
            let is_shared = cluster.has_secret() && catalog.can_be_shared();
            let engine = Engine::new(
                catalog.clone(),
                index.clone(),
                Arc::new(tracking.clone()),
                is_shared.then(|| Arc::new(cluster.clone()) as _),
                &data,
                options.query_limits,
            )?;
            Ok(Self {
                access: Access::new(catalog.clone(), options.admin_token.as_ref()),
                audit: AuditLog::start(catalog),
                library,
                index,
                cluster: cluster.clone(),
                tracking,
                engine,
                stopping: CancellationToken::new(),
                alarm: Alarm::default(),
                _folder_lock: folder_lock,
            })
        };
        let opened = opened.await;
        if opened.is_err() {
            cluster.leave().await;
        }
        opened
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
