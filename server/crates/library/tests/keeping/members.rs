//! Members that are damaged, go away and come back.

use std::{fs, path::Path};

use library::Error;
use model::{
    storage::MemberState::{Active, Down, Syncing},
    upload::UploadStatus::{Created, Rejected, Unchanged},
};

use crate::fixture::*;

/// Leaves an empty folder, as a mount point is.
fn unmount(member: &Path) {
    fs::rename(member, member.with_extension("away")).unwrap();
    fs::create_dir(member).unwrap();
}

fn mount(member: &Path) {
    fs::remove_dir(member).expect("nothing is written to a mount point");
    fs::rename(member.with_extension("away"), member).unwrap();
}

fn damage(folder: &Path, harm: fn(&Path)) {
    files_in(folder).iter().for_each(|file| harm(file));
}

fn flip_a_bit(file: &Path) {
    let mut bytes = fs::read(file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(file, bytes).unwrap();
}

#[tokio::test]
async fn reads_pass_over_damage_and_resync_repairs_it() {
    let harms: [fn(&Path); 3] = [
        flip_a_bit,
        |file| fs::write(file, "").unwrap(),
        |file| fs::remove_file(file).unwrap(),
    ];
    for harm in harms {
        let library = Fixture::new().await;
        let sent = [revit("A.rfa", 900)];
        let id = library.create(&sent).await;
        let intact = objects_on(&library.member("a"));
        damage(&library.member("a").join("v1"), harm);

        assert_eq!(library.original(id, None).await.unwrap().1, sent[0].bytes);
        assert_eq!(library.health().await, [(Syncing, 0, 2), (Active, 2, 0)]);

        library.store().resync().await.unwrap();
        assert_eq!(library.health().await, [(Active, 2, 0); 2]);
        assert_eq!(objects_on(&library.member("a")), intact);
    }
}

#[tokio::test]
async fn a_file_with_no_good_copy_is_an_error_until_it_is_sent_again() {
    let library = Fixture::new().await;
    let sent = [revit("A.rfa", 900)];
    let id = library.create(&sent).await;
    for member in ["a", "b"] {
        damage(&library.member(member).join("v1/files"), flip_a_bit);
    }
    let error = library.original(id, None).await.unwrap_err();
    assert!(error.to_string().contains("member 2: the copy is damaged"));
    library.store().resync().await.unwrap();
    assert_eq!(library.health().await, [(Active, 1, 1); 2]);

    let needing_it = [type_catalog("A.txt", &[2000]), json_lines(&[door("B", 1)])];
    let results = library.send(&needing_it).await;
    assert_eq!(statuses(&results), [Rejected, Created]);

    library.check(&sent, Unchanged).await;
    assert_eq!(library.health().await, [(Active, 3, 0); 2]);
    assert_eq!(library.original(id, None).await.unwrap().1, sent[0].bytes);
}

#[tokio::test]
async fn a_member_that_was_away_catches_up() {
    let library = Fixture::new().await;
    let (a, b) = (library.member("a"), library.member("b"));
    let before = library.create(&[revit("A.rfa", 900)]).await;

    unmount(&a);
    assert!(library.original(before, None).await.is_ok());
    let meanwhile = library.create(&[revit("B.rfa", 950)]).await;
    library.store().resync().await.unwrap();
    assert_eq!(library.health().await, [(Down, 2, 2), (Active, 4, 0)]);
    let status = library.store().status().await.unwrap();
    let cause = status.groups[0].members[0].error.as_ref().unwrap();
    assert!(cause.contains("may not be mounted"), "{cause}");

    // What it missed is in the catalog, so a restart forgets nothing.
    let restarted = library.second_node().await;
    mount(&a);
    restarted.store().resync().await.unwrap();
    assert_eq!(objects_on(&a), objects_on(&b));

    unmount(&b);
    assert!(restarted.original(meanwhile, None).await.is_ok());
}

#[tokio::test]
async fn a_member_that_cannot_be_written_to_is_down_until_it_can() {
    let library = Fixture::new().await;
    let obstacle = library.member("b").join("v1");
    fs::write(&obstacle, "").unwrap();
    library.create(&[revit("A.rfa", 900)]).await;
    library.store().resync().await.unwrap();
    assert_eq!(library.health().await, [(Active, 2, 0), (Down, 0, 2)]);

    fs::remove_file(obstacle).unwrap();
    library.store().resync().await.unwrap();
    assert_eq!(library.health().await, [(Active, 2, 0); 2]);
}

#[tokio::test]
async fn with_no_quorum_writes_are_refused_and_reads_go_on() {
    let library = Fixture::with_members(&["x", "y", "z"]).await;
    unmount(&library.path("x"));
    let id = library.create(&[revit("A.rfa", 900)]).await;

    unmount(&library.path("y"));
    assert!(!library.store().is_writable().await);
    let second = [revit("B.rfa", 950)];
    let error = upload(&library, &second).await.unwrap_err();
    assert!(matches!(
        error,
        Error::Storage(store::Error::NoQuorum { .. })
    ));
    assert!(error.is_temporary());
    assert!(library.original(id, None).await.is_ok());

    mount(&library.path("x"));
    library.create(&second).await;
}

#[tokio::test]
async fn a_disk_in_the_wrong_place_is_down_and_left_alone() {
    let (library, other) = (Fixture::new().await, Fixture::new().await);
    let identity = |member: &Path| member.join("member.json");
    let a = library.member("a");
    let cases = [
        (fs::read(identity(&other.member("a"))), "another library"),
        (fs::read(identity(&library.member("b"))), "it is member 2"),
        (Ok(br#"{"version": 2}"#.into()), "needs a newer Tallyard"),
    ];
    for (index, (found, words)) in cases.into_iter().enumerate() {
        fs::write(identity(&a), found.unwrap()).unwrap();
        let node = library.second_node().await;
        let sent = [json_lines(&[door(&index.to_string(), 900)])];
        upload(&node, &sent).await.unwrap();

        let status = node.store().status().await.unwrap();
        let cause = status.groups[0].members[0].error.as_ref().unwrap();
        assert!(cause.contains(words), "{cause}");
        assert_eq!(objects_on(&a), []);
    }
}
