//! Queries and exports whose connections end early.

use std::time::Duration;

use reqwest::{Method, RequestBuilder};
use serde_json::json;
use tokio::{task::JoinSet, time::timeout};

use super::running::{ADMIN_TOKEN, Server};

const ENDLESS: &str = "SELECT sum(value % 7) FROM range(1000000000000000)";

fn post(server: &Server, sql: &str) -> RequestBuilder {
    let request = server.request(Method::POST, "/api/v1/sql");
    request.bearer_auth(ADMIN_TOKEN).json(&json!({"sql": sql}))
}

fn get(server: &Server, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
    let request = server.request(Method::GET, path);
    request.bearer_auth(ADMIN_TOKEN).query(fields)
}

#[tokio::test]
async fn closing_a_connection_cancels_its_query() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve", "--query-timeout", "1h"]);
    let page = |sql| get(&server, "/query/sql", &[("sql", sql)]);
    let file = |sql| {
        get(
            &server,
            "/api/v1/sql/export",
            &[("sql", sql), ("format", "csv")],
        )
    };
    let ways: [(&str, &dyn Fn(&'static str) -> RequestBuilder); 3] = [
        ("the API", &|sql| post(&server, sql)),
        ("a page that is still loading", &page),
        ("an export", &file),
    ];
    for (way, request) in ways {
        let mut tabs = JoinSet::new();
        // Until they have taken every turn.
        loop {
            for _ in 0..4 {
                tabs.spawn(request(ENDLESS).send());
            }
            let next = timeout(Duration::from_secs(1), request("SELECT 1").send());
            if next.await.is_err() {
                break;
            }
        }
        tabs.shutdown().await;
        let next = timeout(Duration::from_secs(60), request("SELECT 1").send()).await;
        let answer = next.unwrap_or_else(|_| panic!("{way} kept its turn"));
        assert_eq!(answer.unwrap().status(), 200, "{way}");
    }
}

#[tokio::test]
async fn an_export_that_fails_midway_is_a_failed_download() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve"]);
    // So many rows that the first piece must have been taken before the last can be made.
    let sql = "SELECT value, 1 / (300000 - value) FROM range(300001)";
    for encoding in ["identity", "gzip"] {
        let request = get(
            &server,
            "/api/v1/sql/export",
            &[("sql", sql), ("format", "csv")],
        );
        // On a busy machine, the connection can break before even the head has been sent.
        match request.header("accept-encoding", encoding).send().await {
            Ok(response) => {
                assert_eq!(response.status(), 200);
                assert!(response.bytes().await.is_err(), "{encoding}");
            }
            Err(error) => assert!(!error.is_connect(), "{error}"),
        }
    }
}
