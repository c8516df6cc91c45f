//! Webhooks, against a receiver on loopback. The guard is tested only as a function.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::{Path, State},
    http::{StatusCode, header::LOCATION},
    response::IntoResponse,
    routing::post,
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use warehouse::{Options, webhook::check_url};

use crate::fixture::*;

/// Its path `hang` never answers, `moved` redirects to `ok`, and any other answers `status`.
#[derive(Clone)]
struct Receiver {
    url: String,
    status: Arc<Mutex<StatusCode>>,
    /// Each as its path, its event and the status that it got.
    calls: Arc<Mutex<Vec<String>>>,
}

impl Receiver {
    async fn start(status: StatusCode) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Self {
            url: format!("http://localhost:{}", listener.local_addr().unwrap().port()),
            status: Arc::new(status.into()),
            calls: Arc::default(),
        };
        let router = Router::new().route("/{path}", post(Self::answer));
        tokio::spawn(axum::serve(listener, router.with_state(receiver.clone())).into_future());
        receiver
    }

    async fn answer(
        State(receiver): State<Self>,
        Path(path): Path<String>,
        Json(body): Json<Value>,
    ) -> impl IntoResponse {
        assert_eq!(body["alert"]["epc"], json!(epc(1)));
        let status = match path.as_str() {
            "moved" => StatusCode::TEMPORARY_REDIRECT,
            _ => *receiver.status.lock(),
        };
        let event = body["event"].as_str().unwrap();
        let call = format!("{path} {event} {}", status.as_u16());
        receiver.calls.lock().push(call);
        if path == "hang" {
            std::future::pending::<()>().await;
        }
        (status, [(LOCATION, "/ok")])
    }

    fn calls(&self) -> Vec<String> {
        self.calls.lock().clone()
    }

    async fn expect(&self, call: &str) {
        eventually(call, async || self.calls().iter().any(|made| made == call)).await;
    }

    fn rule(&self, id: &str, path: &str) -> Value {
        let webhook = format!("{}/{path}?key=secret", self.url);
        json!({"id": id, "kind": "forbidden", "zone": "warm", "webhook": webhook})
    }
}

async fn server() -> Fixture {
    Fixture::with(Options {
        first_retry: Duration::from_millis(20),
        ..Options::default()
    })
    .await
}

async fn delivery_error(server: &Server) -> Option<String> {
    server.all_alerts().await.remove(0).delivery_error
}

#[tokio::test]
async fn calls_are_retried_across_a_restart_and_come_in_order() {
    let receiver = Receiver::start(StatusCode::SERVICE_UNAVAILABLE).await;
    let mut server = server().await;
    server.rule(receiver.rule("keep-out", "ok")).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    server.hear(&stay(20..60, "cold", [1])).await;
    eventually("it was retried", async || receiver.calls().len() >= 3).await;
    let error = delivery_error(&server).await.unwrap();
    assert_eq!(error, "The webhook answered 503 Service Unavailable.");

    server.restart().await;
    *receiver.status.lock() = StatusCode::OK;
    eventually("all went", async || server.count("deliveries").await == 0).await;
    let mut calls = receiver.calls();
    calls.retain(|call| call != "ok raised 503");
    assert_eq!(calls, ["ok raised 200", "ok cleared 200"]);
    assert_eq!(delivery_error(&server).await, None);
}

#[tokio::test]
async fn an_endpoint_that_hangs_holds_up_no_other() {
    let (receiver, server) = (Receiver::start(StatusCode::OK).await, server().await);
    server.rule(receiver.rule("a", "hang")).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    receiver.expect("hang raised 200").await;
    server.rule(receiver.rule("b", "ok")).await;
    server.hear(&stay(20..60, "cold", [1])).await;
    receiver.expect("ok cleared 200").await;
    let still_waiting = "deliveries WHERE rule_id = 'a'";
    assert_eq!(server.count(still_waiting).await, 2);
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_a_mended_url_gets_the_call() {
    let (receiver, server) = (Receiver::start(StatusCode::OK).await, server().await);
    server.rule(receiver.rule("keep-out", "moved")).await;
    server.hear(&stay(0..20, "warm", [1])).await;
    eventually("it was retried", async || receiver.calls().len() >= 2).await;
    assert!(receiver.calls().iter().all(|c| c == "moved raised 307"));
    assert!(!delivery_error(&server).await.unwrap().contains("secret"));
    server.rule(receiver.rule("keep-out", "ok")).await;
    receiver.expect("ok raised 200").await;
}

#[tokio::test]
async fn a_failing_webhook_keeps_only_its_newest_calls() {
    let receiver = Receiver::start(StatusCode::SERVICE_UNAVAILABLE).await;
    let server = Fixture::with(Options {
        first_retry: Duration::from_millis(20),
        queued_calls: 2,
        ..Options::default()
    })
    .await;
    server.rule(receiver.rule("keep-out", "ok")).await;
    for from in [0, 100, 200] {
        server.hear(&stay(from..from + 50, "warm", [1])).await;
        server.hear(&stay(from + 50..from + 100, "cold", [1])).await;
    }
    eventually("it is cut", async || server.count("deliveries").await == 2).await;
    *receiver.status.lock() = StatusCode::OK;
    eventually("all went", async || server.count("deliveries").await == 0).await;

    let alerts = server.all_alerts().await.into_iter();
    let errors = alerts.map(|alert| {
        alert
            .delivery_error
            .map(|why| why.contains("2 newer calls"))
    });
    assert_eq!(Vec::from_iter(errors), [None, Some(true), Some(true)]);
}

#[test]
fn the_guard_refuses_link_local_and_metadata_addresses_however_written() {
    for host in [
        "169.254.169.254",
        "2852039166",
        "0xA9.0xFE.0xA9.0xFE",
        "user@169.254.0.1:8080",
        "[::ffff:169.254.169.254]",
        "[64:ff9b::a9fe:a9fe]",
        "[fe80::1]",
        "[fd00:ec2::254]",
        "100.100.100.200",
        "0.0.0.0",
        "[::]",
        "224.0.0.1",
    ] {
        let refusal = check_url(&format!("http://{host}/")).unwrap_err();
        assert!(refusal.contains("are refused"), "{host}: {refusal}");
    }
    for url in ["file:///etc/passwd", "ftp://example.com/", "example.com"] {
        assert!(check_url(url).is_err(), "{url}");
    }
    for host in ["example.com", "10.0.0.5:8080", "127.0.0.1", "[fd12::1]"] {
        assert!(check_url(&format!("https://{host}/")).is_ok(), "{host}");
    }
}
