//! Nodes that die, pause, drain or lose the catalog.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use reqwest::Method;
use serde_json::{Value, json};
use tokio::task::{JoinSet, block_in_place};

use super::{
    ADMIN_TOKEN, READS, READS_OF_A_TAG, Rack, Server, attempt, call, nodes, open_depot, reads_of,
    rows, until, until_states,
};

const COUNT_FAMILIES: &str = r#"SELECT count(*), coalesce(sum("Number"), 0) FROM types"#;
const COUNT_READS: &str = "SELECT count(*) FROM reads";
const COUNT_ALERTS: &str = "SELECT count(*), count(DISTINCT epc) FROM alerts";

/// Clients that go from node to node, and send again what was not answered.
#[derive(Default)]
struct Load {
    urls: Vec<String>,
    /// How many have been answered.
    families: AtomicU64,
    tags: AtomicU64,
    queries: AtomicU64,
    is_over: AtomicBool,
}

fn family(number: u64) -> String {
    let parameter = json!({"name": "Number", "kind": "integer", "value": number});
    let types = json!([{"name": "Only", "parameters": [parameter]}]);
    json!({"name": format!("Family {number}"), "types": types}).to_string()
}

impl Load {
    async fn write(
        self: Arc<Self>,
        path: &str,
        body: fn(u64) -> String,
        count: fn(&Self) -> &AtomicU64,
    ) {
        for url in self.urls.iter().cycle() {
            let next = count(&self).load(SeqCst) + 1;
            match attempt(url, Method::POST, path, body(next)).await {
                (200, _) => {
                    count(&self).store(next, SeqCst);
                    if self.is_over.load(SeqCst) {
                        return;
                    }
                }
                (0 | 503, _) => {}
                other => panic!("{path}: {other:?}"),
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// An answer has all that was answered before it was asked for, and at most one write more than
    /// had been when it came.
    async fn ask(self: Arc<Self>) {
        let urls = self.urls.iter().cycle();
        for url in urls.take_while(|_| !self.is_over.load(SeqCst)) {
            let ask = |sql| attempt(url, Method::POST, "/sql", json!({"sql": sql}));
            let before = self.families.load(SeqCst);
            match ask(COUNT_FAMILIES).await {
                (200, answer) => {
                    let count = answer["rows"][0][0].as_u64().unwrap();
                    assert!((before..=self.families.load(SeqCst) + 1).contains(&count));
                    assert_eq!(answer["rows"][0][1], (count * (count + 1) / 2) as f64);
                }
                (0, _) => {}
                other => panic!("a lost worker was seen: {other:?}"),
            }
            let before = self.tags.load(SeqCst);
            match ask(COUNT_READS).await {
                (200, answer) => {
                    let count = answer["rows"][0][0].as_u64().unwrap();
                    let mut allowed = before..=self.tags.load(SeqCst) + 1;
                    assert!(
                        allowed.any(|tags| count == tags * READS_OF_A_TAG),
                        "{count}"
                    );
                    self.queries.fetch_add(1, SeqCst);
                }
                (0 | 503, _) => {}
                other => panic!("{other:?}"),
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    async fn until_more(&self, clients: &mut JoinSet<()>) {
        let counts = || [&self.families, &self.tags, &self.queries].map(|it| it.load(SeqCst));
        let before = counts();
        let has_grown = |now: &[u64; 3]| now.iter().zip(before).all(|(&now, then)| now > then + 3);
        tokio::select! {
            _ = until("all clients get on", async || counts(), has_grown) => {}
            ended = clients.join_next() => panic!("{ended:?}"),
        }
    }
}

/// Every node shows each tag's reads, and one alert for it.
async fn check_tags(nodes: &[&Server<'_>], tags: u64) {
    for node in nodes {
        assert_eq!(
            rows(&node.url, COUNT_READS).await,
            json!([[tags * READS_OF_A_TAG]])
        );
        assert_eq!(rows(&node.url, COUNT_ALERTS).await, json!([[tags, tags]]));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_answered_is_lost_when_any_two_of_three_nodes_are_killed() {
    let rack = Rack::new(&["--spread-rows", "1"]);
    let mut nodes = rack.start_all().await.map(Some);
    let urls = Vec::from_iter(nodes.iter().flatten().map(|node| node.url.clone()));
    open_depot(&urls[1]).await;
    call(&urls[2], Method::POST, "/families", family(1)).await;
    let load = Arc::new(Load {
        urls,
        families: 1.into(),
        ..Load::default()
    });
    let mut clients = JoinSet::new();
    clients.spawn(load.clone().write("/families", family, |it| &it.families));
    clients.spawn(load.clone().write(READS, reads_of, |it| &it.tags));
    clients.spawn(load.clone().ask());

    // The survivor of each round runs the warehouses, and dies in the next.
    for victims in [[0, 1], [2, 0], [1, 2]] {
        for victim in victims {
            load.until_more(&mut clients).await;
            nodes[victim] = None;
        }
        load.until_more(&mut clients).await;
        for victim in victims {
            nodes[victim] = Some(block_in_place(|| rack.start(victim)));
        }
        until_states(&load.urls[victims[0]], &["active"; 3]).await;
    }
    load.is_over.store(true, SeqCst);
    clients.join_all().await;

    let (families, nodes) = (
        load.families.load(SeqCst),
        Vec::from_iter(nodes.iter().flatten()),
    );
    check_tags(&nodes, load.tags.load(SeqCst)).await;
    for node in nodes {
        assert_eq!(rows(&node.url, COUNT_FAMILIES).await[0][0], families);
        assert!(!node.log().contains("panicked"), "{}", node.log());
    }
}

/// Reads a site's events until one has `words`. False if they end first.
async fn has_event(events: &mut reqwest::Response, words: &str) -> bool {
    while let Ok(Some(chunk)) = events.chunk().await {
        if String::from_utf8_lossy(&chunk).contains(words) {
            return true;
        }
    }
    false
}

async fn follow(node: &Server<'_>) -> reqwest::Response {
    let request = node.request(Method::GET, "/api/v1/sites/depot/events");
    let mut events = request.bearer_auth(ADMIN_TOKEN).send().await.unwrap();
    assert!(has_event(&mut events, "event: snapshot").await);
    events
}

#[tokio::test]
async fn a_holder_that_was_paused_does_no_harm_when_it_wakes() {
    let rack = Rack::new(&[]);
    let [paused, second, third] = &rack.start_all().await;
    assert_eq!(rack.holder(&second.url).await, 0);
    open_depot(&second.url).await;
    let mut events = follow(third).await;
    call(&second.url, Method::POST, READS, reads_of(1)).await;
    assert!(has_event(&mut events, "event: alert").await);

    paused.signal("STOP");
    // It finds this in its socket when it wakes, or has just begun on it.
    let url = paused.url.clone();
    let late_write =
        tokio::spawn(async move { attempt(&url, Method::POST, READS, reads_of(3)).await });
    assert!(!has_event(&mut events, "event: none").await);
    let send = async || {
        attempt(&second.url, Method::POST, READS, reads_of(2))
            .await
            .0
    };
    until("another node carries on", send, |&status| status == 200).await;
    let holder = rack.holder(&second.url).await;
    assert_ne!(holder, 0);
    let rule = json!({"kind": "forbidden", "zone": "shelf", "name": "Renamed"});
    call(&third.url, Method::PUT, "/rules/keep-out", rule).await;
    let url = paused.url.clone();
    let late_look = tokio::spawn(async move { call(&url, Method::GET, "/rules", "").await });
    tokio::time::sleep(Duration::from_millis(200)).await;

    paused.signal("CONT");
    assert_eq!(late_look.await.unwrap()["rules"][0]["name"], "Renamed");
    match late_write.await.unwrap() {
        (200, _) => {}
        (503, _) => drop(call(&paused.url, Method::POST, READS, reads_of(3)).await),
        other => panic!("{other:?}"),
    }
    let mut events = follow(paused).await;
    call(&paused.url, Method::POST, READS, reads_of(4)).await;
    assert!(has_event(&mut events, "event: alert").await);
    check_tags(&[paused, second, third], 4).await;
    assert_eq!(rack.holder(&paused.url).await, holder);
}

#[tokio::test]
async fn a_drained_node_hands_over_its_duties_and_still_answers() {
    let rack = Rack::new(&[]);
    let (first, second) = (rack.start(0), rack.start(1));
    open_depot(&second.url).await;
    call(&first.url, Method::POST, READS, reads_of(1)).await;
    let all = nodes(&first.url).await;
    let path = |place| {
        let node = all.iter().find(|it| it["address"] == rack.address(place));
        format!("/nodes/{}", node.unwrap()["id"].as_str().unwrap())
    };
    let change = async |method, path: String| attempt(&second.url, method, &path, "").await.0;

    assert_eq!(change(Method::POST, path(0) + "/drain").await, 204);
    assert_eq!(change(Method::POST, path(1) + "/drain").await, 409);
    assert_eq!(change(Method::DELETE, path(0)).await, 409);
    until_states(&first.url, &["active", "drained"]).await;
    let ready = first.request(Method::GET, "/readyz").send().await;
    assert_eq!(ready.unwrap().status(), 503);
    assert_eq!(rack.holder(&first.url).await, 1);
    call(&first.url, Method::POST, READS, reads_of(2)).await;
    check_tags(&[&first, &second], 2).await;

    drop(first);
    let mut first = rack.start(0);
    until_states(&first.url, &["active", "drained"]).await;
    assert_eq!(change(Method::DELETE, path(0) + "/drain").await, 204);
    until_states(&first.url, &["active", "active"]).await;
    first.signal("TERM");
    assert!(first.wait().success());
    assert_eq!(change(Method::DELETE, path(0)).await, 204);
    assert_eq!(nodes(&second.url).await.len(), 1);
}

#[tokio::test]
async fn nodes_answer_503_without_the_catalog_and_recover_by_themselves() {
    let rack = Rack::new(&[]);
    let (first, second) = (rack.start(0), rack.start(1));
    open_depot(&second.url).await;
    call(&second.url, Method::POST, READS, reads_of(1)).await;

    rack.postgres.stop();
    for node in [&first, &second] {
        let (status, problem) = attempt(&node.url, Method::POST, READS, reads_of(2)).await;
        assert_eq!(status, 503, "{problem}");
        for (path, status) in [("/healthz", 200), ("/readyz", 503), ("/api/v1/me", 503)] {
            let request = node.request(Method::GET, path).bearer_auth(ADMIN_TOKEN);
            assert_eq!(request.send().await.unwrap().status(), status, "{path}");
        }
    }
    rack.postgres.restart();
    for (node, tag) in [(&first, 2), (&second, 3)] {
        let send = async || attempt(&node.url, Method::POST, READS, reads_of(tag)).await;
        until("it recovers", send, |it: &(_, Value)| it.0 == 200).await;
    }
    check_tags(&[&first, &second], 3).await;
}
