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
    // A recursion gives its rows in order on any number of cores, so three come before the failure.
    let sql = "WITH RECURSIVE r AS (
        SELECT 1 AS n, repeat('x', 30000) AS padding, 0 AS fuse
        UNION ALL SELECT n + 1, padding, 1 / (3 - n) FROM r) SELECT * FROM r";
    for encoding in ["identity", "gzip"].repeat(10) {
        let request = get(
            &server,
            "/api/v1/sql/export",
            &[("sql", sql), ("format", "csv")],
        );
        let response = request.header("accept-encoding", encoding).send().await;
        let response = response.expect(encoding);
        assert_eq!(response.status(), 200);
        assert!(response.bytes().await.is_err(), "{encoding}");
    }
}
