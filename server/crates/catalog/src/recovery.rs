//! Filling an empty catalog from storage. This module has what the library and the warehouses share:
//! the objects that were found, reading them, and saying what becomes of each.
//!
//! An object is *kept* (live), *discarded* (void) once something that was read has taken its place,
//! or else left off the record, where clean-up never sees it. A mark in the catalog keeps servers
//! out until the end, so a recovery that is cut short just starts again.

mod mark;
mod rows;

use std::collections::{HashMap, hash_map::Entry};

use bytes::Bytes;
use parking_lot::Mutex;
use store::{Checksum, Found, Key, Object, Store};

pub(crate) use self::mark::{is_rebuilt, is_under_way};
pub use self::rows::{FoundPack, FoundSite};
use crate::{Catalog, Error, now, objects};

/// Every count goes on from at least this far above any number that a recovery saw. So two numbers
/// that are closer have no recovery between them.
pub const NUMBER_GAP: i64 = 1_000_000;

pub struct Recovery {
    catalog: Catalog,
    store: Store,
    /// In order of key.
    unclaimed: Vec<Stored>,
    /// Sequence numbers, log positions and the like go on from here.
    floor: i64,
    /// The objects of which a copy was listed but could not be fetched.
    unfetched: Mutex<Vec<Key>>,
    on_read: Box<dyn Fn(u64) + Send + Sync>,
    pub report: Report,
}

/// The same bytes, under each key that they were found under. The best held comes first.
#[derive(Clone, Debug)]
pub struct Stored(Vec<Found>);

/// In sentences.
#[derive(Debug, Default)]
pub struct Report {
    /// What did not come back.
    pub losses: Vec<String>,
    /// What was left out for a good reason.
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecoveryError {
    #[error("The catalog already holds a library. Recover into an empty data folder or database.")]
    NotEmpty,
    #[error("A member failed for a while, so {0} was passed over. Run the same command again.")]
    Unsteady(Key),
    #[error(transparent)]
    Catalog(#[from] Error),
    #[error(transparent)]
    Storage(#[from] store::Error),
    #[error("{0}")]
    Failed(String),
}

impl From<sqlx::Error> for RecoveryError {
    fn from(error: sqlx::Error) -> Self {
        Self::Catalog(error.into())
    }
}

impl Stored {
    pub fn found(&self) -> &Found {
        &self.0[0]
    }

    pub fn key(&self) -> &Key {
        &self.found().key
    }
}

impl Recovery {
    /// Lists every member. [`Catalog::begin_recovery`] comes first, and then adopting the members.
    pub async fn survey(catalog: Catalog, store: Store) -> Result<Self, RecoveryError> {
        let inventory = store.inventory().await?;
        let absent = inventory.absent_groups.iter().map(|group| {
            format!("No member of group {group} was given, so whatever it holds is missing.")
        });
        let unfilled = inventory.unfilled_groups.iter().map(|group| {
            format!(
                "Every given member of group {group} was still being filled, and may lack objects."
            )
        });
        let report = Report {
            losses: absent.chain(unfilled).collect(),
            notes: Vec::new(),
        };

        // A member that was behind has not seen the highest numbers, but no count outruns the clock.
        let highest = inventory.objects.iter().map(|found| found.key.number());
        let above = highest.max().unwrap_or(0).saturating_add(NUMBER_GAP);
        Ok(Self {
            catalog,
            store,
            unclaimed: by_checksum(inventory.objects),
            floor: above.max(now().timestamp_micros()),
            unfetched: Mutex::default(),
            on_read: Box::new(drop),
            report,
        })
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// How many objects are still to be looked at, and their bytes.
    pub fn unclaimed(&self) -> (u64, u64) {
        let sizes = self.unclaimed.iter().map(|s| s.found().size_bytes);
        (self.unclaimed.len() as u64, sizes.sum())
    }

    /// It is told the size of each object that is read.
    pub fn on_read(&mut self, progress: impl Fn(u64) + Send + Sync + 'static) {
        self.on_read = Box::new(progress);
    }

    /// The objects under `folder`, in order of key. What becomes of them is up to the caller.
    pub fn claim(&mut self, folder: &str) -> Vec<Stored> {
        let prefix = format!("{folder}/");
        let is_under = |stored: &mut Stored| stored.key().as_str().starts_with(&prefix);
        self.unclaimed.extract_if(.., is_under).collect()
    }

    /// The first good copy, and the object less the members whose copies proved bad. Or why there
    /// is none.
    pub async fn read(&self, stored: &Stored) -> Result<(Found, Bytes), String> {
        (self.on_read)(stored.found().size_bytes);
        let mut failure = None;
        for mut found in stored.0.iter().cloned() {
            while let Some(&member) = found.held.first() {
                match self.store.get_unchecked(member, &found.key).await {
                    Ok(bytes) if Checksum::of(&bytes) == found.key.checksum() => {
                        return Ok((found, bytes));
                    }
                    Ok(_) => {}
                    Err(error) => failure = Some(error),
                }
                found.held.remove(0);
            }
            // A group that it has moved from may still have a copy.
            if let Ok(bytes) = self.store.get(&found.group, &found.key).await {
                return Ok((found, bytes));
            }
        }
        let Some(error) = failure else {
            return Err("every copy is damaged".to_owned());
        };
        self.unfetched.lock().push(stored.key().clone());
        Err(error.to_string())
    }

    /// Every copy under its first key that can be fetched, as it is.
    pub async fn remains(&self, stored: &Stored) -> Vec<Bytes> {
        let mut copies = Vec::new();
        for &member in &stored.found().held {
            copies.extend(self.store.get_unchecked(member, stored.key()).await);
        }
        copies
    }

    /// Records objects as live, and queues them for the members that lack them.
    pub async fn keep(&self, found: &[Found]) -> Result<(), RecoveryError> {
        Ok(self.catalog.add_found(found).await?)
    }

    /// Records files that records name, but that no member has. Uploading one again repairs it.
    pub async fn keep_absent(&self, files: Vec<(Key, u64)>) -> Result<(), RecoveryError> {
        let group = sqlx::query_scalar("SELECT min(group_name) FROM members");
        let group: String = group.fetch_one(&self.catalog.pool).await?;
        let absent = files.into_iter().map(|(key, size_bytes)| Found {
            key,
            size_bytes,
            group: group.clone(),
            held: Vec::new(),
        });
        self.keep(&absent.collect::<Vec<_>>()).await
    }

    /// Writes objects that were saved from a damaged one, and keeps them.
    pub async fn keep_anew(&self, saved: &[Object]) -> Result<(), RecoveryError> {
        let placement = self.store.put(&[saved]).await?;
        let keys: Vec<_> = saved.iter().map(|object| object.key.clone()).collect();
        let mut transaction = self.catalog.begin().await?;
        objects::make_live(&mut transaction, &keys, &placement).await?;
        Ok(transaction.commit().await?)
    }

    /// Hands objects to clean-up. All that they hold must be in others that were read.
    pub async fn discard(&self, replaced: &[Stored]) -> Result<(), RecoveryError> {
        let found: Vec<_> = replaced.iter().map(|s| s.found().clone()).collect();
        let keys: Vec<_> = found.iter().map(|found| found.key.to_string()).collect();
        let mut transaction = self.catalog.begin().await?;
        objects::add_found(&mut transaction, &found).await?;
        objects::give_up(&mut transaction, &keys).await?;
        Ok(transaction.commit().await?)
    }

    /// Keeps the objects that nobody claimed. Rows of a backup may refer to them.
    pub async fn keep_rest(&mut self) -> Result<(), RecoveryError> {
        let rest = std::mem::take(&mut self.unclaimed);
        self.keep(&Vec::from_iter(rest.iter().map(|s| s.found().clone())))
            .await
    }

    /// Lets servers use the catalog, unless something was passed over that can be read after all.
    pub async fn finish(mut self) -> Result<Report, RecoveryError> {
        self.keep_rest().await?;
        let unfetched = self.unfetched.into_inner();
        if !unfetched.is_empty() {
            // This fails if a member is still away.
            self.store.inventory().await?;
        }
        for key in unfetched {
            if self.store.get("", &key).await.is_ok() {
                return Err(RecoveryError::Unsteady(key));
            }
        }
        // Only one copy of each object has been checked.
        self.store.start_scrub().await?;
        self.catalog.end_recovery(self.floor).await?;
        Ok(self.report)
    }
}

/// A write that failed and was made again leaves the same bytes under two keys.
fn by_checksum(objects: Vec<Found>) -> Vec<Stored> {
    let (mut all, mut places) = (Vec::<Stored>::new(), HashMap::<_, usize>::new());
    for found in objects {
        match places.entry(found.key.checksum()) {
            Entry::Vacant(place) => {
                place.insert(all.len());
                all.push(Stored(vec![found]));
            }
            Entry::Occupied(place) => {
                let keys = &mut all[*place.get()].0;
                let rank = keys.partition_point(|other| other.held.len() > found.held.len());
                keys.insert(rank, found);
            }
        }
    }
    all.sort_by(|a, b| a.key().as_str().cmp(b.key().as_str()));
    all
}
