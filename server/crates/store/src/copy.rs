//! Copying objects between members, in batches.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use futures::{Stream, TryStreamExt, stream};

use crate::{
    Entry, Error, Key, MemberId, Object, RegistryError, Store,
    layout::Group,
    medium::{Cache, Wanted},
    member::Member,
    write::keys_of,
};

/// The most objects in a batch. They share two syncs and one transaction.
pub const PAGE: u32 = 2048;
/// A batch is held in memory, and ends with the object that takes it past this.
pub const BATCH_BYTES: u64 = 16 << 20;
/// So that one batch is read while another is written and a third is synced.
pub const CONCURRENT_BATCHES: usize = 4;

impl Store {
    /// Makes sure that a live object which has been sent again has a copy in reach. `lacking` are
    /// the members of its group that have it queued.
    pub async fn assure(
        &self,
        group: &str,
        object: Object,
        lacking: &[MemberId],
    ) -> Result<(), Error> {
        let mut layout = self.layout();
        if layout.group(group).is_err() {
            layout = self.refresh().await?;
        }
        let Ok(group) = layout.group(group) else {
            // It has just been moved, so it has just been written.
            return Ok(());
        };
        let is_in_reach = || group.readable().iter().any(|id| !lacking.contains(id));
        if !is_in_reach() {
            self.probe(group.members.iter()).await;
        }
        if is_in_reach() {
            return Ok(());
        }
        let (objects, mut is_held) = ([object], false);
        for member in &group.members {
            is_held |= self.repair(member, &objects).await?;
        }
        is_held.then_some(()).ok_or_else(|| group.no_quorum())
    }

    /// Writes copies that `member` lacks, and tells whether it now has them.
    pub(crate) async fn repair(&self, member: &Member, objects: &[Object]) -> Result<bool, Error> {
        if objects.is_empty() || !member.put(objects).await {
            return Ok(false);
        }
        let keys = keys_of(objects);
        self.registry.clear_missing(member.id, &keys).await?;
        self.shared.advances.fetch_add(1, Relaxed);
        Ok(true)
    }

    /// Gives the keys that were not queued before.
    pub(crate) async fn queue_repairs(
        &self,
        member: &Member,
        keys: &[Key],
    ) -> Result<Vec<Key>, Error> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let new = self.registry.note_missing(member.id, keys).await?;
        if let Some(first) = new.first() {
            let (member, copies) = (&member.location, new.len());
            tracing::warn!(%member, copies, %first, "copies are damaged or gone, and need repair");
        }
        Ok(new)
    }

    /// Those of `entries` of which a good copy is in reach. `lacking` is asked late, as an admin
    /// may have put its copy back. Other groups come last: a move leaves its old copies behind.
    pub(crate) async fn fetch(
        &self,
        group: &Group,
        mut entries: Vec<Entry>,
        lacking: Option<MemberId>,
    ) -> Result<Vec<Object>, Error> {
        let mut sources = self.by_speed(group);
        sources.sort_by_key(|source| Some(source.id) == lacking);
        let is_own = |member: &Arc<Member>| group.member(member.id).is_ok();
        sources.extend(self.layout().members().filter(|it| !is_own(it)).cloned());

        let mut objects = Vec::new();
        for source in sources {
            if entries.is_empty() || !source.is_readable() {
                continue;
            }
            let Ok(copies) = source.get(wanted(&entries), Cache::Use).await else {
                continue;
            };
            for (entry, copy) in std::mem::take(&mut entries).into_iter().zip(copies) {
                match copy {
                    Ok(bytes) => objects.push(Object {
                        key: entry.key,
                        bytes,
                    }),
                    Err(_) => entries.push(entry),
                }
            }
            if is_own(&source) && Some(source.id) != lacking {
                let bad: Vec<_> = entries.iter().map(|entry| entry.key.clone()).collect();
                self.queue_repairs(&source, &bad).await?;
            }
        }
        Ok(objects)
    }
}

pub fn wanted(entries: &[Entry]) -> Vec<Wanted> {
    let whole = |entry: &Entry| Wanted::whole(&entry.key, Some(entry.size_bytes));
    entries.iter().map(whole).collect()
}

/// Everything that `page` gives after `start`, in batches of about `most_bytes`.
pub fn batches<F>(
    start: Option<Key>,
    most_bytes: u64,
    page: impl Fn(Option<Key>) -> F,
) -> impl Stream<Item = Result<Vec<Entry>, Error>>
where
    F: Future<Output = Result<Vec<Entry>, RegistryError>>,
{
    let pages = stream::try_unfold(start, move |after| {
        let entries = page(after);
        async move {
            let entries = entries.await?;
            let last = entries.last().map(|entry| entry.key.clone());
            let batches = stream::iter(split(entries, most_bytes).into_iter().map(Ok));
            Ok::<_, Error>(last.map(|last| (batches, Some(last))))
        }
    });
    pages.try_flatten()
}

fn split(entries: Vec<Entry>, most_bytes: u64) -> Vec<Vec<Entry>> {
    let (mut batches, mut batch, mut bytes) = (Vec::new(), Vec::new(), 0);
    for entry in entries {
        bytes += weight(1, entry.size_bytes);
        batch.push(entry);
        if bytes >= most_bytes {
            batches.push(std::mem::take(&mut batch));
            bytes = 0;
        }
    }
    batches.extend((!batch.is_empty()).then_some(batch));
    batches
}

/// The work in some objects, as bytes. Even an empty file takes a block and a seek.
pub fn weight(objects: u64, bytes: u64) -> u64 {
    bytes + objects * 4096
}
