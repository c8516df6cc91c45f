//! Families and their history.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use model::{
    browse::{LibraryFilter, LibraryPage},
    family::{FamilyId, StoredFamily},
    revision::{Changes, Revisions},
    stock::FamilyStock,
};
use serde::Deserialize;

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct At {
    /// Counted from 1. The default is the latest.
    pub(super) revision: Option<u32>,
}

/// Searches and filters the library, and counts its facets.
#[utoipa::path(
    get, path = "/families", tag = "families",
    params(LibraryFilter),
    responses((status = OK, description = "One page of families", body = LibraryPage)),
)]
pub(super) async fn list_families(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Query(mut filter): Query<LibraryFilter>,
) -> Answer<Json<LibraryPage>> {
    filter.units.get_or_insert(caller.me.preferences.units);
    Ok(Json(services.engine.browse(filter).await?))
}

/// A family, with its types and their parameters.
#[utoipa::path(
    get, path = "/families/{id}", tag = "families",
    params(("id" = String, Path), At),
    responses((status = OK, description = "The family, in a form that can be imported", body = StoredFamily)),
)]
pub(super) async fn get_family(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
    Query(at): Query<At>,
) -> Answer<Json<StoredFamily>> {
    Ok(Json(services.library.family(id, at.revision).await?))
}

/// Who made each of a family's revisions, and when.
#[utoipa::path(
    get, path = "/families/{id}/revisions", tag = "families",
    params(("id" = String, Path)),
    responses((status = OK, description = "Newest first", body = Revisions)),
)]
pub(super) async fn list_revisions(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
) -> Answer<Json<Revisions>> {
    Ok(Json(services.library.revisions(id).await?))
}

/// How a revision differs from the one before it.
#[utoipa::path(
    get, path = "/families/{id}/revisions/{revision}/changes", tag = "families",
    params(("id" = String, Path), ("revision" = u32, Path)),
    responses((status = OK, description = "The changes", body = Changes)),
)]
pub(super) async fn list_changes(
    State(services): State<Services>,
    Path((id, revision)): Path<(FamilyId, u32)>,
) -> Answer<Json<Changes>> {
    Ok(Json(services.library.changes(id, revision).await?))
}

/// How many of each of a family's types are on hand, by site and zone.
#[utoipa::path(
    get, path = "/families/{id}/stock", tag = "stock",
    params(("id" = String, Path)),
    responses((status = OK, description = "The types that have any", body = FamilyStock)),
)]
pub(super) async fn get_family_stock(
    State(services): State<Services>,
    Path(id): Path<FamilyId>,
) -> Answer<Json<FamilyStock>> {
    services.library.revisions(id).await?;
    Ok(Json(services.engine.family_stock(id).await?))
}

/// Takes a family out of searches and queries. Nothing is erased.
#[utoipa::path(
    post, path = "/families/{id}/retire", tag = "families",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Retired")),
)]
pub(super) async fn retire_family(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<FamilyId>,
) -> Answer<NoContent> {
    services.library.retire(&caller.me.name, id).await?;
    audit::note(format!("Retired {}", name_of(&services, id).await));
    Ok(NoContent)
}

/// Brings back a retired family.
#[utoipa::path(
    post, path = "/families/{id}/restore", tag = "families",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Restored")),
)]
pub(super) async fn restore_family(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<FamilyId>,
) -> Answer<NoContent> {
    services.library.restore(&caller.me.name, id).await?;
    audit::note(format!("Restored {}", name_of(&services, id).await));
    Ok(NoContent)
}

/// The change is made by now, so a family that cannot be read must not fail it.
async fn name_of(services: &Services, id: FamilyId) -> String {
    let stored = services.library.family(id, None).await;
    stored.map_or_else(|_| format!("family {id}"), |stored| stored.family.name)
}
