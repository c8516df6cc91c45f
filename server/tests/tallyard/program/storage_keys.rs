//! A bucket's key goes in, and comes out nowhere.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use super::running::{ADMIN_TOKEN, Server};
use crate::{
    doors,
    servers::s3::{ACCESS_KEY, REGION, S3, SECRET_KEY},
};

const WRONG_KEY: &str = "a-wrong-secret-key";

/// Keeps every answer that it is given.
struct Admin<'a> {
    server: &'a Server<'a>,
    seen: String,
}

impl Admin<'_> {
    async fn call(&mut self, method: Method, path: &str, body: String) -> (u16, String) {
        let request = self.server.request(method, path).bearer_auth(ADMIN_TOKEN);
        let request = request.header("content-type", "application/x-ndjson");
        let response = request.body(body).send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        self.seen += &text;
        (status, text)
    }

    async fn expect(&mut self, status: u16, method: Method, path: &str, body: Value) -> Value {
        let path = format!("/api/v1{path}");
        let answer = self.call(method, &path, body.to_string()).await;
        assert_eq!(answer.0, status, "{body}: {}", answer.1);
        serde_json::from_str(&answer.1).unwrap()
    }

    async fn until_bucket_is(&mut self, state: &str) -> Value {
        for _ in 0..1_200 {
            let mut status = self.expect(200, Method::GET, "/storage", json!({})).await;
            let bucket = status["groups"][0]["members"][2].take();
            if bucket["state"] == state {
                return bucket;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("the bucket never became {state}:\n{}", self.server.log());
    }
}

#[tokio::test]
async fn no_key_shows_in_an_answer_a_page_a_metric_the_audit_log_or_the_log() {
    let mut s3 = S3::start(&["mirror"]);
    let folder = tempfile::tempdir().unwrap();
    let server = Server::start(folder.path(), &["serve", "--log", "debug"]);
    let mut admin = Admin {
        server: &server,
        seen: String::new(),
    };
    let settings = format!("endpoint={}&region={REGION}", s3.endpoint());
    let url = |prefix: &str, key: &str| {
        format!(
            "s3://mirror/{prefix}?{settings}&access_key_id={ACCESS_KEY}&secret_access_key={key}"
        )
    };
    let door = |name| doors::json(name, "Oak");
    admin
        .expect(200, Method::POST, "/families", door("Early"))
        .await;
    let status = admin.expect(200, Method::GET, "/storage", json!({})).await;
    let group = status["groups"][0]["name"].as_str().unwrap();
    let members = format!("/storage/groups/{group}/members");

    let slips = [
        url("a", WRONG_KEY),
        url("a", SECRET_KEY).replace("s3://", "s4://"),
        url("a", SECRET_KEY).replace('?', "&"),
        url("a", SECRET_KEY).replace("secret_access_key=", ""),
    ];
    for slip in slips {
        admin
            .expect(400, Method::POST, &members, json!({"url": slip}))
            .await;
    }
    let misshapen = json!({"name": "second", "members": url("b", SECRET_KEY)});
    admin
        .expect(422, Method::POST, "/storage/groups", misshapen)
        .await;

    let with = |key| json!({"url": url("a", key)});
    admin
        .expect(201, Method::POST, &members, with(SECRET_KEY))
        .await;
    let bucket = admin.until_bucket_is("active").await;
    assert_eq!(bucket["objects"], 1);
    let rekey = format!("{members}/{}/url", bucket["id"]);
    admin
        .expect(400, Method::PUT, &rekey, with(WRONG_KEY))
        .await;
    admin
        .expect(200, Method::PUT, &rekey, with(SECRET_KEY))
        .await;
    let in_front = format!("s3://{ACCESS_KEY}:{SECRET_KEY}@mirror/b?{settings}");
    let second = json!({"name": "second", "members": [in_front]});
    admin
        .expect(201, Method::POST, "/storage/groups", second)
        .await;

    s3.stop();
    admin
        .expect(200, Method::POST, "/families", door("Late"))
        .await;
    assert!(admin.until_bucket_is("down").await["error"].is_string());
    for path in [
        "/admin/storage",
        "/admin/audit",
        "/api/v1/metrics",
        "/api/v1/audit",
    ] {
        let (status, text) = admin.call(Method::GET, path, String::new()).await;
        assert!(
            status == 200 && text.contains("s3://mirror/a"),
            "{path}: {text}"
        );
    }

    let log = server.log();
    assert!(log.contains("s3://mirror/a"));
    for line in admin.seen.lines().chain(log.lines()) {
        let shown = [ACCESS_KEY, SECRET_KEY, WRONG_KEY].map(|key| line.contains(key));
        assert_eq!(shown, [false; 3], "{line}");
    }
}
