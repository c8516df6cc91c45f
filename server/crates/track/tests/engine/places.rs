use model::item::{ItemKind, Presence};
use track::Event;

use crate::depot::{Depot, MINUTE, START, seconds};

fn stays(depot: &Depot) -> Vec<(&str, i64, i64)> {
    let ended = depot.events.iter().filter_map(|event| match event {
        Event::StayEnded(stay) => Some((
            &*stay.zone,
            seconds(stay.entered_at),
            seconds(stay.left_at?),
        )),
        _ => None,
    });
    ended.collect()
}

#[test]
fn a_first_sighting_is_a_move_at_once() {
    let mut depot = Depot::new();
    depot.read(1, "warm", depot.now());
    assert!(
        matches!(&depot.events[..], [Event::Moved { from: None, to: Some(zone), .. }] if &**zone == "warm")
    );
}

#[test]
fn a_journey_is_stays_that_meet_and_ends_at_the_exit() {
    let mut depot = Depot::new();
    depot
        .put([1], "in")
        .wait(10)
        .put([1], "warm")
        .wait(90)
        .put([1], "out")
        .wait(5)
        .hide([1])
        .wait(MINUTE);
    assert_eq!(
        stays(&depot),
        [("in", 0, 10), ("warm", 10, 100), ("out", 100, 105)]
    );
    assert_eq!(
        (depot.state(1).presence, depot.zone(1)),
        (Presence::Left, None)
    );
}

#[test]
fn a_stray_read_ends_no_stay_and_the_next_is_not_even_shown() {
    let mut depot = Depot::new();
    depot.put([1], "warm").wait(102);
    depot.read(1, "out", depot.now());
    depot.wait(100);
    assert_eq!(
        (stays(&depot), depot.zone(1).unwrap()),
        (vec![], "warm".into())
    );
    depot.events.clear();
    depot.read(1, "in", depot.now());
    depot.wait(100);
    assert_eq!(depot.events, []);
}

#[test]
fn a_move_shows_on_its_first_read() {
    let mut depot = Depot::new();
    depot
        .put([1], "warm")
        .wait(102)
        .hide([1])
        .read(1, "cold", START + 102_000);
    for _ in 0..100 {
        assert_eq!(depot.zone(1).unwrap(), "cold");
        depot.wait(1);
    }
    assert_eq!(stays(&depot), [("warm", 0, 102)]);
}

#[test]
fn zones_passed_within_a_second_keep_their_order() {
    let mut depot = Depot::new();
    for (zone, time) in ["in", "belt", "cold", "warm"]
        .into_iter()
        .zip((START..).step_by(100))
    {
        depot.read(1, zone, time);
    }
    depot.wait(MINUTE);
    assert_eq!(
        stays(&depot),
        [("in", 0, 0), ("belt", 0, 0), ("cold", 0, 0)]
    );
    assert_eq!(depot.zone(1).unwrap(), "warm");
}

#[test]
fn a_scan_that_spans_two_seconds_has_one_read_rate() {
    let mut depot = Depot::new();
    for scan in 0..100 {
        for tag in (0..40).filter(|tag| (tag + scan) % 5 > 0) {
            let delay_ms = i64::from((tag * 7 + scan / 3) % 2) * 1000;
            depot.read(tag, "warm", depot.now() + delay_ms);
        }
        depot.wait(5);
    }
    let readers = depot.engine.readers();
    let warm = readers.iter().find(|reader| reader.name == "warm").unwrap();
    let rate = warm.antennas[0].read_rate.unwrap();
    assert!((0.75..0.85).contains(&rate), "{rate}");
}

#[test]
fn silence_counts_only_while_the_reader_works() {
    let mut depot = Depot::new();
    depot
        .put([1, 2], "warm")
        .put([3], "cold")
        .wait(MINUTE)
        .hide([1, 3])
        .wait(5 * MINUTE);
    assert_eq!(depot.state(1).presence, Presence::Unheard);
    assert_eq!(depot.zone(1).unwrap(), "warm");
    assert_eq!(depot.state(3).presence, Presence::Present);
}

#[test]
fn a_tag_that_left_is_forgotten_and_only_a_new_read_brings_it_back() {
    let mut depot = Depot::new();
    depot.list([1], ItemKind::Case, "");
    depot.put([1], "out").wait(5).hide([1]).wait(62 * MINUTE);
    assert!(
        matches!(depot.events.last(), Some(Event::Forgotten(state)) if seconds(state.last_seen) == 4)
    );
    depot.read(1, "out", START + 37);
    assert_eq!(depot.engine.epcs().count(), 0);
    depot.read(1, "in", depot.now());
    assert_eq!(depot.zone(1).unwrap(), "in");
    assert_eq!(depot.state(1).kind, ItemKind::Case);
}
