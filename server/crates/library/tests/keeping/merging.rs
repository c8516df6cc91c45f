//! Small packs join bundles, and nothing that users see changes.

use std::{fs, path::PathBuf};

use model::upload::UploadStatus::Revised;

use crate::{fixture::*, showing::rot};

fn on(library: &Fixture, member: &str, folder: &str) -> Vec<PathBuf> {
    files_in(&library.member(member).join("v1").join(folder))
}

fn decompressed(files: &[PathBuf]) -> Vec<u8> {
    let read = |file| zstd::decode_all(fs::File::open(file).unwrap()).unwrap();
    files.iter().flat_map(read).collect()
}

#[tokio::test]
async fn a_bundle_takes_the_place_of_its_packs() {
    let library = Fixture::varied().await;
    let (before, text) = (
        library.shown().await,
        decompressed(&on(&library, "a", "packs")),
    );
    let listed = library.packs(0, 100).await.unwrap();
    library.run_merge().await.unwrap();
    library.run_clean_up().await;

    for member in ["a", "b"] {
        assert_eq!(on(&library, member, "packs").len(), 0);
        assert_eq!(on(&library, member, "bundles").len(), 1);
        assert_eq!(decompressed(&on(&library, member, "bundles")), text);
    }
    assert_eq!(library.shown().await, before);
    let listed_before = library.pack(&listed[0]).await.unwrap();
    assert_eq!(listed_before.frames().flatten().count(), 1);
    library.check(&[type_catalog("A.txt", &[1])], Revised).await;
}

#[tokio::test]
async fn reads_and_uploads_go_on_beside_merging() {
    let library = Fixture::new().await;
    let done = std::cell::Cell::new(false);
    let work = async {
        let mut ids = Vec::new();
        for n in 0..30 {
            ids.push(
                library
                    .create(&[json_lines(&[door(&format!("D{n}"), n)])])
                    .await,
            );
            for (n, &id) in ids.iter().enumerate().rev().take(4) {
                assert_eq!(library.current(id).await.name, format!("D{n}"));
            }
        }
        done.set(true);
    };
    let upkeep = async {
        while !done.get() {
            library.run_merge().await.unwrap();
            library.run_clean_up().await;
        }
    };
    tokio::join!(work, upkeep);
    assert!(!on(&library, "a", "bundles").is_empty());
    assert_eq!(library.shown().await.indexed.len(), 30);
}

#[tokio::test]
async fn a_merge_that_dies_changes_nothing_and_is_cleaned_up() {
    let library = Fixture::varied().await;
    let (before, objects) = (library.shown().await, objects_on(&library.member("a")));
    library.dying(library.run_merge()).await;
    assert_eq!(on(&library, "a", "bundles").len(), 1);
    library.sql("UPDATE objects SET created_ms = 0").await;
    library.run_clean_up().await;
    assert_eq!(objects_on(&library.member("a")), objects);
    assert_eq!(library.shown().await, before);
}

#[tokio::test]
async fn no_pack_loses_a_copy_by_merging() {
    let library = Fixture::varied().await;
    let objects = objects_on(&library.member("a"));
    fs::rename(library.member("b"), library.path("away")).unwrap();
    library.run_merge().await.unwrap();
    library.run_clean_up().await;
    assert_eq!(objects_on(&library.member("a")), objects);
}

#[tokio::test]
async fn a_pack_with_no_good_copy_is_left_out_and_names_its_families() {
    let library = Fixture::varied().await;
    for member in ["a", "b"] {
        rot(&on(&library, member, "packs")[5]);
    }
    library.run_merge().await.unwrap();
    library.run_clean_up().await;
    assert_eq!(on(&library, "a", "packs").len(), 1);

    let packs = library.packs(0, 100).await.unwrap();
    let held = library.held_in(&packs[5].key, 2).await.unwrap();
    let named = held
        .families
        .iter()
        .map(|f| (&*f.name, f.revision, f.is_current));
    assert_eq!(
        Vec::from_iter(named),
        [("B", 2, true), ("Pictured 门", 1, true)]
    );
    assert_eq!(held.family_count, 3);
    let bundle = library.held_in(&packs[0].object.key, 100).await.unwrap();
    assert_eq!(
        (&*bundle.what, bundle.family_count),
        ("records of families", 5)
    );
}

#[tokio::test]
async fn a_file_names_every_revision_that_has_it() {
    let library = Fixture::varied().await;
    let catalog = store::Checksum::of(&type_catalog("", &[2000]).bytes);
    let address = library.catalog().live_objects(&[catalog]).await.unwrap();
    let held = library.held_in(&address[0].key, 10).await.unwrap();
    let named = held.families.iter().map(|f| (&*f.collection, f.revision));
    assert_eq!(Vec::from_iter(named), [("Doors", 3), ("Doors", 2)]);
    assert_eq!(held.what, "a Revit file or type catalog");
}

#[tokio::test]
async fn no_pack_joins_a_bundle_in_a_smaller_group() {
    let library = Fixture::varied().await;
    let objects = objects_on(&library.member("a"));
    let group = serde_json::json!({"name": "single", "members": [library.path("single")]});
    let (store, group) = (library.store(), serde_json::from_value(group).unwrap());
    store.add_group(&group).await.unwrap();
    store.drain_group("main", true).await.unwrap();
    library.run_merge().await.unwrap();
    library.run_clean_up().await;
    assert_eq!(objects_on(&library.member("a")), objects);
}

#[tokio::test]
async fn the_sound_packs_of_a_lost_bundle_get_a_new_one() {
    let library = Fixture::varied().await;
    library.run_merge().await.unwrap();
    library.run_clean_up().await;
    for member in ["a", "b"] {
        rot(&on(&library, member, "bundles")[0]);
    }
    let lost = library.packs(0, 1).await.unwrap().remove(0).object;
    assert!(library.store().get(&lost.group, &lost.key).await.is_err());
    library.run_merge().await.unwrap();

    let mut unreadable = 0;
    for pack in library.packs(0, 100).await.unwrap() {
        let is_readable = library.pack(&pack).await.is_ok();
        assert_eq!(is_readable, pack.object != lost);
        unreadable += usize::from(!is_readable);
    }
    assert!(unreadable <= 1);
}
