//! Gives every write its entry in the audit log.
//!
//! This is a layer under the permission guard, so a new route is audited with no code of its own.
//! It never looks at a body, a query string or an answer's words, which is where secrets travel.

use std::{cell::Cell, panic::AssertUnwindSafe, sync::Arc};

use access::{AuditLog, Caller};
use axum::{
    Extension, RequestExt,
    extract::{MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use futures::FutureExt;
use model::audit::{AuditEntry, AuditOutcome};
use utoipa::openapi::OpenApi;

use crate::{
    api::openapi,
    web::{
        Services,
        extract::ClientAddress,
        problem::{self, Answer},
    },
};

/// The handlers that are not `GET`s, yet change nothing that anyone else can see.
const UNAUDITED: &[&str] = &[
    "download_archive",
    "export_sql",
    "profile_sql",
    "run_sql",
    "set_preferences",
];
const NAMES_IN_A_NOTE: usize = 5;

tokio::task_local! {
    static NOTE: Cell<Option<String>>;
}

/// Says in words what the request under way has done. Call it once that has succeeded, and quote
/// nothing that may be a secret.
pub(in crate::api) fn note(words: String) {
    _ = NOTE.try_with(|note| note.set(Some(words)));
}

/// The first few names, and a count of the rest.
pub(in crate::api) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.collect();
    match names.split_at_checked(NAMES_IN_A_NOTE) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// The answer waits for its entry to be on disk.
pub(in crate::api) async fn record(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
    Extension(document): Extension<Arc<OpenApi>>,
    route: MatchedPath,
    mut request: Request,
    next: Next,
) -> Response {
    let operation = openapi::write_at(&document, request.method(), route.as_str());
    let Some((area, action)) = operation.filter(|(_, action)| !UNAUDITED.contains(action)) else {
        return next.run(request).await;
    };
    let from: Answer<ClientAddress> = request.extract_parts_with_state(&services).await;
    let mut underway = Underway {
        log: &services.audit,
        entry: Some(AuditEntry {
            token: caller.token,
            address: from.ok().map(|ClientAddress(from)| from.to_string()),
            request: Some(format!("{} {}", request.method(), request.uri().path())),
            outcome: AuditOutcome::Unanswered,
            ..access::deed(&caller.me.name, area, action)
        }),
    };
    let noted = NOTE.scope(Cell::default(), async {
        let answer = AssertUnwindSafe(next.run(request)).catch_unwind().await;
        let response = answer.unwrap_or_else(problem::panicked);
        (response, NOTE.with(Cell::take))
    });
    let (response, note) = noted.await;
    if let Some(entry) = underway.entry.take() {
        let status = response.status().as_u16();
        let answered = AuditEntry {
            note,
            outcome: AuditOutcome::of(status),
            status: Some(status),
            ..entry
        };
        services.audit.record(answered).await;
    }
    response
}

/// A client that hangs up stops its handler, but perhaps not what that has set going.
struct Underway<'a> {
    log: &'a AuditLog,
    entry: Option<AuditEntry>,
}

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        if let Some(entry) = self.entry.take() {
            self.log.record_soon(entry);
        }
    }
}
