//! The token or session cookie that a request carries.

pub(crate) mod site;

use access::{Access, Caller, SESSION_LIFETIME, Secret};
use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use axum_extra::extract::CookieJar;
use http::{HeaderMap, StatusCode, header};
use model::people::{Permission, Role};

use super::problem::{Answer, HttpError};

pub(crate) const SESSION_COOKIE: &str = "tallyard_session";

/// Lets a request through, with its [`Caller`] as an extension, only if its role has `permission`.
/// This comes before any of the body is read.
pub(crate) async fn require(
    State((access, permission)): State<(Access, Permission)>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let caller = permitted(&access, request.headers(), permission).await?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

pub(crate) async fn permitted(
    access: &Access,
    headers: &HeaderMap,
    permission: Permission,
) -> Answer<Caller> {
    let caller = identify(access, headers).await?;
    let caller = caller.ok_or_else(|| unidentified(headers))?;
    if !caller.me.role.may(permission) {
        let detail = format!(
            "This needs the role {}, and yours is {}. An admin can change that.",
            roles_with(permission),
            caller.me.role.as_str()
        );
        return Err(HttpError::new(StatusCode::FORBIDDEN, detail));
    }
    Ok(caller)
}

/// Such as "librarian or admin".
pub(crate) fn roles_with(permission: Permission) -> String {
    let roles = Role::ALL.into_iter().filter(|role| role.may(permission));
    roles.map(Role::as_str).collect::<Vec<_>>().join(" or ")
}

/// A token counts before a cookie, even if it is wrong.
pub(crate) async fn identify(access: &Access, headers: &HeaderMap) -> Answer<Option<Caller>> {
    let caller = match (bearer_token(headers), session(headers)) {
        (Some(token), _) if token.is_site_token() && access.site_token(&token).await?.is_some() => {
            let detail = "A site token can only post its site's reads and sensor values, and ask \
                what to write to its tags.";
            return Err(HttpError::new(StatusCode::FORBIDDEN, detail));
        }
        (Some(token), _) => access.token_caller(&token).await?,
        (None, Some(session)) => access.session_caller(&session).await?,
        (None, None) => None,
    };
    if let Some(caller) = &caller {
        tracing::Span::current().record("user", &caller.me.name);
    }
    Ok(caller)
}

fn unidentified(headers: &HeaderMap) -> HttpError {
    let detail = match (bearer_token(headers), session(headers)) {
        (Some(_), _) => "That token is unknown or revoked, or its owner is disabled.",
        (None, Some(_)) => "Your session has ended. Sign in again.",
        (None, None) => "Sign in, or send an API token as \"Authorization: Bearer TOKEN\".",
    };
    HttpError::new(StatusCode::UNAUTHORIZED, detail)
}

/// Other schemes are left alone: a proxy in front may have a sign-in of its own.
fn bearer_token(headers: &HeaderMap) -> Option<Secret> {
    authorization(headers, "bearer").map(Secret::from)
}

fn authorization<'a>(headers: &'a HeaderMap, wanted_scheme: &str) -> Option<&'a str> {
    let (scheme, value) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme
        .eq_ignore_ascii_case(wanted_scheme)
        .then(|| value.trim())
}

pub(crate) fn session(headers: &HeaderMap) -> Option<Secret> {
    Some(
        CookieJar::from_headers(headers)
            .get(SESSION_COOKIE)?
            .value()
            .into(),
    )
}

/// The `Set-Cookie` that answers a sign-in, or with no session a sign-out.
pub(crate) fn set_session(
    request: &HeaderMap,
    session: Option<&Secret>,
) -> [(http::HeaderName, String); 1] {
    let (value, seconds) = session.map_or(("", 0), |session| {
        (session.reveal(), SESSION_LIFETIME.as_secs())
    });
    // A browser names the form's own origin, and so tells of TLS that a proxy has taken off.
    let origin = request.get(header::ORIGIN);
    let over_tls = origin.is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    let secure = if over_tls { "; Secure" } else { "" };
    let cookie = format!(
        "{SESSION_COOKIE}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}"
    );
    [(header::SET_COOKIE, cookie)]
}
