//! What is kept of tags that have gone.

use model::item::ItemKind;
use serde_json::json;
use track::Entry;

use crate::depot::{Depot, epc};

fn skip(depot: &mut Depot, seconds: i64) {
    for _ in 0..4 {
        depot.seconds += seconds;
        depot.apply(&Entry::Tick);
    }
}

#[test]
fn tags_that_pass_through_leave_only_a_mark() {
    let mut depot = Depot::with_rule(json!({"kind": "dwell", "for_s": 5}));
    let mut sizes = Vec::new();
    for round in 0..12 {
        let tags = round * 50..(round + 1) * 50;
        for zone in ["in", "belt", "warm", "out"] {
            depot.put(tags.clone(), zone).wait(10);
        }
        skip(depot.hide(tags), 4_000);
        assert_eq!(depot.engine.epcs().count(), 0);
        let mut checkpoint = Vec::new();
        depot.engine.write_checkpoint(&mut checkpoint).unwrap();
        sizes.push(checkpoint.len());
    }
    assert!(sizes[11] - sizes[1] < 10 * 50 * 10, "{sizes:?}");
}

#[test]
fn a_tag_that_was_heard_once_is_forgotten_once_it_has_long_been_missed() {
    let mut depot = Depot::new();
    depot.read(1, "warm", depot.now());
    depot.put([2], "warm").wait(300);
    assert_eq!(depot.zone(1).as_deref(), Some("warm"));
    skip(&mut depot, 31 * 86_400);
    assert_eq!(depot.engine.tag_state(&epc(1)), None);
}

#[test]
fn a_tag_whose_antenna_is_unassigned_before_it_is_weighed_is_not_listed() {
    let mut depot = Depot::new();
    depot.read(1, "warm", depot.now());
    let site = json!({"id": "depot", "zones": [{"id": "warm", "kind": "shelf"}]});
    depot.apply(&Entry::Site(serde_json::from_value(site).unwrap()));
    depot.wait(30);
    assert_eq!(depot.engine.epcs().count(), 0);
    assert!(depot.engine.zones().iter().all(|zone| zone.present == 0));
}

#[test]
fn a_forgotten_tag_comes_back_as_it_was_last_listed() {
    let mut depot = Depot::new();
    depot.list([1, 2], ItemKind::Case, "freezer");
    depot.put([1, 2, 3], "out").wait(5);
    skip(depot.hide([1, 2, 3]), 4_000);
    depot.list([2], ItemKind::Item, "");
    depot.list([3], ItemKind::Pallet, "");
    depot.put([1, 2, 3], "in").wait(10);
    assert_eq!(
        [1, 2, 3].map(|tag| depot.state(tag).kind),
        [ItemKind::Case, ItemKind::Item, ItemKind::Pallet]
    );
}
