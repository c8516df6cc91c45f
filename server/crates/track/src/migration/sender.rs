//! Hands goods over to the site that says that they have arrived.

use std::collections::{BTreeMap, BTreeSet};

use model::{epc::Epc, item::ItemKind, site::ZoneKind};

use super::{
    Policy,
    message::{Answer, Body, MAX_CONTAINERS, MAX_TAGS, Record, Weight},
};
use crate::{Engine, Millis, clock::EPOCH_MS, layout::ZoneId, rules::Carried, tags::TagId};

/// An item goes with the cases that are asked for if it is this likely in one of them.
pub const TOGETHER: f32 = 0.9;

/// Asks wait for this site's time to reach theirs. Beyond so many tags, the oldest stop waiting.
const MAX_ASKED_FOR: usize = 100_000;

impl Policy {
    /// How many weights are sent, and the least that one must have beside the best.
    fn reach(self) -> (usize, f32) {
        match self {
            Self::None => (0, 1.0),
            Self::CriticalRegion => (5, 0.02),
            Self::WithHistory => (MAX_CONTAINERS, 0.001),
            Self::Central => (MAX_CONTAINERS, 0.0),
        }
    }
}

impl Engine {
    pub(super) fn take_ask(&mut self, from: &str, time: Millis, tags: &[Epc]) {
        let waiting = self.migration.to_answer.entry(time).or_default();
        waiting.push((from.to_owned(), tags.to_vec()));
        self.migration.asked_for += 1 + tags.len();
    }

    /// Until its time has reached an ask's, a site may have yet to hear the goods leave.
    pub(crate) fn answer_asks(&mut self) {
        let now = self.clock.now();
        while let Some(asks) = self
            .migration
            .to_answer
            .first_entry()
            .filter(|asks| Some(*asks.key()) <= now || self.migration.asked_for > MAX_ASKED_FOR)
        {
            let (time, asks) = asks.remove_entry();
            for (from, tags) in asks {
                self.migration.asked_for -= 1 + tags.len();
                self.answer(&from, time, &tags);
            }
        }
    }

    fn answer(&mut self, to: &str, time: Millis, asked: &[Epc]) {
        let mut groups = self.groups(asked, time);
        let ids: Vec<_> = groups.iter().flatten().copied().collect();
        // Each is dated first, since one that has gone no longer vouches for what is in it.
        let last_here = |&id: &TagId| self.tags.vouched(id).min(time - EPOCH_MS);
        for (&id, last_here) in ids
            .iter()
            .zip(ids.iter().map(last_here).collect::<Vec<_>>())
        {
            self.see_off(id, last_here);
        }
        while !groups.is_empty() {
            let (mut rules, mut records, mut room) = (Vec::new(), Vec::new(), MAX_TAGS);
            while let Some(group) = groups.pop_if(|group| group.len() <= room) {
                room -= group.len();
                let record = |id| self.hand_over(id, time, &mut rules);
                let mut group: Vec<_> = group.into_iter().map(record).collect();
                Carried::agree(group.iter_mut().flat_map(|record| &mut record.runs));
                records.push(group);
            }
            let answer = Answer {
                rules,
                groups: records,
            };
            self.send(to.to_owned(), time, Body::Answer(answer));
        }
    }

    /// Each case that is asked for, itself or by an item, with what is in it; and each other tag.
    fn groups(&self, asked: &[Epc], time: Millis) -> Vec<Vec<TagId>> {
        let could_arrive = |&id: &TagId| {
            let tag = &self.tags[id];
            let journey = tag.journey.as_ref();
            journey.is_some_and(|journey| !journey.is_handed_over)
                && tag.last_seen < time + EPOCH_MS
        };
        let asked = asked.iter().filter_map(|epc| self.tags.find(epc));
        let asked: BTreeSet<_> = asked.filter(could_arrive).collect();
        let head = |&id: &TagId| {
            let tag = &self.tags[id];
            let case = tag.member_of().filter(|_| tag.kind == ItemKind::Item);
            let has_gone = |case: &TagId| could_arrive(case) && self.tags[*case].here().is_none();
            case.filter(|case| has_gone(case) || asked.contains(case))
                .unwrap_or(id)
        };
        let heads: BTreeSet<_> = asked.iter().map(head).collect();
        let goes_along = |id: &TagId| {
            let tag = &self.tags[*id];
            let candidates = tag.containment.candidates().iter();
            let going = candidates.filter(|candidate| heads.contains(&candidate.container));
            let is_sure = going.map(|candidate| candidate.weight).sum::<f32>() >= TOGETHER;
            tag.kind == ItemKind::Item
                && !heads.contains(id)
                && (asked.contains(id) || (is_sure && could_arrive(id)))
        };

        let mut groups = Vec::new();
        for &head in &heads {
            let mut members = self.tags.contents(head);
            members.retain(goes_along);
            members.sort_by_key(|&id| &self.tags[id].epc);
            members.insert(0, head);
            groups.extend(members.chunks(MAX_TAGS).map(<[_]>::to_vec));
        }
        groups.sort_by_key(|group| &self.tags[group[0]].epc);
        groups
    }

    /// A tag that is still taken to be here went out unseen, by the exit if there is only one.
    fn see_off(&mut self, id: TagId, last_here: Millis) {
        let Some(since) = self.tags[id].here().map(|visit| visit.since) else {
            return;
        };
        let (time, zones) = (last_here.max(since), (0..).zip(&self.layout.zones));
        let exits: Vec<ZoneId> = zones
            .filter(|(_, zone)| zone.kind == ZoneKind::Exit && !zone.readers.is_empty())
            .map(|(id, _)| id)
            .collect();
        self.tags[id].glimpse = None;
        if let [exit] = exits[..] {
            self.hear_in(id, exit, time);
            self.review(id, time);
        }
        self.leave(id, time + EPOCH_MS);
    }

    fn hand_over(&mut self, id: TagId, time: Millis, rules: &mut Vec<String>) -> Record {
        let record = Record {
            epc: self.tags[id].epc.clone(),
            weights: self.weights(id),
            runs: self.carried(id, time, rules),
        };
        if let Some(journey) = &mut self.tags[id].journey {
            journey.is_handed_over = true;
        }
        self.review(id, time);
        self.check_by(id, self.closed + 1);
        record
    }

    pub(super) fn weights(&self, id: TagId) -> Vec<(Option<Epc>, Weight)> {
        let tag = &self.tags[id];
        let links = self.migration.links.as_ref();
        let (most, least) = links.map_or(Policy::None, |links| links.policy).reach();
        let mut chances = BTreeMap::new();
        for candidate in tag.containment.candidates() {
            if let Some(container) = self.tags.candidate(tag, candidate.container) {
                *chances.entry(Some(&container.epc)).or_insert(0.0) += candidate.weight;
            }
        }
        chances.insert(None, tag.containment.chance_of_none(0.0));
        let mut chances = Vec::from_iter(chances);
        chances.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Being in none here says little: it may have been packed just as it left.
        let (Some(_), best) = chances[0] else {
            return Vec::new();
        };
        let likely = chances
            .into_iter()
            .filter(|&(_, chance)| chance >= least * best);
        let weigh = |(epc, chance): (Option<&Epc>, f32)| (epc.cloned(), Weight::of(chance / best));
        likely.take(most).map(weigh).collect()
    }
}
