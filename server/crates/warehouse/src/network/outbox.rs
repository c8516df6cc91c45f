//! Sends what is queued, at least once. Each lane has a task, so a site that is away holds up only
//! its own messages.

use std::sync::Arc;

use catalog::Lane;
use tokio::time::sleep;
use track::{MAX_MESSAGE_BYTES, ROAD_MS};

use super::{
    LONGEST_PAUSE,
    call::{Call, MAX_MESSAGES, call},
    inbox,
};
use crate::{Error, Shared, now_ms, queues};

/// In one lane. A site asks at most every other second, unless over a thousand tags come at once.
const MAX_QUEUED: u32 = 500_000;

pub async fn run(shared: Arc<Shared>) {
    let list = || shared.storage.catalog.lanes_with_messages();
    let empty = |lane| empty(shared.clone(), lane);
    let queued = &shared.network.messages_queued;
    queues::work_off("messages", &shared.options, queued, list, empty).await;
}

async fn empty(shared: Arc<Shared>, lane: Lane) -> Result<(), Error> {
    let (catalog, mut failures) = (&shared.storage.catalog, 0);
    // It follows what the link can carry before a call times out.
    let mut at_once = MAX_MESSAGES;
    loop {
        let queued = catalog
            .next_messages(&lane, at_once, MAX_MESSAGE_BYTES)
            .await?;
        if queued.is_empty() {
            return Ok(());
        }
        let messages = queued.iter().map(|queued| queued.message.clone()).collect();
        match send(&shared, &lane.receiver, messages).await {
            Ok(()) => {
                (failures, at_once) = (0, MAX_MESSAGES.min(2 * at_once));
                catalog.note_sent(&lane, &queued).await?;
            }
            Err(cause) => {
                (failures, at_once) = (failures + 1, queued.len().div_ceil(2));
                catalog.note_unsent(&lane, &cause).await?;
                // By then a supplier has forgotten the goods.
                let oldest = now_ms() - ROAD_MS;
                catalog.trim_lane(&lane, oldest, MAX_QUEUED).await?;
                sleep(queues::pause(&shared.options, failures, LONGEST_PAUSE)).await;
            }
        }
    }
}

async fn send(shared: &Shared, to: &str, messages: Vec<Vec<u8>>) -> Result<(), String> {
    let settings = shared.settings();
    if settings.sites.contains_key(to) {
        let delivered = inbox::deliver(shared, to, messages, |_| true);
        return delivered.await.map_err(|error| error.to_string());
    }
    let peer = settings.atlas.host(to).ok_or_else(|| unknown(to))?.key.id();
    drop(settings);
    let to = to.to_owned();
    call(shared, peer, &Call::Deliver { to, messages }).await
}

pub fn unknown(site: &str) -> String {
    format!("Neither this server nor a peer has a site with the id {site}.")
}
