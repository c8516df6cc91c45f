//! A site that is stopped at any point goes on as if it had not been.

use std::{path::Path, time::Duration};

use model::{alert::Acknowledgement, rule::RuleKind};
use simulate::{Plan, csv};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use warehouse::{Error, Options, Table};

use crate::fixture::*;

const BATCHES: usize = 40;
const SECONDS_PER_BATCH: usize = 10;

pub enum Body {
    Items(String),
    Sensors(String),
    Reads(String),
}

fn simulation() -> simulate::Warehouse {
    simulate::Warehouse::new(Plan {
        site: SITE.into(),
        seed: 5,
        start: START_MS,
        cases_a_pallet: 2,
        items_a_case: 3,
        stored_s: 120,
        incidents_from_s: Some(20),
        ..Plan::default()
    })
}

pub fn bodies() -> Vec<Body> {
    let (mut simulation, mut bodies) = (simulation(), Vec::new());
    for _ in 0..BATCHES {
        let [mut items, mut sensors, mut reads] =
            [csv::ITEMS, csv::SENSORS, csv::READS].map(|header| format!("{}\n", header.trim()));
        for _ in 0..SECONDS_PER_BATCH {
            let second = simulation.step();
            csv::items(&mut items, &second.arrived);
            csv::sensors(&mut sensors, SITE, &second.measurements);
            csv::reads(&mut reads, SITE, &second.reads);
        }
        let has_rows = |body: &String| body.lines().count() > 1;
        bodies.extend(Some(items).filter(has_rows).map(Body::Items));
        bodies.extend(Some(sensors).filter(has_rows).map(Body::Sensors));
        bodies.extend(Some(reads).filter(has_rows).map(Body::Reads));
    }
    bodies
}

pub async fn set_up(server: &Server) {
    let mut simulation = simulation();
    server.put_site(simulation.site()).await.unwrap();
    for rule in simulation.rules() {
        // Before the first read, silence is measured on the server's own clock.
        if !matches!(
            rule.kind,
            RuleKind::SilentReader { .. } | RuleKind::SilentSensor { .. }
        ) {
            server.put_rule(rule).await.unwrap();
        }
    }
    let dwell = serde_json::json!({"id": "slow", "kind": "dwell", "for_s": 45});
    server.rule(dwell).await;
    let tags = (0..BATCHES * SECONDS_PER_BATCH).flat_map(|_| simulation.step().arrived);
    let links = Vec::from_iter(tags.map(|tag| (tag.product.to_owned(), tag.product)));
    server.link("product", &links).await;
}

pub async fn send(server: &Server, body: &Body) {
    let receipt = match body {
        Body::Items(text) => server.post_items(text.clone().into()).await,
        Body::Sensors(text) => server.post_measurements(SITE, text.clone().into()).await,
        Body::Reads(text) => server.post_reads(SITE, None, text.clone().into()).await,
    };
    assert_eq!(receipt.unwrap().rejected, 0);
}

pub async fn tables(server: &Server) -> Vec<Vec<String>> {
    let mut tables = Vec::new();
    for table in Table::ALL {
        tables.push(server.rows(table, &[]).await);
    }
    tables
}

#[track_caller]
pub fn check_same(found: &[Vec<String>], expected: &[Vec<String>]) {
    for ((table, found), expected) in Table::ALL.iter().zip(found).zip(expected) {
        let first_difference = found.iter().zip(expected).find(|(a, b)| a != b);
        assert_eq!(first_difference, None, "{table:?}");
        assert_eq!(found.len(), expected.len(), "{table:?}");
    }
}

/// Runs `work`, and then ends every task wherever it stands, with no clean stop.
pub fn live<T>(data: &Path, options: &Options, work: impl AsyncFnOnce(&Server) -> T) -> T {
    let runtime = Runtime::new().unwrap();
    let server = runtime.block_on(Server::open(data, options.clone()));
    let outcome = runtime.block_on(work(&server));
    runtime.shutdown_timeout(Duration::from_secs(10));
    outcome
}

#[test]
fn crashes_at_random_points_change_no_table() {
    let bodies = bodies();
    let folder = TempDir::new().unwrap();
    let unbroken = live(folder.path(), &Options::default(), async |server| {
        set_up(server).await;
        for body in &bodies {
            send(server, body).await;
        }
        tables(server).await
    });
    assert!(unbroken.iter().all(|rows| rows.len() > 3));

    let options = Options {
        archive_rows: 700,
        checkpoint_bytes: 50_000,
        ..Options::default()
    };
    let (folder, mut random) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(1));
    live(folder.path(), &options, set_up);
    let mut answered = 0;
    while answered < bodies.len() {
        live(folder.path(), &options, async |server| {
            for body in bodies[answered..].iter().take(random.usize(1..8)) {
                send(server, body).await;
                answered += 1;
            }
            server.maintain().await.unwrap();
            if let Some(body) = bodies.get(answered) {
                let crash = Duration::from_micros(random.u64(..30_000));
                let sent = tokio::time::timeout(crash, send(server, body)).await;
                answered += usize::from(sent.is_ok());
            }
        });
    }
    live(folder.path(), &options, async |server| {
        assert_eq!(server.count("sites WHERE checkpointed > 0").await, 1);
        check_same(&tables(server).await, &unbroken);
    });
}

#[tokio::test]
async fn an_edit_that_fails_leaves_the_settings_as_the_catalog_has_them() {
    let server = Fixture::new().await;
    // As if its commit had gone through, and then the connection had broken.
    let kept = keep_out_of_warm();
    let insert = format!("INSERT INTO rules (id, definition) VALUES ('keep-out', '{kept}')");
    server.sql(&insert).await;
    server
        .sql("CREATE TRIGGER lost BEFORE INSERT ON rules BEGIN SELECT RAISE(FAIL, 'lost'); END")
        .await;
    assert!(server.put_rule(rule(kept.clone())).await.is_err());
    assert_eq!(server.rules().rules, [rule(kept)]);
}

#[tokio::test]
async fn batches_whose_answers_were_lost_change_no_table_when_sent_again() {
    let (once, twice) = (Fixture::new().await, Fixture::new().await);
    for (server, times) in [(&once, 1), (&twice, 2)] {
        set_up(server).await;
        for body in &bodies() {
            for _ in 0..times {
                send(server, body).await;
            }
        }
    }
    check_same(&tables(&twice).await, &tables(&once).await);
}

#[test]
fn an_acknowledgement_survives_a_replay() {
    let (folder, options) = (TempDir::new().unwrap(), Options::default());
    let before = live(folder.path(), &options, async |server| {
        server.put_site(site(SITE)).await.unwrap();
        server.rule(keep_out_of_warm()).await;
        server.hear(&stay(0..20, "warm", [1])).await;
        let ids = vec![server.all_alerts().await[0].id.clone()];
        let note = "On my way".into();
        let acknowledgement = Acknowledgement { ids, note };
        let acknowledged = server.acknowledge("supervisor", &acknowledgement).await;
        // As if the crash had come part of the way through recording a burst.
        server.sql("UPDATE sites SET alerted = 0").await;
        acknowledged.unwrap().alerts
    });
    live(folder.path(), &options, async |server| {
        assert_eq!(server.snapshot(SITE).await.unwrap().state.zones[2].count, 1);
        assert_eq!(server.all_alerts().await, before);
    });
}

#[tokio::test]
async fn a_rule_that_only_the_catalog_has_reaches_the_site() {
    let mut server = Fixture::new().await;
    server.hear(&stay(0..20, "warm", [1])).await;
    let insert = format!(
        "INSERT INTO rules VALUES ('keep-out', '{}')",
        keep_out_of_warm()
    );
    server.sql(&insert).await;
    server.restart().await;
    server.hear(&stay(20..30, "warm", [1])).await;
    assert_eq!(server.rows(Table::Alerts, &["rule"]).await, ["keep-out"]);
}

#[tokio::test]
async fn a_checkpoint_takes_the_place_of_the_log_and_of_the_last_one() {
    let mut server = Fixture::new().await;
    for start in [0, 20] {
        server.hear(&stay(start..start + 20, "cold", [1, 2])).await;
        server.restart().await;
    }
    server.clean_up().await;
    for (kind, count) in [("log", 0), ("checkpoints", 1)] {
        let objects = format!("objects WHERE object_key LIKE '%/{kind}/%'");
        assert_eq!(server.count(&objects).await, count, "{kind}");
    }
    let snapshot = server.snapshot(SITE).await.unwrap().state;
    assert_eq!((snapshot.zones[1].count, snapshot.moves.len()), (2, 2));
    assert_eq!(server.rows(Table::Reads, &["epc"]).await.len(), 80);
}

#[tokio::test]
async fn a_catalog_that_fails_to_record_alerts_loses_none() {
    let server = Fixture::new().await;
    server.rule(keep_out_of_warm()).await;
    server.sql("ALTER TABLE alerts RENAME TO away").await;
    let refused = server.try_hear(SITE, &stay(0..20, "warm", [1])).await;
    assert!(matches!(refused, Err(Error::Unavailable(_))), "{refused:?}");
    server.sql("ALTER TABLE away RENAME TO alerts").await;
    eventually("the site ran", async || server.snapshot(SITE).await.is_ok()).await;
    eventually("it alerted", async || server.count("alerts").await == 1).await;
}
