//! Each fault marks its member with the cause, and the rest carry on.

use std::{fs, io::ErrorKind, time::Duration};

use model::storage::{
    MemberFault,
    MemberState::{Active, Down},
};
use store::Error;

use super::{fixture::*, machine::Trouble};

#[tokio::test]
async fn a_member_that_cannot_take_writes_says_why_and_later_catches_up() {
    let cases = [
        (Trouble::Free(50), MemberFault::Full),
        (Trouble::Refuses(ErrorKind::StorageFull), MemberFault::Full),
        (
            Trouble::Refuses(ErrorKind::ReadOnlyFilesystem),
            MemberFault::ReadOnly,
        ),
        (Trouble::Refuses(ErrorKind::Other), MemberFault::Failing),
    ];
    for (trouble, fault) in cases {
        let store = Fixture::new(&["a", "b"]).await;
        let all = objects(0..2);
        store.keep(&all[..1]).await;
        store.machine.trouble(&store.path("b"), trouble);
        store.keep(&all[1..]).await;
        store.resync().await.unwrap();
        assert_eq!(store.health("b").await, (Down, 1, 1));
        assert_eq!(store.member("b").await.fault, Some(fault));

        // What it has can still be read, and repairs the other.
        store.damage("a", &all[..1]);
        store.check_readable(&all).await;
        store.resync().await.unwrap();
        assert_eq!(store.copies("a", &all), 2);

        store.machine.cure();
        store.resync().await.unwrap();
        assert_eq!(store.health("b").await, (Active, 2, 0));
    }
}

#[tokio::test]
async fn a_write_too_large_for_the_disk_does_not_stop_smaller_ones() {
    let store = Fixture::new(&["a"]).await;
    store.machine.trouble(&store.path("a"), Trouble::Free(150));
    store.check().await.unwrap();
    let refused = store.put(&[&objects(0..2)]).await;
    assert!(matches!(refused, Err(Error::NoRoom)), "{refused:?}");
    store.keep(&objects(2..3)).await;
}

#[tokio::test]
async fn a_hung_member_holds_up_no_read_or_write_and_its_late_copies_count() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..4);
    store.keep(&all[..1]).await;
    store.machine.trouble(&store.path("a"), Trouble::Hung);
    store.machine.slept.lock().clear();
    for one in all[1..].chunks(1) {
        store.keep(one).await;
    }
    let patience = [Duration::from_secs(1)];
    assert_eq!(*store.machine.slept.lock(), patience, "only once");
    store.check_readable(&all).await;
    assert_eq!(store.member("a").await.missing, 3);

    store.machine.cure();
    until(async || store.health("a").await == (Active, 4, 0)).await;
    assert_eq!(store.copies("a", &all), 4);
}

#[tokio::test]
async fn a_write_for_everyone_waits_even_for_a_member_that_lags() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..2);
    store.machine.trouble(&store.path("a"), Trouble::Hung);
    assert_eq!(store.put(&[&all[..1]]).await.unwrap().held.len(), 1);
    let cure = async {
        until(async || store.copies("b", &all) == 2).await;
        store.machine.cure();
    };
    let stages = [&all[1..]];
    let (placement, ()) = tokio::join!(store.put_everywhere(&stages), cure);
    assert_eq!(placement.unwrap().held.len(), 2);
}

#[tokio::test]
async fn a_member_that_lags_far_behind_is_sent_no_more() {
    let store = Fixture::new(&["a", "b"]).await;
    store.machine.trouble(&store.path("a"), Trouble::Hung);
    let all = objects(0..70);
    for one in all.chunks(1) {
        store.put(&[one]).await.unwrap();
    }
    store.machine.cure();
    store.check().await.unwrap();
    assert_eq!(store.copies("a", &all[64..]), 0);
    assert_eq!(store.copies("b", &all), 70);
}

#[tokio::test]
async fn a_member_that_never_answers_is_down() {
    let store = Fixture::new(&["a"]).await;
    store.machine.trouble(&store.path("a"), Trouble::Hung);
    let time_passes = until(async || {
        store.machine.alarm.notify_waiters();
        store.member("a").await.fault == Some(MemberFault::Hung)
    });
    let written = objects(0..1);
    let stages = [&written[..]];
    let (refused, ()) = tokio::join!(store.put(&stages), time_passes);
    check_refused(refused, "did not answer within");

    store.machine.cure();
    until(async || store.is_writable().await).await;
}

#[tokio::test]
async fn a_damaged_identity_is_written_again_only_where_the_objects_are_ours() {
    let store = Fixture::new(&["a", "b"]).await;
    store.keep(&objects(0..1)).await;
    let identity = fs::read_to_string(store.path("a/member.json")).unwrap();
    fs::write(
        store.path("a/member.json"),
        identity.replace("main", "mail"),
    )
    .unwrap();
    store.unmount("b");
    fs::write(store.path("b/member.json"), "{").unwrap();
    store.check().await.unwrap();
    assert_eq!(store.health("a").await, (Active, 1, 0));
    let fault = store.member("b").await.fault;
    assert_eq!(fault, Some(MemberFault::WrongIdentity));
}

#[tokio::test]
async fn an_object_sent_again_needs_a_copy_in_reach() {
    let store = Fixture::new(&["a"]).await;
    let all = objects(0..1);
    store.keep(&all).await;
    store.unmount("a");
    store.check().await.unwrap();
    check_refused(store.assure("main", all[0].clone(), &[]).await, "mounted");
    store.mount("a");
    store.assure("main", all[0].clone(), &[]).await.unwrap();
}

#[tokio::test]
async fn a_filled_member_is_adopted_even_with_a_damaged_identity() {
    let (store, empty) = (
        Fixture::new(&["a"]).await,
        tempfile::TempDir::new().unwrap(),
    );
    store.keep(&objects(0..2)).await;
    store.add("b").await;
    store.resync().await.unwrap();
    fs::write(store.path("b/member.json"), "rot").unwrap();

    let catalog = crate::test_catalog(empty.path());
    let catalog = std::sync::Arc::new(catalog::Catalog::open(&catalog).await.unwrap());
    let urls = [store.url("b")];
    let adopted = store::Store::adopt(store.machine.clone(), catalog, empty.path(), &urls);
    let found = adopted.await.unwrap().inventory().await.unwrap();
    assert_eq!((found.objects.len(), found.unfilled_groups.len()), (2, 0));
}
