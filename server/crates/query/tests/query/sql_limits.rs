use std::time::Duration;

use query::{Limits, MAX_SQL_BYTES};
use serde_json::json;

use crate::fixture::Fixture;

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
    for refusal in futures::future::join_all(endless.map(|text| fixture.refusal(text))).await {
        assert!(refusal.contains("time limit of 1s"), "{refusal}");
    }
    // As many callers as may run at once give up. Queries that kept running would keep every turn.
    for text in endless {
        futures::future::join_all(
            [text; 4].map(|text| {
                tokio::time::timeout(Duration::from_millis(200), fixture.refusal(text))
            }),
        )
        .await;
        assert!(finds_a_turn(&fixture).await, "after {text}");
    }
}

#[tokio::test]
async fn a_join_that_rejects_every_pair_is_stopped() {
    let fixture = Fixture::empty(Limits {
        timeout: Duration::from_secs(1),
        ..Limits::default()
    })
    .await;
    let (a, b) = ("range(50000) a", "range(9000000000000) b");
    let same_key = "a.value % 2 = b.value % 2";
    for from in [
        format!("{a} JOIN {b} ON a.value + b.value < 0"),
        format!("{a} JOIN {b} ON {same_key} AND a.value + b.value < 0"),
        format!("{a} LEFT ANTI JOIN {b} ON {same_key}"),
    ] {
        let text = format!("SELECT count(*) FROM {from}");
        futures::future::join_all([&text; 4].map(|text| fixture.refusal(text))).await;
        assert!(finds_a_turn(&fixture).await, "after {text}");
    }
}

/// A busy machine may be slow to stop a query, so one refusal proves nothing.
async fn finds_a_turn(fixture: &Fixture) -> bool {
    for _ in 0..300 {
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
    let refusal = fixture
        .refusal("SELECT count(DISTINCT value % 9999991) FROM range(100000000)")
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
        let refusal = fixture.refusal(text).await;
        assert!(refusal.contains("limit of 32 KB"), "{text}: {refusal}");
    }
    assert!(
        fixture
            .refusal("SELECT range(2000000000)")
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
        fixture
            .refusal(&chain(MAX_SQL_BYTES / 2 - 10))
            .await
            .contains("limit of 500 operators")
    );
    assert!(
        fixture
            .refusal(&chain(MAX_SQL_BYTES))
            .await
            .contains("limit of 128 KB")
    );
    let nested = format!("SELECT {}1{}", "(".repeat(1000), ")".repeat(1000));
    assert!(
        fixture
            .refusal(&nested)
            .await
            .contains("limit of 50 levels")
    );
}

/// `SELECT {column} AS x` from itself, `levels` times over.
fn nested(seed: &str, column: &str, levels: usize) -> String {
    let level = |n| format!(", t{n} AS (SELECT {column} AS x FROM t{})", n - 1);
    let levels_text: String = (1..=levels).map(level).collect();
    format!("WITH t0 AS (SELECT {seed} AS x FROM range(3)){levels_text} SELECT x FROM t{levels}")
}

#[tokio::test]
async fn no_value_doubles_without_end() {
    let fixture = Fixture::empty(Limits::default()).await;
    for text in [
        &nested("'x'", "x || x", 40),
        &nested("CAST(value AS TEXT)", "x || x", 40),
        &nested("CAST(value AS TEXT)", "concat(x, x)", 40),
        &nested("[value]", "x || x", 40),
        &nested("CAST(value AS TEXT)", "encode(x, 'hex')", 40),
        "WITH RECURSIVE r AS (SELECT 'x' AS s UNION ALL SELECT s || s FROM r) SELECT count(s) FROM r",
        "SELECT s FROM (SELECT repeat('x', value) AS s FROM range(9000000, 9000001)), range(9000)",
        "SELECT (SELECT string_agg('word', ' ') FROM range(100000)) FROM range(9000)",
    ] {
        let refusal = fixture.refusal(text).await;
        assert!(refusal.contains("limit of 32 KB"), "{text}: {refusal}");
    }
    let modest =
        "SELECT value || '!', [value] || 7, count(*) FROM range(2) GROUP BY 1, 2 ORDER BY 1";
    let answer = fixture.sql(modest).await;
    assert_eq!(
        json!(answer.rows),
        json!([["0!", [0, 7], 1], ["1!", [1, 7], 1]])
    );
    assert!(!answer.columns[0].name.contains("limit"), "{answer:?}");
}

#[tokio::test]
async fn a_window_counts_against_the_memory_limit() {
    let limits = Limits {
        memory_bytes: 2 << 20,
        ..Limits::default()
    };
    let fixture = Fixture::empty(limits).await;
    let window = |rows: u64| format!("SELECT sum(value) OVER () FROM range({rows}) LIMIT 1");
    let refusal = fixture.refusal(&window(9_000_000_000)).await;
    assert!(refusal.contains("memory limit of 2 MB"), "{refusal}");
    assert_eq!(fixture.rows(&window(4)).await, json!([[6]]));
}

#[tokio::test]
async fn short_queries_that_would_plan_for_ever_are_refused() {
    let fixture = Fixture::empty(Limits::default()).await;
    let doubling = |n| {
        format!(
            ", t{n} AS (SELECT * FROM t{0} UNION ALL SELECT * FROM t{0})",
            n - 1
        )
    };
    let doubling: String = (1..=40).map(doubling).collect();
    let wrapped = |before: &str, after: &str| {
        format!(
            "SELECT {}value > 1{} FROM range(3)",
            before.repeat(20),
            after.repeat(20)
        )
    };
    for (text, limit) in [
        (
            format!("WITH t0 AS (SELECT 1){doubling} SELECT * FROM t40"),
            "500 tables and SELECTs",
        ),
        (["SELECT 1"; 600].join(" UNION "), "500 tables and SELECTs"),
        (wrapped("(", ") BETWEEN false AND true"), "100000 terms"),
        (
            wrapped("CASE WHEN ", " THEN value > 2 ELSE value < 5 END"),
            "100000 terms",
        ),
        (nested("value", "struct(x, x)", 40), "100000 fields"),
        (wrapped("coalesce(", ", NULL)"), "100000 terms"),
        (format!("SELECT {}", ["1"; 1001].join(", ")), "1000 columns"),
        (
            format!(
                "SELECT 1 FROM range(1) GROUP BY CUBE({})",
                ["value"; 40].join(", ")
            ),
            "10 columns",
        ),
    ] {
        let refusal = fixture.refusal(&text).await;
        assert!(refusal.contains(&format!("limit of {limit}")), "{refusal}");
    }
}

#[tokio::test]
async fn planning_that_is_abandoned_gives_up_its_turn() {
    let limits = Limits {
        timeout: Duration::from_secs(1),
        ..Limits::default()
    };
    let fixture = Fixture::empty(limits).await;
    let text = nested("value", "x + x", 40) + " WHERE x > 0";
    for refusal in futures::future::join_all([&text; 4].map(|text| fixture.refusal(text))).await {
        assert!(refusal.contains("limit of"), "{refusal}");
    }
    assert!(finds_a_turn(&fixture).await);
}
