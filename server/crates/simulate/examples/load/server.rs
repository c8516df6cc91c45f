//! The server under load.

use std::{
    fs,
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use model::{receipt::Receipt, sql::SqlAnswer};
use reqwest::{Method, RequestBuilder, Response, header, redirect};
use serde_json::{Value, json};
use simulate::{Tag, Warehouse, csv};

use crate::feed::{Batch, SITE};

const ITEMS_A_POST: usize = 50_000;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[arg(long, env = "TALLYARD_SERVER")]
    server: String,
    #[arg(long, env = "TALLYARD_ADMIN_TOKEN", hide_env_values = true)]
    admin_token: String,
    /// The server's process
    #[arg(long)]
    pid: u32,
}

pub struct Server {
    args: Args,
    http: reqwest::Client,
    site_token: String,
    /// How many posts were told to come back later, and did.
    pub deferred: AtomicU64,
}

impl Server {
    pub fn new(args: Args) -> anyhow::Result<Self> {
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none());
        Ok(Self {
            args,
            http: http.build()?,
            site_token: String::new(),
            deferred: AtomicU64::new(0),
        })
    }

    /// Gives it the site, the rules and the stock, and takes a site token as a reader would have.
    pub async fn set_up(&mut self, warehouse: &Warehouse) -> anyhow::Result<()> {
        let site = self.as_admin(Method::PUT, &format!("/sites/{SITE}"));
        send(site.json(&warehouse.site())).await?;
        for rule in warehouse.rules() {
            let request = self.as_admin(Method::PUT, &format!("/rules/{}", rule.id));
            send(request.json(&rule)).await?;
        }
        self.list(&warehouse.stock().collect::<Vec<_>>()).await?;

        let cookie = self.sign_up("load", "supervisor").await?;
        let request = self
            .request(Method::POST, "/tokens")
            .header(header::COOKIE, cookie)
            .json(&json!({"name": "readers", "site": SITE}));
        let made: model::people::CreatedToken = send(request).await?.json().await?;
        self.site_token = made.secret;
        Ok(())
    }

    /// Makes an account, and gives the cookie of its sign-in.
    pub async fn sign_up(&self, name: &str, role: &str) -> anyhow::Result<header::HeaderValue> {
        let user = json!({"name": name, "password": self.args.admin_token, "role": role});
        send(self.as_admin(Method::POST, "/users").json(&user)).await?;
        let signed_in = self.request(Method::POST, "/session").form(&user);
        let cookie = signed_in
            .send()
            .await?
            .headers_mut()
            .remove(header::SET_COOKIE);
        cookie.context("the sign-in failed")
    }

    pub async fn list(&self, tags: &[Tag]) -> anyhow::Result<()> {
        for tags in tags.chunks(ITEMS_A_POST) {
            let mut body = csv::ITEMS.to_owned();
            csv::items(&mut body, tags);
            self.post(self.as_admin(Method::POST, "/items").body(body))
                .await?;
        }
        Ok(())
    }

    /// Gives the number of reads accepted.
    pub async fn post_batch(&self, batch: Batch) -> anyhow::Result<u64> {
        let request = |what: &str, body: String| {
            self.request(Method::POST, &format!("/sites/{SITE}/{what}"))
                .bearer_auth(&self.site_token)
                .body(body)
        };
        if let Some(values) = batch.sensors {
            self.post(request("sensors", values)).await?;
        }
        self.post(request("reads", batch.reads)).await
    }

    /// Tries again for as long as the server asks, so that the wait counts against it.
    async fn post(&self, request: RequestBuilder) -> anyhow::Result<u64> {
        loop {
            let again = request.try_clone().context("the body is a stream")?;
            let response = again.send().await?;
            if let Some(wait) = response.headers().get(header::RETRY_AFTER) {
                self.deferred.fetch_add(1, Ordering::Relaxed);
                tokio::time::sleep(Duration::from_secs(wait.to_str()?.parse()?)).await;
                continue;
            }
            let receipt: Receipt = checked(response).await?.json().await?;
            ensure!(receipt.rejected == 0, "{:?}", receipt.errors);
            return Ok(receipt.accepted);
        }
    }

    pub async fn events(&self) -> anyhow::Result<Response> {
        send(self.as_admin(Method::GET, &format!("/sites/{SITE}/events"))).await
    }

    /// Runs `SELECT count(*)` on a table, and its conditions if any.
    pub async fn count(&self, from: &str) -> anyhow::Result<u64> {
        let query = json!({"sql": format!("SELECT count(*) FROM {from}")});
        let request = self.as_admin(Method::POST, "/sql").json(&query);
        let answer: SqlAnswer = send(request).await?.json().await?;
        let cell = answer.rows.first().and_then(|row| row.first());
        cell.and_then(Value::as_u64).context("there is no count")
    }

    /// How many tags the engine believes to be at the site.
    pub async fn tags(&self) -> anyhow::Result<u64> {
        let request = self.as_admin(Method::GET, "/sites");
        let all: model::site::Sites = send(request).await?.json().await?;
        Ok(all.sites.iter().map(|site| site.tags).sum())
    }

    /// A field of Linux's `/proc/PID/status`, such as `VmHWM`.
    pub fn megabytes(&self, field: &str) -> anyhow::Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.args.pid))?;
        let mut words = status.split_whitespace();
        words.find(|word| word.strip_suffix(':') == Some(field));
        let kibibytes: u64 = words.next().context("no such field")?.parse()?;
        Ok(kibibytes * 1024 / 1_000_000)
    }

    pub fn page(&self, address: &str) -> RequestBuilder {
        self.http.get(format!("{}{address}", self.args.server))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/api/v1{path}", self.args.server);
        self.http.request(method, url)
    }

    fn as_admin(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path)
            .bearer_auth(&self.args.admin_token)
    }
}

async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    checked(request.send().await?).await
}

async fn checked(response: Response) -> anyhow::Result<Response> {
    let (status, url) = (response.status(), response.url().clone());
    if !status.is_success() {
        bail!("{url} answered {status}: {}", response.text().await?);
    }
    Ok(response)
}
