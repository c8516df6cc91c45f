//! Writes tags' user memory at the exits, and now and then fails to.

use model::tag_memory::{TagWrite, TagsToWrite, UserMemory, WriteStatus};

use super::{Warehouse, floor::EXITS};

const USER_MEMORY_BITS: usize = 512;

/// The shares of writes that do not reach their tag, and that leave a wrong bit in it.
const MISSED: f32 = 0.1;
const DAMAGED: f32 = 0.05;

impl Warehouse {
    /// The tags that stand at an exit, bound for a customer, and have yet to be written there.
    pub fn tags_to_write(&self) -> TagsToWrite {
        let units = self.halls.iter().flat_map(|(hall, _)| hall.units.values());
        let leaving =
            units.filter(|unit| EXITS.contains(&unit.area) && !self.plan.ships_to.is_empty());
        let labels = leaving.flat_map(|unit| unit.items.iter().chain([&unit.label]));
        let unwritten = labels.filter(|label| !label.is_written);
        TagsToWrite {
            epcs: unwritten.map(|label| label.epc.clone()).collect(),
            user_memory_bits: USER_MEMORY_BITS,
        }
    }

    /// Takes Tallyard's answer about [`Warehouse::tags_to_write`]. A write is tried once, and one
    /// that misses leaves what an earlier site wrote.
    pub fn write_tags(&mut self, writes: &[TagWrite]) {
        let halls = self.halls.iter_mut();
        let units = halls.flat_map(|(hall, _)| hall.units.values_mut());
        let leaving = units.filter(|unit| EXITS.contains(&unit.area));
        for label in leaving.flat_map(|unit| unit.items.iter_mut().chain([&mut unit.label])) {
            let write = writes.iter().find(|write| write.epc == label.epc);
            let Some(WriteStatus::Ready { user_memory }) = write.map(|write| &write.status) else {
                continue;
            };
            label.is_written = true;
            let (luck, mut bytes) = (self.write_rng.f32(), user_memory.0.clone());
            if luck < MISSED {
                continue;
            }
            if luck < MISSED + DAMAGED
                && let Some(byte) = self.write_rng.choice(&mut bytes)
            {
                *byte ^= 1 << self.write_rng.u8(..8);
            }
            bytes.resize(USER_MEMORY_BITS / 8, 0);
            label.memory = Some(UserMemory(bytes));
        }
    }
}
