use query::Limits;
use serde_json::json;

use crate::fixture::{Fixture, length};

#[tokio::test]
async fn each_table_has_its_rows() {
    let joinery = Fixture::joinery().await;
    assert_eq!(
        joinery.rows("SELECT family, collection, category, revit_version, revision, type_count FROM families WHERE family IN ('Panel Door', 'Marker') ORDER BY 1").await,
        json!([["Marker", "", null, null, 1, 0], ["Panel Door", "doors", "Doors", 2024, 1, 2]])
    );
    assert_eq!(
        joinery
            .rows("SELECT count(*), count(DISTINCT type_id) FROM types")
            .await,
        json!([[5, 5]])
    );
    assert_eq!(
        joinery.rows("SELECT name, kind, value, number, unit, guid FROM parameters WHERE type_name = '1000' ORDER BY 1").await,
        json!([
            ["Hersteller", "text", "Türwerk", null, null, null],
            ["Rahmen", "material", "Knotty pine", null, null, null],
            ["Width", "length", "1000", 1.0, "mm", null],
        ])
    );
}

#[tokio::test]
async fn an_empty_library_has_empty_tables() {
    let empty = Fixture::empty(Limits::default()).await;
    let counts = "SELECT (SELECT count(*) FROM families), (SELECT count(*) AS t FROM types), (SELECT count(*) AS p FROM parameters)";
    assert_eq!(empty.rows(counts).await, json!([[0, 0, 0]]));
}

#[tokio::test]
async fn columns_need_no_names_of_their_own() {
    let joinery = Fixture::joinery().await;
    assert_eq!(
        joinery
            .rows("SELECT count(*), (SELECT count(*) FROM types), count(*) FROM types")
            .await,
        json!([[5, 5, 5]])
    );
    let repeats = "SELECT revision, revision::text, revision, 1 AS n, 2 AS n FROM families
                   WHERE family = 'Marker' UNION ALL SELECT 0, '', 0, 0, 0 ORDER BY 1";
    assert_eq!(
        joinery.rows(repeats).await,
        json!([[0, "", 0, 0, 0], [1, "1", 1, 1, 2]])
    );
}

#[tokio::test]
async fn parameters_are_columns_of_types() {
    let joinery = Fixture::joinery().await;
    let wide = r#"SELECT family, "Leaf", to_mm("Width") FROM types WHERE category = 'Doors' AND "Width" >= inch(36) ORDER BY 3"#;
    assert_eq!(
        joinery.rows(wide).await,
        json!([["Panel Door", "Oak", 914.4], ["Innentür", null, 1000.0]])
    );
    assert_eq!(
        joinery
            .rows("SELECT to_mm(宽度) FROM types WHERE 宽度 IS NOT NULL")
            .await,
        json!([[1200.0]])
    );
}

#[tokio::test]
async fn lengths_are_equal_in_any_unit() {
    let joinery = Fixture::joinery().await;
    let equal = r#"SELECT type_name FROM types WHERE "Width" = ft(3) AND "Width" = inch(36) AND "Width" = mm(914.4) AND "Width" = cm(91.44)"#;
    assert_eq!(joinery.rows(equal).await, json!([["Wide"]]));
    assert_eq!(
        joinery.rows("SELECT to_inch(mm(914.4)), mm(NULL)").await,
        json!([[36.0, null]])
    );
}

#[tokio::test]
async fn doors_of_pine_are_found_through_any_material() {
    let pine = "SELECT DISTINCT f.family FROM parameters p JOIN families f USING (family_id)
        WHERE f.category = 'Doors' AND kind = 'material' AND value ILIKE '%pine%' ORDER BY 1";
    assert_eq!(
        Fixture::joinery().await.rows(pine).await,
        json!([["Innentür"], ["Panel Door"]])
    );
}

#[tokio::test]
async fn a_value_of_the_other_sort_is_null_with_a_warning() {
    let answer = Fixture::joinery()
        .await
        .sql(r#"SELECT "Width" FROM types WHERE family = '防火门'"#)
        .await;
    assert_eq!(json!(answer.rows), json!([[null]]));
    assert_eq!(
        answer.warnings,
        [
            r#""Width" is length in 4 types, but text in 1. Those are NULL in types. The parameters table has them all."#
        ]
    );
}

#[tokio::test]
async fn a_length_compared_with_a_bare_number_warns() {
    let joinery = Fixture::joinery().await;
    let warning = async |text: &str| {
        joinery
            .sql(text)
            .await
            .warnings
            .into_iter()
            .find(|warning| warning.contains("bare"))
    };
    assert_eq!(
        warning(r#"SELECT 1 FROM types WHERE "宽度" > 900"#)
            .await
            .unwrap(),
        r#""宽度" is in metres, and is compared with the bare number 900. Did you mean mm(900) or inch(900)?"#
    );
    for bare in [
        r#"SELECT 1 FROM types t WHERE 900 <= t."Width""#,
        r#"SELECT 1 FROM types WHERE "Width" BETWEEN mm(1) AND 900"#,
        r#"SELECT 1 FROM types WHERE "Width" IN (900, 1000)"#,
        r#"SELECT family FROM types GROUP BY 1 HAVING max("Width") > 900"#,
        "SELECT 1 FROM parameters WHERE name = 'Width' AND number > 900",
    ] {
        assert!(warning(bare).await.is_some(), "{bare}");
    }
    for meant in [
        r#"SELECT 1 FROM types WHERE "Width" > mm(900) AND "Width" > 0 AND to_mm("Width") > 900"#,
        r#"SELECT 1 FROM (SELECT to_mm("Width") AS "Width" FROM types) WHERE "Width" > 900"#,
        "SELECT 1 FROM parameters WHERE number > 900",
    ] {
        assert_eq!(warning(meant).await, None, "{meant}");
    }
}

#[tokio::test]
async fn a_star_gives_the_fixed_columns_whatever_else_is_mentioned() {
    const FIXED: &str = "family_id family category type_id type_name";
    let joinery = Fixture::joinery().await;
    let check = async |text: &str, expected: &str| {
        let names: Vec<_> = joinery
            .sql(text)
            .await
            .columns
            .into_iter()
            .map(|column| column.name)
            .collect();
        assert_eq!(names.join(" "), expected, "{text}");
    };
    check(
        r#"SELECT * FROM types WHERE "Leaf" = 'Oak' ORDER BY "Width""#,
        FIXED,
    )
    .await;
    check(
        r#"SELECT T.*, "Code" FROM Types t"#,
        &format!("{FIXED} Code"),
    )
    .await;
    check(
        r#"SELECT * EXCLUDE (type_id, "Code") FROM types"#,
        "family_id family category type_name",
    )
    .await;
    check(
        r#"SELECT * FROM types a JOIN types b ON a."Code" = b."Code""#,
        &format!("{FIXED} {FIXED}"),
    )
    .await;
    check(
        r#"WITH types AS (SELECT *, "Code" FROM types) SELECT * FROM types"#,
        &format!("{FIXED} Code"),
    )
    .await;
}

#[tokio::test]
async fn a_filter_does_not_fail_on_a_replaced_revision() {
    let fixture = Fixture::empty(Limits::default()).await;
    let family =
        |name: &str, category: &str| json!({"name": name, "category": category, "types": []});
    fixture
        .upload(&[family("A", "none"), family("B", "2")])
        .await;
    fixture.upload(&[family("A", "1")]).await;
    assert_eq!(
        fixture
            .rows("SELECT family FROM families WHERE CAST(category AS int) > 1")
            .await,
        json!([["B"]])
    );
}

#[tokio::test]
async fn a_type_keeps_its_id_across_revisions() {
    let fixture = Fixture::empty(Limits::default()).await;
    let family = |names: [&str; 2], width: u32| json!({"name": "Door", "types": names.map(|name| json!({"name": name, "parameters": [length("Width", width)]}))});
    let ids = "SELECT type_id FROM types ORDER BY type_name";
    fixture.upload(&[family(["A", "B"], 900)]).await;
    let before = fixture.rows(ids).await;
    fixture.upload(&[family(["C", "A"], 1000)]).await;
    let after = fixture.rows(ids).await;
    assert_eq!(before[0], after[0]);
    assert_ne!(before[1], after[1]);
}

#[tokio::test]
async fn answers_are_plain_json() {
    let answer = Fixture::joinery()
        .await
        .sql("SELECT 1, 1.5::decimal(4, 2), true, 'a', [2, NULL], TIMESTAMP '2020-01-02 03:04:05', DATE '2020-01-02', 1.0 / 0, NULL")
        .await;
    assert_eq!(
        json!(answer.rows),
        json!([[
            1,
            1.5,
            true,
            "a",
            [2, null],
            "2020-01-02T03:04:05Z",
            "2020-01-02",
            null,
            null
        ]])
    );
    let types: Vec<_> = answer
        .columns
        .iter()
        .map(|column| column.type_name.as_str())
        .collect();
    assert_eq!(
        types,
        [
            "integer",
            "number",
            "boolean",
            "text",
            "list",
            "timestamp",
            "date",
            "number",
            "other"
        ]
    );
}

#[tokio::test]
async fn explain_shows_the_plan() {
    let plan = Fixture::joinery()
        .await
        .rows("EXPLAIN SELECT family FROM types;")
        .await
        .to_string();
    assert!(plan.contains("Scan: table=types"), "{plan}");
}

#[tokio::test]
async fn each_query_has_its_own_time() {
    let empty = Fixture::empty(Limits::default()).await;
    let now = async || empty.rows("SELECT now()::text").await[0][0].to_string();
    let mut last = now().await;
    // By the third, one has been planned in the state that another left.
    for _ in 0..3 {
        tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        let next = now().await;
        assert_ne!(last, next);
        last = next;
    }
}
