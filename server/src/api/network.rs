//! The network of warehouses: its state, pairing, and the one route that peers call.

use axum::{
    Extension,
    extract::{Request, State},
    response::{IntoResponse, NoContent, Response},
};
use http::StatusCode;
use model::network::{Invitation, Network, NewInvitation, NewPeer, Peer};
use warehouse::{MAX_CALL_BYTES, PeerReply, SEAL_HEADER, Warehouse};

use super::audit;
use crate::web::{
    Services, body,
    extract::{Json, Path, SecretJson},
    problem::Answer,
    request_log::Routine,
};

/// The sites of this server and its peers, the links between them, and each peer's health.
#[utoipa::path(
    get, path = "/network", tag = "network",
    responses((status = OK, description = "The network, as this server last heard of it", body = Network)),
)]
pub(super) async fn get_network(
    Extension(warehouse): Extension<Warehouse>,
) -> Answer<Json<Network>> {
    Ok(Json(warehouse.network().await?))
}

/// Makes a code with which one other server can pair with this one.
#[utoipa::path(
    post, path = "/invitations", tag = "network",
    request_body = NewInvitation,
    responses((status = CREATED, description = "The code", body = Invitation)),
)]
pub(super) async fn invite_peer(
    Extension(warehouse): Extension<Warehouse>,
    Json(NewInvitation { url }): Json<NewInvitation>,
) -> Answer<(StatusCode, Json<Invitation>)> {
    let invitation = warehouse.invite(&url).await?;
    audit::note("Made a code for pairing".to_owned());
    Ok((StatusCode::CREATED, Json(invitation)))
}

/// Pairs with the server that made a code.
///
/// If that cannot be reached, or refuses, the answer is 400.
#[utoipa::path(
    post, path = "/peers", tag = "network",
    request_body = NewPeer,
    responses((status = CREATED, description = "The peer", body = Peer)),
)]
pub(super) async fn add_peer(
    Extension(warehouse): Extension<Warehouse>,
    SecretJson(new): SecretJson<NewPeer>,
) -> Answer<(StatusCode, Json<Peer>)> {
    let peer = warehouse.join(new).await?;
    audit::note(format!(
        "Paired with {}",
        peer.url.as_deref().unwrap_or_default()
    ));
    Ok((StatusCode::CREATED, Json(peer)))
}

/// Forgets a peer and its key, or withdraws an invitation.
#[utoipa::path(
    delete, path = "/peers/{id}", tag = "network",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Removed")),
)]
pub(super) async fn remove_peer(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    audit::note(match warehouse.remove_peer(&id).await? {
        Some(url) => format!("Removed the peer {url}"),
        None => "Withdrew a code for pairing".to_owned(),
    });
    Ok(NoContent)
}

/// For other Tallyards alone.
#[utoipa::path(
    post, path = "/peer-calls", tag = "network",
    security(("peer_seal" = [])),
    request_body(content = String, content_type = "application/octet-stream"),
    responses(
        (status = OK, description = "A sealed reply", body = String, content_type = "application/octet-stream"),
    ),
)]
pub(super) async fn take_peer_call(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    request: Request,
) -> Response {
    let seal = request.headers().get(SEAL_HEADER);
    let seal = seal.and_then(|seal| seal.to_str().ok());
    let seal = seal.unwrap_or_default().to_owned();
    let answer = async {
        let call = warehouse.admit_call(&seal).await?;
        let body = body::read(request, MAX_CALL_BYTES as u64).await?;
        let reply = warehouse.take_call(call, body, &services.engine);
        let PeerReply { seal, body } = reply.await?;
        Answer::Ok(([(SEAL_HEADER, seal)], body))
    };
    (Extension(Routine), answer.await).into_response()
}
