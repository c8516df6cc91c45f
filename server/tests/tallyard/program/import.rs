use std::{fs, path::Path};

use serde_json::json;

use super::running::{Server, expect_exit, tallyard};
use crate::doors;

fn write(folder: &Path, files: &[(&str, &[u8])]) {
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn a_folder_is_imported_and_summed_up() {
    let folder = tempfile::tempdir().unwrap();
    let flush = doors::rfa("Flush", "Oak");
    write(
        folder.path(),
        &[
            ("drive/Office/doors/Flush.rfa", &flush),
            ("drive/Office/doors/Flush.txt", doors::CATALOG),
            ("drive/Office/doors/Flush.0001.rfa", &flush),
            ("drive/Office/门 36\".rfa", &doors::rfa("门", "Pine")),
            ("drive/Office/Empty.rfa", b""),
            ("drive/Office/\u{1b}[2J.pdf", b"%PDF"),
        ],
    );
    std::os::unix::fs::symlink("..", folder.path().join("drive/Office/doors/up")).unwrap();
    let server = Server::start(folder.path(), &["serve"]);

    let first = expect_exit(0, &mut server.command(&["import", "drive/Office/"]));
    insta::assert_snapshot!(first.out, @r"
    skipped   Office/\u{1b}[2J.pdf: This is not a family, a type catalog, JSON or a zip archive.
    skipped   Office/doors/Flush.0001.rfa: This is one of Revit's numbered backups.
    skipped   Office/doors/up: This is a link to a folder that holds it.
    rejected  Office/Empty.rfa: The file is empty. Copy it again from its source.

    2 families, 3 types
    2 created, 0 revised, 0 unchanged, 3 skipped, 1 rejected
    ");
    assert_eq!(
        server.rows("SELECT collection, family FROM families ORDER BY 1"),
        json!([["Office", "门 36\""], ["Office/doors", "Flush"]])
    );

    let mut from_inside = server.command(&["import", "--strict", "."]);
    let again = expect_exit(
        3,
        from_inside.current_dir(folder.path().join("drive/Office")),
    );
    assert!(
        again
            .out
            .contains("2 families, 3 types\n0 created, 0 revised, 2 unchanged"),
        "{again:?}"
    );
}

#[test]
fn large_json_lines_go_in_chunks_and_keep_their_line_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let padded = |number| {
        format!(
            "{}{}\r\n",
            doors::json(&format!("Door {number}"), "Oak"),
            " ".repeat(1_000_000)
        )
    };
    let lines: String = (1..=20)
        .map(|number| {
            if number == 19 {
                "{broken\n".to_owned()
            } else {
                padded(number)
            }
        })
        .collect();
    write(folder.path(), &[("doors.jsonl", lines.as_bytes())]);
    let server = Server::start(folder.path(), &["serve"]);

    let printed = expect_exit(0, &mut server.command(&["import", "doors.jsonl"])).out;
    assert!(
        printed.starts_with("rejected  doors.jsonl, line 19: "),
        "{printed}"
    );
    assert!(printed.contains("19 families, 19 types"), "{printed}");
    assert_eq!(server.log().matches("/api/v1/families").count(), 2);
}

#[test]
fn large_json_lines_may_be_utf_16() {
    let folder = tempfile::tempdir().unwrap();
    let lines =
        (0..1000).map(|number| format!("{}\r\n", doors::json(&format!("上海 {number}"), "Oak")));
    let text = format!("\u{feff}{}", lines.collect::<String>());
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    write(folder.path(), &[("doors.jsonl", &bytes)]);
    let server = Server::start(folder.path(), &["serve"]);
    let printed = expect_exit(
        0,
        &mut server.command(&["import", "--strict", "doors.jsonl"]),
    )
    .out;
    assert!(
        printed.starts_with("1,000 families, 1,000 types"),
        "{printed}"
    );
}

#[test]
fn an_import_of_nothing_fails() {
    let folder = tempfile::tempdir().unwrap();
    write(
        folder.path(),
        &[
            ("drive/Tower.rvt", b"a project"),
            ("Flush.rfa", &doors::rfa("Flush", "Oak")),
        ],
    );
    let server = Server::start(folder.path(), &["serve"]);
    assert!(
        expect_exit(1, &mut server.command(&["import", "drive"]))
            .err
            .contains("Nothing was imported")
    );
    let slip = expect_exit(1, &mut server.command(&["import", "Flush.rfa", "dirve"]));
    assert!(slip.err.contains("Cannot read dirve"), "{slip:?}");
    assert_eq!(server.rows("SELECT count(*) FROM families"), json!([[0]]));
}

#[test]
fn a_new_user_is_told_how_to_get_a_token() {
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve"]);
    let none = expect_exit(
        1,
        server
            .command(&["import", "."])
            .env_remove("TALLYARD_TOKEN"),
    );
    insta::assert_snapshot!(none.err.replace(&server.url, "SERVER"), @r#"
    error: This needs an API token, and TALLYARD_TOKEN holds none.

    To get a token:
      1. Make the admin account: open the set-up link that the server printed as it started.
      2. Open SERVER/account and make a token under "API tokens".
      3. Run: export TALLYARD_TOKEN=the-token

    A server that is started with TALLYARD_ADMIN_TOKEN set accepts that as a token too.
    "#);
    let wrong = expect_exit(
        1,
        server
            .command(&["import", "."])
            .env("TALLYARD_TOKEN", "tly_wrong"),
    );
    assert!(
        wrong.err.contains("does not accept TALLYARD_TOKEN"),
        "{wrong:?}"
    );
}

#[test]
fn a_server_that_is_not_running_is_named() {
    let folder = tempfile::tempdir().unwrap();
    // Bound but not listening, so that the port refuses connections and stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let printed = expect_exit(
        1,
        tallyard(folder.path()).args(["import", ".", "--server", &address]),
    );
    assert!(
        printed
            .err
            .contains(&format!("No server answers at http://{address}")),
        "{printed:?}"
    );
}
