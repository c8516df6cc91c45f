//! Reading families, their files and their history. A `revision` of `None` is the current one.

use bytes::Bytes;
use catalog::Address;
use model::{
    family::{FamilyId, Picture, StoredFamily, StoredFile},
    revision::{Changes, Revisions},
};
use serde::{Deserialize, de::IgnoredAny};

use crate::{Error, Library, Pack, PackInfo, changes};

impl Library {
    pub async fn family(&self, id: FamilyId, revision: Option<u32>) -> Result<StoredFamily, Error> {
        let fetched = self.holdings.revision(id, revision).await?;
        Ok(StoredFamily {
            id,
            revision: fetched.located.revision,
            latest_revision: fetched.located.latest_revision,
            retired: fetched.located.retired,
            original: fetched.original,
            catalog: fetched.catalog,
            family: fetched.family,
        })
    }

    pub async fn thumbnail(&self, id: FamilyId, revision: Option<u32>) -> Result<Picture, Error> {
        /// Skips the types, which are most of the cost of parsing a family.
        #[derive(Deserialize)]
        struct Pictured {
            thumbnail: Option<Picture>,
        }

        let fetched = self.holdings.revision::<Pictured>(id, revision).await?;
        let thumbnail = fetched.family.thumbnail;
        thumbnail.ok_or_else(|| Error::NotFound(format!("Family {id} has no picture.")))
    }

    /// The Revit file, as it was uploaded.
    pub async fn original(
        &self,
        id: FamilyId,
        revision: Option<u32>,
    ) -> Result<(StoredFile, Bytes), Error> {
        let fetched = self.holdings.revision::<IgnoredAny>(id, revision).await?;
        let absent = || format!("Family {id} came as JSON, so it has no Revit file.");
        self.file(fetched.original.ok_or_else(absent)).await
    }

    /// The type catalog, as it was uploaded.
    pub async fn catalog_file(
        &self,
        id: FamilyId,
        revision: Option<u32>,
    ) -> Result<(StoredFile, Bytes), Error> {
        let fetched = self.holdings.revision::<IgnoredAny>(id, revision).await?;
        let absent = || format!("Family {id} has no type catalog.");
        self.file(fetched.catalog.ok_or_else(absent)).await
    }

    async fn file(&self, file: Result<StoredFile, String>) -> Result<(StoredFile, Bytes), Error> {
        let file = file.map_err(Error::NotFound)?;
        let kept = self.holdings.file(&file).await?;
        Ok((file, kept.bytes))
    }

    pub async fn revisions(&self, id: FamilyId) -> Result<Revisions, Error> {
        let revisions = self.catalog().revisions(id).await?;
        if revisions.is_empty() {
            return Err(Error::no_family(id));
        }
        Ok(Revisions { revisions })
    }

    /// How `revision` differs from the one before it. The first has no changes.
    pub async fn changes(&self, id: FamilyId, revision: u32) -> Result<Changes, Error> {
        let after = self.family(id, Some(revision)).await?;
        let before = match self.family(id, Some(revision.max(2) - 1)).await {
            // A recovery did not find it.
            Err(Error::NotFound(_)) => after.clone(),
            before => before?,
        };
        Ok(tokio::task::spawn_blocking(move || changes::between(&before, &after)).await?)
    }

    /// The number of the last commit, or 0 before the first. Each pack has one.
    pub async fn commit_number(&self) -> Result<i64, Error> {
        Ok(self.catalog().commit_number().await?)
    }

    /// Up to `limit` packs, in commit order.
    pub async fn packs(&self, after_commit: i64, limit: u32) -> Result<Vec<PackInfo>, Error> {
        Ok(self.catalog().packs(after_commit, limit).await?)
    }

    pub async fn pack(&self, info: &PackInfo) -> Result<Pack, Error> {
        let bytes = match self.pack_bytes(info).await {
            Ok(bytes) => bytes,
            // It may have joined a bundle since it was listed.
            Err(error) => match self.packs(info.commit - 1, 1).await?.first() {
                Some(now) if now.object.key != info.object.key => self.pack_bytes(now).await?,
                _ => return Err(error),
            },
        };
        Ok(Pack::new(bytes)?.without(&info.set_aside))
    }

    pub(crate) async fn pack_bytes(&self, info: &PackInfo) -> Result<Bytes, Error> {
        let Address { group, key } = &info.object;
        Ok(self.store().get_slice(group, key, &info.slice).await?)
    }
}
