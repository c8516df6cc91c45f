//! Parameter names that count as one.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use model::alias::{Alias, Aliases};

use super::{audit, take_id};
use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// The librarians' aliases, and the built-in ones.
#[utoipa::path(get, path = "/aliases", tag = "parameters", responses((status = OK, description = "The aliases", body = Aliases)))]
pub(super) async fn list_aliases(State(services): State<Services>) -> Answer<Json<Aliases>> {
    Ok(Json(services.engine.aliases().await?))
}

/// Makes or replaces an alias. Families keep the names that they were saved with.
#[utoipa::path(
    put, path = "/aliases/{name}", tag = "parameters",
    params(("name" = String, Path)),
    request_body = Alias,
    responses((status = OK, description = "The alias", body = Alias)),
)]
pub(super) async fn put_alias(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    Json(mut alias): Json<Alias>,
) -> Answer<Json<Alias>> {
    take_id(&mut alias.name, name)?;
    let alias = services.engine.put_alias(&caller.me.name, alias).await?;
    audit::note(format!(
        "Saved the alias {}",
        audit::listed(alias.all_names())
    ));
    Ok(Json(alias))
}

/// Deletes an alias.
#[utoipa::path(
    delete, path = "/aliases/{name}", tag = "parameters",
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "Deleted")),
)]
pub(super) async fn delete_alias(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Answer<NoContent> {
    services.engine.delete_alias(&name).await?;
    audit::note(format!("Deleted the alias {name}"));
    Ok(NoContent)
}
