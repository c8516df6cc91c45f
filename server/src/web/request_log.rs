//! One log line for each request.

use std::time::Instant;

use axum::{extract::Request, middleware::Next, response::Response};
use tracing::{Instrument, field};

use crate::logs::Ration;

/// Marks the answer to a machine that may ask many times a second.
#[derive(Clone, Copy)]
pub(crate) struct Routine;

static ROUTINE_REFUSALS: Ration = Ration::new("refusals of readers, sensors and peers");

/// Never logs a query string, which may hold a site token, the set-up code, or a password typed as
/// a name.
pub(super) async fn log(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let is_read = request.method().is_safe();
    let span = tracing::info_span!(
        "request",
        method = %request.method(),
        path = request.uri().path(),
        user = field::Empty,
    );
    let response = next.run(request).instrument(span.clone()).await;
    let status = response.status().as_u16();
    let elapsed_ms = started.elapsed().as_millis() as u64;
    let is_notable = match response.extensions().get::<Routine>() {
        Some(Routine) => status >= 400 && ROUTINE_REFUSALS.take(),
        None => status >= 400 || !is_read,
    };
    if is_notable {
        tracing::info!(parent: &span, status, elapsed_ms, "answered");
    } else {
        tracing::debug!(parent: &span, status, elapsed_ms, "answered");
    }
    response
}
