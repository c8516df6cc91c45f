//! Where each zone is drawn. The drawing is always the same width in its own units, so that text
//! can be sized for the screen whatever the size of the floor.

use model::site::Zone;

const WIDTH: f64 = 1000.0;
const TALLEST_PLAN: f64 = 640.0;
const MARGIN: f64 = 14.0;

/// Zones with no size go in rows below the plan, under a caption.
const LOOSE_A_ROW: usize = 6;
const LOOSE_HEIGHT: f64 = 92.0;
const CAPTION_HEIGHT: f64 = 40.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Floor {
    /// In reading order.
    pub tiles: Vec<Tile>,
    /// Where the caption over the loose zones goes, if it is needed to tell them from the plan.
    pub caption: Option<(f64, f64)>,
    height: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub zone: Zone,
    pub area: Area,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

impl Area {
    /// In metres. Nothing for a zone with no size.
    pub fn of(zone: &Zone) -> Option<Self> {
        let Zone { x, y, w, h, .. } = *zone;
        (w > 0.0 && h > 0.0).then_some(Self { x, y, w, h })
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            w: (self.x + self.w).max(other.x + other.w) - x,
            h: (self.y + self.h).max(other.y + other.h) - y,
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let both = self.union(other);
        both.w < self.w + other.w && both.h < self.h + other.h
    }
}

impl Floor {
    pub fn new(zones: &[Zone]) -> Self {
        let inner = WIDTH - 2.0 * MARGIN;
        let (mut tiles, mut bottom) = (Vec::new(), 0.0);
        if let Some(plan) = zones.iter().filter_map(Area::of).reduce(Area::union) {
            let scale = (inner / plan.w).min(TALLEST_PLAN / plan.h);
            let left = (WIDTH - plan.w * scale) / 2.0;
            tiles.extend(zones.iter().filter_map(|zone| {
                let metres = Area::of(zone)?;
                let area = Area {
                    x: left + (metres.x - plan.x) * scale,
                    y: MARGIN + (metres.y - plan.y) * scale,
                    w: metres.w * scale,
                    h: metres.h * scale,
                };
                let zone = zone.clone();
                Some(Tile { zone, area })
            }));
            // So a zone is drawn over one that surrounds it, and its marks over the zone above.
            tiles.sort_by(|Tile { area: a, .. }, Tile { area: b, .. }| {
                (a.y.total_cmp(&b.y))
                    .then(a.x.total_cmp(&b.x))
                    .then((b.w * b.h).total_cmp(&(a.w * a.h)))
            });
            bottom = MARGIN + plan.h * scale;
        }

        let needs_caption = (1..zones.len()).contains(&tiles.len());
        let caption = needs_caption.then_some((MARGIN, bottom + CAPTION_HEIGHT));
        let top = caption.map_or(bottom, |(_, y)| y + MARGIN / 2.0) + MARGIN;
        let step = (inner + MARGIN) / LOOSE_A_ROW as f64;
        let loose = zones.iter().filter(|zone| Area::of(zone).is_none());
        for (place, zone) in loose.cloned().enumerate() {
            let area = Area {
                x: MARGIN + step * (place % LOOSE_A_ROW) as f64,
                y: top + (LOOSE_HEIGHT + MARGIN) * (place / LOOSE_A_ROW) as f64,
                w: step - MARGIN,
                h: LOOSE_HEIGHT,
            };
            bottom = area.y + area.h;
            tiles.push(Tile { zone, area });
        }
        Self {
            tiles,
            caption,
            height: bottom + MARGIN,
        }
    }

    pub fn view_box(&self) -> String {
        format!("0 0 {WIDTH} {:.0}", self.height)
    }
}

/// The size, up to `size`, at which `text` fits in `width`. The server cannot measure text, so this
/// goes by a typical letter, and a full square for each of a script such as Chinese.
pub fn fitted(text: &str, size: f64, width: f64) -> f64 {
    let advance = |letter| if letter < '\u{2E80}' { 0.6 } else { 1.0 };
    size.min(width / text.chars().map(advance).sum::<f64>().max(1.0))
}

#[cfg(test)]
mod tests {
    use model::site::ZoneKind;

    use super::*;

    #[track_caller]
    fn check_all_are_drawn_apart(sizes: &[[f64; 4]]) {
        let zone = |&[x, y, w, h]: &[f64; 4]| Zone {
            id: "zone".into(),
            kind: ZoneKind::Shelf,
            x,
            y,
            w,
            h,
        };
        let floor = Floor::new(&sizes.iter().map(zone).collect::<Vec<_>>());
        assert_eq!(floor.tiles.len(), sizes.len());
        for (place, Tile { area, .. }) in floor.tiles.iter().enumerate() {
            assert!(area.x >= 0.0 && area.w > 0.0 && area.x + area.w <= WIDTH);
            assert!(area.y >= 0.0 && area.h > 0.0 && area.y + area.h <= floor.height);
            let overlaps = |other: &Tile| other.area.overlaps(*area);
            assert!(!floor.tiles[..place].iter().any(overlaps), "{floor:?}");
        }
    }

    #[test]
    fn every_zone_is_drawn_whatever_its_geometry() {
        check_all_are_drawn_apart(&[[0.0; 4]; 20]);
        check_all_are_drawn_apart(&[[-50.0, 900.0, 4.0, 300.0], [0.0; 4], [9.0, 9.0, 5.0, 0.0]]);
        check_all_are_drawn_apart(&[[0.0, 0.0, 4.0, 3.0], [5_000.0, 0.0, 4.0, 3.0]]);
    }
}
