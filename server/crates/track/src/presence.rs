//! Where each tag is taken to be: its moves and stays.

use std::collections::BTreeMap;

use model::{item::Presence, site::ZoneKind};
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Event, Millis, Stay, Step,
    clock::{Epoch, Stamp, epoch_of},
    layout::{Layout, ZoneId},
    tags::{Tag, TagId},
};

/// A tag that is not heard goes to an exit only with a container that it is this likely in.
const LEAVING_CHANCE: f32 = 0.9;

/// Between looks at a quiet tag.
pub const CHECK_S: i64 = 15;

/// A tag's current or last stay.
#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub zone: ZoneId,
    pub since: Millis,
    pub presence: Presence,
    /// In how many epochs it was heard here.
    pub hearings: u8,
    /// Its parent when it was last heard here, and when that took its id.
    container: Option<(TagId, Stamp)>,
    /// The silence kept of it since it was last vouched for, and the epoch that this counts to.
    pub silence: (f32, Stamp),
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
    /// By zone, how many stays have begun there.
    arrivals: Vec<u64>,
    /// An entry counts only while it matches its tag's `check_at`.
    pub checks: BTreeMap<Epoch, Vec<TagId>>,
}

impl Floor {
    pub fn fit(&mut self, layout: &Layout) {
        self.containers.resize_with(layout.zones.len(), Vec::new);
        self.counts.resize(layout.zones.len(), [0; 2]);
        self.arrivals.resize(layout.zones.len(), 0);
    }

    pub fn containers(&self, zone: ZoneId) -> &[TagId] {
        &self.containers[usize::from(zone)]
    }

    pub fn counts(&self, zone: ZoneId) -> [u32; 2] {
        self.counts[usize::from(zone)]
    }

    pub fn arrivals(&self, zone: ZoneId) -> u64 {
        self.arrivals[usize::from(zone)]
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
            .map(|parent| (parent.id, Stamp::of(self.tags[parent.id].born)));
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
            let needed = if self.layout.zone_at(zone).kind == ZoneKind::Exit {
                LEAVING_CHANCE
            } else {
                0.0
            };
            let tag = &self.tags[inner];
            // Only its own read brings a tag back from an exit.
            let is_out = tag
                .visit
                .as_ref()
                .is_some_and(|visit| self.layout.zone_at(visit.zone).kind == ZoneKind::Exit);
            if !is_out
                && !is_heard(inner)
                && tag.members() == 0
                && tag.containment.chance_of(id) > needed
            {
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
        if let Some(glimpse) = tag.glimpse.filter(|_| before.is_some()) {
            self.outcomes.note(glimpse, true);
        }
        if tag.visit.is_some() && (tag.holder.is_none() || tag.containment.is_in_crowd()) {
            tag.containment.reopen();
        }
        if tag.visit.is_none() && tag.holder.is_none() {
            self.packing.note_arrival(id, self.closed);
        }
        self.floor.arrivals[usize::from(zone)] += 1;
        self.floor.lift(id, tag);
        tag.visit = Some(Visit {
            zone,
            since,
            presence: Presence::Present,
            hearings: 0,
            container: None,
            silence: (0.0, Stamp::of(self.closed)),
        });
        self.floor.put(id, tag);
        self.check_by(id, self.closed + CHECK_S);
        if before.is_none() {
            self.tell(id, Step::Arrived, since);
            self.begin_journey(id, since);
        }
    }

    pub(crate) fn set_presence(&mut self, id: TagId, presence: Presence) {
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
            .and_then(|(id, born)| self.tags.get(id).filter(|tag| Stamp::of(tag.born) == born));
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
}
