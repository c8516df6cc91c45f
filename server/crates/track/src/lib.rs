//! One site's tracking: a log in, stays and alerts out. It does no I/O and reads no clock.
//!
//! The same entries always give the same events, so replay, tests and crash recovery are one path.
//! Reads go `intake` (sorted into epochs) → `epoch` (inference, helped by `convoys` and `packing`) →
//! `presence` and `absence` (moves and stays) → `rules` (alerts). `migration` carries state between sites.

mod absence;
mod adjacency;
mod candidates;
mod clock;
mod convoys;
mod epoch;
mod forgotten;
mod glimpse;
mod handling;
mod inference;
mod intake;
mod layout;
mod learning;
mod log;
mod migration;
mod outages;
mod packing;
mod presence;
mod replay;
mod rules;
mod sensors;
mod silence;
mod tags;
mod view;
mod whereabouts;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::{
    clock::{Clock, EPOCH_MS, Epoch},
    convoys::Convoys,
    glimpse::Outcomes,
    inference::{radio::Radio, scans::Scans},
    intake::OpenRead,
    layout::Layout,
    migration::Migration,
    packing::Packing,
    presence::Floor,
    rules::Rules,
    sensors::Sensors,
    tags::Tags,
};
pub use self::{
    log::{
        Alert, AlertId, Choices, Entry, Event, Handling, Limits, Listed, Measurement, Millis, Read,
        Reads, Stay, Step, Subject,
    },
    migration::{Links, MAX_MESSAGE_BYTES, Message, MessageError, Policy, ROAD_MS, Traffic},
    replay::{Network, Output, Replay, Totals},
    tags::MAX_TAGS,
    view::{AntennaState, ReaderState, RuleProgress, TagDetail, TagState, ZoneState},
};

/// The first byte of a checkpoint.
const CHECKPOINT_VERSION: u8 = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Engine {
    clock: Clock,
    layout: Layout,
    radio: Radio,
    scans: Scans,
    tags: Tags,
    floor: Floor,
    outcomes: Outcomes,
    packing: Packing,
    convoys: Convoys,
    sensors: Sensors,
    rules: Rules,
    migration: Migration,
    /// The reads of the epochs that are still waited for. All come after `closed`.
    open: BTreeMap<Epoch, Vec<OpenRead>>,
    closed: Epoch,
    #[serde(skip)]
    events: Vec<Event>,
}

#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    #[error("The checkpoint was written by another release of Tallyard.")]
    Version,
    #[error("The checkpoint is malformed: {0}")]
    Malformed(#[from] postcard::Error),
}

impl Engine {
    /// Takes the log's next entry, which reached the server at `arrived`.
    pub fn apply(&mut self, arrived: Millis, entry: &Entry) -> Vec<Event> {
        match entry {
            Entry::Site(site) => {
                self.layout.set(site);
                self.radio.fit(&self.layout);
                self.scans.fit(&self.layout);
                self.floor.fit(&self.layout);
            }
            Entry::Items(listed) => self.list(listed),
            Entry::Rule(rule) => self.put_rule(rule, arrived),
            Entry::RemoveRule(id) => self.remove_rule(id, arrived),
            Entry::Reads(reads) => self.take_reads(reads, arrived),
            Entry::Measurements(measurements) => self.take_measurements(measurements, arrived),
            Entry::Tick => self.clock.tick(arrived),
            Entry::Links(links) => self.link(links),
            Entry::Message(message) => self.take_message(message),
            Entry::TagMemory(epc, bytes) => self.take_memory(epc, bytes),
            Entry::Choices(choices) => self.choose(choices),
        }
        match self.clock.closable() {
            Some(closable) => self.close_through(closable),
            None => self.answer_asks(),
        }
        self.watch_silence(arrived);
        std::mem::take(&mut self.events)
    }

    /// Whether a tick at this time of the server's has anything to do. Ask about once a second, and
    /// log one only then, so that a quiet site writes little.
    pub fn wants_tick(&self, arrived: Millis) -> bool {
        let now = self.clock.at(arrived);
        let waiting = !self.open.is_empty()
            || self.rules.is_due(now)
            || self.floor.is_overdue(now)
            || self.sensors.is_due(now)
            || self.migration.is_due(now);
        (waiting && self.clock.now().is_some_and(|was| was < now))
            || !self.silence_changes(now).is_empty()
    }

    /// The whole state. An engine restored from it goes on exactly as this one would.
    pub fn write_checkpoint(&self, to: impl std::io::Write) -> Result<(), CheckpointError> {
        postcard::to_io(&(CHECKPOINT_VERSION, self), to)?;
        Ok(())
    }

    pub fn restore(checkpoint: &[u8]) -> Result<Self, CheckpointError> {
        let [CHECKPOINT_VERSION, state @ ..] = checkpoint else {
            return Err(CheckpointError::Version);
        };
        let mut engine: Self = postcard::from_bytes(state)?;
        engine.tags.reindex();
        Ok(engine)
    }

    fn close_through(&mut self, last: Epoch) {
        while let Some(entry) = self.open.first_entry().filter(|entry| *entry.key() <= last) {
            let (epoch, reads) = entry.remove_entry();
            self.pass_time(epoch - 1);
            self.close_epoch(epoch, reads);
        }
        self.pass_time(last);
        self.answer_asks();
    }

    /// Does whatever falls due by the end of an epoch, in the order of its time.
    fn pass_time(&mut self, through: Epoch) {
        self.closed = self.closed.max(through);
        let now = self.settled_until();
        while let Some(value) = self.sensors.pop_due(now) {
            self.fire_timers(value.time);
            self.apply_value(value);
        }
        self.check_presence();
        self.fire_timers(now);
        self.recall_memories();
        self.ask_suppliers();
    }

    /// The time up to which stays and alerts are final.
    fn settled_until(&self) -> Millis {
        (self.closed + 1) * EPOCH_MS
    }
}
