//! What a reader at an exit writes to the tags that leave.

use model::{
    epc::Epc,
    tag_memory::{MAX_BITS, TagWrite, TagWrites, TagsToWrite, UserMemory, WriteStatus},
};
use track::Engine;

use crate::{Error, Warehouse};

/// The site's reads wait while they are looked up.
const MAX_TAGS: usize = 5_000;

impl Warehouse {
    /// Changes nothing: the site keeps its own copy, whether or not a tag is written.
    pub async fn tag_memory(&self, site: &str, tags: TagsToWrite) -> Result<TagWrites, Error> {
        let tracker = self.shared.settings().tracker(site)?;
        let (epcs, bits) = (tags.epcs, tags.user_memory_bits);
        if epcs.len() > MAX_TAGS {
            return Err(Error::TooLarge(format!(
                "There are {} EPCs, and the limit is {MAX_TAGS}. Ask in parts.",
                epcs.len()
            )));
        }
        if bits > MAX_BITS {
            return Err(Error::Invalid(format!(
                "user_memory_bits is {bits}, and the limit is {MAX_BITS}."
            )));
        }
        let shared = self.shared.clone();
        let look_up = move || {
            let state = shared.storage.wait(tracker.lock())?;
            let write = |epc| TagWrite {
                status: status(&state.engine, &epc, bits),
                epc,
            };
            let tags = epcs.into_iter().map(write).collect();
            Ok(TagWrites { tags })
        };
        self.shared.look_ups.run(look_up).await
    }
}

fn status(engine: &Engine, epc: &Epc, bits: usize) -> WriteStatus {
    match engine.has_reached_exit(epc) {
        None => WriteStatus::Unknown,
        Some(false) => WriteStatus::NotAtExit,
        Some(true) => match engine.tag_memory(epc, usize::MAX) {
            Some(bytes) if bytes.len() * 8 <= bits => WriteStatus::Ready {
                user_memory: UserMemory(bytes),
            },
            bytes => WriteStatus::DoesNotFit {
                needs_bits: bytes.map(|bytes| bytes.len() * 8),
            },
        },
    }
}
