//! The generated library, as the reader sees it.

use std::collections::HashSet;

use family::{Content, File};
use model::family::{Family, Parameter};

fn families(seed: u64, count: usize) -> Vec<Family> {
    let files = simulate::library(seed, count).into_iter();
    let files = files.map(|made| File {
        path: made.path,
        bytes: made.bytes.into(),
    });
    let read = family::read_files(files.collect()).map(|entry| match entry.content {
        Content::Revit { family, .. } => family,
        other => panic!("{}: {other:?}", entry.file),
    });
    read.collect()
}

fn values(family: &Family) -> impl Iterator<Item = &Parameter> {
    family.types.iter().flat_map(|each| &each.parameters)
}

#[test]
fn a_seed_always_gives_the_same_bytes() {
    assert_eq!(simulate::library(1, 3), simulate::library(1, 3));
    assert_ne!(simulate::library(1, 3), simulate::library(2, 3));
}

#[test]
fn every_family_is_distinct_and_reads_without_warnings() {
    let families = families(3, 78);
    let names: HashSet<_> = families.iter().map(|family| &family.name).collect();
    assert_eq!(names.len(), 78);
    for family in &families {
        assert_eq!(family.warnings, [""; 0], "{}", family.name);
        assert!(
            family
                .category
                .as_ref()
                .is_some_and(|category| category.is_ascii())
        );
        assert!(family.types.len() > 1, "{}", family.name);
        let width_and_height = &family.thumbnail.as_ref().unwrap().bytes()[16..24];
        assert_eq!(width_and_height, [0, 0, 0, 128, 0, 0, 0, 128]);
    }
}

#[test]
fn twelve_families_show_every_feature() {
    for seed in 0..3 {
        let families = families(seed, 12);
        let doors = families
            .iter()
            .filter(|family| family.category.as_deref() == Some("Doors"));
        let of_pine: HashSet<_> = doors
            .map(|door| values(door).any(|p| p.value.contains("Pine")))
            .collect();
        assert_eq!(of_pine, HashSet::from([true, false]));
        let any = |test: fn(&Parameter) -> bool| families.iter().flat_map(values).any(test);
        assert!(any(|p| p.inherited));
        assert!(any(|p| p.value.contains("' - ")));
        assert!(any(|p| p.name == "Hersteller"));
        assert!(any(|p| p.name == "制造商"));
    }
}
