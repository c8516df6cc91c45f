//! SQL over the library and the warehouses.

use axum::extract::State;
use model::sql::{SqlAnswer, SqlRequest};

use crate::web::{Services, extract::Json, problem::Answer};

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
