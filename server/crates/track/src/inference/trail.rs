//! A tag's last few reads, which tell its zone without the help of anything learnt.
//!
//! Read rates are learnt from these and never from beliefs. A belief rests on the rates, so a zone
//! that once claimed its neighbour's goods would learn to go on claiming them.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{belief::Sums, radio::Hit};
use crate::{
    clock::Epoch,
    layout::{Layout, ZoneId},
};

const HITS: usize = 24;

/// A tag that returns within so many of its zone's scans did not leave in between.
const SCANS: i64 = 8;

/// A hit counts double for each so much more signal.
const DOUBLING_DB: f32 = 6.0;

/// How many times the next zone's sum a zone needs to be the tag's.
const LEAD: f32 = 1.3;

#[derive(Default, Serialize, Deserialize)]
pub struct Trail(VecDeque<Mark>);

#[derive(Serialize, Deserialize)]
struct Mark {
    epoch: Epoch,
    hit: Hit,
    zone: ZoneId,
    power: f32,
}

/// A tag was in `zone` from just after the epoch `from` until now, and gave these hits.
pub struct Lesson {
    pub zone: ZoneId,
    pub from: Epoch,
    pub hits: Vec<Hit>,
}

impl Trail {
    /// There is a lesson when the zone that had heard the tag best hears it again. The tag was then
    /// there for every scan between, which a tag that has since moved on might not have been.
    pub fn extend(&mut self, epoch: Epoch, hits: &[Hit], layout: &Layout) -> Option<Lesson> {
        let marks = hits.iter().filter_map(|&hit| {
            let power = hit
                .rssi_dbm
                .map_or(1.0, |rssi| (rssi.clamp(-200.0, 200.0) / DOUBLING_DB).exp2());
            Some(Mark {
                epoch,
                hit,
                zone: layout.antenna_at(hit.antenna).zone?,
                power,
            })
        });
        let lesson = marks.clone().find_map(|Mark { zone, .. }| {
            let from = self.0.iter().rfind(|mark| mark.zone == zone)?.epoch;
            (epoch - from <= SCANS * layout.zone_at(zone).period_s && self.leads(zone, from)).then(
                || {
                    let between = self
                        .0
                        .iter()
                        .filter(|mark| mark.epoch > from)
                        .map(|mark| mark.hit);
                    Lesson {
                        zone,
                        from,
                        hits: between.chain(hits.iter().copied()).collect(),
                    }
                },
            )
        });
        for mark in marks {
            if self.0.len() == HITS {
                self.0.pop_front();
            }
            self.0.push_back(mark);
        }
        lesson
    }

    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.0.iter().map(|mark| &mark.hit)
    }

    /// The zone and the power of each hit from the epoch `from` on.
    pub fn powers(&self, from: Epoch) -> impl Iterator<Item = (ZoneId, f32)> {
        let marks = self.0.iter().rev();
        marks
            .take_while(move |mark| mark.epoch >= from)
            .map(|mark| (mark.zone, mark.power))
    }

    /// By the hits up to `until`, since what a lesson tells must not decide whether it is taken.
    /// A zone that has not heard the tag since this one first did may be one that it has left.
    fn leads(&self, zone: ZoneId, until: Epoch) -> bool {
        let mut sums = Sums::default();
        for mark in self.0.iter().take_while(|mark| mark.epoch <= until) {
            sums.add(mark.zone, mark.power);
        }
        let first = self.0.iter().find(|mark| mark.zone == zone);
        let (own, first) = (sums.get(zone), first.map_or(until, |mark| mark.epoch));
        let mut rivals = self
            .0
            .iter()
            .filter(|mark| mark.zone != zone && mark.epoch >= first);
        rivals.all(|rival| LEAD * sums.get(rival.zone) < own)
    }
}
