//! Asks suppliers about goods that arrive, and adds their answers to what has been heard here.

use model::{epc::Epc, item::ItemKind};

use super::{
    Journey,
    memory::fingerprint,
    message::{Answer, Body, MAX_TAGS, Record, Weight},
    sender::TOGETHER,
};
use crate::{
    Engine, Millis,
    clock::{EPOCH_MS, epoch_of},
    inference::{belief::Belief, containment::Offer},
    layout::ZoneId,
    tags::TagId,
};

/// A container is asked about once those that came with it have been heard too. An item waits a
/// little longer, as the answer about its case will usually tell of it.
pub const CONTAINER_WAIT_S: i64 = 1;
const ITEM_WAIT_S: i64 = 3;

/// Tags that travel together are first heard within this time of each other.
const SAME_ARRIVAL_MS: Millis = 60_000;

impl Engine {
    /// The tag was not at the site, and now is.
    pub(crate) fn begin_journey(&mut self, id: TagId, arrived: Millis) {
        let Some(links) = &self.migration.links else {
            return;
        };
        let (tag, has_suppliers) = (&mut self.tags[id], !links.suppliers.is_empty());
        tag.journey = Some(Box::new(Journey {
            arrived,
            is_return: tag.journey.is_some(),
            ..Journey::default()
        }));
        if has_suppliers {
            let wait_s = match tag.kind {
                ItemKind::Item => ITEM_WAIT_S,
                _ => CONTAINER_WAIT_S,
            };
            // Even seconds only, so that one message asks about more.
            let due = (self.closed + wait_s + 1) & !1;
            self.migration.to_ask.entry(due).or_default().push(id);
        }
    }

    pub(crate) fn ask_suppliers(&mut self) {
        while let Some(due) = self.migration.to_ask.first_entry()
            && *due.key() <= self.closed
        {
            let unanswered = due.remove().into_iter().filter_map(|id| {
                let tag = self.tags.get(id)?;
                let journey = tag
                    .journey
                    .as_ref()
                    .filter(|journey| !journey.is_answered)?;
                Some((epoch_of(journey.arrived) * EPOCH_MS, tag.epc.clone()))
            });
            let mut tags: Vec<_> = unanswered.collect();
            tags.sort();
            tags.dedup();
            let links = self.migration.links.iter();
            let suppliers: Vec<_> = links.flat_map(|links| links.suppliers.clone()).collect();
            let together = tags.chunk_by(|a, b| b.0 - a.0 < SAME_ARRIVAL_MS);
            for tags in together.flat_map(|tags| tags.chunks(MAX_TAGS)) {
                let mut epcs: Vec<_> = tags.iter().map(|(_, epc)| epc.clone()).collect();
                epcs.sort();
                for supplier in &suppliers {
                    self.send(supplier.clone(), tags[0].0, Body::Ask(epcs.clone()));
                }
            }
        }
    }

    /// `time` is when the goods arrived, which may be long ago.
    pub(super) fn take_answer(&mut self, from: &str, time: Millis, answer: &Answer) {
        // Tags that have not been heard are taken to be here only if the rest of their case is.
        let mut trusted = Vec::new();
        for group in &answer.groups {
            if let Some(zone) = self.zone_of_most(group, time) {
                self.presume(&group[0].epc, zone, time);
                trusted.extend(&group[1..]);
            }
        }
        for record in trusted {
            self.presume_item(record, time);
        }
        for record in answer.records() {
            let Some(id) = self.awaiting(&record.epc, time) else {
                continue;
            };
            let copied_from = self.tags[id]
                .journey
                .as_ref()
                .and_then(|journey| journey.copied_from);
            if copied_from.is_none_or(|site| site != fingerprint(from)) {
                self.inherit_weights(id, &record.weights);
                for run in &record.runs {
                    self.inherit_run(id, &answer.rules[usize::from(run.rule)], run);
                }
            }
            if let Some(journey) = &mut self.tags[id].journey {
                (journey.is_answered, journey.ended) = (true, Default::default());
            }
        }
    }

    /// The tag, if its visit is the one that began at about `time` and has had no answer.
    fn awaiting(&self, epc: &Epc, time: Millis) -> Option<TagId> {
        let id = self.tags.find(epc)?;
        let journey = self.tags[id].journey.as_ref()?;
        let is_this_visit = !journey.is_return || journey.arrived < time + SAME_ARRIVAL_MS;
        (is_this_visit && !journey.is_answered && !journey.is_handed_over).then_some(id)
    }

    /// Where a good part of a case's items are.
    fn zone_of_most(&self, group: &[Record], time: Millis) -> Option<ZoneId> {
        let head = &group[0].epc;
        let inside = group.iter().filter(
            |record| matches!(record.weights.first(), Some((Some(case), _)) if case == head),
        );
        let inside: Vec<_> = inside.collect();
        let ids = inside
            .iter()
            .filter_map(|record| self.awaiting(&record.epc, time));
        let mut zones: Vec<_> = ids.filter_map(|id| self.zone_of(id)).collect();
        zones.sort_unstable();
        let commonest = zones.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
        Some(commonest.filter(|same| 3 * same.len() > inside.len())?[0])
    }

    /// An item that has not been heard is where its case is.
    fn presume_item(&mut self, record: &Record, time: Millis) {
        let (mut zone, mut here, mut all) = (None, 0.0, 0.0);
        for (container, weight) in &record.weights {
            let id = container.as_ref().and_then(|epc| self.tags.find(epc));
            let case = id.filter(|&id| self.tags[id].kind == ItemKind::Case);
            let its = case.and_then(|id| self.zone_of(id));
            zone = zone.or(its);
            here += its.map_or(0.0, |_| weight.share());
            all += weight.share();
        }
        if let Some(zone) = zone.filter(|_| here >= TOGETHER * all) {
            self.presume(&record.epc, zone, time);
        }
    }

    fn zone_of(&self, id: TagId) -> Option<ZoneId> {
        Some(self.tags[id].here()?.zone)
    }

    /// Begins a visit without a read, unless the tag has been here since the goods arrived.
    fn presume(&mut self, epc: &Epc, zone: ZoneId, time: Millis) {
        if self.tags.was_forgotten_after(epc, time) {
            return;
        }
        let Some(id) = self.tags.find_or_add(epc, self.closed) else {
            return;
        };
        let (now, tag) = (self.settled_until(), &mut self.tags[id]);
        match &tag.visit {
            None => tag.be_born(self.closed.min(tag.born)),
            Some(visit) if tag.here().is_some() || visit.since >= time => return,
            Some(_) => {}
        }
        tag.containment.restart(Belief::at(zone));
        if let Some(holder) = &mut tag.holder {
            holder.container.belief = Belief::at(zone);
        }
        let time = time.min(now);
        (tag.last_heard, tag.last_seen) = (tag.last_heard.max(time), tag.last_seen.max(time));
        self.set_parent(id, None);
        self.hear_in(id, zone, time);
        self.review(id, time);
    }

    pub(super) fn inherit_weights(&mut self, id: TagId, weights: &[(Option<Epc>, Weight)]) {
        let tag = &self.tags[id];
        let journey = tag.journey.as_ref().filter(|journey| !journey.is_repacked);
        let (Some(arrived), Some(zone)) =
            (journey.map(|journey| journey.arrived), self.zone_of(id))
        else {
            return;
        };
        let (mut offers, mut loose, mut born) = (Vec::new(), 0.0, 0);
        for (container, weight) in weights {
            let Some(epc) = container else {
                loose = weight.share();
                continue;
            };
            let Some(container) = self.tags.find(epc) else {
                continue;
            };
            let other = &self.tags[container];
            // One that the reads here have already ruled out stays so.
            let is_possible =
                tag.containment.chance_of(container) > 0.0 || self.zone_of(container) == Some(zone);
            if is_possible && other.here().is_some() && Some(other.kind) == tag.kind.container() {
                born = other.born.max(born);
                offers.push(Offer {
                    container,
                    belief: other.belief(),
                    fit: weight.share(),
                });
            }
        }
        if !offers.is_empty() {
            let tag = &mut self.tags[id];
            tag.containment.inherit(offers, loose, born);
            if let Some(journey) = &mut tag.journey {
                journey.came_in = tag.containment.best().map(|best| best.container);
            }
            self.adopt(id);
            self.review(id, arrived);
        }
    }
}
