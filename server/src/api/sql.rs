//! SQL over the library and the warehouses.

use axum::{
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream::FuturesUnordered};
use http::header;
use model::sql::{
    ExportFormat, ExportRequest, Schemas, SqlAnswer, SqlPlan, SqlRequest, TableListing, TableName,
};

use super::downloads::attachment;
use crate::web::{
    Services,
    extract::{Json, Query},
    problem::Answer,
};

/// Runs one read-only query.
///
/// A query that is wrong gets 400, with a `span` where its cause is known. One that passes a limit
/// on time or memory gets 422. Closing the connection cancels it.
#[utoipa::path(
    post, path = "/sql", tag = "query",
    request_body = SqlRequest,
    responses((status = OK, description = "The rows", body = SqlAnswer)),
)]
pub(super) async fn run_sql(
    State(services): State<Services>,
    Json(request): Json<SqlRequest>,
) -> Answer<Json<SqlAnswer>> {
    Ok(Json(services.engine.sql(request.sql).await?))
}

/// Runs a query, and gives its plan with each step's rows and time.
#[utoipa::path(
    post, path = "/sql/profile", tag = "query",
    request_body = SqlRequest,
    responses((status = OK, description = "The plan", body = SqlPlan)),
)]
pub(super) async fn profile_sql(
    State(services): State<Services>,
    Json(request): Json<SqlRequest>,
) -> Answer<Json<SqlPlan>> {
    Ok(Json(services.engine.profile(request.sql).await?))
}

/// A query's whole answer, as a file.
///
/// If the query fails once the file has begun, the connection is broken off.
#[utoipa::path(
    post, path = "/sql/export", tag = "query",
    request_body = ExportRequest,
    responses((status = OK, description = "The file", content_type = "application/octet-stream")),
)]
pub(super) async fn export_sql(
    State(services): State<Services>,
    Json(request): Json<ExportRequest>,
) -> Answer<Response> {
    send_export(&services, "query", request.sql, request.format).await
}

/// The same as the `POST`, for a link.
#[utoipa::path(
    get, path = "/sql/export", tag = "query",
    params(ExportRequest),
    responses((status = OK, description = "The file", content_type = "application/octet-stream")),
)]
pub(super) async fn export_by_link(
    services: State<Services>,
    Query(request): Query<ExportRequest>,
) -> Answer<Response> {
    export_sql(services, Json(request)).await
}

pub(super) async fn send_export(
    services: &Services,
    name: &str,
    sql: String,
    format: ExportFormat,
) -> Answer<Response> {
    let pieces = services.engine.export(sql, format).await?;
    let pieces = pieces.then(async |piece| {
        if let Err(error) = &piece {
            tracing::warn!(%error, "an export was broken off");
            let_connection_send().await;
        }
        piece
    });
    let media_type = match format {
        ExportFormat::Csv => "text/csv; charset=utf-8",
        ExportFormat::Json => "application/json",
        // These are compressed already, and this type is not compressed again.
        ExportFormat::Xlsx | ExportFormat::Parquet => "application/octet-stream",
    };
    let file = attachment(&format!("{name}.{}", format.extension()));
    let content_type = [(header::CONTENT_TYPE, media_type)];
    Ok((file, content_type, Body::from_stream(pieces)).into_response())
}

/// A connection drops what it holds when its body fails, and sends it when the body makes it wait.
/// A bare yield would end at the next poll, which compression makes at once. In a set, it is polled
/// again only when woken, after the connection's task has had its turn.
async fn let_connection_send() {
    let mut pause = FuturesUnordered::from_iter([tokio::task::yield_now()]);
    pause.next().await;
}

/// The schemas that a query can name, with their tables.
#[utoipa::path(
    get, path = "/sql/schemas", tag = "query",
    responses((status = OK, description = "The schemas", body = Schemas)),
)]
pub(super) async fn list_schemas(State(services): State<Services>) -> Answer<Json<Schemas>> {
    let schemas = services.engine.schemas().await?;
    Ok(Json(Schemas { schemas }))
}

/// The columns that `SELECT *` gives for a table.
#[utoipa::path(
    get, path = "/sql/columns", tag = "query",
    params(TableName),
    responses((status = OK, description = "The columns", body = TableListing)),
)]
pub(super) async fn list_columns(
    State(services): State<Services>,
    Query(name): Query<TableName>,
) -> Answer<Json<TableListing>> {
    let columns = services.engine.columns(&name).await?;
    Ok(Json(TableListing { columns }))
}
