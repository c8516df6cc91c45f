//! How often each thing happened, so that a run can show that it tested something.

use std::{collections::BTreeMap, fmt};

macro_rules! events {
    ($($event:ident: $words:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Event { $($event,)* }

        const WORDS: &[(Event, &str)] = &[$((Event::$event, $words),)*];
    };
}

events! {
    Answered: "changes answered",
    Refused: "requests refused",
    Read: "reads checked during faults",
    Error: "calls that failed",
    Torn: "torn writes",
    Delay: "long delays",
    Rot: "copies rotted",
    Unmounted: "disks unmounted",
    ReadOnly: "disks made read-only",
    Full: "disks made full",
    Hung: "disks hung",
    Dead: "disks dead for good",
    Kill: "crashes of the process",
    PowerCut: "power cuts",
    LostName: "unsynced names lost or brought back",
    LostBytes: "unsynced files torn",
    Repair: "rotted copies repaired",
    Move: "objects moved to another group",
    Bundle: "bundles made",
    Deletion: "copies deleted",
    AddedMember: "members added",
    AddedGroup: "groups added",
    RemovedMember: "members removed or replaced",
    RemovedGroup: "groups removed",
    Revision: "revisions checked at the end",
    Recovered: "revisions checked after recovery",
}

#[derive(Default)]
pub struct Tally(BTreeMap<Event, u64>);

impl Tally {
    pub fn count(&mut self, event: Event) {
        self.add(event, 1);
    }

    pub fn add(&mut self, event: Event, times: u64) {
        *self.0.entry(event).or_default() += times;
    }

    pub fn absorb(&mut self, other: Self) {
        for (event, times) in other.0 {
            self.add(event, times);
        }
    }

    pub fn never_happened(&self) -> Vec<&'static str> {
        let absent = WORDS.iter().filter(|(event, _)| self.times(*event) == 0);
        absent.map(|(_, words)| *words).collect()
    }

    fn times(&self, event: Event) -> u64 {
        self.0.get(&event).copied().unwrap_or(0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = WORDS.iter();
        lines.try_for_each(|(event, words)| writeln!(f, "{:>9} {words}", self.times(*event)))
    }
}
