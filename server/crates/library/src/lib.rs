//! Uploads, revisions, packs and segments.
//!
//! A change goes `upload` (parse) → `writer` (queue) → `plan` (decide) → `persist` (write the
//! files, then the pack, then commit). Reads go through `holdings`.

mod bundle;
mod changes;
mod clean_up;
mod command;
mod draft;
mod error;
mod held;
mod holdings;
pub mod index;
mod merge;
mod name;
mod open;
mod pack;
mod persist;
mod plan;
mod read;
mod record;
mod recover;
mod selection;
mod upload;
mod writer;

use catalog::Catalog;
use model::family::FamilyId;
use store::Store;

pub use catalog::PackInfo;
pub use clean_up::Upkeep;
pub use error::Error;
pub use name::fold;
pub use open::{OpenError, Options, catalog_file, catalog_url, segments_folder};
pub use pack::{Outline, Pack, PackError};
pub use recover::{Recovered, recover};

use crate::{command::Command, holdings::Holdings, writer::Writer};

/// Every family and its history.
#[derive(Clone)]
pub struct Library {
    holdings: Holdings,
    writer: Writer,
    /// Bounds the threads, and so the memory, that uploads parse with.
    parsers: std::sync::Arc<tokio::sync::Semaphore>,
}

impl Library {
    pub fn catalog(&self) -> &Catalog {
        &self.holdings.catalog
    }

    pub fn store(&self) -> &Store {
        &self.holdings.store
    }

    /// Takes a family out of searches and queries. It keeps its id and its revisions.
    pub async fn retire(&self, author: &str, id: FamilyId) -> Result<(), Error> {
        self.set_retired(author, id, true).await
    }

    pub async fn restore(&self, author: &str, id: FamilyId) -> Result<(), Error> {
        self.set_retired(author, id, false).await
    }

    async fn set_retired(&self, author: &str, id: FamilyId, retired: bool) -> Result<(), Error> {
        let name_key = self.catalog().name_key(id).await?;
        let command = Command::SetRetired {
            id,
            name_key: name_key.ok_or_else(|| Error::no_family(id))?,
            retired,
        };
        let ticket = self.writer.submit(author, vec![command]).await?;
        ticket.outcomes().await.map(drop)
    }
}
