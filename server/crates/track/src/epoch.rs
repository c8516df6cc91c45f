//! One epoch of inference: containers first, by their own tags and their members', and then each
//! tag against the containers that it might be in.

use std::collections::BTreeMap;

use model::{item::ItemKind, site::ZoneKind};

use crate::{
    Engine, Millis,
    clock::{EPOCH_MS, Epoch, epoch_of},
    inference::{
        belief::{Air, Belief, Evidence},
        container::Votes,
        containment::{Containment, Offer},
        radio::Hit,
    },
    intake::OpenRead,
    layout::ZoneId,
    log::Event,
    tags::{Parent, Tag, TagId},
};

/// The chance at which a tag is moved to a zone; and a tag that would thereby leave its container.
const MOVE_CHANCE: f32 = 0.7;
const PARTING_CHANCE: f32 = 0.95;

/// The chance from which a zone is learnt from, and a container is proven; and below which it no
/// longer is.
const SURE: f32 = 0.95;
const DOUBTED: f32 = 0.8;

/// A tag that returns within so many of its zone's scans did not leave in between.
const LEARNING_SCANS: i64 = 8;

/// For this long after a tag arrives, its container may yet be heard for the first time.
const ARRIVAL_S: i64 = 60;

/// Tags that came into a zone within about this time of each other may have come together.
const TOGETHER_S: f32 = 15.0;
const UNLIKELY_FIT: f32 = 0.03;

/// The containers that came into a zone last. Among more than this, none could stand out.
const OFFERS: usize = 64;

struct Hearing {
    tag: TagId,
    first: Millis,
    last: Millis,
    hits: std::ops::Range<usize>,
    evidence: Evidence,
}

/// What is assumed of a kind of tag before its reads: the chance that it is in one of the
/// containers beside it, and how many times rarer being taken out is than a move.
fn habits(kind: ItemKind) -> (f32, f32) {
    if kind == ItemKind::Item {
        (0.99, 30.0)
    } else {
        (0.3, 3.0)
    }
}

impl Engine {
    pub(crate) fn close_epoch(&mut self, epoch: Epoch, mut reads: Vec<OpenRead>) {
        self.closed = epoch;
        reads.retain(|read| self.layout.antenna_at(read.antenna).zone.is_some());
        reads.sort_unstable_by_key(|read| (read.tag, read.antenna));
        let mut antennas: Vec<_> = reads.iter().map(|read| read.antenna).collect();
        antennas.sort_unstable();
        antennas.dedup();
        self.scans
            .record(epoch, &antennas, &self.layout, &self.radio);

        let (hearings, hits) = self.hearings(&reads);
        self.follow_containers(&hearings);
        for hearing in &hearings {
            self.weigh_containers(hearing);
            self.locate(hearing, &hits[hearing.hits.clone()]);
        }
        self.radio.finish_epoch(epoch, &self.scans);
    }

    fn hearings(&mut self, reads: &[OpenRead]) -> (Vec<Hearing>, Vec<Hit>) {
        let (mut hearings, mut hits) = (Vec::new(), Vec::new());
        for reads in reads.chunk_by(|a, b| a.tag == b.tag) {
            let start = hits.len();
            hits.extend(reads.chunk_by(|a, b| a.antenna == b.antenna).map(|reads| {
                Hit {
                    antenna: reads[0].antenna,
                    rssi_dbm: reads
                        .iter()
                        .filter_map(|read| read.rssi_dbm)
                        .reduce(f32::max),
                }
            }));
            self.radio.calibrate(&hits[start..]);
            let (first, last) = reads.iter().fold((Millis::MAX, 0), |(first, last), read| {
                (read.time.min(first), read.time.max(last))
            });
            let tag = &mut self.tags[reads[0].tag];
            let evidence = self.radio.evidence(&hits[start..], tag.loudness);
            hearings.push(Hearing {
                tag: reads[0].tag,
                first,
                last,
                hits: start..hits.len(),
                evidence,
            });
        }
        (hearings, hits)
    }

    fn follow_containers(&mut self, hearings: &[Hearing]) {
        let (epoch, air) = (
            self.closed,
            Air {
                scans: &self.scans,
                zone_share: self.layout.zone_share(),
            },
        );
        let mut heard = BTreeMap::<TagId, (Option<Evidence>, Votes, Millis)>::new();
        for hearing in hearings {
            let tag = &self.tags[hearing.tag];
            let fresh = || (None, Votes::default(), hearing.first);
            if tag.holder.is_some() {
                heard.entry(hearing.tag).or_insert_with(fresh).0 = Some(hearing.evidence);
            }
            if let Some(parent) = tag.member_of() {
                let (_, votes, first) = heard.entry(parent).or_insert_with(fresh);
                votes.add(&hearing.evidence, epoch, air);
                *first = hearing.first.min(*first);
            }
        }

        let mut found = Vec::new();
        for (id, (own, votes, time)) in heard {
            let tag = &mut self.tags[id];
            let stayed_s = tag.stayed_s();
            let Some(container) = tag.holder.as_mut().map(|holder| &mut holder.container) else {
                continue;
            };
            let evidence = container.evidence(own, votes, epoch, air);
            container.advance(epoch, evidence, stayed_s, air);
            if let Some(evidence) = evidence {
                let belief = container.belief;
                found.push((id, verdict(tag, &belief, &evidence, MOVE_CHANCE), time));
                tag.last_heard = tag.last_heard.max(time);
            }
        }
        // A tag that was heard itself does not follow its container blindly.
        let is_heard = |id| {
            hearings
                .binary_search_by_key(&id, |hearing| hearing.tag)
                .is_ok()
        };
        for (id, zone, time) in found {
            if let Some(zone) = zone {
                self.hear_with_contents(id, zone, time, &is_heard);
                self.review(id, time);
            }
        }
    }

    fn weigh_containers(
        &mut self,
        &Hearing {
            tag: id, evidence, ..
        }: &Hearing,
    ) {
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
            let container = tag
                .containment
                .best()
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

    fn adopt(&mut self, id: TagId) {
        let tag = &self.tags[id];
        let best = tag
            .containment
            .best()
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

    fn locate(&mut self, hearing: &Hearing, hits: &[Hit]) {
        let (id, epoch) = (hearing.tag, self.closed);
        let tag = &mut self.tags[id];
        let belief = tag.belief();
        let sure_of = belief
            .best()
            .filter(|&(_, chance)| chance > SURE)
            .map(|(zone, _)| zone);
        if let Some((zone, before)) =
            std::mem::replace(&mut tag.sure_of, sure_of.map(|zone| (zone, epoch)))
            && Some(zone) == sure_of
            && epoch - before <= LEARNING_SCANS * self.layout.zone_at(zone).period_s
        {
            self.radio
                .learn(zone, before, hits, &mut tag.loudness, &self.layout);
        }

        let parting = tag.containment.chance_of_change() > 0.5;
        let zone = verdict(
            tag,
            &belief,
            &hearing.evidence,
            if parting { PARTING_CHANCE } else { MOVE_CHANCE },
        );
        // It moved when it was taken out, which may be some scans before that was clear.
        let time = if parting && tag.holder.is_none() {
            hearing.first.min(tag.containment.last_taken() * EPOCH_MS)
        } else {
            hearing.first
        };
        match (zone, tag.here().map(|visit| visit.zone)) {
            (Some(zone), Some(before)) if zone != before => tag.containment.reopen(),
            (Some(zone), _) if self.layout.zone_at(zone).kind == ZoneKind::Shelf => {
                tag.containment.rest()
            }
            _ => {}
        }
        let followed = tag.holder.is_some();
        tag.last_heard = tag.last_heard.max(hearing.last);
        match zone {
            Some(zone) if !followed => self.hear_in(id, zone, time),
            Some(_) => {}
            None => self.glimpse(OpenRead {
                tag: id,
                antenna: hits[0].antenna,
                time: hearing.last,
                rssi_dbm: hits[0].rssi_dbm,
            }),
        }
        self.await_glimpse(id);
        self.review(id, time);
    }
}

/// The zone that a tag was just heard in. None if it was heard only from beyond its zone's reach,
/// but has not been shown to have moved.
fn verdict(tag: &Tag, belief: &Belief, evidence: &Evidence, needed: f32) -> Option<ZoneId> {
    let suggested = |zone| evidence.iter().any(|(other, _)| other == zone);
    let best = belief
        .iter()
        .find(|&(zone, _)| suggested(zone))
        .or_else(|| evidence.iter().next().map(|(zone, _)| (zone, 0.0)));
    let (zone, chance) = best?;
    match tag.here() {
        Some(visit) if chance < needed && suggested(visit.zone) => Some(visit.zone),
        // Where little was known, the last read has the last word.
        Some(visit) if chance < needed && (visit.is_established() || tag.parent.is_some()) => None,
        _ => Some(zone),
    }
}
