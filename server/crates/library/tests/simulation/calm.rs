//! A seed's second part. The faults end, storage must heal by itself, and then one member of each
//! group must be enough to bring everything back.

use std::{path::Path, sync::Arc, time::Duration};

use catalog::{Catalog, Recovery};
use fastrand::Rng;
use library::Library;
use model::storage::{MemberState, MemberStatus, StorageStatus};
use store::{Key, Store};

use crate::{
    admin,
    ledger::Ledger,
    machine::Machine,
    server::{self, DATA, Server},
    storm::clean_up,
    tally::Event,
    world::{Trouble, locate},
};

#[derive(Clone)]
pub struct Calm {
    machine: Machine,
    ledger: Arc<Ledger>,
}

impl Calm {
    pub fn run(machine: &Machine, server: &Server, ledger: &Arc<Ledger>, mut rng: Rng) {
        let calm = Self {
            machine: machine.clone(),
            ledger: ledger.clone(),
        };
        machine.world().calm();
        machine.world().lose_power();
        let healed = server.live(|catalog| calm.clone().heal(catalog, rng.bool()));

        let one_of = |members: &[MemberStatus]| {
            let whole: Vec<_> = members.iter().filter(|m| is_whole(m)).collect();
            Some(rng.choice(whole)?.url.clone())
        };
        let groups = healed.unwrap().groups;
        let members: Vec<_> = groups
            .iter()
            .map(|group| &group.members[..])
            .filter_map(one_of)
            .collect();
        // While nothing is stored, an admin may remove the last disk that is only away.
        if members.is_empty() {
            return assert!(groups.iter().all(|group| group.objects == 0));
        }
        machine.world().lose_power();
        Server::new(machine)
            .live(|catalog| calm.recover(catalog, members))
            .unwrap();
    }

    /// Reading first shows that nothing needs a repair to be read. Reading last leaves the scrub
    /// to find the rot.
    async fn heal(self, catalog: Catalog, reads_first: bool) -> StorageStatus {
        let library = server::open(&self.machine, catalog, &[]).await.unwrap();
        let store = library.store();
        if reads_first {
            self.verify(&library, Event::Revision).await;
        }
        store.resync().await.unwrap();
        store.start_scrub().await.unwrap();
        store.scrub().await.unwrap();
        store.resync().await.unwrap();
        clean_up(&library, Duration::ZERO).await.unwrap();
        if !reads_first {
            self.verify(&library, Event::Revision).await;
        }

        let status = admin::look(&self.machine, &library).await;
        self.check_copies(&library, &status).await;
        status
    }

    /// Every member that lives and stays has every object of its group on disk, and says so.
    async fn check_copies(&self, library: &Library, status: &StorageStatus) {
        let moved = sqlx::query_scalar("SELECT value FROM counters WHERE name = 'moves'");
        let moved: i64 = moved.fetch_one(library.catalog().pool()).await.unwrap();
        self.machine.world().tally.add(Event::Move, moved as u64);
        let objects = sqlx::query_as("SELECT group_name, object_key, state FROM objects");
        let objects: Vec<(String, String, String)> =
            objects.fetch_all(library.catalog().pool()).await.unwrap();
        let world = &mut *self.machine.world();
        for (_, key, state) in &objects {
            assert_eq!(state, "live", "clean-up has left {key}");
            world
                .tally
                .add(Event::Bundle, key.starts_with("v1/bundles").into());
        }
        for group in &status.groups {
            assert_eq!((group.lost, group.unreachable), (0, 0), "lost: {group:#?}");
            for member in &group.members {
                let drive = locate(&member.url).0;
                if member.draining || world.trouble(drive) == Some(Trouble::Dead) {
                    continue;
                }
                assert!(is_whole(member), "not healed: {group:#?}");
                for (_, key, _) in objects.iter().filter(|object| object.0 == group.name) {
                    let key: Key = key.parse().unwrap();
                    assert!(
                        world.drives[drive].holds(&key),
                        "not healed: disk {drive} lacks {key}"
                    );
                }
            }
        }
    }

    async fn recover(self, catalog: Catalog, members: Vec<String>) {
        self.machine
            .world()
            .tell(format_args!("recovery from {members:?}"));
        catalog.begin_recovery().await.unwrap();
        let (host, registry) = (Arc::new(self.machine.clone()), Arc::new(catalog.clone()));
        let store = Store::adopt(host, registry, Path::new(DATA), &members)
            .await
            .unwrap();
        let mut recovery = Recovery::survey(catalog.clone(), store.clone())
            .await
            .unwrap();
        library::recover(&mut recovery).await.unwrap();
        let report = recovery.finish().await.unwrap();
        self.machine.world().tell(format_args!("{report:#?}"));
        self.verify(&Library::new(catalog, store), Event::Recovered)
            .await;
        assert_eq!(report.losses, [""; 0], "a false alarm");
    }

    async fn verify(&self, library: &Library, event: Event) {
        let revisions = self.ledger.verify(library).await;
        self.machine.world().tally.add(event, revisions);
    }
}

fn is_whole(member: &MemberStatus) -> bool {
    member.state != MemberState::Down && member.missing == 0 && !member.draining
}
