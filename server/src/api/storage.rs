//! The state of storage.

use axum::extract::State;
use model::storage::StorageStatus;

use crate::web::{
    Services,
    extract::Json,
    problem::{Answer, HttpError},
};

/// Each storage group, and the state of its members.
#[utoipa::path(
    get, path = "/storage", tag = "admin",
    responses((status = OK, description = "The groups", body = StorageStatus)),
)]
pub(super) async fn get_storage(State(services): State<Services>) -> Answer<Json<StorageStatus>> {
    let status = services.library.store().status().await;
    status
        .map(Json)
        .map_err(|error| HttpError::internal(&error))
}
