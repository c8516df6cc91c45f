//! Quorums, the choice of a group, and writes that meet a change of members.

use std::{io::ErrorKind, time::Duration};

use model::storage::{
    GroupSettings, GroupState,
    MemberState::{Active, Syncing},
};
use store::Error;

use super::{fixture::*, machine::Trouble};

#[tokio::test]
async fn the_default_quorum_is_half_rounded_up() {
    let store = Fixture::new(&["a"]).await;
    for (member, quorum) in [("b", 1), ("c", 2), ("d", 2), ("e", 3)] {
        store.add(member).await;
        assert_eq!(store.group("main").await.quorum, quorum);
    }
}

#[tokio::test]
async fn a_quorum_that_the_admin_sets_is_kept_to() {
    let store = Fixture::new(&["a", "b"]).await;
    let quorum = |quorum| GroupSettings {
        quorum: Some(quorum),
        capacity_bytes: None,
    };
    for wrong in [0, 3] {
        check_refused(store.set_group("main", quorum(wrong)).await, "from 1 to 2");
    }
    store.set_group("main", quorum(2)).await.unwrap();
    let drain = store.drain_member("main", store.id("a").await, true).await;
    check_refused(drain, "lower the quorum");

    store.unmount("b");
    check_refused(store.put(&[&objects(0..1)]).await, "may not be mounted");
    assert_eq!(store.group("main").await.state, GroupState::NoQuorum);
    store.set_group("main", quorum(1)).await.unwrap();
    store.keep(&objects(1..2)).await;
    assert_eq!(store.group("main").await.state, GroupState::Degraded);
}

#[tokio::test]
async fn groups_take_writes_in_turn_and_every_node_learns_of_a_new_one() {
    let store = Fixture::new(&["a"]).await;
    let other_node = store.second_node().await;
    store.keep(&objects(0..1)).await;
    store.found("second", &["b"]).await.unwrap();
    for (number, group) in (1..).zip(["second", "main", "second"]) {
        assert_eq!(store.keep(&objects(number..number + 1)).await, group);
    }
    store.drain_group("main", true).await.unwrap();
    let placement = other_node.put(&[&objects(9..10)]).await.unwrap();
    assert_eq!(placement.group, "second");
}

#[tokio::test]
async fn a_group_takes_no_more_than_its_capacity() {
    let store = Fixture::new(&["a"]).await;
    let settings = GroupSettings {
        quorum: None,
        capacity_bytes: Some(300),
    };
    store.set_group("main", settings).await.unwrap();
    store.keep(&objects(0..2)).await;
    let refused = store.put(&[&objects(2..4)]).await;
    assert!(matches!(refused, Err(Error::NoRoom)), "{refused:?}");
    store.keep(&objects(4..5)).await;
    assert_eq!(store.group("main").await.state, GroupState::Full);

    store.found("second", &["b"]).await.unwrap();
    for number in 5..7 {
        assert_eq!(store.keep(&objects(number..number + 1)).await, "second");
    }
}

#[tokio::test]
async fn a_write_that_fails_in_one_group_goes_to_another_and_is_deleted_from_both() {
    let store = Fixture::new(&["a", "b", "c"]).await;
    store.found("second", &["d"]).await.unwrap();
    for member in ["b", "c"] {
        let trouble = Trouble::Refuses(ErrorKind::Other);
        store.machine.trouble(&store.path(member), trouble);
    }
    let written = objects(0..1);
    assert_eq!(store.put(&[&written]).await.unwrap().group, "second");
    until(async || store.copies("a", &written) == 1).await;

    let keys = [written[0].key.clone()];
    assert!(store.catalog.void(&keys).await.unwrap());
    store.delete(&keys).await.unwrap();
    assert_eq!(store.copies("a", &written) + store.copies("d", &written), 0);
}

#[tokio::test]
async fn a_member_added_during_a_write_is_given_it() {
    let store = Fixture::new(&["a", "b"]).await;
    let written = objects(0..2);
    let placement = store.put(&[&written]).await.unwrap();
    store.add("c").await;
    store.commit(&written, placement).await.unwrap();
    assert_eq!(store.health("c").await, (Syncing, 0, 2));
    store.resync().await.unwrap();
    assert_eq!(store.health("c").await, (Active, 2, 0));
    assert_eq!(store.copies("c", &written), 2);
}

#[tokio::test]
async fn a_write_whose_holders_were_removed_cannot_commit() {
    let store = Fixture::new(&["a"]).await;
    let (first, second) = (objects(0..1), objects(1..2));
    let on_a = store.put(&[&first]).await.unwrap();
    let a = store.id("a").await;
    store.add("b").await;
    store.drain_member("main", a, true).await.unwrap();
    store.resync().await.unwrap();
    store.remove_member("main", a, false).await.unwrap();
    let refused = store.commit(&first, on_a).await;
    assert!(matches!(refused, Err(catalog::Error::Conflict)));

    let in_main = store.put(&[&second]).await.unwrap();
    store.found("second", &["c"]).await.unwrap();
    store.remove_group("main", false).await.unwrap();
    let refused = store.commit(&second, in_main).await;
    assert!(matches!(refused, Err(catalog::Error::Conflict)));
}

#[tokio::test]
async fn void_objects_leave_a_member_that_was_away_and_live_ones_stay() {
    let store = Fixture::new(&["a", "b"]).await;
    let (live, dead) = (objects(0..1), objects(1..2));
    store.keep(&live).await;
    store.put(&[&dead]).await.unwrap();
    store.unmount("b");
    let keys = [live[0].key.clone(), dead[0].key.clone()];
    store.catalog.void(&keys).await.unwrap();
    store.delete(&keys).await.unwrap();
    store.mount("b");
    assert_eq!((store.copies("a", &dead), store.copies("b", &dead)), (0, 1));

    // A write that was given up on lands after the first deletion.
    std::fs::write(store.path("a").join(dead[0].key.as_str()), &dead[0].bytes).unwrap();
    store.sweep(Duration::ZERO).await.unwrap();
    for member in ["a", "b"] {
        let copies = (store.copies(member, &live), store.copies(member, &dead));
        assert_eq!(copies, (1, 0), "{member}");
    }
}
