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

impl Library {
    pub async fn open(options: Options) -> Result<Self, OpenError> {
        let data = &options.data;
        store::create_folder(data).map_err(|error| OpenError::Folder(data.clone(), error))?;
        let default_url = || Catalog::sqlite_url(&catalog_file(data));
        let catalog = Catalog::open(&options.database.unwrap_or_else(default_url)).await?;
        if catalog.is_recovering().await? {
            return Err(OpenError::Recovering);
        }
        let store = Store::open(Arc::new(catalog.clone()), data, &options.members).await?;
        Ok(Self::new(catalog, store))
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
