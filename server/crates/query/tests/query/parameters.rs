use model::{
    browse::ValueCount,
    kind::Kind,
    parameters::{ParameterName, ParameterPage},
    units::UnitSystem,
};
use query::{Limits, QueryError};
use serde_json::{Value, json};

use crate::fixture::{Fixture, length, text};

async fn list(fixture: &Fixture, filter: Value) -> ParameterPage {
    fixture
        .engine
        .parameters(serde_json::from_value(filter).unwrap())
        .await
        .unwrap()
}

fn uses(page: &ParameterPage) -> Vec<(&str, u64, u64)> {
    page.parameters
        .iter()
        .map(|usage| (usage.name.as_str(), usage.families, usage.types))
        .collect()
}

fn counts(values: &[ValueCount]) -> Vec<(&str, u64)> {
    values
        .iter()
        .map(|count| (count.value.as_str(), count.families))
        .collect()
}

#[tokio::test]
async fn names_are_listed_by_use_and_can_be_narrowed() {
    let joinery = Fixture::joinery().await;
    let all = list(&joinery, json!({})).await;
    assert_eq!(uses(&all)[..2], [("Width", 4, 5), ("Leaf", 2, 3)]);
    assert_eq!(all.parameters[0].kinds, [Kind::Length, Kind::Text]);

    let makers = list(&joinery, json!({"q": "manuf"})).await;
    assert_eq!(
        uses(&makers),
        [("Hersteller", 1, 1), ("Manufacturer", 1, 2)]
    );
    assert_eq!(
        makers.parameters[0].english_name.as_deref(),
        Some("Manufacturer")
    );

    let seats = list(
        &joinery,
        json!({"category": ["Furniture"], "kind": "material"}),
    )
    .await;
    assert_eq!(uses(&seats), [("Seat", 1, 1)]);
    assert_eq!(seats.kinds, [Kind::Length, Kind::Material, Kind::Text]);
}

#[tokio::test]
async fn a_family_with_a_name_as_two_kinds_counts_once() {
    let fixture = Fixture::empty(Limits::default()).await;
    let types = [
        json!({"name": "A", "parameters": [length("Size", 1)]}),
        json!({"name": "B", "parameters": [text("Size", "big")]}),
    ];
    fixture
        .upload(&[json!({"name": "Box", "types": types})])
        .await;
    assert_eq!(uses(&list(&fixture, json!({})).await), [("Size", 1, 2)]);
}

#[tokio::test]
async fn each_value_and_bin_leads_to_its_families() {
    let fixture = Fixture::joinery().await;
    let yard = json!({"name": "Width", "kind": "length", "value": "3' - 0\""});
    let types = [
        json!({"name": "A", "parameters": [yard]}),
        json!({"name": "B", "parameters": [length("Width", 2001)]}),
    ];
    fixture
        .upload(&[json!({"name": "Gate", "types": types})])
        .await;

    for units in [UnitSystem::Metric, UnitSystem::Imperial] {
        let values = fixture
            .engine
            .parameter_values(ParameterName {
                name: "Width".into(),
                units: Some(units),
            })
            .await
            .unwrap();
        assert_eq!(
            (values.distinct_values, values.commonest[0].families),
            (6, 2)
        );
        assert_eq!(counts(&values.categories), [("Doors", 3), ("Furniture", 1)]);
        assert_eq!(values.histogram.iter().map(|bin| bin.types).sum::<u64>(), 6);

        let total = async |filter| {
            fixture
                .engine
                .browse(serde_json::from_value(filter).unwrap())
                .await
                .unwrap()
                .total
        };
        for (value, families) in counts(&values.commonest) {
            assert_eq!(
                total(json!({"param": ["Width"], "is": [value], "units": units})).await,
                families,
                "{value}"
            );
        }
        for bin in values.histogram.iter().filter(|bin| bin.types > 0) {
            assert_eq!(
                total(
                    json!({"param": ["Width"], "min": [bin.min], "max": [bin.max], "units": units})
                )
                .await,
                bin.types
            );
        }
    }
}

#[tokio::test]
async fn an_unknown_name_is_not_found() {
    let asked = ParameterName {
        name: "Leef".into(),
        units: None,
    };
    let outcome = Fixture::joinery()
        .await
        .engine
        .parameter_values(asked)
        .await;
    assert!(
        matches!(&outcome, Err(QueryError::NotFound(detail)) if detail.ends_with("\"Leaf\"?")),
        "{outcome:?}"
    );
}
