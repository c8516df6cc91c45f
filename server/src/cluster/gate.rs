//! Refuses quickly the requests that this node could only keep waiting.

use std::time::Duration;

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use tokio::time::timeout;

use super::{Cluster, View};
use crate::web::problem::{Answer, HttpError};

/// For a node that has just started to index what is new.
const LONGEST_START: Duration = Duration::from_secs(5);

pub(crate) async fn unless_unable(
    State(cluster): State<Cluster>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let mut views = cluster.0.view.subscribe();
    // A request that another node has passed on needs no index.
    if !cluster.is_ready() && !cluster.admits(request.headers()) {
        let is_needed = |view: &View| {
            cluster.is_ready() || !cluster.others(&view.roster).any(|it| it.condition.is_ready)
        };
        if timeout(LONGEST_START, views.wait_for(is_needed))
            .await
            .is_err()
        {
            return Err(HttpError::busy(
                "This node is still indexing the library. Ask another.",
            ));
        }
    }
    // It would otherwise wait half a minute for a connection.
    let cut_off = async move { views.wait_for(|view| view.is_cut_off).await.is_ok() };
    tokio::select! {
        biased;
        true = cut_off => Err(HttpError::busy("The catalog does not answer. Try again in a moment.")),
        response = next.run(request) => Ok(response),
    }
}
