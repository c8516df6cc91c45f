//! Opening the store, and making its first group.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use model::storage::GroupSettings;

use crate::{Error, Host, OpenError, Os, Registry, Shared, Store, location::Location, medium};

const FIRST_GROUP: &str = "main";
const DEFAULT_MEMBERS: [&str; 2] = ["members/a", "members/b"];

impl Store {
    /// On first start, makes one group of `first_members`, or else of two folders in `data`.
    /// Later starts succeed even with members down.
    pub async fn open(
        registry: Arc<dyn Registry>,
        data: &Path,
        first_members: &[String],
    ) -> Result<Self, OpenError> {
        Self::open_on(Arc::new(Os), registry, data, first_members).await
    }

    pub async fn open_on(
        host: Arc<dyn Host>,
        registry: Arc<dyn Registry>,
        data: &Path,
        first_members: &[String],
    ) -> Result<Self, OpenError> {
        let places = first_members.iter().map(|url| Location::parse(url));
        let mut places = places.collect::<Result<Vec<_>, _>>()?;
        let data = prepare_data(&*host, data).await?;
        let library = registry.library_id(&random_id()?).await;
        let store = Self::new(host, registry, library.map_err(Error::from)?, data);

        if store.refresh().await?.groups.is_empty() {
            if places.is_empty() {
                let inside = |folder| Location::Folder(store.shared.data.join(folder));
                places = DEFAULT_MEMBERS.map(inside).into();
            }
            let settings = GroupSettings::default();
            store.found_group(FIRST_GROUP, settings, places).await?;
        } else if !places.is_empty() {
            tracing::info!("members are chosen on first start; keeping those on record");
        }
        store.check().await?;
        Ok(store)
    }

    /// It has no groups until it is refreshed.
    pub(crate) fn new(
        host: Arc<dyn Host>,
        registry: Arc<dyn Registry>,
        library: String,
        data: PathBuf,
    ) -> Self {
        let shared = Arc::new(Shared {
            library,
            data,
            layout: Default::default(),
            changing: Default::default(),
            turns: Default::default(),
            advances: Default::default(),
            meters: Default::default(),
        });
        Self {
            host,
            registry,
            shared,
        }
    }
}

/// Makes the data folder if need be, and gives its canonical path.
pub async fn prepare_data(host: &dyn Host, data: &Path) -> Result<PathBuf, Error> {
    let prepared = medium::prepare(host, data, true).await;
    prepared.map_err(|fault| Error::unusable(data.display(), fault))
}

fn random_id() -> Result<String, Error> {
    let mut bytes = [0; 16];
    let failed = |error| Error::Refused(format!("No id could be drawn for the library: {error}"));
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
