//! Starting, stopping and scheduling the scrub.

use axum::extract::State;
use http::StatusCode;
use model::storage::{ScrubSettings, StorageStatus};

use super::taken;
use crate::web::{Services, extract::Json, problem::Answer};

/// Checks every copy, and repairs the bad ones. A scrub that is running starts again.
#[utoipa::path(
    post, path = "/storage/scrub", tag = "storage",
    responses((status = ACCEPTED, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn start_scrub(
    State(services): State<Services>,
) -> Answer<(StatusCode, Json<StorageStatus>)> {
    services.library.store().start_scrub().await?;
    let status = taken(services, "Started a scrub".to_owned()).await?;
    Ok((StatusCode::ACCEPTED, status))
}

/// Stops the scrub, if one is running.
#[utoipa::path(
    delete, path = "/storage/scrub", tag = "storage",
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn stop_scrub(
    State(services): State<Services>,
) -> Answer<Json<StorageStatus>> {
    services.library.store().stop_scrub().await?;
    taken(services, "Stopped the scrub".to_owned()).await
}

/// Sets how often scrubs run, and how fast.
#[utoipa::path(
    put, path = "/storage/scrub/settings", tag = "storage",
    request_body = ScrubSettings,
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn put_scrub_settings(
    State(services): State<Services>,
    Json(settings): Json<ScrubSettings>,
) -> Answer<Json<StorageStatus>> {
    services.library.store().set_scrub(settings).await?;
    let when = match settings.every_days {
        0 => "only on demand".to_owned(),
        1 => "every day".to_owned(),
        days => format!("every {days} days"),
    };
    let rate = settings.megabytes_per_second;
    taken(
        services,
        format!("Set scrubs to run {when}, at {rate} MB/s"),
    )
    .await
}
