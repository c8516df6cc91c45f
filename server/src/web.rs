//! The HTTP server: the API, the pages and their assets, and what wraps them all.

mod assets;
pub(crate) mod body;
pub(crate) mod connection;
pub(crate) mod credentials;
mod cross_site;
pub(crate) mod extract;
mod headers;
mod health;
mod language;
mod pages;
pub(crate) mod problem;
pub(crate) mod redirect;
pub(crate) mod request_log;

use access::{Access, AuditLog};
use axum::{
    Router,
    middleware::{from_fn, from_fn_with_state},
};
use library::Library;
use query::Engine;
use tokio_util::sync::CancellationToken;
use tower::ServiceBuilder;
use tower_http::{
    CompressionLevel,
    catch_panic::CatchPanicLayer,
    compression::{CompressionLayer, DefaultPredicate, Predicate, predicate::NotForContentType},
};

use crate::{
    api,
    cluster::{Cluster, Tracking, calls, gate},
    duties::Alarm,
    node::Node,
};

#[derive(Clone, Default)]
pub struct Options {
    /// Takes each client's address from `X-Forwarded-For`.
    pub behind_proxy: bool,
    /// The id of the user that this machine's own browser is signed in as, with no password.
    pub demo_user: Option<String>,
}

/// What handlers work with.
#[derive(Clone)]
pub(crate) struct Services {
    pub(crate) library: Library,
    pub(crate) access: Access,
    pub(crate) audit: AuditLog,
    pub(crate) engine: Engine,
    pub(crate) cluster: Cluster,
    pub(crate) tracking: Tracking,
    pub(crate) stopping: CancellationToken,
    pub(crate) alarm: Alarm,
    pub(crate) room: api::Room,
    pub(crate) options: Options,
}

/// Requests must carry their peer's address as `ConnectInfo<SocketAddr>`.
pub fn router(node: &Node, options: Options) -> Router {
    let services = Services {
        library: node.library.clone(),
        access: node.access.clone(),
        audit: node.audit.clone(),
        engine: node.engine.clone(),
        cluster: node.cluster.clone(),
        tracking: node.tracking.clone(),
        stopping: node.stopping.clone(),
        alarm: node.alarm.clone(),
        room: api::Room::default(),
        options,
    };
    let api = api::router(services.clone());
    let routes = pages::router(services.clone(), api.clone())
        .merge(health::readiness(services.clone()))
        .method_not_allowed_fallback(problem::wrong_method)
        .merge(api)
        .layer(from_fn_with_state(
            node.cluster.clone(),
            gate::unless_unable,
        ));
    let without_catalog = (assets::router().merge(health::liveness()))
        .method_not_allowed_fallback(problem::wrong_method);
    wrap(without_catalog.merge(routes)).merge(calls::router(services))
}

fn wrap(routes: Router) -> Router {
    // Revit files are compressed already. The default leaves event streams alone.
    let worth_compressing = DefaultPredicate::new()
        .and(NotForContentType::const_new("application/octet-stream"))
        .and(assets::is_worth_compressing);
    let compression = CompressionLayer::new()
        .quality(CompressionLevel::Fastest)
        .compress_when(worth_compressing);
    routes.layer(
        ServiceBuilder::new()
            .layer(from_fn(request_log::log))
            .layer(compression)
            .layer(from_fn(headers::harden))
            .layer(CatchPanicLayer::custom(problem::panicked))
            .map_request(body::linger)
            .layer(from_fn(cross_site::refuse)),
    )
}

#[cfg(test)]
mod tests {
    use axum::{body::Body, extract::Request, routing::get};
    use http::{StatusCode, header};
    use tower::ServiceExt;

    use super::*;

    #[tokio::test]
    async fn a_panic_is_a_problem_that_does_not_quote_it() {
        async fn broken() {
            panic!("private words");
        }
        let app = wrap(Router::new().route("/", get(broken)));
        let response = app.oneshot(Request::new(Body::empty())).await.unwrap();
        assert_eq!(response.status(), StatusCode::INTERNAL_SERVER_ERROR);
        assert_eq!(
            response.headers()[header::CONTENT_TYPE],
            problem::MEDIA_TYPE
        );
        let body = axum::body::to_bytes(response.into_body(), 4096)
            .await
            .unwrap();
        assert!(!String::from_utf8_lossy(&body).contains("private words"));
    }
}
