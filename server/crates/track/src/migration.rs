//! Carries what is known of goods from site to site.
//!
//! A site cannot tell where a pallet is bound, so it keeps the state of what has left, and runs its
//! rules on the road. The site that hears the goods asks its suppliers (`receiver`), and the one that
//! has them hands them over (`sender`). Each side does so once for a visit, so a `message` may be
//! repeated, delayed or reordered.

mod codes;
mod likeness;
mod memory;
mod message;
mod receiver;
mod sender;

use std::collections::BTreeMap;

use model::{epc::Epc, site::ZoneKind};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

pub use self::message::{MAX_MESSAGE_BYTES, Message, MessageError, Traffic};
use self::{
    memory::{Memory, SitePrint},
    message::Body,
};
use crate::{Engine, Event, Millis, clock::Epoch, rules::RuleId, tags::TagId};

/// How long the state of goods that have left waits to be asked for.
pub const ROAD_MS: Millis = 7 * 86_400_000;

/// What a site sends of inference. Rule state is sent under every policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Policy {
    None,
    /// The few containers that no moment apart has ruled out.
    CriticalRegion,
    /// Also those that only the latest reads hint at.
    WithHistory,
    /// Every candidate, as if one engine had all the reads.
    Central,
}

/// A site's place in a network. Its customers are its `ships_to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Links {
    pub policy: Policy,
    /// The ids of the sites that ship to it.
    pub suppliers: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Migration {
    /// None for a site that works alone.
    links: Option<Links>,
    /// Tags that have arrived, by when to ask about them.
    to_ask: BTreeMap<Epoch, Vec<TagId>>,
    /// What tags brought in their memory, by when to use it.
    to_recall: BTreeMap<Epoch, Vec<(TagId, Memory)>>,
    /// Asks that are ahead of this site's time, by theirs: who asks, and for what.
    to_answer: BTreeMap<Millis, Vec<(String, Vec<Epc>)>>,
    /// How many tags those name.
    asked_for: usize,
}

/// One visit of a tag to a site that is in a network.
#[derive(Default, Serialize, Deserialize)]
pub struct Journey {
    pub arrived: Millis,
    /// It has been here before, so an old answer may be about another visit.
    pub is_return: bool,
    /// A supplier's state has been taken.
    pub is_answered: bool,
    /// The supplier whose state was taken from the tag's own memory.
    pub copied_from: Option<SitePrint>,
    /// The likeliest container, once a supplier's weights have been added.
    pub came_in: Option<TagId>,
    /// It has changed container here, so what it came in no longer matters.
    pub is_repacked: bool,
    pub is_handed_over: bool,
    /// Until it is answered: when each exposure that it arrived in ended.
    pub ended: ThinVec<(RuleId, Millis)>,
}

impl Migration {
    pub fn is_due(&self, now: Millis) -> bool {
        !self.to_ask.is_empty()
            || !self.to_recall.is_empty()
            || self.to_answer.range(..=now).next().is_some()
    }
}

impl Engine {
    pub(crate) fn link(&mut self, links: &Links) {
        let before = self.migration.links.replace(links.clone());
        let has_new_supplier = before.is_some_and(|before| {
            (links.suppliers.iter()).any(|supplier| !before.suppliers.contains(supplier))
        });
        let oldest = self.settled_until() - ROAD_MS;
        let is_unanswered = |journey: &Journey| !journey.is_answered && journey.arrived >= oldest;
        for id in self.tags.ids().collect::<Vec<_>>() {
            let tag = &mut self.tags[id];
            // It may have come from there while the two were not linked.
            if has_new_supplier
                && tag.here().is_some()
                && tag.journey.as_deref().is_some_and(is_unanswered)
            {
                self.migration
                    .to_ask
                    .entry(self.closed + 1)
                    .or_default()
                    .push(id);
            }
            if let Some(arrived) = tag.here().map(|visit| visit.since) {
                tag.journey.get_or_insert(Box::new(Journey {
                    arrived,
                    ..Journey::default()
                }));
            }
        }
    }

    /// One from a site that has no business sending it changes nothing.
    pub(crate) fn take_message(&mut self, message: &Message) {
        let Some(links) = &self.migration.links else {
            return;
        };
        let (from, time) = (&message.from, message.time);
        match &message.body {
            Body::Ask(tags) if self.layout.ships_to.contains(from) => {
                self.take_ask(from, time, tags)
            }
            Body::Answer(answer) if links.suppliers.contains(from) => {
                self.take_answer(from, time, answer)
            }
            _ => {}
        }
    }

    /// How many tags are on the road. It goes through them all.
    pub fn in_transit(&self) -> usize {
        if self.migration.links.is_none() || self.layout.ships_to.is_empty() {
            return 0;
        }
        self.tags
            .ids()
            .filter(|&id| self.is_on_the_road(id))
            .count()
    }

    /// Whether it went out by an exit, and no site has yet said that it has arrived.
    pub(crate) fn is_on_the_road(&self, id: TagId) -> bool {
        let tag = &self.tags[id];
        let journey = tag.journey.as_ref();
        journey.is_some_and(|journey| !journey.is_handed_over)
            && !self.layout.ships_to.is_empty()
            && tag.here().is_none()
            && (tag.visit.iter())
                .any(|visit| self.layout.zone_at(visit.zone).kind == ZoneKind::Exit)
    }

    fn send(&mut self, to: String, time: Millis, body: Body) {
        let from = self.layout.site.clone();
        let message = Message { from, time, body };
        self.events.push(Event::Send { to, message });
    }
}
