use model::browse::{Facet, LibraryFilter, LibraryPage};
use query::{Limits, QueryError};
use serde_json::{Value, json};

use crate::fixture::Fixture;

async fn browse(fixture: &Fixture, filter: Value) -> Result<LibraryPage, QueryError> {
    fixture
        .engine
        .browse(serde_json::from_value::<LibraryFilter>(filter).unwrap())
        .await
}

async fn check(cases: &[(Value, &[&str])]) {
    let joinery = Fixture::joinery().await;
    for (filter, expected) in cases {
        let page = browse(&joinery, filter.clone()).await.unwrap();
        let names: Vec<_> = page
            .families
            .iter()
            .map(|family| family.name.as_str())
            .collect();
        assert_eq!(
            (names.as_slice(), page.total),
            (*expected, expected.len() as u64),
            "{filter}"
        );
    }
}

fn counts(page: &LibraryPage, facet: Facet) -> Vec<(&str, u64)> {
    page.facets[facet as usize]
        .values
        .iter()
        .map(|count| (count.value.as_str(), count.families))
        .collect()
}

#[tokio::test]
async fn search_finds_every_word_anywhere_and_puts_names_first() {
    check(&[
        (
            json!({"q": "DOOR"}),
            &["Panel Door", "Innentür", "Stool", "防火门"],
        ),
        (json!({"q": "door pine narrow"}), &["Panel Door"]),
        (json!({"q": "TÜRWERK"}), &["Innentür"]),
        (json!({"q": "橡木"}), &["Stool"]),
        (json!({"q": "火"}), &["防火门"]),
        (json!({"q": "manufacturer"}), &["Innentür", "Panel Door"]),
        (json!({"q": "\"knotty pine\""}), &["Innentür"]),
        (json!({"q": "\"pine knotty\""}), &[]),
        (json!({"q": ".*"}), &[]),
    ])
    .await;
}

#[tokio::test]
async fn facets_narrow_together_and_widen_within_one() {
    check(&[
        (
            json!({"category": ["Doors"], "material_contains": "pine"}),
            &["Innentür", "Panel Door"],
        ),
        (
            json!({"material": ["Oak", "Knotty pine"]}),
            &["Innentür", "Panel Door"],
        ),
        (
            json!({"revit_version": ["2024"], "collection": ["doors"]}),
            &["Panel Door"],
        ),
        (json!({"manufacturer": ["Türwerk"]}), &["Innentür"]),
    ])
    .await;
}

#[tokio::test]
async fn a_facets_counts_ignore_its_own_choice() {
    let filter = json!({"category": ["Doors", "Windows"], "material_contains": "pine"});
    let page = browse(&Fixture::joinery().await, filter).await.unwrap();
    assert_eq!(
        counts(&page, Facet::Category),
        [("Doors", 2), ("Furniture", 1), ("Windows", 0)]
    );
    assert_eq!(
        counts(&page, Facet::Material),
        [("Knotty pine", 1), ("Wood - Pine", 1)]
    );
    assert_eq!(
        counts(&page, Facet::Manufacturer),
        [("Northwood", 1), ("Türwerk", 1)]
    );
    assert_eq!(
        counts(&page, Facet::RevitVersion),
        [("2024", 1), ("2021", 1)]
    );
    assert_eq!((page.total, page.library_total), (2, 5));
}

#[tokio::test]
async fn a_placeholder_is_no_material() {
    let page = browse(&Fixture::joinery().await, json!({})).await.unwrap();
    assert_eq!(
        counts(&page, Facet::Material),
        [("Wood - Pine", 2), ("Knotty pine", 1), ("Oak", 1)]
    );
}

#[tokio::test]
async fn one_type_must_meet_every_condition() {
    check(&[
        (
            json!({"param": ["Width"], "min": ["3' 0\""]}),
            &["Innentür", "Panel Door", "防火门"],
        ),
        (
            json!({"param": ["Width"], "min": ["3' 0\""], "exact": true}),
            &["Innentür", "Panel Door"],
        ),
        (
            json!({"param": ["Width"], "min": ["30"], "max": ["30"], "units": "imperial"}),
            &["Panel Door"],
        ),
        (json!({"param": ["Width"], "is": ["1 m"]}), &["Innentür"]),
        (
            json!({"param": ["Width"], "is": ["3' - 3.37\""], "units": "imperial"}),
            &["Innentür"],
        ),
        (json!({"param": ["Width"], "is": ["Varies"]}), &["防火门"]),
        (json!({"param": ["code"]}), &["Panel Door"]),
        (
            json!({"param": ["Width", "Leaf"], "is": ["", "oak"], "min": ["900"]}),
            &["Panel Door"],
        ),
        (
            json!({"param": ["Width", "Leaf"], "is": ["", "Wood - Pine"], "min": ["900"]}),
            &[],
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_condition_that_cannot_hold_says_why() {
    let joinery = Fixture::joinery().await;
    for (filter, cause) in [
        (json!({"param": ["Leef"]}), "Did you mean \"Leaf\"?"),
        (json!({"param": ["Code"], "min": ["1"]}), "Code is text"),
        (json!({"param": ["Width"], "max": ["9OO"]}), "9OO"),
        (json!({"q": "a ".repeat(17)}), "16 words"),
    ] {
        let error = browse(&joinery, filter).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn each_sort_puts_the_unknown_last() {
    check(&[
        (
            json!({"sort": "category"}),
            &["Innentür", "Panel Door", "防火门", "Stool", "Marker"],
        ),
        (
            json!({"sort": "collection"}),
            &["Innentür", "Panel Door", "Stool", "Marker", "防火门"],
        ),
        (
            json!({"sort": "revit_version"}),
            &["Panel Door", "防火门", "Innentür", "Marker", "Stool"],
        ),
        (
            json!({"sort": "types"}),
            &["Panel Door", "Innentür", "Stool", "防火门", "Marker"],
        ),
        (
            json!({"sort": "newest"}),
            &["Marker", "Stool", "防火门", "Innentür", "Panel Door"],
        ),
    ])
    .await;
}

#[tokio::test]
async fn pages_cover_the_library_once_and_stop_at_the_last() {
    let fixture = Fixture::empty(Limits::default()).await;
    let names: Vec<_> = (0..100).map(|number| format!("Door {number}")).collect();
    fixture
        .upload(
            &names
                .iter()
                .rev()
                .map(|name| json!({"name": name, "types": []}))
                .collect::<Vec<_>>(),
        )
        .await;
    let mut seen = Vec::new();
    for page in [0, 2, u32::MAX] {
        let page = browse(&fixture, json!({"page": page})).await.unwrap();
        seen.extend(page.families.into_iter().map(|family| family.name));
    }
    assert_eq!(seen, names);
}
