//! Draining, removing and replacing, none of which may take a last good copy.

use model::storage::{
    GroupState,
    MemberState::{Active, Draining},
};
use store::Registry;

use super::fixture::*;

#[tokio::test]
async fn a_drain_finds_rot_on_the_member_that_stays() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..4);
    store.keep(&all[..3]).await;
    store.damage("a", &all[..2]);
    let b = store.id("b").await;
    check_refused(store.remove_member("main", b, true).await, "Drain it");

    store.drain_member("main", b, true).await.unwrap();
    check_refused(store.remove_member("main", b, true).await, "Drain it");
    let last = store.drain_member("main", store.id("a").await, true).await;
    check_refused(last, "last member");
    store.keep(&all[3..]).await;
    assert_eq!(store.health("b").await, (Draining, 3, 1));

    store.resync().await.unwrap();
    assert!(store.member("b").await.removable);
    store.remove_member("main", b, false).await.unwrap();
    assert_eq!((store.copies("a", &all), store.copies("b", &all)), (4, 3));
}

#[tokio::test]
async fn a_drain_waits_for_every_member_that_stays_and_can_be_called_off() {
    let store = Fixture::new(&["a", "b", "c"]).await;
    store.keep(&objects(0..1)).await;
    let c = store.id("c").await;
    store.drain_member("main", c, true).await.unwrap();
    store.keep(&objects(1..2)).await;
    store.unmount("a");
    store.resync().await.unwrap();
    assert!(!store.member("c").await.removable);

    store.drain_member("main", c, false).await.unwrap();
    store.resync().await.unwrap();
    assert_eq!(store.health("c").await, (Active, 2, 0));
}

#[tokio::test]
async fn the_last_member_that_works_is_not_drained() {
    let store = Fixture::new(&["a", "b"]).await;
    let b = store.id("b").await;
    store.unmount("a");
    check_refused(store.drain_member("main", b, true).await, "No other member");
}

#[tokio::test]
async fn a_drained_member_stays_while_it_has_the_only_copy() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..1);
    store.keep(&all).await;
    let b = store.id("b").await;
    store.drain_member("main", b, true).await.unwrap();
    store.resync().await.unwrap();
    store.damage("a", &all);
    store.check_readable(&all).await;
    check_refused(store.remove_member("main", b, true).await, "last copy of 1");

    // Even if a passing error has put its good copy on record as missing.
    let keys = [all[0].key.clone()];
    store.catalog.note_missing(b, &keys).await.unwrap();
    check_refused(store.remove_member("main", b, true).await, "last copy of 1");
}

#[tokio::test]
async fn a_dead_member_may_have_the_last_copy_of_what_is_on_record_as_lost() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..1);
    store.keep(&all).await;
    let (a, b) = (store.id("a").await, store.id("b").await);
    for member in [a, b] {
        let keys = [all[0].key.clone()];
        store.catalog.note_missing(member, &keys).await.unwrap();
    }
    store.unmount("b");
    let refused = store.remove_member("main", b, false).await;
    check_refused(refused, "last copy of 1");
}

#[tokio::test]
async fn a_dead_member_with_the_only_copy_goes_only_if_the_loss_is_accepted() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..3);
    store.keep(&all[..2]).await;
    store.unmount("a");
    store.keep(&all[2..]).await;
    store.mount("a");
    store.unmount("b");
    let b = store.id("b").await;
    check_refused(
        store.remove_member("main", b, false).await,
        "last copy of 1",
    );
    let replaced = store
        .replace_member("main", b, &store.url("b"), false)
        .await;
    check_refused(replaced, "last copy of 1");
    assert!(!store.path("b/member.json").exists());
    assert_eq!(store.group("main").await.unreachable, 1);

    store.remove_member("main", b, true).await.unwrap();
    assert_eq!(store.lost(10).await.unwrap(), [all[2].key.clone()]);
    store.check_readable(&all[..2]).await;
}

#[tokio::test]
async fn a_dead_disk_is_replaced_in_its_place() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..3);
    store.keep(&all).await;
    let (b, url) = (store.id("b").await, store.url("b"));
    let alive = store.replace_member("main", b, &url, false).await;
    check_refused(alive, "can still be read");

    store.unmount("b");
    store.check().await.unwrap();
    check_refused(store.add_member("main", &url).await, "replace it");
    let new = store.replace_member("main", b, &url, false).await.unwrap();
    assert_ne!(new, b);
    store.resync().await.unwrap();
    assert_eq!(store.health("b").await, (Active, 3, 0));
    assert_eq!(store.copies("b", &all), 3);
}

#[tokio::test]
async fn a_drained_group_is_removed_and_reads_follow_its_objects() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..5);
    store.keep(&all).await;
    store.damage("a", &all[..2]);
    let other_node = store.second_node().await;
    check_refused(store.drain_group("main", true).await, "Add another group");
    store.found("second", &["c", "d"]).await.unwrap();
    check_refused(store.remove_group("main", true).await, "Drain the group");

    store.drain_group("main", true).await.unwrap();
    check_refused(store.remove_group("main", true).await, "last copy of 5");
    store.resync().await.unwrap();
    assert_eq!(store.group("main").await.state, GroupState::Drained);
    store.remove_group("main", false).await.unwrap();
    assert_eq!((store.copies("c", &all), store.copies("d", &all)), (5, 5));

    store.unmount("a");
    store.unmount("b");
    store.check_readable(&all).await;
    let read = other_node.get("main", &all[0].key).await;
    assert_eq!(read.unwrap(), all[0].bytes);
}

#[tokio::test]
async fn an_object_with_no_good_copy_outlives_its_group_as_lost() {
    let store = Fixture::new(&["a"]).await;
    let all = objects(0..2);
    store.keep(&all).await;
    store.damage("a", &all[..1]);
    store.found("second", &["b"]).await.unwrap();
    store.drain_group("main", true).await.unwrap();
    store.resync().await.unwrap();
    check_refused(store.remove_group("main", false).await, "last copy of 1");

    store.remove_group("main", true).await.unwrap();
    assert_eq!(store.group("second").await.lost, 1);
    let lacking = [store.id("b").await];
    store
        .assure("second", all[0].clone(), &lacking)
        .await
        .unwrap();
    store.check_readable(&all).await;
}

#[tokio::test]
async fn the_last_copy_stays_even_if_it_is_damaged() {
    let store = Fixture::new(&["a"]).await;
    let all = objects(0..2);
    store.keep(&all).await;
    store.damage("a", &all[..1]);
    let a = store.id("a").await;
    store.add("b").await;
    store.drain_member("main", a, true).await.unwrap();
    store.resync().await.unwrap();
    assert_eq!(store.health("b").await, (Active, 1, 1));
    check_refused(store.remove_member("main", a, false).await, "damaged copy");
    store.remove_member("main", a, true).await.unwrap();
}
