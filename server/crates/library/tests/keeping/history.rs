//! Revisions, the changes between them, and retiring.

use library::Error;
use model::{
    family::FamilyId,
    revision::{Change, Changes},
    upload::UploadStatus::{Revised, Unchanged},
};
use serde_json::{Value, json};

use crate::fixture::*;

async fn changes(before: Value, after: Value) -> Changes {
    let library = Fixture::new().await;
    let results = library.send(&[json_lines(&[before, after])]).await;
    let id = results[0].id.unwrap();
    assert_eq!(library.changes(id, 1).await.unwrap().changes, []);
    library.changes(id, 2).await.unwrap()
}

fn value(parameter: &str, before: Option<&str>, after: Option<&str>) -> Change {
    Change::Value {
        type_name: "Standard".to_owned(),
        parameter: parameter.to_owned(),
        before: before.map(String::from),
        after: after.map(String::from),
    }
}

#[tokio::test]
async fn changes_list_properties_types_and_values() {
    let (mut before, mut after) = (door("A", 900), door("A", 950));
    for (family, name) in [(&mut before, "Old"), (&mut after, "New")] {
        let types = family["types"].as_array_mut().unwrap();
        types.push(json!({"name": name, "parameters": []}));
    }
    after["revit_version"] = json!(2025);
    after["types"][0]["parameters"][1] = json!({"name": "Model", "kind": "text", "value": "X1"});

    let expected = [
        Change::Property {
            name: "Revit release".into(),
            before: Some("2024".into()),
            after: Some("2025".into()),
        },
        Change::TypeAdded {
            type_name: "New".into(),
        },
        Change::TypeRemoved {
            type_name: "Old".into(),
        },
        value("Width", Some("900 mm"), Some("950 mm")),
        value("Model", None, Some("X1")),
        value("Leaf Material", Some("Pine"), None),
    ];
    assert_eq!(changes(before, after).await.changes, expected);
}

#[tokio::test]
async fn a_change_of_kind_alone_is_shown() {
    let mut after = door("A", 900);
    after["types"][0]["parameters"][1]["kind"] = json!("text");
    let expected = value(
        "Leaf Material",
        Some("Pine (material)"),
        Some("Pine (text)"),
    );
    assert_eq!(changes(door("A", 900), after).await.changes, [expected]);
}

#[tokio::test]
async fn a_long_list_of_changes_is_cut_and_counted() {
    let mut after = door("A", 900);
    let added = (0..1200).map(|n| json!({"name": format!("T{n}"), "parameters": []}));
    after["types"].as_array_mut().unwrap().extend(added);
    let Changes { changes, omitted } = changes(door("A", 900), after).await;
    assert_eq!((changes.len(), omitted), (1000, 200));
}

#[tokio::test]
async fn revisions_name_their_authors_newest_first() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A.rfa", 900)]).await;
    let entries = family::read_files(vec![revit("A.rfa", 950)]);
    library.upload("admin", entries).await.unwrap();

    let listed = library.revisions(id).await.unwrap().revisions;
    let authors: Vec<_> = listed.iter().map(|r| (r.revision, &*r.author)).collect();
    assert_eq!(authors, [(2, "admin"), (1, AUTHOR)]);
    assert_eq!(listed[0].time, library.records().await[1].time);
}

#[tokio::test]
async fn retiring_and_restoring_are_recorded_once_each() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A.rfa", 900)]).await;
    for _ in 0..2 {
        library.retire("admin", id).await.unwrap();
        assert!(library.family(id, None).await.unwrap().retired);
    }
    for _ in 0..2 {
        library.restore("admin", id).await.unwrap();
        assert!(!library.family(id, None).await.unwrap().retired);
    }
    let records = library.records().await;
    let actions: Vec<_> = records[1..].iter().map(|r| (r.id, &*r.action)).collect();
    assert_eq!(actions, [(id, "retire"), (id, "restore")]);
}

#[tokio::test]
async fn only_new_bytes_bring_a_retired_family_back() {
    let library = Fixture::new().await;
    let id = library.create(&[revit("A.rfa", 900)]).await;
    library.retire(AUTHOR, id).await.unwrap();

    let same = library.check(&[revit("A.rfa", 900)], Unchanged).await;
    assert!(same.warnings.concat().contains("is retired"));
    assert!(library.family(id, None).await.unwrap().retired);

    let new = library.check(&[revit("A.rfa", 950)], Revised).await;
    assert!(new.warnings.concat().contains("restores it"));
    assert!(!library.family(id, None).await.unwrap().retired);
}

#[tokio::test]
async fn what_is_absent_is_named() {
    let library = Fixture::new().await;
    let id = library.create(&[json_lines(&[door("A", 900)])]).await;
    let other = FamilyId(99);
    let cases = [
        (library.family(other, Some(1)).await.err(), "no family"),
        (library.revisions(other).await.err(), "no family"),
        (library.retire(AUTHOR, other).await.err(), "no family"),
        (library.family(id, Some(2)).await.err(), "no revision 2"),
        (library.changes(id, 0).await.err(), "no revision 0"),
        (library.thumbnail(id, None).await.err(), "no picture"),
        (
            library.catalog_file(id, None).await.err(),
            "no type catalog",
        ),
    ];
    for (error, words) in cases {
        let named = matches!(&error, Some(Error::NotFound(text)) if text.contains(words));
        assert!(named, "{error:?} should say {words:?}");
    }
}
