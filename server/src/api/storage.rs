//! The state of storage. Each step that an admin takes is answered with the state that follows.

pub(super) mod groups;
pub(super) mod members;
pub(super) mod scrub;

use axum::extract::State;
use model::{
    lost::{LOST_PER_PAGE, LostFilter, LostObject, LostObjects},
    storage::StorageStatus,
    verdict::Verdict,
};

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Query},
    problem::Answer,
};

const FAMILIES_PER_OBJECT: u32 = 5_000;

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Loss {
    /// Gives up, for good, the objects that only members which are down have.
    #[serde(default)]
    accept_loss: bool,
}

/// Each group with its members, and the scrub.
#[utoipa::path(
    get, path = "/storage", tag = "storage",
    responses((status = OK, description = "The state of storage", body = StorageStatus)),
)]
pub(super) async fn get_storage(State(services): State<Services>) -> Answer<Json<StorageStatus>> {
    Ok(Json(services.library.store().status().await?))
}

/// Whether everything is safe, in one line.
#[utoipa::path(
    get, path = "/storage/verdict", tag = "storage",
    responses((status = OK, description = "The worst that is wrong", body = Verdict)),
)]
pub(super) async fn get_verdict(State(services): State<Services>) -> Answer<Json<Verdict>> {
    Ok(Json(services.library.store().status().await?.verdict()))
}

/// The objects that have no good copy, each with the families that it holds.
#[utoipa::path(
    get, path = "/storage/lost", tag = "storage",
    params(LostFilter),
    responses((status = OK, description = "One page", body = LostObjects)),
)]
pub(super) async fn list_lost_objects(
    State(Services { library, .. }): State<Services>,
    Query(LostFilter { page }): Query<LostFilter>,
) -> Answer<Json<LostObjects>> {
    let status = library.store().status().await?;
    let total = status.groups.iter().map(|group| group.lost).sum();
    let limit = page.unwrap_or(1).max(1).saturating_mul(LOST_PER_PAGE);
    let keys = library.store().lost(limit).await?;
    let mut objects = Vec::new();
    for key in keys
        .chunks(LOST_PER_PAGE as usize)
        .last()
        .unwrap_or_default()
    {
        objects.push(LostObject {
            key: key.to_string(),
            held: library.held_in(key, FAMILIES_PER_OBJECT).await?,
        });
    }
    Ok(Json(LostObjects { objects, total }))
}

/// Ends a step that has succeeded: notes it, and sets the duties to work on it.
async fn taken(services: Services, words: String) -> Answer<Json<StorageStatus>> {
    audit::note(words);
    let status = services.library.store().status().await;
    services.alarm.ring();
    Ok(Json(status?))
}

impl Loss {
    fn in_words(&self) -> &'static str {
        match self.accept_loss {
            true => ", accepting the loss of what it alone had",
            false => "",
        }
    }
}
