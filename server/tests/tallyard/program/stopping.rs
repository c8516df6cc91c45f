//! Stops, asked for and not.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    thread,
    time::Duration,
};

use model::upload::{UploadAnswer, UploadStatus};
use parking_lot::Mutex;
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::json;

use super::running::{ADMIN_TOKEN, Server};
use crate::doors;

#[test]
fn a_stop_finishes_the_request_under_way() {
    for signal in ["TERM", "INT"] {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Server::start(folder.path(), &["serve"]);
        let body = doors::json("Flush", "Oak").to_string();
        let mut connection = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        write!(
            connection,
            "POST /api/v1/families HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\n\
             Content-Type: application/x-ndjson\r\nContent-Length: {}\r\nExpect: 100-continue\r\n\r\n",
            body.len()
        )
        .unwrap();
        let mut reader = BufReader::new(connection.try_clone().unwrap());
        let mut answer = String::new();
        reader.read_line(&mut answer).unwrap();
        assert!(answer.contains("100 Continue"), "{answer}");

        server.signal(signal);
        while !server.log().contains("stopping") {
            thread::sleep(Duration::from_millis(10));
        }
        connection.write_all(body.as_bytes()).unwrap();
        reader.read_to_string(&mut answer).unwrap();
        assert!(answer.contains(r#""status":"created""#), "{answer}");
        assert!(server.wait().success());
        assert!(
            server.log().contains("stopped catalog_closed=true"),
            "{}",
            server.log()
        );
    }
}

#[tokio::test]
async fn after_kill_9_every_answered_upload_is_whole() {
    const UPLOADERS: usize = 6;
    let folder = tempfile::tempdir().unwrap();
    let answered = Mutex::new(Vec::new());
    for (round, more) in [7, 12, 19].into_iter().enumerate() {
        let server = Server::start(folder.path(), &["serve"]);
        let kill_at = answered.lock().len() + more;
        let upload_until_killed = async |uploader| {
            for number in 0.. {
                let name = format!("Door {round}-{uploader}-{number}");
                let Some(id) = upload(&server, &name).await else {
                    return;
                };
                let mut answered = answered.lock();
                answered.push((id, name));
                if answered.len() == kill_at {
                    server.signal("KILL");
                }
            }
        };
        futures::future::join_all((0..UPLOADERS).map(upload_until_killed)).await;
        assert!(answered.lock().len() >= kill_at, "{}", server.log());
    }

    let server = Server::start(folder.path(), &["serve"]);
    let stored = server.rows("SELECT family_id, family, count(*) FROM types GROUP BY 1, 2");
    let stored = stored.as_array().unwrap();
    for (id, name) in answered.into_inner() {
        assert!(stored.contains(&json!([id, name, 2])), "{name} is lost");
    }
    // An upload that got no answer may be there too, but then it is whole as well.
    for row in stored {
        let (id, name) = (row[0].as_str().unwrap(), row[1].as_str().unwrap());
        assert_eq!(row[2], 2);
        for (file, bytes) in [
            ("original", doors::rfa(name, name)),
            ("catalog", doors::CATALOG.to_vec()),
        ] {
            let request = server.request(Method::GET, &format!("/api/v1/families/{id}/{file}"));
            let response = request.bearer_auth(ADMIN_TOKEN).send().await.unwrap();
            assert!(
                response.bytes().await.unwrap() == bytes,
                "the {file} of {name} differs"
            );
        }
    }
}

/// Gives the family's id, or nothing if there was no answer.
async fn upload(server: &Server<'_>, name: &str) -> Option<String> {
    let form = Form::new()
        .part(
            "file",
            Part::bytes(doors::rfa(name, name)).file_name(format!("{name}.rfa")),
        )
        .part(
            "file",
            Part::bytes(doors::CATALOG).file_name(format!("{name}.txt")),
        );
    let request = server
        .request(Method::POST, "/api/v1/families")
        .bearer_auth(ADMIN_TOKEN);
    let body = request
        .multipart(form)
        .send()
        .await
        .ok()?
        .bytes()
        .await
        .ok()?;
    let result = &serde_json::from_slice::<UploadAnswer>(&body)
        .unwrap()
        .results[0];
    assert_eq!(result.status, UploadStatus::Created);
    Some(result.id.unwrap().to_string())
}
