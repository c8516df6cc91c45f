//! Families and type catalogs that arrive apart.

use model::upload::UploadStatus::{Created, Rejected, Revised, Unchanged};

use crate::fixture::*;

#[tokio::test]
async fn a_family_alone_keeps_its_catalog() {
    let library = Fixture::new().await;
    let catalog = type_catalog("doors/A.txt", &[2000, 2100]);
    let pair = [revit("doors/A.rfa", 900), catalog.clone()];
    let id = library.create(&pair).await;

    let same = library.check(&pair[..1], Unchanged).await;
    assert_eq!(same.type_count, Some(2));
    library.check(&[revit("doors/A.rfa", 950)], Revised).await;

    let family = library.current(id).await;
    assert_eq!(type_names(&family), ["H2000", "H2100"]);
    assert_eq!(width(&family), "950");
    let (_, bytes) = library.catalog_file(id, None).await.unwrap();
    assert_eq!(bytes, catalog.bytes);
}

#[tokio::test]
async fn a_catalog_alone_gives_what_the_pair_would() {
    let (apart, together) = (Fixture::new().await, Fixture::new().await);
    let (family, catalog) = (revit("doors/A.rfa", 900), type_catalog("a.txt", &[2200]));
    let first = file("doors/A.txt", ",Depth##LENGTH##MILLIMETERS\nThin,40\n");
    let id = apart.create(&[family.clone(), first]).await;
    let catalog = [catalog];
    assert_eq!(apart.check(&catalog, Revised).await.id, Some(id));
    apart.check(&catalog, Unchanged).await;

    let pair = [family.clone(), type_catalog("doors/A.txt", &[2200])];
    let twin = together.create(&pair).await;
    assert_eq!(apart.current(id).await, together.current(twin).await);
    assert_eq!(apart.original(id, None).await.unwrap().1, family.bytes);
}

#[tokio::test]
async fn a_new_catalog_with_the_same_family_revises() {
    let library = Fixture::new().await;
    let pair = |height| [revit("A.rfa", 900), type_catalog("A.txt", &[height])];
    let id = library.create(&pair(2000)).await;
    library.check(&pair(2000), Unchanged).await;
    library.check(&pair(2100), Revised).await;
    assert_eq!(type_names(&library.current(id).await), ["H2100"]);
}

#[tokio::test]
async fn a_catalog_with_no_family_is_rejected() {
    let library = Fixture::new().await;
    library.create(&[revit("old/A.rfa", 900)]).await;
    let catalog = [type_catalog("doors/A.txt", &[2000])];
    let error = library.check(&catalog, Rejected).await.error.unwrap();
    assert!(error.contains("no family called A in doors"), "{error}");
}

#[tokio::test]
async fn a_catalog_with_no_rows_leaves_its_family_alone() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A.rfa", 900)]).await;
    library.check(&[type_catalog("A.txt", &[])], Rejected).await;
    assert_eq!(library.family(id, None).await.unwrap().revision, 1);
}

#[tokio::test]
async fn a_family_says_that_its_catalog_was_not_applied_until_one_is() {
    let library = Fixture::new().await;
    let pair = [revit("doors/A.rfa", 900), file("doors/A.txt", "")];
    let results = library.send(&pair).await;
    assert_eq!(statuses(&results), [Created, Rejected]);
    let id = results[0].id.unwrap();
    let warning = "The A.txt that came with this family was not applied. The file is empty. \
                   Copy it again from its source.";
    assert_eq!(results[0].warnings, [warning]);
    assert_eq!(library.current(id).await.warnings, [warning]);

    let whole = [type_catalog("doors/A.txt", &[2000])];
    library.check(&whole, Revised).await;
    assert_eq!(library.current(id).await.warnings, [""; 0]);
}

#[tokio::test]
async fn a_catalog_that_cannot_be_used_leaves_the_stored_one_in_force() {
    let library = Fixture::new().await;
    let pair = |width, heights: &[u32]| [revit("A.rfa", width), type_catalog("A.txt", heights)];
    let id = library.create(&pair(900, &[2000])).await;
    let results = library.send(&pair(950, &[])).await;
    assert_eq!(statuses(&results), [Revised, Rejected]);

    let family = library.current(id).await;
    assert_eq!(type_names(&family), ["H2000"]);
    assert!(family.warnings[0].contains("was not applied"));
}

#[tokio::test]
async fn catalogs_apply_to_json_from_the_same_request() {
    let library = Fixture::new().await;
    let files = [
        json_lines(&[door("A", 900)]),
        file("A.txt", ",Depth##LENGTH##MILLIMETERS\nThin,40\n"),
        type_catalog("A.txt", &[2000]),
    ];
    let results = library.send(&files).await;
    assert_eq!(statuses(&results), [Created, Revised, Revised]);

    let family = library.current(results[0].id.unwrap()).await;
    assert_eq!(type_names(&family), ["H2000"]);
    let names: Vec<_> = family.types[0].parameters.iter().map(|p| &p.name).collect();
    assert_eq!(names, ["Height", "Width", "Leaf Material"]);
}
