use model::item::ItemKind;
use serde_json::json;
use track::{Entry, Subject};

use crate::depot::{Depot, MINUTE, epc};

const HOUR: i64 = 60 * MINUTE;

fn exposure(for_s: i64, cumulative: bool) -> Depot {
    let rule = json!({"kind": "exposure", "metric": "Temperature", "above": 5, "for_s": for_s, "cumulative": cumulative});
    let mut depot = Depot::with_rule(rule);
    depot.measure("cold", -18.0);
    depot.measure("warm", 20.0);
    depot
}

/// The cold shelf is hot for so long, and then cold for so long.
fn excursion(depot: &mut Depot, hot_s: i64, cold_s: i64) {
    depot.measure("cold", 12.0);
    depot.wait(hot_s).measure("cold", -18.0);
    depot.wait(cold_s);
}

#[test]
fn a_timer_fires_from_the_clock_with_no_further_message() {
    let mut depot = exposure(10 * MINUTE, false);
    depot.put([1], "warm").wait(20).hide([1]).wait(9 * MINUTE);
    assert_eq!(depot.episodes(), []);
    depot.wait(MINUTE);
    assert_eq!(depot.episodes(), [(10 * MINUTE, None)]);
}

#[test]
fn an_excursion_through_midnight_and_many_uploads_is_one_alert() {
    let mut depot = exposure(10 * MINUTE, false);
    depot.put([1], "warm");
    for minute in 0..120 {
        depot
            .wait(MINUTE)
            .measure("warm", 20.0 + f64::from(minute % 3));
    }
    assert_eq!(depot.episodes(), [(10 * MINUTE, None)]);
}

#[test]
fn cumulative_time_leaves_out_the_gap_between_excursions() {
    let mut depot = exposure(2 * HOUR, true);
    depot.put([1], "cold").wait(MINUTE);
    excursion(&mut depot, HOUR, 3 * HOUR);
    excursion(&mut depot, HOUR / 2, MINUTE);
    let progress = &depot.engine.tag(&epc(1)).unwrap().rules[0];
    assert_eq!(
        (progress.elapsed_ms, progress.running),
        (90 * MINUTE * 1000, false)
    );
    assert_eq!(depot.episodes(), []);

    let third = depot.seconds;
    excursion(&mut depot, HOUR, MINUTE);
    assert_eq!(depot.episodes(), [(third + HOUR / 2, None)]);
}

#[test]
fn the_excursion_after_a_cleared_alert_is_a_new_alert() {
    let mut depot = exposure(100, false);
    depot.put([1], "cold").wait(100);
    excursion(&mut depot, 200, 100);
    excursion(&mut depot, 90, 10);
    excursion(&mut depot, 200, 100);
    assert_eq!(depot.episodes(), [(200, Some(300)), (600, Some(700))]);
    assert_ne!(depot.alerts()[0].id, depot.alerts()[1].id);
}

#[test]
fn only_its_own_case_protects_an_item() {
    let rule = json!({"kind": "exposure", "class": "Frozen", "unless_in": "freezer", "metric": "temperature", "above": 0, "for_s": 100});
    let mut depot = Depot::with_rule(rule);
    depot.measure("warm", 20.0);
    depot.list([10], ItemKind::Case, "freezer");
    depot.list([20], ItemKind::Case, "");
    depot.list([11, 21], ItemKind::Item, "frozen");
    depot.put(10..=12, "belt").wait(5).put(10..=12, "warm");
    depot
        .put(20..=22, "belt")
        .wait(5)
        .put(20..=22, "warm")
        .wait(200);
    let subjects: Vec<_> = depot
        .alerts()
        .iter()
        .map(|alert| alert.subject.clone())
        .collect();
    assert_eq!(subjects, [Subject::Tag(epc(21))]);
}

#[test]
fn a_rule_or_an_item_list_that_comes_last_takes_in_the_excursion_under_way() {
    let rule = json!({"id": "rule", "kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": 60});
    for rule_is_last in [true, false] {
        let mut depot = Depot::new();
        let complete = |depot: &mut Depot, with_rule| match with_rule {
            true => depot.apply(&Entry::Rule(serde_json::from_value(rule.clone()).unwrap())),
            false => depot.list([1], ItemKind::Item, "frozen"),
        };
        complete(&mut depot, !rule_is_last);
        for value in [-5.0, 20.0, 21.0, 22.0, 21.0] {
            depot.measure("cold", value);
            depot.put([1], "cold").wait(30);
        }
        complete(&mut depot, rule_is_last);
        assert_eq!(depot.wait(5).episodes(), [(90, None)]);
    }
}

#[test]
fn dwelling_is_timed_by_the_stay() {
    let mut depot = Depot::with_rule(json!({"kind": "dwell", "zone": "in", "for_s": 60}));
    depot
        .put([1, 2], "in")
        .wait(50)
        .put([2], "warm")
        .wait(50)
        .put([1], "warm")
        .wait(100);
    assert_eq!(depot.episodes(), [(60, Some(100))]);
}

#[test]
fn a_forbidden_zone_alerts_for_as_long_as_the_tag_is_there() {
    let mut depot = Depot::with_rule(json!({"kind": "forbidden", "zone": "cage"}));
    depot
        .put([1], "in")
        .wait(10)
        .put([1], "cage")
        .wait(50)
        .put([1], "belt")
        .wait(30);
    assert_eq!(depot.episodes(), [(10, Some(60))]);
}

#[test]
fn a_tag_is_missing_until_it_is_heard_again_but_not_once_it_has_left() {
    let mut depot = Depot::with_rule(json!({"kind": "missing", "for_s": 20}));
    depot
        .put([1], "warm")
        .put([2], "out")
        .wait(21)
        .hide([1, 2])
        .wait(179);
    depot.put([1], "warm").wait(30);
    assert_eq!(depot.episodes(), [(40, Some(200))]);
}

#[test]
fn leaving_without_passing_a_zone() {
    let mut depot = Depot::with_rule(json!({"kind": "skipped", "zone": "belt"}));
    depot.put([1, 2], "in").wait(10).put([1], "belt").wait(10);
    depot.put([1, 2], "out").wait(10).hide([1, 2]).wait(100);
    let subjects: Vec<_> = depot
        .alerts()
        .iter()
        .map(|alert| alert.subject.clone())
        .collect();
    assert_eq!(subjects, [Subject::Tag(epc(2))]);
}

#[test]
fn an_item_parted_from_its_case() {
    let mut depot = Depot::with_rule(json!({"kind": "parted"}));
    depot.list([10], ItemKind::Case, "");
    depot
        .put(10..=15, "belt")
        .wait(5)
        .put(10..=15, "warm")
        .wait(95);
    assert_eq!(depot.episodes(), []);
    depot.put([13], "cold").wait(100);
    let subjects: Vec<_> = depot
        .alerts()
        .iter()
        .map(|alert| alert.subject.clone())
        .collect();
    assert_eq!(subjects, [Subject::Tag(epc(13))]);
    assert!((95..=100).contains(&depot.episodes()[0].0));
}

#[test]
fn a_silent_reader_alerts_until_it_reports() {
    let mut depot = Depot::with_rule(json!({"kind": "silent_reader", "for_s": 30}));
    for (tag, zone) in (1..).zip(["in", "belt", "warm", "cold", "cage", "out"]) {
        depot.put([tag], zone);
    }
    depot.wait(20).hide([1]).wait(60).put([1], "in").wait(20);
    let subjects: Vec<_> = depot
        .alerts()
        .iter()
        .map(|alert| alert.subject.clone())
        .collect();
    assert_eq!(subjects, [Subject::Reader("in".into())]);
    assert_eq!(depot.episodes(), [(49, Some(80))]);
}

#[test]
fn a_silent_sensor_alerts_until_it_reports() {
    let mut depot = Depot::with_rule(json!({"kind": "silent_sensor", "for_s": 30}));
    depot.measure("cold", -18.0);
    depot.wait(50).measure("cold", -18.0);
    depot.wait(20);
    assert_eq!(depot.episodes(), [(30, Some(50))]);
}

#[test]
fn removing_a_rule_clears_its_alerts() {
    let mut depot = Depot::with_rule(json!({"kind": "dwell", "for_s": 10}));
    depot
        .put([1], "in")
        .wait(30)
        .apply(&Entry::RemoveRule("rule".into()));
    depot.wait(30);
    assert!(matches!(depot.episodes()[..], [(10, Some(29 | 30))]));
}

#[test]
fn a_few_scans_on_the_next_shelf_do_not_set_back_an_exposure() {
    for (cold_s, raised_s) in [(20, 500), (100, 700)] {
        let rule = json!({"kind": "exposure", "class": "frozen", "metric": "temperature", "above": 0, "for_s": 300});
        let mut depot = Depot::with_rule(rule);
        depot.list([1], ItemKind::Item, "frozen");
        depot.measure("warm", 20.0);
        // Stock that the cold shelf's antenna hears faintly shows that the two are neighbours.
        depot.put(100..120, "warm");
        for scan in 0..40 {
            for tag in (100..120).filter(|tag| (tag + scan) % 3 == 0) {
                depot.read_at_strength(tag, "cold", depot.now(), -67.0);
            }
            depot.wait(5);
        }
        depot
            .put([1], "warm")
            .wait(100)
            .put([1], "cold")
            .wait(cold_s);
        depot.put([1], "warm").wait(330);
        let [(raised, None)] = depot.episodes()[..] else {
            panic!("{:?}", depot.episodes());
        };
        assert!((raised_s..raised_s + 20).contains(&raised), "{raised}");
    }
}

#[test]
fn a_case_that_reaches_the_cold_between_two_scans_is_not_blamed_for_the_wait() {
    let rule = json!({"kind": "exposure", "metric": "temperature", "above": 0, "for_s": 33});
    let mut depot = Depot::with_rule(rule);
    depot.list([10], ItemKind::Case, "");
    depot.measure("in", 20.0);
    depot
        .put(10..14, "in")
        .wait(31)
        .put(10..14, "cold")
        .wait(60);
    assert_eq!(depot.episodes(), []);
}
