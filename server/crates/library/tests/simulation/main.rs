//! The real library, catalog and store, on a simulated machine whose disks fail in every way that
//! they can. No write that was answered may be lost or misread.
//!
//! `TALLYARD_SEEDS` is how many seeds to run, and `TALLYARD_FIRST_SEED` the first of them.

mod admin;
mod calm;
mod clock;
mod disk;
mod ledger;
mod machine;
mod server;
mod storm;
mod tally;
mod troubles;
mod world;

use std::{
    cell::Cell,
    env,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    time::Instant,
};

use fastrand::Rng;

use crate::{calm::Calm, machine::Machine, server::Server, storm::Storm, tally::Tally};

/// Enough for every kind of event to happen.
const QUICK_SEEDS: u64 = 60;

thread_local! {
    /// A task's panic counts even if nothing waits for the task, or a crash comes first.
    static HAS_PANICKED: Cell<bool> = const { Cell::new(false) };
}

#[test]
fn no_answered_write_is_lost_or_misread() {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("TALLYARD_FIRST_SEED", 0);
    let seeds = first..first + setting("TALLYARD_SEEDS", QUICK_SEEDS);
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        HAS_PANICKED.set(true);
        report(panic);
    }));

    let (began, mut tally) = (Instant::now(), Tally::default());
    for seed in seeds.clone() {
        let mut rng = Rng::with_seed(seed);
        let machine = Machine::new(rng.fork());
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let (server, ledger) = (Server::new(&machine), Arc::default());
            Storm::run(&machine, &server, &ledger, rng.fork());
            Calm::run(&machine, &server, &ledger, rng.fork());
        }));
        let passed = outcome.is_ok() && !HAS_PANICKED.get();
        let mut world = machine.world();
        if !passed || seeds.end - seeds.start == 1 {
            println!("{}", world.story.join("\n"));
        }
        assert!(
            passed,
            "Seed {seed} failed. Replay it with TALLYARD_FIRST_SEED={seed} TALLYARD_SEEDS=1."
        );
        tally.absorb(std::mem::take(&mut world.tally));
    }
    println!(
        "Seeds {seeds:?} passed in {:.1?}:\n{tally}",
        began.elapsed()
    );
    if seeds.end - seeds.start >= QUICK_SEEDS {
        assert_eq!(tally.never_happened(), [""; 0]);
    }
}
