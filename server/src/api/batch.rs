//! The body of a post of reads, sensor values or items, or of a sheet.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use bytes::Bytes;
use tokio::sync::OwnedSemaphorePermit;

use super::room::{MAX_BATCH_BYTES, SMALL_BATCH_BYTES};
use crate::web::{
    Services,
    body::{self, Reading},
    problem::{Answer, HttpError},
};

/// Its `Content-Type` is ignored: readers send none or a wrong one, and the body tells its format.
pub(super) struct Batch(Arc<Held>);

struct Held {
    bytes: Vec<u8>,
    _place: OwnedSemaphorePermit,
}

impl Batch {
    /// Parsing may outlast a dropped request, and storing outlasts parsing. So the batch keeps its
    /// place in the room until both it and these bytes are dropped.
    pub(super) fn bytes(&self) -> Bytes {
        Bytes::from_owner(Self(self.0.clone()))
    }
}

impl AsRef<[u8]> for Batch {
    fn as_ref(&self) -> &[u8] {
        &self.0.bytes
    }
}

impl FromRequest<Services> for Batch {
    type Rejection = HttpError;

    /// Many readers do not say how long a body is. It counts as small until it proves not to be.
    async fn from_request(request: Request, Services { room, .. }: &Services) -> Answer<Self> {
        let declared = body::declared_bytes(&request, MAX_BATCH_BYTES)?;
        let expected = declared.unwrap_or(SMALL_BATCH_BYTES);
        let mut place = room.for_batch(expected).await?;
        let mut reading = Reading::new(request, declared);
        if !reading.ends_within(expected).await? {
            place = room.for_batch(MAX_BATCH_BYTES).await?;
            if !reading.ends_within(MAX_BATCH_BYTES).await? {
                return Err(body::too_large(MAX_BATCH_BYTES));
            }
        }
        Ok(Self(Arc::new(Held {
            bytes: reading.bytes,
            _place: place,
        })))
    }
}
