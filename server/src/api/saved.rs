//! Saved queries.

use access::Caller;
use axum::{
    Extension,
    extract::State,
    response::{NoContent, Response},
};
use http::StatusCode;
use model::{
    saved::{QueryToSave, SavedQueries, SavedQuery},
    sql::ExportFormat,
};
use serde::Deserialize;

use super::{audit, sql::send_export};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// Everyone's saved queries.
#[utoipa::path(
    get, path = "/queries", tag = "query",
    responses((status = OK, description = "The queries", body = SavedQueries)),
)]
pub(super) async fn list_queries(State(services): State<Services>) -> Answer<Json<SavedQueries>> {
    let queries = services.engine.saved_queries().await?;
    Ok(Json(SavedQueries { queries }))
}

/// Saves a query, which is then also the view `saved.NAME`.
///
/// It is checked but not run. A name that is taken gets 409.
#[utoipa::path(
    post, path = "/queries", tag = "query",
    request_body = QueryToSave,
    responses((status = CREATED, description = "The query", body = SavedQuery)),
)]
pub(super) async fn save_query(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Json(query): Json<QueryToSave>,
) -> Answer<(StatusCode, Json<SavedQuery>)> {
    let saved = services.engine.save_query(&caller.me, None, query).await?;
    audit::note(format!("Saved the query “{}”", saved.summary.name));
    Ok((StatusCode::CREATED, Json(saved)))
}

/// One saved query.
#[utoipa::path(
    get, path = "/queries/{id}", tag = "query",
    params(("id" = i64, Path)),
    responses((status = OK, description = "The query", body = SavedQuery)),
)]
pub(super) async fn get_query(
    State(services): State<Services>,
    Path(id): Path<i64>,
) -> Answer<Json<SavedQuery>> {
    Ok(Json(services.engine.saved_query(id).await?))
}

/// Replaces or renames a saved query.
///
/// Only its owner or an admin may. Renaming a view that other saved queries use gets 409.
#[utoipa::path(
    put, path = "/queries/{id}", tag = "query",
    params(("id" = i64, Path)),
    request_body = QueryToSave,
    responses((status = OK, description = "The query", body = SavedQuery)),
)]
pub(super) async fn replace_query(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<i64>,
    Json(query): Json<QueryToSave>,
) -> Answer<Json<SavedQuery>> {
    let saving = services.engine.save_query(&caller.me, Some(id), query);
    let saved = saving.await?;
    audit::note(format!("Changed the query “{}”", saved.summary.name));
    Ok(Json(saved))
}

/// Deletes a saved query.
///
/// Only its owner or an admin may. One that other saved queries use gets 409.
#[utoipa::path(
    delete, path = "/queries/{id}", tag = "query",
    params(("id" = i64, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_query(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<i64>,
) -> Answer<NoContent> {
    let deleted = services.engine.delete_saved_query(&caller.me, id).await?;
    audit::note(format!("Deleted the query “{}”", deleted.name));
    Ok(NoContent)
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct As {
    format: ExportFormat,
}

/// A saved query's whole answer, as a file.
#[utoipa::path(
    get, path = "/queries/{id}/export", tag = "query",
    params(("id" = i64, Path), As),
    responses((status = OK, description = "The file", content_type = "application/octet-stream")),
)]
pub(super) async fn export_query(
    State(services): State<Services>,
    Path(id): Path<i64>,
    Query(As { format }): Query<As>,
) -> Answer<Response> {
    let saved = services.engine.saved_query(id).await?;
    send_export(&services, &saved.summary.name, saved.definition.sql, format).await
}
