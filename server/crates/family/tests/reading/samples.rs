//! Real files, which are other people's work and so are not in the repository.

use std::{env, fs, path::PathBuf};

use serde_json::{Map, Value, json};

use super::*;

fn samples() -> PathBuf {
    env::var_os("TALLYARD_SAMPLES")
        .expect("TALLYARD_SAMPLES names the samples' folder")
        .into()
}

fn sample(name: &str) -> File {
    file(
        &format!("revit/{name}"),
        fs::read(samples().join("revit").join(name)).expect(name),
    )
}

fn read_all() -> (Vec<Family>, Vec<String>) {
    let names = fs::read_dir(samples().join("revit"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let (mut families, mut others) = (Vec::new(), Vec::new());
    for Entry { file, content } in read(names.map(|name| sample(name.to_str().unwrap()))) {
        match content {
            Content::Revit { family, .. } => families.push(family),
            other => others.push(format!("{file}: {other:?}")),
        }
    }
    others.sort();
    (families, others)
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn the_reader_agrees_with_an_independent_one() {
    let lines = fs::read_to_string(samples().join("revit-expected.jsonl")).unwrap();
    assert_eq!(lines.lines().count(), 38);
    for line in lines.lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let name = expected["file"].as_str().unwrap();
        let family = match family::read_revit(&sample(name)) {
            Err(family::RevitError::NoStreams) => Family::default(),
            read => read.expect(name),
        };
        let types = family.types.iter().map(|each| {
            let values = each
                .parameters
                .iter()
                .map(|p| (p.name.clone(), json!(p.value)));
            json!({"name": each.name, "parameters": values.collect::<Map<_, _>>()})
        });
        // The other reader does not translate.
        let category = match expected["category"].as_str() {
            Some("Allgemeines Modell") => Some("Generic Models"),
            Some("Profile") => Some("Profiles"),
            Some("Марки по нескольким категориям") => {
                Some("Multi-Category Tags")
            }
            english => english,
        };
        assert_eq!(family.category.as_deref(), category, "{name}");
        assert_eq!(
            json!(family.revit_version),
            expected["revit_version"],
            "{name}"
        );
        assert_eq!(json!(family.omniclass), expected["omniclass"], "{name}");
        assert_eq!(
            family.thumbnail.is_some(),
            expected["has_thumbnail"],
            "{name}"
        );
        assert_eq!(Value::from_iter(types), expected["types"], "{name}");
    }
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn the_folder_gives_36_families_and_1197_types() {
    let (families, others) = read_all();
    assert_eq!(families.len(), 36);
    assert_eq!(
        families
            .iter()
            .map(|family| family.types.len())
            .sum::<usize>(),
        1197
    );
    let [backup, container] = &others[..] else {
        panic!("{others:?}")
    };
    assert!(backup.contains(".0001.RFA: Skipped"), "{backup}");
    assert!(
        container.contains("Rejected") && container.contains("no streams"),
        "{container}"
    );
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn two_doors_are_of_pine() {
    let (families, _) = read_all();
    let doors = families
        .iter()
        .filter(|family| family.category.as_deref() == Some("Doors"));
    let pine: Vec<_> = doors
        .filter(|door| {
            let values = door.types.iter().flat_map(|each| &each.parameters);
            values
                .filter_map(Parameter::material)
                .any(|name| name.to_lowercase().contains("pine"))
        })
        .map(|door| door.name.as_str())
        .collect();
    assert!(
        pine.len() == 2 && pine.iter().all(|name| name.contains("Andersen")),
        "{pine:?}"
    );
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn every_kind_and_quantity_is_understood_and_survives_a_download() {
    for family in read_all().0 {
        for parameter in family.types.iter().flat_map(|each| &each.parameters) {
            let Parameter {
                kind,
                number,
                inherited,
                ..
            } = parameter;
            assert!(!matches!(kind, Kind::Other(_)), "{parameter:?}");
            assert!(
                number.is_some() || *inherited || !kind.is_numeric(),
                "{parameter:?}"
            );
        }
        let imported = family_of(file("a.json", serde_json::to_vec(&family).unwrap()));
        assert_eq!(
            imported,
            Family {
                warnings: Vec::new(),
                ..family
            }
        );
    }
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn shared_parameter_files_are_not_taken_for_catalogs() {
    for entry in fs::read_dir(samples().join("shared-parameters")).unwrap() {
        let entries = read([file("A.txt", fs::read(entry.unwrap().path()).unwrap())]);
        assert!(
            matches!(
                entries[..],
                [Entry {
                    content: Content::Skipped(_),
                    ..
                }]
            ),
            "{entries:?}"
        );
    }
}

#[test]
#[ignore = "needs TALLYARD_SAMPLES"]
fn every_shared_parameter_file_is_read_whole_and_survives_a_round_trip() {
    let files = Vec::from_iter(fs::read_dir(samples().join("shared-parameters")).unwrap());
    assert_eq!(files.len(), 6);
    let records = |bytes: &[u8]| {
        let text = family::text::decode(bytes);
        let cells = |line: &str| {
            Vec::from_iter(
                line.trim()
                    .split('\t')
                    .map(|cell| cell.trim().to_lowercase()),
            )
        };
        let is_record = |line: &&str| line.starts_with("PARAM") || line.starts_with("GROUP");
        Vec::from_iter(text.lines().filter(is_record).map(cells))
    };
    for entry in files {
        let path = entry.unwrap().path();
        let original = fs::read(&path).unwrap();
        let (file, receipt) = family::shared::read(&original).unwrap();
        assert_eq!(receipt.errors, [""; 0], "{path:?}");
        let exported = family::shared::write(&file);
        assert_eq!(family::shared::read(&exported).unwrap().0, file, "{path:?}");
        // Older releases write fewer columns.
        let (before, after) = (records(&original), records(&exported));
        assert_eq!(before.len(), after.len(), "{path:?}");
        for (before, after) in before.iter().zip(after) {
            assert!(after.starts_with(before), "{path:?}: {before:?} {after:?}");
        }
    }
}
