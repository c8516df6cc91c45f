//! Packs with no good copy. The index goes on without them, so that they cost only their own
//! families, and takes them up if they return.

use tokio::task::spawn_blocking;

use super::{Index, IndexError, Snapshot, files::Commits};
use crate::{Error, Pack, PackInfo};

impl Index {
    /// Gives none for a pack that every member is known to lack. One that is merely out of reach is
    /// an error, as queries would silently miss its families.
    pub(super) async fn unless_lost(
        &self,
        info: &PackInfo,
        read: Result<Pack, Error>,
    ) -> Result<Option<Pack>, IndexError> {
        match read {
            Err(error @ Error::Storage(_)) if !self.lost(&[info.commit]).await?.is_empty() => {
                tracing::error!(%error, "a lost pack is left out of searches and queries");
                self.0.gaps.lock().push(info.commit);
                Ok(None)
            }
            read => read.map(Some).map_err(IndexError::packs),
        }
    }

    /// Whether any pack is left out.
    pub fn is_partial(&self) -> bool {
        !self.0.gaps.lock().is_empty()
    }

    pub(super) fn has_gap(&self, Commits { first, last, .. }: Commits) -> bool {
        self.0
            .gaps
            .lock()
            .iter()
            .any(|gap| (first..=last).contains(gap))
    }

    /// Drops the segments from the first whose pack has returned, to be built again.
    pub(super) async fn reopen_gaps(&self) -> Result<(), IndexError> {
        let gaps = self.0.gaps.lock().clone();
        if gaps.is_empty() {
            return Ok(());
        }
        let lost = self.lost(&gaps).await?;
        let Some(returned) = gaps.into_iter().filter(|gap| !lost.contains(gap)).min() else {
            return Ok(());
        };
        let _editing = self.0.editing.lock().await;
        let (kept, dropped): (Vec<_>, Vec<_>) =
            (self.current().segments()).partition(|segment| segment.commits().last < returned);
        let snapshot = spawn_blocking(move || Snapshot::from_iter(kept)).await?;
        self.0.gaps.lock().retain(|&gap| gap <= snapshot.commit());
        self.publish(snapshot);
        dropped.iter().for_each(|segment| segment.delete_files());
        Ok(())
    }

    async fn lost(&self, commits: &[i64]) -> Result<Vec<i64>, IndexError> {
        let lost = self.0.library.catalog().lost_packs(commits).await;
        lost.map_err(IndexError::packs)
    }
}
