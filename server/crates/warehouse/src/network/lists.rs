//! Which servers have had each tag (RfidDHT).
//!
//! A server that hears a new tag sends its `list` to the tag's holders, and they tell the server that
//! had it before. So a look-up knows whom to ask, and each server knows which tags are its to count.
//! `keeper` finds what there is to tell, `ledger` keeps the lists, and `courier` sends them.

mod courier;
mod keeper;
mod ledger;
mod list;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use catalog::Catalog;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout_at},
};
use track::Millis;

#[cfg(test)]
pub use self::{courier::pack, list::HOLDERS};
pub use self::{
    courier::take_shared,
    ledger::list_of,
    list::{List, Seats},
};
use super::{hubs::Report, keys::ServerId, wire};
use crate::{Error, Shared};

/// An errand reaches one server this much later than another, at most, on a sound network.
const SKEW: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(20);

pub struct Lists {
    /// When the catalog began to hold lists.
    pub since: Millis,
    state: Mutex<State>,
    heard: Mutex<keeper::Heard>,
    /// Wakes the keeper, and tells when the last of its passes to end well began.
    wanted: Notify,
    kept_up_to: watch::Sender<Instant>,
    /// These wake the courier, and its lanes that wait after a failure.
    queued: Notify,
    hurried: Notify,
}

struct State {
    /// It follows the directory, a handover behind.
    seats: Arc<Seats>,
    /// When a list last changed or moved.
    busy_at: Option<Instant>,
    failed_at: HashMap<ServerId, Instant>,
}

impl Lists {
    pub async fn load(catalog: &Catalog) -> Result<Self, Error> {
        let (since, seats) = catalog.list_state().await?;
        let seats = seats.as_deref().map(wire::from_stored::<Seats>);
        Ok(Self {
            since,
            state: Mutex::new(State {
                seats: seats.transpose()?.unwrap_or_default().into(),
                busy_at: None,
                failed_at: HashMap::new(),
            }),
            heard: Mutex::default(),
            wanted: Notify::new(),
            kept_up_to: watch::Sender::new(Instant::now()),
            queued: Notify::new(),
            hurried: Notify::new(),
        })
    }

    fn seats(&self) -> Arc<Seats> {
        self.state.lock().seats.clone()
    }

    fn note_work(&self) {
        self.state.lock().busy_at = Some(Instant::now());
    }
}

pub fn start(shared: &Arc<Shared>) {
    shared.spawn_until_stop(keeper::run(shared.clone()));
    shared.spawn_until_stop(courier::run(shared.clone()));
}

/// Returns once the others have been told all that this server knew when it was called, or cannot be.
pub async fn settle(
    shared: &Shared,
    away: &BTreeSet<ServerId>,
    until: Instant,
) -> Result<Report, Error> {
    let (lists, begun) = (&shared.network.lists, Instant::now());
    let mut behind = BTreeSet::from([shared.network.key.id()]);
    let settled = timeout_at(until, async {
        let mut kept = lists.kept_up_to.subscribe();
        lists.wanted.notify_one();
        kept.wait_for(|&time| time >= begun).await.ok();
        lists.hurried.notify_waiters();
        loop {
            let owed = shared.storage.catalog.servers_owed_lists().await?;
            behind = owed.into_iter().map(ServerId::of_number).collect();
            let has_failed = |id| lists.state.lock().failed_at.get(id) >= Some(&begun);
            if behind.difference(away).all(has_failed) {
                return Ok::<_, Error>(());
            }
            lists.queued.notify_one();
            sleep(POLL).await;
        }
    });
    let is_late = settled.await.ok().transpose()?.is_none();
    let busy_at = lists.state.lock().busy_at;
    Ok(Report {
        was_busy: is_late || busy_at.is_some_and(|at| at + SKEW >= begun),
        behind,
        ..Report::default()
    })
}
