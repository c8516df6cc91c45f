//! Opening the library in a data folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use catalog::Catalog;
use store::Store;
use tokio::sync::Semaphore;

use crate::{Library, holdings::Holdings, upload::CONCURRENT_PARSERS, writer::Writer};

#[derive(Clone, Debug)]
pub struct Options {
    pub data: PathBuf,
    /// The catalog's URL, if it is not the SQLite file in the data folder.
    pub database: Option<String>,
    /// On first start, these replace the two members in the data folder.
    pub members: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("The data folder {0} cannot be made: {1}")]
    Folder(PathBuf, std::io::Error),
    #[error(
        "A recovery into this catalog was cut short. Run the same recover or restore command again."
    )]
    Recovering,
    #[error(
        "This data folder's catalog has been moved to PostgreSQL. Give its URL with --database."
    )]
    Moved,
    #[error("A move into this catalog was cut short. Run the same move-catalog command again.")]
    Moving,
    #[error(transparent)]
    Unreadable(#[from] catalog::Error),
    #[error(transparent)]
    Catalog(#[from] catalog::OpenError),
    #[error(transparent)]
    Storage(#[from] store::OpenError),
}

/// Where a data folder keeps its SQLite catalog.
pub fn catalog_file(data: &Path) -> PathBuf {
    data.join("catalog.sqlite")
}

/// That of `database`, or else of the data folder's own.
pub fn catalog_url(data: &Path, database: Option<&str>) -> String {
    database.map_or_else(|| Catalog::sqlite_url(&catalog_file(data)), str::to_owned)
}

pub fn segments_folder(data: &Path) -> PathBuf {
    data.join("segments")
}

impl Options {
    pub async fn open_catalog(&self) -> Result<Catalog, OpenError> {
        let data = &self.data;
        store::create_folder(data).map_err(|error| OpenError::Folder(data.clone(), error))?;
        let catalog = Catalog::open(&catalog_url(data, self.database.as_deref())).await?;
        if catalog.is_recovering().await? {
            Err(OpenError::Recovering)
        } else if catalog.has_moved().await? {
            Err(OpenError::Moved)
        } else if catalog.is_being_moved_to().await? {
            Err(OpenError::Moving)
        } else {
            Ok(catalog)
        }
    }
}

impl Library {
    pub async fn open(options: Options) -> Result<Self, OpenError> {
        Self::open_on(options.open_catalog().await?, &options).await
    }

    pub async fn open_on(catalog: Catalog, options: &Options) -> Result<Self, OpenError> {
        let store = Store::open(Arc::new(catalog.clone()), &options.data, &options.members);
        Ok(Self::new(catalog.clone(), store.await?))
    }

    /// `catalog` must be the registry of `store`.
    pub fn new(catalog: Catalog, store: Store) -> Self {
        let holdings = Holdings { catalog, store };
        Self {
            writer: Writer::start(holdings.clone()),
            parsers: Arc::new(Semaphore::new(CONCURRENT_PARSERS)),
            holdings,
        }
    }
}
