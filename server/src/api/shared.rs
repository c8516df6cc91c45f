//! Shared parameter files.

use access::Caller;
use axum::{
    Extension,
    extract::State,
    response::{IntoResponse, NoContent, Response},
};
use http::header;
use model::{
    receipt::Receipt,
    shared::{SharedFilter, SharedPage},
};

use super::{audit, batch::Batch, downloads::attachment};
use crate::web::{
    Services,
    extract::{Json, Path, Query},
    problem::Answer,
};

/// The imported files, and one page of their parameters.
#[utoipa::path(
    get, path = "/shared-parameters", tag = "parameters",
    params(SharedFilter),
    responses((status = OK, description = "One page", body = SharedPage)),
)]
pub(super) async fn list_shared_parameters(
    State(services): State<Services>,
    Query(filter): Query<SharedFilter>,
) -> Answer<Json<SharedPage>> {
    Ok(Json(services.engine.shared_parameters(filter).await?))
}

/// The parameters that match, as a file for Revit.
///
/// One whole file keeps its lines and their order. Anything else has each GUID once.
#[utoipa::path(
    get, path = "/shared-parameters/export", tag = "parameters",
    params(SharedFilter),
    responses((status = OK, description = "The file, in UTF-16", content_type = "text/plain")),
)]
pub(super) async fn export_shared_parameters(
    State(services): State<Services>,
    Query(filter): Query<SharedFilter>,
) -> Answer<Response> {
    let name = match filter.file.trim_end_matches(".txt") {
        "" => "Shared parameters.txt".to_owned(),
        stem => format!("{stem}.txt"),
    };
    let bytes = services.engine.export_shared_parameters(filter).await?;
    let content_type = [(header::CONTENT_TYPE, "text/plain; charset=utf-16")];
    Ok((attachment(&name), content_type, bytes).into_response())
}

/// Imports a shared parameter file, in place of any of that name.
#[utoipa::path(
    put, path = "/shared-parameters/files/{name}", tag = "parameters",
    params(("name" = String, Path)),
    request_body(content = String, content_type = "text/plain"),
    responses((status = OK, description = "What was kept", body = Receipt)),
)]
pub(super) async fn put_shared_file(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    batch: Batch,
) -> Answer<Json<Receipt>> {
    let receipt = services
        .engine
        .put_shared_file(&caller.me.name, &name, batch.bytes())
        .await?;
    audit::note(format!(
        "Imported the shared parameter file {name} (parameters: {})",
        receipt.accepted
    ));
    Ok(Json(receipt))
}

/// Deletes an imported file.
#[utoipa::path(
    delete, path = "/shared-parameters/files/{name}", tag = "parameters",
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_shared_file(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<NoContent> {
    services.engine.delete_shared_file(&name).await?;
    audit::note(format!("Deleted the shared parameter file {name}"));
    Ok(NoContent)
}
