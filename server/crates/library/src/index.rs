//! The library in columns, for queries.
//!
//! The index is a row of immutable segments, each built from consecutive packs. It belongs to one
//! node and is derived: whatever is missing or damaged is built again from the packs.

mod builder;
mod compaction;
mod facets;
mod files;
mod gaps;
mod segment;
mod snapshot;
mod tables;

use std::{io, path::PathBuf, sync::Arc};

use futures::{StreamExt, stream};
use parking_lot::RwLock;
use tokio::{sync::Mutex, task::spawn_blocking};

use self::{
    builder::Builder,
    compaction::{AT_REST, BUSY},
    files::{Commits, Folder},
    segment::Cache,
};
pub use self::{
    facets::FacetColumn,
    segment::{Block, Run, Segment},
    snapshot::{Snapshot, State, View},
    tables::{Families, Runs, Terms, Types},
};
use crate::{Library, bundle::PackReader};

/// Bounds the memory that building or merging one segment takes.
const SEGMENT_ROWS: usize = 4_000_000;

/// So much text counts as one more row, so that long values are bounded too.
const BYTES_PER_ROW: usize = 128;

const PACKS_PER_LISTING: u32 = 256;
const OPENED_AT_ONCE: usize = 4;

#[derive(Clone)]
pub struct Index(Arc<Inner>);

struct Inner {
    library: Library,
    folder: PathBuf,
    cache: Cache,
    current: RwLock<Arc<Snapshot>>,
    /// Held from reading `current` to replacing it.
    editing: Mutex<()>,
    /// Holds the commit that the last round of the duty began at.
    compacting: Mutex<i64>,
    /// The commits whose packs were lost when their segment was built.
    gaps: parking_lot::Mutex<Vec<i64>>,
}

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("The library's packs could not be read: {0}")]
    Packs(Box<dyn std::error::Error + Send + Sync>),
    #[error("The catalog lists no pack for commit {0}.")]
    MissingPack(i64),
    #[error("The search index could not use its folder: {0}")]
    Io(#[from] io::Error),
    #[error("A segment of the search index could not be read or written: {0}")]
    Parquet(#[from] parquet::errors::ParquetError),
    #[error("A segment of the search index is malformed: {0}")]
    Arrow(#[from] arrow::error::ArrowError),
    #[error("A segment of the search index does not match its checksum.")]
    Checksum,
    #[error("Indexing was interrupted: {0}")]
    Interrupted(#[from] tokio::task::JoinError),
}

impl IndexError {
    fn packs(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Packs(Box::new(error))
    }
}

impl Index {
    /// Takes up the sound segments in `folder`, and deletes the rest. `cache_bytes` bounds the
    /// decoded values kept in memory.
    pub async fn open(
        library: Library,
        folder: PathBuf,
        cache_bytes: u64,
    ) -> Result<Self, IndexError> {
        let inner = Inner {
            library,
            folder,
            cache: Cache::new(cache_bytes),
            current: RwLock::default(),
            editing: Mutex::default(),
            compacting: Mutex::default(),
            gaps: Default::default(),
        };
        let index = Self(Arc::new(inner));
        let mut snapshot = Snapshot::default();
        let reopen = |folder: Folder| {
            let index = index.clone();
            async move { (index.reopen(folder.clone()).await, folder) }
        };
        let folders = stream::iter(Folder::list(&index.0.folder)?);
        let mut folders = folders.map(reopen).buffered(OPENED_AT_ONCE);
        while let Some((segment, folder)) = folders.next().await {
            if folder.commits.first == snapshot.commit() + 1 {
                match segment {
                    Ok(segment) => {
                        snapshot.push(segment);
                        continue;
                    }
                    Err(error) => tracing::warn!(%error, "a segment will be built again"),
                }
            }
            folder.delete();
        }
        drop(folders);
        index.publish(snapshot);
        Ok(index)
    }

    /// The library with every change that had been answered when this was called.
    pub async fn snapshot(&self) -> Result<Arc<Snapshot>, IndexError> {
        let commit = self.commit_number().await?;
        loop {
            let current = self.current();
            if current.commit() >= commit {
                return Ok(current);
            }
            // A task of its own, so that the work outlives a caller that gives up.
            tokio::spawn(self.clone().catch_up(commit)).await??;
        }
    }

    /// The commit that [`Index::snapshot`] would reach.
    pub async fn commit_number(&self) -> Result<i64, IndexError> {
        let commit = self.0.library.commit_number().await;
        commit.map_err(IndexError::packs)
    }

    /// A duty: indexes new packs before a query has to, merges small or outdated segments, and
    /// reads new ones into the cache.
    pub async fn maintain(&self) -> Result<(), IndexError> {
        let mut last_round = self.0.compacting.lock().await;
        self.reopen_gaps().await?;
        let seen = std::mem::replace(&mut *last_round, self.snapshot().await?.commit());
        loop {
            let snapshot = self.snapshot().await?;
            let pace = if snapshot.commit() == seen {
                AT_REST
            } else {
                BUSY
            };
            let sizes: Vec<_> = snapshot.views().iter().map(compaction::Size::of).collect();
            let Some(range) = compaction::plan(&sizes, SEGMENT_ROWS, pace) else {
                let warm = move || snapshot.segments().try_for_each(|segment| segment.warm());
                return spawn_blocking(warm).await?;
            };

            let views = snapshot.views()[range.clone()].to_vec();
            let commits = Commits {
                first: views[0].segment().commits().first,
                last: views[views.len() - 1].segment().commits().last,
                as_of: snapshot.commit(),
            };
            let builder = spawn_blocking(move || {
                let mut builder = Builder::default();
                views
                    .iter()
                    .try_for_each(|view| builder.add_view(view))
                    .map(|()| builder)
            });
            let merged = self.seal(builder.await??, commits).await?;

            // Others only append, so `range` still names the same segments.
            let _editing = self.0.editing.lock().await;
            let mut segments: Vec<_> = self.current().segments().collect();
            let replaced: Vec<_> = segments.splice(range, [merged]).collect();
            self.publish(spawn_blocking(move || Snapshot::from_iter(segments)).await?);
            replaced.iter().for_each(|segment| segment.delete_files());
        }
    }

    async fn catch_up(self, commit: i64) -> Result<(), IndexError> {
        let _editing = self.0.editing.lock().await;
        let library = &self.0.library;
        let mut reader = PackReader::new(library);
        while self.current().commit() < commit {
            let mut snapshot = Snapshot::clone(&self.current());
            let first = snapshot.commit() + 1;
            let packs = library
                .packs(first - 1, PACKS_PER_LISTING)
                .await
                .map_err(IndexError::packs)?;
            let (mut builder, mut last) = (Builder::default(), None);
            for info in &packs {
                let pack = self.unless_lost(info, reader.read(info).await).await?;
                builder = spawn_blocking(move || {
                    let added = pack.map_or(Ok(()), |pack| builder.add_pack(&pack));
                    added.map(|()| builder).map_err(IndexError::packs)
                })
                .await??;
                last = Some(info.commit);
                if builder.record_rows() >= SEGMENT_ROWS {
                    break;
                }
            }
            let last = last.ok_or(IndexError::MissingPack(first))?;
            let segment = self
                .seal(
                    builder,
                    Commits {
                        first,
                        last,
                        as_of: last,
                    },
                )
                .await?;
            let pushed = spawn_blocking(move || {
                snapshot.push(segment);
                snapshot
            });
            self.publish(pushed.await?);
        }
        Ok(())
    }

    async fn seal(&self, builder: Builder, commits: Commits) -> Result<Arc<Segment>, IndexError> {
        let (index, mut pack_key) = (self.clone(), self.pack_key(commits.as_of).await?);
        if self.has_gap(commits) {
            // It then fails its checksum at the next start, which does not know of the gap.
            pack_key.clear();
        }
        spawn_blocking(move || {
            let folder = Folder::write(&index.0.folder, commits, &pack_key, &builder.finish())?;
            Segment::open(folder, index.0.cache.clone()).map(Arc::new)
        })
        .await?
    }

    async fn reopen(&self, folder: Folder) -> Result<Arc<Segment>, IndexError> {
        let (cache, pack_key) = (
            self.0.cache.clone(),
            self.pack_key(folder.commits.as_of).await?,
        );
        spawn_blocking(move || {
            folder.verify(&pack_key)?;
            Segment::open(folder, cache).map(Arc::new)
        })
        .await?
    }

    async fn pack_key(&self, commit: i64) -> Result<String, IndexError> {
        let packs = self
            .0
            .library
            .packs(commit - 1, 1)
            .await
            .map_err(IndexError::packs)?;
        packs
            .into_iter()
            .next()
            .map(|pack| pack.key.to_string())
            .ok_or(IndexError::MissingPack(commit))
    }

    /// What is indexed so far, which may lack the last commits.
    pub fn current(&self) -> Arc<Snapshot> {
        self.0.current.read().clone()
    }

    fn publish(&self, snapshot: Snapshot) {
        *self.0.current.write() = Arc::new(snapshot);
    }
}
