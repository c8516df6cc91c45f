//! The typed client of `/api/v1`: the only way that pages reach the server.

mod cluster;
mod events;
#[cfg(feature = "hydrate")]
mod fetch;
mod health;
mod network;
mod query;
mod remote;
mod sources;
mod stock;
mod storage;
mod transport;
mod upload;
mod warehouse;

pub(crate) use cluster::NodeStep;
pub(crate) use events::{Event, Events};
pub(crate) use health::shared_export_file;
use http::Method;
use leptos::prelude::expect_context;
use model::{
    browse::{LibraryFilter, LibraryPage},
    family::{FamilyId, StoredFamily},
    parameters::{ParameterFilter, ParameterName, ParameterPage, ParameterValues},
    people::{
        CreatedToken, Me, NewToken, NewUser, PasswordChange, Preferences, SetupStatus, Tokens,
        User, UserChange, Users,
    },
    problem::Problem,
    revision::{Changes, Revisions},
    selection::{FamilyIds, SelectionChange, SelectionOutcome},
    sql::{SqlAnswer, SqlRequest},
};
pub(crate) use query::{export_file, saved_export_file};
pub(crate) use remote::{Operation, Remote, fetched, load, operation, watch, watch_every};
use serde::{Serialize, de::DeserializeOwned};
pub(crate) use storage::{Loss, Step, Target};
pub use transport::Transport;
pub(crate) use upload::{Inlet, upload, upload_sheet};
pub(crate) use warehouse::{SiteNames, site_route};

use crate::address::with_query;

const ROOT: &str = "/api/v1";

pub(crate) type Answer<T> = Result<T, Problem>;

#[derive(Clone)]
pub(crate) struct Api(Transport);

impl Api {
    pub fn current() -> Self {
        Self(expect_context())
    }

    pub async fn library(self, filter: LibraryFilter) -> Answer<LibraryPage> {
        self.get(with_query("/families", &filter)).await
    }

    pub async fn family_ids(self, filter: LibraryFilter) -> Answer<FamilyIds> {
        self.get(with_query("/families/ids", &filter)).await
    }

    pub async fn edit_families(self, change: SelectionChange) -> Answer<SelectionOutcome> {
        self.call(Method::POST, "/families/edits", json(change))
            .await
    }

    pub async fn family(self, id: FamilyId, revision: Option<u32>) -> Answer<StoredFamily> {
        self.get(with_query(
            &format!("/families/{id}"),
            &[("revision", revision)],
        ))
        .await
    }

    pub async fn revisions(self, id: FamilyId) -> Answer<Revisions> {
        self.get(format!("/families/{id}/revisions")).await
    }

    pub async fn changes(self, id: FamilyId, revision: u32) -> Answer<Changes> {
        self.get(format!("/families/{id}/revisions/{revision}/changes"))
            .await
    }

    pub async fn set_retired(self, id: FamilyId, retired: bool) -> Answer<()> {
        let verb = if retired { "retire" } else { "restore" };
        self.call(Method::POST, format!("/families/{id}/{verb}"), Vec::new())
            .await
    }

    pub async fn parameters(self, filter: ParameterFilter) -> Answer<ParameterPage> {
        self.get(with_query("/parameters", &filter)).await
    }

    pub async fn parameter_values(self, name: ParameterName) -> Answer<ParameterValues> {
        self.get(with_query("/parameters/values", &name)).await
    }

    pub async fn sql(self, sql: String) -> Answer<SqlAnswer> {
        self.call(Method::POST, "/sql", json(SqlRequest { sql }))
            .await
    }

    pub async fn setup_status(self) -> Answer<SetupStatus> {
        self.get("/setup").await
    }

    pub async fn set_preferences(self, preferences: Preferences) -> Answer<Me> {
        self.call(Method::PUT, "/me/preferences", json(preferences))
            .await
    }

    pub async fn change_password(self, change: PasswordChange) -> Answer<()> {
        self.call(Method::POST, "/me/password", json(change)).await
    }

    pub async fn tokens(self) -> Answer<Tokens> {
        self.get("/tokens").await
    }

    pub async fn create_token(self, token: NewToken) -> Answer<CreatedToken> {
        self.call(Method::POST, "/tokens", json(token)).await
    }

    pub async fn revoke_token(self, id: String) -> Answer<()> {
        self.delete(format!("/tokens/{id}")).await
    }

    pub async fn users(self) -> Answer<Users> {
        self.get("/users").await
    }

    pub async fn create_user(self, user: NewUser) -> Answer<User> {
        self.call(Method::POST, "/users", json(user)).await
    }

    pub async fn change_user(self, id: String, change: UserChange) -> Answer<User> {
        self.call(Method::PATCH, format!("/users/{id}"), json(change))
            .await
    }

    async fn get<T: DeserializeOwned>(self, path: impl Into<String>) -> Answer<T> {
        self.call(Method::GET, path, Vec::new()).await
    }

    async fn delete(self, path: String) -> Answer<()> {
        self.call(Method::DELETE, path, Vec::new()).await
    }

    async fn call<T: DeserializeOwned>(
        self,
        method: Method,
        path: impl Into<String>,
        body: Vec<u8>,
    ) -> Answer<T> {
        let response = self
            .0
            .send(method, format!("{ROOT}{}", path.into()), body)
            .await?;
        read_answer(response.status().as_u16(), response.body())
    }
}

/// Where a browser gets a family's `original`, `catalog`, `json` or `thumbnail`.
pub(crate) fn family_file(id: FamilyId, revision: u32, file: &str) -> String {
    format!("{ROOT}/families/{id}/{file}?revision={revision}")
}

/// Where a form posts the `ids` of families, to get them as a zip.
pub(crate) fn archive_file() -> String {
    format!("{ROOT}/families/archive")
}

/// A problem that the page found, rather than the server.
pub(crate) fn problem(status: u16, title: &str, detail: impl Into<String>) -> Problem {
    Problem {
        status,
        title: title.to_owned(),
        detail: detail.into(),
        span: None,
    }
}

fn no_answer() -> Problem {
    problem(
        503,
        t!("No answer"),
        t!("The server did not answer. Check your connection, then try again."),
    )
}

fn json(body: impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&body).expect("a request's body has only text keys")
}

fn read_answer<T: DeserializeOwned>(status: u16, body: &[u8]) -> Answer<T> {
    // Such as a proxy's error page, or the answer of a server that has since been upgraded.
    let foreign = |_| {
        let detail = t!(
            "The server's answer (HTTP {status}) is not one this page can read. Reload the page.",
            status
        );
        problem(502, t!("Unexpected answer"), detail)
    };
    match status {
        204 => serde_json::from_slice(b"null").map_err(foreign),
        200..300 => serde_json::from_slice(body).map_err(foreign),
        _ => Err(serde_json::from_slice(body).unwrap_or_else(foreign)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_keeps_the_servers_words() {
        let refusal = problem(403, "Forbidden", "A viewer cannot upload.");
        assert_eq!(read_answer::<()>(403, &json(&refusal)), Err(refusal));
    }

    #[test]
    fn a_proxys_error_page_names_its_status() {
        let refusal = read_answer::<()>(413, b"<html>Too large</html>").unwrap_err();
        assert!(refusal.detail.contains("HTTP 413"), "{refusal}");
    }
}
