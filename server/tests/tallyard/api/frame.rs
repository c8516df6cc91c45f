//! What wraps every route.

use http::Method;
use serde_json::{Value, json};

use super::app::TestApp;

#[tokio::test]
async fn a_node_whose_catalog_is_gone_is_alive_but_not_ready() {
    let app = TestApp::new().await;
    assert_eq!(app.stranger().visit("/readyz").await.status, 200);
    app.node.library.catalog().close().await;
    assert_eq!(app.stranger().visit("/healthz").await.status, 200);
    app.stranger()
        .visit("/readyz")
        .await
        .assert_problem(503, "catalog");
    app.bearer("tly_any")
        .get("/me")
        .await
        .assert_problem(503, "accounts");
}

#[tokio::test]
async fn storage_is_one_group_of_two_by_default() {
    let app = TestApp::new().await;
    let status = app.admin_token().get("/storage").await.json(200);
    let members = status["groups"][0]["members"].as_array().unwrap();
    assert_eq!(
        members
            .iter()
            .map(|member| &member["state"])
            .collect::<Vec<_>>(),
        ["active"; 2]
    );
}

#[tokio::test]
async fn every_refusal_is_a_problem_document() {
    let app = TestApp::new().await;
    let client = app.admin_token();
    client
        .header("accept", "text/html")
        .get("/nothing")
        .await
        .assert_problem(404, "/api/v1/nothing");
    client
        .visit("/pkg/nothing.js")
        .await
        .assert_problem(404, "/pkg/nothing.js");
    client
        .call(Method::POST, "/sql", "{")
        .await
        .assert_problem(400, "line 1");
    client
        .post("/sql", json!({"query": "SELECT 1"}))
        .await
        .assert_problem(422, "missing field `sql`");
    client
        .post("/sql", json!({"sql": " ".repeat(1_000_000)}))
        .await
        .assert_problem(413, "1.0 MB");
    client
        .sign_in("admin", &"x".repeat(64_000))
        .await
        .assert_problem(413, "64.0 kB");

    let wrong_method = client.call(Method::DELETE, "/families", "").await;
    wrong_method.assert_problem(405, "DELETE");
    assert!(
        ["GET", "POST"]
            .iter()
            .all(|method| wrong_method.header("allow").contains(method))
    );
}

#[tokio::test]
async fn answers_are_compressed_hardened_and_not_cached() {
    let app = TestApp::new().await;
    let reply = app
        .admin_token()
        .header("accept-encoding", "gzip")
        .get("/openapi.json")
        .await;
    assert_eq!(reply.header("content-encoding"), "gzip");
    assert_eq!(reply.header("cache-control"), "no-store");
    assert_eq!(reply.header("x-content-type-options"), "nosniff");
    assert!(
        reply
            .header("content-security-policy")
            .contains("default-src 'none'")
    );
}

#[tokio::test]
async fn an_asset_is_sent_again_only_if_it_has_changed() {
    let app = TestApp::new().await;
    let visit = async |tag: &str| {
        app.stranger()
            .header("if-none-match", tag)
            .visit("/pkg/tallyard.css")
            .await
    };
    let first = visit("W/\"older\"").await;
    assert!(first.text(200).contains('{'));
    assert_eq!(first.header("content-type"), "text/css");
    assert_eq!(visit(first.header("etag")).await.text(304), "");
}

#[tokio::test]
async fn every_reference_in_the_openapi_document_resolves() {
    fn references(value: &Value) -> Vec<&str> {
        match value {
            Value::Object(fields) => {
                let own = fields.get("$ref").and_then(Value::as_str);
                fields.values().flat_map(references).chain(own).collect()
            }
            Value::Array(items) => items.iter().flat_map(references).collect(),
            _ => Vec::new(),
        }
    }
    let app = TestApp::new().await;
    let document = app.admin_token().get("/openapi.json").await.json(200);
    let references = references(&document);
    assert!(references.contains(&"#/components/schemas/Problem"));
    for reference in references {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference}");
    }
}
