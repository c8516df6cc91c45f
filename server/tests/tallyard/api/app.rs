//! The whole server on a temporary data folder, with no socket.

use std::net::{IpAddr, SocketAddr};

use axum::{Router, body::Body, extract::ConnectInfo};
use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response, header, request};
use model::people::{NewUser, Role};
use serde_json::{Value, json};
use tallyard::{
    cluster,
    node::{self, Node},
    web,
};
use tempfile::TempDir;
use tower::ServiceExt;

use crate::servers::postgres;

pub const PASSWORD: &str = "a test's password";
const ADMIN_TOKEN: &str = "the-admin-token-of-the-tests";
const BOUNDARY: &str = "between-the-parts";

#[test]
fn every_test_of_the_api_passes_on_postgresql_too() {
    postgres::repeat_tests("api::");
}

pub struct TestApp {
    pub node: Node,
    pub folder: TempDir,
    router: Router,
}

impl TestApp {
    pub async fn new() -> Self {
        Self::tracking_with(warehouse::Options::default()).await
    }

    pub async fn tracking_with(warehouse: warehouse::Options) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = node::Options {
            library: library::Options {
                data: folder.path().to_owned(),
                database: Some(postgres::test_catalog(folder.path())),
                members: Vec::new(),
            },
            cluster: cluster::Options {
                listen: ([127, 0, 0, 1], 0).into(),
                advertise: None,
                secret: None,
            },
            warehouse,
            admin_token: Some(ADMIN_TOKEN.into()),
            cache_bytes: 16 << 20,
            query_limits: query::Limits::default(),
        };
        let node = Node::open(options).await.unwrap();
        let router = web::router(&node, web::Options::default());
        Self {
            node,
            folder,
            router,
        }
    }

    pub fn with(mut self, options: web::Options) -> Self {
        self.router = web::router(&self.node, options);
        self
    }

    pub fn stranger(&self) -> Client {
        Client {
            router: self.router.clone(),
            headers: HeaderMap::new(),
            address: IpAddr::from([127, 0, 0, 1]),
        }
    }

    pub fn bearer(&self, token: &str) -> Client {
        self.stranger()
            .header("authorization", &format!("Bearer {token}"))
    }

    pub fn admin_token(&self) -> Client {
        self.bearer(ADMIN_TOKEN)
    }

    /// Makes an account named after its role, and signs in to it.
    pub async fn user(&self, role: Role) -> Client {
        self.account(role.as_str(), role).await;
        self.signed_in(role.as_str()).await
    }

    /// Gives the account's id.
    pub async fn account(&self, name: &str, role: Role) -> String {
        let new = NewUser {
            name: name.to_owned(),
            password: PASSWORD.to_owned(),
            role,
        };
        self.node.access.create_user(new).await.unwrap().id
    }

    pub async fn signed_in(&self, name: &str) -> Client {
        self.following(&self.stranger().sign_in(name, PASSWORD).await)
    }

    /// A browser that has been given this reply's cookie.
    pub fn following(&self, reply: &Reply) -> Client {
        let cookie = reply.header("set-cookie").split(';').next().unwrap();
        self.stranger().header("cookie", cookie)
    }
}

/// Paths are the API's, unless a method says otherwise.
#[derive(Clone)]
pub struct Client {
    router: Router,
    headers: HeaderMap,
    address: IpAddr,
}

impl Client {
    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub fn at(&self, address: [u8; 4]) -> Self {
        Self {
            address: address.into(),
            ..self.clone()
        }
    }

    /// Takes a path from the site's root.
    pub async fn visit(&self, path: &str) -> Reply {
        self.send(Request::get(path), Body::empty()).await
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.call(Method::GET, path, Body::empty()).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.call(Method::POST, path, body.to_string()).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.call(Method::PUT, path, body.to_string()).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.call(Method::PATCH, path, body.to_string()).await
    }

    pub async fn form(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.call(
            Method::POST,
            path,
            serde_html_form::to_string(fields).unwrap(),
        )
        .await
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Reply {
        self.form("/session", &[("name", name), ("password", password)])
            .await
    }

    pub async fn rows(&self, sql: &str) -> Value {
        self.post("/sql", json!({"sql": sql})).await.json(200)["rows"].take()
    }

    /// Gives the results.
    pub async fn upload(&self, files: &[(&str, &[u8])]) -> Value {
        let mut body = Vec::new();
        for (name, bytes) in files {
            let head =
                format!("Content-Disposition: form-data; name=\"file\"; filename=\"{name}\"");
            body.extend(
                [
                    format!("--{BOUNDARY}\r\n{head}\r\n\r\n").as_bytes(),
                    bytes,
                    b"\r\n",
                ]
                .concat(),
            );
        }
        body.extend(format!("--{BOUNDARY}--\r\n").bytes());
        let client = self.header(
            "content-type",
            &format!("multipart/form-data; boundary={BOUNDARY}"),
        );
        client.call(Method::POST, "/families", body).await.json(200)["results"].take()
    }

    /// Gives their ids.
    pub async fn add(&self, families: &[Value]) -> Vec<String> {
        let lines: String = families.iter().map(|it| format!("{it}\n")).collect();
        let results = self.upload(&[("families.jsonl", lines.as_bytes())]).await;
        let id = |result: &Value| result["id"].as_str().map(String::from);
        let ids: Option<_> = results.as_array().unwrap().iter().map(id).collect();
        ids.unwrap_or_else(|| panic!("{results}"))
    }

    /// The names of the families that pass a filter.
    pub async fn names(&self, filter: &str) -> Value {
        let page = self.get(&format!("/families?sort=name&{filter}")).await;
        column(&page.json(200)["families"], "/name")
    }

    /// Gives the family's path in the API.
    pub async fn upload_one(&self, name: &str, bytes: &[u8]) -> String {
        let results = self.upload(&[(name, bytes)]).await;
        format!(
            "/families/{}",
            results[0]["id"]
                .as_str()
                .unwrap_or_else(|| panic!("{results}"))
        )
    }

    pub async fn call(&self, method: Method, path: &str, body: impl Into<Body>) -> Reply {
        let request = Request::builder()
            .method(method)
            .uri(format!("/api/v1{path}"));
        self.send(request, body.into()).await
    }

    /// A `GET` whose body is left to be read.
    pub async fn start(&self, path: &str) -> Response<Body> {
        self.respond(Request::get(format!("/api/v1{path}")), Body::empty())
            .await
    }

    async fn respond(&self, request: request::Builder, body: Body) -> Response<Body> {
        let peer = ConnectInfo(SocketAddr::new(self.address, 40_000));
        let mut request = request
            .extension(peer)
            .header(header::HOST, "localhost:3000")
            .body(body)
            .unwrap();
        request.headers_mut().extend(self.headers.clone());
        self.router.clone().oneshot(request).await.unwrap()
    }

    async fn send(&self, request: request::Builder, body: Body) -> Reply {
        let (parts, body) = self.respond(request, body).await.into_parts();
        Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            body: axum::body::to_bytes(body, usize::MAX).await.unwrap(),
        }
    }
}

/// What is at `pointer` in each of a list.
pub fn column(list: &Value, pointer: &str) -> Value {
    let entries = list.as_array().unwrap_or_else(|| panic!("{list}")).iter();
    entries.map(|it| it.pointer(pointer).cloned()).collect()
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        let value = self
            .headers
            .get(name)
            .unwrap_or_else(|| panic!("no {name} in {self:?}"));
        value.to_str().unwrap()
    }

    #[track_caller]
    pub fn text(&self, status: u16) -> &str {
        assert_eq!(self.status, status, "{self:?}");
        std::str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        serde_json::from_str(self.text(status)).unwrap()
    }

    #[track_caller]
    pub fn redirect(&self) -> &str {
        assert_eq!(self.status, 303, "{self:?}");
        self.header("location")
    }

    /// Checks that this is a problem document whose detail has `words`.
    #[track_caller]
    pub fn assert_problem(&self, status: u16, words: &str) {
        let problem = self.json(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!(problem["status"], status);
        assert!(
            problem["detail"].as_str().unwrap().contains(words),
            "{problem}"
        );
    }
}
