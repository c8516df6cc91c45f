//! Shelves in a row, whose antennas miss tags and hear those of the next shelf.

use model::item::ItemKind;
use serde_json::json;
use track::Entry;

use crate::depot::{Depot, epc};

/// Each has a reader of its name.
const SHELVES: [&str; 5] = ["a", "b", "c", "d", "e"];
const PERIOD_S: i64 = 5;

/// A case's items take the numbers after its own.
const ITEMS: u32 = 15;

struct Row {
    depot: Depot,
    rng: fastrand::Rng,
    /// The chance that a scan hears a tag on the next shelf.
    overlap: f32,
    /// Every other item is heard this share as often.
    weak_gain: f32,
    /// Each case, and the place of its shelf.
    cases: Vec<(u32, usize)>,
    down: &'static [&'static str],
}

impl Row {
    fn new(seed: u64, overlap: f32) -> Self {
        let zone = |(place, id)| json!({"id": id, "kind": "shelf", "x": 2 * place, "w": 2, "h": 1});
        let zones: Vec<_> = (0..).zip(SHELVES).map(zone).collect();
        let antennas =
            SHELVES.map(|id| json!({"reader": id, "port": 1, "zone": id, "period_s": PERIOD_S}));
        let site = json!({"id": "depot", "zones": zones, "antennas": antennas});
        let mut depot = Depot::new();
        depot.engine = track::Engine::default();
        depot.apply(&Entry::Site(serde_json::from_value(site).unwrap()));
        Self {
            depot,
            rng: fastrand::Rng::with_seed(seed),
            overlap,
            weak_gain: 1.0,
            cases: Vec::new(),
            down: &[],
        }
    }

    fn shelve(&mut self, case: u32, shelf: &str) -> &mut Self {
        self.depot.list([case], ItemKind::Case, "");
        let place = SHELVES.iter().position(|&other| other == shelf).unwrap();
        self.cases.push((case, place));
        self
    }

    fn scan(&mut self, times: u32) -> &mut Self {
        for _ in 0..times {
            for (case, place) in self.cases.clone() {
                (case..=case + ITEMS).for_each(|tag| self.hear(tag, place));
            }
            self.depot.wait(PERIOD_S);
        }
        self
    }

    fn hear(&mut self, tag: u32, place: usize) {
        let gain = if tag % 2 == 1 { self.weak_gain } else { 1.0 };
        for (other, shelf) in SHELVES.into_iter().enumerate() {
            let (rate, dbm) = match other.abs_diff(place) {
                0 => (0.8, -55.0),
                1 => (self.overlap, -59.0),
                _ => continue,
            };
            let noise_db = 12.0 * (self.rng.f32() - self.rng.f32());
            if self.rng.f32() < gain * rate && !self.down.contains(&shelf) {
                let now = self.depot.now();
                self.depot.read_at_strength(tag, shelf, now, dbm + noise_db);
            }
        }
    }

    fn likeliest(&self, tag: u32) -> String {
        let zones = self.depot.engine.tag(&epc(tag)).unwrap().zones;
        zones[0].0.to_string()
    }

    fn read_rate(&self, shelf: &str) -> f32 {
        let readers = self.depot.engine.readers();
        let reader = readers.iter().find(|reader| reader.name == shelf).unwrap();
        reader.antennas[0].read_rate.unwrap()
    }
}

fn check(overlap: f32, test: impl Fn(&mut Row)) {
    (0..5).for_each(|seed| test(&mut Row::new(seed, overlap)));
}

#[test]
fn a_shelf_that_was_never_heard_from_gets_the_goods_that_only_its_neighbour_hears() {
    check(0.4, |row| {
        row.down = &["e"];
        row.shelve(100, "b")
            .shelve(200, "c")
            .shelve(300, "d")
            .scan(60);
        row.shelve(400, "e").scan(12);
        assert_eq!([row.likeliest(300), row.likeliest(400)], ["d", "e"]);
    });
}

#[test]
fn where_shelves_do_not_hear_each_other_a_weak_tag_is_where_it_is_heard() {
    check(0.0, |row| {
        row.shelve(100, "b").scan(30);
        for _ in 0..10 {
            row.depot.read_at_strength(1, "b", row.depot.now(), -65.0);
            row.scan(3);
        }
        assert_eq!(row.likeliest(1), "b");
    });
}

#[test]
fn an_empty_shelf_does_not_learn_its_rate_from_the_weak_items_of_cases_beside_it() {
    check(0.4, |row| {
        row.weak_gain = 0.4;
        for case in (100..900).step_by(100) {
            row.shelve(case, "b").scan(15).cases.clear();
        }
        let rate = row.read_rate("c");
        assert!(rate > 0.5, "{rate}");
    });
}

#[test]
fn no_read_rate_is_learnt_beside_a_reader_that_is_down() {
    check(0.4, |row| {
        row.shelve(100, "a").shelve(300, "d").scan(30);
        row.down = &["a"];
        let before = row.scan(4).read_rate("b");
        row.shelve(200, "a").scan(30);
        assert_eq!(row.read_rate("b"), before);
        assert_eq!([row.likeliest(100), row.likeliest(200)], ["a", "a"]);
    });
}

#[test]
fn a_stray_read_of_a_case_without_its_items_does_not_take_it_from_a_dark_shelf() {
    check(0.4, |row| {
        row.shelve(100, "a").shelve(200, "d").scan(60);
        row.down = &["a", "b"];
        row.scan(20);
        row.depot.read_at_strength(100, "d", row.depot.now(), -59.0);
        row.scan(5);
        assert_eq!([row.likeliest(100), row.likeliest(101)], ["a", "a"]);
    });
}
