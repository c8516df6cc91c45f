//! Holds the engine's beliefs against a simulated warehouse's truth, beside those of a plain tracker.

use std::collections::HashMap;

use model::{
    epc::Epc,
    item::{ItemKind, Presence},
};
use track::{Engine, Entry, Millis, Reads};

use crate::{Plan, Second, Tag, Warehouse};

const CHECK_EVERY_S: u64 = 60;

/// A tag counts once it has been in its zone this long.
pub(crate) const SETTLED_MS: Millis = 30_000;

/// Shares of the tags that were checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    /// In the wrong zone, or not taken to be present.
    pub zone: f64,
    /// Of items, those in the wrong case.
    pub case: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    pub engine: Errors,
    /// A tag is where it was last read, and an item is in the case that was read nearest to it in
    /// time on a belt.
    pub last_read: Errors,
}

pub fn accuracy(plan: Plan, seconds: u64) -> Accuracy {
    let mut warehouse = Warehouse::new(plan);
    let (mut engine, mut plain) = (Engine::default(), LastRead::new(&warehouse));
    engine.apply(warehouse.time(), &Entry::Site(warehouse.site()));
    let mut tallies = [Tally::default(); 2];
    for _ in 0..seconds {
        let second = warehouse.step();
        plain.take(&second.arrived, &second.reads);
        for entry in second.entries() {
            engine.apply(warehouse.time(), &entry);
        }
        if !warehouse.seconds().is_multiple_of(CHECK_EVERY_S) {
            continue;
        }
        for tag in warehouse
            .stock()
            .filter(|tag| tag.since + SETTLED_MS <= warehouse.time())
        {
            let state = engine
                .tag_state(&tag.epc)
                .filter(|state| state.presence == Presence::Present);
            let state = state.as_ref();
            tallies[0].add(
                &tag,
                state.and_then(|state| state.zone.as_deref()),
                state.and_then(|state| state.container.as_ref()),
            );
            tallies[1].add(
                &tag,
                plain.zones.get(&tag.epc).map(String::as_str),
                plain.case(&tag.epc),
            );
        }
    }
    let [engine, last_read] = tallies.map(Tally::errors);
    Accuracy { engine, last_read }
}

impl Second {
    /// As a site's log would hold it.
    pub fn entries(self) -> [Entry; 3] {
        let listed = self.arrived.iter().map(Tag::listed).collect();
        [
            Entry::Items(listed),
            Entry::Measurements(self.measurements),
            Entry::Reads(self.reads),
        ]
    }
}

#[derive(Clone, Copy, Default)]
struct Tally {
    wrong: Errors,
    checked: Errors,
}

impl Tally {
    fn add(&mut self, truth: &Tag, zone: Option<&str>, case: Option<&Epc>) {
        self.checked.zone += 1.0;
        self.wrong.zone += f64::from(zone != Some(&truth.zone));
        if truth.kind == ItemKind::Item {
            self.checked.case += 1.0;
            self.wrong.case += f64::from(case != truth.container.as_ref());
        }
    }

    fn errors(self) -> Errors {
        Errors {
            zone: self.wrong.zone / self.checked.zone,
            case: self.wrong.case / self.checked.case,
        }
    }
}

#[derive(Default)]
struct LastRead {
    site: model::site::Site,
    kinds: HashMap<Epc, ItemKind>,
    zones: HashMap<Epc, String>,
    /// When a belt last read each tag; and every belt read of a case, in order.
    on_belt: HashMap<Epc, Millis>,
    cases: Vec<(Millis, Epc)>,
}

impl LastRead {
    fn new(warehouse: &Warehouse) -> Self {
        Self {
            site: warehouse.site(),
            ..Self::default()
        }
    }

    fn take(&mut self, arrived: &[Tag], batch: &Reads) {
        self.kinds
            .extend(arrived.iter().map(|tag| (tag.epc.clone(), tag.kind)));
        for read in &batch.reads {
            let reader = &batch.readers[usize::from(read.reader)];
            let mut antennas = self.site.antennas.iter();
            let antenna =
                antennas.find(|antenna| antenna.port == read.port && antenna.reader == *reader);
            let Some(zone) = antenna
                .and_then(|antenna| self.site.zones.iter().find(|zone| zone.id == antenna.zone))
            else {
                continue;
            };
            self.zones.insert(read.epc.clone(), zone.id.clone());
            if zone.kind == model::site::ZoneKind::Belt {
                self.on_belt.insert(read.epc.clone(), read.time);
                if self.kinds.get(&read.epc) == Some(&ItemKind::Case) {
                    self.cases.push((read.time, read.epc.clone()));
                }
            }
        }
    }

    fn case(&self, item: &Epc) -> Option<&Epc> {
        let time = *self.on_belt.get(item)?;
        let after = self.cases.partition_point(|(other, _)| *other < time);
        let around = self.cases.iter().skip(after.saturating_sub(1)).take(2);
        around
            .min_by_key(|(other, _)| other.abs_diff(time))
            .map(|(_, case)| case)
    }
}
