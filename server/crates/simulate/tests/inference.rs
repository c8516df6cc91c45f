//! The engine, on a simulated warehouse.

use simulate::{Plan, Warehouse, accuracy};
use track::{Engine, Entry};

fn rough(seed: u64) -> Plan {
    Plan {
        seed,
        rough: true,
        read_rate: 0.6,
        stored_s: 300,
        ..Plan::default()
    }
}

#[test]
fn it_is_several_times_as_accurate_as_the_last_read() {
    for seed in [1, 2] {
        let run = accuracy(rough(seed), 900);
        assert!(
            run.engine.zone < 0.02 && 10.0 * run.engine.zone < run.last_read.zone,
            "{run:?}"
        );
        assert!(
            run.engine.case < 0.05 && 3.0 * run.engine.case < run.last_read.case,
            "{run:?}"
        );
    }
}

#[test]
fn an_engine_restored_again_and_again_gives_the_events_of_an_unbroken_one() {
    let mut warehouse = Warehouse::new(Plan {
        incidents_from_s: Some(120),
        ..rough(3)
    });
    let (mut unbroken, mut restored) = (Engine::default(), Engine::default());
    let mut entries = vec![Entry::Site(warehouse.site())];
    entries.extend(warehouse.rules().into_iter().map(Entry::Rule));
    let mut events = 0;
    for second in 0..600 {
        entries.extend(warehouse.step().entries());
        for entry in entries.drain(..) {
            let expected = unbroken.apply(warehouse.time(), &entry);
            assert_eq!(restored.apply(warehouse.time(), &entry), expected);
            events += expected.len();
        }
        if second % 37 == 0 {
            let mut checkpoint = Vec::new();
            restored.write_checkpoint(&mut checkpoint).unwrap();
            restored = Engine::restore(&checkpoint).unwrap();
        }
    }
    assert!(events > 1_000);
    assert!(restored.tags().eq(unbroken.tags()));
}
