//! Bounds the memory that uploads and downloads hold at once. One that does not fit waits its turn,
//! with nothing read.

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

#[derive(Clone)]
pub(crate) struct Room {
    uploads: Arc<Semaphore>,
    downloads: Arc<Semaphore>,
    unpacking: Arc<Semaphore>,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            uploads: Arc::new(Semaphore::new(UPLOAD_BYTES as usize)),
            downloads: Arc::new(Semaphore::new(MAX_FILE_BYTES as usize)),
            unpacking: Arc::new(Semaphore::new(1)),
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
}
