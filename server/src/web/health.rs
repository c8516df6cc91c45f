//! What a supervisor or load balancer asks. Anyone may, so the answers say little.

use std::time::Duration;

use axum::{Router, extract::State, routing::get};
use model::storage::MemberStatus;
use store::Store;
use tokio::time::timeout;

use super::{
    Services,
    problem::{Answer, HttpError},
};

const LONGEST_CHECK: Duration = Duration::from_secs(5);

pub(super) fn liveness() -> Router {
    Router::new().route("/healthz", get(async || "alive\n"))
}

pub(super) fn readiness(services: Services) -> Router {
    Router::new()
        .route("/readyz", get(ready))
        .with_state(services)
}

async fn ready(
    State(Services {
        library, cluster, ..
    }): State<Services>,
) -> Answer<&'static str> {
    if cluster.is_stood_down() {
        return Err(HttpError::busy("This node is being drained."));
    }
    if !matches!(
        timeout(LONGEST_CHECK, library.catalog().ping()).await,
        Ok(Ok(_))
    ) {
        return Err(HttpError::busy("The catalog does not answer."));
    }
    if timeout(LONGEST_CHECK, is_of_use(library.store())).await != Ok(true) {
        return Err(HttpError::busy("No storage member can be read."));
    }
    Ok("ready\n")
}

/// Writes are not needed: a load balancer that dropped every node for want of a quorum would take
/// the library from its readers too.
async fn is_of_use(store: &Store) -> bool {
    store.is_writable().await
        || store.status().await.is_ok_and(|status| {
            let mut members = status.groups.iter().flat_map(|group| &group.members);
            members.any(MemberStatus::is_readable)
        })
}
