//! A site while it is edited. Zones and antennas have keys, so that a zone keeps its antennas and
//! its row while its name is retyped.

use std::collections::BTreeMap;

use model::site::{Antenna, Site, Zone, ZoneKind};

use crate::{
    api::{Answer, problem},
    pages::dashboard::Area,
    text::unused,
};

pub type Key = u32;

/// Where a new zone is first tried, in metres. It moves along the row, and then down.
const FIRST_PLACE: Area = Area {
    x: 1.0,
    y: 1.0,
    w: 6.0,
    h: 4.0,
};
const PLACES_A_ROW: u32 = 5;

#[derive(Clone, PartialEq)]
pub struct Draft {
    /// The site without its zones and antennas.
    pub base: Site,
    pub zones: BTreeMap<Key, Zone>,
    pub antennas: BTreeMap<Key, Aim>,
}

/// An antenna, whose zone may be yet to choose.
#[derive(Clone, Default, PartialEq)]
pub struct Aim {
    pub reader: String,
    pub port: u16,
    pub zone: Option<Key>,
    pub period_s: f64,
}

impl Draft {
    pub fn of(mut base: Site) -> Self {
        let zones: BTreeMap<_, _> = (0..).zip(base.zones.drain(..)).collect();
        let aim = |antenna: Antenna| {
            let zone = zones.iter().find(|(_, zone)| zone.id == antenna.zone);
            Aim {
                reader: antenna.reader,
                port: antenna.port,
                zone: zone.map(|(&key, _)| key),
                period_s: antenna.period_s,
            }
        };
        let antennas = (0..).zip(base.antennas.drain(..).map(aim)).collect();
        Self {
            base,
            zones,
            antennas,
        }
    }

    pub fn site(&self) -> Answer<Site> {
        let antenna = |aim: &Aim| {
            let (reader, port) = (aim.reader.trim(), aim.port);
            let zone = aim
                .zone
                .and_then(|key| self.zones.get(&key))
                .ok_or_else(|| {
                    let detail = t!(
                        "Port {port} of reader “{reader}” has no zone. Under Readers, choose one \
                     or remove the antenna.",
                        port,
                        reader
                    );
                    problem(400, t!("Incomplete site"), detail)
                })?;
            Ok(Antenna {
                reader: reader.to_owned(),
                port,
                zone: zone.id.trim().to_owned(),
                period_s: aim.period_s,
            })
        };
        let zone = |zone: &Zone| Zone {
            id: zone.id.trim().to_owned(),
            ..*zone
        };
        Ok(Site {
            zones: self.zones.values().map(zone).collect(),
            antennas: self.antennas.values().map(antenna).collect::<Answer<_>>()?,
            ..self.base.clone()
        })
    }

    pub fn add_zone(&mut self) -> Key {
        let zone = Zone {
            id: unused("zone", |id| self.zones.values().any(|zone| zone.id == id)),
            kind: ZoneKind::Shelf,
            x: 0.0,
            y: 0.0,
            w: 0.0,
            h: 0.0,
        };
        let key = append(&mut self.zones, zone);
        self.place(key);
        key
    }

    /// Puts a zone on the first free piece of floor.
    pub fn place(&mut self, key: Key) {
        let taken: Vec<_> = self.zones.values().filter_map(Area::of).collect();
        let mut places = (0..).map(|place: u32| Area {
            x: FIRST_PLACE.x + (FIRST_PLACE.w + 1.0) * f64::from(place % PLACES_A_ROW),
            y: FIRST_PLACE.y + (FIRST_PLACE.h + 1.0) * f64::from(place / PLACES_A_ROW),
            ..FIRST_PLACE
        });
        let free = places.find(|place| !taken.iter().any(|area| area.overlaps(*place)));
        self.set_area(key, free.unwrap_or(FIRST_PLACE));
    }

    pub fn set_area(&mut self, key: Key, area: Area) {
        if let Some(zone) = self.zones.get_mut(&key) {
            (zone.x, zone.y, zone.w, zone.h) = (area.x, area.y, area.w, area.h);
        }
    }

    /// Its antennas are left without a zone.
    pub fn remove_zone(&mut self, key: Key) {
        self.zones.remove(&key);
        for aim in self.antennas.values_mut() {
            aim.zone.take_if(|zone| *zone == key);
        }
    }

    pub fn add_antenna(&mut self, reader: String, port: u16) {
        let aim = Aim {
            reader,
            port,
            zone: None,
            period_s: 1.0,
        };
        append(&mut self.antennas, aim);
    }
}

fn append<T>(rows: &mut BTreeMap<Key, T>, row: T) -> Key {
    let key = rows.last_key_value().map_or(0, |(last, _)| last + 1);
    rows.insert(key, row);
    key
}
