//! A seed's first part: requests, duties, an admin's steps and faults, all overlapping.

use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use catalog::Catalog;
use fastrand::Rng;
use library::{Error, Library, Upkeep};
use parking_lot::Mutex;
use tokio::task::JoinSet;

use crate::{
    admin,
    ledger::Ledger,
    machine::{Machine, any_while},
    server::{self, Server},
    tally::Event,
    world::{Odds, Trouble},
};

const ACTIONS: u32 = 60;
/// Longer than any seed takes in real time, which is what leases and the catalog's ages go by.
pub const FOR_EVER: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Upload,
    Toggle,
    Read,
    Check,
    Resync,
    Scrub,
    Merge,
    CleanUp,
    Admin,
    Rot,
    Afflict,
    Kill,
    Crash,
}

/// Each seed scales these by factors of its own, so that some have much of one thing and none of
/// another.
const WEIGHTS: [(Action, u32); 13] = [
    (Action::Upload, 12),
    (Action::Toggle, 2),
    (Action::Read, 4),
    (Action::Check, 2),
    (Action::Resync, 7),
    (Action::Scrub, 2),
    (Action::Merge, 3),
    (Action::CleanUp, 3),
    (Action::Admin, 8),
    (Action::Rot, 3),
    (Action::Afflict, 3),
    (Action::Kill, 1),
    (Action::Crash, 3),
];

pub struct Storm {
    machine: Machine,
    ledger: Arc<Ledger>,
    deck: Vec<Action>,
    actions_left: AtomicU32,
    /// Duties and the admin each do one thing at a time.
    running: Mutex<BTreeSet<Action>>,
}

impl Storm {
    pub fn run(machine: &Machine, server: &Server, ledger: &Arc<Ledger>, mut rng: Rng) {
        let cards = |(action, weight)| {
            let least = u32::from(action == Action::Upload);
            vec![action; (weight * rng.u32(least..4)) as usize]
        };
        let storm = Arc::new(Self {
            machine: machine.clone(),
            ledger: ledger.clone(),
            deck: WEIGHTS.map(cards).concat(),
            actions_left: AtomicU32::new(ACTIONS),
            running: Mutex::default(),
        });
        let members: Vec<_> = (0..rng.u8(1..=3).max(rng.u8(1..=2)))
            .map(|_| machine.world().new_drive())
            .collect();
        let odds = Odds {
            error: rng.choice([0.0, 0.002, 0.02]).unwrap(),
            delay: rng.choice([0.0, 0.01, 0.05]).unwrap(),
        };

        loop {
            let life = |catalog| {
                storm
                    .clone()
                    .live(catalog, members.clone(), odds, rng.fork())
            };
            if server.live(life).is_some() {
                return;
            }
            ledger.hang_up();
            storm.running.lock().clear();
            let mut world = machine.world();
            // The next life may end while it is still starting.
            world.steps_left = (rng.u8(..8) == 0).then(|| rng.u32(1..30));
            if rng.bool() {
                world.lose_power();
            } else {
                world.tell("the process is killed");
                world.tally.count(Event::Kill);
            }
        }
    }

    async fn live(
        self: Arc<Self>,
        catalog: Catalog,
        members: Vec<String>,
        odds: Odds,
        mut rng: Rng,
    ) {
        let opened = server::open(&self.machine, catalog, &members).await;
        let library = opened.expect("a server starts whatever has become of its members");
        admin::look(&self.machine, &library).await;
        self.machine.world().odds = odds;

        let mut tasks = JoinSet::new();
        while self.actions_left.load(Ordering::Relaxed) > 0 {
            self.actions_left.fetch_sub(1, Ordering::Relaxed);
            let action = *rng.choice(&self.deck).unwrap();
            let is_request = matches!(action, Action::Upload | Action::Toggle | Action::Read);
            if is_request || self.running.lock().insert(action) {
                tasks.spawn(self.clone().act(action, library.clone(), rng.fork()));
            }
            let pause = match rng.u8(..6) {
                0 => any_while(&mut rng),
                _ => Duration::from_micros(rng.u64(..30_000)),
            };
            self.machine.clock.sleep(pause).await;
        }
        tasks.join_all().await;
    }

    async fn act(self: Arc<Self>, action: Action, library: Library, rng: Rng) {
        self.machine.world().tell(format_args!("{action:?}"));
        if let Err(error) = self.attempt(action, &library, rng).await {
            // Only storage has faults, so nothing else may be blamed.
            assert!(
                matches!(error, Error::Storage(_) | Error::Contended),
                "{action:?}: {error}"
            );
            assert!(
                !matches!(error, Error::Storage(store::Error::Registry(_))),
                "{action:?}: {error}"
            );
            let mut world = self.machine.world();
            world.tell(format_args!("{action:?} fails: {error}"));
            world.tally.count(Event::Refused);
        }
        self.running.lock().remove(&action);
    }

    async fn attempt(&self, action: Action, library: &Library, mut rng: Rng) -> Result<(), Error> {
        let (ledger, store) = (&self.ledger, library.store());
        let count = |event, times| self.machine.world().tally.add(event, times);
        match action {
            Action::Upload => count(Event::Answered, ledger.upload(library, rng).await?),
            Action::Toggle => count(Event::Answered, ledger.toggle(library, rng).await?),
            Action::Read => count(Event::Read, ledger.read(library, rng).await?),
            Action::Check => store.check().await?,
            Action::Resync => store.resync().await?,
            Action::Scrub => {
                if rng.bool() {
                    store.start_scrub().await?;
                }
                store.scrub().await?;
            }
            Action::Merge => {
                let lease = library.catalog().lease("merge", "server", FOR_EVER).await?;
                library
                    .merge_packs(&lease.unwrap(), &upkeep(FOR_EVER))
                    .await?;
            }
            // With no patience, it takes every write under way for abandoned.
            Action::CleanUp => clean_up(library, FOR_EVER * rng.u32(..2)).await?,
            Action::Admin => admin::step(&self.machine, library, rng).await?,
            Action::Rot | Action::Afflict | Action::Kill | Action::Crash => {
                self.strike(action, rng)
            }
        }
        Ok(())
    }

    fn strike(&self, action: Action, mut rng: Rng) {
        let mut world = self.machine.world();
        let Some(drive) = world.any_member() else {
            return;
        };
        let troubles = [
            Trouble::Unmounted,
            Trouble::ReadOnly,
            Trouble::Full,
            Trouble::Hung,
        ];
        match action {
            Action::Rot => world.rot(drive),
            Action::Kill => world.kill(drive),
            Action::Afflict => {
                world.afflict(drive, rng.choice(troubles).unwrap(), any_while(&mut rng))
            }
            _ => _ = world.steps_left.get_or_insert(rng.u32(1..100)),
        }
    }
}

pub async fn clean_up(library: &Library, patience: Duration) -> Result<(), Error> {
    let lease = library
        .catalog()
        .lease("clean-up", "server", FOR_EVER)
        .await?;
    library.clean_up(&lease.unwrap(), &upkeep(patience)).await
}

fn upkeep(abandoned_after: Duration) -> Upkeep {
    Upkeep {
        abandoned_after,
        least_packs: 2,
        ..Upkeep::default()
    }
}
