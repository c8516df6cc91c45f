//! Sends the lists that are owed to each server, at least once, and takes those that others send.

use std::sync::Arc;

use model::epc::Epc;
use tokio::time::{Instant, timeout};

use super::{
    ledger::{self, LISTS_AT_ONCE},
    list::{List, MAX_ENTRIES},
};
use crate::{
    Error, Shared,
    network::{
        LONGEST_PAUSE,
        call::{Call, MAX_CALL_BYTES, call},
        keys::ServerId,
        wire,
    },
    queues,
};

pub async fn run(shared: Arc<Shared>) {
    let list = || shared.storage.catalog.servers_owed_lists();
    let empty = |server| empty(shared.clone(), ServerId::of_number(server));
    let queued = &shared.network.lists.queued;
    queues::work_off("tags' lists", &shared.options, queued, list, empty).await;
}

async fn empty(shared: Arc<Shared>, server: ServerId) -> Result<(), Error> {
    let (catalog, lists, mut failures) = (&shared.storage.catalog, &shared.network.lists, 0);
    loop {
        let hurried = lists.hurried.notified();
        let owed = catalog.lists_owed(server.number(), LISTS_AT_ONCE).await?;
        if owed.lists.is_empty() {
            return Ok(());
        }
        // Were it to come back, the handover would send them again.
        if !lists.seats().0.contains_key(&server) {
            catalog.note_lists_sent(&owed, 0).await?;
            continue;
        }
        let parse = |(epc, text): &(Epc, String)| Ok((epc.clone(), wire::from_stored(text)?));
        let parsed: Result<Vec<_>, Error> = owed.lists.iter().map(parse).collect();
        let packed = pack(&parsed?)?;
        let (bytes, tried) = (packed.len(), Instant::now());
        match call::<()>(&shared, server, &Call::Share(packed)).await {
            Ok(()) => {
                failures = 0;
                lists.note_work();
                catalog.note_lists_sent(&owed, bytes).await?;
            }
            Err(error) => {
                tracing::debug!(%server, error, "tags' lists will be sent again");
                failures += 1;
                lists.state.lock().failed_at.insert(server, tried);
                let pause = queues::pause(&shared.options, failures, LONGEST_PAUSE);
                timeout(pause, hurried).await.ok();
            }
        }
    }
}

pub fn pack(lists: &[(Epc, List)]) -> Result<Vec<u8>, Error> {
    wire::compress(&wire::to_bytes(&lists)?)
}

fn unpack(packed: &[u8]) -> Result<Vec<(Epc, List)>, Error> {
    let mut lists: Vec<(Epc, List)> = wire::from_bytes(&wire::expand(packed, MAX_CALL_BYTES)?)?;
    let count = lists.len();
    lists.sort_by(|(a, _), (b, _)| a.cmp(b));
    lists.dedup_by(|(a, _), (b, _)| a == b);
    let is_long = |(_, list): &(Epc, List)| list.0.len() > MAX_ENTRIES;
    if lists.len() < count || count > LISTS_AT_ONCE || lists.iter().any(is_long) {
        return Err(wire::malformed());
    }
    Ok(lists)
}

pub async fn take_shared(shared: &Arc<Shared>, packed: Vec<u8>) -> Result<(), Error> {
    let own = shared.clone();
    let take = move || {
        let (lists, id, theirs) = (&own.network.lists, own.network.key.id(), unpack(&packed)?);
        let merged = ledger::change(&own, &theirs, |_, theirs, list, seats| {
            list.merge(theirs, id, seats)
        });
        let (merged, seats) = (own.storage.wait(merged)?, lists.seats());
        let is_claimed = |list: &List| list.0.contains_key(&id) && list.latest(&seats) != Some(id);
        let claimed = theirs.iter().zip(merged).filter(|(_, it)| is_claimed(it));
        lists.note_claims(claimed.map(|((epc, _), _)| epc));
        Ok(())
    };
    shared.list_takers.run(take).await
}
