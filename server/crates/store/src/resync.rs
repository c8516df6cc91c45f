//! The duty that gives each member the copies that it missed or lost.

use futures::{StreamExt, stream};

use crate::{Error, Group, Key, MemberId, Object, Store, member::Member};

const PAGE: u32 = 256;
/// Each copy holds a whole object in memory.
const CONCURRENT_COPIES: usize = 4;

impl Store {
    /// Brings back members that have returned, and works once through their queues of repairs.
    /// An object with no good copy in reach stays queued.
    pub async fn resync(&self) -> Result<(), Error> {
        for group in self.groups.iter() {
            for member in &group.members {
                member.probe().await;
            }
            for member in &group.members {
                fill(group, member).await?;
            }
        }
        Ok(())
    }
}

impl Group {
    /// Repairs one member's copy from bytes that are at hand, which may be the last there are.
    pub async fn mend(&self, member: MemberId, object: Object) -> Result<(), Error> {
        if let Some(member) = self.members.iter().find(|known| known.id == member)
            && member.put(&object).await
            && member.probe().await
        {
            self.registry
                .clear_missing(member.id, &[object.key])
                .await?;
        }
        Ok(())
    }
}

async fn fill(group: &Group, member: &Member) -> Result<(), Error> {
    let mut after = None;
    while member.is_up() {
        let page = group.registry.missing(member.id, after.as_ref(), PAGE);
        let keys = page.await?;
        let Some(last) = keys.last() else { break };
        after = Some(last.clone());

        let copies: Vec<_> = keys.into_iter().map(|k| copy(group, k, member)).collect();
        let copies = stream::iter(copies).buffer_unordered(CONCURRENT_COPIES);
        let copied: Vec<_> = copies.filter_map(std::future::ready).collect().await;
        if !copied.is_empty() && member.probe().await {
            group.registry.clear_missing(member.id, &copied).await?;
            tracing::info!(member = member.url, copies = copied.len(), "repaired");
        }
    }
    Ok(())
}

/// Gives the key back once `target` holds a good copy.
async fn copy(group: &Group, key: Key, target: &Member) -> Option<Key> {
    // The target comes last: an admin may have put its copy back from a backup.
    let mut sources: Vec<_> = group.members.iter().collect();
    sources.sort_by_key(|source| (source.id == target.id, !source.is_up()));
    for source in sources {
        if !target.is_up() {
            break;
        }
        if let Ok(bytes) = source.get(&key, None, key.checksum()).await {
            let object = Object { key, bytes };
            return target.put(&object).await.then_some(object.key);
        }
    }
    None
}
