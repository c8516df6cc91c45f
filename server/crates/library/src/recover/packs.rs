//! Finding each pack once: in a bundle, by itself, or in what is left of a damaged bundle.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use bytes::Bytes;
use catalog::{Recovery, RecoveryError, Stored};
use futures::{StreamExt, stream};
use store::{Checksum, Found, Key, Object};
use tokio::task::spawn_blocking;

use super::CONCURRENT_READS;
use crate::{
    bundle::{self, BUNDLES},
    pack::Outline,
    persist::PACKS,
};

pub struct ReadPack {
    pub key: Key,
    pub object: Key,
    pub range: Range<usize>,
    pub outline: Outline,
}

#[derive(Default)]
struct Gathered {
    packs: HashMap<Checksum, ReadPack>,
    kept: Vec<Found>,
    /// Those whose packs are all in others.
    replaced: Vec<Stored>,
}

/// Gives them in order of sequence, in which each comes after those that it builds on.
pub async fn read(recovery: &mut Recovery) -> Result<Vec<ReadPack>, RecoveryError> {
    let (mut bundles, alone) = (recovery.claim(BUNDLES), recovery.claim(PACKS));
    let mut gathered = Gathered::default();
    // Of two bundles with the same packs, the first was never committed.
    bundles.reverse();
    let bad_bundles = gathered.add(recovery, bundles).await?;
    let (merged, alone) = alone.into_iter().partition(|s| gathered.has(s.key()));
    gathered.replaced.extend::<Vec<_>>(merged);
    let mut bad_packs = gathered.add(recovery, alone).await?;
    recovery.keep(&gathered.kept).await?;
    recovery.discard(&gathered.replaced).await?;

    for (stored, cause) in &bad_bundles {
        let saved = gathered.salvage(recovery, stored).await?;
        recovery.report.notes.push(format!(
            "The bundle {} cannot be read whole ({cause}). Packs saved from it: {saved}.",
            stored.key()
        ));
    }
    bad_packs.retain(|(stored, _)| !gathered.has(stored.key()));
    let mut packs: Vec<_> = gathered.packs.into_values().collect();
    packs.sort_by(|a, b| a.key.as_str().cmp(b.key.as_str()));
    report_losses(recovery, &packs, &bad_packs, !bad_bundles.is_empty());
    Ok(packs)
}

impl Gathered {
    fn has(&self, pack: &Key) -> bool {
        self.packs.contains_key(&pack.checksum())
    }

    /// Gives back those that have no good copy, with the cause.
    async fn add(
        &mut self,
        recovery: &Recovery,
        objects: Vec<Stored>,
    ) -> Result<Vec<(Stored, String)>, RecoveryError> {
        let read = |stored: Stored| async move {
            let read = match recovery.read(&stored).await {
                Ok((found, bytes)) => Ok((outlines(found.key.clone(), bytes).await?, found)),
                Err(cause) => Err(cause),
            };
            Ok::<_, RecoveryError>((stored, read))
        };
        let mut reads = stream::iter(objects).map(read).buffered(CONCURRENT_READS);
        let mut bad = Vec::new();
        while let Some(read) = reads.next().await {
            match read? {
                (stored, Err(cause)) => bad.push((stored, cause)),
                (stored, Ok((packs, _))) if packs.iter().all(|pack| self.has(&pack.key)) => {
                    self.replaced.push(stored);
                }
                (_, Ok((packs, found))) => {
                    self.kept.push(found);
                    packs.into_iter().for_each(|pack| self.insert(pack));
                }
            }
        }
        Ok(bad)
    }

    fn insert(&mut self, pack: ReadPack) {
        self.packs.entry(pack.key.checksum()).or_insert(pack);
    }

    /// Stores a damaged bundle's sound packs by themselves again, and gives their number.
    async fn salvage(
        &mut self,
        recovery: &Recovery,
        bundle: &Stored,
    ) -> Result<usize, RecoveryError> {
        let (mut saved, mut ranges) = (Vec::new(), Vec::new());
        for copy in recovery.remains(bundle).await {
            for (key, range) in bundle::sound_packs(&copy) {
                if !self.has(&key) {
                    let bytes = copy.slice(range.clone());
                    ranges.push((key.checksum(), range));
                    let mut pack = outlines(key.clone(), bytes.clone()).await?.remove(0);
                    // No checksum covers the label, so its number may be damaged too.
                    let first = pack.outline.changes.first();
                    let number = first.map_or(0, |change| change.sequence);
                    pack.key = Key::new(PACKS, number, key.checksum(), ".jsonl.zst");
                    pack.object = pack.key.clone();
                    let key = pack.key.clone();
                    saved.push(Object { key, bytes });
                    self.insert(pack);
                }
            }
        }
        if saved.is_empty() {
            return Ok(0);
        }
        match recovery.keep_anew(&saved).await {
            // A failing disk is often read-only. The packs are then read from where they lie.
            Err(RecoveryError::Storage(_)) => {
                let mut damaged = bundle.found().clone();
                damaged.held.clear();
                recovery.keep(&[damaged]).await?;
                for (checksum, range) in ranges {
                    if let Some(pack) = self.packs.get_mut(&checksum) {
                        (pack.object, pack.range) = (bundle.key().clone(), range);
                    }
                }
            }
            kept => kept?,
        }
        Ok(saved.len())
    }
}

/// The packs in an object that matches its checksum. One that still cannot be read is not damaged,
/// and going on without it would hide that.
async fn outlines(object: Key, bytes: Bytes) -> Result<Vec<ReadPack>, RecoveryError> {
    let read = spawn_blocking(move || {
        let packs = match object.folder() {
            BUNDLES => bundle::sound_packs(&bytes),
            _ => vec![(object.clone(), 0..bytes.len())],
        };
        if packs.is_empty() {
            return Err(format!("{object} holds no pack that this Tallyard knows."));
        }
        let read = |(key, range): (Key, Range<usize>)| {
            let outline = Outline::of(bytes.slice(range.clone()));
            Ok(ReadPack {
                outline: outline.map_err(|error| format!("{object}: {error}"))?,
                object: object.clone(),
                key,
                range,
            })
        };
        packs.into_iter().map(read).collect()
    });
    let read = read.await.unwrap_or_else(|error| Err(error.to_string()));
    read.map_err(RecoveryError::Failed)
}

fn report_losses(
    recovery: &mut Recovery,
    packs: &[ReadPack],
    bad: &[(Stored, String)],
    has_bad_bundle: bool,
) {
    let losses = &mut recovery.report.losses;
    let seen = packs.iter().map(|pack| &pack.key);
    let seen = seen.chain(bad.iter().map(|(stored, _)| stored.key()));
    let seen: BTreeSet<_> = seen.map(Key::number).collect();
    let named: BTreeSet<_> = packs.iter().filter_map(|p| p.outline.follows).collect();
    losses.extend(bad.iter().map(|(stored, cause)| {
        let key = stored.key();
        format!("The changes to families in {key} are missing: {cause}.")
    }));
    losses.extend(named.difference(&seen).map(|number| {
        format!(
            "The changes to families in pack {number}, and perhaps in some just before it, are \
             missing: no member that was given has a good copy."
        )
    }));
    if has_bad_bundle && named.is_subset(&seen) {
        losses.push("The last packs of a damaged bundle may be missing.".to_owned());
    }
}
