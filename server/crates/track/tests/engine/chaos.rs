//! Random moves, silences, edits and wrong clocks. A panic would recur at every replay of a log.

use std::collections::HashSet;

use fastrand::Rng;
use model::item::ItemKind;
use serde_json::json;
use track::{Entry, Event};

use crate::depot::{Depot, ZONES, epc};

const CASES: usize = 4;
const TAGS: usize = 17;

#[test]
fn nothing_panics_and_stays_and_alerts_keep_their_order() {
    for seed in 0..60 {
        let depot = run(&mut Rng::with_seed(seed));
        let (mut open, mut used) = (HashSet::new(), HashSet::new());
        for event in &depot.events {
            match event {
                Event::Raised(alert) => {
                    assert!(used.insert(alert.id), "seed {seed}: {alert:?}");
                    open.insert(alert.id);
                }
                Event::Cleared { id, .. } => assert!(open.remove(id), "seed {seed}: {id}"),
                Event::StayEnded(stay) => {
                    assert!(stay.left_at >= Some(stay.entered_at), "seed {seed}")
                }
                _ => {}
            }
        }
        for tag in depot.engine.tags() {
            let chances = [tag.zone_confidence, tag.container_confidence];
            assert!(
                chances.iter().all(|chance| (0.0..=1.0).contains(chance)),
                "seed {seed}"
            );
            assert!(depot.engine.tag(&tag.epc).is_some());
        }
    }
}

fn run(rng: &mut Rng) -> Depot {
    let mut depot = Depot::new();
    for rule in [
        json!({"id": "a", "kind": "missing", "for_s": 20}),
        json!({"id": "b", "kind": "dwell", "for_s": 30}),
        json!({"id": "c", "kind": "parted"}),
        json!({"id": "d", "kind": "skipped", "zone": "belt"}),
        json!({"id": "e", "kind": "exposure", "metric": "temperature", "above": 0, "for_s": 15, "cumulative": true, "unless_in": "freezer"}),
    ] {
        depot.apply(&Entry::Rule(serde_json::from_value(rule).unwrap()));
    }
    depot.list(0..CASES as u32, ItemKind::Case, "freezer");
    let (mut places, mut muted) = ([0; CASES], [false; TAGS]);
    let mut cases: [usize; TAGS] = std::array::from_fn(|tag| tag % CASES);
    for _ in 0..300 {
        let (tag, zone) = (rng.usize(..TAGS), ZONES[rng.usize(..ZONES.len())].0);
        match rng.u8(..60) {
            0..8 => {
                let place = &mut places[tag % CASES];
                *place = if *place < 2 {
                    *place + 1
                } else {
                    rng.usize(..=ZONES.len())
                };
            }
            8..11 => cases[tag.max(CASES)] = rng.usize(..CASES),
            11..14 => muted[tag] ^= true,
            14..20 => {
                let kind = [ItemKind::Item, ItemKind::Case, ItemKind::Pallet][rng.usize(..3)];
                depot.list([rng.u32(..7)], kind, "");
            }
            20..23 => depot.measure(zone, rng.f64() - 0.4),
            23..26 => {
                let error_ms =
                    [0, -10_000, 20_000, -900_000_000, -(1 << 46), 1 << 47][rng.usize(..6)];
                depot.read(tag as u32, zone, depot.now() + error_ms);
            }
            26 => depot.apply(&rewired_site(rng)),
            27 => {
                for _ in 0..3 {
                    depot.seconds += [100, 4_000, 31 * 86_400][rng.usize(..3)];
                    depot.apply(&Entry::Tick);
                }
            }
            _ => {}
        }
        for tag in 0..TAGS {
            match ZONES
                .get(places[cases[tag]])
                .filter(|_| !muted[tag] && rng.f32() < 0.8)
            {
                Some((zone, _)) => depot.put([tag as u32], zone),
                None => depot.hide([tag as u32]),
            };
        }
        depot.wait(1).engine.tag(&epc(tag as u32));
    }
    depot
}

/// Some zones are gone, and some readers are aimed elsewhere.
fn rewired_site(rng: &mut Rng) -> Entry {
    let kept: Vec<_> = ZONES.iter().filter(|_| rng.u8(..6) > 0).collect();
    let zones: Vec<_> = kept
        .iter()
        .map(|(id, kind)| json!({"id": id, "kind": kind}))
        .collect();
    let antenna = |&&(reader, _): &&(&str, _)| {
        let zone = if rng.u8(..6) > 0 {
            reader
        } else {
            kept[rng.usize(..kept.len())].0
        };
        json!({"reader": reader, "port": 1, "zone": zone})
    };
    let antennas: Vec<_> = kept.iter().map(antenna).collect();
    let site = json!({"id": "depot", "zones": zones, "antennas": antennas});
    Entry::Site(serde_json::from_value(site).unwrap())
}
