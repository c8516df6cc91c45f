use std::{
    io::{Read, Write},
    net::TcpStream,
};

use reqwest::Method;
use serde_json::Value;

use super::running::{ADMIN_TOKEN, Server, expect_exit, tallyard};

const PASSWORD: &str = "a test's password";

async fn set_up(server: &mut Server<'_>) -> String {
    let code = server.printed_after(&format!("{}/setup?code=", server.url));
    let page = server
        .request(Method::GET, &format!("/setup?code={code}"))
        .send()
        .await
        .unwrap();
    assert_eq!(page.status(), 200);
    let fields = [
        ("code", code.as_str()),
        ("name", "admin"),
        ("password", PASSWORD),
    ];
    assert_eq!(server.form("/api/v1/setup", &fields).await, "/");
    code
}

#[tokio::test]
async fn the_printed_link_makes_the_admin_and_no_secret_is_logged() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Server::start(
        folder.path(),
        &["serve", "--log", "debug", "--log-format", "json"],
    );
    let code = set_up(&mut server).await;
    server
        .form(
            "/api/v1/session",
            &[("name", PASSWORD), ("password", "in the wrong box")],
        )
        .await;
    server.rows("SELECT 1");

    let log = server.log();
    let lines: Vec<Value> = log
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .any(|line| line["span"]["path"] == "/setup" && line["status"] == 200)
    );
    for secret in [&code, PASSWORD, ADMIN_TOKEN] {
        assert!(!log.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn a_forgotten_password_is_reset_beside_the_running_server() {
    let folder = tempfile::tempdir().unwrap();
    let reset =
        |code, name| expect_exit(code, tallyard(folder.path()).args(["reset-password", name]));
    assert!(reset(1, "admin").err.contains("not a Tallyard data folder"));

    let mut server = Server::start(folder.path(), &["serve"]);
    set_up(&mut server).await;
    assert!(reset(1, "owner").err.contains("The admins are: admin"));
    let printed = reset(0, "Admin").out;
    let sign_in = async |password| {
        server
            .form(
                "/api/v1/session",
                &[("name", "admin"), ("password", password)],
            )
            .await
    };
    assert!(sign_in(PASSWORD).await.ends_with("wrong-password"));
    assert_eq!(sign_in(printed.lines().nth(2).unwrap().trim()).await, "/");
}

#[test]
fn a_second_server_gets_neither_the_folder_nor_the_port() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve"]);
    let second = |data, address| {
        expect_exit(
            1,
            tallyard(folder.path()).args(["serve", "--data", data, "--listen", address]),
        )
        .err
    };
    assert!(second("data", "127.0.0.1:0").contains("Another Tallyard is using data"));
    assert!(second("other", server.url.trim_start_matches("http://")).contains("Cannot listen on"));
}

#[test]
fn a_client_that_sends_everything_before_it_reads_still_gets_its_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve"]);
    let body = vec![b' '; 32 << 20];
    let mut connection = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let head = format!(
        "POST /api/v1/families HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    connection.write_all(head.as_bytes()).unwrap();
    connection.write_all(&body).unwrap();
    let mut status = [0; 12];
    connection.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");
}
