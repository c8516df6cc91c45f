//! Passes a request about the warehouses to the node that runs them, which checks and audits it.

use std::{future::ready, io, net::SocketAddr, sync::Arc};

use axum::{
    body::Body,
    extract::{ConnectInfo, Request, State},
    middleware::Next,
    response::Response,
};
use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderName, HeaderValue, header, request::Parts};
use parking_lot::Mutex;
use query::Nodes;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{
    Cluster,
    tracking::{Holder, LONGEST_WAIT, Place, RETRY_AFTER},
};
use crate::web::{
    Services,
    problem::{Answer, HttpError},
    request_log::Routine,
};

/// The first parts of the paths whose handlers need the `Warehouse`.
const AREAS: [&str; 10] = [
    "alerts",
    "epcis",
    "invitations",
    "items",
    "links",
    "network",
    "peer-calls",
    "peers",
    "rules",
    "sites",
];

/// Once for each node that has passed the request on: the address that it came from.
pub(super) const FROM_HEADER: &str = "tallyard-from";

/// During a handover, two nodes can each take the other for the holder.
const MAX_HOPS: usize = 3;

/// These are about one connection, or have been dealt with on this node.
const NOT_PASSED: [HeaderName; 9] = [
    header::ACCEPT_ENCODING,
    header::CONNECTION,
    header::EXPECT,
    header::HOST,
    header::ORIGIN,
    header::TE,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
    HeaderName::from_static("keep-alive"),
];

/// A handler that it lets through has the `Warehouse` as an extension.
pub(crate) async fn to_holder(
    State(services): State<Services>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    let area = request.uri().path().split('/').nth(3);
    if !area.is_some_and(|area| AREAS.contains(&area)) {
        return Ok(next.run(request).await);
    }
    let (cluster, until) = (&services.cluster, Instant::now() + LONGEST_WAIT);
    let (mut head, body) = request.into_parts();
    let hops = take_hops(cluster, &mut head);
    let body = Unsent(Arc::new(Some(body).into()));
    loop {
        let holder = match services.tracking.locate(until).await? {
            Place::Here(warehouse) => {
                head.extensions.insert(warehouse);
                let request = Request::from_parts(head, body.take().unwrap_or_default());
                return Ok(next.run(request).await);
            }
            Place::There(holder) => holder,
        };
        if hops < MAX_HOPS {
            let sent = tokio::select! {
                sent = send(cluster, &holder, &head, &body) => sent.ok(),
                () = holder.until_gone() => None,
            };
            if let Some(response) = sent {
                return relay(response, &holder, services.stopping.clone());
            }
        }
        if Instant::now() > until || body.is_spent() {
            return Err(holder.lost().into());
        }
        sleep(RETRY_AFTER).await;
    }
}

/// Makes the first sender the request's peer.
fn take_hops(cluster: &Cluster, head: &mut Parts) -> usize {
    if !cluster.admits(&head.headers) {
        head.headers.remove(FROM_HEADER);
    }
    let first = head.headers.get(FROM_HEADER);
    if let Some(peer) = first.and_then(|it| it.to_str().ok()?.parse::<SocketAddr>().ok()) {
        head.extensions.insert(ConnectInfo(peer));
    }
    head.headers.get_all(FROM_HEADER).iter().count()
}

/// A body that is taken only once a connection asks for it. Until then, the request can go elsewhere.
#[derive(Clone)]
struct Unsent(Arc<Mutex<Option<Body>>>);

impl Unsent {
    fn take(&self) -> Option<Body> {
        self.0.lock().take()
    }

    fn is_spent(&self) -> bool {
        self.0.lock().is_none()
    }
}

async fn send(
    cluster: &Cluster,
    holder: &Holder,
    head: &Parts,
    body: &Unsent,
) -> reqwest::Result<reqwest::Response> {
    let mut headers = passed(&head.headers);
    headers.extend(cluster.credentials());
    let peer = head.extensions.get::<ConnectInfo<SocketAddr>>();
    let peer = peer.and_then(|peer| peer.to_string().parse().ok());
    headers.append(FROM_HEADER, peer.unwrap_or(HeaderValue::from_static("")));
    let path = head.uri.path_and_query().map_or("/", |it| it.as_str());
    let url = format!("http://{}{path}", holder.address);
    let mut request = cluster.0.http.request(head.method.clone(), url);
    if head.method.is_safe() {
        headers.remove(header::CONTENT_LENGTH);
    } else {
        let body = body.clone();
        let chunks = stream::once(async move {
            let body = body
                .take()
                .ok_or_else(|| axum::Error::new("it has been sent"));
            body.map(Body::into_data_stream)
        });
        request = request.body(reqwest::Body::wrap_stream(chunks.try_flatten()));
    }
    request.headers(headers).send().await
}

fn relay(
    theirs: reqwest::Response,
    holder: &Holder,
    stopping: CancellationToken,
) -> Answer<Response> {
    let (status, headers) = (theirs.status(), passed(theirs.headers()));
    let kind = headers.get(header::CONTENT_TYPE);
    let chunks = while_held(theirs, holder);
    let body = match kind.is_some_and(|kind| kind == "text/event-stream") {
        // Its client connects again, however it ends.
        true => {
            let events = chunks.take_while(|chunk| ready(chunk.is_ok()));
            Body::from_stream(events.take_until(stopping.cancelled_owned()))
        }
        false => Body::from_stream(chunks),
    };
    // The holder has logged it.
    let response = Response::builder().status(status).extension(Routine);
    let mut response = response.body(body).map_err(|it| HttpError::internal(&it))?;
    *response.headers_mut() = headers;
    Ok(response)
}

/// The body of an answer, which fails if its node loses the duty and then stalls.
pub(super) fn while_held(
    response: reqwest::Response,
    holder: &Holder,
) -> impl Stream<Item = io::Result<Bytes>> + use<> {
    let start = (response, Box::pin(holder.until_gone()));
    stream::try_unfold(start, async |(mut response, mut gone)| {
        let chunk = tokio::select! {
            biased;
            chunk = response.chunk() => chunk.map_err(io::Error::other)?,
            () = &mut gone => return Err(io::Error::other("the node has gone")),
        };
        Ok(chunk.map(|chunk| (chunk, (response, gone))))
    })
}

fn passed(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    for name in NOT_PASSED {
        headers.remove(name);
    }
    headers
}
