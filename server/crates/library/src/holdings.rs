//! Fetching what is committed: the catalog says where it is, and the store verifies it.

use bytes::Bytes;
use catalog::{Catalog, Located};
use model::family::{FamilyId, StoredFile};
use serde::de::DeserializeOwned;
use store::{Key, Store};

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
        let mut located = self.locate(id, revision).await?;
        let frame = match self.frame(&located).await {
            Ok(frame) => frame,
            // The pack may have joined a bundle meanwhile, which it does only once.
            Err(error) => {
                let before = std::mem::replace(&mut located, self.locate(id, revision).await?);
                if before.pack.key == located.pack.key {
                    return Err(error);
                }
                self.frame(&located).await?
            }
        };
        let line = located.place.line;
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
                located.pack.key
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
            bytes: self.store.get(&address.group, &address.key).await?,
        })
    }

    /// Deletes the objects of a write that failed, unless it was committed after all.
    pub async fn discard(&self, keys: &[Key]) {
        let discarded = async {
            if self.catalog.in_time(self.catalog.void(keys)).await? {
                self.store.delete(keys).await?;
            }
            Ok::<_, Error>(())
        };
        if let Err(error) = discarded.await {
            tracing::warn!(%error, "a failed write is left for clean-up");
        }
    }

    async fn locate(&self, id: FamilyId, revision: Option<u32>) -> Result<Located, Error> {
        if let Some(located) = self.catalog.locate(id, revision).await? {
            return Ok(located);
        }
        Err(match (revision, self.catalog.name_key(id).await?) {
            (Some(n), Some(_)) => Error::NotFound(format!("Family {id} has no revision {n}.")),
            _ => Error::no_family(id),
        })
    }

    async fn frame(&self, Located { pack, place, .. }: &Located) -> Result<Bytes, Error> {
        let frame = self.store.get_slice(&pack.group, &pack.key, &place.frame);
        Ok(frame.await?)
    }
}
