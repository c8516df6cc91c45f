//! The duty that deletes void objects: what crashed writes leave, packs that have joined a bundle,
//! and what warehouses have given up.

use std::time::Duration;

use catalog::Lease;

use crate::{Error, Library};

const PAGE: u32 = 500;

/// When clean-up and merging act.
#[derive(Clone, Copy, Debug)]
pub struct Upkeep {
    /// A write that is merely slower than this loses its objects, fails to commit, and starts again.
    pub abandoned_after: Duration,
    /// Smaller packs are merged.
    pub small_pack_bytes: u64,
    /// Fewer small packs wait for more, unless they fill a bundle.
    pub least_packs: usize,
    /// A bundle ends with the pack that takes it past this.
    pub bundle_bytes: u64,
}

impl Default for Upkeep {
    fn default() -> Self {
        Self {
            abandoned_after: Duration::from_secs(15 * 60),
            small_pack_bytes: 128_000,
            least_packs: 64,
            bundle_bytes: 4_000_000,
        }
    }
}

impl Library {
    /// Voids abandoned objects, so that they can never commit, and then deletes all that are void.
    pub async fn clean_up(&self, lease: &Lease, upkeep: &Upkeep) -> Result<(), Error> {
        let (catalog, store) = (self.catalog(), self.store());
        let voided = catalog.void_abandoned(lease, upkeep.abandoned_after);
        voided.await?;

        let mut before = None;
        loop {
            let page = catalog.void_objects(before.as_ref(), PAGE).await?;
            let mut keys: Vec<_> = page.into_iter().map(|object| object.key).collect();
            if keys.is_empty() {
                break;
            }
            store.delete(&keys).await?;
            tracing::debug!(objects = keys.len(), "deleted void objects");
            before = keys.pop();
        }
        Ok(store.sweep(upkeep.abandoned_after).await?)
    }
}
