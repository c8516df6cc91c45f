use std::fs;

use reqwest::Method;
use serde_json::json;

use super::running::{Server, expect_exit, tallyard};

#[tokio::test]
async fn the_demo_needs_no_set_up_and_keeps_its_library() {
    let folder = tempfile::tempdir().unwrap();
    for _start in 0..2 {
        let mut server = Server::start(folder.path(), &["demo"]);
        let page = server.request(Method::GET, "/").send().await.unwrap();
        assert_eq!(page.status(), 200);
        assert!(page.text().await.unwrap().contains("/thumbnail"));
        let api = server
            .request(Method::GET, "/api/v1/families")
            .send()
            .await
            .unwrap();
        assert_eq!(api.status(), 401);

        let token = server.printed_after("TALLYARD_TOKEN=");
        expect_exit(
            0,
            server
                .command(&["sql", "SELECT 1"])
                .env("TALLYARD_TOKEN", token),
        );
        assert_eq!(
            server.rows("SELECT count(*), max(revision) FROM families"),
            json!([[300, 1]])
        );
    }
    assert!(!folder.path().join("data").exists());
}

#[test]
fn the_demo_refuses_a_folder_that_is_not_its_own() {
    let folder = tempfile::tempdir().unwrap();
    drop(Server::start(folder.path(), &["serve"]));
    let files = || fs::read_dir(folder.path().join("data")).unwrap().count();
    let before = files();
    let printed = expect_exit(
        1,
        tallyard(folder.path()).args(["demo", "--data", "data", "--listen", "127.0.0.1:0"]),
    );
    assert!(printed.err.contains("not the demo's"), "{printed:?}");
    assert_eq!(files(), before);
}
