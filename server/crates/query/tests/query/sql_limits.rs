use std::time::Duration;

use query::{Limits, MAX_SQL_BYTES};
use serde_json::json;

use crate::fixture::Fixture;

async fn refusal(fixture: &Fixture, text: &str) -> String {
    fixture
        .engine
        .sql(text.to_owned())
        .await
        .expect_err(text)
        .to_string()
}

#[tokio::test]
async fn rows_past_the_limit_are_cut_with_a_warning() {
    let fixture = Fixture::empty(Limits {
        rows: 3,
        ..Limits::default()
    })
    .await;
    let whole = fixture.sql("SELECT * FROM range(3)").await;
    assert_eq!((whole.rows.len(), whole.truncated), (3, false));
    let cut = fixture
        .sql("SELECT * FROM range(10000) ORDER BY 1 DESC")
        .await;
    assert_eq!(
        (json!(cut.rows), cut.truncated),
        (json!([[9999], [9998], [9997]]), true)
    );
    assert!(cut.warnings[0].contains("limit of 3 rows"));
}

#[tokio::test]
async fn endless_queries_are_stopped_and_give_up_their_turn() {
    let fixture = Fixture::empty(Limits {
        timeout: Duration::from_secs(1),
        ..Limits::default()
    })
    .await;
    let endless = [
        "SELECT sum(value) FROM range(9000000000000000000)",
        "SELECT max(a.value + b.value) FROM range(1000000) a, range(9000000000000) b",
        "SELECT count(*) FROM range(1000000) a JOIN range(9000000000000) b ON a.value + b.value < 0",
        "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r",
    ];
    for refusal in futures::future::join_all(endless.map(|text| refusal(&fixture, text))).await {
        assert!(refusal.contains("time limit of 1s"), "{refusal}");
    }
    // As many callers as may run at once give up. Queries that kept running would keep every turn.
    for text in endless {
        futures::future::join_all(
            [text; 4].map(|text| {
                tokio::time::timeout(Duration::from_millis(200), refusal(&fixture, text))
            }),
        )
        .await;
        assert!(finds_a_turn(&fixture).await, "after {text}");
    }
}

/// A busy machine may be slow to stop a query, so one refusal proves nothing.
async fn finds_a_turn(fixture: &Fixture) -> bool {
    for _ in 0..20 {
        if fixture.engine.sql("SELECT 1".into()).await.is_ok() {
            return true;
        }
    }
    false
}

#[tokio::test]
async fn a_hungry_query_is_stopped_at_the_memory_limit() {
    let fixture = Fixture::empty(Limits {
        memory_bytes: 2 << 20,
        ..Limits::default()
    })
    .await;
    let refusal = refusal(
        &fixture,
        "SELECT count(DISTINCT value % 9999991) FROM range(100000000)",
    )
    .await;
    assert!(refusal.contains("memory limit of 2 MB"), "{refusal}");
    assert_eq!(
        fixture
            .rows("SELECT count(DISTINCT value) FROM range(100)")
            .await,
        json!([[100]])
    );
}

#[tokio::test]
async fn functions_cannot_make_huge_text() {
    let fixture = Fixture::empty(Limits::default()).await;
    for text in [
        "SELECT repeat('x', 2000000000)",
        "SELECT lpad('x', value * 1000000) FROM range(1000)",
        "SELECT replace(repeat('x', 1000), 'x', repeat('y', 1000))",
    ] {
        let refusal = refusal(&fixture, text).await;
        assert!(refusal.contains("limit of 32 KB"), "{text}: {refusal}");
    }
    assert!(
        refusal(&fixture, "SELECT range(2000000000)")
            .await
            .contains("Invalid function 'range'")
    );
    let modest = "SELECT repeat('ab', 2), lpad('7', 3, '0'), replace('a b', ' ', '--'), regexp_replace('a1', '\\d', '#'), concat_ws('/', 'a', NULL, 1)";
    assert_eq!(
        fixture.rows(modest).await,
        json!([["abab", "007", "a--b", "a#", "a/1"]])
    );
}

#[tokio::test]
async fn long_and_deep_queries_are_refused() {
    let fixture = Fixture::empty(Limits::default()).await;
    let chain = |terms: usize| format!("SELECT 1{}", "+1".repeat(terms - 1));
    assert_eq!(fixture.rows(&chain(400)).await, json!([[400]]));
    assert!(
        refusal(&fixture, &chain(MAX_SQL_BYTES / 2 - 10))
            .await
            .contains("limit of 500 operators")
    );
    assert!(
        refusal(&fixture, &chain(MAX_SQL_BYTES))
            .await
            .contains("limit of 128 KB")
    );
    let nested = format!("SELECT {}1{}", "(".repeat(1000), ")".repeat(1000));
    assert!(
        refusal(&fixture, &nested)
            .await
            .contains("limit of 50 levels")
    );
}
