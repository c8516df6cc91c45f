//! A new catalog from storage alone.

mod leftovers;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use catalog::{Catalog, Recovery, RecoveryError, Report};
use library::OpenError;
use model::{
    storage::NewGroup,
    upload::UploadStatus::{Created, Unchanged},
};
use store::Store;
use tempfile::TempDir;

use crate::{
    fixture::*,
    labels::{move_to, tag},
    showing::*,
};

async fn begin(data: &Path, members: &[PathBuf]) -> Recovery {
    fs::create_dir_all(data).unwrap();
    let url = Catalog::sqlite_url(&library::catalog_file(data));
    let catalog = Catalog::open(&url).await.unwrap();
    catalog.begin_recovery().await.unwrap();
    let urls: Vec<_> = members.iter().map(|m| m.display().to_string()).collect();
    let store = Store::adopt(Arc::new(store::Os), Arc::new(catalog.clone()), data, &urls);
    let store = store.await.unwrap();
    Recovery::survey(catalog, store).await.unwrap()
}

/// From copies of these members, which become `a`, `b` and so on.
async fn recover(members: &[PathBuf]) -> (Fixture, Report) {
    let folder = TempDir::new().unwrap();
    let data = folder.path().join("data");
    let mut copies = Vec::new();
    for (member, name) in members.iter().zip('a'..) {
        copies.push(data.join(format!("members/{name}")));
        copy_folder(member, &copies[copies.len() - 1]);
    }
    let mut recovery = begin(&data, &copies).await;
    library::recover(&mut recovery).await.unwrap();
    let report = recovery.finish().await.unwrap();
    let library = open(&data, &[]).await.unwrap();
    (Fixture { library, folder }, report)
}

/// Expects the same as `library` shows, also after the upkeep and a second recovery.
async fn check_recovers(library: &Fixture, members: &[PathBuf]) -> (Fixture, Report) {
    let expected = library.shown().await;
    let (recovered, report) = recover(members).await;
    assert_eq!(report.losses, [""; 0]);
    assert_eq!(recovered.shown().await, expected);

    recovered.store().resync().await.unwrap();
    recovered.run_merge().await.unwrap();
    recovered.sql("UPDATE objects SET created_ms = 0").await;
    recovered.run_clean_up().await;
    assert_eq!(recovered.shown().await, expected);
    let all = ('a'..).take(members.len());
    let all: Vec<_> = all
        .map(|name| recovered.member(&name.to_string()))
        .collect();
    assert_eq!(recover(&all).await.0.shown().await, expected);
    (recovered, report)
}

fn both(library: &Fixture) -> [PathBuf; 2] {
    ["a", "b"].map(|name| library.member(name))
}

#[track_caller]
fn check_losses(report: &Report, expected: &[&str]) {
    assert_eq!(report.losses.len(), expected.len(), "{report:#?}");
    for (loss, words) in report.losses.iter().zip(expected) {
        assert!(loss.contains(words), "{report:#?}");
    }
}

#[tokio::test]
async fn one_member_gives_everything_back() {
    let library = Fixture::varied().await;
    let (recovered, report) = check_recovers(&library, &[library.member("b")]).await;
    assert_eq!(report.notes, [""; 0]);
    let shown = recovered.shown().await;
    assert_eq!((shown.revisions.len(), shown.indexed.len()), (8, 5));
    assert!(
        shown
            .revisions
            .iter()
            .any(|r| r.stored.family.thumbnail.is_some())
    );

    recovered.check(&[revit("A.rfa", 950)], Unchanged).await;
    let same = [json_lines(&[door("B", 810)])];
    recovered.check(&same, Unchanged).await;
}

#[tokio::test]
async fn two_damaged_members_make_up_for_each_other() {
    let library = Fixture::varied().await;
    let [a, b] = ["a", "b"].map(|name| {
        copy_folder(&library.member(name), &library.path(name));
        library.path(name)
    });
    let objects = files_in(&a.join("v1")).into_iter();
    for (n, (on_a, on_b)) in objects.zip(files_in(&b.join("v1"))).enumerate() {
        match n % 3 {
            0 => rot(&on_a),
            1 => rot(&on_b),
            _ => fs::remove_file(on_a).unwrap(),
        }
    }
    let (recovered, _) = recover(&[a, b]).await;
    assert_eq!(recovered.shown().await, library.shown().await);
    recovered.store().scrub().await.unwrap();
    recovered.store().resync().await.unwrap();
    for member in both(&recovered) {
        assert!(objects_on(&member) == objects_on(&library.member("a")));
    }
}

#[tokio::test]
async fn a_member_that_was_behind_reuses_no_id() {
    let library = Fixture::varied().await;
    copy_folder(&library.member("b"), &library.path("behind"));
    let unseen = library.create(&[revit("Late.rfa", 500)]).await;
    check_recovers(&library, &[library.path("behind"), library.member("a")]).await;

    let (recovered, _) = recover(&[library.path("behind")]).await;
    let new = recovered.create(&[revit("New.rfa", 501)]).await;
    assert!(new > unseen);

    // The member that had the rest turns up.
    let (united, report) = recover(&[library.member("a"), recovered.member("a")]).await;
    check_losses(&report, &[]);
    assert_eq!(united.current(unseen).await.name, "Late");
    assert_eq!(united.current(new).await.name, "New");

    recovered.create(&[revit("Late.rfa", 502)]).await;
    let third = recovered.path("third");
    let url = third.display().to_string();
    let id = recovered.store().add_member("main", &url).await.unwrap();
    assert!(id.0 > 2);
    recovered.store().resync().await.unwrap();
    let (_, report) = recover(&[library.member("a"), third]).await;
    check_losses(&report, &["Revision 1 of Late"]);
}

#[tokio::test]
async fn what_cannot_be_read_is_reported_and_never_deleted() {
    let library = Fixture::varied().await;
    let member = library.member("a");
    let packs = files_in(&member.join("v1/packs"));
    rot(&packs[1]);
    fs::remove_file(&packs[3]).unwrap();
    let original = revit("Doors/A.rfa", 950);
    let is_it = |file: &&PathBuf| fs::read(file).unwrap() == original.bytes;
    fs::remove_file(files_in(&member).iter().find(is_it).unwrap()).unwrap();

    let (recovered, report) = recover(std::slice::from_ref(&member)).await;
    let damaged = packs[1].file_name().unwrap().to_str().unwrap();
    let file = "a.rfa of Doors/A, revision 3, is missing";
    check_losses(&report, &[damaged, "pack 4,", "lacks 1 of its 3", file]);
    recovered.sql("UPDATE objects SET created_ms = 0").await;
    recovered.run_clean_up().await;
    assert!(objects_on(&recovered.member("a")) == objects_on(&member));

    let id = recovered
        .check(std::slice::from_ref(&original), Unchanged)
        .await
        .id
        .unwrap();
    assert_eq!(
        recovered.original(id, None).await.unwrap().1,
        original.bytes
    );
    assert!(recovered.changes(id, 3).await.is_ok());
    assert_eq!(recovered.shown().await.indexed.len(), 4);
}

#[tokio::test]
async fn damage_to_a_bundle_costs_one_pack() {
    let library = Fixture::new().await;
    for n in 0..9 {
        let doors = [json_lines(&[door(&format!("D{n}"), 900)])];
        library.check(&doors, Created).await;
    }
    library.run_merge().await.unwrap();
    library.run_clean_up().await;
    rot(&files_in(&library.member("a").join("v1/bundles"))[0]);
    let (recovered, report) = recover(&[library.member("a")]).await;
    check_losses(&report, &["pack 5,"]);
    assert_eq!(recovered.shown().await.indexed.len(), 8);

    // With a file where packs would go, the member takes no writes.
    let packs = library.member("a").join("v1/packs");
    fs::remove_dir_all(&packs).unwrap();
    fs::write(&packs, "").unwrap();
    let (recovered, _) = recover(&[library.member("a")]).await;
    assert_eq!(recovered.shown().await.indexed.len(), 8);
}

#[tokio::test]
async fn groups_come_back_also_in_the_middle_of_a_drain() {
    let library = Fixture::varied().await;
    let (first, second) = (library.member("a"), library.path("second"));
    let group = serde_json::json!({"name": "more", "members": [second]});
    let group: NewGroup = serde_json::from_value(group).unwrap();
    library.store().add_group(&group).await.unwrap();
    library.store().resync().await.unwrap();
    library.store().drain_group("main", true).await.unwrap();
    library.create(&[revit("There.rfa", 500)]).await;
    library.send(&[revit("Doors/A.rfa", 960)]).await;
    let (_, report) = recover(std::slice::from_ref(&first)).await;
    check_losses(&report, &["group more"]);

    let packs = files_in(&first.join("v1/packs"));
    for moved in &packs[..4] {
        fs::copy(moved, second.join(moved.strip_prefix(&first).unwrap())).unwrap();
    }
    check_recovers(&library, &[first, second]).await;
}

#[tokio::test]
async fn a_recovery_that_was_cut_short_keeps_servers_out_and_starts_again() {
    let library = Fixture::varied().await;
    let data = library.path("new");
    let mut recovery = begin(&data, &both(&library)).await;
    library::recover(&mut recovery).await.unwrap();
    drop(recovery);
    let refusal = open(&data, &[]).await.err();
    assert!(matches!(refusal, Some(OpenError::Recovering)));

    let mut recovery = begin(&data, &[library.member("b")]).await;
    assert_eq!(library::recover(&mut recovery).await.unwrap().families, 5);
    let catalog = recovery.catalog().clone();
    recovery.finish().await.unwrap();
    assert_eq!(
        open(&data, &[])
            .await
            .unwrap()
            .commit_number()
            .await
            .unwrap(),
        9
    );
    let again = catalog.begin_recovery().await;
    assert!(matches!(again, Err(RecoveryError::NotEmpty)));
}

#[tokio::test]
async fn a_member_that_fails_for_a_while_fails_the_recovery() {
    let library = Fixture::varied().await;
    let (member, away) = (library.member("a"), library.path("away"));
    let mut recovery = begin(&library.path("new"), std::slice::from_ref(&member)).await;
    fs::rename(&member, &away).unwrap();
    let read = library::recover(&mut recovery).await;
    fs::rename(&away, &member).unwrap();
    assert!(read.is_err() || recovery.finish().await.is_err());
}

#[tokio::test]
async fn families_that_changed_places_come_back_there_with_their_tags() {
    let library = Fixture::new().await;
    let first = library.create(&[revit("A/Door.rfa", 800)]).await;
    let second = library.create(&[revit("B/Door.rfa", 900)]).await;
    library.act(&[first], tag("approved")).await;
    for (id, to) in [(first, "C"), (second, "A"), (first, "B")] {
        assert_eq!(library.act(&[id], move_to(to)).await.changed, 1);
    }
    library.create(&[revit("C/Door.rfa", 700)]).await;
    let (recovered, _) = check_recovers(&library, &both(&library)).await;
    let family = recovered.current(first).await;
    assert_eq!(
        (&*family.collection, family.tags),
        ("B", vec!["approved".into()])
    );
}

#[tokio::test]
async fn a_move_that_never_counted_gives_way_to_the_family_that_took_the_name() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A/Door.rfa", 800)]).await;
    library
        .dying(library.change(AUTHOR, &[id], &move_to("B")))
        .await;
    library.create(&[revit("B/Door.rfa", 900)]).await;
    check_recovers(&library, &both(&library)).await;
}
