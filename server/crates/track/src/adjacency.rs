//! Which shelves stand side by side on a site's floor map.

use model::site::{Zone, ZoneKind};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

/// Of each shelf. Levels may be drawn over one another, and a belief tells few zones apart.
const NEAREST: usize = 3;

/// A site's shelves, each with its place among the zones.
pub struct Shelves<'a> {
    zones: &'a [Zone],
    map: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl<'a> Shelves<'a> {
    pub fn among(zones: &'a [Zone]) -> Self {
        let shelves = zones
            .iter()
            .enumerate()
            .filter(|(_, zone)| is_drawn_shelf(zone));
        let outlines =
            shelves.map(|(place, zone)| GeomWithData::new(around(zone, 0.0).into(), place));
        let map = RTree::bulk_load(outlines.collect());
        Self { zones, map }
    }

    /// Those that are nearer to `zone` than half the shortest side of either, the nearest first.
    pub fn beside(&self, zone: &Zone) -> impl Iterator<Item = &'a Zone> + use<'a> {
        let (zones, mut beside) = (self.zones, Vec::new());
        if is_drawn_shelf(zone) {
            let near = self
                .map
                .locate_in_envelope_intersecting(around(zone, reach(zone)));
            beside.extend(near.map(|outline| (gap(zone, &zones[outline.data]), outline.data)));
        }
        beside.retain(|&(gap, place)| {
            gap < reach(zone).min(reach(&zones[place])) && zone.id != zones[place].id
        });
        beside.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        beside
            .into_iter()
            .take(NEAREST)
            .map(|(_, place)| &zones[place])
    }
}

fn is_drawn_shelf(zone: &Zone) -> bool {
    zone.kind == ZoneKind::Shelf && reach(zone) > 0.0
}

fn reach(zone: &Zone) -> f64 {
    zone.w.min(zone.h) / 2.0
}

fn around(zone: &Zone, margin: f64) -> AABB<[f64; 2]> {
    let far = [zone.x + zone.w + margin, zone.y + zone.h + margin];
    AABB::from_corners([zone.x - margin, zone.y - margin], far)
}

fn gap(a: &Zone, b: &Zone) -> f64 {
    let across = (a.x - b.x - b.w).max(b.x - a.x - a.w).max(0.0);
    let down = (a.y - b.y - b.h).max(b.y - a.y - a.h).max(0.0);
    across + down
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each zone is a square, given by its kind, `x`, `y` and side. `beside` are the places of
    /// those next to the first.
    #[track_caller]
    fn check(zones: &[(&str, f64, f64, f64)], beside: &[&str]) {
        let zone = |(id, (kind, x, y, side)): (usize, &(&str, f64, f64, f64))| json!({"id": id.to_string(), "kind": kind, "x": x, "y": y, "w": side, "h": side});
        let zones: Vec<_> = zones.iter().enumerate().map(zone).collect();
        let zones: Vec<Zone> = serde_json::from_value(zones.into()).unwrap();
        let found = Shelves::among(&zones)
            .beside(&zones[0])
            .map(|zone| zone.id.as_str());
        assert_eq!(found.collect::<Vec<_>>(), beside);
    }

    #[test]
    fn an_aisle_parts_shelves_and_a_door_is_none() {
        check(
            &[
                ("shelf", 2.0, 0.0, 2.0),
                ("shelf", 4.5, 0.0, 2.0),
                ("shelf", 2.0, 4.0, 2.0),
                ("entry", 0.0, 0.0, 2.0),
            ],
            &["1"],
        );
    }

    #[test]
    fn shelves_on_every_side_are_found_among_many_and_the_nearest_is_first() {
        let mut zones = vec![
            ("shelf", 0.0, 0.0, 2.0),
            ("shelf", -2.9, 0.0, 2.0),
            ("shelf", 0.0, -2.5, 2.0),
            ("shelf", 0.0, 2.7, 2.0),
            ("shelf", 2.3, 0.0, 0.5),
        ];
        zones.extend((2..100).map(|n| ("shelf", f64::from(n) * 2.0, 0.0, 2.0)));
        check(&zones, &["2", "3", "1"]);
    }

    #[test]
    fn shelves_that_are_not_drawn_have_none_beside_them() {
        check(&[("shelf", 0.0, 0.0, 0.0); 2], &[]);
    }

    #[test]
    fn a_stack_of_shelves_has_only_a_few() {
        check(&[("shelf", 0.0, 0.0, 1.0); 9], &["1", "2", "3"]);
    }
}
