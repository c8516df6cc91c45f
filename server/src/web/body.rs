//! Request bodies, each with a limit on its size and on how long it may stall.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    body::{Body, BodyDataStream, HttpBody},
    extract::Request,
};
use bytes::Bytes;
use bytesize::ByteSize;
use futures::{Stream, StreamExt};
use http::{StatusCode, header};
use tokio::{runtime::Handle, time::timeout};

use super::problem::{Answer, HttpError};

pub(super) const LONGEST_STALL: Duration = Duration::from_secs(60);
const LINGER: Duration = Duration::from_secs(10);

/// The size that a request says its body has, unless that is over `limit_bytes`.
pub(crate) fn declared_bytes(request: &Request, limit_bytes: u64) -> Answer<Option<u64>> {
    let header = request.headers().get(header::CONTENT_LENGTH);
    match header.and_then(|value| value.to_str().ok()?.parse().ok()) {
        Some(bytes) if bytes > limit_bytes => Err(too_large(limit_bytes)),
        declared => Ok(declared),
    }
}

pub(crate) async fn read(request: Request, limit_bytes: u64) -> Answer<Bytes> {
    let declared = declared_bytes(&request, limit_bytes)?;
    let mut reading = Reading::new(request, declared);
    if !reading.ends_within(limit_bytes).await? {
        return Err(too_large(limit_bytes));
    }
    Ok(reading.bytes.into())
}

/// A body, as far as it has come.
pub(crate) struct Reading {
    pub(crate) bytes: Vec<u8>,
    rest: BodyDataStream,
}

impl Reading {
    pub(crate) fn new(request: Request, declared_bytes: Option<u64>) -> Self {
        Self {
            bytes: Vec::with_capacity(declared_bytes.unwrap_or(0) as usize),
            rest: request.into_body().into_data_stream(),
        }
    }

    /// Reads to the end, or until there is more than `limit_bytes`.
    pub(crate) async fn ends_within(&mut self, limit_bytes: u64) -> Answer<bool> {
        while self.bytes.len() as u64 <= limit_bytes {
            let Some(chunk) = unless_stalled(self.rest.next()).await? else {
                return Ok(true);
            };
            let chunk =
                chunk.map_err(|_| HttpError::bad_request("The request's body was cut short."))?;
            self.bytes.extend_from_slice(&chunk);
        }
        Ok(false)
    }
}

/// Waits for the next piece of a body.
pub(crate) async fn unless_stalled<T>(piece: impl Future<Output = T>) -> Answer<T> {
    timeout(LONGEST_STALL, piece).await.map_err(|_| {
        let seconds = LONGEST_STALL.as_secs();
        let detail =
            format!("Nothing more of the request came for {seconds} seconds. Send it again.");
        HttpError::new(StatusCode::REQUEST_TIMEOUT, detail)
    })
}

pub(crate) fn too_large(limit_bytes: u64) -> HttpError {
    let detail = format!(
        "The request is over this route's limit of {}. Send less at a time.",
        ByteSize(limit_bytes).display().si()
    );
    HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
}

/// Lets a refusal reach a client that reads nothing until it has sent everything. Closing on it
/// would show as a broken connection, so what is left of the body is discarded for a while.
pub(crate) fn linger(request: Request) -> Request {
    // A client that asks before it sends has sent nothing.
    if request.body().is_end_stream() || request.headers().contains_key(header::EXPECT) {
        return request;
    }
    request.map(|body| Body::from_stream(Lingering(Some(body.into_data_stream()))))
}

/// Holds the body until it ends.
struct Lingering(Option<BodyDataStream>);

impl Stream for Lingering {
    type Item = Result<Bytes, axum::Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(chunks) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let chunk = ready!(chunks.poll_next_unpin(cx));
        if !matches!(chunk, Some(Ok(_))) {
            self.0 = None;
        }
        Poll::Ready(chunk)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if let (Some(mut rest), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn(timeout(LINGER, async move {
                while let Some(Ok(_)) = rest.next().await {}
            }));
        }
    }
}
