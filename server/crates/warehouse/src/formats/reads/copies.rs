//! Gathers the copies of their state that tags bring in their user memory.

use std::collections::BTreeSet;

use family::text::quoted;
use model::{epc::Epc, tag_memory::UserMemory};
use track::{Engine, Entry};

use crate::formats::tally::Tally;

#[derive(Default)]
pub struct Copies {
    /// A reader reports the same bytes with each read of a tag.
    intact: BTreeSet<(Epc, Vec<u8>)>,
    left_out: u64,
    first_fault: Option<String>,
}

impl Copies {
    /// It cannot fail, since a read counts whatever its tag's memory holds.
    pub fn add(&mut self, epc: &Epc, text: &str) {
        match text.parse() {
            // As a tag is before it is first written.
            Ok(UserMemory(bytes)) if bytes.iter().all(|&byte| byte == 0) => {}
            Ok(UserMemory(bytes)) => match Engine::copy_in(epc, &bytes) {
                Some(copy) => drop(self.intact.insert((epc.clone(), copy.to_vec()))),
                None => self.leave_out(epc, text, "is damaged, cut short or not Tallyard's"),
            },
            Err(error) => self.leave_out(epc, text, error),
        }
    }

    fn leave_out(&mut self, epc: &Epc, text: &str, cause: impl std::fmt::Display) {
        self.left_out += 1;
        self.first_fault
            .get_or_insert_with(|| format!("{} of {epc} {cause}", quoted(text)));
    }

    pub fn finish(self, tally: &mut Tally) -> Vec<Entry> {
        if let Some(fault) = self.first_fault {
            tally.warn(format!(
                "The user memory {fault}. Reads that were kept without their user memory: {}.",
                self.left_out
            ));
        }
        let entry = |(epc, bytes)| Entry::TagMemory(epc, bytes);
        self.intact.into_iter().map(entry).collect()
    }
}
