//! A warehouse's server through stops, and what its readers leave in its log.

use std::time::Duration;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use simulate::{Plan, Warehouse, csv};

use super::running::{ADMIN_TOKEN, Server};

const SITE: &str = "yard";

/// A request that can be sent to any server, any number of times.
struct Post(Method, String, String);

impl Post {
    fn to(&self, server: &Server<'_>) -> RequestBuilder {
        let request = server.request(self.0.clone(), &format!("/api/v1{}", self.1));
        request.bearer_auth(ADMIN_TOKEN).body(self.2.clone())
    }

    async fn send(&self, server: &Server<'_>) -> Value {
        let response = self.to(server).send().await.unwrap();
        let (status, body) = (response.status(), response.json().await.unwrap());
        assert!(status.is_success(), "{}: {body}", self.1);
        body
    }
}

fn put_site(site: Value) -> Post {
    Post(Method::PUT, format!("/sites/{SITE}"), site.to_string())
}

/// Five minutes of a small warehouse, long ago, so that only its reads tell the time.
fn recording() -> Vec<Post> {
    let mut warehouse = Warehouse::new(Plan {
        site: SITE.to_owned(),
        seed: 3,
        start: 1_740_816_000_000,
        items_a_case: 4,
        stored_s: 120,
        incidents_from_s: Some(30),
        ..Plan::default()
    });
    warehouse.skip(120);
    let mut posts = vec![put_site(json!(warehouse.site()))];
    let dwell = json!({"id": "lingering", "kind": "dwell", "for_s": 100});
    for rule in warehouse
        .rules()
        .iter()
        .map(|rule| json!(rule))
        .chain([dwell])
    {
        let path = format!("/rules/{}", rule["id"].as_str().unwrap());
        posts.push(Post(Method::PUT, path, rule.to_string()));
    }
    let mut unlisted: Vec<_> = warehouse.stock().collect();
    for _ in 0..30 {
        let [mut items, mut sensors, mut reads] =
            [csv::ITEMS, csv::SENSORS, csv::READS].map(String::from);
        for mut second in (0..10).map(|_| warehouse.step()) {
            unlisted.append(&mut second.arrived);
            csv::sensors(&mut sensors, SITE, &second.measurements);
            csv::reads(&mut reads, SITE, &second.reads);
        }
        csv::items(&mut items, &std::mem::take(&mut unlisted));
        let bodies = [
            ("/items".to_owned(), items),
            (format!("/sites/{SITE}/sensors"), sensors),
            (format!("/sites/{SITE}/reads"), reads),
        ];
        let filled = bodies
            .into_iter()
            .filter(|(_, body)| body.lines().count() > 1);
        posts.extend(filled.map(|(path, body)| Post(Method::POST, path, body)));
    }
    posts
}

async fn rows(server: &Server<'_>, sql: &str) -> Vec<Value> {
    let query = Post(
        Method::POST,
        "/sql".to_owned(),
        json!({"sql": sql}).to_string(),
    );
    let mut answer = query.send(server).await;
    assert_eq!(answer["truncated"], false);
    serde_json::from_value(answer["rows"].take()).unwrap()
}

#[tokio::test]
async fn after_kill_9_reads_stays_and_alerts_are_those_of_an_unbroken_run() {
    let posts = recording();
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let unbroken = Server::start(folders[0].path(), &["serve"]);
    for post in &posts {
        post.send(&unbroken).await;
    }

    // The clean stop leaves a checkpoint, so later starts go on from that and the log after it.
    let mut stops = [
        ("KILL", 0),
        ("KILL", 10),
        ("TERM", 5),
        ("KILL", 25),
        ("KILL", 60),
    ]
    .into_iter();
    let start = || Server::start(folders[1].path(), &["serve"]);
    let (mut server, mut batches) = (start(), 0);
    for post in &posts {
        let is_reads = post.1.ends_with("/reads");
        batches += usize::from(is_reads);
        if is_reads
            && batches % 5 == 0
            && let Some((signal, after_ms)) = stops.next()
        {
            let under_way = tokio::spawn(post.to(&server).send());
            tokio::time::sleep(Duration::from_millis(after_ms)).await;
            server.signal(signal);
            // It may be lost, stored or even answered. A reader that saw no answer sends it again.
            let _ = under_way.await.unwrap();
            server.wait();
            server = start();
        }
        post.send(&server).await;
    }
    assert_eq!(stops.next(), None);
    server.signal("KILL");
    server.wait();
    let server = start();

    for sql in [
        "SELECT * FROM reads ORDER BY time, epc, reader, antenna",
        "SELECT * FROM measurements ORDER BY time, zone, metric",
        "SELECT * FROM stays ORDER BY epc, entered_at, left_at",
        "SELECT * FROM items ORDER BY epc",
        "SELECT * FROM alerts WHERE cleared_at IS NULL ORDER BY id",
        "SELECT * FROM alerts WHERE cleared_at IS NOT NULL ORDER BY id",
    ] {
        let (expected, found) = (rows(&unbroken, sql).await, rows(&server, sql).await);
        assert!(!expected.is_empty(), "{sql}");
        let differing = expected.iter().zip(&found).find(|(a, b)| a != b);
        assert_eq!((differing, found.len()), (None, expected.len()), "{sql}");
    }
}

#[tokio::test]
async fn a_stop_ends_the_event_streams() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::start(folder.path(), &["serve"]);
    put_site(json!({"name": "Yard"})).send(&server).await;
    let follow = Post(Method::GET, format!("/sites/{SITE}/events"), String::new());
    let mut events = follow.to(&server).send().await.unwrap();
    assert!(
        events
            .chunk()
            .await
            .unwrap()
            .unwrap()
            .starts_with(b"event: snapshot")
    );

    server.signal("TERM");
    events.text().await.expect("the stream was cut, not ended");
    assert!(server.wait().success());
    let log = server.log();
    assert!(
        log.contains("catalog_closed=true") && !log.contains("unanswered"),
        "{log}"
    );
}

#[tokio::test]
async fn readers_do_not_flood_the_log_or_leave_their_token_in_it() {
    for (filter, lines) in [("info", 30), ("trace", 100)] {
        let folder = tempfile::tempdir().unwrap();
        let server = Server::start(folder.path(), &["serve", "--log", filter]);
        put_site(json!({"name": "Yard"})).send(&server).await;
        let token = site_token(&server).await;
        for (site, status) in [(SITE, 200), ("annex", 403)].repeat(50) {
            let path = format!("/api/v1/sites/{site}/reads?reader=dock&token={token}");
            let response = server.request(Method::POST, &path).body("[]").send();
            assert_eq!(response.await.unwrap().status(), status);
        }
        let log = server.log();
        let answered = log
            .lines()
            .filter(|line| line.contains("/reads") && line.contains("answered"));
        assert_eq!(answered.count(), lines, "{log}");
        assert!(!log.contains(&token));
    }
}

async fn site_token(server: &Server<'_>) -> String {
    let user = json!({"name": "lead", "password": "a test's password", "role": "supervisor"});
    Post(Method::POST, "/users".to_owned(), user.to_string())
        .send(server)
        .await;
    let signed_in = server.request(Method::POST, "/api/v1/session").form(&user);
    let signed_in = signed_in.send().await.unwrap();
    let request = server
        .request(Method::POST, "/api/v1/tokens")
        .header("cookie", &signed_in.headers()["set-cookie"])
        .json(&json!({"name": "readers", "site": SITE}));
    let made: model::people::CreatedToken = request.send().await.unwrap().json().await.unwrap();
    made.secret
}
