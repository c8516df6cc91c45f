//! The routes under `/api/v1`. Each is listed once, under the permission that it needs.

mod account;
mod downloads;
mod families;
mod openapi;
mod parameters;
mod room;
mod session;
mod sql;
mod storage;
mod tokens;
mod upload;
mod users;

use axum::{Extension, Router, middleware::from_fn_with_state};
use model::people::Permission;
use utoipa_axum::{router::OpenApiRouter, routes};

pub(crate) use self::room::Room;
use crate::web::{Services, credentials, problem};

const PREFIX: &str = "/api/v1";

pub(crate) fn router(services: Services) -> Router {
    let open = OpenApiRouter::new()
        .routes(routes!(session::setup_status, session::set_up))
        .routes(routes!(session::sign_in))
        .routes(routes!(session::sign_out));
    let read = OpenApiRouter::new()
        .routes(routes!(families::list_families))
        .routes(routes!(families::get_family))
        .routes(routes!(families::list_revisions))
        .routes(routes!(families::list_changes))
        .routes(routes!(downloads::download_original))
        .routes(routes!(downloads::download_catalog))
        .routes(routes!(downloads::download_json))
        .routes(routes!(downloads::get_thumbnail))
        .routes(routes!(parameters::list_parameters))
        .routes(routes!(parameters::list_parameter_values))
        .routes(routes!(sql::run_sql))
        .routes(routes!(account::get_me))
        .routes(routes!(account::set_preferences))
        .routes(routes!(account::change_password))
        .routes(routes!(tokens::list_tokens, tokens::create_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(openapi::get_openapi));
    let edit_library = OpenApiRouter::new()
        .routes(routes!(upload::upload_families))
        .routes(routes!(families::retire_family))
        .routes(routes!(families::restore_family));
    let administer = OpenApiRouter::new()
        .routes(routes!(storage::get_storage))
        .routes(routes!(users::list_users, users::create_user))
        .routes(routes!(users::change_user));

    // The guard and the document's note of it come from the same call, so they cannot disagree.
    let needing = |permission, mut routes: OpenApiRouter<Services>| {
        openapi::note_permission(routes.get_openapi_mut(), permission);
        let guard = (services.access.clone(), permission);
        routes.route_layer(from_fn_with_state(guard, credentials::require))
    };
    let all = open
        .merge(needing(Permission::Read, read))
        .merge(needing(Permission::EditLibrary, edit_library))
        .merge(needing(Permission::Administer, administer));
    let (router, routes) = OpenApiRouter::new().nest(PREFIX, all).split_for_parts();
    router
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(Extension(openapi::document(routes)))
        .with_state(services)
}
