//! Each zone's measurements, applied in step with the reads.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::{Engine, Measurement, Millis, clock::Clock, layout::ZoneId};

const MAX_METRICS_A_ZONE: usize = 32;

/// How many values back a new rule can date an excursion.
const SEEN: usize = 128;

/// Values that are ahead of the reads wait for them. Beyond this many, the oldest stop waiting.
const MAX_WAITING: usize = 1_000_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Sensors {
    sensors: Vec<Sensor>,
    /// By zone.
    places: BTreeMap<ZoneId, Vec<usize>>,
    waiting: BTreeMap<(Millis, usize), f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Sensor {
    pub zone: ZoneId,
    /// In lower case.
    pub metric: String,
    /// The times and values that rules have seen, oldest first; and the newest of all.
    seen: VecDeque<(Millis, f64)>,
    pub newest: (Millis, f64),
}

pub struct Value {
    pub time: Millis,
    sensor: usize,
    value: f64,
}

impl Sensors {
    pub fn all(&self) -> &[Sensor] {
        &self.sensors
    }

    /// The values that rules have seen, newest first.
    pub fn seen(&self, zone: ZoneId, metric: &str) -> impl Iterator<Item = (Millis, f64)> {
        let sensor = self.find(zone, metric).into_iter();
        sensor.flat_map(|place| self.sensors[place].seen.iter().rev().copied())
    }

    pub fn is_due(&self, now: Millis) -> bool {
        self.waiting
            .first_key_value()
            .is_some_and(|(&(time, _), _)| time < now)
    }

    pub fn pop_due(&mut self, now: Millis) -> Option<Value> {
        let due = self.is_due(now) || self.waiting.len() > MAX_WAITING;
        let ((time, sensor), value) = due.then(|| self.waiting.pop_first())??;
        Some(Value {
            time,
            sensor,
            value,
        })
    }

    fn find(&self, zone: ZoneId, metric: &str) -> Option<usize> {
        self.places
            .get(&zone)?
            .iter()
            .copied()
            .find(|&place| self.sensors[place].metric == metric)
    }

    fn add(&mut self, zone: ZoneId, metric: String, newest: (Millis, f64)) {
        let known = self.find(zone, &metric);
        let places = self.places.entry(zone).or_default();
        if known.is_none() && places.len() >= MAX_METRICS_A_ZONE {
            return;
        }
        let place = known.unwrap_or_else(|| {
            places.push(self.sensors.len());
            self.sensors.push(Sensor {
                zone,
                metric,
                seen: VecDeque::new(),
                newest,
            });
            self.sensors.len() - 1
        });
        if newest.0 >= self.sensors[place].newest.0 {
            self.sensors[place].newest = newest;
        }
        self.waiting.insert((newest.0, place), newest.1);
    }
}

impl Engine {
    /// Measurements do not move the site's time, so that a day's can be sent ahead of its reads.
    pub(crate) fn take_measurements(&mut self, measurements: &[Measurement], arrived: Millis) {
        for Measurement {
            time,
            zone,
            metric,
            value,
        } in measurements
        {
            let time = if Clock::is_credible(*time, arrived) {
                *time
            } else {
                self.clock.at(arrived)
            };
            if let Some(zone) = self.layout.zone(zone).filter(|_| value.is_finite()) {
                self.sensors
                    .add(zone, metric.trim().to_lowercase(), (time, *value));
            }
        }
        while let Some(value) = self.sensors.pop_due(Millis::MIN) {
            self.apply_value(value);
        }
    }

    pub(crate) fn apply_value(
        &mut self,
        Value {
            time,
            sensor,
            value,
        }: Value,
    ) {
        let sensor = &mut self.sensors.sensors[sensor];
        let before = sensor.seen.back().copied();
        if before.is_some_and(|(before, _)| before > time) {
            return;
        }
        if sensor.seen.len() == SEEN {
            sensor.seen.pop_front();
        }
        sensor.seen.push_back((time, value));
        let zone = sensor.zone;
        if self
            .rules
            .is_crossed(&sensor.metric, before.map(|(_, value)| value), value)
        {
            let in_zone = |&id: &_| self.tags[id].here().is_some_and(|visit| visit.zone == zone);
            for id in self.tags.ids().filter(in_zone).collect::<Vec<_>>() {
                self.review(id, time);
            }
        }
    }
}
