//! What a supervisor or load balancer asks. Anyone may, so the answers say little.

use std::time::Duration;

use axum::{Router, extract::State, routing::get};
use tokio::time::timeout;

use super::{
    Services,
    problem::{Answer, HttpError},
};

const LONGEST_CHECK: Duration = Duration::from_secs(5);

pub(super) fn router(services: Services) -> Router {
    Router::new()
        .route("/healthz", get(async || "alive\n"))
        .route("/readyz", get(ready))
        .with_state(services)
}

async fn ready(State(Services { library, .. }): State<Services>) -> Answer<&'static str> {
    if !matches!(
        timeout(LONGEST_CHECK, library.catalog().ping()).await,
        Ok(Ok(_))
    ) {
        return Err(HttpError::busy("The catalog does not answer."));
    }
    if timeout(LONGEST_CHECK, library.store().is_writable()).await != Ok(true) {
        return Err(HttpError::busy("No storage group can be written."));
    }
    Ok("ready\n")
}
