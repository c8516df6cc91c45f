//! Finds the containers that a tag might be in, and makes the likeliest its parent.

use model::{item::ItemKind, site::ZoneKind};

use crate::{
    Engine, Event,
    clock::{EPOCH_MS, Epoch, Stamp, epoch_of},
    inference::{
        belief::{Air, Belief, Evidence},
        containment::{Candidate, Containment, LOOSE, Offer},
    },
    layout::ZoneId,
    presence::Visit,
    tags::{Parent, Tag, TagId},
};

/// The chance from which a container is proven, and below which it no longer is.
const SURE: f32 = 0.95;
const DOUBTED: f32 = 0.8;

/// A change that ends with this much weight on the old container was none.
const BACK: f32 = 0.05;

/// For this long after a tag arrives, its container may yet be heard for the first time.
const ARRIVAL_S: i64 = 60;

/// Tags that came into a zone within about this time of each other may have come together.
const TOGETHER_S: f32 = 15.0;
const UNLIKELY_FIT: f32 = 0.03;

/// A tag may have been taken out this long before its reads began to show it.
const DATING_S: f32 = 60.0;

/// The containers that came into a zone last. Among more than this, none could stand out.
pub const OFFERS: usize = 64;

/// What is assumed of a kind of tag before its reads: the chance that it is in one of the
/// containers beside it, and how many times rarer being taken out is than a move.
pub fn habits(kind: ItemKind) -> (f32, f32) {
    if kind == ItemKind::Item {
        (1.0 - LOOSE, 30.0)
    } else {
        (0.3, 3.0)
    }
}

impl Engine {
    /// Takes a hearing. Gives the tag's zone if that only confirmed what was known.
    pub(crate) fn weigh_containers(&mut self, id: TagId, evidence: Evidence) -> Option<ZoneId> {
        let mut place = 0;
        while let Some(known) = self.tags[id].containment.candidates().get(place) {
            let other = known.container;
            if self.could_hold(other, &self.tags[id]) {
                self.advance_silently(other);
                place += 1;
            } else {
                self.tags[id].containment.retain(|known| known != other);
            }
        }

        let epoch = self.closed;
        let mut containment =
            std::mem::replace(&mut self.tags[id].containment, Containment::new(epoch));
        let (tag, before) = (&self.tags[id], containment.epoch());
        let (packed, rarity) = habits(tag.kind);
        // As with moves, the longer it has been left alone, the longer it will be.
        let change_rate = if tag.kind == ItemKind::Pallet {
            0.0
        } else {
            1.0 / (rarity * (tag.stayed_s() + 300.0))
        };
        let container = |other: TagId| Some(&self.tags[other].holder.as_ref()?.container);
        let air = Air::new(&self.scans, &self.layout);
        let taken = (change_rate * (epoch - before) as f32).min(0.5);
        let confirmed = evidence
            .likeliest()
            .filter(|&zone| containment.confirm((epoch, zone), taken * air.zone_share, container));
        if confirmed.is_none() {
            containment.hear((epoch, evidence), tag.stayed_s(), taken, container, air);
        }

        let is_arriving = before - tag.born < ARRIVAL_S;
        let was_in_crowd = containment.is_in_crowd();
        if is_arriving && was_in_crowd && !self.newcomers(id, &containment, before).is_empty() {
            containment.reopen();
        }
        if containment.wants_offers() {
            let offers = self.offers(id, &containment);
            if !containment.join_crowd(&offers, packed, |other| self.tags[other].class) {
                offers
                    .iter()
                    .for_each(|offer| self.advance_silently(offer.container));
                containment.place(offers, packed);
            }
        }
        if is_arriving && !was_in_crowd && !containment.is_in_crowd() {
            for offer in self.newcomers(id, &containment, before) {
                self.advance_silently(offer.container);
                containment.introduce(offer);
            }
        }
        let change = containment.settle();
        self.tags[id].containment = containment;
        self.adopt(id);

        self.report_change(id, change);
        confirmed
    }

    pub(crate) fn report_change(&mut self, id: TagId, change: Option<Epoch>) {
        let tag = &self.tags[id];
        // It only seemed to leave the container that it came in.
        let is_back = |came_in| tag.containment.chance_of(came_in) > BACK;
        if let Some(taken) = change.filter(|_| !tag.came_in().is_some_and(is_back)) {
            let container = self
                .best_candidate(tag)
                .map(|best| self.tags[best.container].epc.clone());
            let time = taken * EPOCH_MS;
            self.events.push(Event::Repacked {
                epc: tag.epc.clone(),
                kind: tag.kind,
                container,
                time,
            });
            self.part(id, time);
            if let Some(journey) = &mut self.tags[id].journey {
                journey.is_repacked = true;
            }
        }
    }

    /// One that has left would explain a read anywhere, but not of a tag that stayed behind.
    fn could_hold(&self, container: TagId, tag: &Tag) -> bool {
        let has_left = |container: &Tag| container.visit.is_some() && container.here().is_none();
        let is_shelf = |visit: &Visit| self.layout.zone_at(visit.zone).kind == ZoneKind::Shelf;
        let container = self.tags.candidate(tag, container);
        container
            .is_some_and(|container| !(has_left(container) && tag.here().is_some_and(is_shelf)))
    }

    /// A container that was not heard in this epoch was silent in it.
    fn advance_silently(&mut self, id: TagId) {
        let air = Air::new(&self.scans, &self.layout);
        let tag = &mut self.tags[id];
        let stayed_s = tag.stayed_s();
        if let Some(holder) = &mut tag.holder {
            holder.container.advance(self.closed, None, stayed_s, air);
        }
    }

    /// The containers in a zone that could hold the tag, with the time that each came in.
    fn containers_in(&self, zone: ZoneId, tag: &Tag) -> impl Iterator<Item = (TagId, Epoch)> {
        let fitting = self
            .floor
            .containers(zone)
            .iter()
            .rev()
            .filter(|&&other| Some(self.tags[other].kind) == tag.kind.container());
        fitting
            .take(OFFERS)
            .filter_map(|&other| Some((other, epoch_of(self.tags[other].here()?.since))))
    }

    fn offers(&self, id: TagId, containment: &Containment) -> Vec<Offer> {
        let (tag, mut offers) = (&self.tags[id], Vec::new());
        for (zone, chance) in containment
            .free_belief()
            .iter()
            .filter(|&(_, chance)| chance > 0.01)
        {
            let came = tag
                .here()
                .filter(|visit| visit.zone == zone)
                .map_or(self.closed, |visit| epoch_of(visit.since));
            let fit = |since: Epoch| match containment.taken_at() {
                // It can only have been put into what was already there, if not yet heard.
                Some(taken) => {
                    let earlier_s = (taken - since + self.patience_ms(zone) / EPOCH_MS) as f32;
                    (earlier_s / DATING_S).clamp(UNLIKELY_FIT, 1.0)
                }
                None => (-((since - came).abs() as f32) / TOGETHER_S).exp() + UNLIKELY_FIT,
            };
            let fits: Vec<_> = self
                .containers_in(zone, tag)
                .map(|(container, since)| (container, fit(since)))
                .collect();
            let total: f32 = fits.iter().map(|(_, fit)| fit).sum();
            offers.extend(fits.into_iter().map(|(container, fit)| Offer {
                container,
                belief: Belief::at(zone),
                fit: chance * fit / total,
            }));
        }
        offers
    }

    /// The containers beside the tag that were first heard after it last was.
    fn newcomers(&self, id: TagId, containment: &Containment, before: Epoch) -> Vec<Offer> {
        let (tag, mut offers) = (&self.tags[id], Vec::new());
        let (packed, _) = habits(tag.kind);
        for (zone, chance) in containment
            .free_belief()
            .iter()
            .filter(|&(_, chance)| chance > 0.01)
        {
            let new = self
                .containers_in(zone, tag)
                .take_while(|&(_, since)| since > before);
            for (container, _) in new.filter(|&(container, _)| self.tags[container].born > before) {
                // The odds of being packed, shared with the containers that it might have come with.
                let fit =
                    chance * packed / (1.0 - packed) / (containment.candidates().len() + 1) as f32;
                offers.push(Offer {
                    container,
                    belief: Belief::at(zone),
                    fit,
                });
            }
        }
        offers
    }

    fn best_candidate<'a>(&self, tag: &'a Tag) -> Option<&'a Candidate> {
        let best = tag.containment.best();
        best.filter(|best| self.tags.candidate(tag, best.container).is_some())
    }

    pub(crate) fn adopt(&mut self, id: TagId) {
        let tag = &self.tags[id];
        let best = self
            .best_candidate(tag)
            .map(|best| (best.container, tag.containment.chance_of(best.container)));
        let parent = best
            .filter(|&(_, chance)| chance > 0.5)
            .map(|(container, chance)| {
                let proven = tag
                    .parent
                    .filter(|parent| parent.id == container && chance > DOUBTED)
                    .and_then(|parent| parent.proven);
                let now = || {
                    self.tags[container]
                        .here()
                        .filter(|_| chance > SURE)
                        .map(|visit| (visit.zone, Stamp::of(self.closed)))
                };
                Parent {
                    id: container,
                    proven: proven.or_else(now),
                }
            });
        self.set_parent(id, parent);
    }
}
