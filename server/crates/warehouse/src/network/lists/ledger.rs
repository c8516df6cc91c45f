//! The lists in the catalog. A change and the copies that it makes owed are one commit.

use catalog::{ListChange, StoredList};
use model::epc::Epc;

use super::list::{List, Receivers, Seats};
use crate::{Error, Shared, network::wire};

/// In one commit, or one call.
pub const LISTS_AT_ONCE: usize = 2_048;

pub async fn list_of(shared: &Shared, epc: &Epc) -> Result<List, Error> {
    let mut stored = shared.storage.catalog.tag_lists(&[epc]).await?;
    parse(stored.remove(epc).as_ref())
}

/// Lets `change` alter each tag's list, and say who must get it. It may run twice for a tag. Gives
/// the lists as they then are.
pub async fn change<T: Sync>(
    shared: &Shared,
    tags: &[(Epc, T)],
    change: impl Fn(&Epc, &T, &mut List, &Seats) -> Receivers + Sync,
) -> Result<Vec<List>, Error> {
    let (catalog, lists) = (&shared.storage.catalog, &shared.network.lists);
    let own = shared.network.key.id();
    let epcs: Vec<_> = tags.iter().map(|(epc, _)| epc).collect();
    let changes = |stored: &catalog::StoredLists| {
        let (seats, mut after, mut changes) = (lists.seats(), Vec::new(), Vec::new());
        for (epc, news) in tags {
            let (before, mut list) = (stored.get(epc), parse(stored.get(epc))?);
            let mut receivers = change(epc, news, &mut list, &seats);
            receivers.remove(&own);
            let stored = StoredList {
                entries: wire::to_stored(&list)?,
                is_elsewhere: list.latest(&seats).is_some_and(|latest| latest != own),
            };
            // A holder that has yet to learn that it is one keeps what it is sent.
            let is_kept = list.0.contains_key(&own)
                || before != Some(&stored)
                || seats.holders(epc).contains(&own);
            if before != Some(&stored) || !is_kept || !receivers.is_empty() {
                changes.push(ListChange {
                    epc: epc.clone(),
                    list: stored,
                    is_kept,
                    receivers: receivers.iter().map(|id| id.number()).collect(),
                });
            }
            after.push(list);
        }
        Ok::<_, Error>((changes, after))
    };
    // Most looks change nothing, and need not wait for the catalog's one writer.
    let (needed, after) = changes(&catalog.tag_lists(&epcs).await?)?;
    if needed.is_empty() {
        return Ok(after);
    }
    let after = catalog.change_tag_lists(&epcs, changes).await?;
    lists.note_work();
    lists.queued.notify_one();
    Ok(after)
}

fn parse(stored: Option<&StoredList>) -> Result<List, Error> {
    stored.map_or_else(|| Ok(List::default()), |it| wire::from_stored(&it.entries))
}
