//! Adding, setting up, draining and removing groups.

use axum::extract::State;
use bytesize::ByteSize;
use http::StatusCode;
use model::storage::{GroupSettings, NewGroup, StorageStatus};

use super::{Loss, taken};
use crate::web::{
    Services,
    extract::{Json, Path, Query, SecretJson},
    problem::Answer,
};

/// Adds a group, which takes writes at once. Each member is tested first.
#[utoipa::path(
    post, path = "/storage/groups", tag = "storage",
    request_body = NewGroup,
    responses((status = CREATED, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn add_group(
    State(services): State<Services>,
    SecretJson(group): SecretJson<NewGroup>,
) -> Answer<(StatusCode, Json<StorageStatus>)> {
    services.library.store().add_group(&group).await?;
    let members: Vec<_> = group.members.iter().map(|url| store::shown(url)).collect();
    let words = format!("Added the group {}: {}", group.name, members.join(", "));
    Ok((StatusCode::CREATED, taken(services, words).await?))
}

/// Sets a group's write quorum and capacity. One that is left out goes back to its default.
#[utoipa::path(
    put, path = "/storage/groups/{name}/settings", tag = "storage",
    params(("name" = String, Path)),
    request_body = GroupSettings,
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn put_group_settings(
    State(services): State<Services>,
    Path(name): Path<String>,
    Json(settings): Json<GroupSettings>,
) -> Answer<Json<StorageStatus>> {
    services.library.store().set_group(&name, settings).await?;
    let quorum = (settings.quorum).map_or("default".to_owned(), |quorum| quorum.to_string());
    let size = |bytes| ByteSize(bytes).display().si().to_string();
    let capacity = (settings.capacity_bytes).map_or("unlimited".to_owned(), size);
    let words = format!("Set up the group {name}: quorum {quorum}, capacity {capacity}");
    taken(services, words).await
}

/// Stops a group taking writes, and moves its objects to the other groups.
#[utoipa::path(
    post, path = "/storage/groups/{name}/drain", tag = "storage",
    params(("name" = String, Path)),
    responses((status = ACCEPTED, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn drain_group(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<(StatusCode, Json<StorageStatus>)> {
    services.library.store().drain_group(&name, true).await?;
    let words = format!("Began to drain the group {name}");
    Ok((StatusCode::ACCEPTED, taken(services, words).await?))
}

/// Lets a group take writes again. What has moved stays where it is.
#[utoipa::path(
    delete, path = "/storage/groups/{name}/drain", tag = "storage",
    params(("name" = String, Path)),
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn cancel_group_drain(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<Json<StorageStatus>> {
    services.library.store().drain_group(&name, false).await?;
    taken(services, format!("Cancelled the drain of the group {name}")).await
}

/// Removes a drained group. Its members' files are left as they are.
#[utoipa::path(
    delete, path = "/storage/groups/{name}", tag = "storage",
    params(("name" = String, Path), Loss),
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn remove_group(
    State(services): State<Services>,
    Path(name): Path<String>,
    Query(loss): Query<Loss>,
) -> Answer<Json<StorageStatus>> {
    let store = services.library.store();
    store.remove_group(&name, loss.accept_loss).await?;
    let words = format!("Removed the group {name}{}", loss.in_words());
    taken(services, words).await
}
