//! Accounts, as admins manage them.

use access::Caller;
use axum::{Extension, extract::State};
use http::StatusCode;
use model::people::{NewUser, User, UserChange, Users};

use super::audit;
use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// Every account.
#[utoipa::path(get, path = "/users", tag = "people", responses((status = OK, description = "By name", body = Users)))]
pub(super) async fn list_users(State(services): State<Services>) -> Answer<Json<Users>> {
    let users = services.access.users().await?;
    Ok(Json(Users { users }))
}

/// Makes an account.
#[utoipa::path(
    post, path = "/users", tag = "people",
    request_body = NewUser,
    responses((status = CREATED, description = "The account", body = User)),
)]
pub(super) async fn create_user(
    State(services): State<Services>,
    Json(new): Json<NewUser>,
) -> Answer<(StatusCode, Json<User>)> {
    let user = services.access.create_user(new).await?;
    audit::note(format!("Added {} as {}", user.name, user.role.as_str()));
    Ok((StatusCode::CREATED, Json(user)))
}

/// Changes an account's role or password, or disables it.
///
/// The last admin cannot be demoted or disabled.
#[utoipa::path(
    patch, path = "/users/{id}", tag = "people",
    params(("id" = String, Path)),
    request_body = UserChange,
    responses((status = OK, description = "The account", body = User)),
)]
pub(super) async fn change_user(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
    Json(change): Json<UserChange>,
) -> Answer<Json<User>> {
    let changes = in_words(&change);
    let user = services.access.change_user(&caller, &id, change).await?;
    audit::note(format!("Changed {}: {changes}", user.name));
    Ok(Json(user))
}

fn in_words(change: &UserChange) -> String {
    let role = change.role.map(|role| format!("now {}", role.as_str()));
    let state = (change.disabled).map(|disabled| if disabled { "disabled" } else { "enabled" });
    let password = change.password.as_ref().map(|_| "new password");
    audit::listed([role.as_deref(), state, password].into_iter().flatten())
}
