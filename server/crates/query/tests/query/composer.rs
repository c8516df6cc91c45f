//! Compositions, from their JSON to their answers.

use model::compose::Composition;
use serde_json::{Value, json};

use crate::fixture::{Fixture, length, material, text};

fn field(name: &str, kind: &str) -> Value {
    match name {
        "material" => json!({"origin": "material", "name": "Any material"}),
        "family" | "type_name" | "category" => json!({"origin": "type", "name": name}),
        _ => json!({"origin": "parameter", "name": name, "kind": kind}),
    }
}

fn joined(name: &str, kind: &str) -> Value {
    json!({"origin": "joined", "name": name, "kind": kind})
}

fn composed(json: Value) -> Composition {
    serde_json::from_value(json).unwrap()
}

async fn answer(fixture: &Fixture, composition: Value) -> Value {
    fixture.rows(&composed(composition).sql().unwrap()).await
}

fn testing(field: Value, operator: &str, values: &[&str]) -> Value {
    json!({
        "conditions": [{"field": field, "operator": operator, "values": values}],
        "columns": [{"origin": "type", "name": "type_name"}],
    })
}

fn first_cells(rows: &Value) -> Vec<&str> {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row[0].as_str().unwrap()).collect()
}

#[tokio::test]
async fn pine_doors_at_least_36_inches_wide() {
    let composition = composed(json!({
        "category": "Doors",
        "conditions": [
            {"field": field("material", ""), "operator": "contains", "values": ["pine"]},
            {"field": field("Width", "length"), "operator": "at_least", "values": ["3' 0\""]},
        ],
        "columns": [field("family", ""), field("Width", "length")],
    }));
    let expected = r#"SELECT family_id,
  family AS "Family",
  to_mm("Width") AS "Width (mm)"
FROM types
WHERE category = 'Doors'
  AND type_id IN (
    SELECT type_id FROM parameters
    WHERE category = 'Doors' AND kind = 'material' AND value ILIKE '%pine%')
  AND "Width" >= inch(36)
ORDER BY 2, 3"#;
    assert_eq!(composition.sql().unwrap(), expected);

    let fixture = Fixture::joinery().await;
    assert_eq!(
        fixture.rows(expected).await,
        json!([["2", "Innentür", 1000.0]])
    );
    let counts = fixture.rows(&composition.count_sql().unwrap()).await;
    assert_eq!(counts, json!([[1, 1]]));

    // Each condition's suggestions obey the other.
    let materials = composition.suggestions_sql(0, "", 9).unwrap();
    assert_eq!(
        fixture.rows(&materials).await,
        json!([["Knotty pine", 1], ["Oak", 1]])
    );
    let widths = composition.suggestions_sql(1, "", 9).unwrap();
    assert_eq!(fixture.rows(&widths).await, json!([[0.762, 1], [1.0, 1]]));
}

#[tokio::test]
async fn each_operator_finds_its_types() {
    let fixture = Fixture::joinery().await;
    let cases: [(_, _, &[&str], &[&str]); 19] = [
        ("Width", "at_least", &["914.4"], &["1000", "Wide"]),
        ("Width", "above", &["36 in"], &["1000"]),
        ("Width", "at_most", &["0.762 m"], &["Low", "Narrow"]),
        ("Width", "below", &["2' 6\""], &["Low"]),
        ("Width", "is", &["3'", "400"], &["Low", "Wide"]),
        (
            "Width",
            "is_not",
            &["3'", "400"],
            &["1000", "Narrow", "甲级"],
        ),
        ("Width", "between", &["700", "950"], &["Narrow", "Wide"]),
        ("Width", "between", &["", "500"], &["Low"]),
        ("Width", "absent", &[], &["甲级"]),
        ("Leaf", "is", &[" OAK "], &["Wide"]),
        (
            "Leaf",
            "is_not",
            &["oak"],
            &["1000", "Low", "Narrow", "甲级"],
        ),
        ("Leaf", "starts_with", &["wood", "<"], &["Narrow", "甲级"]),
        ("Leaf", "lacks", &["o"], &["1000", "Low"]),
        (
            "Leaf",
            "present",
            &["left over"],
            &["Narrow", "Wide", "甲级"],
        ),
        (
            "Leaf",
            "contains",
            &[" "],
            &["1000", "Low", "Narrow", "Wide", "甲级"],
        ),
        ("family", "contains", &["TÜR"], &["1000"]),
        (
            "material",
            "contains",
            &["PINE"],
            &["1000", "Low", "Narrow"],
        ),
        ("material", "lacks", &["pine"], &["Wide", "甲级"]),
        ("material", "is", &["oak", "knotty pine"], &["1000", "Wide"]),
    ];
    for (name, operator, values, expected) in cases {
        let kind = if name == "Width" {
            "length"
        } else {
            "material"
        };
        let rows = answer(&fixture, testing(field(name, kind), operator, values)).await;
        assert_eq!(first_cells(&rows), expected, "{name} {operator} {values:?}");
    }
}

#[test]
fn a_value_that_does_not_fit_is_named() {
    let fault = |operator, value| {
        let composition = composed(testing(field("Width", "length"), operator, &[value]));
        composition.sql().unwrap_err().to_string()
    };
    assert_eq!(fault("is", "9OO"), "Width: \"9OO\" is not a length.");
    assert!(fault("is", "1) OR (1=1").contains("is not a length"));
    assert!(fault("contains", "9").contains("does not fit"));
}

#[tokio::test]
async fn groups_are_totalled_sorted_and_cut_in_the_users_units() {
    let fixture = Fixture::joinery().await;
    let widest = json!({"function": "greatest", "field": field("Width", "length")});
    let composition = composed(json!({
        "units": "imperial",
        "groups": [field("Manufacturer", "text")],
        "totals": [
            {"function": "types"}, {"function": "families"}, widest,
            {"function": "sum", "field": field("Width", "length")},
        ],
        "sort": [{"by": {"total": widest}}],
        "limit": 1,
    }));
    let answer = fixture.sql(&composition.sql().unwrap()).await;
    let headings: Vec<_> = answer.columns.iter().map(|it| &it.name).collect();
    let expected = [
        "Manufacturer",
        "Types",
        "Families",
        "Greatest Width (in)",
        "Sum of Width (in)",
    ];
    assert_eq!(headings, expected);
    assert_eq!(json!(answer.rows), json!([["Northwood", 2, 1, 36.0, 66.0]]));
}

#[tokio::test]
async fn yes_and_no_and_units_without_a_function() {
    let fixture = Fixture::empty(Default::default()).await;
    let fan = |name, quiet| {
        json!({"name": name, "parameters": [
            {"name": "Quiet", "kind": "boolean", "value": quiet},
            {"name": "Speed", "kind": "velocity", "value": 3.048, "unit": "m/s"},
        ]})
    };
    let types = [fan("A", true), fan("B", false)];
    fixture
        .upload(&[json!({"name": "Fan", "types": types})])
        .await;
    let (quiet, speed) = (field("Quiet", "boolean"), field("Speed", "velocity"));
    let composition = json!({
        "units": "imperial",
        "conditions": [
            {"field": quiet, "operator": "no"},
            {"field": speed, "operator": "is", "values": ["10"]},
        ],
        "groups": [field("type_name", ""), quiet, speed],
    });
    assert_eq!(
        answer(&fixture, composition).await,
        json!([["B", false, 10.0]])
    );
}

#[tokio::test]
async fn a_join_forgives_letter_case_spaces_and_numbers_saved_as_text() {
    let fixture = Fixture::joinery().await;
    let prices = "SELECT * FROM (VALUES
        (' a1', '762', 10, DATE '2026-01-01'), ('A2', 'n/a', 20, DATE '2026-02-01'),
        ('a2', '1000', 25, DATE '2026-03-01'), ('', '', 99, NULL)
    ) AS t(\"Code\", size, \"Width\", since)";
    fixture.save("Prices", prices).await.unwrap();
    let price = joined("Width", "integer");
    let joining = |own: Value, other: Value, only_matches: bool| {
        json!({
            "join": {"schema": "saved", "table": "prices", "own": own, "other": other, "only_matches": only_matches},
            "columns": [field("type_name", ""), price],
        })
    };
    let mut by_code = joining(field("Code", "text"), joined("Code", "text"), false);
    assert_eq!(
        answer(&fixture, by_code.clone()).await,
        json!([
            ["1000", null],
            ["Low", null],
            ["Narrow", 10],
            ["Wide", 20],
            ["Wide", 25],
            ["甲级", null]
        ])
    );
    let counts = composed(by_code.clone()).count_sql().unwrap();
    assert_eq!(fixture.rows(&counts).await, json!([[5, 4, 2]]));

    by_code["conditions"] = json!([
        {"field": joined("since", "date"), "operator": "above", "values": ["2026-01-31"]},
        {"field": price, "operator": "below", "values": ["25"]},
        {"field": field("material", ""), "operator": "is", "values": ["oak"]},
    ]);
    let narrowed = fixture.sql(&composed(by_code).sql().unwrap()).await;
    assert_eq!(json!(narrowed.rows), json!([["Wide", 20]]));

    let spaced = [json!({"name": "900  x 2100", "parameters": []})];
    fixture
        .upload(&[json!({"name": "Spaced", "types": spaced})])
        .await;
    let sizes = r#"SELECT '900 X   2100' AS size, 5 AS "Width""#;
    fixture.save("Sizes", sizes).await.unwrap();
    let mut by_name = joining(field("type_name", ""), joined("size", "text"), true);
    by_name["join"]["table"] = json!("sizes");
    assert_eq!(answer(&fixture, by_name).await[0][1], 5);

    let by_size = joining(field("Width", "length"), joined("size", "text"), true);
    assert_eq!(
        answer(&fixture, by_size).await,
        json!([["1000", 25], ["Narrow", 10]])
    );
}

#[tokio::test]
async fn a_code_matches_only_the_number_that_it_spells() {
    let fixture = Fixture::empty(Default::default()).await;
    let codes = ["12", " 7 ", "007", "12E0", "12.5", "9007199254740993"];
    let types = codes.map(|code| json!({"name": code, "parameters": [text("Code", code)]}));
    let family = json!({"name": "Coded", "types": types});
    fixture.upload(&[family]).await;
    let articles = "SELECT * FROM (VALUES (7, 7.0, 'a'), (12, 12.5, 'b'),
        (9007199254740992, 9007199254740992.0, 'c'), (9007199254740993, 12.0, 'd')
    ) AS t(whole, float, row)";
    fixture.save("Articles", articles).await.unwrap();
    let by = async |key: Value| {
        let join = json!({
            "schema": "saved", "table": "articles", "own": field("Code", "text"), "other": key,
            "only_matches": true,
        });
        let columns = [joined("row", "text"), field("type_name", "")];
        answer(&fixture, json!({"join": join, "columns": columns})).await
    };
    assert_eq!(
        by(joined("whole", "integer")).await,
        json!([["a", "7"], ["b", "12"], ["d", "9007199254740993"]])
    );
    assert_eq!(
        by(joined("float", "number")).await,
        json!([["a", "7"], ["b", "12.5"], ["d", "12"]])
    );
}

#[tokio::test]
async fn any_text_stays_text() {
    const PIECES: [&str; 16] = [
        "'",
        "\"",
        "\\",
        "%",
        "_",
        "--",
        "/*",
        ";",
        ") OR (1=1",
        "\n",
        "$1",
        "a",
        "É",
        "门",
        ".",
        "`",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = |most| {
        let pieces = (0..random.usize(1..=most)).map(|_| PIECES[random.usize(..PIECES.len())]);
        pieces.collect::<String>()
    };
    let (category, name) = (
        format!("<{}>", PIECES.concat()),
        format!("[{}]", PIECES.concat()),
    );
    let (category, name) = (category.replace('\n', ""), name.replace('\n', ""));
    let values: Vec<_> = (0..60).map(|_| format!("x{}x", word(4))).collect();
    let types = values.iter().enumerate().map(|(number, value)| {
        let parameters = [
            text(&name, value),
            material("Leaf", value),
            length("Width", 1),
        ];
        json!({"name": format!("{number:02}"), "parameters": parameters})
    });
    let family = json!({"name": "Odd", "category": category, "types": types.collect::<Vec<_>>()});
    let fixture = Fixture::empty(Default::default()).await;
    fixture.upload(&[family]).await;

    for round in 0..45 {
        let (operator, typed) = match round % 3 {
            0 => ("is", values[round].clone()),
            1 => ("contains", word(2)),
            _ => ("starts_with", format!("x{}", word(1))),
        };
        let passes = |value: &str| match operator {
            "is" => value == typed,
            "contains" => value.contains(typed.trim()),
            _ => value.starts_with(typed.trim()),
        };
        let tested = [&*name, "material"][round % 2];
        let mut composition = testing(field(tested, "text"), operator, &[&typed]);
        composition["category"] = json!(category);
        composition["columns"] = json!([field(&name, "text")]);
        let suggestions = composed(composition.clone()).suggestions_sql(0, &typed, 99);

        let mut expected: Vec<_> = values.iter().filter(|value| passes(value)).collect();
        expected.sort();
        let rows = answer(&fixture, composition).await;
        assert_eq!(first_cells(&rows), expected, "{operator} {typed:?}");
        let suggested = fixture.rows(&suggestions.unwrap()).await;
        let suggested = first_cells(&suggested);
        assert!(expected.iter().all(|value| suggested.contains(&&***value)));
    }
}
