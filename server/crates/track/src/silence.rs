//! Rules on readers and sensors that have stopped reporting.

use model::rule::RuleKind;
use serde::{Deserialize, Serialize};

use crate::{Alert, AlertId, Engine, Event, Millis, Subject, rules::Compiled};

/// An open alert: its rule, the place of its reader or sensor, and when that last reported.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Silent {
    key: (u32, usize, Millis),
    alert: AlertId,
}

pub enum Change {
    Began(Silent, Alert),
    Ended(Silent),
}

impl Engine {
    pub(crate) fn watch_silence(&mut self, arrived: Millis) {
        let now = self.clock.at(arrived);
        for change in self.silence_changes(now) {
            match change {
                Change::Began(silent, alert) => {
                    self.rules.silent.push(silent);
                    self.events.push(Event::Raised(alert));
                }
                Change::Ended(ended) => {
                    self.rules.silent.retain(|silent| silent.key != ended.key);
                    self.events.push(Event::Cleared {
                        id: ended.alert,
                        time: now,
                    });
                }
            }
        }
    }

    pub(crate) fn silence_changes(&self, now: Millis) -> Vec<Change> {
        let (mut overdue, mut began) = (Vec::new(), Vec::new());
        for rule in &self.rules.all {
            for (place, last) in self
                .last_reports(rule)
                .into_iter()
                .filter(|(_, last)| last + rule.for_ms <= now)
            {
                let key = (rule.id, place, last);
                overdue.push(key);
                if self.rules.silent.iter().all(|silent| silent.key != key) {
                    let alert = self.silence_alert(rule, place, last);
                    began.push(Change::Began(
                        Silent {
                            key,
                            alert: alert.id,
                        },
                        alert,
                    ));
                }
            }
        }
        let ended = self
            .rules
            .silent
            .iter()
            .filter(|silent| !overdue.contains(&silent.key));
        ended.copied().map(Change::Ended).chain(began).collect()
    }

    /// A reader that has never reported is silent from when the rule was made.
    fn last_reports(&self, rule: &Compiled) -> Vec<(usize, Millis)> {
        match rule.rule.kind {
            RuleKind::SilentReader { .. } => {
                let readers = self.layout.readers.iter().enumerate();
                let in_use = readers.filter(|(_, reader)| {
                    reader
                        .antennas
                        .iter()
                        .any(|&id| self.layout.antenna_at(id).zone.is_some())
                });
                in_use
                    .map(|(place, reader)| (place, reader.last_heard.unwrap_or(rule.made_at)))
                    .collect()
            }
            RuleKind::SilentSensor { .. } => self
                .sensors
                .all()
                .iter()
                .map(|sensor| sensor.newest.0)
                .enumerate()
                .collect(),
            _ => Vec::new(),
        }
    }

    fn silence_alert(&self, rule: &Compiled, place: usize, started_at: Millis) -> Alert {
        let (name, subject, zone) = if let RuleKind::SilentReader { .. } = rule.rule.kind {
            let name = &self.layout.readers[place].name;
            (name.clone(), Subject::Reader(name.clone()), None)
        } else {
            let sensor = &self.sensors.all()[place];
            let zone = self.layout.zone_at(sensor.zone).name.clone();
            (
                format!("{zone}\0{}", sensor.metric),
                Subject::Sensor(sensor.metric.clone()),
                Some(zone),
            )
        };
        let id = AlertId::new(&self.layout.site, &rule.rule.id, &name, started_at);
        Alert {
            id,
            rule: rule.rule.id.clone(),
            subject,
            zone,
            started_at,
            raised_at: started_at + rule.for_ms,
        }
    }
}
