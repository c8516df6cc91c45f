//! Stops another site's page from acting with a user's cookie.

use axum::{extract::Request, middleware::Next, response::Response};
use http::{StatusCode, header};

use super::problem::{Answer, HttpError};

pub(super) async fn refuse(request: Request, next: Next) -> Answer<Response> {
    if request.method().is_safe() || !is_from_another_origin(&request) {
        return Ok(next.run(request).await);
    }
    let detail = "This request came from another site's page, so it was refused. \
                  If Tallyard is behind a proxy, that must pass on the Host header.";
    Err(HttpError::new(StatusCode::FORBIDDEN, detail))
}

/// Browsers send `Sec-Fetch-Site` over TLS and to localhost, and `Origin` with every write. A
/// request that has neither is not a browser's, so nobody has been tricked into making it.
fn is_from_another_origin(request: &Request) -> bool {
    if let Some(site) = request.headers().get("sec-fetch-site") {
        return site != "same-origin" && site != "none";
    }
    request.headers().get(header::ORIGIN).is_some_and(|origin| {
        let origin = origin
            .to_str()
            .ok()
            .and_then(|origin| origin.split_once("://"));
        match (origin, host(request)) {
            (Some((_, origin)), Some(host)) => !origin.eq_ignore_ascii_case(host),
            _ => true,
        }
    })
}

/// The host and port that the request was addressed to. HTTP/2 has them in the URI.
pub(super) fn host(request: &Request) -> Option<&str> {
    match request.headers().get(header::HOST) {
        Some(host) => host.to_str().ok(),
        None => Some(request.uri().authority()?.as_str()),
    }
}
