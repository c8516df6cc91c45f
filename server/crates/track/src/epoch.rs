//! One epoch of inference: containers first, by their own tags and their members', and then each
//! tag against the containers that it might be in.

use std::collections::BTreeMap;

use model::site::ZoneKind;

use crate::{
    Engine, Millis,
    clock::{EPOCH_MS, Epoch},
    convoys::Span,
    inference::{
        belief::{Air, Belief, Evidence},
        container::Votes,
        radio::Hit,
    },
    intake::OpenRead,
    layout::ZoneId,
    presence::Visit,
    tags::{Tag, TagId},
};

/// The chance at which a tag is moved to a zone; and one that no container goes along with, for
/// which a single stray read must not be enough.
const MOVE_CHANCE: f32 = 0.7;
const LONE_MOVE_CHANCE: f32 = 0.95;

/// The chance from which a tag's loudness is learnt.
const SURE: f32 = 0.95;

struct Hearing {
    tag: TagId,
    first: Millis,
    last: Millis,
    hits: std::ops::Range<usize>,
    evidence: Evidence,
}

impl Engine {
    pub(crate) fn close_epoch(&mut self, epoch: Epoch, mut reads: Vec<OpenRead>) {
        self.closed = epoch;
        let is_unassigned =
            |read: &mut OpenRead| self.layout.antenna_at(read.antenna).zone.is_none();
        for read in reads.extract_if(.., is_unassigned).collect::<Vec<_>>() {
            self.check_by(read.tag, epoch + 1);
        }
        reads.sort_unstable_by_key(|read| (read.tag, read.antenna));
        let mut antennas: Vec<_> = reads.iter().map(|read| read.antenna).collect();
        antennas.sort_unstable();
        antennas.dedup();
        self.scans
            .record(epoch, &antennas, &self.layout, &self.radio);

        let (hearings, hits) = self.hearings(&reads);
        self.follow_containers(&hearings);
        for hearing in &hearings {
            self.learn_from(hearing.tag, &hits[hearing.hits.clone()]);
            let confirmed = self.weigh_containers(hearing.tag, hearing.evidence);
            self.locate(hearing, &hits[hearing.hits.clone()], confirmed);
        }
        self.radio.finish_epoch(epoch, &self.scans, &self.layout);
        self.follow_convoys();
        self.count_cases();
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
            let passed = self.pass_through(reads);
            let weighed = hits[start..]
                .iter()
                .filter(|hit| passed.is_none_or(|last| last.antenna == hit.antenna));
            let (first, last) = reads.iter().fold((Millis::MAX, 0), |(first, last), read| {
                (read.time.min(first), read.time.max(last))
            });
            let first = passed.map_or(first, |last| last.time);
            let evidence = self
                .radio
                .evidence(weighed, self.tags[reads[0].tag].loudness);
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

    /// A tag of which little is known, read in one epoch in zones that do not hear each other, went
    /// through them in turn. Gives its last read, unless signal strength can choose among shelves.
    fn pass_through(&mut self, reads: &[OpenRead]) -> Option<OpenRead> {
        let (last, id) = (*reads.iter().max_by_key(|read| read.time)?, reads[0].tag);
        let tag = &self.tags[id];
        if reads.iter().all(|read| read.antenna == last.antenna)
            || tag.containment.best().is_some()
            || tag.here().is_some_and(Visit::is_established)
        {
            return None;
        }
        let zone = |read: &OpenRead| self.layout.antenna_at(read.antenna).zone;
        let others = reads.iter().filter(|read| read.antenna != last.antenna);
        let mut earlier: Vec<_> = others
            .map(|read| Some((read, zone(read)?)))
            .collect::<Option<_>>()?;
        let end = zone(&last)?;
        let is_left = |&(read, zone): &(&OpenRead, ZoneId)| {
            let kinds = [zone, end].map(|zone| self.layout.zone_at(zone).kind);
            read.time < last.time
                && (kinds[0] != kinds[1] || read.rssi_dbm == last.rssi_dbm)
                && !self.radio.reaches(read.antenna, end)
                && !self.radio.reaches(last.antenna, zone)
        };
        if !earlier.iter().all(is_left) {
            return None;
        }
        earlier.sort_by_key(|(read, _)| read.time);
        for (read, zone) in earlier {
            self.hear_in(id, zone, read.time);
            self.review(id, read.time);
        }
        Some(last)
    }

    fn follow_containers(&mut self, hearings: &[Hearing]) {
        let (epoch, air) = (self.closed, Air::new(&self.scans, &self.layout));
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

    fn locate(&mut self, hearing: &Hearing, hits: &[Hit], confirmed: Option<ZoneId>) {
        let id = hearing.tag;
        let tag = &mut self.tags[id];
        let belief = match confirmed {
            Some(zone) if tag.holder.is_none() => Belief::at(zone),
            _ => tag.belief(),
        };
        if let Some((zone, _)) = belief.best().filter(|&(_, chance)| chance > SURE) {
            self.radio.learn_loudness(zone, hits, &mut tag.loudness);
        }

        let parting = tag.containment.chance_of_change() > 0.5;
        let alone = parting || tag.containment.best().is_none();
        let zone = verdict(
            tag,
            &belief,
            &hearing.evidence,
            if alone { LONE_MOVE_CHANCE } else { MOVE_CHANCE },
        );
        let glimpse = tag.glimpse.filter(|glimpse| Some(glimpse.zone) == zone);
        // It moved when it was taken out, which may be some scans before that was clear.
        let time = if parting && tag.holder.is_none() {
            hearing.first.min(tag.containment.last_taken() * EPOCH_MS)
        } else {
            glimpse.map_or(hearing.first, |glimpse| glimpse.since.min(hearing.first))
        };
        if zone.is_some_and(|zone| {
            self.layout.zone_at(zone).kind == ZoneKind::Shelf
                && tag.here().is_none_or(|visit| visit.zone == zone)
        }) {
            tag.containment.rest();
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
        let loudest = hearing.evidence.likeliest();
        if let Some((zone, _)) = belief
            .iter()
            .find(|&(zone, chance)| Some(zone) == loudest && chance > 0.1)
        {
            self.note_passage(
                zone,
                id,
                Span {
                    first: hearing.first,
                    last: hearing.last,
                },
            );
        }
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
        .or_else(|| Some((evidence.likeliest()?, 0.0)));
    let (zone, chance) = best?;
    match tag.here() {
        Some(visit) if chance < needed && suggested(visit.zone) => Some(visit.zone),
        // Where little was known, the last read has the last word.
        Some(visit) if chance < needed && (visit.is_established() || tag.parent.is_some()) => None,
        _ => Some(zone),
    }
}
