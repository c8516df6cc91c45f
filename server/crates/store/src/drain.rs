//! Making a member or a group dispensable.

use std::{
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use futures::{StreamExt, TryStreamExt, future::join_all, stream::BoxStream};

use crate::{
    Entry, Error, Key, MemberId, Object, Placement, Store,
    copy::{BATCH_BYTES, CONCURRENT_BATCHES, PAGE, batches},
    layout::Group,
    write::{keys_of, total_bytes},
};

impl Store {
    /// Reads every copy on the members that stay, and repairs the bad ones while `leaver` is
    /// still there. The record alone would not do: it knows nothing of rot that nobody has read.
    pub(crate) async fn verify_without(&self, name: String, leaver: MemberId) -> Result<(), Error> {
        let layout = self.layout();
        let (Ok(group), Some(mut drain)) =
            (layout.group(&name), self.registry.drain(leaver).await?)
        else {
            return Ok(());
        };
        let staying: Vec<_> = group.staying().cloned().collect();
        if !staying.iter().all(|member| member.is_readable()) {
            return Ok(());
        }
        let mut rest = self.objects_of(&group.name, drain.after.clone(), BATCH_BYTES);
        while !drain.has_ended {
            if let Some(batch) = rest.try_next().await? {
                // Any member that stays may be the one that is counted on at the removal.
                if self.verify(group, &staying, &batch).await?.skipped > 0 {
                    break;
                }
                drain.done_bytes += batch.iter().map(|entry| entry.size_bytes).sum::<u64>();
                drain.after = batch.last().map(|entry| entry.key.clone());
            } else {
                drain.has_ended = true;
            }
            let saved = self.registry.save_drain(layout.version, leaver, &drain);
            if !saved.await? {
                break;
            }
            self.shared.advances.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    /// Gives each object that has a good copy to another group, under the same key.
    pub(crate) async fn move_out(&self, group: Arc<Group>) -> Result<(), Error> {
        let (group, is_stuck) = (&*group, &AtomicBool::new(false));
        let goes_on = || {
            let layout = self.layout();
            !is_stuck.load(Relaxed)
                && !group.readable().is_empty()
                && layout.group(&group.name).is_ok_and(|it| it.is_draining())
                && layout.groups.iter().any(|other| other.takes(1))
        };
        let all = self.objects_of(&group.name, None, BATCH_BYTES);
        let all = all.take_while(|_| ready(goes_on())).boxed();
        let moves = all.try_for_each_concurrent(CONCURRENT_BATCHES, |batch| async move {
            let objects = self.fetch(group, batch, None).await?;
            match self.move_batch(group, &objects).await {
                Err(Error::NoRoom | Error::NoQuorum { .. }) => is_stuck.store(true, Relaxed),
                outcome => outcome?,
            }
            Ok(())
        });
        moves.await
    }

    /// Nobody waits for an answer here, so every member that is up is waited for.
    async fn move_batch(&self, from: &Group, objects: &[Object]) -> Result<(), Error> {
        if objects.is_empty() {
            return Ok(());
        }
        let (keys, bytes) = (keys_of(objects), total_bytes(objects));
        let mut failed = vec![from.name.clone()];
        loop {
            let (_, to) = self.choose(bytes, &failed).await?;
            self.take_turn(&to, bytes);
            self.registry.roam(&keys).await?;
            let puts: Vec<_> = to.staying().map(|member| member.put(objects)).collect();
            let outcomes = join_all(puts).await;
            let held = to.staying().zip(outcomes).filter(|(_, holds)| *holds);
            let held: Vec<_> = held.map(|(member, _)| member.id).collect();
            if held.len() >= to.quorum() {
                let placement = Placement::new(&to.name, held, to.quorum());
                let moved = self.registry.move_objects(&from.name, &keys, &placement);
                moved.await?;
                self.shared.advances.fetch_add(1, Relaxed);
                return Ok(());
            }
            failed.push(to.name.clone());
        }
    }

    pub(crate) fn objects_of<'a>(
        &'a self,
        group: &'a str,
        after: Option<Key>,
        batch_bytes: u64,
    ) -> BoxStream<'a, Result<Vec<Entry>, Error>> {
        let page = move |after: Option<Key>| async move {
            self.registry.objects(group, after.as_ref(), PAGE).await
        };
        batches(after, batch_bytes, page).boxed()
    }
}
