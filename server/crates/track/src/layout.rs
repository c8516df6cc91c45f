//! A site's zones, readers and antennas, by number. A number outlives every edit to the site.

use std::sync::Arc;

use foldhash::HashMap;
use model::site::{Site, ZoneKind};
use serde::{Deserialize, Serialize};

use crate::{Millis, adjacency::Shelves, clock::EPOCH_MS, outages::Pulse};

pub type ZoneId = u16;
pub type AntennaId = u16;
pub type ReaderId = u16;

/// Of each of zones, readers and antennas that a site has ever had or heard from.
const MAX_NAMED: usize = 16_000;

/// Beyond this, reads from a reader or port that the site does not list are not followed.
const MAX_STRANGERS: usize = 2_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub site: String,
    pub ships_to: Vec<String>,
    pub zones: Vec<Zone>,
    pub readers: Vec<Reader>,
    pub antennas: Vec<Antenna>,
    /// Those that the site has now.
    zone_count: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Zone {
    pub name: Arc<str>,
    pub kind: ZoneKind,
    /// The longest among its antennas.
    pub period_s: i64,
    pub readers: Vec<ReaderId>,
    /// The shelves next to it on the floor map.
    pub beside: Vec<ZoneId>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reader {
    pub name: String,
    pub antennas: Vec<AntennaId>,
    /// In the site's time.
    pub last_heard: Option<Millis>,
    /// How far its clock is ahead of the site's, while that is too far to be a delay.
    pub clock_error_ms: Option<Millis>,
    pub pulse: Pulse,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Antenna {
    pub reader: ReaderId,
    pub port: u16,
    pub zone: Option<ZoneId>,
    pub period_s: i64,
    pub last_heard: Option<Millis>,
}

impl Layout {
    pub fn set(&mut self, site: &Site) {
        self.site.clone_from(&site.id);
        self.ships_to.clone_from(&site.ships_to);
        let zones = self.set_zones(site);
        self.set_antennas(site, &zones);
    }

    /// Gives every zone's number.
    fn set_zones(&mut self, site: &Site) -> HashMap<Arc<str>, ZoneId> {
        self.zone_count = site.zones.len();
        let mut numbers = HashMap::default();
        for (zone, number) in self.zones.iter_mut().zip(0..) {
            zone.readers.clear();
            zone.beside.clear();
            numbers.insert(zone.name.clone(), number);
        }
        for zone in &site.zones {
            let fresh = Zone {
                name: zone.id.as_str().into(),
                kind: zone.kind,
                period_s: 1,
                readers: Vec::new(),
                beside: Vec::new(),
            };
            match numbers.get(&fresh.name) {
                Some(&known) => self.zones[usize::from(known)] = fresh,
                None if self.zones.len() < MAX_NAMED => {
                    numbers.insert(fresh.name.clone(), self.zones.len() as ZoneId);
                    self.zones.push(fresh);
                }
                None => {}
            }
        }
        let (shelves, number) = (Shelves::among(&site.zones), |id: &str| {
            numbers.get(id).copied()
        });
        for zone in &site.zones {
            let beside = shelves.beside(zone).filter_map(|other| number(&other.id));
            if let Some(id) = number(&zone.id) {
                self.zones[usize::from(id)].beside = beside.collect();
            }
        }
        numbers
    }

    fn set_antennas(&mut self, site: &Site, zones: &HashMap<Arc<str>, ZoneId>) {
        let mut readers = HashMap::default();
        for (reader, number) in self.readers.iter_mut().zip(0..) {
            reader.pulse.period_ms = 0;
            readers.insert(reader.name.clone(), Some(number));
        }
        self.antennas
            .iter_mut()
            .for_each(|antenna| antenna.zone = None);
        for listed in &site.antennas {
            let reader = readers.entry(listed.reader.clone());
            let reader = *reader.or_insert_with(|| self.add_reader(&listed.reader, MAX_NAMED));
            let antenna =
                reader.and_then(|reader| self.antenna_within(reader, listed.port, MAX_NAMED));
            if let Some((antenna, &zone)) = antenna.zip(zones.get(listed.zone.as_str())) {
                let (antenna, period_s) = (
                    &mut self.antennas[usize::from(antenna)],
                    (listed.period_s.ceil() as i64).clamp(1, 86_400),
                );
                (antenna.zone, antenna.period_s) = (Some(zone), period_s);
                let zone = &mut self.zones[usize::from(zone)];
                zone.period_s = zone.period_s.max(period_s);
                if !zone.readers.contains(&antenna.reader) {
                    zone.readers.push(antenna.reader);
                }
                let pulse = &mut self.readers[usize::from(antenna.reader)].pulse;
                pulse.period_ms = pulse.period_ms.max(period_s * EPOCH_MS);
            }
        }
    }

    pub fn zone(&self, name: &str) -> Option<ZoneId> {
        self.zones
            .iter()
            .position(|zone| *zone.name == *name)
            .map(|place| place as ZoneId)
    }

    pub fn zone_at(&self, zone: ZoneId) -> &Zone {
        &self.zones[usize::from(zone)]
    }

    pub fn antenna_at(&self, antenna: AntennaId) -> &Antenna {
        &self.antennas[usize::from(antenna)]
    }

    /// The chance that a tag which has gone somewhere went to one given zone.
    pub fn zone_share(&self) -> f32 {
        1.0 / self.zone_count.max(2) as f32
    }

    pub fn reader(&mut self, name: &str) -> Option<ReaderId> {
        match self.readers.iter().position(|reader| reader.name == name) {
            Some(place) => Some(place as ReaderId),
            None => self.add_reader(name, MAX_STRANGERS),
        }
    }

    pub fn antenna(&mut self, reader: ReaderId, port: u16) -> Option<AntennaId> {
        self.antenna_within(reader, port, MAX_STRANGERS)
    }

    fn add_reader(&mut self, name: &str, limit: usize) -> Option<ReaderId> {
        (self.readers.len() < limit).then(|| {
            self.readers.push(Reader {
                name: name.to_owned(),
                ..Reader::default()
            });
            self.readers.len() as ReaderId - 1
        })
    }

    fn antenna_within(&mut self, reader: ReaderId, port: u16, limit: usize) -> Option<AntennaId> {
        let own = &mut self.readers[usize::from(reader)].antennas;
        let known = own
            .iter()
            .copied()
            .find(|&antenna| self.antennas[usize::from(antenna)].port == port);
        if known.is_none() && self.antennas.len() < limit {
            own.push(self.antennas.len() as AntennaId);
            self.antennas.push(Antenna {
                reader,
                port,
                zone: None,
                period_s: 1,
                last_heard: None,
            });
            return own.last().copied();
        }
        known
    }
}
