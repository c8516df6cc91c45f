//! The server that is timed.

use anyhow::ensure;
use reqwest::{Client, RequestBuilder, header};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::Rows;

#[derive(clap::Args)]
pub struct Server {
    #[arg(long, env = "TALLYARD_SERVER")]
    server: String,
    #[arg(long, env = "TALLYARD_TOKEN", hide_env_values = true)]
    token: String,
    #[arg(skip = Client::builder().no_proxy().build().expect("a client can be built"))]
    http: Client,
}

impl Server {
    pub async fn upload(&self, lines: Vec<u8>) -> anyhow::Result<()> {
        #[derive(Deserialize)]
        struct Answer {
            results: Vec<Outcome>,
        }
        #[derive(Deserialize)]
        struct Outcome {
            status: String,
        }

        let request = self.post("families").body(lines);
        let request = request.header(header::CONTENT_TYPE, "application/x-ndjson");
        for Outcome { status } in send::<Answer>(request).await?.results {
            ensure!(status == "created", "a family was {status}");
        }
        Ok(())
    }

    pub async fn ask(&self, sql: &str) -> anyhow::Result<Rows> {
        #[derive(Deserialize)]
        struct Answer {
            rows: Vec<Vec<Value>>,
        }

        let answer: Answer = send(self.post("sql").json(&json!({"sql": sql}))).await?;
        let cell = |value: Value| match (value.as_f64(), value) {
            (Some(number), _) => number.to_string(),
            (_, Value::String(text)) => text,
            (_, other) => other.to_string(),
        };
        let row = |row: Vec<Value>| row.into_iter().map(cell).collect();
        Ok(answer.rows.into_iter().map(row).collect())
    }

    fn post(&self, route: &str) -> RequestBuilder {
        let url = format!("{}/api/v1/{route}", self.server);
        self.http.post(url).bearer_auth(&self.token)
    }
}

async fn send<T: DeserializeOwned>(request: RequestBuilder) -> anyhow::Result<T> {
    Ok(request.send().await?.error_for_status()?.json().await?)
}
