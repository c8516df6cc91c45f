//! The duty that merges small packs into bundles. A family that is uploaded alone makes a pack of
//! its own, and filling or scrubbing a member costs as much for a small file as for a large one.

use catalog::{Lease, PackInfo, Written};
use futures::{StreamExt, stream};
use model::storage::MemberState;
use store::{Checksum, Key, Object};

use crate::{
    Error, Library, Upkeep,
    bundle::{self, BUNDLES},
};

/// Bounds how long the commit of a bundle keeps uploads waiting.
const MOST_PACKS: u32 = 1_000;
const CONCURRENT_READS: usize = 4;

impl Library {
    /// The packs' own objects turn void when their bundle commits, and clean-up deletes them.
    /// Nothing is merged while a member is down, as the bundle would have fewer copies.
    pub async fn merge_packs(&self, lease: &Lease, upkeep: &Upkeep) -> Result<(), Error> {
        // Repair copies only whole objects, so the sound packs of a damaged bundle get a new one.
        let stranded = self.catalog().packs_in_lost_bundles().await?;
        for packs in stranded
            .chunk_by(|a, b| a.object.key == b.object.key)
            .collect::<Vec<_>>()
        {
            match self.bundle(lease, packs.to_vec(), 1).await {
                Err(error) if error.is_conflict() => {}
                bundled => bundled?,
            }
        }

        let mut after = 0;
        loop {
            let small = (self.catalog()).small_packs(upkeep.small_pack_bytes, after, MOST_PACKS);
            let (mut packs, mut bytes) = (small.await?, 0);
            packs.retain(|pack| {
                let fits = bytes < upkeep.bundle_bytes;
                bytes += pack.slice.range.end;
                fits
            });
            let is_worth_it = packs.len() >= upkeep.least_packs || bytes >= upkeep.bundle_bytes;
            match packs.last() {
                Some(last) if is_worth_it && self.all_are_up().await? => after = last.commit,
                _ => return Ok(()),
            }
            match self.bundle(lease, packs, 2).await {
                Err(error) if error.is_conflict() => return Ok(()),
                bundled => bundled?,
            }
        }
    }

    async fn all_are_up(&self) -> Result<bool, Error> {
        let status = self.store().status().await?;
        let mut members = status.groups.iter().flat_map(|group| &group.members);
        Ok(members.all(|member| member.state != MemberState::Down))
    }

    async fn bundle(&self, lease: &Lease, packs: Vec<PackInfo>, least: usize) -> Result<(), Error> {
        let read = |pack: PackInfo| async move { (self.pack_bytes(&pack).await, pack) };
        let mut reads = stream::iter(packs).map(read).buffered(CONCURRENT_READS);
        let (mut bytes, mut placed) = (Vec::new(), Vec::new());
        while let Some((read, pack)) = reads.next().await {
            // One with no good copy stays as it is, and must not hold up the rest.
            if let Ok(read) = read {
                let start = bundle::append(&mut bytes, &pack.key, &read);
                placed.push((pack, start));
            }
        }
        if placed.len() < least {
            return Ok(());
        }

        let number = self.catalog().reserve_sequences(1).await?;
        let key = Key::new(BUNDLES, number, Checksum::of(&bytes), ".jsonl.zst");
        let objects = [Object {
            key: key.clone(),
            bytes: bytes.into(),
        }];
        let committed = async {
            let bundle = Written {
                key: key.clone(),
                placement: self.store().put_everywhere(&[&objects]).await?,
            };
            Ok(self.catalog().add_bundle(lease, &bundle, &placed).await?)
        };
        let committed = committed.await;
        match committed {
            Ok(()) => tracing::info!(packs = placed.len(), "merged small packs"),
            Err(_) => self.holdings.discard(&[key]).await,
        }
        committed
    }
}
