//! A bounded trace of the tags that the engine has forgotten. Newer ones push older ones out.

use std::collections::BTreeMap;

use model::epc::Epc;
use serde::{Deserialize, Serialize};

use crate::Millis;

const SLOTS: u32 = 1 << 18;

#[derive(Default, Serialize, Deserialize)]
pub struct Forgotten {
    /// By slot, a fingerprint of the last tag to fall in it.
    marks: BTreeMap<u32, u32>,
    /// The newest read of any of them.
    last_seen: Millis,
}

impl Forgotten {
    pub fn add(&mut self, epc: &Epc, last_seen: Millis) {
        self.marks.extend([mark(epc)]);
        self.last_seen = self.last_seen.max(last_seen);
    }

    pub fn may_have_seen(&self, epc: &Epc, time: Millis) -> bool {
        time <= self.last_seen && {
            let (slot, fingerprint) = mark(epc);
            self.marks.get(&slot) == Some(&fingerprint)
        }
    }
}

fn mark(epc: &Epc) -> (u32, u32) {
    let hash = blake3::hash(epc.bytes());
    let word = |start: usize| {
        u32::from_le_bytes(std::array::from_fn(|place| hash.as_bytes()[start + place]))
    };
    (word(0) % SLOTS, word(4))
}
