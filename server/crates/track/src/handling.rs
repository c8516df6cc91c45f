//! Tells of arrivals, departures, packing and unpacking.

use crate::{
    Engine, Event, Handling, Millis, Step,
    tags::{Parent, TagId},
};

impl Engine {
    /// In the zone of the tag's visit, and not before that began.
    pub(crate) fn tell(&mut self, id: TagId, step: Step, time: Millis) {
        let tag = &self.tags[id];
        self.events.extend(tag.visit.as_ref().map(|visit| {
            Event::Handled(Handling {
                time: time.max(visit.since),
                step,
                epc: tag.epc.clone(),
                zone: self.layout.zone_at(visit.zone).name.clone(),
            })
        }));
    }

    /// A tag is packed once it is a member. A doubt does not unpack it: only losing that parent does.
    pub(crate) fn set_parent(&mut self, id: TagId, parent: Option<Parent>) {
        let before = self.tags[id].parent.filter(|_| self.tags[id].is_packed);
        self.tags.set_parent(id, parent);
        let (now, epc) = (self.settled_until(), |engine: &Self, id| {
            engine.tags[id].epc.clone()
        });
        if let Some(before) = before.filter(|_| !self.tags[id].is_packed) {
            self.tell(id, Step::Unpacked(epc(self, before.id)), now);
        }
        let tag = &mut self.tags[id];
        if let Some(container) = tag
            .member_of()
            .filter(|_| !tag.is_packed && tag.visit.is_some())
        {
            tag.is_packed = true;
            self.tell(id, Step::Packed(epc(self, container)), now);
        }
    }
}
