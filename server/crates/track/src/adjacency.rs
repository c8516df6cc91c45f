//! Which shelves stand side by side on a site's floor map.

use model::site::{Site, Zone, ZoneKind};

/// Of each shelf. Levels may be drawn over one another, and a belief tells few zones apart.
const NEAREST: usize = 3;

/// The shelves that are nearer to `zone` than half the shortest side of either, the nearest first.
/// One that is not drawn has none.
pub fn shelves_beside<'a>(zone: &Zone, site: &'a Site) -> impl Iterator<Item = &'a Zone> {
    let is_beside = |other: &&Zone| {
        let shortest = zone.w.min(zone.h).min(other.w).min(other.h);
        [zone.kind, other.kind] == [ZoneKind::Shelf; 2]
            && gap(zone, other) < shortest / 2.0
            && zone.id != other.id
    };
    let mut beside: Vec<_> = site.zones.iter().filter(is_beside).collect();
    beside.sort_by(|a, b| gap(zone, a).total_cmp(&gap(zone, b)));
    beside.into_iter().take(NEAREST)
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
        let site: Site =
            serde_json::from_value(json!({"id": "a", "zones": zones, "antennas": []})).unwrap();
        let found = shelves_beside(&site.zones[0], &site).map(|zone| zone.id.as_str());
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
    fn shelves_that_are_not_drawn_have_none_beside_them() {
        check(&[("shelf", 0.0, 0.0, 0.0); 2], &[]);
    }

    #[test]
    fn a_stack_of_shelves_has_only_a_few() {
        check(&[("shelf", 0.0, 0.0, 1.0); 9], &["1", "2", "3"]);
    }
}
