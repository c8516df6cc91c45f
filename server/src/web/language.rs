//! Which language a page is in: the one last switched to, or else the browser's.

use app::Language;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::CookieJar;
use http::{HeaderMap, header};
use serde::Deserialize;

use super::{extract::Form, redirect::local_path};

const COOKIE: &str = "tallyard_language";
/// As long as browsers keep any cookie.
const KEPT_S: u32 = 400 * 86_400;

pub(super) fn wanted(headers: &HeaderMap) -> Language {
    let cookies = CookieJar::from_headers(headers);
    let switched = cookies.get(COOKIE).and_then(|it| Language::of(it.value()));
    let preferred = || {
        let tags = accept_language::parse(headers.get(header::ACCEPT_LANGUAGE)?.to_str().ok()?);
        tags.iter().find_map(|tag| Language::of(tag))
    };
    switched.or_else(preferred).unwrap_or_default()
}

#[derive(Deserialize)]
pub(super) struct Switch {
    language: String,
    #[serde(default)]
    next: String,
}

pub(super) async fn switch(Form(form): Form<Switch>) -> Response {
    let tag = Language::of(&form.language).unwrap_or_default().tag();
    let cookie = format!("{COOKIE}={tag}; Max-Age={KEPT_S}; Path=/; HttpOnly; SameSite=Lax");
    (
        [(header::SET_COOKIE, cookie)],
        Redirect::to(local_path(&form.next)),
    )
        .into_response()
}
