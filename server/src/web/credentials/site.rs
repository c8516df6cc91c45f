//! Who may call the routes of a site's readers and sensors. Readers differ in what they can send, so
//! a site token has three ways in.

use access::{Access, Secret};
use axum::{
    extract::{Request, State},
    middleware::Next,
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use model::people::Permission;

use super::{authorization, bearer_token, permitted, session};
use crate::web::{
    extract::Path,
    problem::{Answer, HttpError},
    request_log::Routine,
};

/// Lets a request through if it has the token of the site in its path, or is a supervisor's.
pub(crate) async fn require(
    State(access): State<Access>,
    Path(site): Path<String>,
    request: Request,
    next: Next,
) -> Response {
    let headers = request.headers();
    let in_url = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes())
        .find(|(name, _)| name == "token")
        .map(|(_, token)| Secret::from(token.trim()));
    let in_header = bearer_token(headers).or_else(|| basic_password(headers));
    let admitted = match in_header.filter(Secret::is_site_token).or(in_url) {
        Some(token) => admit(&access, &token, &site).await,
        None => permitted(&access, headers, Permission::Supervise)
            .await
            .map(drop),
    };
    let is_browser = session(headers).is_some();
    let mut response = match admitted {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    // Some clients send a password only when asked for one. A browser would open a dialog.
    if response.status() == StatusCode::UNAUTHORIZED && !is_browser {
        let challenge = HeaderValue::from_static("Basic realm=\"Tallyard\"");
        response
            .headers_mut()
            .append(header::WWW_AUTHENTICATE, challenge);
    }
    response.extensions_mut().insert(Routine);
    response
}

async fn admit(access: &Access, token: &Secret, site: &str) -> Answer<()> {
    let Some(known) = access.site_token(token).await? else {
        let detail = if token.is_site_token() {
            "That site token is unknown or revoked, or its maker no longer supervises."
        } else {
            "Only a site token can go in a URL. Make one on the site's set-up page."
        };
        return Err(HttpError::new(StatusCode::UNAUTHORIZED, detail));
    };
    tracing::Span::current().record("user", format!("site token {}", known.name));
    if known.site != site {
        let detail = format!(
            "That token is for the site {}. Check the site in the URL.",
            known.site
        );
        return Err(HttpError::new(StatusCode::FORBIDDEN, detail));
    }
    Ok(())
}

/// The user name does not matter.
fn basic_password(headers: &HeaderMap) -> Option<Secret> {
    let pair = BASE64_STANDARD
        .decode(authorization(headers, "basic")?)
        .ok()?;
    Some(String::from_utf8_lossy(&pair).split_once(':')?.1.into())
}
