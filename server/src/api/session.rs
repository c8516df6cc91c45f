//! Setting up, signing in and signing out. These take plain forms and answer with redirects, so
//! that they work before a page's scripts have loaded.

use access::Secret;
use axum::{
    extract::State,
    response::{IntoResponse, Redirect, Response},
};
use http::HeaderMap;
use model::{
    audit::AuditEntry,
    people::{FormError, MAX_NAME_CHARS, SetupStatus},
};
use serde::{Deserialize, Serialize};

use crate::{
    logs::with_causes,
    web::{
        Services, credentials,
        extract::{ClientAddress, Form, Json},
        problem::{Answer, HttpError},
        redirect::local_path,
    },
};

#[derive(Default, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub(super) struct SetupForm {
    /// From the link that the server printed as it started.
    code: String,
    name: String,
    password: String,
}

#[derive(Default, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub(super) struct SignInForm {
    name: String,
    password: String,
    /// The path of the page to go on to.
    next: String,
}

/// The query string that brings a refused form back.
#[derive(Serialize)]
struct Refusal<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'a str>,
    name: String,
    error: FormError,
}

/// Whether the first admin has yet to be made.
#[utoipa::path(
    get, path = "/setup", tag = "session",
    responses((status = OK, description = "The state of set-up", body = SetupStatus)),
)]
pub(super) async fn setup_status(State(services): State<Services>) -> Answer<Json<SetupStatus>> {
    let needed = services.access.needs_setup().await?;
    Ok(Json(SetupStatus { needed }))
}

/// Makes the first admin, and signs them in.
#[utoipa::path(
    post, path = "/setup", tag = "session",
    request_body(content = SetupForm, content_type = "application/x-www-form-urlencoded"),
    responses((status = SEE_OTHER, description = "To `/` with a cookie, or back to `/setup` with an `error`")),
)]
pub(super) async fn set_up(
    State(Services { access, audit, .. }): State<Services>,
    ClientAddress(from): ClientAddress,
    headers: HeaderMap,
    Form(form): Form<SetupForm>,
) -> Answer<Response> {
    let code = form.code.trim();
    match access
        .set_up(&Secret::from(code), &form.name, &form.password)
        .await
    {
        Ok(admin) => {
            tracing::info!(user = admin.name, "the first admin was made");
            let entry = AuditEntry {
                address: Some(from.to_string()),
                note: Some("Made the first admin account".to_owned()),
                ..access::deed(&admin.name, "people", "set_up")
            };
            audit.record(entry).await;
            Ok(enter(
                &headers,
                &access.start_session(&admin.id).await?,
                "/",
            ))
        }
        Err(error) => back_to(
            "/setup",
            Refusal {
                code: Some(code),
                ..Refusal::new(&form.name, error)
            },
        ),
    }
}

/// Signs in with a name and a password.
#[utoipa::path(
    post, path = "/session", tag = "session",
    request_body(content = SignInForm, content_type = "application/x-www-form-urlencoded"),
    responses((status = SEE_OTHER, description = "To `next` with a cookie, or back to `/sign-in` with an `error`")),
)]
pub(super) async fn sign_in(
    State(Services { access, .. }): State<Services>,
    ClientAddress(from): ClientAddress,
    headers: HeaderMap,
    Form(form): Form<SignInForm>,
) -> Answer<Response> {
    let next = local_path(&form.next);
    match access.sign_in(&form.name, &form.password, from).await {
        Ok(session) => {
            tracing::info!(user = form.name.trim(), %from, "signed in");
            Ok(enter(&headers, &session, next))
        }
        Err(error) => {
            // The name is left out, since people type their password there by mistake.
            tracing::warn!(%from, reason = %error, "a sign-in was refused");
            back_to(
                "/sign-in",
                Refusal {
                    next: Some(next),
                    ..Refusal::new(&form.name, error)
                },
            )
        }
    }
}

/// Ends the browser's session.
#[utoipa::path(
    post, path = "/session/end", tag = "session",
    responses((status = SEE_OTHER, description = "To `/sign-in`")),
)]
pub(super) async fn sign_out(
    State(services): State<Services>,
    headers: HeaderMap,
) -> Answer<Response> {
    if let Some(session) = credentials::session(&headers) {
        services.access.sign_out(&session).await?;
    }
    Ok((
        credentials::set_session(&headers, None),
        Redirect::to("/sign-in"),
    )
        .into_response())
}

fn enter(request: &HeaderMap, session: &Secret, page: &str) -> Response {
    (
        credentials::set_session(request, Some(session)),
        Redirect::to(page),
    )
        .into_response()
}

fn back_to(page: &str, refusal: Refusal) -> Answer<Response> {
    let query = serde_html_form::to_string(refusal).map_err(|error| HttpError::internal(&error))?;
    Ok(Redirect::to(&format!("{page}?{query}")).into_response())
}

impl Refusal<'_> {
    fn new(name: &str, error: access::Error) -> Self {
        let error = match error {
            access::Error::Form(error) => error,
            access::Error::Throttled(_) => FormError::Throttled,
            other => {
                tracing::error!(error = with_causes(&other), "a form could not be checked");
                FormError::Unavailable
            }
        };
        Self {
            code: None,
            next: None,
            name: name.chars().take(MAX_NAME_CHARS).collect(),
            error,
        }
    }
}
