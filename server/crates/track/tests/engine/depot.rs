//! A small site whose tags are put in zones by hand, and whose readers miss nothing.

use std::collections::BTreeMap;

use model::{epc::Epc, item::ItemKind};
use serde_json::{Value, json};
use track::{Alert, Engine, Entry, Event, Listed, Measurement, Millis, Read, Reads, TagState};

/// 23:00 UTC on 6 January 2025.
pub const START: Millis = 1_736_204_400_000;
pub const MINUTE: i64 = 60;

pub const ZONES: [(&str, &str); 6] = [
    ("in", "entry"),
    ("belt", "belt"),
    ("warm", "shelf"),
    ("cold", "shelf"),
    ("cage", "shelf"),
    ("out", "exit"),
];

/// Each zone has a reader of its name. Shelves scan at this interval, and the rest each second.
const SHELF_PERIOD_S: i64 = 5;

pub struct Depot {
    pub engine: Engine,
    pub events: Vec<Event>,
    pub seconds: i64,
    /// Where each tag is heard.
    tags: BTreeMap<u32, &'static str>,
}

pub fn epc(number: u32) -> Epc {
    Epc::from_bytes(&number.to_be_bytes()).unwrap()
}

pub fn seconds(time: Millis) -> i64 {
    (time - START) / 1000
}

impl Depot {
    pub fn new() -> Self {
        Self::named("depot", &[])
    }

    pub fn layout(id: &str, ships_to: &[&str]) -> Entry {
        let zones = ZONES.map(|(id, kind)| json!({"id": id, "kind": kind}));
        let antennas = ZONES
            .map(|(id, _)| json!({"reader": id, "port": 1, "zone": id, "period_s": period_s(id)}));
        let site = json!({"id": id, "zones": zones, "antennas": antennas, "ships_to": ships_to});
        Entry::Site(serde_json::from_value(site).unwrap())
    }

    pub fn named(id: &str, ships_to: &[&str]) -> Self {
        let mut depot = Self {
            engine: Engine::default(),
            events: Vec::new(),
            seconds: 0,
            tags: BTreeMap::new(),
        };
        depot.apply(&Self::layout(id, ships_to));
        depot
    }

    pub fn with_rule(mut rule: Value) -> Self {
        let mut depot = Self::new();
        rule["id"] = "rule".into();
        depot.apply(&Entry::Rule(serde_json::from_value(rule).unwrap()));
        depot
    }

    pub fn now(&self) -> Millis {
        START + self.seconds * 1000
    }

    pub fn apply(&mut self, entry: &Entry) {
        let events = self.engine.apply(self.now(), entry);
        self.events.extend(events);
    }

    pub fn list(&mut self, tags: impl IntoIterator<Item = u32>, kind: ItemKind, class: &str) {
        let listed = |tag| Listed {
            link: String::new(),
            epc: epc(tag),
            kind,
            class: class.to_owned(),
        };
        self.apply(&Entry::Items(tags.into_iter().map(listed).collect()));
    }

    pub fn measure(&mut self, zone: &str, value: f64) {
        let (time, zone, metric) = (self.now(), zone.to_owned(), "temperature".to_owned());
        self.apply(&Entry::Measurements(vec![Measurement {
            time,
            zone,
            metric,
            value,
        }]));
    }

    pub fn put(&mut self, tags: impl IntoIterator<Item = u32>, zone: &'static str) -> &mut Self {
        self.tags.extend(tags.into_iter().map(|tag| (tag, zone)));
        self
    }

    pub fn hide(&mut self, tags: impl IntoIterator<Item = u32>) -> &mut Self {
        for tag in tags {
            self.tags.remove(&tag);
        }
        self
    }

    pub fn read(&mut self, tag: u32, zone: &str, time: Millis) {
        self.read_at_strength(tag, zone, time, -55.0);
    }

    pub fn read_at_strength(&mut self, tag: u32, zone: &str, time: Millis, rssi_dbm: f32) {
        let read = Read {
            time,
            reader: 0,
            port: 1,
            epc: epc(tag),
            rssi_dbm: Some(rssi_dbm),
        };
        self.apply(&Entry::Reads(Reads {
            readers: vec![zone.to_owned()],
            reads: vec![read],
        }));
    }

    /// Readers scan, and the clock ticks when the engine asks it to.
    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        for _ in 0..seconds {
            let (time, second) = (self.now(), self.seconds);
            self.seconds += 1;
            for (tag, zone) in self.tags.clone() {
                if second % period_s(zone) == 0 {
                    self.read(tag, zone, time + Millis::from(tag * 37 % 1000));
                }
            }
            if self.engine.wants_tick(self.now()) {
                self.apply(&Entry::Tick);
            }
        }
        self
    }

    pub fn state(&self, tag: u32) -> TagState {
        self.engine.tag_state(&epc(tag)).unwrap()
    }

    pub fn zone(&self, tag: u32) -> Option<String> {
        self.state(tag).zone.map(|zone| zone.to_string())
    }

    pub fn alerts(&self) -> Vec<&Alert> {
        let raised = self.events.iter().filter_map(|event| match event {
            Event::Raised(alert) => Some(alert),
            _ => None,
        });
        raised.collect()
    }

    /// When each alert was raised and cleared, in seconds.
    pub fn episodes(&self) -> Vec<(i64, Option<i64>)> {
        let cleared = |alert: &Alert| {
            self.events.iter().find_map(|event| match event {
                Event::Cleared { id, time } if *id == alert.id => Some(seconds(*time)),
                _ => None,
            })
        };
        self.alerts()
            .into_iter()
            .map(|alert| (seconds(alert.raised_at), cleared(alert)))
            .collect()
    }
}

fn period_s(zone: &str) -> i64 {
    if ZONES.contains(&(zone, "shelf")) {
        SHELF_PERIOD_S
    } else {
        1
    }
}
