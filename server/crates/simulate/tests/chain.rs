//! Warehouses that ship to each other, and the engine across them.

use std::collections::HashSet;

use model::site::ZoneKind;
use simulate::{Chain, Experiment, Plan};
use track::Policy;

#[test]
fn a_customer_gets_its_suppliers_goods_and_no_others() {
    let north = Plan {
        ships_to: vec!["south".to_owned()],
        stored_s: 60,
        items_a_case: 2,
        ..Plan::default()
    };
    let south = Plan {
        site: "south".to_owned(),
        has_belt: false,
        ships_to: Vec::new(),
        ..north.clone()
    };
    let mut chain = Chain::new(&[north, south], 0);
    let south = chain.sites()[1].site();
    south.check().unwrap();
    assert!(south.zones.iter().all(|zone| zone.kind != ZoneKind::Belt));

    let (mut made, mut received) = (HashSet::new(), 0);
    for _ in 0..600 {
        let [at_north, at_south] = chain.step().try_into().unwrap();
        made.extend(at_north.arrived.into_iter().map(|tag| tag.epc));
        for tag in at_south.arrived {
            assert!(made.remove(&tag.epc));
            assert!(chain.sites()[0].stock().all(|there| there.epc != tag.epc));
            received += 1;
        }
        for reader in at_south.reads.readers {
            assert!(
                south
                    .antennas
                    .iter()
                    .any(|antenna| antenna.reader == reader)
            );
        }
    }
    assert!(received > 50, "{received}");
}

#[test]
fn weights_that_follow_the_goods_save_most_errors() {
    let experiment = Experiment {
        seed: 4,
        read_rate: 0.8,
        repack_every_s: 120,
        stored_s: 200,
        seconds: 1200,
    };
    let recording = experiment.record();
    let [none, cr] = [Policy::None, Policy::CriticalRegion].map(|policy| recording.replay(policy));
    assert!(5.0 * cr.wrong_case < none.wrong_case, "{cr:?}, {none:?}");
}
