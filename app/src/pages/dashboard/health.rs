//! What is wrong with a reader, if anything.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use model::{live::ReaderHealth, site::Site};

use crate::text::{counted, duration};

/// A reader is silent after this long, or after so many scans of its quickest antenna if that is
/// longer.
const SILENT_AFTER_S: f64 = 120.0;
const SILENT_AFTER_SCANS: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Health {
    pub name: String,
    is_silent: bool,
    /// In words.
    pub faults: Vec<String>,
    /// The zone of each assigned antenna, and its read rate in percent.
    pub zones: Vec<(String, Option<u8>)>,
}

impl Health {
    /// Those with faults come first.
    pub fn of_all(readers: &[ReaderHealth], site: &Site, now: DateTime<Utc>) -> Vec<Self> {
        let mut quickest = BTreeMap::new();
        for antenna in &site.antennas {
            let period_s = quickest.entry(&antenna.reader).or_insert(f64::MAX);
            *period_s = antenna.period_s.min(*period_s);
        }
        let of = |reader: &ReaderHealth| Self::of(reader, quickest.get(&reader.name).copied(), now);
        let mut all: Vec<_> = readers.iter().filter_map(of).collect();
        all.sort_by(|a, b| (a.faults.is_empty(), &a.name).cmp(&(b.faults.is_empty(), &b.name)));
        all
    }

    /// Its zones, unless it is silent.
    pub fn covered(&self) -> impl Iterator<Item = String> {
        let zones = self.zones.iter().filter(|_| !self.is_silent);
        zones.map(|(zone, _)| zone.clone())
    }

    /// Nothing for a reader that has been taken out of use: one with no zone, that is not heard.
    fn of(reader: &ReaderHealth, quickest: Option<f64>, now: DateTime<Utc>) -> Option<Self> {
        let patience_s = SILENT_AFTER_S.max(SILENT_AFTER_SCANS * quickest.unwrap_or(0.0));
        let silence = match reader.last_heard.map(|at| (now - at).num_seconds()) {
            None => Some(t!("Never heard").into()),
            Some(quiet_s) if quiet_s as f64 > patience_s => Some(t!(
                "Silent for {time}",
                time = duration(quiet_s - quiet_s % 60)
            )),
            Some(_) => None,
        };
        let clock = reader.clock_error_s.map(|error_s| {
            let minutes = error_s.saturating_abs() / 60;
            let time = duration(60 * minutes.max(1));
            match error_s > 0 {
                true => t!("Clock {time} fast", time),
                false => t!("Clock {time} slow", time),
            }
        });
        let unassigned = (reader.antennas.iter())
            .filter(|antenna| antenna.zone.is_none() && is_heard(antenna.last_heard, now))
            .count() as u64;
        let unassigned = (unassigned > 0).then(|| counted(unassigned, "unassigned antenna"));
        let zones = reader.antennas.iter().filter_map(|antenna| {
            let percent = antenna.read_rate.map(|rate| (100.0 * rate).round() as u8);
            Some((antenna.zone.clone()?, percent))
        });
        let is_silent = silence.is_some();
        let silence = silence.filter(|_| quickest.is_some());
        (quickest.is_some() || unassigned.is_some() || !is_silent).then(|| Self {
            name: reader.name.clone(),
            is_silent,
            faults: [silence, clock, unassigned].into_iter().flatten().collect(),
            zones: zones.collect(),
        })
    }
}

/// Whether an antenna was heard lately enough to be worth assigning.
pub fn is_heard(last_heard: Option<DateTime<Utc>>, now: DateTime<Utc>) -> bool {
    last_heard.is_some_and(|at| (now - at).num_hours() < 24)
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use model::live::AntennaHealth;

    use super::*;

    /// A reader with one antenna, which is assigned if it has a period.
    fn faults(period_s: Option<f64>, quiet_s: Option<i64>) -> Option<Vec<String>> {
        let now = DateTime::UNIX_EPOCH;
        let last_heard = quiet_s.map(|quiet_s| now - TimeDelta::seconds(quiet_s));
        let reader = ReaderHealth {
            name: "door".into(),
            last_heard,
            clock_error_s: None,
            antennas: vec![AntennaHealth {
                port: 1,
                zone: period_s.map(|_| "dock".into()),
                last_heard,
                read_rate: None,
            }],
        };
        Health::of(&reader, period_s, now).map(|health| health.faults)
    }

    #[test]
    fn silence_is_judged_by_the_scan_period() {
        assert_eq!(faults(Some(1.0), None).unwrap(), ["Never heard"]);
        assert_eq!(faults(Some(1.0), Some(200)).unwrap(), ["Silent for 3 min"]);
        assert_eq!(faults(Some(300.0), Some(200)), Some(vec![]));
    }

    #[test]
    fn a_reader_with_no_zone_is_shown_only_while_it_is_heard() {
        assert_eq!(faults(None, Some(200)).unwrap(), ["1 unassigned antenna"]);
        assert_eq!(faults(None, Some(100_000)), None);
    }
}
