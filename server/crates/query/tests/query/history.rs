//! Whatever has happened to the library and its segments, queries see its current families.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use fastrand::Rng;
use model::{browse::LibraryFilter, family::FamilyId, parameters::ParameterFilter};
use query::Limits;
use serde_json::{Value, json};

use crate::fixture::{Fixture, material};

const WOODS: [&str; 3] = ["Ash", "Oak", "Pine"];

/// What the library should hold of one family: a wood for each type.
struct Expected {
    id: FamilyId,
    woods: Vec<&'static str>,
    retired: bool,
}

type Model = BTreeMap<String, Expected>;

#[tokio::test]
async fn queries_follow_uploads_retirements_merges_restarts_and_damage() {
    for seed in 0..4 {
        let (mut rng, mut model) = (Rng::with_seed(seed), Model::new());
        let mut fixture = Fixture::empty(Limits::default()).await;
        for step in 0..40 {
            match rng.u8(0..10) {
                0..4 => upload(&fixture, &mut model, &mut rng, step).await,
                4..7 => toggle(&fixture, &mut model, &mut rng).await,
                7 | 8 => fixture.index.maintain().await.unwrap(),
                _ => {
                    damage(&fixture, &mut rng);
                    fixture.reopen().await;
                }
            }
            if rng.bool() {
                check(&fixture, &model, &format!("seed {seed}, step {step}")).await;
            }
        }
    }
}

async fn upload(fixture: &Fixture, model: &mut Model, rng: &mut Rng, step: usize) {
    let family = |_| {
        let woods: Vec<_> = (0..rng.usize(0..4))
            .map(|_| WOODS[rng.usize(..WOODS.len())])
            .collect();
        (format!("Door {}", rng.u8(0..8)), woods)
    };
    let families: BTreeMap<_, _> = (0..1 + step % 3).map(family).collect();
    let document = |(name, woods): (&String, &Vec<&str>)| {
        let types = (0..).zip(woods).map(|(number, wood)| json!({"name": format!("T{number}"), "parameters": [material("Leaf", wood)]}));
        json!({"name": name, "host": format!("Wall {step}"), "types": types.collect::<Vec<_>>()})
    };
    let ids = fixture
        .upload(&families.iter().map(document).collect::<Vec<_>>())
        .await;
    for ((name, woods), id) in families.into_iter().zip(ids) {
        model.insert(
            name,
            Expected {
                id,
                woods,
                retired: false,
            },
        );
    }
}

async fn toggle(fixture: &Fixture, model: &mut Model, rng: &mut Rng) {
    let Some(family) = rng.choice(model.values_mut()) else {
        return;
    };
    family.retired = !family.retired;
    if family.retired {
        fixture
            .library
            .retire("librarian", family.id)
            .await
            .unwrap();
    } else {
        fixture
            .library
            .restore("librarian", family.id)
            .await
            .unwrap();
    }
}

fn damage(fixture: &Fixture, rng: &mut Rng) {
    let Some(segment) = rng.choice(segments(fixture)) else {
        return;
    };
    let file = segment.join("terms.parquet");
    match rng.u8(0..4) {
        0 => fs::remove_dir_all(segment).unwrap(),
        1 => fs::write(file, "").unwrap(),
        2 => {
            let mut bytes = fs::read(&file).unwrap();
            let place = rng.usize(..bytes.len());
            bytes[place] ^= 1;
            fs::write(file, bytes).unwrap();
        }
        _ => {}
    }
}

fn segments(fixture: &Fixture) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(fixture.segments())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

async fn check(fixture: &Fixture, model: &Model, place: &str) {
    let current = || model.iter().filter(|(_, family)| !family.retired);
    let values: Vec<Value> = current()
        .flat_map(|(name, family)| family.woods.iter().map(move |wood| json!([name, wood])))
        .collect();
    assert_eq!(
        fixture
            .rows("SELECT family, value FROM parameters ORDER BY family, type_name")
            .await,
        json!(values),
        "{place}"
    );
    if !values.is_empty() {
        assert_eq!(
            fixture
                .rows(r#"SELECT family, "Leaf" FROM types ORDER BY family, type_name"#)
                .await,
            json!(values),
            "{place}"
        );
    }

    for retired in [false, true] {
        let filter = LibraryFilter {
            q: "door".into(),
            material: vec!["Pine".into()],
            retired,
            ..LibraryFilter::default()
        };
        let found: Vec<_> = fixture
            .engine
            .browse(filter)
            .await
            .unwrap()
            .families
            .iter()
            .map(|family| family.id)
            .collect();
        let pine = model
            .values()
            .filter(|family| family.retired == retired && family.woods.contains(&"Pine"));
        assert_eq!(
            found,
            pine.map(|family| family.id).collect::<Vec<_>>(),
            "{place}"
        );
    }

    let names = fixture
        .engine
        .parameters(ParameterFilter::default())
        .await
        .unwrap()
        .parameters;
    let usage = names.first().map_or((0, 0), |usage| {
        (usage.families as usize, usage.types as usize)
    });
    assert_eq!(
        usage,
        (
            current()
                .filter(|(_, family)| !family.woods.is_empty())
                .count(),
            values.len()
        ),
        "{place}"
    );
}

#[tokio::test]
async fn merging_leaves_few_segments_and_a_restart_keeps_them() {
    let mut fixture = Fixture::empty(Limits::default()).await;
    for number in 0..8 {
        fixture
            .upload(&[json!({"name": format!("Door {number}"), "types": []})])
            .await;
        fixture.index.snapshot().await.unwrap();
    }
    assert_eq!(segments(&fixture).len(), 8);
    fixture.index.maintain().await.unwrap();
    let merged = segments(&fixture);
    assert_eq!(merged.len(), 1);

    fixture.reopen().await;
    assert_eq!(segments(&fixture), merged);
    assert_eq!(
        fixture.rows("SELECT count(*) FROM families").await,
        json!([[8]])
    );
}

#[tokio::test]
async fn segments_of_another_library_are_not_trusted() {
    let (joinery, mut other) = (
        Fixture::joinery().await,
        Fixture::empty(Limits::default()).await,
    );
    other.upload(&[json!({"name": "Lamp", "types": []})]).await;
    fs::remove_dir(other.segments()).unwrap();
    fs::rename(joinery.segments(), other.segments()).unwrap();
    other.reopen().await;
    assert_eq!(
        other.rows("SELECT family FROM families").await,
        json!([["Lamp"]])
    );
}

#[tokio::test]
async fn an_answer_that_lacks_a_lost_pack_says_so() {
    let mut fixture = Fixture::empty(Limits::default()).await;
    let (names, family) = (
        "SELECT family FROM families",
        |name| json!({"name": name, "types": []}),
    );
    fixture.upload(&[family("Lost")]).await;
    assert_eq!(fixture.sql(names).await.warnings, [""; 0]);

    for member in ["a", "b"] {
        let packs = fixture.data().join("members").join(member).join("v1/packs");
        rot(&packs);
    }
    fixture.upload(&[family("Kept")]).await;
    fs::remove_dir_all(fixture.segments()).unwrap();
    fixture.reopen().await;
    let answer = fixture.sql(names).await;
    assert_eq!(json!(answer.rows), json!([["Kept"]]));
    assert!(answer.warnings[0].contains("families may be missing"));
}

/// Spoils every file in a folder.
fn rot(folder: &Path) {
    for entry in folder.read_dir().unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => rot(&path),
            path => fs::write(path, "rot").unwrap(),
        }
    }
}
