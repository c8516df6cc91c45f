//! What silence comes to: a tag has moved unseen, is unheard, has left, or can be forgotten.

use model::{item::Presence, site::ZoneKind};

use crate::{
    Engine, Event, Millis, Step,
    clock::{EPOCH_MS, Epoch, Stamp, epoch_of},
    layout::ZoneId,
    migration::ROAD_MS,
    presence::CHECK_S,
    tags::TagId,
};

/// A tag has left once an exit has not heard it for this long, plus two scans.
const LEAVE_MS: Millis = 30_000;

/// A tag is unheard after this long on a shelf, or on the way to one; and only if its antennas have
/// meanwhile kept this much silence of it and its members.
const UNHEARD_ON_SHELF_MS: Millis = 60_000;
const UNHEARD_ON_THE_WAY_MS: Millis = 600_000;
const UNHEARD_SILENCE: f32 = 15.0;
const REGULAR_HEARINGS: u8 = 8;

/// Less is needed once a container that it might be in has left.
const LEFT_SILENCE: f32 = 8.0;

/// A tag is forgotten this long after it left, or after it was last heard.
const KEEP_LEFT_MS: Millis = 3_600_000;
const KEEP_UNHEARD_MS: Millis = 30 * 86_400_000;

impl Engine {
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

    pub(crate) fn check_by(&mut self, id: TagId, epoch: Epoch) {
        let (epoch, tag) = (epoch.max(self.closed + 1), &mut self.tags[id]);
        if tag.check_at.is_none_or(|at| epoch < at.epoch()) {
            tag.check_at = Some(Stamp::of(epoch));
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
                if self
                    .tags
                    .get(id)
                    .is_some_and(|tag| tag.check_at == Some(Stamp::of(epoch)))
                {
                    self.tags[id].check_at = None;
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
        // Nothing stays long at a door or on a belt, so there silence outweighs a container's word.
        let passing = self.layout.zone_at(visit.zone).kind != ZoneKind::Shelf;
        self.tags[id].glimpse = None;
        if alone || passing {
            self.hear_in(id, glimpse.zone, glimpse.since);
            self.review(id, glimpse.since);
        }
        self.show(id, glimpse.latest);
    }

    fn check(&mut self, id: TagId) {
        if self.tags[id].visit.is_none() {
            return self.drop_unplaced(id);
        }
        // A member that is seldom heard relies on its container. One that was heard all the time
        // and then stops has been taken away.
        let (may_have_left, is_on_the_road) = (self.may_have_left(id), self.is_on_the_road(id));
        let is_regular = self.tags[id].here().is_some_and(|visit| {
            visit.hearings >= REGULAR_HEARINGS
                && self.layout.zone_at(visit.zone).kind == ZoneKind::Shelf
        });
        let (now, vouched) = (
            self.settled_until(),
            if is_regular || may_have_left {
                self.tags[id].last_heard
            } else {
                self.tags.vouched(id)
            },
        );
        let needed = if may_have_left {
            LEFT_SILENCE
        } else {
            UNHEARD_SILENCE
        } * if self.tags[id].member_of().is_some() {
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
        let (kept, counted) = (visit.silence.0, visit.silence.1.epoch());
        let kept = if epoch_of(vouched) > counted {
            0.0
        } else {
            kept
        };
        visit.silence = (
            kept + self
                .scans
                .silence(visit.zone, counted.max(epoch_of(vouched)), self.closed),
            Stamp::of(self.closed),
        );
        // A tag that was heard once or twice may only be hard to hear, but not for ever.
        let is_overdue = vouched + KEEP_UNHEARD_MS <= now;
        let place = visit.zone;
        let silent = (may_have_left || visit.is_established() || is_overdue)
            && visit.silence.0 * (1.0 + members as f32) >= needed;

        let wait_ms = match (presence, zone.kind) {
            (Presence::Left, _) if is_on_the_road => ROAD_MS,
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
            (Presence::Present, _) if due && silent && !self.is_dark(place) => self.lose(id),
            _ => {}
        }
        let soonest = self.closed + CHECK_S;
        self.check_by(id, soonest.max(epoch_of(vouched + wait_ms)));
    }

    /// Its only reads came from antennas that were unassigned before they could be weighed.
    fn drop_unplaced(&mut self, id: TagId) {
        let (now, tag) = (self.settled_until(), &mut self.tags[id]);
        if tag.last_seen < now {
            tag.glimpse = None;
            self.show(id, now);
            self.end_runs(id);
            self.tags.remove(id);
        }
    }

    /// Whether a container that the tag might be in has left since the tag was heard.
    fn may_have_left(&self, id: TagId) -> bool {
        let tag = &self.tags[id];
        let mut containers = tag
            .containment
            .candidates()
            .iter()
            .filter_map(|candidate| self.tags.get(candidate.container)?.visit.as_ref());
        containers.any(|visit| visit.presence == Presence::Left && visit.since > tag.last_heard)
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

    pub(crate) fn leave(&mut self, id: TagId, time: Millis) {
        let change = self.tags[id].containment.conclude();
        self.report_change(id, change);
        self.events
            .extend(self.stay(id, Some(time)).map(Event::StayEnded));
        let zone = self.tags[id]
            .here()
            .map(|visit| self.layout.zone_at(visit.zone).kind);
        let step = if zone == Some(ZoneKind::Exit) {
            Step::Departed
        } else {
            Step::Vanished
        };
        self.tell(id, step, time);
        self.set_presence(id, Presence::Left);
        let tag = &mut self.tags[id];
        tag.visit.iter_mut().for_each(|visit| visit.since = time);
        tag.trail = None;
        tag.holder
            .iter_mut()
            .for_each(|holder| holder.container.forget_steps());
        self.show(id, time);
        self.review(id, time);
    }

    fn forget(&mut self, id: TagId) {
        self.events.extend(self.state(id).map(Event::Forgotten));
        self.end_runs(id);
        self.tags.remove(id);
    }
}
