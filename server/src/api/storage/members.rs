//! Adding, draining, replacing and removing members.

use axum::extract::State;
use http::StatusCode;
use model::storage::{MemberUrl, StorageStatus};
use store::{MemberId, Store, shown};

use super::{Loss, taken};
use crate::web::{
    Services,
    extract::{Json, Path, Query, SecretJson},
    problem::Answer,
};

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub(in crate::api) struct Member {
    /// The group's.
    name: String,
    id: i64,
}

impl Member {
    /// Such as "file:///mnt/a of the group main". Its id will mean nothing once it is gone.
    async fn in_words(&self, store: &Store) -> Answer<String> {
        let groups = store.status().await?.groups.into_iter();
        let mut members = groups.flat_map(|group| group.members);
        let member = members.find(|member| member.id == self.id);
        let url = member.map_or_else(|| self.id.to_string(), |member| member.url);
        Ok(format!("{url} of the group {}", self.name))
    }
}

/// Tests a member, adds it, and fills it in the background.
#[utoipa::path(
    post, path = "/storage/groups/{name}/members", tag = "storage",
    params(("name" = String, Path)),
    request_body = MemberUrl,
    responses((status = CREATED, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn add_member(
    State(services): State<Services>,
    Path(name): Path<String>,
    SecretJson(MemberUrl { url }): SecretJson<MemberUrl>,
) -> Answer<(StatusCode, Json<StorageStatus>)> {
    services.library.store().add_member(&name, &url).await?;
    let words = format!("Added {} to the group {name}", shown(&url));
    Ok((StatusCode::CREATED, taken(services, words).await?))
}

/// Gives a member a new key, address or mount point. The URL must lead to the same member.
#[utoipa::path(
    put, path = "/storage/groups/{name}/members/{id}/url", tag = "storage",
    params(Member),
    request_body = MemberUrl,
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn set_member_url(
    State(services): State<Services>,
    Path(member): Path<Member>,
    SecretJson(MemberUrl { url }): SecretJson<MemberUrl>,
) -> Answer<Json<StorageStatus>> {
    let (store, id) = (services.library.store(), MemberId(member.id));
    let old = member.in_words(store).await?;
    store.set_member_url(&member.name, id, &url).await?;
    let words = format!("Changed the key or place of {old}, now {}", shown(&url));
    taken(services, words).await
}

/// Puts an empty member in the place of one that is down, and fills it.
#[utoipa::path(
    post, path = "/storage/groups/{name}/members/{id}/replacement", tag = "storage",
    params(Member, Loss),
    request_body = MemberUrl,
    responses((status = CREATED, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn replace_member(
    State(services): State<Services>,
    Path(member): Path<Member>,
    Query(loss): Query<Loss>,
    SecretJson(MemberUrl { url }): SecretJson<MemberUrl>,
) -> Answer<(StatusCode, Json<StorageStatus>)> {
    let (store, id) = (services.library.store(), MemberId(member.id));
    let old = member.in_words(store).await?;
    (store.replace_member(&member.name, id, &url, loss.accept_loss)).await?;
    let words = format!("Replaced {old} with {}{}", shown(&url), loss.in_words());
    Ok((StatusCode::CREATED, taken(services, words).await?))
}

/// Checks that the other members have a good copy of all that this one has.
#[utoipa::path(
    post, path = "/storage/groups/{name}/members/{id}/drain", tag = "storage",
    params(Member),
    responses((status = ACCEPTED, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn drain_member(
    State(services): State<Services>,
    Path(member): Path<Member>,
) -> Answer<(StatusCode, Json<StorageStatus>)> {
    let (store, id) = (services.library.store(), MemberId(member.id));
    let words = format!("Began to drain {}", member.in_words(store).await?);
    store.drain_member(&member.name, id, true).await?;
    Ok((StatusCode::ACCEPTED, taken(services, words).await?))
}

/// Keeps a member after all. It catches up by itself.
#[utoipa::path(
    delete, path = "/storage/groups/{name}/members/{id}/drain", tag = "storage",
    params(Member),
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn cancel_member_drain(
    State(services): State<Services>,
    Path(member): Path<Member>,
) -> Answer<Json<StorageStatus>> {
    let (store, id) = (services.library.store(), MemberId(member.id));
    let words = format!("Cancelled the drain of {}", member.in_words(store).await?);
    store.drain_member(&member.name, id, false).await?;
    taken(services, words).await
}

/// Removes a member that is drained or down. Its files are left as they are.
#[utoipa::path(
    delete, path = "/storage/groups/{name}/members/{id}", tag = "storage",
    params(Member, Loss),
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(in crate::api) async fn remove_member(
    State(services): State<Services>,
    Path(member): Path<Member>,
    Query(loss): Query<Loss>,
) -> Answer<Json<StorageStatus>> {
    let (store, id) = (services.library.store(), MemberId(member.id));
    let old = member.in_words(store).await?;
    (store.remove_member(&member.name, id, loss.accept_loss)).await?;
    taken(services, format!("Removed {old}{}", loss.in_words())).await
}
