//! Saved queries, and their use as views.

use model::{
    people::{Me, Role},
    saved::{Definition, QueryToSave, SavedQuery},
    sql::TableName,
};
use query::QueryError;
use serde_json::json;

use crate::fixture::Fixture;

impl Fixture {
    pub async fn save(&self, name: &str, sql: &str) -> Result<SavedQuery, QueryError> {
        self.replace(None, name, sql).await
    }

    async fn replace(
        &self,
        id: Option<i64>,
        name: &str,
        sql: &str,
    ) -> Result<SavedQuery, QueryError> {
        let query = QueryToSave {
            name: name.to_owned(),
            definition: Definition {
                sql: sql.to_owned(),
                ..Definition::default()
            },
        };
        self.engine.save_query(&viewer(), id, query).await
    }
}

fn viewer() -> Me {
    Me {
        name: "viewer".to_owned(),
        role: Role::Viewer,
        preferences: Default::default(),
    }
}

#[track_caller]
fn check_refused<T: std::fmt::Debug>(outcome: Result<T, QueryError>, words: &str) {
    let refusal = outcome.unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

#[tokio::test]
async fn a_view_has_its_own_names_and_follows_the_library() {
    let mut fixture = Fixture::joinery().await;
    let wide = r#"SELECT *, "Width" FROM types WHERE "Width" > mm(900); -- wide ones"#;
    fixture.save("Wide types, 90+", wide).await.unwrap();
    fixture.reopen().await;
    let through = r#"WITH types AS (SELECT 1) SELECT a.type_name, b."Width"
        FROM saved.wide_types_90 a JOIN saved."Wide types, 90+" b USING (type_id) ORDER BY 2"#;
    let answer = fixture.sql(through).await;
    assert_eq!(json!(answer.rows), json!([["Wide", 0.9144], ["1000", 1.0]]));
    assert_eq!(answer.warnings.len(), 1, "the view's own, once");

    let gate = json!({"name": "Gate", "types": [{"name": "G", "parameters": [crate::fixture::length("Width", 3000)]}]});
    fixture.upload(&[gate]).await;
    assert_eq!(fixture.sql(through).await.rows.len(), 3);

    let schemas = fixture.engine.schemas().await.unwrap();
    let views = schemas.iter().find(|it| it.name == "saved").unwrap();
    assert_eq!(views.tables, ["wide_types_90"]);
    let (schema, table) = (views.name.clone(), views.tables[0].clone());
    let columns = fixture.engine.columns(&TableName { schema, table }).await;
    assert_eq!(columns.unwrap()[5].name, "Width");
}

#[tokio::test]
async fn only_a_sound_query_with_a_free_name_is_saved() {
    let fixture = Fixture::joinery().await;
    fixture.save("门 list", "SELECT 1").await.unwrap();
    let cases = [
        (
            "门-LIST",
            "SELECT 1",
            "viewer has already saved a query as \"门 list\"",
        ),
        (" ?! ", "SELECT 1", "needs a letter"),
        (&"x".repeat(101), "SELECT 1", "100 characters"),
        ("a", "", "empty"),
        ("a", "SELECT nothing FROM types", "No column"),
        ("a", "EXPLAIN SELECT 1", "cannot be saved"),
        ("a", "DROP TABLE types", "only reads"),
        ("a", "SELECT * FROM saved.b", "no saved query \"b\""),
        ("a", "SELECT * FROM saved.a", "a uses a"),
    ];
    for (name, sql, words) in cases {
        check_refused(fixture.save(name, sql).await, words);
    }
    assert_eq!(fixture.engine.saved_queries().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_view_in_use_keeps_its_name_and_cannot_close_a_cycle() {
    let fixture = Fixture::joinery().await;
    let a = fixture.save("a", "SELECT 1 AS x").await.unwrap().summary.id;
    let b = fixture.save("B", "SELECT x FROM saved.a").await.unwrap();
    let c = fixture
        .save("c", "SELECT (SELECT x FROM saved.b)")
        .await
        .unwrap();

    let cycle = fixture.replace(Some(a), "a", "SELECT * FROM saved.c");
    check_refused(cycle.await, "a uses c uses b uses a");
    let me = viewer();
    check_refused(
        fixture.replace(Some(a), "z", "SELECT 1").await,
        "First change \"B\"",
    );
    check_refused(
        fixture.engine.delete_saved_query(&me, a).await,
        "First change \"B\"",
    );
    assert_eq!(fixture.rows("SELECT * FROM saved.c").await, json!([[1]]));

    let changed = fixture
        .replace(Some(a), "A!", "SELECT 2 AS y")
        .await
        .unwrap();
    assert_eq!(changed.used_by, std::slice::from_ref(&b.summary));
    match fixture.engine.sql("SELECT * FROM saved.b".into()).await {
        Err(QueryError::Invalid { detail, span }) => {
            assert!(
                detail.starts_with("In the saved query b: No column"),
                "{detail}"
            );
            assert_eq!(span.unwrap().column, 21);
        }
        other => panic!("{other:?}"),
    }

    fixture
        .replace(Some(b.summary.id), "B", "SELECT 3 AS x")
        .await
        .unwrap();
    fixture.replace(Some(a), "z", "SELECT 1").await.unwrap();
    fixture
        .engine
        .delete_saved_query(&me, c.summary.id)
        .await
        .unwrap();
    let again = fixture.save("c", "SELECT 1").await.unwrap();
    assert!(
        again.summary.id > c.summary.id,
        "an old link must not lead to a new query"
    );
}

#[tokio::test]
async fn views_are_bounded_in_depth_and_in_size() {
    let fixture = Fixture::empty(Default::default()).await;
    fixture.save("v1", "SELECT 1 AS x").await.unwrap();
    let save = async |level: usize| {
        let sql = format!("SELECT x FROM saved.v{}", level - 1);
        fixture.save(&format!("v{level}"), &sql).await
    };
    for level in 2..=8 {
        save(level).await.unwrap();
    }
    assert_eq!(fixture.rows("SELECT * FROM saved.v8").await, json!([[1]]));
    check_refused(save(9).await, "8 levels");

    let thirty = |view: &str| vec![format!("SELECT x FROM saved.{view}"); 30].join(" UNION ALL ");
    fixture.save("wide", &thirty("v1")).await.unwrap();
    check_refused(fixture.save("wider", &thirty("wide")).await, "500 tables");
}

#[tokio::test]
async fn a_plan_counts_each_steps_rows() {
    let fixture = Fixture::joinery().await;
    let sql = "SELECT category, count(*) FROM types GROUP BY 1";
    let steps = fixture.engine.profile(sql.into()).await.unwrap().steps;
    let (answer, scan) = (&steps[0], steps.last().unwrap());
    assert_eq!((answer.depth, answer.rows), (0, Some(2)), "{steps:#?}");
    assert_eq!((&*scan.name, scan.rows), ("Scan", Some(3)), "{steps:#?}");
    assert!(scan.computing_ms > Some(0.0) && scan.detail.contains("types"));
}
