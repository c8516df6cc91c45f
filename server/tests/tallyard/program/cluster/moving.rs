//! From SQLite to PostgreSQL.

use reqwest::Method;
use serde_json::{Value, json};

use super::{READS, Rack, Server, call, open_depot, reads_of, rows, tallyard};
use crate::{doors, program::running::expect_exit};

async fn everything(url: &str) -> Vec<Value> {
    let mut all = Vec::new();
    for path in [
        "/users",
        "/audit",
        "/rules",
        "/alerts",
        "/queries",
        "/families/1/revisions",
    ] {
        all.push(call(url, Method::GET, path, "").await);
    }
    for table in ["parameters", "reads", "stays", "saved.oak"] {
        all.push(rows(url, &format!("SELECT * FROM {table} ORDER BY 1, 2")).await);
    }
    all
}

#[tokio::test]
async fn one_command_moves_a_whole_installation() {
    let rack = Rack::new(&[]);
    let (folder, database) = (&rack.folders[0], rack.postgres.url("catalog"));
    let move_catalog = |code| {
        let mut command = tallyard(folder);
        expect_exit(
            code,
            command.args(["move-catalog", "--database", &database]),
        )
    };
    let members = ["a", "b"].map(|name| rack.shared.path().join(name).display().to_string());
    let old = Server::start(
        folder,
        &["serve", "--member", &members[0], "--member", &members[1]],
    );
    for material in ["Oak", "Éboni 橡木"] {
        call(
            &old.url,
            Method::POST,
            "/families",
            doors::json("Door", material),
        )
        .await;
    }
    let user = json!({"name": "chief", "password": "a password for tests", "role": "admin"});
    call(&old.url, Method::POST, "/users", user).await;
    let sign_in = [("name", "chief"), ("password", "a password for tests")];
    let saved = json!({"name": "Oak", "sql": "SELECT family, type_name FROM types"});
    call(&old.url, Method::POST, "/queries", saved).await;
    open_depot(&old.url).await;
    call(&old.url, Method::POST, READS, reads_of(1)).await;
    let before = everything(&old.url).await;
    assert!(move_catalog(1).err.contains("Another Tallyard is using"));
    drop(old);

    assert!(move_catalog(0).out.contains("revisions 2"));
    assert!(move_catalog(1).err.contains("moved already"));
    let mut on_sqlite = tallyard(folder);
    let refused = expect_exit(1, on_sqlite.args(["serve", "--listen", "127.0.0.1:0"]));
    assert!(refused.err.contains("has been moved"), "{refused:?}");

    let nodes = [rack.start(0), rack.start(1)];
    for node in &nodes {
        assert_eq!(everything(&node.url).await, before);
    }
    assert_eq!(nodes[1].form("/api/v1/session", &sign_in).await, "/");
    let revised = call(
        &nodes[1].url,
        Method::POST,
        "/families",
        doors::json("Door", "Ash"),
    )
    .await;
    assert_eq!(revised["results"][0]["status"], "revised");
}
