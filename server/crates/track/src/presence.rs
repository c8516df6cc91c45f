//! Where each tag is taken to be: its moves and stays, and when it has left or gone unheard.

use std::collections::BTreeMap;

use model::{item::Presence, site::ZoneKind};
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Event, Millis, Stay,
    clock::{EPOCH_MS, Epoch, epoch_of},
    layout::{Layout, ZoneId},
    tags::{Tag, TagId},
};

/// A tag has left once an exit has not heard it for this long, plus two scans.
const LEAVE_MS: Millis = 30_000;

/// A tag is unheard after this long on a shelf, or on the way to one; and only if its antennas have
/// meanwhile kept this much silence of it and its members.
const UNHEARD_ON_SHELF_MS: Millis = 60_000;
const UNHEARD_ON_THE_WAY_MS: Millis = 600_000;
const UNHEARD_SILENCE: f32 = 15.0;
const REGULAR_HEARINGS: u8 = 8;

/// A tag is forgotten this long after it left, or after it was last heard.
const KEEP_LEFT_MS: Millis = 3_600_000;
const KEEP_UNHEARD_MS: Millis = 30 * 86_400_000;

/// Between looks at a quiet tag.
const CHECK_S: i64 = 15;

/// A tag's current or last stay.
#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub zone: ZoneId,
    pub since: Millis,
    pub presence: Presence,
    /// In how many epochs it was heard here.
    hearings: u8,
    /// Its parent when it was last heard here, and when that took its id.
    container: Option<(TagId, Epoch)>,
    /// The silence kept of it since it was last vouched for, and the epoch that this counts to.
    silence: (f32, Epoch),
}

impl Visit {
    /// Whether the zone rests on more than a read or two.
    pub fn is_established(&self) -> bool {
        self.hearings >= 3
    }
}

/// What live views were last told of a tag.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub zone: ZoneId,
    pub unheard: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Floor {
    /// By zone, the cases and pallets present, in the order that they came.
    containers: Vec<Vec<TagId>>,
    /// By zone, how many tags are shown there as present, and as unheard.
    counts: Vec<[u32; 2]>,
    /// An entry counts only while it matches its tag's `check_at`.
    checks: BTreeMap<Epoch, Vec<TagId>>,
}

impl Floor {
    pub fn fit(&mut self, layout: &Layout) {
        self.containers.resize_with(layout.zones.len(), Vec::new);
        self.counts.resize(layout.zones.len(), [0; 2]);
    }

    pub fn containers(&self, zone: ZoneId) -> &[TagId] {
        &self.containers[usize::from(zone)]
    }

    pub fn counts(&self, zone: ZoneId) -> [u32; 2] {
        self.counts[usize::from(zone)]
    }

    pub fn is_overdue(&self, now: Millis) -> bool {
        self.checks
            .first_key_value()
            .is_some_and(|(&at, _)| at + CHECK_S <= epoch_of(now))
    }

    pub fn put(&mut self, id: TagId, tag: &Tag) {
        if let Some(containers) = self.list_of(tag) {
            containers.push(id);
        }
    }

    pub fn lift(&mut self, id: TagId, tag: &Tag) {
        if let Some(containers) = self.list_of(tag) {
            containers.retain(|&other| other != id);
        }
    }

    fn list_of(&mut self, tag: &Tag) -> Option<&mut Vec<TagId>> {
        let visit = tag
            .visit
            .as_ref()
            .filter(|visit| tag.holder.is_some() && visit.presence == Presence::Present)?;
        Some(&mut self.containers[usize::from(visit.zone)])
    }
}

impl Engine {
    /// The tag was heard in `zone`, which it entered at `time` unless it was there already.
    pub(crate) fn hear_in(&mut self, id: TagId, zone: ZoneId, time: Millis) {
        self.place(id, zone, time);
        let container = self.tags[id]
            .parent
            .map(|parent| (parent.id, self.tags[parent.id].born));
        let (now, tag) = (self.settled_until(), &mut self.tags[id]);
        tag.glimpse.take_if(|glimpse| glimpse.latest < now);
        if let Some(visit) = &mut tag.visit {
            visit.hearings = visit.hearings.saturating_add(1);
            // While a tag is being found to have moved, its new container is not this stay's.
            if tag.containment.chance_of_change() < 0.5 {
                visit.container = container;
            }
        }
        self.show(id, time);
    }

    /// A container was heard. If that is news, whatever is in it and was not heard goes along.
    pub(crate) fn hear_with_contents(
        &mut self,
        id: TagId,
        zone: ZoneId,
        time: Millis,
        is_heard: &impl Fn(TagId) -> bool,
    ) {
        let known = self.tags[id]
            .here()
            .is_some_and(|visit| (visit.zone, visit.presence) == (zone, Presence::Present));
        self.hear_in(id, zone, time);
        for inner in if known {
            Vec::new()
        } else {
            self.tags.contents(id)
        } {
            // A case with members of its own has better evidence than its pallet's.
            if !is_heard(inner) && self.tags[inner].members() == 0 {
                self.hear_in(inner, zone, time);
                self.review(inner, time);
            }
        }
    }

    fn place(&mut self, id: TagId, zone: ZoneId, time: Millis) {
        let before = self.tags[id].here().map(|visit| (visit.zone, visit.since));
        if before.is_some_and(|(before, _)| before == zone) {
            return self.set_presence(id, Presence::Present);
        }
        // Stays never overlap, even if a move is dated back.
        let since = self.tags[id]
            .visit
            .as_ref()
            .map_or(time, |visit| time.max(visit.since));
        self.events
            .extend(self.stay(id, Some(since)).map(Event::StayEnded));
        let tag = &mut self.tags[id];
        self.floor.lift(id, tag);
        tag.visit = Some(Visit {
            zone,
            since,
            presence: Presence::Present,
            hearings: 0,
            container: None,
            silence: (0.0, self.closed),
        });
        self.floor.put(id, tag);
        self.check_by(id, self.closed + CHECK_S);
    }

    fn set_presence(&mut self, id: TagId, presence: Presence) {
        let tag = &mut self.tags[id];
        if tag
            .visit
            .as_ref()
            .is_some_and(|visit| visit.presence != presence)
        {
            self.floor.lift(id, tag);
            tag.visit
                .iter_mut()
                .for_each(|visit| visit.presence = presence);
            self.floor.put(id, tag);
            self.check_by(id, self.closed + CHECK_S);
        }
    }

    pub(crate) fn stay(&self, id: TagId, left_at: Option<Millis>) -> Option<Stay> {
        let tag = &self.tags[id];
        let visit = tag.here()?;
        let container = visit
            .container
            .and_then(|(id, born)| self.tags.get(id).filter(|tag| tag.born == born));
        Some(Stay {
            epc: tag.epc.clone(),
            zone: self.layout.zone_at(visit.zone).name.clone(),
            container: container.map(|container| container.epc.clone()),
            entered_at: visit.since,
            left_at,
        })
    }

    /// Tells live views where the tag now seems to be, if that has changed.
    pub(crate) fn show(&mut self, id: TagId, time: Millis) {
        let tag = &mut self.tags[id];
        let glimpse = tag.glimpse.filter(|glimpse| glimpse.convincing);
        let settled = tag.here().map(|visit| Shown {
            zone: visit.zone,
            unheard: visit.presence == Presence::Unheard,
        });
        let shown = glimpse
            .map(|glimpse| Shown {
                zone: glimpse.zone,
                unheard: false,
            })
            .or(settled);
        let before = std::mem::replace(&mut tag.shown, shown);
        if before == shown {
            return;
        }
        for (shown, change) in [(before, -1), (shown, 1)] {
            if let Some(Shown { zone, unheard }) = shown {
                let count = &mut self.floor.counts[usize::from(zone)][usize::from(unheard)];
                *count = count.saturating_add_signed(change);
            }
        }
        let [from, to] = [before, shown]
            .map(|shown| shown.map(|shown| self.layout.zone_at(shown.zone).name.clone()));
        if from != to {
            let time = glimpse.map_or(time, |glimpse| glimpse.since);
            self.events.push(Event::Moved {
                epc: tag.epc.clone(),
                from,
                to,
                time,
            });
        }
    }

    /// How long a zone's antennas get to answer a read from elsewhere.
    pub(crate) fn patience_ms(&self, zone: ZoneId) -> Millis {
        (3 * self.layout.zone_at(zone).period_s + 2) * EPOCH_MS
    }

    pub(crate) fn await_glimpse(&mut self, id: TagId) {
        let tag = &self.tags[id];
        if let Some((glimpse, visit)) = tag.glimpse.zip(tag.here()) {
            self.check_by(id, epoch_of(glimpse.latest + self.patience_ms(visit.zone)));
        }
    }

    fn check_by(&mut self, id: TagId, epoch: Epoch) {
        let (epoch, tag) = (epoch.max(self.closed + 1), &mut self.tags[id]);
        if epoch < tag.check_at {
            tag.check_at = epoch;
            self.floor.checks.entry(epoch).or_default().push(id);
        }
    }

    pub(crate) fn check_presence(&mut self) {
        while let Some(due) = self
            .floor
            .checks
            .first_entry()
            .filter(|due| *due.key() <= self.closed)
        {
            let (epoch, ids) = due.remove_entry();
            for id in ids {
                if self.tags.get(id).is_some_and(|tag| tag.check_at == epoch) {
                    self.tags[id].check_at = Epoch::MAX;
                    self.answer_glimpse(id);
                    self.check(id);
                }
            }
        }
    }

    /// A tag that was last heard elsewhere, and that its own zone has not heard since, has moved.
    fn answer_glimpse(&mut self, id: TagId) {
        let tag = &self.tags[id];
        let Some((glimpse, visit)) = tag.glimpse.zip(tag.here()) else {
            return;
        };
        if glimpse.latest + self.patience_ms(visit.zone) > self.settled_until() {
            return self.await_glimpse(id);
        }
        let alone = tag.containment.best().is_none() && tag.members() == 0;
        self.tags[id].glimpse = None;
        if alone {
            self.hear_in(id, glimpse.zone, glimpse.since);
            self.review(id, glimpse.since);
        }
        self.show(id, glimpse.latest);
    }

    fn check(&mut self, id: TagId) {
        // A member that is seldom heard relies on its container. One that was heard all the time
        // and then stops has been taken away.
        let is_regular = self.tags[id].here().is_some_and(|visit| {
            visit.hearings >= REGULAR_HEARINGS
                && self.layout.zone_at(visit.zone).kind == ZoneKind::Shelf
        });
        let (now, vouched) = (
            self.settled_until(),
            if is_regular {
                self.tags[id].last_heard
            } else {
                self.tags.vouched(id)
            },
        );
        let needed = UNHEARD_SILENCE
            * if self.tags[id].member_of().is_some() {
                1.5
            } else {
                1.0
            };
        let tag = &mut self.tags[id];
        let (members, last_seen) = (tag.members(), tag.last_seen);
        let Some(visit) = &mut tag.visit else { return };
        let (zone, presence, vouched) = (
            self.layout.zone_at(visit.zone),
            visit.presence,
            vouched.max(visit.since),
        );
        let (kept, counted) = visit.silence;
        let kept = if epoch_of(vouched) > counted {
            0.0
        } else {
            kept
        };
        visit.silence = (
            kept + self
                .scans
                .silence(visit.zone, counted.max(epoch_of(vouched)), self.closed),
            self.closed,
        );
        let silent = visit.is_established() && visit.silence.0 * (1.0 + members as f32) >= needed;

        let wait_ms = match (presence, zone.kind) {
            (Presence::Left, _) => KEEP_LEFT_MS,
            (_, ZoneKind::Exit) => LEAVE_MS + 2 * zone.period_s * EPOCH_MS,
            (Presence::Unheard, _) => KEEP_UNHEARD_MS,
            (_, ZoneKind::Shelf) => UNHEARD_ON_SHELF_MS,
            _ => UNHEARD_ON_THE_WAY_MS,
        };
        // A read in an open epoch is about to bring news.
        let due = vouched + wait_ms <= now && last_seen < now;
        match (presence, zone.kind) {
            (Presence::Left, _) if due => return self.forget(id),
            (Presence::Unheard, _) | (_, ZoneKind::Exit) if due => {
                self.leave(id, vouched + EPOCH_MS)
            }
            (Presence::Present, _) if due && silent => self.lose(id),
            _ => {}
        }
        let soonest = self.closed + CHECK_S;
        self.check_by(id, soonest.max(epoch_of(vouched + wait_ms)));
    }

    fn lose(&mut self, id: TagId) {
        self.set_presence(id, Presence::Unheard);
        self.show(id, self.settled_until());
        for inner in self.tags.contents(id) {
            let tag = &self.tags[inner];
            if tag.member_of().is_some()
                && tag.here().is_some()
                && tag.last_heard <= self.tags[id].last_heard + EPOCH_MS
            {
                self.lose(inner);
            }
        }
    }

    fn leave(&mut self, id: TagId, time: Millis) {
        let change = self.tags[id].containment.conclude();
        self.report_change(id, change);
        self.events
            .extend(self.stay(id, Some(time)).map(Event::StayEnded));
        self.set_presence(id, Presence::Left);
        let tag = &mut self.tags[id];
        tag.visit.iter_mut().for_each(|visit| visit.since = time);
        tag.holder
            .iter_mut()
            .for_each(|holder| holder.container.forget_steps());
        self.show(id, time);
        self.review(id, time);
    }

    fn forget(&mut self, id: TagId) {
        self.end_runs(id);
        self.tags.remove(id);
    }
}
