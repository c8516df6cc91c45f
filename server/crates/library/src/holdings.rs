//! Fetching what is committed: the catalog says where it is, and the store verifies it.

use catalog::{Catalog, Located};
use model::family::{FamilyId, StoredFile};
use serde::de::DeserializeOwned;
use store::Store;

use crate::{Error, PackError, command::KeptFile, pack, record::Line};

#[derive(Clone)]
pub struct Holdings {
    pub catalog: Catalog,
    pub store: Store,
}

/// A revision, with as much of its family as `F` takes.
pub struct Fetched<F> {
    pub located: Located,
    pub original: Option<StoredFile>,
    pub catalog: Option<StoredFile>,
    pub family: F,
}

impl Holdings {
    /// Fetches `revision`, or else the current one, with one ranged read.
    pub async fn revision<F: DeserializeOwned + Send + 'static>(
        &self,
        id: FamilyId,
        revision: Option<u32>,
    ) -> Result<Fetched<F>, Error> {
        let Some(located) = self.catalog.locate(id, revision).await? else {
            return Err(match (revision, self.catalog.name_key(id).await?) {
                (Some(n), Some(_)) => Error::NotFound(format!("Family {id} has no revision {n}.")),
                _ => Error::no_family(id),
            });
        };
        let Located { pack, place, .. } = &located;
        let group = self.store.group(&pack.group)?;
        let frame = group.get_slice(&pack.key, &place.frame).await?;
        let line = place.line;
        let parse = move || pack::read_line::<Line<F>>(&frame, line);
        let line = tokio::task::spawn_blocking(parse).await??;

        match line.family {
            Some(family) if (line.id, line.revision) == (id, located.revision) => Ok(Fetched {
                located,
                original: line.original,
                catalog: line.catalog,
                family,
            }),
            _ => Err(PackError::Malformed(format!(
                "{} does not hold family {id} where the catalog says",
                pack.key
            ))
            .into()),
        }
    }

    pub async fn file(&self, file: &StoredFile) -> Result<KeptFile, Error> {
        let checksum = file.blake3.parse().map_err(Error::internal)?;
        let Some(address) = self.catalog.live_objects(&[checksum]).await?.pop() else {
            let cause = format!("the catalog does not say where {} is stored", file.name);
            return Err(Error::Internal(cause));
        };
        Ok(KeptFile {
            name: file.name.clone(),
            checksum,
            bytes: self.store.group(&address.group)?.get(&address.key).await?,
        })
    }
}
