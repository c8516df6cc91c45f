//! The server that keeps the families.

use std::{path::Path, time::Duration};

use anyhow::{Context, ensure};
use futures::future::try_join_all;
use reqwest::{
    Client, Method, RequestBuilder, header,
    multipart::{Form, Part},
};
use serde_json::{Value, json};

use crate::Batch;

const ORIGINALS_A_POST: usize = 100;
const POLL: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Server {
    #[arg(long, env = "TALLYARD_SERVER")]
    server: String,
    #[arg(long, env = "TALLYARD_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: String,
    #[arg(skip = client())]
    http: Client,
}

/// Loading root certificates would count against a short fill.
fn client() -> Client {
    let builder = Client::builder().no_proxy().tls_built_in_root_certs(false);
    builder.build().expect("a plain HTTP client can be built")
}

impl Server {
    pub async fn upload(&self, shares: Vec<Vec<Batch>>) -> anyhow::Result<()> {
        let writers = shares.into_iter().map(async |share| {
            for batch in share {
                let lines: Vec<_> = batch.into_iter().map(|(_, family)| family).collect();
                let request = self
                    .request(Method::POST, "/families")
                    .header(header::CONTENT_TYPE, "application/x-ndjson");
                create(request.body(lines.join("\n")), lines.len()).await?;
            }
            Ok(())
        });
        try_join_all(writers).await.map(drop)
    }

    /// Random bytes after a file's last sector stand in for its geometry.
    pub async fn originals(&self, count: usize, size_bytes: usize) -> anyhow::Result<()> {
        let door = json!({"name": "Door", "category": "Doors", "types": []});
        let door = simulate::revit_file(&serde_json::from_value(door)?);
        ensure!(door.len() < size_bytes, "a file has {} bytes", door.len());
        let mut rng = fastrand::Rng::with_seed(1);
        for first in (0..count).step_by(ORIGINALS_A_POST) {
            let numbers = first..count.min(first + ORIGINALS_A_POST);
            let form = numbers.clone().fold(Form::new(), |form, number| {
                let mut bytes = door.clone();
                bytes.resize(size_bytes, 0);
                rng.fill(&mut bytes[door.len()..]);
                form.part(
                    "file",
                    Part::bytes(bytes).file_name(format!("{number}.rfa")),
                )
            });
            let request = self.request(Method::POST, "/families");
            create(request.multipart(form), numbers.len()).await?;
        }
        Ok(())
    }

    pub async fn fill(&self, folder: &Path) -> anyhow::Result<()> {
        let add = self.request(Method::POST, "/storage/groups/main/members");
        send(add.json(&json!({"url": folder}))).await?;
        loop {
            let status = send(self.request(Method::GET, "/storage")).await?;
            let members = status["groups"][0]["members"].as_array();
            let added = members.and_then(|members| members.last());
            let added = added.context("the group has no members")?;
            ensure!(added["state"] != "down", "the new member is down: {added}");
            if added["state"] == "active" {
                return Ok(());
            }
            tokio::time::sleep(POLL).await;
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/api/v1{path}", self.server);
        let request = self.http.request(method, url);
        request.bearer_auth(&self.admin_token)
    }
}

async fn create(request: RequestBuilder, count: usize) -> anyhow::Result<()> {
    let answer = send(request).await?;
    let results = answer["results"].as_array().into_iter().flatten();
    let created = results.filter(|result| result["status"] == "created");
    ensure!(created.count() == count, "not all were created: {answer}");
    Ok(())
}

async fn send(request: RequestBuilder) -> anyhow::Result<Value> {
    let response = request.send().await?;
    let status = response.status();
    let body = response.text().await?;
    ensure!(status.is_success(), "the server answered {status}: {body}");
    Ok(serde_json::from_str(&body)?)
}
