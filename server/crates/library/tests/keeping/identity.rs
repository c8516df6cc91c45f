//! Which family an upload goes to, and whether it changes it.

use model::upload::UploadStatus::{Created, Rejected, Revised, Skipped, Unchanged};
use serde_json::json;

use crate::fixture::*;

#[tokio::test]
async fn new_bytes_revise_and_the_current_bytes_do_not() {
    let library = Fixture::new().await;
    let (first, second) = ([revit("doors/A.rfa", 900)], [revit("doors/A.rfa", 950)]);
    let id = library.create(&first).await;
    assert_eq!(library.check(&first, Unchanged).await.id, Some(id));
    assert_eq!(library.check(&second, Revised).await.id, Some(id));
    assert_eq!(library.check(&first, Revised).await.id, Some(id));

    for (revision, sent) in [(1, &first), (2, &second), (3, &first)] {
        let (file, bytes) = library.original(id, Some(revision)).await.unwrap();
        assert_eq!(
            (file.name.as_str(), bytes),
            ("A.rfa", sent[0].bytes.clone())
        );
    }
    assert_eq!(library.commit_number().await.unwrap(), 3);
}

#[tokio::test]
async fn letter_case_makes_no_new_family_and_no_new_collection() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("Türen/Дверь.rfa", 900)]).await;
    let same = [revit("TÜREN/ДВЕРЬ.RFA", 900)];
    assert_eq!(library.check(&same, Unchanged).await.id, Some(id));
    library
        .check(&[revit("türen/дверь.rfa", 950)], Revised)
        .await;
    let family = library.current(id).await;
    assert_eq!((&*family.collection, &*family.name), ("Türen", "Дверь"));

    let neighbour = library.create(&[revit("TÜREN/B.rfa", 900)]).await;
    assert_eq!(library.current(neighbour).await.collection, "Türen");
}

#[tokio::test]
async fn collections_and_templates_keep_namesakes_apart() {
    let library = Fixture::new().await;
    let paths = ["doors/A.rfa", "old/A.rfa", "doors/A.rft"];
    let results = library.send(&paths.map(|path| revit(path, 900))).await;
    assert_eq!(statuses(&results), [Created; 3]);

    let template = library.check(&[revit("A.rft", 950)], Revised).await;
    assert_eq!(template.id, results[2].id);
}

#[tokio::test]
async fn no_collection_means_the_one_family_of_that_name() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("doors/A.rfa", 900)]).await;
    let result = library.check(&[revit("a.rfa", 950)], Revised).await;
    assert_eq!(result.id, Some(id));
    assert_eq!(library.current(id).await.collection, "doors");
}

#[tokio::test]
async fn no_collection_is_rejected_while_several_are_in_use() {
    let library = Fixture::new().await;
    let old = library.create(&[revit("old/A.rfa", 900)]).await;
    let new = library.create(&[revit("doors/A.rfa", 900)]).await;

    let loose = [revit("A.rfa", 950)];
    let result = library.check(&loose, Rejected).await;
    assert_eq!(result.collections, ["doors", "old"]);
    assert!(result.error.unwrap().contains("in doors and old"));

    library.retire(AUTHOR, old).await.unwrap();
    assert_eq!(library.check(&loose, Revised).await.id, Some(new));
}

#[tokio::test]
async fn a_family_in_no_collection_stays_within_reach() {
    let library = Fixture::new().await;
    let loose = library.create(&[revit("A.rfa", 900)]).await;
    library.create(&[revit("doors/A.rfa", 900)]).await;
    let result = library.check(&[revit("A.rfa", 950)], Rejected).await;
    assert_eq!(result.collections, ["", "doors"]);
    assert!(result.error.unwrap().contains("in no collection and doors"));

    for file in [revit("/A.rfa", 950), type_catalog("/A.txt", &[2000])] {
        assert_eq!(library.check(&[file], Revised).await.id, Some(loose));
    }
}

#[tokio::test]
async fn one_request_acts_as_if_its_families_came_in_turn() {
    let library = Fixture::new().await;
    let doors = [door("A", 900), door("a", 900), door("A", 950)];
    let results = library.send(&[json_lines(&doors)]).await;
    assert_eq!(statuses(&results), [Created, Unchanged, Revised]);
    assert!(results.iter().all(|result| result.id == results[0].id));

    let id = results[0].id.unwrap();
    let first = library.family(id, Some(1)).await.unwrap();
    assert_eq!((width(&first.family), first.latest_revision), ("900", 2));
    assert_eq!(width(&library.current(id).await), "950");
}

#[tokio::test]
async fn bad_files_keep_their_place_and_fail_no_others() {
    let library = Fixture::new().await;
    let files = [
        file("doors/Cut.rfa", "not a family"),
        revit("doors/A.rfa", 900),
        revit("doors/A.0001.rfa", 850),
        json_lines(&[door(&"门".repeat(450), 900)]),
        revit("doors/B.rfa", 900),
    ];
    let results = library.send(&files).await;
    let expected = [Rejected, Created, Skipped, Rejected, Created];
    assert_eq!(statuses(&results), expected);
    assert_eq!(results[4].file, "doors/B.rfa");
    assert!(results[3].error.as_ref().unwrap().contains("Shorten it"));
    assert_eq!(library.send(&[]).await, []);
}

#[tokio::test]
async fn the_same_bytes_are_stored_once() {
    let library = Fixture::new().await;
    let twins = [revit("doors/A.rfa", 900), revit("doors/B.rfa", 900)];
    library.send(&twins).await;
    let third = library.create(&[revit("old/C.rfa", 900)]).await;

    assert_eq!(files_in(&library.member("a").join("v1/files")).len(), 1);
    let (file, bytes) = library.original(third, None).await.unwrap();
    assert_eq!((&*file.name, &bytes), ("C.rfa", &twins[0].bytes));
}

#[tokio::test]
async fn downloaded_json_imports_as_unchanged() {
    let library = Fixture::new().await;
    let generated = simulate::library(7, 24).into_iter();
    let files: Vec<_> = generated.map(|made| file(&made.path, made.bytes)).collect();
    let mut downloads = Vec::new();
    for result in library.send(&files).await {
        let stored = library.family(result.id.unwrap(), None).await.unwrap();
        downloads.push(json!(stored));
    }
    let results = library.send(&[json_lines(&downloads)]).await;
    assert_eq!(statuses(&results), [Unchanged; 24]);
}

#[tokio::test]
async fn json_that_replaces_a_revit_file_says_so() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("doors/A.rfa", 900)]).await;
    let json = [json_lines(&[door("A", 950)])];
    let result = library.check(&json, Revised).await;
    assert!(result.warnings.concat().contains("Revision 1 still has"));

    let missing = library.original(id, None).await.unwrap_err();
    assert!(matches!(missing, library::Error::NotFound(_)));
    assert!(library.original(id, Some(1)).await.is_ok());
}

#[tokio::test]
async fn any_mix_of_files_ends_the_same_together_as_one_by_one() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut files = Vec::new();
        for _ in 0..30 {
            let folder = random.choice(["", "doors/", "DOORS/", "old/"]).unwrap();
            let name = random.choice(["A", "a", "B"]).unwrap();
            let size = 900 + random.u32(..2);
            files.push(match random.u8(..5) {
                0 => type_catalog(&format!("{folder}{name}.txt"), &[size]),
                1 => file(&format!("{folder}x.json"), door(name, size).to_string()),
                2 => revit(&format!("{folder}{name}.rft"), size),
                _ => revit(&format!("{folder}{name}.rfa"), size),
            });
        }

        let (together, in_turn) = (Fixture::new().await, Fixture::new().await);
        // Read apart, so that no catalog is paired with a family.
        let entries = files.clone().into_iter();
        let entries = entries.flat_map(|file| family::read_files(vec![file]));
        let results = together.upload(AUTHOR, entries).await.unwrap();
        for (file, result) in files.chunks(1).zip(results) {
            let alone = in_turn.check(file, result.status).await;
            assert_eq!(
                (alone.warnings, alone.error),
                (result.warnings, result.error)
            );
        }
        let mut histories = Vec::new();
        for library in [together, in_turn] {
            let records = library.records().await.into_iter();
            histories.push(Vec::from_iter(
                records.map(|r| (r.revision, r.action, r.family, r.original, r.catalog)),
            ));
        }
        assert!(histories[0] == histories[1], "seed {seed}");
    }
}
