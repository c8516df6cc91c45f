use std::ops::RangeInclusive;

use model::item::ItemKind;
use serde_json::json;
use track::Event;

use crate::depot::{Depot, MINUTE, epc};

/// The case with this number, and its items.
fn case(number: u32, items: u32) -> RangeInclusive<u32> {
    number..=number + items
}

/// Cases come in together and cross the belt in turn to one shelf. The belt misses some tags.
fn unload(depot: &mut Depot, cases: &[RangeInclusive<u32>], missed: &[u32]) {
    depot.list(cases.iter().map(|case| *case.start()), ItemKind::Case, "");
    depot
        .put(cases.iter().cloned().flatten(), "in")
        .wait(5)
        .hide(missed.iter().copied());
    for case in cases {
        let heard = case.clone().filter(|tag| !missed.contains(tag));
        depot.put(heard.clone(), "belt").wait(4).put(heard, "warm");
    }
    depot.put(missed.iter().copied(), "warm").wait(MINUTE);
}

#[track_caller]
fn check_packed(depot: &Depot, cases: &[RangeInclusive<u32>]) {
    for case in cases {
        for item in case.clone().skip(1) {
            assert_eq!(
                depot.state(item).container,
                Some(epc(*case.start())),
                "item {item}"
            );
        }
    }
}

#[test]
fn a_belt_tells_cases_apart_for_good() {
    let (mut depot, cases) = (Depot::new(), [case(10, 5), case(20, 5), case(30, 5)]);
    unload(&mut depot, &cases, &[]);
    depot.wait(10 * MINUTE);
    check_packed(&depot, &cases);
    let item = depot.engine.tag(&epc(21)).unwrap();
    assert!(item.state.container_confidence > 0.95);
    assert!(item.proven.is_some());
}

#[test]
fn cases_that_were_never_apart_share_the_chance() {
    let mut depot = Depot::new();
    depot.list([10, 20], ItemKind::Case, "");
    depot.put([10, 20, 1], "warm").wait(MINUTE);
    assert!((0.4..0.6).contains(&depot.state(1).container_confidence));
}

#[test]
fn a_case_that_the_belt_missed_is_known_by_its_convoy() {
    let (mut depot, cases) = (Depot::new(), [case(10, 5), case(20, 5), case(30, 5)]);
    unload(&mut depot, &cases, &[20]);
    check_packed(&depot, &cases);
}

#[test]
fn an_item_that_the_belt_missed_goes_to_the_case_that_is_one_short() {
    let mut depot = Depot::new();
    let load = |first: u32| [0, 10, 20].map(|number| case(first + number, 5));
    for first in [100, 200, 300, 400] {
        unload(&mut depot, &load(first), &[]);
    }
    for (first, missed) in [(500, 501), (600, 611), (700, 721)] {
        unload(&mut depot, &load(first), &[missed]);
        check_packed(&depot, &load(first));
    }
}

#[test]
fn an_unheard_item_goes_where_its_case_goes() {
    let mut depot = Depot::new();
    unload(&mut depot, &[case(10, 5), case(20, 5)], &[]);
    depot.put(case(10, 5), "cold").hide([13]).wait(30);
    assert_eq!(
        [depot.zone(13).unwrap(), depot.zone(23).unwrap()],
        ["cold", "warm"]
    );
}

#[test]
fn a_change_of_case_is_told_once() {
    let mut depot = Depot::new();
    unload(&mut depot, &[case(10, 5), case(20, 5)], &[]);
    depot
        .put(case(20, 5), "cold")
        .wait(2 * MINUTE)
        .put([13], "cold")
        .wait(3 * MINUTE);
    let changes = depot.events.iter().filter_map(|event| match event {
        Event::Repacked { epc, container, .. } => Some((epc.clone(), container.clone())),
        _ => None,
    });
    assert_eq!(changes.collect::<Vec<_>>(), [(epc(13), Some(epc(20)))]);
}

#[test]
fn cases_are_on_the_pallet_that_they_travel_with() {
    let mut depot = Depot::new();
    depot.list([1, 2], ItemKind::Pallet, "");
    depot.list([10, 11, 20, 21], ItemKind::Case, "");
    depot
        .put([1, 10, 11], "in")
        .wait(6)
        .put([1, 10, 11], "warm")
        .wait(10);
    depot
        .put([2, 20, 21], "in")
        .wait(6)
        .put([2, 20, 21], "warm")
        .wait(MINUTE);
    assert_eq!(
        [10, 11, 20, 21].map(|case| depot.state(case).container),
        [1, 1, 2, 2].map(|pallet| Some(epc(pallet)))
    );
}

#[test]
fn stock_that_was_on_its_shelf_first_is_given_no_case_until_it_moves() {
    let mut depot = Depot::new();
    let cases: Vec<_> = (1..=20).map(|number| case(10 * number, 3)).collect();
    depot.list(cases.iter().map(|case| *case.start()), ItemKind::Case, "");
    depot
        .put(cases.iter().cloned().flatten(), "warm")
        .wait(2 * MINUTE);
    let item = depot.state(11);
    assert_eq!(item.container, None);
    assert!(item.container_confidence < 0.1, "{item:?}");

    for case in &cases {
        let zone = if *case.start() <= 20 { "cold" } else { "out" };
        depot.put(case.clone(), zone).wait(8);
        depot.hide(case.clone().filter(|_| zone == "out")).wait(60);
    }
    check_packed(&depot, &cases[..2]);
    let is_change = |event: &&Event| matches!(event, Event::Repacked { .. });
    assert_eq!(depot.events.iter().find(is_change), None);
}

#[test]
fn a_crowd_of_protecting_cases_protects() {
    for (class, alerts) in [("freezer", 0), ("carton", 1)] {
        let mut depot = Depot::with_rule(json!({
            "kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0,
            "for_s": 60, "unless_in": "freezer",
        }));
        depot.list(10..30, ItemKind::Case, class);
        depot.list([1], ItemKind::Item, "frozen");
        depot.measure("warm", 20.0);
        depot.put((10..30).chain([1]), "warm").wait(3 * MINUTE);
        assert_eq!(depot.alerts().len(), alerts, "{class}");
    }
}

#[test]
fn a_case_that_leaves_a_crowd_of_pallets_is_on_the_one_that_goes_with_it() {
    let mut depot = Depot::new();
    depot.list(10..30, ItemKind::Pallet, "");
    depot.list([1], ItemKind::Case, "");
    depot.put((10..30).chain([1]), "warm").wait(2 * MINUTE);
    for zone in ["in", "cold", "cage"] {
        depot.put([1, 17], zone).wait(30);
    }
    assert_eq!(depot.state(1).container, Some(epc(17)));
}
