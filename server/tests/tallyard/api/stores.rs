//! A server whose duties run, with spare folders to add to its storage.

use std::{fs, path::PathBuf, time::Duration};

use http::Method;
use model::storage::{GroupStatus, MemberStatus, StorageStatus};
use serde_json::{Value, json};
use tallyard::duties::Duties;
use tempfile::TempDir;

use super::app::{Client, Reply, TestApp};
use crate::doors;

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Stores {
    _duties: Duties,
    pub app: TestApp,
    pub admin: Client,
    /// The first group's path in the API.
    pub group: String,
    /// Each family's path in the API, with its file.
    pub families: Vec<(String, Vec<u8>)>,
    spare: TempDir,
}

impl Stores {
    pub async fn open() -> Self {
        let app = TestApp::new().await;
        let mut stores = Self {
            _duties: Duties::start(&app.node),
            admin: app.admin_token(),
            app,
            group: String::new(),
            families: Vec::new(),
            spare: tempfile::tempdir().unwrap(),
        };
        stores.group = format!("/storage/groups/{}", stores.first_group().await.name);
        for name in ["Oak", "Ash", "Elm"] {
            stores.add_door(name).await;
        }
        stores.until(is_settled).await;
        stores
    }

    pub async fn add_door(&mut self, name: &str) {
        let file = doors::rfa(name, name);
        let path = self.admin.upload_one(&format!("{name}.rfa"), &file).await;
        self.families.push((path, file));
    }

    pub async fn try_upload(&self) -> Reply {
        let client = self.admin.header("content-type", "application/x-ndjson");
        let line = doors::json("Late", "Yew").to_string();
        client.call(Method::POST, "/families", line).await
    }

    pub async fn assert_readable(&self) {
        for (path, file) in &self.families {
            self.admin.get(path).await.json(200);
            assert_eq!(self.admin.get(&format!("{path}/original")).await.body, file);
        }
    }

    pub fn spare(&self, name: &str) -> PathBuf {
        self.spare.path().join(name)
    }

    pub async fn add_group(&self, name: &str) -> Reply {
        let members = [1, 2].map(|n| self.spare(&format!("{}-{n}", name.len())));
        let group = json!({"name": name, "members": members});
        self.admin.post("/storage/groups", group).await
    }

    /// The path in the API of one of the first group's members.
    pub async fn member(&self, index: usize) -> String {
        let id = self.first_group().await.members[index].id;
        format!("{}/members/{id}", self.group)
    }

    pub async fn folder(&self, index: usize) -> PathBuf {
        let url: url::Url = self.first_group().await.members[index].url.parse().unwrap();
        url.to_file_path().unwrap()
    }

    /// Takes a member's folder away, and gives where it went.
    pub async fn unmount(&self, index: usize) -> PathBuf {
        let (folder, away) = (
            self.folder(index).await,
            self.spare(&format!("away-{index}")),
        );
        fs::rename(folder, &away).unwrap();
        self.app.node.library.store().check().await.unwrap();
        away
    }

    pub async fn post(&self, path: &str) -> Reply {
        self.admin.call(Method::POST, path, "").await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.admin.call(Method::DELETE, path, "").await
    }

    pub async fn verdict(&self) -> Value {
        self.admin.get("/storage/verdict").await.json(200)
    }

    /// As safe as members on one disk can be.
    pub async fn assert_safe(&self) {
        let summary = self.verdict().await["summary"].take();
        assert!(
            summary.as_str().unwrap().starts_with("Everything is safe"),
            "{summary}"
        );
    }

    pub async fn first_group(&self) -> GroupStatus {
        self.until(|_| true).await.groups.remove(0)
    }

    pub async fn until(&self, wanted: impl Fn(&StorageStatus) -> bool) -> StorageStatus {
        let start = std::time::Instant::now();
        loop {
            let status = serde_json::from_value(self.admin.get("/storage").await.json(200));
            let status = status.unwrap();
            if wanted(&status) {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "{status:#?}");
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }
}

/// Every member is active and has everything.
pub fn is_settled(status: &StorageStatus) -> bool {
    let is_whole =
        |member: &MemberStatus| member.state == Default::default() && member.missing == 0;
    (status.groups.iter()).all(|group| group.members.iter().all(is_whole))
}
