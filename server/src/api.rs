//! The routes under `/api/v1`. Each is listed once, under the permission that it needs.
//! That also puts its writes in the audit log.

mod account;
mod alerts;
mod aliases;
mod archive;
mod audit;
mod batch;
mod downloads;
mod epcis;
mod events;
mod families;
mod health;
mod items;
mod links;
mod metrics;
mod network;
mod nodes;
mod openapi;
mod parameters;
mod room;
mod rules;
mod saved;
mod schedules;
mod selection;
mod session;
mod shared;
mod sites;
mod sources;
mod sql;
mod storage;
mod tag_memory;
mod tokens;
mod upload;
mod users;

use axum::{Extension, Router, middleware::from_fn_with_state};
use model::people::Permission;
use utoipa_axum::{router::OpenApiRouter, routes};

pub(crate) use self::room::Room;
use self::storage::{groups, members, scrub};
use crate::{
    cluster::forward,
    web::{
        Services, credentials,
        problem::{self, Answer, HttpError},
    },
};

const PREFIX: &str = "/api/v1";

pub(crate) fn router(services: Services) -> Router {
    let open = OpenApiRouter::new()
        .routes(routes!(session::setup_status, session::set_up))
        .routes(routes!(session::sign_in))
        .routes(routes!(session::sign_out));
    let sealed = OpenApiRouter::new().routes(routes!(network::take_peer_call));
    let read = OpenApiRouter::new()
        .routes(routes!(families::list_families))
        .routes(routes!(families::get_family))
        .routes(routes!(families::list_revisions))
        .routes(routes!(families::list_changes))
        .routes(routes!(families::get_family_stock))
        .routes(routes!(selection::list_family_ids))
        .routes(routes!(archive::download_archive))
        .routes(routes!(health::list_findings))
        .routes(routes!(health::list_standards))
        .routes(routes!(health::list_breaches))
        .routes(routes!(aliases::list_aliases))
        .routes(routes!(shared::list_shared_parameters))
        .routes(routes!(shared::export_shared_parameters))
        .routes(routes!(downloads::download_original))
        .routes(routes!(downloads::download_catalog))
        .routes(routes!(downloads::download_json))
        .routes(routes!(downloads::get_thumbnail))
        .routes(routes!(parameters::list_parameters))
        .routes(routes!(parameters::list_parameter_values))
        .routes(routes!(sql::run_sql))
        .routes(routes!(sql::profile_sql))
        .routes(routes!(sql::export_by_link, sql::export_sql))
        .routes(routes!(sql::list_schemas))
        .routes(routes!(sql::list_columns))
        .routes(routes!(saved::list_queries, saved::save_query))
        .routes(routes!(
            saved::get_query,
            saved::replace_query,
            saved::delete_query
        ))
        .routes(routes!(saved::export_query))
        .routes(routes!(sources::list_sheets))
        .routes(routes!(sites::list_sites))
        .routes(routes!(sites::get_site))
        .routes(routes!(sites::get_live))
        .routes(routes!(events::follow_site))
        .routes(routes!(items::list_items))
        .routes(routes!(items::get_item))
        .routes(routes!(links::get_tag_link))
        .routes(routes!(links::list_links))
        .routes(routes!(links::list_link_suggestions))
        .routes(routes!(schedules::list_schedules))
        .routes(routes!(schedules::compare_schedule))
        .routes(routes!(epcis::list_epcis_events))
        .routes(routes!(rules::list_rules))
        .routes(routes!(alerts::list_alerts))
        .routes(routes!(network::get_network))
        .routes(routes!(account::get_me))
        .routes(routes!(account::set_preferences))
        .routes(routes!(account::change_password))
        .routes(routes!(tokens::list_tokens, tokens::create_token))
        .routes(routes!(tokens::revoke_token))
        .routes(routes!(metrics::get_metrics))
        .routes(routes!(openapi::get_openapi));
    let edit_library = OpenApiRouter::new()
        .routes(routes!(upload::upload_families))
        .routes(routes!(sources::put_sheet, sources::delete_sheet))
        .routes(routes!(families::retire_family))
        .routes(routes!(families::restore_family))
        .routes(routes!(selection::edit_families))
        .routes(routes!(health::put_standard, health::delete_standard))
        .routes(routes!(aliases::put_alias, aliases::delete_alias))
        .routes(routes!(shared::put_shared_file, shared::delete_shared_file));
    let link_goods = OpenApiRouter::new()
        .routes(routes!(links::post_links, links::delete_link))
        .routes(routes!(schedules::put_schedule, schedules::delete_schedule));
    let supervise = OpenApiRouter::new()
        .routes(routes!(sites::put_site))
        .routes(routes!(items::post_items))
        .routes(routes!(rules::put_rule, rules::delete_rule))
        .routes(routes!(alerts::acknowledge_alerts));
    let mut site_token_or_supervise = OpenApiRouter::new()
        .routes(routes!(sites::post_reads))
        .routes(routes!(sites::post_sensor_values))
        .routes(routes!(tag_memory::encode_tag_memory));
    let administer = OpenApiRouter::new()
        .routes(routes!(storage::get_storage))
        .routes(routes!(storage::get_verdict))
        .routes(routes!(storage::list_lost_objects))
        .routes(routes!(groups::add_group))
        .routes(routes!(groups::remove_group))
        .routes(routes!(groups::put_group_settings))
        .routes(routes!(groups::drain_group, groups::cancel_group_drain))
        .routes(routes!(members::add_member))
        .routes(routes!(members::remove_member))
        .routes(routes!(members::set_member_url))
        .routes(routes!(members::replace_member))
        .routes(routes!(members::drain_member, members::cancel_member_drain))
        .routes(routes!(scrub::start_scrub, scrub::stop_scrub))
        .routes(routes!(scrub::put_scrub_settings))
        .routes(routes!(sources::list_sources))
        .routes(routes!(sources::put_source, sources::delete_source))
        .routes(routes!(sources::test_source))
        .routes(routes!(network::invite_peer))
        .routes(routes!(network::add_peer))
        .routes(routes!(network::remove_peer))
        .routes(routes!(nodes::list_nodes))
        .routes(routes!(nodes::drain_node, nodes::resume_node))
        .routes(routes!(nodes::remove_node))
        .routes(routes!(users::list_users, users::create_user))
        .routes(routes!(users::change_user))
        .routes(routes!(audit::list_audit_entries));

    // The guard and the document's note of it come from the same call, so they cannot disagree.
    let needing = |permission, mut routes: OpenApiRouter<Services>| {
        openapi::note_permission(routes.get_openapi_mut(), permission);
        let guard = (services.access.clone(), permission);
        routes
            .route_layer(from_fn_with_state(services.clone(), audit::record))
            .route_layer(from_fn_with_state(guard, credentials::require))
    };
    openapi::note_site_token(site_token_or_supervise.get_openapi_mut());
    let site_guard = from_fn_with_state(services.access.clone(), credentials::site::require);
    let all = open
        .merge(sealed)
        .merge(needing(Permission::Read, read))
        .merge(needing(Permission::EditLibrary, edit_library))
        .merge(needing(Permission::LinkGoods, link_goods))
        .merge(needing(Permission::Supervise, supervise))
        .merge(site_token_or_supervise.route_layer(site_guard))
        .merge(needing(Permission::Administer, administer));
    let (router, routes) = OpenApiRouter::new().nest(PREFIX, all).split_for_parts();
    router
        .route_layer(from_fn_with_state(services.clone(), forward::to_holder))
        .method_not_allowed_fallback(problem::wrong_method)
        .layer(Extension(openapi::document(routes)))
        .with_state(services)
}

/// The body of a `PUT` may leave out its id, but not differ from its path.
fn take_id(in_body: &mut String, in_path: String) -> Answer<()> {
    if !in_body.is_empty() && *in_body != in_path {
        return Err(HttpError::bad_request(format!(
            "The body's id is \"{in_body:.80}\", but the path's is \"{in_path:.80}\". Make them the same."
        )));
    }
    *in_body = in_path;
    Ok(())
}
