//! The warehouses' tables and the network's, for a query on any node.

use std::{future::ready, io, time::Duration};

use arrow::array::RecordBatch;
use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, Request, State},
    middleware::{Next, from_fn},
    response::{IntoResponse, Response},
    routing::post,
};
use bytes::{Bytes, BytesMut};
use futures::{
    Stream, StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use http::StatusCode;
use query::{Nodes, Warehouses};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep},
};
use tokio_util::{
    codec::{Encoder, FramedRead, LengthDelimitedCodec},
    io::StreamReader,
};
use warehouse::{Answerer, Error, Part, PartWriter, Question, Scan, Survey, Table, Warehouse};

use crate::{
    cluster::{
        Tracking,
        forward::while_held,
        tracking::{LONGEST_WAIT, Place, RETRY_AFTER},
    },
    web::Services,
};

const SCAN: &str = "/cluster/scan";
const SURVEY: &str = "/cluster/survey";
const RELEASE_HEADER: &str = "tallyard-release";
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Above the limit on a query's rows from the network.
const MAX_FRAME_BYTES: usize = 128 << 20;

/// Room for the ids of the types that a scan is narrowed to.
const MAX_SCAN_BYTES: usize = 16 << 20;

/// An answer is a row of these, each after its length. `None` ends it, so one that is cut short is
/// known for that.
type Frame<T> = Result<Option<T>, Error>;

enum Reached<T> {
    Here(Warehouse),
    There(BoxStream<'static, Result<T, Error>>),
}

pub(super) fn router() -> Router<Services> {
    Router::new()
        .route(
            SCAN,
            post(scan).layer(DefaultBodyLimit::max(MAX_SCAN_BYTES)),
        )
        .route(SURVEY, post(survey))
        .route_layer(from_fn(require_same_release))
}

/// Columns are asked for by their places, and frames are read by position.
async fn require_same_release(request: Request, next: Next) -> Response {
    match request.headers().get(RELEASE_HEADER) {
        Some(release) if release == RELEASE => next.run(request).await,
        _ => StatusCode::CONFLICT.into_response(),
    }
}

async fn scan(
    State(services): State<Services>,
    Json((table, scan)): Json<(Table, Scan)>,
) -> Response {
    let pack = |batch: RecordBatch| {
        let mut writer = PartWriter::new(&batch.schema())?;
        writer.write(&batch)?;
        writer.finish()
    };
    answer(&services, |warehouse| {
        let batches = warehouse.scan(table, scan);
        batches.and_then(move |batch| async move { spawn_blocking(move || pack(batch)).await? })
    })
}

type Asked = (Question, Option<String>, Duration);

async fn survey(State(services): State<Services>, Json(asked): Json<Asked>) -> Response {
    let ((question, site, within), engine) = (asked, services.engine.clone());
    answer(&services, |warehouse| {
        stream::once(async move {
            warehouse
                .survey(&question, site.as_deref(), within, &engine)
                .await
        })
    })
}

fn answer<T: Serialize + Send + 'static, Items>(
    services: &Services,
    items: impl FnOnce(Warehouse) -> Items,
) -> Response
where
    Items: Stream<Item = Result<T, Error>> + Send + 'static,
{
    let Some(warehouse) = services.tracking.here() else {
        return StatusCode::MISDIRECTED_REQUEST.into_response();
    };
    let frames = items(warehouse)
        .map_ok(Some)
        .chain(stream::iter([Ok(None)]));
    let encode = |frame: Frame<T>| {
        let (bytes, mut framed) = (postcard::to_stdvec(&frame), BytesMut::new());
        framing().encode(Bytes::from(bytes.map_err(io::Error::other)?), &mut framed)?;
        io::Result::Ok(framed)
    };
    Body::from_stream(frames.map(encode)).into_response()
}

fn framing() -> LengthDelimitedCodec {
    let mut framing = LengthDelimitedCodec::new();
    framing.set_max_frame_length(MAX_FRAME_BYTES);
    framing
}

impl Tracking {
    /// It waits through a takeover.
    async fn reach<T: DeserializeOwned + Send + 'static>(
        &self,
        path: &str,
        asked: &impl Serialize,
    ) -> Result<Reached<T>, Error> {
        let until = Instant::now() + LONGEST_WAIT;
        loop {
            let holder = match self.locate(until).await? {
                Place::Here(warehouse) => return Ok(Reached::Here(warehouse)),
                Place::There(holder) => holder,
            };
            let request = self.http.post(format!("http://{}{path}", holder.address));
            let request = request.headers(self.cluster.credentials()).json(asked);
            let sent = tokio::select! {
                sent = request.header(RELEASE_HEADER, RELEASE).send() => sent.ok(),
                () = holder.until_gone() => None,
            };
            if sent
                .as_ref()
                .is_some_and(|it| it.status() == StatusCode::CONFLICT)
            {
                return Err(Error::Unavailable(
                    "The node that runs the warehouses is of another release. Their tables can be queried here once both are upgraded.".into(),
                ));
            }
            let lost = holder.lost();
            if let Some(response) = sent.filter(|it| it.status().is_success()) {
                let frames =
                    FramedRead::new(StreamReader::new(while_held(response, &holder)), framing());
                let frames =
                    frames.map(|bytes| postcard::from_bytes::<Frame<T>>(&bytes.ok()?).ok());
                let frames = frames.chain(stream::iter([None]));
                let frames = frames.map(move |frame| frame.unwrap_or_else(|| Err(lost.clone())));
                let items = frames.take_while(|frame| ready(!matches!(frame, Ok(None))));
                return Ok(Reached::There(
                    items.try_filter_map(|it| ready(Ok(it))).boxed(),
                ));
            } else if Instant::now() > until {
                return Err(lost);
            }
            sleep(RETRY_AFTER).await;
        }
    }
}

impl Warehouses for Tracking {
    fn scan(&self, table: Table, scan: Scan) -> BoxStream<'static, Result<RecordBatch, Error>> {
        let tracking = self.clone();
        let batches = async move {
            let unpack = |part: Part| {
                let batches = part.open().map(|(_, batches)| batches.into_iter().map(Ok));
                ready(batches.map(stream::iter))
            };
            let reached = tracking.reach(SCAN, &(table, &scan)).await?;
            Ok(match reached {
                Reached::Here(warehouse) => warehouse.scan(table, scan),
                Reached::There(parts) => parts.and_then(unpack).try_flatten().boxed(),
            })
        };
        batches.try_flatten_stream().boxed()
    }

    fn survey<'a>(
        &'a self,
        question: &'a Question,
        site: Option<&'a str>,
        within: Duration,
        answerer: &'a dyn Answerer,
    ) -> BoxFuture<'a, Result<Survey, Error>> {
        Box::pin(async move {
            match self.reach(SURVEY, &(question, site, within)).await? {
                Reached::Here(warehouse) => {
                    warehouse.survey(question, site, within, answerer).await
                }
                Reached::There(mut surveys) => (surveys.try_next().await?)
                    .ok_or_else(|| Error::Internal("a node's answer is empty.".into())),
            }
        })
    }
}
