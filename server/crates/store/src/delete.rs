//! Deleting void objects. Each copy is deleted twice, some time apart, as a write that was given
//! up on may land after the first.

use std::time::Duration;

use futures::future::try_join_all;

use crate::{Error, Key, Store, member::Member};

const PAGE: u32 = 1000;

impl Store {
    /// Deletes those of `keys` that are void, or were. A member that is away keeps its copies until a
    /// sweep after its return.
    pub async fn delete(&self, keys: &[Key]) -> Result<(), Error> {
        let strays = self.registry.forget(keys).await?;
        let layout = self.layout();
        let mut deletions = Vec::new();
        for member in layout.members() {
            let own = strays.iter().filter(|(id, _)| *id == member.id);
            let mut keys: Vec<_> = own.map(|(_, key)| key.clone()).collect();
            keys.sort_by(|a, b| b.cmp(a));
            deletions.push(self.purge(member, keys));
        }
        try_join_all(deletions).await.map(drop)
    }

    /// Deletes the copies that [`Store::delete`] could not, and what writes that began at least
    /// `age` ago have left behind.
    pub async fn sweep(&self, age: Duration) -> Result<(), Error> {
        self.check().await?;
        let layout = self.layout();
        let sweeps = Vec::from_iter(layout.members().map(|it| self.sweep_member(it, age)));
        try_join_all(sweeps).await.map(drop)
    }

    async fn sweep_member(&self, member: &Member, age: Duration) -> Result<(), Error> {
        if member.takes_deletions() {
            member.judge(async { member.medium()?.sweep(age).await }.await);
        }
        let mut before = None;
        while member.takes_deletions() {
            let page = self.registry.strays(member.id, age, before.as_ref(), PAGE);
            let keys = page.await?;
            let Some(last) = keys.last() else { break };
            before = Some(last.clone());
            self.purge(member, keys).await?;
        }
        Ok(())
    }

    /// `keys` are in falling order, and one kind of object is gone before the next is begun. So a
    /// pack never outlasts the files that it names.
    async fn purge(&self, member: &Member, keys: Vec<Key>) -> Result<(), Error> {
        fn kind(key: &Key) -> Option<&str> {
            key.as_str().split('/').nth(1)
        }
        let runs: Vec<_> = keys.chunk_by(|a, b| kind(a) == kind(b)).collect();
        for run in runs {
            if !member.delete(run).await {
                return Ok(());
            }
        }
        if !keys.is_empty() {
            self.registry.note_deleted(member.id, &keys).await?;
        }
        Ok(())
    }
}
