//! A site's server-sent events.

use std::{convert::Infallible, time::Duration};

use access::Access;
use axum::{
    Extension,
    extract::State,
    response::{
        IntoResponse,
        sse::{Event, Sse},
    },
};
use futures::StreamExt;
use http::HeaderMap;
use model::people::Permission;
use tokio_util::task::AbortOnDropHandle;
use warehouse::Warehouse;

use crate::web::{Services, credentials, extract::Path, problem::Answer};

const CREDENTIALS_CHECKED_EVERY: Duration = Duration::from_secs(2);

/// Follows a site as it changes.
///
/// The events are `snapshot` (first, and whenever the whole picture is sent again), `update` and
/// `alert`. Their data is the JSON of `Snapshot`, `Update` and `Alert`. The stream ends when the
/// server stops, or its credentials no longer count.
#[utoipa::path(
    get, path = "/sites/{id}/events", tag = "sites",
    params(("id" = String, Path)),
    responses((status = OK, description = "Server-sent events", body = String, content_type = "text/event-stream")),
)]
pub(super) async fn follow_site(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Answer<impl IntoResponse> {
    let place = services.room.for_stream()?;
    let events = warehouse.subscribe(&id)?;
    // A task of its own, since a slow client's stream is not polled, and would keep a half-done
    // check's connection to the catalog.
    let end = AbortOnDropHandle::new(tokio::spawn(async move {
        let refused = until_refused(&services.access, &headers);
        services.stopping.run_until_cancelled(refused).await;
    }));
    let events = events.take_until(end).map(move |event| {
        let _held = &place;
        Ok::<_, Infallible>(Event::default().event(event.name).data(&event.json))
    });
    // nginx would otherwise hold events back until it had a buffer full.
    Ok(([("x-accel-buffering", "no")], Sse::new(events)))
}

async fn until_refused(access: &Access, headers: &HeaderMap) {
    loop {
        tokio::time::sleep(CREDENTIALS_CHECKED_EVERY).await;
        let check = credentials::permitted(access, headers, Permission::Read);
        if check.await.is_err() {
            return;
        }
    }
}
