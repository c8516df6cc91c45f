//! Choosing many families, and changing them at once.

use access::Caller;
use axum::{Extension, extract::State};
use model::{
    browse::LibraryFilter,
    selection::{FamilyIds, SelectionChange, SelectionOutcome},
};

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Query},
    problem::Answer,
};

/// The ids of all the families that pass a filter.
#[utoipa::path(
    get, path = "/families/ids", tag = "families",
    params(LibraryFilter),
    responses((status = OK, description = "In the filter's order", body = FamilyIds)),
)]
pub(super) async fn list_family_ids(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Query(mut filter): Query<LibraryFilter>,
) -> Answer<Json<FamilyIds>> {
    filter.units.get_or_insert(caller.me.preferences.units);
    Ok(Json(services.engine.family_ids(filter).await?))
}

/// Tags, untags, moves, retires or restores families.
///
/// One that cannot be changed is named, and the rest are changed. Tagging and moving make a revision.
#[utoipa::path(
    post, path = "/families/edits", tag = "families",
    request_body = SelectionChange,
    responses((status = OK, description = "What came of it", body = SelectionOutcome)),
)]
pub(super) async fn edit_families(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Json(SelectionChange { ids, action }): Json<SelectionChange>,
) -> Answer<Json<SelectionOutcome>> {
    let outcome = services
        .library
        .change(&caller.me.name, &ids, &action)
        .await?;
    let (changed, action) = (outcome.changed, serde_json::json!(action));
    audit::note(format!(
        "Changed {changed} of {} families: {action}",
        ids.len()
    ));
    Ok(Json(outcome))
}
