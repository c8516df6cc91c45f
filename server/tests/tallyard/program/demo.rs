use std::{fs, thread, time::Duration};

use reqwest::Method;
use serde_json::json;

use super::running::{Server, expect_exit, tallyard};

#[tokio::test]
async fn the_demo_needs_no_set_up_and_keeps_its_library_and_warehouses() {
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
        check_warehouses(&server);
    }
    assert!(!folder.path().join("data").exists());
}

/// They are stocked once, have a few alerts of several kinds, and go on.
fn check_warehouses(server: &Server) {
    let number = |sql: &str| server.rows(sql)[0][0].as_u64().unwrap();
    let stocked = "SELECT count(*) FROM items WHERE zone IS NOT NULL AND product IS NOT NULL";
    assert!((1_000..2_500).contains(&number(stocked)));
    assert!(number("SELECT count(DISTINCT rule) FROM alerts") >= 4);
    assert!(number("SELECT count(*) FROM alerts") < 20);
    assert_eq!(
        number("SELECT count(DISTINCT type_id) FROM stock WHERE site = 'yard'"),
        7
    );

    // All its goods come from the other two.
    let packed = "SELECT count(*) FROM items WHERE site = 'outlet' AND container IS NOT NULL";
    assert!(within_a_minute(|| number(packed) > 20));

    let newest = || server.rows("SELECT max(last_seen) FROM items WHERE site = 'harbour'");
    let before = newest();
    assert!(within_a_minute(|| newest() != before));
    // The first is in its past.
    let chemical =
        "SELECT count(*) FROM alerts WHERE rule = 'chemical-in-chiller' AND site = 'north'";
    assert!(within_a_minute(|| number(chemical) >= 2));
}

fn within_a_minute(holds: impl Fn() -> bool) -> bool {
    (0..60).any(|_| {
        holds() || {
            thread::sleep(Duration::from_secs(1));
            false
        }
    })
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
