//! API tokens.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use http::StatusCode;
use model::people::{CreatedToken, NewToken, Token, Tokens};

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// The caller's tokens, with every site token for a supervisor, or everyone's for an admin.
#[utoipa::path(
    get, path = "/tokens", tag = "tokens",
    responses((status = OK, description = "Newest first", body = Tokens)),
)]
pub(super) async fn list_tokens(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
) -> Answer<Json<Tokens>> {
    let tokens = services.access.tokens(&caller).await?;
    Ok(Json(Tokens { tokens }))
}

/// Makes a token that acts for the caller, or with `site` one for that site's readers and sensors.
#[utoipa::path(
    post, path = "/tokens", tag = "tokens",
    request_body = NewToken,
    responses((status = CREATED, description = "The token, with its secret", body = CreatedToken)),
)]
pub(super) async fn create_token(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Json(new): Json<NewToken>,
) -> Answer<(StatusCode, Json<CreatedToken>)> {
    if let Some(site) = &new.site
        && !services.library.catalog().has_site(site).await?
    {
        return Err(warehouse::no_site(site).into());
    }
    let created = services.access.create_token(&caller, new).await?;
    audit::note(format!("Made {}", in_words(&created.token)));
    Ok((StatusCode::CREATED, Json(created)))
}

/// Revokes one of the tokens that the caller is shown.
#[utoipa::path(
    delete, path = "/tokens/{id}", tag = "tokens",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Revoked")),
)]
pub(super) async fn revoke_token(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Answer<NoContent> {
    let token = services.access.revoke_token(&caller, &id).await?;
    audit::note(format!("Revoked {}", in_words(&token)));
    Ok(NoContent)
}

fn in_words(token: &Token) -> String {
    let Token { owner, name, .. } = token;
    match &token.site {
        Some(site) => format!("{owner}'s token “{name}” for the site {site}"),
        None => format!("{owner}'s {} token “{name}”", token.role.as_str()),
    }
}
