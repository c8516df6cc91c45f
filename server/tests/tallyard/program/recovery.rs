//! `recover`, `backup` and `restore`, after the data folder is lost.

use std::{fs, path::Path};

use reqwest::Method;
use serde_json::{Value, json};

use super::running::{ADMIN_TOKEN, Printed, Server, expect_exit, tallyard};
use crate::{doors, servers::postgres::Postgres};

const SERVE: [&str; 5] = ["serve", "--member", "disk1", "--member", "disk2"];
const PASSWORD: &str = "a test's password";

#[track_caller]
fn run(code: i32, folder: &Path, arguments: &[&str]) -> Printed {
    expect_exit(code, tallyard(folder).args(arguments))
}

async fn call(server: &Server<'_>, method: Method, path: &str, body: String) -> Value {
    let request = server.request(method, &format!("/api/v1{path}"));
    let kind = match path {
        "/families" => "application/x-ndjson",
        _ => "application/json",
    };
    let request = request
        .bearer_auth(ADMIN_TOKEN)
        .header("content-type", kind);
    let response = request.body(body).send().await.unwrap();
    let (status, body) = (response.status(), response.json().await.unwrap());
    assert!(status.is_success(), "{path}: {body}");
    body
}

async fn upload(server: &Server<'_>, name: &str) {
    let door = doors::json(name, "Oak").to_string();
    call(server, Method::POST, "/families", door).await;
}

/// One tag is heard in a zone for half a minute, long ago.
async fn hear(server: &Server<'_>, minute: u32, zone: &str, tag: u32) {
    let read = |s| format!("2024-03-01T00:{minute:02}:{s:02}Z,{zone},1,3074257BF7194E40{tag:08}\n");
    let reads = format!(
        "time,reader,antenna,epc\n{}",
        String::from_iter((0..30).map(read))
    );
    call(server, Method::POST, "/sites/yard/reads", reads).await;
}

/// A family, an account, and a site with an open alert.
async fn fill(server: &Server<'_>) {
    upload(server, "Early").await;
    let user = json!({"name": "ada", "password": PASSWORD, "role": "admin"});
    call(server, Method::POST, "/users", user.to_string()).await;
    let zones = ["cold", "warm"].map(|id| json!({"id": id, "kind": "shelf"}));
    let antennas = ["cold", "warm"].map(|id| json!({"reader": id, "port": 1, "zone": id}));
    let site = json!({"zones": zones, "antennas": antennas});
    call(server, Method::PUT, "/sites/yard", site.to_string()).await;
    let rule = json!({"kind": "forbidden", "zone": "warm"});
    call(server, Method::PUT, "/rules/keep-out", rule.to_string()).await;
    hear(server, 0, "warm", 1).await;
}

fn shown(server: &Server<'_>) -> [Value; 4] {
    [
        "SELECT * FROM families ORDER BY family",
        "SELECT count(*) FROM reads",
        "SELECT * FROM stays ORDER BY epc, entered_at",
        "SELECT id, cleared_at IS NULL FROM alerts ORDER BY id",
    ]
    .map(|sql| server.rows(sql))
}

async fn can_sign_in(server: &Server<'_>) -> bool {
    let fields = [("name", "ada"), ("password", PASSWORD)];
    server.form("/api/v1/session", &fields).await == "/"
}

#[tokio::test]
async fn a_backup_that_is_older_than_storage_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut server = Server::start(folder, &SERVE);
    fill(&server).await;
    assert!(
        run(0, folder, &["backup", "monday"])
            .out
            .contains("users 1")
    );

    upload(&server, "Late").await;
    hear(&server, 1, "cold", 1).await;
    hear(&server, 2, "warm", 2).await;
    let expected = shown(&server);
    let is_open = expected[3].as_array().unwrap().iter().map(|row| &row[1]);
    assert_eq!(is_open.filter(|&open| open == false).count(), 1);
    server.signal("TERM");
    server.wait();
    fs::remove_dir_all(folder.join("data")).unwrap();

    let printed = run(0, folder, &["restore", "monday", "--member", "disk2"]);
    assert!(printed.out.contains("Recovered 2 families"), "{printed:?}");
    let server = Server::start(folder, &["serve"]);
    assert_eq!(shown(&server), expected);
    assert!(can_sign_in(&server).await);
}

#[tokio::test]
async fn a_backup_goes_from_sqlite_to_postgresql_and_back() {
    let postgres = Postgres::start(&["tallyard"]);
    let (folder, url) = (tempfile::tempdir().unwrap(), postgres.url("tallyard"));
    let folder = folder.path();
    let on_postgres = ["--data", "second", "--database", &url];
    let server = Server::start(folder, &SERVE);
    fill(&server).await;
    run(0, folder, &["backup", "file"]);
    let expected = shown(&server);
    drop(server);

    let restore = ["restore", "file", "--member", "disk1"];
    run(0, folder, &[&restore[..], &on_postgres].concat());
    let server = Server::start(folder, &[&["serve"][..], &on_postgres].concat());
    assert_eq!(shown(&server), expected);
    run(0, folder, &[&["backup", "file"][..], &on_postgres].concat());
    drop(server);

    run(0, folder, &[&restore[..], &["--data", "third"]].concat());
    let server = Server::start(folder, &["serve", "--data", "third"]);
    assert_eq!(shown(&server), expected);
    assert!(can_sign_in(&server).await);
}

#[tokio::test]
async fn mistakes_are_refused_and_losses_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let refused = |arguments: &str, words: &str| {
        let printed = run(1, folder, &Vec::from_iter(arguments.split(' ')));
        assert!(printed.err.contains(words), "{arguments}: {printed:?}");
    };
    refused("backup ours", "not a Tallyard data folder");
    drop(Server::start(folder, &["serve", "--data", "other"]));
    run(0, folder, &["backup", "theirs", "--data", "other"]);
    let server = Server::start(folder, &SERVE);
    upload(&server, "First").await;
    upload(&server, "Second").await;
    refused("recover --member disk1", "Another Tallyard is using");
    drop(server);

    refused("recover --member disk1", "already holds a library");
    refused("backup data/catalog.sqlite", "is not a backup");
    refused("recover --data new --member nowhere", "nowhere");
    refused(
        "recover --data new --member disk1 --member other/members/b",
        "librar",
    );
    refused(
        "restore theirs --data new --member disk1",
        "another library",
    );
    refused(
        "restore disk1/member.json --data new --member disk1",
        "not a backup",
    );
    refused("serve --data new --listen 127.0.0.1:0", "was cut short");
    let whole = fs::read(folder.join("theirs")).unwrap();
    fs::write(folder.join("short"), &whole[..whole.len() - 2]).unwrap();
    refused("restore short --data new --member disk1", "cut short");

    let pack = fs::read_dir(folder.join("disk1/v1/packs")).unwrap().next();
    fs::write(pack.unwrap().unwrap().path(), "rot").unwrap();
    let printed = run(
        3,
        folder,
        &["recover", "--data", "new", "--member", "disk1"],
    );
    assert!(printed.out.contains("Recovered 1 family"), "{printed:?}");
    let report = fs::read_to_string(folder.join("new/recovery.txt")).unwrap();
    assert!(report.contains("every copy is damaged"), "{report}");
}
