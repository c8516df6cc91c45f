//! The audit log.

use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use http::Method;
use model::{audit::AuditEntry, people::Role};
use serde_json::{Value, json};

use super::app::{Client, PASSWORD, TestApp};
use crate::doors;

/// One field of each entry that passes `query`, newest first.
pub async fn logged(admin: &Client, query: &str, field: &str) -> Vec<Value> {
    let page = admin.get(&format!("/audit?{query}")).await.json(200);
    let entries = page["entries"].as_array().unwrap().iter();
    entries.map(|entry| entry[field].clone()).collect()
}

#[tokio::test]
async fn an_entry_says_who_did_what_from_where() {
    let app = TestApp::new().await;
    let (admin, browser) = (app.admin_token(), app.user(Role::Librarian).await);
    let token = browser.post("/tokens", json!({"name": "Nightly"})).await;
    let script = app.bearer(token.json(201)["secret"].as_str().unwrap());
    let door = doors::rfa("Door", "Oak");
    let files = [("doors/Door.rfa", &*door), ("Empty.rfa", b"")];
    let results = script.at([10, 0, 0, 7]).upload(&files).await;
    let family = format!("/families/{}", results[0]["id"].as_str().unwrap());
    browser.post(&format!("{family}/retire"), json!({})).await;

    assert_eq!(
        logged(&admin, "", "note").await,
        [
            "Retired Door",
            "Created doors/Door.rfa. Rejected Empty.rfa",
            "Made librarian's librarian token “Nightly”",
        ]
    );
    let mut upload = admin.get("/audit").await.json(200)["entries"][1].take();
    upload["time"].take();
    upload["note"].take();
    assert_eq!(
        upload,
        json!({"time": null, "note": null, "actor": "librarian", "token": "Nightly",
            "address": "10.0.0.7", "area": "families", "action": "upload_families",
            "request": "POST /families", "outcome": "done", "status": 200})
    );
}

#[tokio::test]
async fn an_entry_names_the_query_or_the_sheet() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let query = |name| json!({"name": name, "sql": "SELECT 1 AS one"});
    let saved = admin.post("/queries", query("One")).await.json(201);
    let path = format!("/queries/{}", saved["id"]);
    admin.put(&path, query("Unity")).await;
    admin.call(Method::DELETE, &path, "").await;
    let prices = "model,net\nA,1\n";
    admin.call(Method::PUT, "/sheets/prices", prices).await;
    admin.call(Method::DELETE, "/sheets/prices", "").await;

    assert_eq!(
        logged(&admin, "", "note").await,
        [
            "Deleted the sheet prices",
            "Uploaded the sheet prices",
            "Deleted the query “Unity”",
            "Changed the query “Unity”",
            "Saved the query “One”",
        ]
    );
}

#[tokio::test]
async fn every_route_that_writes_is_audited_but_for_these() {
    let app = TestApp::new().await;
    let admin = app.user(Role::Admin).await;
    let document = admin.get("/openapi.json").await.json(200);
    let mut unaudited = Vec::new();
    for (route, operations) in document["paths"].as_object().unwrap() {
        let operations = operations.as_object().unwrap().iter();
        for (method, operation) in operations.filter(|(_, it)| !it["security"].is_null()) {
            let path = route.strip_prefix("/api/v1").unwrap();
            let path = path.replace(['{', '}'], "");
            let method: Method = method.to_uppercase().parse().unwrap();
            admin.call(method.clone(), &path, "").await;
            let id = &operation["operationId"];
            let is_audited = logged(&admin, "", "action").await.contains(id);
            if method.is_safe() {
                assert!(!is_audited, "{id}");
            } else if !is_audited {
                unaudited.push(id.as_str().unwrap());
            }
        }
    }
    unaudited.sort();
    assert_eq!(
        unaudited,
        [
            "download_archive",
            "encode_tag_memory",
            "export_sql",
            "post_reads",
            "post_sensor_values",
            "profile_sql",
            "run_sql",
            "set_preferences",
            "take_peer_call"
        ]
    );
}

#[tokio::test]
async fn no_entry_holds_a_password_a_token_or_a_webhook() {
    let app = TestApp::new().await;
    let admin = app.user(Role::Admin).await;
    let secret = "a-secret-to-keep";
    let new = json!({"name": "new", "password": secret, "role": "viewer"});
    let user = admin.post("/users", new.clone()).await.json(201);
    admin.post("/users", new).await.assert_problem(409, "name");
    let path = format!("/users/{}?also={secret}", user["id"].as_str().unwrap());
    let change = json!({"password": secret, "role": "librarian"});
    admin.patch(&path, change).await.json(200);
    assert_eq!(
        admin.patch(&path, json!({"role": secret})).await.status,
        422
    );
    let change = json!({"current": PASSWORD, "new": secret});
    admin.post("/me/password", change).await.text(204);
    let rule = json!({"kind": "parted", "webhook": format!("http://127.0.0.1:9/{secret}")});
    admin.put("/rules/apart", rule).await.json(200);
    let token = admin.post("/tokens", json!({"name": "a"})).await.json(201);

    let log = admin.get("/audit").await;
    assert_eq!(log.json(200)["total"], 7);
    assert!(log.text(200).contains("now librarian, new password"));
    for secret in [secret, PASSWORD, token["secret"].as_str().unwrap()] {
        assert!(!log.text(200).contains(secret), "{log:?}");
    }
    assert_eq!(
        logged(&admin, "outcome=refused", "status").await,
        [422, 409]
    );
}

#[tokio::test]
async fn a_request_whose_client_left_is_still_recorded() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let (began, has_begun) = tokio::sync::oneshot::channel();
    let endless = futures::stream::once(async {
        began.send(()).unwrap();
        std::future::pending::<std::io::Result<Bytes>>().await
    });
    tokio::select! {
        reply = admin.call(Method::POST, "/users", Body::from_stream(endless)) => panic!("{reply:?}"),
        _ = has_begun => {}
    }
    // Entries are written in order, and this one is awaited.
    admin.post("/users", json!({})).await;
    let outcomes = logged(&admin, "", "outcome").await;
    assert_eq!(outcomes, ["refused", "unanswered"]);
}

#[tokio::test]
async fn the_log_is_filtered_and_paged() {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    let start = catalog::now();
    let entries = (0..250).map(|n| AuditEntry {
        time: start + Duration::from_secs(n),
        note: Some(format!("TÜR {n}{}", if n == 7 { "%\0" } else { "." })),
        ..access::deed(
            ["ann", "bo"][n as usize % 2],
            ["x", "y"][n as usize / 200],
            "do_it",
        )
    });
    futures::future::join_all(entries.map(|entry| app.node.audit.record(entry))).await;

    let at = |seconds| (start + Duration::from_secs(seconds)).format("%FT%T%.3fZ");
    let cases = [
        ("", 250, "TÜR 249."),
        ("page=2", 250, "TÜR 149."),
        ("page=4294967295", 250, "TÜR 49."),
        ("actor=ann&area=x&outcome=done", 100, "TÜR 198."),
        ("actor=&area=&outcome=&q=do+it", 250, "TÜR 249."),
        ("q=t%C3%BCr+24", 11, "TÜR 249."),
        ("q=%25", 1, "TÜR 7% "),
        (&format!("since={}&until={}", at(10), at(20)), 10, "TÜR 19."),
    ];
    for (query, total, first) in cases {
        let page = admin.get(&format!("/audit?{query}")).await.json(200);
        assert_eq!(page["total"], total, "{query}");
        assert_eq!(page["entries"][0]["note"], first, "{query}");
        assert_eq!(page["actors"], json!(["ann", "bo"]));
    }
    assert_eq!(logged(&admin, "q=t_r", "note").await, [""; 0]);
    let wrong = admin.get("/audit?since=yesterday").await;
    wrong.assert_problem(400, "since");
}
