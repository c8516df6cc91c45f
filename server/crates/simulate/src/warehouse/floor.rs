//! The zones and readers of a hall. Goods cross it from left to right.

use std::ops::Range;

use model::site::{
    Antenna, Site, Zone,
    ZoneKind::{self, *},
};

use super::Plan;

/// A place in [`AREAS`].
pub type AreaId = usize;

pub const DOCKS: Range<AreaId> = 0..2;
pub const BELT: AreaId = 2;
pub const AISLES: Range<AreaId> = 3..11;
pub const FREEZERS: Range<AreaId> = 11..13;
pub const CHILLER: AreaId = 13;
pub const QUARANTINE: AreaId = 14;
pub const EXITS: Range<AreaId> = 15..17;

pub const READERS: [&str; 7] = [
    "receiving",
    "belt",
    "row-a",
    "row-b",
    "cold-store",
    "quarantine",
    "shipping",
];

/// From one hall to the next, in metres.
const HALL_STEP: (f64, f64) = (64.0, 32.0);

pub struct Area {
    name: &'static str,
    pub kind: ZoneKind,
    /// Left, top, width and height.
    place: [f64; 4],
    /// A place in [`READERS`].
    pub reader: usize,
    pub port: u16,
    pub celsius: f64,
}

const fn area(
    name: &'static str,
    kind: ZoneKind,
    place: [f64; 4],
    (reader, port): (usize, u16),
    celsius: f64,
) -> Area {
    Area {
        name,
        kind,
        place,
        reader,
        port,
        celsius,
    }
}

#[rustfmt::skip]
pub const AREAS: [Area; 17] = [
    area("dock-1",     Entry, [ 0.0,  0.0, 8.0, 12.5], (0, 1),  14.0),
    area("dock-2",     Entry, [ 0.0, 13.5, 8.0, 12.5], (0, 2),  14.0),
    area("belt",       Belt,  [ 9.0,  9.0, 7.0,  8.0], (1, 1),  16.0),
    area("aisle-a1",   Shelf, [17.0,  0.0, 8.0,  8.0], (2, 1),  18.0),
    area("aisle-a2",   Shelf, [25.5,  0.0, 8.0,  8.0], (2, 2),  18.5),
    area("aisle-a3",   Shelf, [34.0,  0.0, 8.0,  8.0], (2, 3),  19.0),
    area("aisle-a4",   Shelf, [42.5,  0.0, 8.0,  8.0], (2, 4),  18.0),
    area("aisle-b1",   Shelf, [17.0,  9.0, 8.0,  8.0], (3, 1),  17.5),
    area("aisle-b2",   Shelf, [25.5,  9.0, 8.0,  8.0], (3, 2),  18.0),
    area("aisle-b3",   Shelf, [34.0,  9.0, 8.0,  8.0], (3, 3),  18.5),
    area("aisle-b4",   Shelf, [42.5,  9.0, 8.0,  8.0], (3, 4),  17.5),
    area("freezer-1",  Shelf, [17.0, 18.0, 8.0,  8.0], (4, 1), -21.0),
    area("freezer-2",  Shelf, [25.5, 18.0, 8.0,  8.0], (4, 2), -22.0),
    area("chiller",    Shelf, [34.0, 18.0, 8.0,  8.0], (4, 3),   3.5),
    area("quarantine", Shelf, [42.5, 18.0, 8.0,  8.0], (5, 1),  17.0),
    area("exit-1",     Exit,  [51.5,  0.0, 8.0, 12.5], (6, 1),  14.0),
    area("exit-2",     Exit,  [51.5, 13.5, 8.0, 12.5], (6, 2),  14.0),
];

/// The shelves on either side, whose antennas hear this one's tags too. The chiller has walls.
pub fn neighbours(area: AreaId) -> impl Iterator<Item = AreaId> {
    let is_open = |area: AreaId| (AISLES.start..FREEZERS.end).contains(&area);
    [area.wrapping_sub(1), area + 1]
        .into_iter()
        .filter(move |&other| {
            is_open(area) && is_open(other) && AREAS[other].reader == AREAS[area].reader
        })
}

pub fn is_built(plan: &Plan, area: &Area) -> bool {
    plan.has_belt || area.kind != Belt
}

pub fn period_s(plan: &Plan, area: &Area) -> u32 {
    if area.kind == Shelf {
        plan.shelf_period_s.max(1)
    } else {
        1
    }
}

/// The first hall's zones and readers have the plain names.
pub fn name_in(hall: usize, name: &str) -> String {
    match hall {
        0 => name.to_owned(),
        _ => format!("h{}-{name}", hall + 1),
    }
}

pub fn zone_name(hall: usize, area: AreaId) -> String {
    name_in(hall, AREAS[area].name)
}

pub fn site(plan: &Plan) -> Site {
    let mut site = Site {
        id: plan.site.clone(),
        name: plan.name.clone(),
        ships_to: plan.ships_to.clone(),
        ..Site::default()
    };
    let across = plan.halls.isqrt();
    for hall in 0..plan.halls {
        for area in AREAS.iter().filter(|area| is_built(plan, area)) {
            let [x, y, w, h] = area.place;
            site.zones.push(Zone {
                id: name_in(hall, area.name),
                kind: area.kind,
                x: x + (hall % across) as f64 * HALL_STEP.0,
                y: y + (hall / across) as f64 * HALL_STEP.1,
                w,
                h,
            });
            site.antennas.push(Antenna {
                reader: name_in(hall, READERS[area.reader]),
                port: area.port,
                zone: name_in(hall, area.name),
                period_s: period_s(plan, area).into(),
            });
        }
    }
    site
}
