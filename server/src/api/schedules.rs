//! Revit's schedules, against the stock.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use model::schedule::{Comparison, Schedules};

use super::{audit, batch::Batch};
use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// Every schedule that has been uploaded.
#[utoipa::path(get, path = "/schedules", tag = "stock", responses((status = OK, description = "By name", body = Schedules)))]
pub(super) async fn list_schedules(State(services): State<Services>) -> Answer<Json<Schedules>> {
    Ok(Json(services.engine.schedules().await?))
}

/// What a schedule needs, what is on hand now, and where.
#[utoipa::path(
    get, path = "/schedules/{name}", tag = "stock",
    params(("name" = String, Path)),
    responses((status = OK, description = "The comparison", body = Comparison)),
)]
pub(super) async fn compare_schedule(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<Json<Comparison>> {
    Ok(Json(services.engine.compare_schedule(&name).await?))
}

/// Keeps a schedule as Revit exports it, in place of any of that name.
#[utoipa::path(
    put, path = "/schedules/{name}", tag = "stock",
    params(("name" = String, Path)),
    request_body(content = String, content_type = "text/plain"),
    responses((status = OK, description = "The comparison", body = Comparison)),
)]
pub(super) async fn put_schedule(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    batch: Batch,
) -> Answer<Json<Comparison>> {
    services
        .engine
        .put_schedule(&caller.me.name, &name, batch.bytes())
        .await?;
    audit::note(format!("Uploaded the schedule {name}"));
    Ok(Json(services.engine.compare_schedule(&name).await?))
}

/// Deletes a schedule.
#[utoipa::path(
    delete, path = "/schedules/{name}", tag = "stock",
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_schedule(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<NoContent> {
    services.engine.delete_schedule(&name).await?;
    audit::note(format!("Deleted the schedule {name}"));
    Ok(NoContent)
}
