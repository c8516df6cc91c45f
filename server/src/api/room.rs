//! Bounds what uploads, downloads, batches and event streams hold at once. A body that does not fit
//! waits its turn, with nothing read.

use std::{sync::Arc, time::Duration};

use model::files::{MAX_BODY_BYTES, MAX_FILE_BYTES};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use crate::web::problem::{Answer, HttpError};

/// Leaves room for small uploads beside the largest.
const UPLOAD_BYTES: u64 = MAX_BODY_BYTES + 32_000_000;
/// However small, an upload takes a thread and what it parses.
const LEAST_BYTES: u64 = 4_000_000;
/// Smaller downloads cost no more than other answers, and never wait.
const LARGE_DOWNLOAD_BYTES: u64 = 8_000_000;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(super) const MAX_BATCH_BYTES: u64 = 70_000_000;
/// Batches up to this size have room of their own, so that a backfill never holds up live readers.
pub(super) const SMALL_BATCH_BYTES: u64 = 256_000;
const SMALL_BATCHES: usize = 256;
/// A reader is better told to come back than left to time out.
const LONGEST_BATCH_WAIT: Duration = Duration::from_secs(10);
/// Leaves half of the usual limit on open files for everything else.
const STREAMS: usize = 500;
/// Each takes a thread for as long as its download lasts.
const ARCHIVES: usize = 4;

#[derive(Clone)]
pub(crate) struct Room {
    uploads: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
    unpacking: Arc<Semaphore>,
    small_batches: Arc<Semaphore>,
    large_batches: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    archives: Arc<Semaphore>,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            uploads: Arc::new(Semaphore::new(UPLOAD_BYTES as usize)),
            downloads: Arc::new(Semaphore::new(MAX_FILE_BYTES as usize)),
            unpacking: Arc::new(Semaphore::new(1)),
            small_batches: Arc::new(Semaphore::new(SMALL_BATCHES)),
            large_batches: Arc::new(Semaphore::new(2 * MAX_BATCH_BYTES as usize)),
            streams: Arc::new(Semaphore::new(STREAMS)),
            archives: Arc::new(Semaphore::new(ARCHIVES)),
        }
    }
}

impl Room {
    /// A body that does not say how long it is might be as long as any.
    pub(super) async fn for_body(
        &self,
        declared_bytes: Option<u64>,
    ) -> Answer<OwnedSemaphorePermit> {
        let bytes = declared_bytes
            .unwrap_or(MAX_BODY_BYTES)
            .clamp(LEAST_BYTES, MAX_BODY_BYTES);
        wait(&self.uploads, bytes as u32).await
    }

    /// A stored file is read whole, because its checksum is verified before any of it is sent.
    pub(super) async fn for_download(&self, bytes: u64) -> Answer<Option<OwnedSemaphorePermit>> {
        if bytes < LARGE_DOWNLOAD_BYTES {
            return Ok(None);
        }
        wait(&self.downloads, bytes.min(MAX_FILE_BYTES) as u32)
            .await
            .map(Some)
    }

    /// An archive's size says nothing of its files', so archives are unpacked one at a time.
    pub(super) async fn for_unpacking(&self) -> Answer<OwnedSemaphorePermit> {
        wait(&self.unpacking, 1).await
    }

    pub(super) fn for_archive(&self) -> Answer<OwnedSemaphorePermit> {
        let place = self.archives.clone().try_acquire_owned();
        place.map_err(|_| {
            HttpError::busy(format!(
                "{ARCHIVES} zips are being sent, which is the limit. Try again shortly."
            ))
        })
    }

    pub(super) async fn for_batch(&self, bytes: u64) -> Answer<OwnedSemaphorePermit> {
        let place = if bytes <= SMALL_BATCH_BYTES {
            self.small_batches.clone().acquire_many_owned(1)
        } else {
            self.large_batches.clone().acquire_many_owned(bytes as u32)
        };
        match timeout(LONGEST_BATCH_WAIT, place).await {
            Ok(Ok(place)) => Ok(place),
            _ => Err(HttpError::busy(
                "The server is busy with other batches, and kept none of this one. Send it again shortly.",
            )),
        }
    }

    pub(super) fn for_stream(&self) -> Answer<OwnedSemaphorePermit> {
        self.streams.clone().try_acquire_owned().map_err(|_| {
            HttpError::busy(format!(
                "{STREAMS} event streams are open, which is the limit. Close a dashboard, or try again shortly."
            ))
        })
    }
}

async fn wait(room: &Arc<Semaphore>, amount: u32) -> Answer<OwnedSemaphorePermit> {
    match timeout(LONGEST_WAIT, room.clone().acquire_many_owned(amount)).await {
        Ok(Ok(place)) => Ok(place),
        _ => Err(HttpError::busy(
            "The server is busy with other large files. Try again shortly.",
        )),
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_second_large_upload_waits_for_the_first_but_a_small_one_does_not() {
        let room = Room::default();
        let first = room.for_body(None).await.unwrap();
        assert!(room.for_body(Some(100_000)).now_or_never().is_some());

        let mut second = Box::pin(room.for_body(Some(MAX_BODY_BYTES / 2)));
        assert!((&mut second).now_or_never().is_none());
        drop(first);
        assert!(second.await.is_ok());
    }

    #[tokio::test]
    async fn large_downloads_take_turns_and_hold_up_nothing_else() {
        let room = Room::default();
        let first = room.for_download(MAX_FILE_BYTES).await.unwrap();
        let mut second = Box::pin(room.for_download(LARGE_DOWNLOAD_BYTES));
        assert!((&mut second).now_or_never().is_none());
        assert!(room.for_download(100_000).now_or_never().is_some());
        assert!(room.for_body(None).now_or_never().is_some());
        drop(first);
        assert!(second.await.is_ok());
    }

    #[tokio::test]
    async fn large_batches_take_turns_and_hold_up_no_small_one() {
        let room = Room::default();
        let first = room.for_batch(MAX_BATCH_BYTES).await.unwrap();
        let _second = room.for_batch(MAX_BATCH_BYTES).await.unwrap();
        let mut third = Box::pin(room.for_batch(SMALL_BATCH_BYTES + 1));
        assert!((&mut third).now_or_never().is_none());
        assert!(room.for_batch(SMALL_BATCH_BYTES).now_or_never().is_some());
        drop(first);
        assert!(third.await.is_ok());
    }
}
