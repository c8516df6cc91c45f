//! Adding members and groups, and what is refused.

use std::{fs, io::ErrorKind, os::unix::fs::symlink};

use model::storage::MemberState::{Active, Syncing};
use store::Registry;

use super::{fixture::*, machine::Trouble};

#[tokio::test]
async fn a_new_member_is_filled_over_several_batches() {
    let store = Fixture::new(&["a"]).await;
    let all = objects(0..2100);
    store.keep(&all).await;
    store.add("b").await;
    assert_eq!(store.health("b").await, (Syncing, 0, 2100));
    let progress = store.member("b").await.progress.unwrap();
    assert_eq!((progress.done_bytes, progress.total_bytes), (0, 210_000));

    store.resync().await.unwrap();
    assert_eq!(store.health("b").await, (Active, 2100, 0));
    assert_eq!(store.copies("b", &all), 2100);
}

#[tokio::test]
async fn a_fill_that_is_seen_to_advance_has_a_time_left() {
    let store = Fixture::new(&["a"]).await;
    let all = objects(0..2);
    store.keep(&all).await;
    let b = store.add("b").await;
    assert_eq!(store.member("b").await.progress.unwrap().left_s, None);
    let copied = [all[0].key.clone()];
    store.catalog.clear_missing(b, &copied).await.unwrap();
    let progress = store.member("b").await.progress.unwrap();
    assert_eq!(progress.done_bytes, 100);
    assert!(progress.left_s.is_some());
}

#[tokio::test]
async fn a_place_that_is_taken_or_unusable_is_refused() {
    let (store, other) = (Fixture::new(&["disk/a"]).await, Fixture::new(&["x"]).await);
    symlink(store.path("disk/a"), store.path("link")).unwrap();
    fs::write(store.path("file"), "").unwrap();
    // As bind mounts would show the member and its parent.
    for alias in ["alias", "parent/a"].map(|name| store.path(name)) {
        fs::create_dir_all(&alias).unwrap();
        fs::copy(store.path("disk/a/member.json"), alias.join("member.json")).unwrap();
    }
    let read_only = Trouble::Refuses(ErrorKind::ReadOnlyFilesystem);
    store.machine.trouble(&store.path("locked"), read_only);

    let cases = [
        (store.url("disk/a/"), "share a folder"),
        (store.url("disk/a/inner"), "share a folder"),
        (store.url("disk"), "share a folder"),
        (store.url("link"), "share a folder"),
        (store.url("alias"), "under another name"),
        (store.url("alias/inner"), "inside another member"),
        (store.url("parent"), "share a folder"),
        (other.url("x"), "another library"),
        (other.url("x/inner"), "inside another member"),
        (store.url("file"), "cannot be used"),
        (store.url("locked"), "read-only"),
        ("relative/path".to_owned(), "whole path"),
    ];
    for (url, words) in cases {
        check_refused(store.add_member("main", &url).await, words);
    }
    check_refused(store.add_member("none", "/x").await, "no storage group");
    assert_eq!(store.group("main").await.members.len(), 1);
    assert!(!store.path("disk/a/inner").exists());
}

#[tokio::test]
async fn a_group_is_added_whole_or_not_at_all() {
    let store = Fixture::new(&["a"]).await;
    check_refused(store.found("MAIN", &["b"]).await, "already a storage group");
    check_refused(store.found("a/b", &["b"]).await, "letters, digits");
    check_refused(store.found("second", &[]).await, "from 1 to 8 members");
    check_refused(store.found("second", &["b", "b"]).await, "share a folder");
    assert_eq!(store.status().await.unwrap().groups.len(), 1);
    assert!(!store.path("b/member.json").exists());
    store.found("仓库-2", &["b", "c"]).await.unwrap();
}

#[tokio::test]
async fn a_member_follows_its_disk_to_a_new_mount_point() {
    let store = Fixture::new(&["a", "b"]).await;
    let all = objects(0..2);
    store.keep(&all).await;
    let a = store.id("a").await;
    fs::rename(store.path("a"), store.path("moved")).unwrap();
    fs::create_dir(store.path("empty")).unwrap();
    let to_empty = store.set_member_url("main", a, &store.url("empty")).await;
    check_refused(to_empty, "has no member.json");

    let moved = store.set_member_url("main", a, &store.url("moved")).await;
    moved.unwrap();
    assert_eq!(store.health("moved").await, (Active, 2, 0));
}
