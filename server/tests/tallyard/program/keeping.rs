//! A running server's storage, and the families that it has promised to keep.

use std::time::{Duration, Instant};

use bytes::Bytes;
use model::storage::{MemberState, ScrubCounts, StorageStatus};
use reqwest::{
    Method, RequestBuilder, StatusCode,
    multipart::{Form, Part},
};
use serde_json::{Value, json};

use super::running::{ADMIN_TOKEN, Server};

const PATIENCE: Duration = Duration::from_secs(180);

/// A revision whose upload was answered.
pub struct Kept {
    pub id: String,
    pub revision: u32,
    pub original: Option<Vec<u8>>,
}

impl Server<'_> {
    pub fn as_admin(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.request(method, &format!("/api/v1{path}"));
        request.bearer_auth(ADMIN_TOKEN)
    }

    /// Uploads a Revit file, or a family as JSON, which must become `revision`.
    pub async fn keep(&self, name: &str, bytes: Vec<u8>, revision: u32) -> Kept {
        let part = Part::bytes(bytes.clone()).file_name(name.to_owned());
        let request = self.as_admin(Method::POST, "/families");
        let answer = succeed(request.multipart(Form::new().part("file", part))).await;
        let result = &serde_json::from_slice::<Value>(&answer).unwrap()["results"][0];
        assert_eq!(
            result["status"],
            if revision == 1 { "created" } else { "revised" },
            "{result}"
        );
        Kept {
            id: result["id"].as_str().unwrap().to_owned(),
            revision,
            original: name.ends_with(".rfa").then_some(bytes),
        }
    }

    /// Gives each revision as the server has it, having checked its original.
    pub async fn read_back(&self, kept: &[Kept]) -> Vec<Value> {
        let mut families = Vec::new();
        for Kept {
            id,
            revision,
            original,
        } in kept
        {
            let get = |part| {
                succeed(self.as_admin(
                    Method::GET,
                    &format!("/families/{id}{part}?revision={revision}"),
                ))
            };
            if let Some(original) = original {
                assert!(
                    get("/original").await == original,
                    "the original of family {id}"
                );
            }
            families.push(serde_json::from_slice(&get("").await).unwrap());
        }
        families
    }

    pub async fn add_member(&self, url: &str) -> (StatusCode, String) {
        let request = self.as_admin(Method::POST, "/storage/groups/main/members");
        let response = request.json(&json!({"url": url})).send().await.unwrap();
        (response.status(), response.text().await.unwrap())
    }

    pub async fn scrub(&self) -> ScrubCounts {
        succeed(self.as_admin(Method::POST, "/storage/scrub")).await;
        let status = self.storage_when(|status| !status.scrub.running).await;
        status.scrub.counts
    }

    /// Waits until the first group's members are in these states.
    pub async fn members_become(&self, states: &[MemberState]) -> StorageStatus {
        self.storage_when(|status| status.groups[0].members.iter().map(|m| &m.state).eq(states))
            .await
    }

    pub async fn storage_when(&self, is_ready: impl Fn(&StorageStatus) -> bool) -> StorageStatus {
        let began = Instant::now();
        loop {
            let status = succeed(self.as_admin(Method::GET, "/storage")).await;
            let status = serde_json::from_slice(&status).unwrap();
            if is_ready(&status) {
                return status;
            }
            assert!(began.elapsed() < PATIENCE, "{status:#?}\n{}", self.log());
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

pub async fn succeed(request: RequestBuilder) -> Bytes {
    let response = request.send().await.unwrap();
    let (status, url) = (response.status(), response.url().clone());
    let body = response.bytes().await.unwrap();
    assert!(status.is_success(), "{url} answered {status}: {body:?}");
    body
}
