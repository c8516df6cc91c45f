//! One trouble at a time, of the kinds that a test cannot give a real disk without privileges.

use std::time::Duration;

use fastrand::Rng;
use library::Library;
use model::storage::{GroupState, MemberFault, MemberState};

use crate::{
    admin,
    ledger::Ledger,
    machine::Machine,
    server::{self, Server},
    world::Trouble,
};

const HOUR: Duration = Duration::from_secs(3600);
const FAULTS: [(Trouble, MemberFault); 4] = [
    (Trouble::Unmounted, MemberFault::Unmounted),
    (Trouble::ReadOnly, MemberFault::ReadOnly),
    (Trouble::Full, MemberFault::Full),
    (Trouble::Hung, MemberFault::Hung),
];

/// A group of two, on disks 1 and 2, with families in it.
struct Pair {
    machine: Machine,
    library: Library,
    ledger: Ledger,
    rng: Rng,
}

impl Pair {
    fn run<F: Future<Output = ()> + Send>(test: impl FnOnce(Self) -> F + Send + 'static) {
        let mut rng = Rng::with_seed(1);
        let machine = Machine::new(rng.fork());
        let members = [(); 2].map(|()| machine.world().new_drive());
        let lived = Server::new(&machine).live(|catalog| async move {
            let mut pair = Self {
                library: server::open(&machine, catalog, &members).await.unwrap(),
                ledger: Ledger::default(),
                machine,
                rng,
            };
            pair.upload().await.unwrap();
            test(pair).await;
        });
        lived.unwrap();
    }

    async fn upload(&mut self) -> Result<u64, library::Error> {
        self.ledger.upload(&self.library, self.rng.fork()).await
    }

    /// Lets time pass, and then runs the duties that watch over members.
    async fn wait(&self, time: Duration) {
        self.machine.clock.sleep(time).await;
        self.library.store().check().await.unwrap();
        self.library.store().resync().await.unwrap();
    }

    async fn group(&self) -> model::storage::GroupStatus {
        admin::look(&self.machine, &self.library)
            .await
            .groups
            .remove(0)
    }
}

#[test]
fn a_troubled_member_is_down_with_the_cause_and_later_catches_up() {
    for (trouble, fault) in FAULTS {
        Pair::run(async move |mut pair| {
            pair.machine.world().afflict(1, trouble, HOUR);
            pair.upload().await.unwrap();
            pair.ledger.verify(&pair.library).await;
            pair.wait(HOUR / 10).await;
            let group = pair.group().await;
            let member = &group.members[0];
            assert_eq!(group.state, GroupState::Degraded, "{group:#?}");
            assert_eq!(
                (member.state, member.fault),
                (MemberState::Down, Some(fault))
            );
            assert!(member.missing > 0 && member.objects > 0, "{member:#?}");
            assert_eq!(
                pair.machine.world().drives[1].mount_point.paths().count(),
                0
            );

            pair.wait(HOUR).await;
            assert_eq!(pair.group().await.state, GroupState::Healthy, "{trouble:?}");
            pair.machine.world().afflict(2, Trouble::Dead, HOUR);
            pair.ledger.verify(&pair.library).await;
        });
    }
}

#[test]
fn with_every_disk_full_or_read_only_uploads_are_refused_and_reads_go_on() {
    for (trouble, words) in [(Trouble::Full, "full"), (Trouble::ReadOnly, "read-only")] {
        Pair::run(async move |mut pair| {
            pair.machine.world().afflict(1, trouble, HOUR);
            pair.machine.world().afflict(2, trouble, HOUR);
            let refusal = pair.upload().await.unwrap_err();
            assert!(
                refusal.is_temporary() && refusal.to_string().contains(words),
                "{refusal}"
            );
            assert!(pair.ledger.verify(&pair.library).await > 0);

            pair.wait(HOUR).await;
            pair.upload().await.unwrap();
        });
    }
}

#[test]
fn a_hung_member_holds_up_neither_reads_nor_writes_for_long() {
    Pair::run(async |mut pair| {
        pair.machine.world().afflict(1, Trouble::Hung, HOUR);
        let began = pair.machine.clock.now();
        pair.ledger.verify(&pair.library).await;
        for _ in 0..10 {
            pair.upload().await.unwrap();
        }
        let taken = pair.machine.clock.now() - began;
        assert!(
            taken < Duration::from_secs(30),
            "{taken:?} of simulated time"
        );
    });
}
