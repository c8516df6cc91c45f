//! The OpenAPI document, made from the routes.

use std::sync::Arc;

use axum::Extension;
use http::Method;
use model::{
    alert::AlertState, audit::AuditOutcome, browse::LibrarySort, people::Permission,
    problem::Problem,
};
use utoipa::{
    OpenApi as _,
    openapi::{
        Content, OpenApi, Ref, ResponseBuilder,
        path::Operation,
        security::{
            ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityRequirement, SecurityScheme,
        },
    },
};

use crate::web::{credentials, extract::Json, problem};

/// Schemas that only query strings mention are not found by following the routes.
#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Tallyard"),
    components(schemas(Problem, LibrarySort, AlertState, AuditOutcome))
)]
struct Base;

/// This document.
#[utoipa::path(get, path = "/openapi.json", tag = "api", responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
pub(super) async fn get_openapi(
    Extension(document): Extension<Arc<OpenApi>>,
) -> Json<Arc<OpenApi>> {
    Json(document)
}

pub(super) fn document(routes: OpenApi) -> Arc<OpenApi> {
    let mut document = Base::openapi().merge_from(routes);
    // Cargo gives an empty name where a package states no licence.
    document.info.license = None;
    let cookie = ApiKey::Cookie(ApiKeyValue::new(credentials::SESSION_COOKIE));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme(
        "token",
        SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)),
    );
    components.add_security_scheme("session", SecurityScheme::ApiKey(cookie));
    let in_url = ApiKey::Query(ApiKeyValue::new("token"));
    components.add_security_scheme("site_token_in_url", SecurityScheme::ApiKey(in_url));
    components.add_security_scheme(
        "site_token_as_password",
        SecurityScheme::Http(Http::new(HttpAuthScheme::Basic)),
    );
    let seal = ApiKey::Header(ApiKeyValue::new(warehouse::SEAL_HEADER));
    components.add_security_scheme("peer_seal", SecurityScheme::ApiKey(seal));
    for operation in operations(&mut document) {
        add_problem(
            operation,
            "default",
            "Refused or failed. `detail` names the cause.",
        );
    }
    Arc::new(document)
}

pub(super) fn note_permission(routes: &mut OpenApi, permission: Permission) {
    for operation in operations(routes) {
        let either = ["token", "session"].map(|scheme| SecurityRequirement::new(scheme, [""; 0]));
        operation.security = Some(either.into());
        add_problem(
            operation,
            "401",
            "No credentials, or ones that are not valid.",
        );
        if permission != Permission::Read {
            let roles = credentials::roles_with(permission);
            add_problem(operation, "403", &format!("The role is not {roles}."));
        }
    }
}

pub(super) fn note_site_token(routes: &mut OpenApi) {
    note_permission(routes, Permission::Supervise);
    for operation in operations(routes) {
        let more = ["site_token_in_url", "site_token_as_password"]
            .map(|scheme| SecurityRequirement::new(scheme, [""; 0]));
        operation.security.get_or_insert_default().extend(more);
        add_problem(
            operation,
            "429",
            "The site is behind. Send the same again after `Retry-After`.",
        );
    }
}

/// The tag and the id of a route's operation, unless the method only reads.
pub(super) fn write_at<'a>(
    document: &'a OpenApi,
    method: &Method,
    route: &str,
) -> Option<(&'a str, &'a str)> {
    let path = document.paths.paths.get(route)?;
    let operation = match *method {
        Method::POST => path.post.as_ref(),
        Method::PUT => path.put.as_ref(),
        Method::PATCH => path.patch.as_ref(),
        Method::DELETE => path.delete.as_ref(),
        _ => None,
    }?;
    let tag = operation.tags.iter().flatten().next();
    Some((
        tag.map_or("other", String::as_str),
        operation.operation_id.as_deref().unwrap_or("unnamed"),
    ))
}

fn operations(document: &mut OpenApi) -> impl Iterator<Item = &mut Operation> {
    let paths = document.paths.paths.values_mut();
    paths
        .flat_map(|path| {
            [
                &mut path.get,
                &mut path.post,
                &mut path.put,
                &mut path.patch,
                &mut path.delete,
            ]
        })
        .flatten()
}

fn add_problem(operation: &mut Operation, status: &str, description: &str) {
    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    let response = ResponseBuilder::new()
        .description(description)
        .content(problem::MEDIA_TYPE, content);
    operation
        .responses
        .responses
        .insert(status.to_owned(), response.build().into());
}
