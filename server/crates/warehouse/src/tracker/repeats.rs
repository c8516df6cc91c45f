//! Knows a batch of reads that is sent again because its answer was lost. The engine counts each
//! read once anyway, but would take the batch for a sign of disorder, and settle later.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use track::{Entry, Reads};

/// Far more than can be awaiting answers when a server dies.
const BATCHES_KEPT: usize = 4_096;

#[derive(Default, Serialize, Deserialize)]
pub struct Repeats {
    hashes: VecDeque<[u8; 12]>,
}

impl Repeats {
    /// For a repeat, gives all that it still tells: that its readers are alive.
    pub fn stand_in(&mut self, entry: &Entry) -> Option<Entry> {
        match entry {
            // Reads that no zone could be given to are worth sending again now.
            Entry::Site(_) => self.hashes.clear(),
            Entry::Reads(batch) if !batch.reads.is_empty() => {
                let hash = blake3::hash(&postcard::to_stdvec(batch).ok()?);
                let hash = *hash.as_bytes().first_chunk()?;
                if self.hashes.contains(&hash) {
                    return Some(Entry::Reads(Reads {
                        readers: batch.readers.clone(),
                        reads: Vec::new(),
                    }));
                }
                if self.hashes.len() == BATCHES_KEPT {
                    self.hashes.pop_front();
                }
                self.hashes.push_back(hash);
            }
            _ => {}
        }
        None
    }
}
