use std::io::{Cursor, Write};

use axum::body::Body;
use bytes::Bytes;
use http::Method;
use model::files::MAX_BODY_BYTES;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::app::TestApp;
use crate::doors;

fn column<'a>(results: &'a Value, field: &str) -> Vec<&'a str> {
    let results = results.as_array().unwrap().iter();
    results
        .map(|result| result[field].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn one_bad_file_does_not_fail_its_batch() {
    let app = TestApp::new().await;
    let door = doors::rfa("Flush", "Oak");
    let files: [(&str, &[u8]); 5] = [
        ("doors/Cut.rfa", &door[..100]),
        ("doors/Flush.rfa", &door),
        ("doors/Flush.0001.rfa", &door),
        ("doors/Flush.txt", doors::CATALOG),
        ("doors/Empty.rfa", b""),
    ];
    let results = app.admin_token().upload(&files).await;
    assert_eq!(
        column(&results, "status"),
        ["rejected", "created", "skipped", "rejected"]
    );
    assert_eq!(results[1]["type_count"], 2);
    assert!(
        results[3]["error"].as_str().unwrap().contains("empty"),
        "{results}"
    );

    let again = app.admin_token().upload(&files).await;
    assert_eq!(
        (&again[1]["status"], &again[1]["id"]),
        (&json!("unchanged"), &results[1]["id"])
    );
}

#[tokio::test]
async fn json_lines_get_a_result_a_line() {
    let app = TestApp::new().await;
    let client = app
        .admin_token()
        .header("content-type", "Application/X-NDJSON; charset=utf-8");
    let body = format!(
        "{}\n{{broken\n{}\n",
        doors::json("Flush", "Oak"),
        doors::json("Flush", "Pine")
    );
    let results = client.call(Method::POST, "/families", body).await.json(200)["results"].take();
    assert_eq!(
        column(&results, "status"),
        ["created", "rejected", "revised"]
    );
    assert_eq!(results[1]["file"], "request, line 2");
}

#[tokio::test]
async fn an_archive_is_unpacked() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("doors/Flush.rfa", SimpleFileOptions::default())
        .unwrap();
    archive.write_all(&doors::rfa("Flush", "Oak")).unwrap();
    let archive = archive.finish().unwrap().into_inner();

    let app = TestApp::new().await;
    for status in ["created", "unchanged"] {
        let results = app.admin_token().upload(&[("all.zip", &archive)]).await;
        assert_eq!(column(&results, "status"), [status]);
    }
}

#[tokio::test]
async fn names_arrive_as_they_were_typed() {
    let app = TestApp::new().await;
    let door = doors::rfa("Flush", "Oak");
    let files =
        ["门/单扇; 100%.rfa", "Door 36%22.rfa", "Door 30\\\".rfa"].map(|name| (name, &door[..]));
    let results = app.admin_token().upload(&files).await;
    assert_eq!(
        column(&results, "file"),
        ["门/单扇; 100%.rfa", "Door 36\".rfa", "Door 30\".rfa"]
    );
}

#[tokio::test]
async fn a_body_of_64_mb_fits() {
    let app = TestApp::new().await;
    let results = app
        .admin_token()
        .upload(&[("Tower.rvt", &vec![0; 64 << 20])])
        .await;
    assert_eq!(column(&results, "status"), ["skipped"]);
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_before_it_is_read() {
    let app = TestApp::new().await;
    let client = app
        .admin_token()
        .header("content-type", "application/x-ndjson");
    let client = client.header("content-length", &(MAX_BODY_BYTES + 1).to_string());
    let never = Body::from_stream(futures::stream::pending::<std::io::Result<Bytes>>());
    client
        .call(Method::POST, "/families", never)
        .await
        .assert_problem(413, "300.0 MB");
}

#[tokio::test]
async fn a_body_that_is_not_an_upload_says_what_is() {
    let app = TestApp::new().await;
    let form = "multipart/form-data; boundary=b";
    let part = |names: &str| {
        format!(
            "--b\r\nContent-Disposition: form-data; {names}\r\n\r\n{}",
            doors::json("Flush", "Oak")
        )
    };
    let cases = [
        (
            "application/json",
            "{}".to_owned(),
            415,
            "application/x-ndjson",
        ),
        ("multipart/form-data", String::new(), 400, "boundary"),
        (form, "--b--\r\n".to_owned(), 400, "no files"),
        (form, part(r#"name="file""#) + "\r\n--b--", 400, "file name"),
        (
            form,
            part(r#"name="upload"; filename="a.json""#) + "\r\n--b--",
            400,
            "named \"file\"",
        ),
        (
            form,
            part(r#"name="file"; filename="a.json""#),
            400,
            "nothing was stored",
        ),
    ];
    for (content_type, body, status, words) in cases {
        let client = app.admin_token().header("content-type", content_type);
        client
            .call(Method::POST, "/families", body)
            .await
            .assert_problem(status, words);
    }
    assert_eq!(
        app.admin_token()
            .rows("SELECT count(*) FROM families")
            .await,
        json!([[0]])
    );
}
