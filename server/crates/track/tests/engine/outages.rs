//! A shelf's reader goes down, which looks to the engine as if all its goods fell silent.

use model::item::Presence;
use serde_json::json;
use track::{Entry, Reads, Subject};

use crate::depot::{Depot, epc};

const STOCK: std::ops::Range<u32> = 100..120;

fn stocked(for_s: i64) -> Depot {
    let mut depot = Depot::with_rule(json!({"kind": "missing", "for_s": for_s}));
    depot.put(STOCK, "warm").put(200..220, "cold").wait(101);
    depot
}

#[test]
fn only_what_is_not_heard_once_the_reader_is_back_is_missing() {
    let mut depot = stocked(20);
    depot.hide(STOCK).wait(199);
    assert_eq!(depot.episodes(), []);
    assert_eq!(depot.state(100).presence, Presence::Present);

    depot.put(STOCK.skip(1), "warm").wait(60);
    let [alert] = depot.alerts()[..] else {
        panic!("{:?}", depot.alerts());
    };
    assert_eq!(alert.subject, Subject::Tag(epc(100)));
    let (raised_s, _) = depot.episodes()[0];
    assert!((318..=321).contains(&raised_s), "{raised_s}");
}

#[test]
fn goods_are_missing_if_their_reader_says_that_it_hears_nothing() {
    let mut depot = stocked(20);
    depot.hide(STOCK);
    for _ in 0..10 {
        depot.wait(5).apply(&Entry::Reads(Reads {
            readers: vec!["warm".into()],
            reads: Vec::new(),
        }));
    }
    assert_eq!(depot.episodes(), [(120, None); 20]);
}

#[test]
fn goods_that_vanish_from_a_belt_are_presumed_where_nothing_listens() {
    let mut depot = stocked(30);
    let likeliest = |depot: &Depot| depot.engine.tag(&epc(1)).unwrap().zones[0].clone();
    depot.hide(STOCK).wait(10).put([1], "belt").wait(5);
    depot.hide([1]).wait(90);
    let (zone, chance) = likeliest(&depot);
    assert_eq!((&*zone, depot.zone(1).as_deref()), ("warm", Some("belt")));
    assert!((0.5..0.95).contains(&chance), "{chance}");
    assert!(depot.state(1).zone_confidence < 0.2);
    assert_eq!(depot.episodes(), []);

    depot.put(STOCK, "warm").wait(30);
    assert_eq!(&*likeliest(&depot).0, "belt");
    assert_eq!(depot.episodes().len(), 1);
}
