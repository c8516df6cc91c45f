//! The stylesheet, the pages' wasm and the other files that the binary carries.

use axum::{
    Router,
    response::{IntoResponse, Response},
    routing::get,
};
use bytes::Bytes;
use http::{Extensions, HeaderMap, StatusCode, Version, header};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "$OUT_DIR/assets"]
struct Embedded;

#[derive(Clone)]
struct Asset {
    bytes: Bytes,
    media_type: String,
    /// With its quotes.
    tag: String,
}

pub(super) fn router() -> Router {
    let files = Embedded::iter().filter_map(|path| Some((Embedded::get(&path)?, path)));
    files.fold(Router::new(), |router, (file, path)| {
        let hash = &file.metadata.sha256_hash()[..16];
        let hex: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        let asset = Asset {
            media_type: file.metadata.mimetype().to_owned(),
            tag: format!("\"{hex}\""),
            bytes: Bytes::from_owner(file.data),
        };
        let serve = move |headers: HeaderMap| async move { asset.answer(&headers) };
        router.route(&format!("/{path}"), get(serve))
    })
}

impl Asset {
    /// Names do not change with content, so a browser must ask each time whether its copy is current.
    fn answer(self, request: &HeaderMap) -> Response {
        let held = request
            .get(header::IF_NONE_MATCH)
            .and_then(|tags| tags.to_str().ok());
        let is_current = held.is_some_and(|tags| tags.contains(&self.tag));
        let caching = [
            // Weak, because the bytes may be compressed on the way out.
            (header::ETAG, format!("W/{}", self.tag)),
            (header::CACHE_CONTROL, "no-cache".to_owned()),
        ];
        if is_current {
            (StatusCode::NOT_MODIFIED, caching).into_response()
        } else {
            (
                caching,
                [(header::CONTENT_TYPE, self.media_type)],
                self.bytes,
            )
                .into_response()
        }
    }
}

/// A debug build's wasm is large and its gzip slow, so it arrives sooner as it is.
pub(super) fn is_worth_compressing(
    _: StatusCode,
    _: Version,
    headers: &HeaderMap,
    _: &Extensions,
) -> bool {
    let is_wasm = headers
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind == "application/wasm");
    !(is_wasm && cfg!(debug_assertions))
}
