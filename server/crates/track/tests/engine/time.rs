use serde_json::json;
use track::Engine;

use crate::depot::{Depot, MINUTE, START};

const YEAR_MS: i64 = 365 * 86_400_000;

#[test]
fn a_clock_that_is_years_out_is_flagged_and_moves_no_timer() {
    for error_ms in [5 * YEAR_MS, -5 * YEAR_MS, -START] {
        let mut depot = Depot::with_rule(json!({"kind": "dwell", "for_s": 600}));
        depot.put([1], "warm").wait(MINUTE);
        depot.read(2, "cold", depot.now() + error_ms);
        depot.wait(MINUTE);
        assert!((depot.engine.time_at(depot.now()) - depot.now()).abs() < 2_000);
        assert_eq!(depot.episodes(), [], "{error_ms}");
        assert_eq!(depot.zone(2).unwrap(), "cold");
        let flagged = depot
            .engine
            .readers()
            .into_iter()
            .filter(|reader| reader.clock_error_ms.is_some());
        assert_eq!(
            flagged.map(|reader| reader.name).collect::<Vec<_>>(),
            ["cold"]
        );
    }
}

#[test]
fn a_slow_clock_still_moves_tags_but_an_old_recording_does_not() {
    let mut depot = Depot::new();
    depot.put([1, 2], "warm").wait(MINUTE).hide([1]);
    depot.read(2, "cage", START - YEAR_MS);
    for _ in 0..10 {
        depot.read(1, "belt", depot.now() - 5 * YEAR_MS);
        depot.wait(1);
    }
    depot.wait(10);
    assert_eq!(
        [depot.zone(1).unwrap(), depot.zone(2).unwrap()],
        ["belt", "warm"]
    );
}

#[test]
fn a_late_read_counts_only_if_nothing_newer_is_known() {
    let mut depot = Depot::new();
    depot.put([1], "warm").wait(10 * MINUTE);
    depot.read(1, "cold", START + 60_000);
    depot.read(2, "cold", START + 60_000);
    depot.wait(MINUTE);
    assert_eq!(
        [depot.zone(1).unwrap(), depot.zone(2).unwrap()],
        ["warm", "cold"]
    );
}

#[test]
fn a_checkpoint_of_another_release_is_refused() {
    let mut checkpoint = Vec::new();
    Depot::new()
        .engine
        .write_checkpoint(&mut checkpoint)
        .unwrap();
    assert!(Engine::restore(&checkpoint).is_ok());
    assert!(Engine::restore(&checkpoint[..checkpoint.len() / 2]).is_err());
    checkpoint[0] += 1;
    assert!(Engine::restore(&checkpoint).is_err());
}
