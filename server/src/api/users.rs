//! Accounts, as admins manage them.

use access::Caller;
use axum::{Extension, extract::State};
use http::StatusCode;
use model::people::{NewUser, User, UserChange, Users};

use crate::web::{
    Services,
    extract::{Json, Path},
    problem::Answer,
};

/// Every account.
#[utoipa::path(get, path = "/users", tag = "admin", responses((status = OK, description = "By name", body = Users)))]
pub(super) async fn list_users(State(services): State<Services>) -> Answer<Json<Users>> {
    let users = services.access.users().await?;
    Ok(Json(Users { users }))
}

/// Makes an account.
#[utoipa::path(
    post, path = "/users", tag = "admin",
    request_body = NewUser,
    responses((status = CREATED, description = "The account", body = User)),
)]
pub(super) async fn create_user(
    State(services): State<Services>,
    Json(new): Json<NewUser>,
) -> Answer<(StatusCode, Json<User>)> {
    Ok((
        StatusCode::CREATED,
        Json(services.access.create_user(new).await?),
    ))
}

/// Changes an account's role or password, or disables it.
///
/// The last admin cannot be demoted or disabled.
#[utoipa::path(
    patch, path = "/users/{id}", tag = "admin",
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
    Ok(Json(
        services.access.change_user(&caller, &id, change).await?,
    ))
}
