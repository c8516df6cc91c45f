//! Writes that stop at each of their steps. Triggers make the catalog's steps fail, and a file in
//! the place of a folder makes the members' steps fail.

use std::{fs, time::SystemTime};

use family::File;
use model::{
    storage::MemberState::Active,
    upload::UploadStatus::{Created, Revised},
};

use crate::fixture::*;

const CATALOG_STEPS: [&str; 7] = [
    "UPDATE ON counters WHEN NEW.name = 'sequence'",
    "INSERT ON objects",
    "UPDATE ON counters WHEN NEW.name = 'commit'",
    "UPDATE ON objects WHEN NEW.state = 'live'",
    "INSERT ON packs",
    "INSERT ON families",
    "INSERT ON revisions",
];
/// A process that has died does not tidy up.
const VOIDING: &str = "UPDATE ON objects WHEN NEW.state = 'void'";

async fn fail_on(library: &Fixture, name: &str, event: &str) {
    let body = "BEGIN SELECT RAISE(ABORT, 'injected'); END";
    let trigger = format!("CREATE TRIGGER {name} BEFORE {event} {body}");
    library.sql(&trigger).await;
}

fn request() -> [File; 3] {
    let catalog = type_catalog("B.txt", &[2000]);
    [revit("A.rfa", 950), revit("B.rfa", 800), catalog]
}

/// A library with one family, and the objects that hold it.
async fn seeded() -> (Fixture, Vec<(String, Vec<u8>)>) {
    let library = Fixture::new().await;
    library.create(&[revit("A.rfa", 900)]).await;
    let objects = objects_on(&library.member("a"));
    (library, objects)
}

async fn check_invisible(library: &Fixture) {
    assert_eq!(library.commit_number().await.unwrap(), 1);
    for table in ["packs", "families", "revisions"] {
        assert_eq!(library.count(table).await, 1, "{table}");
    }
    assert_eq!(library.count("objects WHERE state = 'live'").await, 2);
}

async fn check_no_trace(library: &Fixture, objects: &[(String, Vec<u8>)]) {
    assert_eq!(library.count("objects").await, 2);
    for member in ["a", "b"] {
        assert_eq!(objects_on(&library.member(member)), objects);
    }
}

async fn check_retry_succeeds(library: &Fixture) {
    let results = library.send(&request()).await;
    assert_eq!(statuses(&results), [Revised, Created]);
    assert_eq!(library.health().await, [(Active, 6, 0); 2]);
}

async fn age_pending_objects(library: &Fixture) {
    library.sql("UPDATE objects SET created_ms = 0").await;
}

#[tokio::test]
async fn a_write_that_fails_in_the_catalog_removes_itself() {
    for step in CATALOG_STEPS {
        let (library, objects) = seeded().await;
        fail_on(&library, "step", step).await;
        let error = upload(&library, &request()).await.unwrap_err();
        assert!(error.to_string().contains("injected"), "{step}: {error}");
        check_invisible(&library).await;
        check_no_trace(&library, &objects).await;

        library.sql("DROP TRIGGER step").await;
        check_retry_succeeds(&library).await;
    }
}

#[tokio::test]
async fn a_write_that_dies_before_its_commit_is_cleaned_up_later() {
    let (library, objects) = seeded().await;
    fail_on(&library, "step", "INSERT ON revisions").await;
    fail_on(&library, "dead", VOIDING).await;
    upload(&library, &request()).await.unwrap_err();
    library.sql("DROP TRIGGER step; DROP TRIGGER dead").await;
    check_invisible(&library).await;

    library.run_clean_up().await;
    assert_eq!(objects_on(&library.member("a")).len(), 6, "it may be alive");
    age_pending_objects(&library).await;
    library.run_clean_up().await;
    check_no_trace(&library, &objects).await;
    check_retry_succeeds(&library).await;
}

#[tokio::test]
async fn a_write_that_stops_between_its_files_and_its_pack_is_cleaned_up() {
    let (library, objects) = seeded().await;
    let packs = ["a", "b"].map(|member| library.member(member).join("v1/packs"));
    for folder in &packs {
        fs::rename(folder, folder.with_extension("away")).unwrap();
        fs::write(folder, "").unwrap();
    }
    assert!(
        upload(&library, &request())
            .await
            .unwrap_err()
            .is_temporary()
    );
    check_invisible(&library).await;
    library.run_clean_up().await;
    assert_eq!(library.count("objects").await, 2);

    for folder in &packs {
        fs::remove_file(folder).unwrap();
        fs::rename(folder.with_extension("away"), folder).unwrap();
    }
    library.store().resync().await.unwrap();
    library.run_clean_up().await;
    check_no_trace(&library, &objects).await;
    check_retry_succeeds(&library).await;
}

#[tokio::test]
async fn no_pack_is_written_before_its_files() {
    let library = Fixture::new().await;
    for member in ["a", "b"].map(|member| library.member(member)) {
        fs::create_dir(member.join("v1")).unwrap();
        fs::write(member.join("v1/files"), "").unwrap();
    }
    upload(&library, &request()).await.unwrap_err();
    assert!(!library.member("a").join("v1/packs").exists());
}

#[tokio::test]
async fn cleaning_up_a_dead_write_spares_the_same_bytes_sent_again() {
    let (library, _) = seeded().await;
    fail_on(&library, "step", "INSERT ON packs").await;
    fail_on(&library, "dead", VOIDING).await;
    upload(&library, &request()).await.unwrap_err();
    library.sql("DROP TRIGGER step; DROP TRIGGER dead").await;

    let id = library.send(&request()).await[1].id.unwrap();
    age_pending_objects(&library).await;
    library.run_clean_up().await;
    assert_eq!(objects_on(&library.member("a")).len(), 6);
    let (_, bytes) = library.original(id, None).await.unwrap();
    assert_eq!(bytes, request()[1].bytes);
}

#[tokio::test]
async fn a_slow_write_that_was_voided_starts_again() {
    let library = Fixture::new().await;
    let void_the_first_attempt = "CREATE TRIGGER slow AFTER INSERT ON objects
        WHEN NEW.object_key LIKE '%/0000000000000001-%'
        BEGIN UPDATE objects SET state = 'void' WHERE object_key = NEW.object_key; END";
    library.sql(void_the_first_attempt).await;

    let id = library.create(&[revit("A.rfa", 900)]).await;
    assert_eq!(id.0, 2, "a sequence number is never used twice");
    assert_eq!(objects_on(&library.member("a")).len(), 2);
    assert!(library.original(id, None).await.is_ok());
}

#[tokio::test]
async fn old_temporary_files_are_swept() {
    let library = Fixture::new().await;
    let staging = library.member("a").join("tmp");
    let old = fs::File::create(staging.join("00000000000000aa")).unwrap();
    old.set_modified(SystemTime::now() - HOUR).unwrap();
    let [in_progress, not_ours] = ["00000000000000bb", "notes.txt"].map(|name| staging.join(name));
    fs::write(&in_progress, "").unwrap();
    let notes = fs::File::create(&not_ours).unwrap();
    notes.set_modified(SystemTime::now() - HOUR).unwrap();
    library.run_clean_up().await;
    assert_eq!(files_in(&staging), [in_progress, not_ours]);
}
