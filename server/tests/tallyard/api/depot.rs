//! A small site, and recorded reads for it.

use std::ops::Range;

use http::Method;
use serde_json::{Value, json};

use super::app::{Client, Reply, TestApp};

pub const MILK: &str = "3074257BF7194E4000001A85";
pub const SALT: &str = "E28011700000020F1A2B3C4D";

/// Every [`tag`] has it.
pub const GTIN: &str = "80614141123458";

pub fn tag(serial: u32) -> String {
    format!("3074257BF7194E40{serial:08X}")
}

pub const DOOR: u16 = 1;
pub const VAULT: u16 = 2;

pub fn site() -> Value {
    json!({
        "name": "Depot",
        "zones": [
            {"id": "door", "kind": "entry", "x": 0, "y": 0, "w": 4, "h": 4},
            {"id": "vault", "kind": "shelf", "x": 5, "y": 0, "w": 4, "h": 4},
        ],
        "antennas": [
            {"reader": "r1", "port": DOOR, "zone": "door"},
            {"reader": "r1", "port": VAULT, "zone": "vault"},
        ],
    })
}

/// A server that has the site `depot`, and an admin's client.
pub async fn open() -> (TestApp, Client) {
    let app = TestApp::new().await;
    let admin = app.admin_token();
    admin.put("/sites/depot", site()).await.json(200);
    (app, admin)
}

/// One antenna hears one tag in each of these seconds after 2025-03-01T08:00:00Z.
pub fn reads(epc: &str, port: u16, seconds: Range<u32>) -> String {
    let row = |second: u32| {
        let (minute, second) = (second / 60, second % 60);
        format!("2025-03-01T08:{minute:02}:{second:02}Z,depot,r1,{port},{epc},-55\n")
    };
    let rows: String = seconds.map(row).collect();
    format!("time,site,reader,antenna,epc,rssi\n{rows}")
}

impl Client {
    pub async fn post_text(&self, path: &str, body: impl Into<String>) -> Reply {
        self.call(Method::POST, path, body.into()).await
    }

    /// Posts [`reads`], all of which must be accepted.
    pub async fn hear(&self, epc: &str, port: u16, seconds: Range<u32>) {
        let body = reads(epc, port, seconds.clone());
        let receipt = self.post_text("/sites/depot/reads", body).await.json(200);
        assert_eq!(receipt["accepted"], seconds.len(), "{receipt}");
    }
}
