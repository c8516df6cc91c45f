//! The index, while a pack has no good copy.

use std::fs;

use library::index::Index;

use crate::{fixture::*, showing::*};

async fn open_index(library: &Fixture) -> Index {
    let index = Index::open(library.library.clone(), library.path("segments"), 1 << 20);
    index.await.unwrap()
}

#[tokio::test]
async fn a_lost_pack_costs_only_its_families_until_it_returns() {
    for restarts in [false, true] {
        let library = Fixture::varied().await;
        let whole = library.shown().await.indexed;
        let pack = |member| files_in(&library.member(member).join("v1/packs")).remove(5);
        let good = fs::read(pack("a")).unwrap();
        rot(&pack("a"));
        rot(&pack("b"));
        let mut index = open_index(&library).await;
        index.maintain().await.unwrap();
        assert_eq!(indexed(&index).await, whole[..3]);
        assert!(index.is_partial());

        fs::write(pack("b"), good).unwrap();
        library.store().start_scrub().await.unwrap();
        library.store().scrub().await.unwrap();
        if restarts {
            index = open_index(&library).await;
        }
        index.maintain().await.unwrap();
        assert_eq!(indexed(&index).await, whole);
        assert!(!index.is_partial());
    }
}

#[tokio::test]
async fn a_pack_that_is_only_out_of_reach_is_not_passed_over() {
    let library = Fixture::varied().await;
    let index = open_index(&library).await;
    let (members, away) = (library.path("data/members"), library.path("away"));
    fs::rename(&members, &away).unwrap();
    assert!(index.snapshot().await.is_err());
    fs::rename(&away, &members).unwrap();
    assert_eq!(indexed(&index).await.len(), 5);
}
