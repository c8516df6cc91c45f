use std::time::Duration;

use catalog::Catalog;
use fastrand::Rng;
use futures::{StreamExt, future::join_all, stream::FuturesUnordered};
use query::Limits;
use serde_json::json;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection, sqlite::SqliteConnectOptions};
use tempfile::TempDir;
use tokio::net::TcpListener;

use crate::{fixture::Fixture, shared::servers::postgres::Postgres};

const TEXTS: &[&str] = &[
    "'a'", "'A'", "'B'", "'é'", "'a '", "''", "'1'", "'1.0'", "'it''s'", "'a%'", "NULL",
];
const PATTERNS: &[&str] = &["'a%'", "'_'", "'%_'", "'a\\%'", "'%b%'", "'_ '"];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "-1",
    "0.0",
    "-0.0",
    "0.1",
    "1.5",
    "9007199254740993",
    "NULL",
];
const TIMES: &[&str] = &[
    "'2026-03-01'",
    "'2026-03-01T12:00:00.5'",
    "'1969-12-31'",
    "'2200-01-01'",
];
const FLAGS: &[&str] = &["true", "false"];

type Columns<'a> = &'a [(&'a str, &'a [&'a str])];

fn filter(rng: &mut Rng, columns: Columns, depth: u8) -> String {
    let (column, values) = *rng.choice(columns).unwrap();
    let [a, b, c, d] = [(); 4].map(|()| *rng.choice(values).unwrap());
    let not = *rng.choice(&["", "NOT "]).unwrap();
    match rng.u8(..if depth == 0 { 8 } else { 10 }) {
        0 => format!("{column} IS {not}NULL"),
        1 => format!("{column} {not}IN ({a}, {b}, {c}, {d})"),
        2 | 3 if values == TEXTS => {
            let like = rng.choice(["LIKE", "LIKE", "ILIKE"]).unwrap();
            format!("{column} {not}{like} {}", rng.choice(PATTERNS).unwrap())
        }
        kind if kind < 8 => format!(
            "{column} {} {a}",
            rng.choice(["=", "<>", "<", "<=", ">", ">="]).unwrap()
        ),
        _ => {
            let [a, b] = [(); 2].map(|()| filter(rng, columns, depth - 1));
            format!("{not}({a} {} {b})", rng.choice(["AND", "OR"]).unwrap())
        }
    }
}

/// As a column of the answer, a filter is worked out here, on all the table's rows.
async fn check_agreement(fixture: &Fixture, columns: Columns<'_>) {
    let mut rng = Rng::with_seed(5);
    let filters: Vec<_> = (0..100).map(|_| filter(&mut rng, columns, 2)).collect();
    let named = filters
        .iter()
        .zip(0..)
        .map(|(filter, n)| format!(", {filter} AS f{n}"));
    let named: String = named.collect();
    let plain = fixture
        .sql(&format!("SELECT id{named} FROM db.t ORDER BY id"))
        .await;
    let mut sent = 0;
    for (place, filter) in filters.iter().enumerate() {
        let passing = plain.rows.iter().filter(|row| row[place + 1] == true);
        let passing: Vec<_> = passing.map(|row| [&row[0]]).collect();
        let pushed = format!("SELECT id FROM db.t WHERE {filter} ORDER BY id");
        assert_eq!(fixture.rows(&pushed).await, json!(passing), "{filter}");
        if sent < 20 {
            let plan = fixture.rows(&format!("EXPLAIN {pushed}")).await;
            sent += usize::from(plan.to_string().contains("AS t WHERE"));
        }
    }
    assert_eq!(
        sent, 20,
        "too few filters were pushed down to show anything"
    );

    let plan = fixture
        .rows("EXPLAIN SELECT id FROM db.t WHERE i > 0 LIMIT 2")
        .await;
    let plan = plan
        .to_string()
        .replace(['\\', '"'], "")
        .replace("::int8", "");
    assert!(
        plan.contains("sql=SELECT t.id FROM") && plan.contains("$1) LIMIT 2"),
        "{plan}"
    );
    let kept_here = "SELECT count(*) FROM (SELECT 1 FROM db.t WHERE id % 2 = 0 LIMIT 2)";
    assert_eq!(fixture.rows(kept_here).await, json!([[2]]));
}

#[tokio::test]
async fn postgresql_gives_the_same_rows_with_filters_pushed_down() {
    let (fixture, postgres) = (
        Fixture::empty(Limits::default()).await,
        Postgres::start(&["db"]),
    );
    postgres.execute("db", r#"
        ALTER DATABASE db SET TimeZone = 'Asia/Tokyo';
        CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        CREATE TABLE t (id serial, i bigint, f float8, r real, n numeric, b bool, d date, z timestamptz,
            s text COLLATE "und-x-icu", k text COLLATE blind, c char(3));
        INSERT INTO t (i, f, r, n, b, d, z, s, k, c)
        SELECT i, f::float8, f::real, f::numeric, i > 0, d::date, (d || z)::timestamptz, s, s, s FROM (VALUES
            (0, '-0', '2026-03-01', ' 12:00:00.5Z', 'a'), (1, '0.1', '2026-03-02', ' 00:00Z', 'A'),
            (-1, 'NaN', 'infinity', '', 'B'), (9007199254740993, '1.5', '-infinity', '', 'é'),
            (2, '-1', '1969-12-31', ' 00:00Z', 'a '), (3, '1', '2026-03-01', ' 00:00Z', ''),
            (4, '0', NULL, NULL, 'a%'), (NULL, NULL, NULL, NULL, NULL)) v (i, f, d, z, s)"#);
    fixture.add_source("db", &postgres.url("db")).await.unwrap();
    let row = fixture.rows("SELECT * FROM db.t WHERE id = 2").await;
    let expected = json!([[
        2,
        1,
        0.1,
        0.1,
        0.1,
        true,
        "2026-03-02",
        "2026-03-02T00:00:00Z",
        "A",
        "A",
        "A"
    ]]);
    assert_eq!(row, expected);
    let columns = [
        ("i", NUMBERS),
        ("f", NUMBERS),
        ("r", NUMBERS),
        ("n", NUMBERS),
        ("b", FLAGS),
        ("d", TIMES),
        ("z", TIMES),
        ("s", TEXTS),
        ("k", TEXTS),
        ("c", TEXTS),
    ];
    check_agreement(&fixture, &columns).await;
}

#[tokio::test]
async fn sqlite_gives_the_same_rows_with_filters_pushed_down() {
    let (fixture, folder) = (
        Fixture::empty(Limits::default()).await,
        TempDir::new().unwrap(),
    );
    let path = folder.path().join("loose.db");
    let options = SqliteConnectOptions::new()
        .filename(&path)
        .create_if_missing(true);
    let mut database = options.connect().await.unwrap();
    let rows = "
        CREATE TABLE t (id INTEGER PRIMARY KEY, i INT, f, m INTEGER, s TEXT COLLATE NOCASE, p TEXT COLLATE RTRIM);
        INSERT INTO t (i, f, m, s, p) VALUES (0, -0.0, 1, 'a', 'a'), (1, 0.1, 'a', 'A', 'a '),
            ('', 9007199254740993, 1.5, 'é', ''), (-1, 1, x'0B', 1, ' '), (2, '', '', 'B', 'A'),
            (9007199254740993, 1.5, 'A', 'it''s', '1.0'), (NULL, NULL, NULL, NULL, NULL)";
    database.execute(rows).await.unwrap();
    fixture
        .add_source("db", path.to_str().unwrap())
        .await
        .unwrap();
    let loose = fixture
        .rows("SELECT i, m FROM db.t WHERE id < 5 ORDER BY id")
        .await;
    assert_eq!(
        loose,
        json!([[0, "1"], [1, "a"], [null, "1.5"], [-1, "0B"]])
    );
    let columns = [
        ("i", NUMBERS),
        ("f", NUMBERS),
        ("m", TEXTS),
        ("s", TEXTS),
        ("p", TEXTS),
    ];
    check_agreement(&fixture, &columns).await;
}

async fn until_sleeping(postgres: &Postgres, statements: usize) {
    let sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    while postgres.execute("db", sleeping).trim() != statements.to_string() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

#[tokio::test]
async fn postgresql_is_only_read_and_never_as_a_catalog() {
    let fixture = Fixture::empty(Limits::default()).await;
    let postgres = Postgres::start(&["db"]);
    postgres.execute(
        "db",
        "
        CREATE SEQUENCE s; CREATE VIEW writes AS SELECT nextval('s');
        CREATE VIEW slow AS SELECT pg_sleep(600)::text AS x;
        CREATE SCHEMA old; CREATE TABLE old.\"Parts\" AS SELECT 1 AS x",
    );
    fixture.add_source("db", &postgres.url("db")).await.unwrap();
    assert_eq!(
        fixture.rows(r#"SELECT * FROM db."old.parts""#).await,
        json!([[1]])
    );
    let refusal = fixture.refusal("SELECT * FROM db.writes").await;
    assert!(refusal.contains("read-only transaction"), "{refusal}");
    let refusal = fixture.refusal("SELECT * FROM db.pg_authid").await;
    assert!(
        refusal.ends_with("The tables are old.Parts, slow, writes."),
        "{refusal}"
    );

    tokio::select! {
        answer = fixture.sql("SELECT * FROM db.slow") => panic!("{answer:?}"),
        () = until_sleeping(&postgres, 1) => {}
    }
    if cfg!(target_os = "linux") {
        let stopped = tokio::time::timeout(Duration::from_secs(60), until_sleeping(&postgres, 0));
        stopped
            .await
            .expect("a cancelled query stops in PostgreSQL too");
    }

    Catalog::open(&postgres.url("db")).await.unwrap();
    let later = fixture.refusal("SELECT * FROM db.users").await;
    let anew = fixture
        .add_source("own", &postgres.url("db"))
        .await
        .unwrap_err();
    for refusal in [later, anew] {
        assert!(refusal.contains("which no query may read"), "{refusal}");
    }
}

#[tokio::test]
async fn a_slow_or_locked_table_holds_up_only_its_own_sources_queries() {
    let fixture = Fixture::empty(Limits::default()).await;
    let postgres = Postgres::start(&["db"]);
    postgres.execute(
        "db",
        "CREATE VIEW slow AS SELECT pg_sleep(6000)::text AS x; CREATE TABLE t AS SELECT 1 AS x",
    );
    for name in ["erp", "other"] {
        fixture.add_source(name, &postgres.url("db")).await.unwrap();
    }
    let others = async {
        until_sleeping(&postgres, 4).await;
        for text in ["SELECT 1", "SELECT x FROM other.t"] {
            assert_eq!(fixture.rows(text).await, json!([[1]]));
        }
    };
    let slow = (0..6).map(|_| fixture.refusal("SELECT * FROM erp.slow"));
    let mut slow = FuturesUnordered::from_iter(slow);
    tokio::select! {
        refusal = slow.next() => panic!("{refusal:?}"),
        () = others => {}
    }
    drop(slow);

    let mut holder = PgConnection::connect(&postgres.url("db")).await.unwrap();
    holder.execute("BEGIN; LOCK TABLE t").await.unwrap();
    let refusal = fixture.refusal("SELECT x FROM erp.t").await;
    assert!(
        refusal.starts_with("The source erp cannot be read") && refusal.contains("lock timeout"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_query_that_runs_out_of_time_names_its_source() {
    let limits = Limits {
        timeout: Duration::from_secs(1),
        ..Limits::default()
    };
    let (fixture, folder) = (Fixture::empty(limits).await, TempDir::new().unwrap());
    let path = folder.path().join("slow.db");
    let options = SqliteConnectOptions::new().filename(&path);
    let mut database = options.create_if_missing(true).connect().await.unwrap();
    let endless = "CREATE VIEW endless AS
        WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r";
    database.execute(endless).await.unwrap();
    let path = path.to_str().unwrap();
    fixture.add_source("db", path).await.unwrap();
    // On a busy machine, the time can be up before the source has been reached.
    for _ in 0..100 {
        let refusal = fixture.refusal("SELECT * FROM db.endless").await;
        if refusal.contains("time limit of 1s. The source db may be slow.") {
            return;
        }
    }
    panic!("the source was never named");
}

#[tokio::test]
async fn a_source_that_hangs_keeps_no_other_query_waiting() {
    let fixture = Fixture::empty(Limits::default()).await;
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let source = catalog::SourceRow {
        name: "erp".into(),
        url: format!("postgres://user:secret@{}/db", silent.local_addr().unwrap()),
        added_by: "admin".into(),
        added_at: catalog::now(),
    };
    fixture
        .library
        .catalog()
        .put_source(&source, 1)
        .await
        .unwrap();
    let mut hung =
        FuturesUnordered::from_iter((0..8).map(|_| fixture.refusal("SELECT * FROM erp.stock")));
    // Twice as many as may run at once are waiting before any has been given up.
    let _connections = tokio::select! {
        connections = join_all([(); 8].map(|()| silent.accept())) => connections,
        refusal = hung.next() => panic!("{refusal:?}"),
    };
    assert_eq!(fixture.rows("SELECT 1").await, json!([[1]]));
    let refusals: Vec<_> = hung.collect().await;
    for refusal in refusals {
        assert_eq!(
            refusal,
            "The source erp cannot be read: it did not answer within 5 seconds."
        );
    }
}

#[tokio::test]
async fn a_slip_in_a_location_is_named_without_repeating_it() {
    let fixture = Fixture::empty(Limits::default()).await;
    for (name, url, words) in [
        ("erp", "postgres://user:hunter2", "Write postgres://USER"),
        (
            "erp",
            "postgres://user@127.0.0.1:1/db?password=x@hunter2/x",
            "Write postgres://USER",
        ),
        (
            "erp",
            "postgres://user@127.0.0.1:1/db?pasword=hunter2",
            "unknown setting",
        ),
        ("erp", "user:hunter2@host/db", "A location is a whole path"),
        ("public", "/", "one of Tallyard's own schemas"),
        ("my erp", "/", "such as prices_2026"),
    ] {
        let refusal = fixture.add_source(name, url).await.unwrap_err();
        assert!(
            refusal.contains(words) && !refusal.contains("hunter2"),
            "{refusal}"
        );
    }
}
