//! The bytes that a reader writes to tags at an exit.

use axum::Extension;
use model::tag_memory::{TagWrites, TagsToWrite};
use warehouse::Warehouse;

use crate::web::{
    extract::{Json, Path},
    problem::Answer,
};

/// What to write to the user memory of tags that are at an exit.
///
/// It changes nothing. The next site takes these bytes as `user_memory` with a read.
#[utoipa::path(
    post, path = "/sites/{id}/tag-memory", tag = "sites",
    params(("id" = String, Path)),
    request_body = TagsToWrite,
    responses((status = OK, description = "Each tag's bytes, or why it has none", body = TagWrites)),
)]
pub(super) async fn encode_tag_memory(
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    Json(tags): Json<TagsToWrite>,
) -> Answer<Json<TagWrites>> {
    Ok(Json(warehouse.tag_memory(&id, tags).await?))
}
