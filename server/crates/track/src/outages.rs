//! Tells a reader that is down from one that has nothing to hear.

use model::site::ZoneKind;
use serde::{Deserialize, Serialize};

use crate::{
    Engine, Millis,
    clock::EPOCH_MS,
    layout::{Reader, ZoneId},
};

/// When fewer tags than this fall silent together, they may simply have been taken away.
const LEAST_TAGS: u32 = 5;

/// So many scans after an outage, tags' trails no longer show it.
const STEADY_SCANS: Millis = 12;

/// A reader's signs of life: its reads, and batches in which it has none.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Pulse {
    /// The longest among its antennas.
    pub period_ms: Millis,
    last: Millis,
    /// The last time that it missed several scans, from and to.
    gap: (Millis, Millis),
}

impl Pulse {
    pub fn beat(&mut self, time: Millis) {
        if self.last > 0 && time - self.last > 3 * self.period_ms {
            self.gap = (self.last, time);
        }
        self.last = self.last.max(time);
    }

    fn has_stopped_by(&self, time: Millis) -> bool {
        self.last + self.period_ms + EPOCH_MS < time
    }
}

impl Engine {
    /// Whether nothing has listened to a shelf for more than a scan.
    pub(crate) fn is_dark(&self, zone: ZoneId) -> bool {
        let now = self.settled_until();
        let is_down = |reader: &Reader| reader.pulse.has_stopped_by(now) && self.is_busy(reader);
        self.readers_of(zone).next().is_some() && self.readers_of(zone).all(is_down)
    }

    /// Whether a shelf that is dark has an antenna that reaches this zone. Its goods may then be
    /// heard from here alone.
    pub(crate) fn is_beside_the_dark(&self, zone: ZoneId) -> bool {
        let antennas = self.radio.listeners(zone);
        let mut others = antennas.filter_map(|antenna| self.layout.antenna_at(antenna).zone);
        others.any(|other| other != zone && self.is_dark(other))
    }

    /// Whether a shelf's readers have all been heard from throughout their last several scans.
    pub(crate) fn has_been_listened_to(&self, zone: ZoneId) -> bool {
        let now = self.settled_until();
        self.layout.zone_at(zone).kind == ZoneKind::Shelf
            && self.readers_of(zone).all(|Reader { pulse, .. }| {
                !pulse.has_stopped_by(now) && pulse.gap.1 + STEADY_SCANS * pulse.period_ms < now
            })
    }

    /// When a silence in `zone` from `since` to `due` has been listened to for as long. None until
    /// its reader is known to have worked up to then.
    pub(crate) fn listened_by(&self, zone: ZoneId, since: Millis, due: Millis) -> Option<Millis> {
        let by = |reader: &Reader| {
            if !self.is_busy(reader) {
                return Some(due);
            }
            let (from, to) = reader.pulse.gap;
            let lost = if from < due { to - from.max(since) } else { 0 };
            Some(due + lost.max(0)).filter(|&due| !reader.pulse.has_stopped_by(due))
        };
        let mut readers = self.readers_of(zone).peekable();
        match readers.peek() {
            Some(_) => readers.filter_map(by).min(),
            None => Some(due),
        }
    }

    /// That time, or the end of the outage that the zone's readers were then in.
    pub(crate) fn listening_from(&self, zone: ZoneId, time: Millis) -> Millis {
        let from = |reader: &Reader| match reader.pulse.gap {
            (from, to) if (from..to).contains(&time) => to,
            _ => time,
        };
        self.readers_of(zone).map(from).min().unwrap_or(time)
    }

    fn readers_of(&self, zone: ZoneId) -> impl Iterator<Item = &Reader> {
        let readers = self.layout.zone_at(zone).readers.iter();
        readers.map(|&reader| &self.layout.readers[usize::from(reader)])
    }

    /// Whether it has goods to hear at every scan. Doors and belts are idle most of the time.
    fn is_busy(&self, reader: &Reader) -> bool {
        let antennas = reader.antennas.iter();
        let mut zones = antennas.filter_map(|&antenna| self.layout.antenna_at(antenna).zone);
        zones.any(|zone| {
            let [present, _] = self.floor.counts(zone);
            self.layout.zone_at(zone).kind == ZoneKind::Shelf
                && present >= LEAST_TAGS
                && !self.radio.is_new(zone)
        })
    }
}
