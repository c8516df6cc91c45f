//! The duty that deletes void objects: what crashed writes leave, and what warehouses have given up.

use std::time::Duration;

use catalog::{Address, Lease};

use crate::{Error, Library};

/// A write that is merely slower than this loses its objects, fails to commit, and starts again.
const ABANDONED_AFTER: Duration = Duration::from_secs(15 * 60);
const PAGE: u32 = 500;

impl Library {
    /// Voids abandoned objects, so that they can never commit, and then deletes them. One that a
    /// member which is down may still hold is kept on record for a later run.
    pub async fn clean_up(&self, lease: &Lease) -> Result<(), Error> {
        let (catalog, store) = (self.catalog(), self.store());
        catalog.void_abandoned(lease, ABANDONED_AFTER).await?;

        let mut before = None;
        loop {
            let page = catalog.void_objects(before.as_ref(), PAGE).await?;
            let Some(last) = page.last() else { break };
            before = Some(last.key.clone());
            let runs: Vec<&[Address]> = page.chunk_by(|a, b| a.group == b.group).collect();
            for run in runs {
                let keys: Vec<_> = run.iter().map(|object| object.key.clone()).collect();
                if store.group(&run[0].group)?.delete(&keys).await {
                    catalog.forget(&keys).await?;
                    tracing::debug!(objects = keys.len(), "deleted void objects");
                }
            }
        }
        store.sweep(ABANDONED_AFTER).await;
        Ok(())
    }
}
