//! The store's record of its groups, and of where the copies of each object are.

mod changes;
pub(crate) mod copies;
mod layout;
mod scrubs;
pub(crate) mod strays;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use model::storage::ScrubSettings;
use store::{
    Change, Changed, DrainRecord, Entry, Key, LayoutRecord, MemberId, Object, Placement, Registry,
    RegistryError, ScrubRecord, Scrubs, Tally,
};

use crate::{Catalog, Error, objects, packs};

pub(crate) use layout::hold_layout;

type Result<T> = std::result::Result<T, RegistryError>;

/// Runs `$work` in a transaction that writes.
macro_rules! writing {
    ($catalog:ident, |$transaction:ident| $work:expr) => {
        $catalog
            .in_time(async {
                let mut open = $catalog.begin().await?;
                let $transaction = &mut *open;
                let outcome = $work.await?;
                open.commit().await.map(|()| outcome)
            })
            .await
            .map_err(failed)
    };
}

macro_rules! reading {
    ($catalog:ident, |$connection:ident| $work:expr) => {
        $catalog
            .in_time(async {
                let mut open = $catalog.pool.acquire().await?;
                let $connection = &mut *open;
                $work.await
            })
            .await
            .map_err(failed)
    };
}

#[async_trait]
impl Registry for Catalog {
    async fn library_id(&self, proposal: &str) -> Result<String> {
        writing!(self, |it| layout::library_id(it, proposal))
    }

    async fn layout(&self) -> Result<LayoutRecord> {
        reading!(self, |it| layout::read(it))
    }

    async fn new_member_id(&self) -> Result<MemberId> {
        writing!(self, |it| packs::advance(it, "member", 1)).map(MemberId)
    }

    async fn change(&self, version: i64, changes: &[Change]) -> Result<Changed> {
        let mut transaction = self.begin().await.map_err(failed)?;
        let changed = changes::make(&mut transaction, version, changes).await;
        let changed = changed.map_err(failed)?;
        match changed {
            Changed::Done => transaction.commit().await.map_err(failed)?,
            _ => transaction.rollback().await.map_err(failed)?,
        }
        Ok(changed)
    }

    async fn drain(&self, member: MemberId) -> Result<Option<DrainRecord>> {
        reading!(self, |it| layout::drain(it, member))
    }

    async fn save_drain(&self, version: i64, member: MemberId, to: &DrainRecord) -> Result<bool> {
        writing!(self, |it| layout::save_drain(it, version, member, to))
    }

    async fn add_pending(&self, version: i64, group: &str, objects: &[Object]) -> Result<bool> {
        writing!(self, |it| objects::add_pending(it, version, group, objects))
    }

    async fn redirect(&self, version: i64, group: &str, keys: &[Key]) -> Result<bool> {
        writing!(self, |it| objects::redirect(it, version, group, keys))
    }

    async fn roam(&self, keys: &[Key]) -> Result<()> {
        writing!(self, |it| strays::roam(it, keys))
    }

    async fn move_objects(&self, from: &str, keys: &[Key], to: &Placement) -> Result<()> {
        writing!(self, |it| copies::move_objects(it, from, keys, to))
    }

    async fn group_of(&self, key: &Key) -> Result<Option<String>> {
        reading!(self, |it| copies::group_of(it, key))
    }

    async fn objects(&self, group: &str, after: Option<&Key>, limit: u32) -> Result<Vec<Entry>> {
        reading!(self, |it| copies::objects(it, group, after, limit))
    }

    async fn tally(&self, group: &str) -> Result<Tally> {
        reading!(self, |it| copies::tally(it, group))
    }

    async fn note_missing(&self, member: MemberId, keys: &[Key]) -> Result<Vec<Key>> {
        writing!(self, |it| copies::note_missing(it, member, keys))
    }

    async fn clear_missing(&self, member: MemberId, keys: &[Key]) -> Result<()> {
        writing!(self, |it| copies::clear_missing(it, member, keys))
    }

    async fn missing(
        &self,
        members: &[MemberId],
        after: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Entry>> {
        reading!(self, |it| copies::missing(it, members, after, limit))
    }

    async fn tally_missing(&self, members: &[MemberId]) -> Result<Tally> {
        reading!(self, |it| copies::tally_missing(it, members))
    }

    async fn forget(&self, keys: &[Key]) -> Result<Vec<(MemberId, Key)>> {
        writing!(self, |it| strays::forget(it, keys))
    }

    async fn strays(
        &self,
        member: MemberId,
        age: Duration,
        before: Option<&Key>,
        limit: u32,
    ) -> Result<Vec<Key>> {
        reading!(self, |it| strays::due(it, member, age, before, limit))
    }

    async fn note_deleted(&self, member: MemberId, keys: &[Key]) -> Result<()> {
        writing!(self, |it| strays::note_deleted(it, member, keys))
    }

    async fn scrubs(&self) -> Result<Scrubs> {
        reading!(self, |it| scrubs::read(it))
    }

    async fn set_scrub(&self, settings: ScrubSettings) -> Result<()> {
        writing!(self, |it| scrubs::set(it, settings))
    }

    async fn start_scrub(&self) -> Result<()> {
        writing!(self, |it| scrubs::start(it))
    }

    async fn stop_scrub(&self) -> Result<()> {
        writing!(self, |it| scrubs::stop(it))
    }

    async fn save_scrub(&self, scrub: &ScrubRecord, has_ended: bool) -> Result<bool> {
        writing!(self, |it| scrubs::save(it, scrub, has_ended))
    }
}

fn failed(error: sqlx::Error) -> RegistryError {
    Arc::new(Error::Database(error))
}
