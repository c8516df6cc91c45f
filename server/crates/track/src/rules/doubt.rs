//! When an alert that has fallen due must wait for more reads.

use model::site::ZoneKind;

use crate::{Engine, Millis, clock::epoch_of, tags::TagId};

/// A packed tag's alert waits while its whole container has kept this much silence: it may have
/// gone out unseen.
const DOUBTFUL_SILENCE: f32 = 6.0;

/// Or for this long after a door or belt last heard it: it may be on a shelf that has yet to scan.
const SHELVING_MS: Millis = 25_000;

impl Engine {
    /// When a silent tag counts as missing. None while it may be leaving, or where nothing listens.
    pub(super) fn missed_by(&self, id: TagId, since: Millis, due: Millis) -> Option<Millis> {
        let Some(visit) = self.tags[id].here() else {
            return Some(due);
        };
        let may_be_unheard = self.is_at_exit(id) || !self.dark_shelves(id, visit.zone).is_empty();
        self.listened_by(visit.zone, since, due)
            .filter(|_| !may_be_unheard)
    }

    fn is_at_exit(&self, id: TagId) -> bool {
        self.tags[id]
            .here()
            .is_some_and(|visit| self.layout.zone_at(visit.zone).kind == ZoneKind::Exit)
    }

    /// Whether the tag may no longer have been there at `due`.
    pub(super) fn is_in_doubt(&self, id: TagId, due: Millis) -> bool {
        let (tag, vouched) = (&self.tags[id], self.tags.vouched(id));
        let Some(visit) = tag.here().filter(|_| vouched < due) else {
            return false;
        };
        if self.is_at_exit(id) {
            return due > visit.since;
        }
        let group = tag
            .member_of()
            .map_or(tag.members(), |parent| self.tags[parent].members());
        let silence = self
            .scans
            .silence(visit.zone, epoch_of(vouched), self.closed)
            * (1.0 + group as f32);
        let is_on_the_way = self.layout.zone_at(visit.zone).kind != ZoneKind::Shelf
            && self.settled_until() < vouched + SHELVING_MS;
        (group > 0 || tag.containment.best().is_some())
            && (silence >= DOUBTFUL_SILENCE || is_on_the_way)
    }
}
