//! Real nodes on a real PostgreSQL.

mod failover;
mod joining;
mod moving;
mod spreading;

use std::{fmt::Debug, fs, path::PathBuf, process::Command, time::Duration};

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::running::{ADMIN_TOKEN, Server, tallyard};
use crate::servers::{Port, postgres::Postgres};

const SECRET: &str = "the-cluster-secret-of-the-tests";

/// What three nodes share, and what each has to itself.
struct Rack {
    postgres: Postgres,
    shared: TempDir,
    folders: [PathBuf; 3],
    ports: [Port; 3],
    flags: &'static [&'static str],
}

impl Rack {
    fn new(flags: &'static [&'static str]) -> Self {
        let shared = TempDir::new().unwrap();
        let folders = ["0", "1", "2"].map(|name| shared.path().join(name));
        folders.iter().for_each(|it| fs::create_dir(it).unwrap());
        Self {
            postgres: Postgres::start(&["catalog"]),
            shared,
            folders,
            ports: [(); 3].map(|()| Port::claim()),
            flags,
        }
    }

    fn address(&self, place: usize) -> String {
        format!("127.0.0.1:{}", self.ports[place].number)
    }

    /// With the members in its own data folder.
    fn bare_command(&self, place: usize) -> Command {
        let mut command = tallyard(&self.folders[place]);
        command.args(["serve", "--listen", &self.address(place)]);
        command.env("TALLYARD_DATABASE", self.postgres.url("catalog"));
        command
            .env("TALLYARD_CLUSTER_SECRET", SECRET)
            .args(self.flags);
        command
    }

    fn start(&self, place: usize) -> Server<'_> {
        let mut command = self.bare_command(place);
        for member in ["a", "b"] {
            command.arg("--member").arg(self.shared.path().join(member));
        }
        Server::start_as(&mut command, &self.folders[place])
    }

    async fn start_all(&self) -> [Server<'_>; 3] {
        let nodes = [0, 1, 2].map(|place| self.start(place));
        for node in &nodes {
            until_states(&node.url, &["active"; 3]).await;
        }
        nodes
    }

    /// The place of the node that runs the warehouses, once one does.
    async fn holder(&self, url: &str) -> usize {
        let runs_them = |it: &&Value| {
            it["duties"]
                .as_array()
                .unwrap()
                .contains(&json!("warehouses"))
        };
        let find = async || nodes(url).await.iter().find(runs_them).cloned();
        let node = until("a node runs the warehouses", find, Option::is_some)
            .await
            .unwrap();
        (0..3)
            .find(|&it| node["address"] == self.address(it))
            .unwrap()
    }
}

/// The status and the body. The status is 0 if no answer came.
async fn attempt(url: &str, method: Method, path: &str, body: impl ToString) -> (u16, Value) {
    let client = reqwest::Client::builder().no_proxy();
    let client = client.tls_built_in_root_certs(false).build().unwrap();
    let mut request = client.request(method, format!("{url}/api/v1{path}"));
    if path == "/families" {
        request = request.header("content-type", "application/x-ndjson");
    }
    let answer = async {
        let response = request
            .bearer_auth(ADMIN_TOKEN)
            .body(body.to_string())
            .send()
            .await?;
        let (status, bytes) = (response.status().as_u16(), response.bytes().await?);
        reqwest::Result::Ok((status, serde_json::from_slice(&bytes).unwrap_or_default()))
    };
    answer.await.unwrap_or_default()
}

async fn call(url: &str, method: Method, path: &str, body: impl ToString) -> Value {
    let (status, answer) = attempt(url, method, path, body).await;
    assert!((200..300).contains(&status), "{path}: {status} {answer}");
    answer
}

async fn rows(url: &str, sql: &str) -> Value {
    call(url, Method::POST, "/sql", json!({"sql": sql})).await["rows"].take()
}

async fn nodes(url: &str) -> Vec<Value> {
    let mut status = call(url, Method::GET, "/nodes", "").await;
    serde_json::from_value(status["nodes"].take()).unwrap()
}

/// In the order of the alphabet.
async fn until_states(url: &str, expected: &[&str]) {
    let states = async || {
        let state = |node: &Value| node["state"].as_str().unwrap().to_owned();
        let mut states = Vec::from_iter(nodes(url).await.iter().map(state));
        states.sort();
        states
    };
    until("the nodes are as expected", states, |it| it == expected).await;
    // The answer is the catalog's, and the node's own view is up to a heartbeat behind.
    tokio::time::sleep(Duration::from_millis(1200)).await;
}

async fn until<T: Debug>(what: &str, look: impl AsyncFn() -> T, holds: impl Fn(&T) -> bool) -> T {
    for _ in 0..900 {
        let found = look().await;
        if holds(&found) {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("it never came about that {what}: {:?}", look().await);
}

/// Any tag on the depot's shelf raises an alert.
async fn open_depot(url: &str) {
    let site = json!({
        "zones": [{"id": "shelf", "kind": "shelf"}],
        "antennas": [{"reader": "shelf", "port": 1, "zone": "shelf"}],
    });
    call(url, Method::PUT, "/sites/depot", site).await;
    let rule = json!({"kind": "forbidden", "zone": "shelf"});
    call(url, Method::PUT, "/rules/keep-out", rule).await;
}

const READS: &str = "/sites/depot/reads";
const READS_OF_A_TAG: u64 = 20;

/// Each tag is heard after the one before, long ago, so that only reads tell the time.
fn reads_of(tag: u64) -> String {
    let row = |second| {
        let time = 1_740_816_000 + tag * READS_OF_A_TAG + second;
        format!("{time},shelf,1,3074257BF7194E40{tag:08X}\n")
    };
    let rows = String::from_iter((0..READS_OF_A_TAG).map(row));
    format!("time,reader,antenna,epc\n{rows}")
}
