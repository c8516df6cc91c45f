//! What a hall's readers hear, and what its sensors measure.

use std::f64::consts::TAU;

use fastrand::Rng;
use track::{Measurement, Millis, Read};

use super::{
    Clock, Plan, Second,
    floor::{self, AREAS, AreaId, DOCKS, READERS},
    hall::Hall,
    unit::Label,
};

/// How an antenna hears a tag: the share of its read rate, and the mean strength.
type Reach = (f32, f32);
const OWN_ZONE: Reach = (1.0, -55.0);
const NEXT_ZONE: Reach = (0.3, -66.0);
const FAR_AWAY: Reach = (0.0005, -76.0);
const WEAK_TAG: Reach = (0.35, -7.0);
const SPREAD_DB: f32 = 7.0;

const MEASURE_EVERY_S: Clock = 30;

/// A thermostat's cycle.
const SWING_S: f64 = 1500.0;
const SWING_CELSIUS: f64 = 0.9;

pub struct Radio {
    readers: Vec<String>,
    /// By area.
    antennas: Vec<Antenna>,
    rough: bool,
    /// Apart from the hall's, so that goods move the same whether or not they are read.
    rng: Rng,
}

struct Antenna {
    is_built: bool,
    period_s: Clock,
    phase_s: Clock,
    read_rate: f32,
    gain_db: f32,
}

impl Radio {
    pub fn new(plan: &Plan, hall: usize, mut rng: Rng) -> Self {
        let antennas = AREAS.iter().map(|area| {
            let period_s = floor::period_s(plan, area).into();
            let fault = if plan.rough { rng.f32() } else { 0.0 };
            Antenna {
                is_built: floor::is_built(plan, area),
                period_s,
                phase_s: rng.u64(..period_s),
                read_rate: plan.read_rate * (1.0 - 0.4 * fault),
                gain_db: -6.0 * fault,
            }
        });
        Self {
            readers: READERS
                .iter()
                .map(|name| floor::name_in(hall, name))
                .collect(),
            antennas: antennas.collect(),
            rough: plan.rough,
            rng,
        }
    }

    pub fn listen(&mut self, hall: &Hall, now: Clock, second: &mut Second) {
        let down = hall
            .outage
            .filter(|&(_, until)| now < until)
            .map(|(reader, _)| reader);
        let places: [_; READERS.len()] = std::array::from_fn(|reader| {
            let readers = &mut second.reads.readers;
            let mut antennas = AREAS.iter().zip(&self.antennas);
            let is_built =
                antennas.any(|(area, antenna)| area.reader == reader && antenna.is_built);
            (is_built && Some(reader) != down).then(|| {
                readers.push(self.readers[reader].clone());
                readers.len() as u16 - 1
            })
        });
        for unit in hall.units.values().filter(|unit| unit.hidden_until <= now) {
            let stray = self
                .rough
                .then(|| (self.rng.usize(..AREAS.len()), FAR_AWAY));
            let near = floor::neighbours(unit.area).map(|area| (area, NEXT_ZONE));
            for (area, reach) in [(unit.area, OWN_ZONE)].into_iter().chain(near).chain(stray) {
                let antenna = &self.antennas[area];
                let scans = now % antenna.period_s == antenna.phase_s;
                if let Some(reader) = places[AREAS[area].reader].filter(|_| scans) {
                    for label in unit.items.iter().chain([&unit.label]) {
                        let read = self.hear(label, (area, reader), reach, second.time);
                        if let Some(memory) = &label.memory
                            && read.is_some()
                            && DOCKS.contains(&area)
                        {
                            second.memories.insert(label.epc.clone(), memory.clone());
                        }
                        second.reads.reads.extend(read);
                    }
                }
            }
        }
    }

    fn hear(
        &mut self,
        label: &Label,
        (area, reader): (AreaId, u16),
        (share, dbm): Reach,
        time: Millis,
    ) -> Option<Read> {
        let (antenna, rng) = (&self.antennas[area], &mut self.rng);
        let (tag_share, tag_db) = if label.weak { WEAK_TAG } else { (1.0, 0.0) };
        (rng.f32() < antenna.read_rate * share * tag_share).then(|| {
            let dbm = dbm + tag_db + antenna.gain_db + (rng.f32() - rng.f32()) * SPREAD_DB;
            Read {
                time: time + rng.i64(0..1000),
                reader,
                port: AREAS[area].port,
                epc: label.epc.clone(),
                rssi_dbm: Some((dbm * 2.0).round() / 2.0),
            }
        })
    }

    pub fn measure(&mut self, hall: &Hall, now: Clock, second: &mut Second) {
        if !now.is_multiple_of(MEASURE_EVERY_S) {
            return;
        }
        for (place, (area, zone)) in AREAS.iter().zip(&hall.zones).enumerate() {
            if !self.antennas[place].is_built {
                continue;
            }
            let swing = (now as f64 / SWING_S * TAU + place as f64).sin() * SWING_CELSIUS;
            let celsius = area.celsius + swing + (self.rng.f64() - 0.5) * 0.2;
            second.measurements.push(Measurement {
                time: second.time,
                zone: zone.to_string(),
                metric: "temperature".to_owned(),
                value: (celsius * 10.0).round() / 10.0,
            });
        }
    }
}
