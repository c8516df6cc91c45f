//! Reading every copy of some objects, and repairing the bad ones.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use futures::future::join_all;
use model::storage::ScrubCounts;

use crate::{
    Entry, Error, Object, Store,
    copy::wanted,
    fault::Fault,
    layout::Group,
    medium::{Cache, Copies},
    member::Member,
};

impl Store {
    /// Checks the copies of `entries` on `members`. Each bad one is repaired, or stays queued.
    pub(crate) async fn verify(
        &self,
        group: &Group,
        members: &[Arc<Member>],
        entries: &[Entry],
    ) -> Result<ScrubCounts, Error> {
        let reads: Vec<_> = members.iter().map(|it| read(it, entries)).collect();
        let read: Vec<_> = join_all(reads).await.into_iter().flatten().collect();
        let mut counts = ScrubCounts {
            checked: (read.len() * entries.len()) as u64,
            skipped: ((members.len() - read.len()) * entries.len()) as u64,
            ..ScrubCounts::default()
        };

        let mut good = BTreeMap::new();
        for (_, copies) in &read {
            let found = entries.iter().zip(copies);
            good.extend(found.filter_map(|(it, copy)| Some((it.key.clone(), copy.clone().ok()?))));
        }
        let unfound = entries.iter().filter(|it| !good.contains_key(&it.key));
        let unfound: Vec<_> = unfound.filter(|_| !read.is_empty()).cloned().collect();

        // A copy that a new member merely has not got yet is no damage.
        let mut harms = Vec::new();
        for (member, copies) in &read {
            let keys_where = |test: fn(&Fault) -> bool| -> Vec<_> {
                let found = entries.iter().zip(copies);
                let bad = found.filter(|(_, copy)| copy.as_ref().is_err_and(test));
                bad.map(|(entry, _)| entry.key.clone()).collect()
            };
            let bad = keys_where(|_| true);
            let mut harmed = BTreeSet::from_iter(keys_where(|fault| *fault != Fault::Missing));
            harmed.extend(self.queue_repairs(member, &bad).await?);
            harms.push((*member, bad, harmed));
        }
        let elsewhere = self.fetch(group, unfound.clone(), None).await?;
        good.extend(elsewhere.into_iter().map(|it| (it.key, it.bytes)));

        for (member, bad, harmed) in harms.iter().filter(|(it, ..)| !group.drains(it)) {
            let objects = bad.iter().filter_map(|key| {
                let (key, bytes) = (key.clone(), good.get(key)?.clone());
                Some(Object { key, bytes })
            });
            let objects: Vec<_> = objects.collect();
            if self.repair(member, &objects).await? {
                let repaired = objects.iter().filter(|it| harmed.contains(&it.key));
                counts.repaired += repaired.count() as u64;
            }
        }
        for Entry { key, .. } in unfound.iter().filter(|it| !good.contains_key(&it.key)) {
            let is_harmed = harms.iter().any(|(_, _, harmed)| harmed.contains(key));
            // It may have been deleted or moved since it was listed.
            if (is_harmed || counts.skipped == 0)
                && self.registry.group_of(key).await?.as_ref() == Some(&group.name)
            {
                counts.lost += 1;
            }
        }
        Ok(counts)
    }
}

async fn read<'a>(member: &'a Member, entries: &[Entry]) -> Option<(&'a Member, Copies)> {
    if !member.is_readable() {
        return None;
    }
    let copies = member.get(wanted(entries), Cache::Bypass).await;
    Some((member, copies.ok()?))
}
