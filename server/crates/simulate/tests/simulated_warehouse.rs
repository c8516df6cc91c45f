use std::collections::{BTreeMap, HashSet};

use model::item::ItemKind;
use simulate::{Plan, ROUND_OF_INCIDENTS_S, Tag, Warehouse};
use track::{Engine, Entry, Event};

fn small() -> Plan {
    Plan {
        items_a_case: 4,
        stored_s: 900,
        ..Plan::default()
    }
}

#[test]
fn a_seed_gives_the_same_warehouse_whether_or_not_it_is_read() {
    let plan = Plan {
        halls: 2,
        rough: true,
        incidents_from_s: Some(200),
        ..small()
    };
    let [mut read, mut again, mut skipped] = [(); 3].map(|()| Warehouse::new(plan.clone()));
    for _ in 0..400 {
        assert_eq!(read.step(), again.step());
    }
    skipped.skip(400);
    assert!(read.stock().eq(skipped.stock()));
}

#[test]
fn every_tag_of_every_site_is_new_and_has_a_uri() {
    let mut uris = HashSet::new();
    for site in ["north", "south"] {
        let mut warehouse = Warehouse::new(Plan {
            site: site.to_owned(),
            halls: 3,
            ..small()
        });
        warehouse.site().check().unwrap();
        for tag in (0..120).flat_map(|_| warehouse.step().arrived) {
            let uri = tag.epc.uri().unwrap();
            assert_eq!(uri.contains("sscc"), tag.kind == ItemKind::Pallet);
            assert!(uris.insert(uri));
        }
    }
    assert!(uris.len() > 300);
}

#[test]
fn stock_stays_level_even_when_pallets_come_faster_than_the_belt() {
    for (pallet_every_s, pallets) in [(45, 20), (1, 45)] {
        let mut warehouse = Warehouse::new(Plan {
            pallet_every_s,
            ..small()
        });
        for _ in 0..10 {
            warehouse.skip(5_000);
            let (tags, expected) = (warehouse.stock().count(), pallets * 4 * 5);
            assert!(
                (expected * 3 / 4..expected * 3 / 2).contains(&tags),
                "{tags}"
            );
        }
    }
}

#[test]
fn readers_miss_tags_and_hear_their_neighbours() {
    let mut warehouse = Warehouse::new(Plan {
        read_rate: 0.6,
        shelf_period_s: 1,
        ..small()
    });
    warehouse.skip(1_000);
    let antennas = warehouse.site().antennas;
    let (mut chances, mut own, mut others) = (0, 0, 0);
    for _ in 0..20 {
        let reads = warehouse.step().reads;
        let zones: BTreeMap<_, _> = warehouse.stock().map(|tag| (tag.epc, tag.zone)).collect();
        chances += zones.len();
        for read in &reads.reads {
            let place = (&reads.readers[usize::from(read.reader)], read.port);
            let antenna = antennas
                .iter()
                .find(|antenna| (&antenna.reader, antenna.port) == place)
                .unwrap();
            *if *zones[&read.epc] == antenna.zone {
                &mut own
            } else {
                &mut others
            } += 1;
        }
    }
    assert!(
        (57..=63).contains(&(own * 100 / chances)),
        "{own} of {chances}"
    );
    assert!((own / 5..own).contains(&others), "{others}");
}

/// The rule of each alert that the engine raises, in order.
fn alerts(plan: Plan, seconds: u32) -> Vec<String> {
    let (mut warehouse, mut engine, mut raised) =
        (Warehouse::new(plan), Engine::default(), Vec::new());
    engine.apply(warehouse.time(), &Entry::Site(warehouse.site()));
    for rule in warehouse.rules() {
        rule.check().unwrap();
        engine.apply(warehouse.time(), &Entry::Rule(rule));
    }
    for _ in 0..seconds {
        let second = warehouse.step();
        let listed = second.arrived.iter().map(Tag::listed).collect();
        for entry in [
            Entry::Items(listed),
            Entry::Measurements(second.measurements),
            Entry::Reads(second.reads),
        ] {
            for event in engine.apply(warehouse.time(), &entry) {
                if let Event::Raised(alert) = event {
                    raised.push(alert.rule);
                }
            }
        }
    }
    raised
}

#[test]
fn only_incidents_break_the_rules_and_each_breaks_its_own() {
    const FIRST_S: u32 = 700;
    assert_eq!(alerts(small(), 1_500), [""; 0]);
    let raised = alerts(
        Plan {
            incidents_from_s: Some(FIRST_S),
            ..small()
        },
        FIRST_S + 2 * ROUND_OF_INCIDENTS_S,
    );
    for rule in Warehouse::new(small()).rules() {
        let count = raised.iter().filter(|id| **id == rule.id).count();
        assert!((1..=2).contains(&count), "{}: {raised:?}", rule.id);
    }
}
