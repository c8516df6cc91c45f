//! The cluster's nodes.

use axum::{extract::State, response::NoContent};
use model::cluster::Nodes;

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// Every node with its duties, and the queries that they run.
#[utoipa::path(get, path = "/nodes", tag = "cluster", responses((status = OK, description = "The nodes", body = Nodes)))]
pub(super) async fn list_nodes(State(services): State<Services>) -> Answer<Json<Nodes>> {
    Ok(Json(services.cluster.status(&services.engine).await?))
}

/// Has a node hand over its duties, and take no share of other nodes' queries.
///
/// It still answers requests, but `/readyz` says that it should be sent none. This lasts through
/// its restarts.
#[utoipa::path(
    post, path = "/nodes/{id}/drain", tag = "cluster",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It is draining")),
)]
pub(super) async fn drain_node(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    let address = services.cluster.set_draining(&id, true).await?;
    audit::note(format!("Drained the node at {address}"));
    Ok(NoContent)
}

/// Puts a drained node back to work.
#[utoipa::path(
    delete, path = "/nodes/{id}/drain", tag = "cluster",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It is active")),
)]
pub(super) async fn resume_node(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    let address = services.cluster.set_draining(&id, false).await?;
    audit::note(format!("Resumed the node at {address}"));
    Ok(NoContent)
}

/// Takes a node that is down off the list. It joins anew if it is started again.
#[utoipa::path(
    delete, path = "/nodes/{id}", tag = "cluster",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Removed")),
)]
pub(super) async fn remove_node(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    let address = services.cluster.forget(&id).await?;
    audit::note(format!("Removed the node at {address}"));
    Ok(NoContent)
}
