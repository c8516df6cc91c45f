//! How `import` and `sql` talk to a server.

use std::{env, time::Duration};

use http::{HeaderValue, StatusCode, header};
use model::{people::SetupStatus, problem::Problem};
use reqwest::{RequestBuilder, redirect};
use serde::de::DeserializeOwned;
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Target {
    /// The server's address. The token to use is taken from TALLYARD_TOKEN
    #[arg(
        long,
        value_name = "URL",
        env = "TALLYARD_SERVER",
        hide_env_values = true
    )]
    #[arg(default_value = "http://127.0.0.1:3000", value_parser = server_url)]
    server: Url,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{why}\n\nTo get a token:\n{steps}")]
    NoToken { why: &'static str, steps: String },
    #[error(
        "No server answers at {0}. Start it with `tallyard serve`, or give its address with --server"
    )]
    Unreachable(String, #[source] reqwest::Error),
    #[error("The exchange with the server failed")]
    Exchange(#[from] reqwest::Error),
    #[error(
        "{0} answered {1}, and not as Tallyard does. Check the address, its https, and any proxy's limits."
    )]
    Foreign(String, StatusCode),
    #[error(transparent)]
    Refused(Problem),
}

pub(super) struct Client {
    http: reqwest::Client,
    /// With no slash at its end.
    server: String,
    authorization: Option<HeaderValue>,
}

impl Client {
    pub(super) fn new(Target { server }: Target) -> Result<Self, Error> {
        let mut http = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(redirect::Policy::none());
        if is_this_machine(&server) {
            // An office's HTTP_PROXY would look for the server on the proxy's own machine.
            http = http.no_proxy();
        }
        let token = env::var("TALLYARD_TOKEN").unwrap_or_default();
        let token = Some(token.trim()).filter(|token| !token.is_empty());
        Ok(Self {
            http: http.build()?,
            server: server.origin().ascii_serialization(),
            authorization: token.and_then(|token| format!("Bearer {token}").try_into().ok()),
        })
    }

    pub(super) fn get(&self, route: &str) -> RequestBuilder {
        self.http.get(format!("{}/api/v1{route}", self.server))
    }

    pub(super) fn post(&self, route: &str) -> RequestBuilder {
        self.http.post(format!("{}/api/v1{route}", self.server))
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        mut request: RequestBuilder,
    ) -> Result<T, Error> {
        if let Some(authorization) = &self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        match self.exchange(request).await {
            Err(Error::Refused(problem)) if problem.status == StatusCode::UNAUTHORIZED => {
                Err(self.no_token().await)
            }
            outcome => outcome,
        }
    }

    async fn exchange<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Error> {
        let response = request.send().await.map_err(|error| {
            if error.is_connect() {
                Error::Unreachable(self.server.clone(), error.without_url())
            } else {
                Error::Exchange(error)
            }
        })?;
        let status = response.status();
        let body = response.bytes().await?;
        let foreign = |_| Error::Foreign(self.server.clone(), status);
        if status.is_success() {
            serde_json::from_slice(&body).map_err(foreign)
        } else {
            Err(Error::Refused(
                serde_json::from_slice(&body).map_err(foreign)?,
            ))
        }
    }

    async fn no_token(&self) -> Error {
        let first = match self.exchange(self.get("/setup")).await {
            Ok(SetupStatus { needed: true }) => {
                "Make the admin account: open the set-up link that the server printed as it started.".to_owned()
            }
            _ => format!("Sign in at {}", self.server),
        };
        Error::NoToken {
            why: match self.authorization {
                Some(_) => {
                    "The server does not accept TALLYARD_TOKEN. It may be mistyped, revoked, or another server's."
                }
                None => "This needs an API token, and TALLYARD_TOKEN holds none.",
            },
            steps: format!(
                "  1. {first}\n  \
                 2. Open {}/account and make a token under \"API tokens\".\n  \
                 3. Run: export TALLYARD_TOKEN=the-token\n\n\
                 A server that is started with TALLYARD_ADMIN_TOKEN set accepts that as a token too.",
                self.server
            ),
        }
    }
}

/// Takes `host:3000` as people type it, and any page's address as they paste it.
fn server_url(typed: &str) -> Result<Url, String> {
    let typed = typed.trim();
    let scheme = if typed.contains("://") { "" } else { "http://" };
    match Url::parse(&format!("{scheme}{typed}")) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("give an address such as https://library.example.com".to_owned()),
    }
}

fn is_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_as_people_give_them() {
        let origin = |typed| server_url(typed).map(|url| url.origin().ascii_serialization());
        assert_eq!(origin("localhost:3000").unwrap(), "http://localhost:3000");
        assert_eq!(
            origin(" HTTPS://example.com/families/7 ").unwrap(),
            "https://example.com"
        );
        assert!(origin("ftp://example.com").is_err());
        assert!(origin("").is_err());
    }
}
