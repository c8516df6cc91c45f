//! Enters this server on the lists of its tags, and hands lists over as servers come and go.

use std::{hash::BuildHasher, mem, sync::Arc};

use foldhash::{HashSet, quality::RandomState};
use model::epc::Epc;
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep, timeout},
};
use track::Millis;

use super::{
    Lists, Seats,
    ledger::{self, LISTS_AT_ONCE},
};
use crate::{
    Error, Shared,
    items::{Roster, Scope},
    network::{LONGEST_PAUSE, wire},
};

/// Past this, going through every tag is the shorter way.
const MAX_TO_CHECK: usize = 200_000;

/// Past this they are forgotten, and each is checked again when it is next read.
const MAX_SETTLED: usize = 1_800_000;

/// Picks from the stream of reads the few that may be news to other servers.
#[derive(Default)]
pub struct Heard {
    /// Hashes of the tags whose latest server is this one, as their lists already say.
    settled: HashSet<u64>,
    hasher: RandomState,
    to_check: HashSet<Epc>,
    /// The upload of the item list up to which every tag has been checked.
    checked_all: Option<i64>,
}

impl Lists {
    pub fn note_tags<'a>(&self, epcs: impl Iterator<Item = &'a Epc>) {
        if self.seats().is_alone() {
            return;
        }
        let mut heard = self.heard.lock();
        for epc in epcs {
            if !heard.settled.contains(&heard.hasher.hash_one(epc)) {
                heard.check(epc);
            }
        }
    }

    /// Another server claims these, but this one may have heard them since its entries' times.
    pub(super) fn note_claims<'a>(&self, epcs: impl Iterator<Item = &'a Epc>) {
        let mut heard = self.heard.lock();
        epcs.for_each(|epc| heard.check(epc));
    }
}

impl Heard {
    fn check(&mut self, epc: &Epc) {
        if self.to_check.len() < MAX_TO_CHECK {
            self.to_check.insert(epc.clone());
        } else {
            self.checked_all = None;
        }
    }
}

pub async fn run(shared: Arc<Shared>) {
    let lists = &shared.network.lists;
    // What the lists in the catalog were last shared among.
    let mut shared_among = lists.seats();
    loop {
        let begun = Instant::now();
        match keep_up(&shared, &mut shared_among).await {
            Ok(()) => drop(lists.kept_up_to.send_replace(begun)),
            Err(error) => {
                tracing::warn!(%error, "tags' lists will be brought up to date later");
                lists.heard.lock().checked_all = None;
                sleep(LONGEST_PAUSE.min(10 * shared.options.first_retry)).await;
            }
        }
        let pause = shared.options.first_retry;
        timeout(pause, lists.wanted.notified()).await.ok();
    }
}

async fn keep_up(shared: &Arc<Shared>, shared_among: &mut Arc<Seats>) -> Result<(), Error> {
    let (lists, seats) = (&shared.network.lists, Seats::of(&shared.directory()));
    if seats != **shared_among {
        // If it is cut short, the next handover takes nothing for granted.
        let (before, after) = (mem::take(shared_among), Arc::new(seats));
        hand_over(shared, &before, &after).await?;
        *shared_among = after;
    }
    if shared_among.is_alone() {
        return Ok(());
    }
    let items = shared.settings().items.clone();
    let (epcs, checked) = {
        let heard = &mut *lists.heard.lock();
        let checked = heard.checked_all.replace(items.number());
        if checked.is_none() || heard.settled.len() > MAX_SETTLED {
            heard.settled = HashSet::default();
        }
        for epc in &heard.to_check {
            heard.settled.remove(&heard.hasher.hash_one(epc));
        }
        (mem::take(&mut heard.to_check), checked)
    };
    if checked == Some(items.number()) && epcs.is_empty() {
        return Ok(());
    }
    let shared = shared.clone();
    spawn_blocking(move || {
        let Some(checked) = checked else {
            let tags = Roster::new(&shared, Scope::All)?;
            return enter_all(
                &shared,
                tags.map(|tag| tag.map(|it| (it.epc.clone(), it.last_seen()))),
            );
        };
        check_some(&shared, epcs)?;
        let listed = items.changed(checked, items.number());
        enter_all(&shared, listed.map(|row| row.map(|(epc, _)| (epc, None))))
    })
    .await?
}

async fn hand_over(shared: &Shared, before: &Seats, after: &Arc<Seats>) -> Result<(), Error> {
    let (catalog, lists) = (&shared.storage.catalog, &shared.network.lists);
    lists.state.lock().seats = after.clone();
    lists.state.lock().failed_at.clear();
    lists.heard.lock().checked_all = None;
    catalog.note_list_seats(None).await?;
    let mut last = None;
    loop {
        let epcs = catalog.listed_tags(last.as_ref(), LISTS_AT_ONCE).await?;
        let Some(end) = epcs.last() else {
            let seats = wire::to_stored(after)?;
            return Ok(catalog.note_list_seats(Some(&seats)).await?);
        };
        last = Some(end.clone());
        let tags: Vec<_> = epcs.into_iter().map(|epc| (epc, ())).collect();
        ledger::change(shared, &tags, |epc, (), list, after| {
            list.hand_over(epc, before, after)
        })
        .await?;
    }
}

/// Blocks.
fn check_some(shared: &Shared, epcs: HashSet<Epc>) -> Result<(), Error> {
    let mut tags: Vec<_> = epcs.into_iter().map(|epc| (epc, None)).collect();
    tags.sort_unstable();
    for some in tags.chunks_mut(LISTS_AT_ONCE) {
        for tracker in shared.settings().trackers.values() {
            let state = shared.storage.wait(tracker.lock())?;
            for (epc, seen) in &mut *some {
                *seen = (*seen).max(state.engine.tag_state(epc).map(|tag| tag.last_seen));
            }
        }
        let known = some.iter().filter(|(_, seen)| seen.is_some());
        enter(shared, &Vec::from_iter(known.cloned()), true)?;
    }
    Ok(())
}

/// Blocks.
fn enter_all(
    shared: &Shared,
    mut tags: impl Iterator<Item = Result<(Epc, Option<Millis>), Error>>,
) -> Result<(), Error> {
    loop {
        let some: Vec<_> = (tags.by_ref().take(LISTS_AT_ONCE)).collect::<Result<_, _>>()?;
        if some.is_empty() {
            return Ok(());
        }
        enter(shared, &some, false)?;
    }
}

fn enter(shared: &Shared, tags: &[(Epc, Option<Millis>)], are_live: bool) -> Result<(), Error> {
    if shared.stop.is_cancelled() {
        return Err(Error::stopping());
    }
    let (lists, own) = (&shared.network.lists, shared.network.key.id());
    let entered = ledger::change(shared, tags, |epc, &seen, list, seats| {
        list.note(epc, own, seen, seats)
    });
    let (after, seats) = (shared.storage.wait(entered)?, lists.seats());
    let heard = &mut *lists.heard.lock();
    for ((epc, _), list) in tags.iter().zip(after) {
        if are_live && list.latest(&seats) == Some(own) {
            heard.settled.insert(heard.hasher.hash_one(epc));
        }
    }
    Ok(())
}
