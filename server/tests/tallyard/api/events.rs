//! A site's event stream.

use std::time::Duration;

use axum::body::BodyDataStream;
use futures::StreamExt;
use http::Method;
use model::people::Role;
use serde_json::{Value, json};

use super::{
    app::Client,
    depot::{self, MILK, VAULT},
};

const EVENTS: &str = "/sites/depot/events";
/// Only so that a fault fails the test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(60);

struct Events(BodyDataStream);

impl Events {
    async fn open(client: &Client) -> Self {
        let response = client.start(EVENTS).await;
        assert_eq!(response.status(), 200);
        Self(response.into_body().into_data_stream())
    }

    /// The first event that is `wanted`, or nothing if the stream ends before it.
    async fn find(&mut self, wanted: impl Fn(&str, &Value) -> bool) -> Option<Value> {
        let search = async {
            loop {
                let frame = self.0.next().await?.unwrap();
                let text = str::from_utf8(&frame).unwrap().strip_prefix("event: ");
                let (name, data) = text.unwrap().split_once("\ndata: ").unwrap();
                let data = serde_json::from_str(data).unwrap();
                if wanted(name, &data) {
                    return Some(data);
                }
            }
        };
        tokio::time::timeout(PATIENCE, search).await.unwrap()
    }

    async fn assert_ends(mut self) {
        assert_eq!(self.find(|_, _| false).await, None);
    }
}

#[tokio::test]
async fn a_snapshot_is_followed_by_moves_and_alerts() {
    let (_app, admin) = depot::open().await;
    let rule = json!({"kind": "forbidden", "zone": "vault"});
    admin.put("/rules/keep-out", rule).await.json(200);
    let mut events = Events::open(&admin).await;
    let first = events.find(|name, _| name == "snapshot").await.unwrap();
    assert_eq!(first["zones"][1]["count"], 0);

    admin.hear(MILK, VAULT, 0..1).await;
    let update = events.find(|name, data| name == "update" && data["moves"][0]["epc"] == MILK);
    let update = update.await.unwrap();
    assert_eq!(update["moves"][0]["to"], "vault");
    assert_eq!(update["zones"][1]["count"], 1);

    admin.hear(MILK, VAULT, 1..60).await;
    let alert = events.find(|name, _| name == "alert").await.unwrap();
    assert_eq!(
        (&alert["rule"], &alert["epc"]),
        (&json!("keep-out"), &json!(MILK))
    );
}

#[tokio::test]
async fn a_stream_is_not_compressed_or_buffered() {
    let (_app, admin) = depot::open().await;
    let response = admin.header("accept-encoding", "gzip").start(EVENTS).await;
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    assert_eq!(response.headers()["x-accel-buffering"], "no");
    assert_eq!(response.headers().get("content-encoding"), None);
}

#[tokio::test]
async fn a_stream_ends_with_its_credentials_and_others_go_on() {
    let (app, admin) = depot::open().await;
    let browser = app.user(Role::Viewer).await;
    let token = browser
        .post("/tokens", json!({"name": "wall"}))
        .await
        .json(201);
    let script = app.bearer(token["secret"].as_str().unwrap());
    let (revoked, signed_out) = (Events::open(&script).await, Events::open(&browser).await);
    let mut other = Events::open(&admin).await;

    let path = format!("/tokens/{}", token["token"]["id"].as_str().unwrap());
    assert_eq!(browser.call(Method::DELETE, &path, "").await.status, 204);
    browser.form("/session/end", &[]).await.redirect();
    revoked.assert_ends().await;
    signed_out.assert_ends().await;

    admin.hear(MILK, VAULT, 0..1).await;
    assert!(
        other
            .find(|_, data| data["moves"][0]["epc"] == MILK)
            .await
            .is_some()
    );
}

#[tokio::test]
async fn open_streams_are_bounded_and_unread_ones_hold_up_nothing() {
    let (_app, admin) = depot::open().await;
    let mut open = Vec::new();
    for _ in 0..500 {
        open.push(Events::open(&admin).await);
    }
    let refused = admin.get(EVENTS).await;
    refused.assert_problem(503, "500 event streams");
    assert_eq!(refused.header("retry-after"), "5");
    admin.hear(MILK, VAULT, 0..1).await;

    open.pop();
    let mut newest = Events::open(&admin).await;
    assert!(
        newest
            .find(|_, data| data["zones"][1]["count"] == 1)
            .await
            .is_some()
    );
}
