//! Finds the containers that a tag might be in, and makes the likeliest its parent.

use model::item::ItemKind;

use crate::{
    Engine, Event,
    clock::{EPOCH_MS, Epoch, epoch_of},
    inference::{
        belief::{Air, Belief, Evidence},
        containment::{Candidate, Containment, LOOSE, Offer},
    },
    layout::ZoneId,
    tags::{Parent, Tag, TagId},
};

/// The chance from which a container is proven, and below which it no longer is.
const SURE: f32 = 0.95;
const DOUBTED: f32 = 0.8;

/// For this long after a tag arrives, its container may yet be heard for the first time.
const ARRIVAL_S: i64 = 60;

/// Tags that came into a zone within about this time of each other may have come together.
const TOGETHER_S: f32 = 15.0;
const UNLIKELY_FIT: f32 = 0.03;

/// The containers that came into a zone last. Among more than this, none could stand out.
const OFFERS: usize = 64;

/// What is assumed of a kind of tag before its reads: the chance that it is in one of the
/// containers beside it, and how many times rarer being taken out is than a move.
fn habits(kind: ItemKind) -> (f32, f32) {
    if kind == ItemKind::Item {
        (1.0 - LOOSE, 30.0)
    } else {
        (0.3, 3.0)
    }
}

impl Engine {
    pub(crate) fn weigh_containers(&mut self, id: TagId, evidence: Evidence) {
        let epoch = self.closed;
        let mut containment =
            std::mem::replace(&mut self.tags[id].containment, Containment::new(epoch));
        let (tag, before) = (&self.tags[id], containment.epoch());
        containment.retain(|other| self.tags.is_candidate(other, tag.kind, before));
        for candidate in containment.candidates() {
            self.advance_silently(candidate.container);
        }

        let (tag, air) = (
            &self.tags[id],
            Air {
                scans: &self.scans,
                zone_share: self.layout.zone_share(),
            },
        );
        let (packed, rarity) = habits(tag.kind);
        // As with moves, the longer it has been left alone, the longer it will be.
        let change_rate = if tag.kind == ItemKind::Pallet {
            0.0
        } else {
            1.0 / (rarity * (tag.stayed_s() + 300.0))
        };
        let container = |other| {
            self.tags[other]
                .holder
                .as_ref()
                .map(|holder| &holder.container)
        };
        containment.hear(
            (epoch, evidence),
            tag.stayed_s(),
            change_rate,
            container,
            air,
        );

        if containment.wants_offers() {
            let offers = self.offers(id, &containment);
            offers
                .iter()
                .for_each(|offer| self.advance_silently(offer.container));
            containment.place(offers, packed);
        }
        if before - self.tags[id].born < ARRIVAL_S {
            for offer in self.newcomers(id, &containment, before) {
                self.advance_silently(offer.container);
                containment.introduce(offer);
            }
        }
        let change = containment.settle();
        self.tags[id].containment = containment;
        self.adopt(id);

        self.report_change(id, change);
    }

    pub(crate) fn report_change(&mut self, id: TagId, change: Option<Epoch>) {
        let tag = &self.tags[id];
        if let Some(taken) = change {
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
        }
    }

    /// A container that was not heard in this epoch was silent in it.
    fn advance_silently(&mut self, id: TagId) {
        let air = Air {
            scans: &self.scans,
            zone_share: self.layout.zone_share(),
        };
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
                // It can only have been put into what was already there.
                Some(taken) => {
                    if since <= taken {
                        1.0
                    } else {
                        UNLIKELY_FIT
                    }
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

    /// Since the tag was last heard, a candidate may have been forgotten, or listed as another kind.
    fn best_candidate<'a>(&self, tag: &'a Tag) -> Option<&'a Candidate> {
        let heard = tag.containment.epoch();
        let best = tag.containment.best();
        best.filter(|best| self.tags.is_candidate(best.container, tag.kind, heard))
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
                        .map(|visit| (visit.zone, self.closed))
                };
                Parent {
                    id: container,
                    proven: proven.or_else(now),
                }
            });
        self.tags.set_parent(id, parent);
    }
}
