//! Runs one site's recorded reads through the engine, and stops to note what it believes.

mod network;

pub use self::network::{Network, Totals};
use crate::{
    Engine, Entry, Event, Millis, Read, Reads, TagState,
    clock::{Clock, Epoch, epoch_of},
};

/// Beliefs are noted at each multiple of this since 1970.
const BELIEF_EVERY_MS: Millis = 300_000;

/// Across a longer gap in the reads, only this many of those times are noted.
const MAX_BELIEFS_A_GAP: i64 = 300;

const BATCH_READS: usize = 1024;

/// A recording has no times of arrival. A read this far past most of its batch is a wrong clock's.
const MAX_LEAD_MS: Millis = 180 * 86_400_000;

#[derive(Debug)]
pub enum Output {
    Event(Event),
    /// A tag that is believed to be there, in its likeliest zone, from the reads before this time only.
    Belief(Millis, TagState),
}

#[derive(Default)]
pub struct Replay {
    engine: Engine,
    batch: Reads,
    next_belief: Option<Millis>,
}

impl Replay {
    /// The site, items, rules and measurements, all of which come before the first read.
    pub fn set_up(&mut self, entry: &Entry) {
        let newest = match entry {
            Entry::Measurements(measurements) => measurements
                .iter()
                .map(|measurement| measurement.time)
                .max(),
            _ => None,
        };
        self.engine.apply(newest.unwrap_or(0), entry);
    }

    /// Takes the file's next reads. How the file is cut into these makes no difference.
    pub fn read(&mut self, piece: Reads, out: &mut impl FnMut(Output)) {
        let mut places = vec![None; piece.readers.len()];
        for read in piece.reads {
            let (own, readers) = (usize::from(read.reader), &mut self.batch.readers);
            let reader = *places[own].get_or_insert_with(|| {
                let name = &piece.readers[own];
                let known = readers.iter().position(|known| known == name);
                known.unwrap_or_else(|| {
                    readers.push(name.clone());
                    readers.len() - 1
                }) as u16
            });
            self.batch.reads.push(Read { reader, ..read });
            if self.batch.reads.len() == BATCH_READS {
                self.flush(out);
                places.fill(None);
            }
        }
    }

    /// Notes the beliefs that are due up to `end`, the time of the recording's last read at any site.
    pub fn finish(&mut self, end: Millis, out: &mut impl FnMut(Output)) {
        self.flush(out);
        if let Some(now) = self.engine.clock.now() {
            let end = end.clamp(now, now + MAX_LEAD_MS);
            self.note_beliefs(end, out);
            self.advance(end, Some(epoch_of(end)), out);
        }
    }

    fn flush(&mut self, out: &mut impl FnMut(Output)) {
        let batch = std::mem::take(&mut self.batch);
        if let Some(typical) = median(&batch.reads) {
            self.take(batch, typical, out);
        }
    }

    /// `typical` is the time of most reads around these.
    fn take(&mut self, batch: Reads, typical: Millis, out: &mut impl FnMut(Output)) {
        let Reads { readers, mut reads } = batch;
        let arrived = typical.saturating_add(MAX_LEAD_MS);
        while !reads.is_empty() {
            let credible = |read: &&Read| Clock::is_credible(read.time, arrived);
            if let Some(first) = reads.first().filter(credible) {
                self.note_beliefs(first.time, out);
            }
            let is_past = |read: &Read| {
                credible(&read) && self.next_belief.is_none_or(|next| read.time >= next)
            };
            let rest = reads.split_off(reads.iter().position(is_past).unwrap_or(reads.len()));
            let entry = Entry::Reads(batch_of(std::mem::replace(&mut reads, rest), &readers));
            self.apply(arrived, &entry, out);
        }
    }

    fn apply(&mut self, arrived: Millis, entry: &Entry, out: &mut impl FnMut(Output)) {
        self.engine.clock.hold(arrived);
        let events = self.engine.apply(arrived, entry);
        events.into_iter().map(Output::Event).for_each(out);
    }

    /// At each due time up to `until`.
    fn note_beliefs(&mut self, until: Millis, out: &mut impl FnMut(Output)) {
        let after = (until.div_euclid(BELIEF_EVERY_MS) + 1) * BELIEF_EVERY_MS;
        let first = self.next_belief.unwrap_or(after);
        for time in (first..after)
            .step_by(BELIEF_EVERY_MS as usize)
            .take(MAX_BELIEFS_A_GAP as usize)
        {
            // Reads that are only out of order may still come, so their epochs stay open.
            self.advance(time, None, out);
            let ids = self.engine.tags.ids();
            let present = ids.filter_map(|id| self.engine.presumed_state(id));
            present.for_each(|tag| out(Output::Belief(time, tag)));
        }
        self.next_belief = Some(first.max(after));
    }

    fn advance(&mut self, time: Millis, close: Option<Epoch>, out: &mut impl FnMut(Output)) {
        self.engine.clock.pass_to(time);
        if let Some(last) = close.or(self.engine.clock.closable()) {
            self.engine.close_through(last);
        }
        self.engine
            .events
            .drain(..)
            .for_each(|event| out(Output::Event(event)));
    }
}

fn median<'a>(reads: impl IntoIterator<Item = &'a Read>) -> Option<Millis> {
    let mut times: Vec<_> = reads.into_iter().map(|read| read.time).collect();
    let middle = times.len() / 2;
    (middle < times.len()).then(|| *times.select_nth_unstable(middle).1)
}

/// It names only the readers of these reads, since a batch vouches for every reader that it names.
fn batch_of(mut reads: Vec<Read>, all: &[String]) -> Reads {
    let (mut readers, mut places) = (Vec::new(), vec![None; all.len()]);
    for read in &mut reads {
        let own = usize::from(read.reader);
        read.reader = *places[own].get_or_insert_with(|| {
            readers.push(all[own].clone());
            readers.len() as u16 - 1
        });
    }
    Reads { readers, reads }
}
