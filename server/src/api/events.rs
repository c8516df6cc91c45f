//! A site's server-sent events.

use std::{convert::Infallible, sync::Arc, time::Duration};

use access::Access;
use axum::{
    Extension,
    extract::State,
    response::{
        IntoResponse,
        sse::{Event, Sse},
    },
};
use futures::{
    StreamExt,
    future::try_join,
    stream::{self, BoxStream},
};
use http::HeaderMap;
use model::{people::Permission, stock::Goods};
use query::Engine;
use tokio::{
    sync::{mpsc, watch},
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;
use warehouse::{LiveEvent, Only, Warehouse};

use crate::web::{
    Services, credentials,
    extract::{Path, Query},
    problem::Answer,
};

const CREDENTIALS_CHECKED_EVERY: Duration = Duration::from_secs(2);
const NARROWED_SNAPSHOT_EVERY: Duration = Duration::from_secs(1);
const GOODS_MATCHED_EVERY: Duration = Duration::from_secs(5);

/// Follows a site as it changes.
///
/// The events are `snapshot` (first, and whenever the whole picture is sent again), `update` and
/// `alert`. Their data is the JSON of `Snapshot`, `Update` and `Alert`. The stream ends when the
/// server stops, or its credentials no longer count. Narrowed to some goods, it is a `snapshot` each
/// second.
#[utoipa::path(
    get, path = "/sites/{id}/events", tag = "sites",
    params(("id" = String, Path), Goods),
    responses((status = OK, description = "Server-sent events", body = String, content_type = "text/event-stream")),
)]
pub(super) async fn follow_site(
    State(services): State<Services>,
    Extension(warehouse): Extension<Warehouse>,
    Path(id): Path<String>,
    Query(goods): Query<Goods>,
    headers: HeaderMap,
) -> Answer<impl IntoResponse> {
    let place = services.room.for_stream()?;
    warehouse.site(&id)?;
    let events = match services.engine.goods(&warehouse, &goods).await? {
        Some(only) => narrowed(services.engine.clone(), warehouse, id, goods, only),
        None => warehouse.subscribe(&id)?,
    };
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

/// It ends at the first failure. A slow query holds up no snapshot.
fn narrowed(
    engine: Engine,
    warehouse: Warehouse,
    site: String,
    goods: Goods,
    first: Only,
) -> BoxStream<'static, LiveEvent> {
    let (sender, mut events) = mpsc::channel(1);
    let work = AbortOnDropHandle::new(tokio::spawn(async move {
        let matched = watch::Sender::new(Arc::new(first));
        let rematch = async {
            loop {
                sleep(GOODS_MATCHED_EVERY).await;
                let only = engine
                    .goods(&warehouse, &goods)
                    .await
                    .ok()
                    .flatten()
                    .ok_or(())?;
                matched.send_replace(only.into());
            }
        };
        let show = async {
            loop {
                let only = matched.borrow().clone();
                let snapshot = warehouse.snapshot_of(&site, only).await.map_err(drop)?;
                let json = serde_json::to_string(&snapshot).map_err(drop)?.into();
                sender
                    .send(LiveEvent {
                        name: "snapshot",
                        json,
                    })
                    .await
                    .map_err(drop)?;
                sleep(NARROWED_SNAPSHOT_EVERY).await;
            }
        };
        let _: Result<(Infallible, Infallible), ()> = try_join(rematch, show).await;
    }));
    let next = move |context: &mut std::task::Context| {
        let _running = &work;
        events.poll_recv(context)
    };
    stream::poll_fn(next).boxed()
}

async fn until_refused(access: &Access, headers: &HeaderMap) {
    loop {
        sleep(CREDENTIALS_CHECKED_EVERY).await;
        let check = credentials::permitted(access, headers, Permission::Read);
        if check.await.is_err() {
            return;
        }
    }
}
