//! What is wrong with the library, and the standards that it is held to.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use model::{
    family::FamilyId,
    health::{FindingFilter, Findings},
    standard::{Breaches, Standard, Standards},
};

use super::{audit, take_id};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// How much each check finds, and one page of one check's findings with their families.
#[utoipa::path(
    get, path = "/findings", tag = "health",
    params(FindingFilter),
    responses((status = OK, description = "The findings", body = Findings)),
)]
pub(super) async fn list_findings(
    State(services): State<Services>,
    Query(filter): Query<FindingFilter>,
) -> Answer<Json<Findings>> {
    Ok(Json(services.engine.findings(filter).await?))
}

/// Every standard with its score, and each collection's.
#[utoipa::path(get, path = "/standards", tag = "health", responses((status = OK, description = "The scores", body = Standards)))]
pub(super) async fn list_standards(State(services): State<Services>) -> Answer<Json<Standards>> {
    Ok(Json(services.engine.standards().await?))
}

/// Makes or replaces a standard.
#[utoipa::path(
    put, path = "/standards/{id}", tag = "health",
    params(("id" = String, Path)),
    request_body = Standard,
    responses((status = OK, description = "The standard", body = Standard)),
)]
pub(super) async fn put_standard(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
    Json(mut standard): Json<Standard>,
) -> Answer<Json<Standard>> {
    take_id(&mut standard.id, id)?;
    let standard = services
        .engine
        .put_standard(&caller.me.name, standard)
        .await?;
    audit::note(format!(
        "Saved the standard {}: {}",
        standard.id,
        standard.sentence()
    ));
    Ok(Json(standard))
}

/// Deletes a standard.
#[utoipa::path(
    delete, path = "/standards/{id}", tag = "health",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_standard(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    services.engine.delete_standard(&id).await?;
    audit::note(format!("Deleted the standard {id}"));
    Ok(NoContent)
}

/// The standards that a family's current revision breaks.
#[utoipa::path(
    get, path = "/families/{id}/breaches", tag = "health",
    params(("id" = String, Path)),
    responses((status = OK, description = "A sentence on each", body = Breaches)),
)]
pub(super) async fn list_breaches(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
) -> Answer<Json<Breaches>> {
    services.library.revisions(id).await?;
    let breaches = services
        .engine
        .breaches(vec![id])
        .await?
        .remove(&id)
        .unwrap_or_default();
    Ok(Json(Breaches { breaches }))
}
