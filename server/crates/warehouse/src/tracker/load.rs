//! Rebuilding a site from its checkpoint and the log after it.

use std::sync::Arc;

use tokio::task::spawn_blocking;

use super::{Slot, State, given::Given};
use crate::{Error, Shared, envelope};

const PAGE: u32 = 1_000;

/// Fills `slot`, and gives the end of the log and the settings that it has had.
pub async fn load(
    shared: Arc<Shared>,
    site: Arc<str>,
    mut slot: Slot,
) -> Result<(i64, Given), Error> {
    spawn_blocking(move || {
        *slot = replay(&shared, &site);
        let state = slot.as_ref().map_err(Error::clone)?;
        Ok((state.position, state.given.clone()))
    })
    .await?
}

/// Rows, alerts and messages that the catalog has already are not recorded again.
fn replay(shared: &Shared, site: &Arc<str>) -> Result<State, Error> {
    let (storage, items) = (&shared.storage, &shared.settings().items);
    let catalog = &storage.catalog;
    let progress = storage.wait(catalog.progress(site))?;
    let mut state = match &progress.checkpoint {
        Some(address) => {
            State::restore(&storage.wait(storage.get(address))?, progress.checkpointed)?
        }
        None => State::default(),
    };
    state.archived = progress.archived;

    let mut replayed = 0;
    while state.position < progress.logged {
        let page = storage.wait(catalog.log(site, state.position, PAGE))?;
        // A recovery leaves gaps: where objects were lost, and where the log goes on.
        if page.is_empty() {
            state.position = progress.logged;
        }
        for (position, address) in page {
            if shared.stop.is_cancelled() {
                return Err(Error::stopping());
            }
            let object = storage.wait(storage.get(&address))?;
            (state.position, replayed) = (position - 1, replayed + 1);
            let outcome = state.apply(site, &envelope::unpack(&object)?, object.len(), items)?;
            if position > progress.posted {
                storage.wait(catalog.queue_messages(site, position, &outcome.messages))?;
            }
            if position > progress.alerted {
                storage.wait(catalog.record_alerts(site, position, &outcome.alerts))?;
            }
        }
    }
    if replayed > 0 {
        tracing::info!(site = &**site, objects = replayed, "replayed a site's log");
    }
    Ok(state)
}
