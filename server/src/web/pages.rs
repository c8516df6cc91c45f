//! Renders the pages, which get their data from the API as a browser would.

mod tasks;

use std::{
    net::{IpAddr, SocketAddr},
    sync::OnceLock,
};

use app::api::Transport;
use axum::{
    Router,
    body::Body,
    extract::{ConnectInfo, OriginalUri, Request, State},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use futures::FutureExt;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header, uri::Authority};
use leptos::{
    config::LeptosOptions,
    context::{provide_context, use_context},
    nonce::use_nonce,
};
use leptos_axum::{AxumRouteListing, ResponseOptions};
use model::people::Me;
use tower::ServiceExt;
use tracing::Instrument;

use super::{
    Services, credentials, cross_site, headers, language,
    problem::{self, Answer, HttpError},
};

const OPEN_PAGES: [&str; 2] = ["/sign-in", "/setup"];

#[derive(Clone)]
struct Pages {
    services: Services,
    api: Router,
    leptos: LeptosOptions,
}

pub(super) fn router(services: Services, api: Router) -> Router {
    // Listing routes sets a flag for the whole process, and a page that loads its data meanwhile
    // waits for ever. So they are listed once, before any router exists.
    static ROUTES: OnceLock<Vec<AxumRouteListing>> = OnceLock::new();
    let routes = ROUTES.get_or_init(|| {
        tasks::take_over();
        let anonymous = transport(api.clone(), &HeaderMap::new());
        let provide = move || provide_context(anonymous.clone());
        leptos_axum::generate_route_list_with_exclusions_and_ssg_and_context(
            app::App,
            None,
            provide,
        )
        .0
    });
    let leptos = LeptosOptions::builder()
        .output_name("tallyard")
        .site_pkg_dir("pkg")
        .build();
    routes
        .iter()
        .fold(Router::new(), |router, route| {
            router.route(route.path(), get(page))
        })
        .route("/language", post(language::switch))
        .fallback(unknown)
        .with_state(Pages {
            services,
            api,
            leptos,
        })
}

async fn page(State(pages): State<Pages>, mut request: Request) -> Answer<Response> {
    if OPEN_PAGES.contains(&request.uri().path()) {
        return Ok(pages.render(request, None).await);
    }
    let Services {
        access, options, ..
    } = &pages.services;
    let mut caller = credentials::identify(access, request.headers()).await?;
    let mut new_cookie = None;
    if let (None, Some(user_id)) = (&caller, &options.demo_user)
        && is_from_this_machine(&request)
    {
        let session = access.start_session(user_id).await?;
        new_cookie = Some(credentials::set_session(request.headers(), Some(&session)));
        let cookie = format!("{}={}", credentials::SESSION_COOKIE, session.reveal());
        let cookie = HeaderValue::try_from(cookie).map_err(|error| HttpError::internal(&error))?;
        request.headers_mut().insert(header::COOKIE, cookie);
        caller = credentials::identify(access, request.headers()).await?;
    }
    if let Some(caller) = caller {
        return Ok((new_cookie, pages.render(request, Some(caller.me)).await).into_response());
    }
    if access.needs_setup().await? {
        return Ok(Redirect::to("/setup").into_response());
    }
    let wanted = request
        .uri()
        .path_and_query()
        .map_or("/", |wanted| wanted.as_str());
    let query = serde_html_form::to_string([("next", wanted)])
        .map_err(|error| HttpError::internal(&error))?;
    Ok(Redirect::to(&format!("/sign-in?{query}")).into_response())
}

/// A person gets the "not found" page, and a program a problem document.
async fn unknown(pages: State<Pages>, uri: OriginalUri, request: Request) -> Answer<Response> {
    let accept = request
        .headers()
        .get(header::ACCEPT)
        .and_then(|accept| accept.to_str().ok());
    let is_person = request.method() == Method::GET
        && accept.is_some_and(|accept| accept.contains("text/html"));
    if !is_person || uri.path().starts_with("/api/") {
        return Err(problem::no_such_route(uri).await);
    }
    let mut response = page(pages, request).await?;
    if response.status().is_success() {
        *response.status_mut() = StatusCode::NOT_FOUND;
    }
    Ok(response)
}

impl Pages {
    /// Waits for the page's data and sends it whole, so that it can be read without scripts.
    async fn render(&self, request: Request, me: Option<Me>) -> Response {
        let transport = transport(self.api.clone(), request.headers());
        let language = language::wanted(request.headers());
        let provide = move || {
            provide_context(transport.clone());
            if let Some(me) = &me {
                provide_context(me.clone());
            }
            if let (Some(response), Some(nonce)) = (use_context::<ResponseOptions>(), use_nonce())
                && let Ok(policy) = headers::page_policy(&nonce).try_into()
            {
                response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
            }
        };
        let leptos = self.leptos.clone();
        let render =
            leptos_axum::render_app_async_with_context(provide, move || app::shell(leptos.clone()));
        let whole = async move {
            let (parts, body) = render(request).await.into_parts();
            let page = axum::body::to_bytes(body, usize::MAX).await;
            let page = page.map_err(|error| HttpError::internal(&error))?;
            Answer::Ok(Response::from_parts(parts, Body::from(page)))
        };
        language.scope(tasks::run(whole)).await.into_response()
    }
}

/// Calls the API's router in this process, with the credentials of the request for the page.
fn transport(api: Router, page: &HeaderMap) -> Transport {
    let credentials: HeaderMap = page
        .iter()
        .filter(|(name, _)| *name == header::AUTHORIZATION || *name == header::COOKIE)
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    Transport::new(move |mut request: http::Request<Vec<u8>>| {
        request.headers_mut().extend(credentials.clone());
        // In the page's own span, each call would add its user to that again.
        let answer = api.clone().oneshot(request.map(Body::from));
        let answer = answer.instrument(tracing::info_span!("call"));
        async move {
            let Ok(response) = answer.await;
            let (mut parts, body) = response.into_parts();
            let bytes = axum::body::to_bytes(body, usize::MAX)
                .await
                .unwrap_or_else(|_| {
                    parts.status = StatusCode::INTERNAL_SERVER_ERROR;
                    Default::default()
                });
            http::Response::from_parts(parts, bytes.into())
        }
        .boxed()
    })
}

/// The address alone is not enough. A proxy on this machine speaks for others, and a hostile site
/// can point its own name at 127.0.0.1, though it cannot then call itself localhost.
fn is_from_this_machine(request: &Request) -> bool {
    let is_loopback = |address: IpAddr| address.to_canonical().is_loopback();
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
    let host = cross_site::host(request).and_then(|host| host.parse::<Authority>().ok());
    let names_this_machine = host.is_some_and(|host| {
        let name = host.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(is_loopback)
    });
    let is_forwarded = ["forwarded", "x-forwarded-for"]
        .iter()
        .any(|name| request.headers().contains_key(*name));
    peer.is_some_and(|peer| is_loopback(peer.ip())) && names_this_machine && !is_forwarded
}
