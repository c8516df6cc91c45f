//! The caller's own account.

use access::Caller;
use axum::{Extension, extract::State, response::NoContent};
use model::people::{Me, PasswordChange, Preferences};

use super::audit;
use crate::web::{
    Services,
    extract::{ClientAddress, Json},
    problem::Answer,
};

/// Who the credentials belong to, and their role.
#[utoipa::path(get, path = "/me", tag = "account", responses((status = OK, description = "The caller", body = Me)))]
pub(super) async fn get_me(Extension(caller): Extension<Caller>) -> Json<Me> {
    Json(caller.me)
}

/// Sets the caller's units and Revit release.
#[utoipa::path(
    put, path = "/me/preferences", tag = "account",
    request_body = Preferences,
    responses((status = OK, description = "The caller", body = Me)),
)]
pub(super) async fn set_preferences(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Json(preferences): Json<Preferences>,
) -> Answer<Json<Me>> {
    Ok(Json(
        services
            .access
            .set_preferences(&caller, preferences)
            .await?,
    ))
}

/// Changes the caller's password, and ends their other sessions.
#[utoipa::path(
    post, path = "/me/password", tag = "account",
    request_body = PasswordChange,
    responses((status = NO_CONTENT, description = "Changed")),
)]
pub(super) async fn change_password(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    ClientAddress(from): ClientAddress,
    Json(change): Json<PasswordChange>,
) -> Answer<NoContent> {
    services
        .access
        .change_password(&caller, change, from)
        .await?;
    audit::note("Changed their own password".to_owned());
    Ok(NoContent)
}
