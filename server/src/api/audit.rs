//! The audit log.

mod record;

use axum::extract::State;
use model::audit::{AuditFilter, AuditPage};

pub(super) use self::record::{listed, note, record};
use crate::web::{
    Services,
    extract::{Json, Query},
    problem::{Answer, HttpError},
};

/// Who changed what, and when.
#[utoipa::path(
    get, path = "/audit", tag = "audit",
    params(AuditFilter),
    responses((status = OK, description = "One page, newest first", body = AuditPage)),
)]
pub(super) async fn list_audit_entries(
    State(services): State<Services>,
    Query(filter): Query<AuditFilter>,
) -> Answer<Json<AuditPage>> {
    let page = services.audit.page(&filter).await;
    page.map(Json)
        .map_err(|error| HttpError::unavailable(&error))
}
