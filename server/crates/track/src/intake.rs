//! Sorts reads into epochs, and deals with those that are late or wrongly timed.

use serde::{Deserialize, Serialize};

use crate::{
    Engine, Millis, Read, Reads,
    clock::{Clock, epoch_of},
    inference::belief::Belief,
    layout::{AntennaId, ReaderId},
    tags::TagId,
};

/// A reader may hold reads back while it is offline, but not for this long.
const MAX_DELAY_MS: Millis = 7 * 86_400_000;

/// A slow clock's batch spans less than this, and its error changes less from one to the next.
const STEADY_MS: Millis = 60_000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OpenRead {
    pub tag: TagId,
    pub antenna: AntennaId,
    pub time: Millis,
    pub rssi_dbm: Option<f32>,
}

impl Engine {
    pub(crate) fn take_reads(&mut self, batch: &Reads, arrived: Millis) {
        let readers: Vec<_> = batch
            .readers
            .iter()
            .map(|name| self.layout.reader(name))
            .collect();
        let site_time = self.clock.at(arrived);
        let (mut newest, mut taken, mut late) =
            (None, Vec::with_capacity(batch.reads.len()), Vec::new());
        let mut clock_errors = vec![None; readers.len()];
        let started = self.clock.now().is_some();
        let is_far_behind = |read: &Read| started && read.time < site_time - MAX_DELAY_MS;
        let behind = || {
            batch
                .reads
                .iter()
                .filter(|read| is_far_behind(read))
                .map(|read| read.time)
        };
        let is_live = behind()
            .min()
            .zip(behind().max())
            .is_some_and(|(first, last)| last.saturating_sub(first) < STEADY_MS);
        for read in &batch.reads {
            let Some(&Some(reader)) = readers.get(usize::from(read.reader)) else {
                continue;
            };
            let credible = Clock::is_credible(read.time, arrived);
            let far_behind = is_far_behind(read);
            let credible = credible
                && !(far_behind && is_live && self.is_running_slow(reader, read, site_time));
            let error = clock_errors[usize::from(read.reader)].get_or_insert(None);
            if !credible || far_behind {
                *error = Some(read.time.saturating_sub(site_time));
            }
            // The best guess at a wrong clock's time is the site's own, which it must not advance.
            let time = if credible { read.time } else { site_time };
            self.layout.readers[usize::from(reader)].pulse.beat(time);
            let Some((read, is_news)) = self.resolve(reader, read, time) else {
                continue;
            };
            if credible || self.clock.now().is_none() {
                newest = newest.max(Some(time));
            }
            if is_news {
                self.clock.note_disorder(time);
            }
            if epoch_of(time) > self.closed {
                &mut taken
            } else {
                &mut late
            }
            .push(read);
        }
        if let Some(newest) = newest {
            self.clock.follow(newest, arrived);
        }
        for (reader, error) in readers.into_iter().zip(clock_errors) {
            if let Some(reader) = reader.map(|reader| &mut self.layout.readers[usize::from(reader)])
            {
                reader.last_heard = Some(self.clock.at(arrived));
                if error.is_none() {
                    reader.pulse.beat(self.clock.at(arrived));
                }
                reader.clock_error_ms = error.unwrap_or(reader.clock_error_ms);
            }
        }

        late.sort_by_key(|read| read.time);
        late.into_iter().for_each(|read| self.take_late(read));
        for read in &taken {
            self.open
                .entry(epoch_of(read.time))
                .or_default()
                .push(*read);
        }
        if let Some(closable) = self.clock.closable() {
            self.close_through(closable);
        }
        taken.retain(|read| epoch_of(read.time) > self.closed);
        taken.sort_by_key(|read| read.time);
        taken.iter().for_each(|read| self.glimpse(*read));
        taken.iter().for_each(|read| self.show(read.tag, read.time));
    }

    /// Whether a very old read comes from a slow clock rather than from a recording. Until a second
    /// batch shows that, only a tag of which nothing else is known is trusted to it.
    fn is_running_slow(&self, reader: ReaderId, read: &Read, site_time: Millis) -> bool {
        let error = self.layout.readers[usize::from(reader)].clock_error_ms;
        error.is_some_and(|error| error.abs_diff(read.time - site_time) < STEADY_MS as u64)
            || self
                .tags
                .find(&read.epc)
                .is_none_or(|id| self.tags[id].visit.is_none())
    }

    /// None for a read that no zone can be given to. It is news if it is its tag's newest, which a
    /// read that is sent again never is.
    fn resolve(&mut self, reader: ReaderId, read: &Read, time: Millis) -> Option<(OpenRead, bool)> {
        let id = self.layout.antenna(reader, read.port)?;
        let antenna = &mut self.layout.antennas[usize::from(id)];
        antenna.last_heard = antenna.last_heard.max(Some(time));
        antenna.zone?;
        if self.tags.was_forgotten_after(&read.epc, time) {
            return None;
        }
        // A batch is in any order, so a new tag can be heard in any epoch that is still open.
        let tag = self
            .tags
            .find_or_add(&read.epc, epoch_of(time).max(self.closed + 1))?;
        let known = &mut self.tags[tag];
        if known.visit.is_none() && epoch_of(time) < known.born {
            known.be_born(epoch_of(time).max(self.closed + 1));
        }
        let is_news = time > known.last_seen;
        known.last_seen = known.last_seen.max(time);
        let read = OpenRead {
            tag,
            antenna: id,
            time,
            rssi_dbm: read.rssi_dbm.filter(|rssi| rssi.is_finite()),
        };
        Some((read, is_news))
    }

    /// A read whose epoch has closed cannot be weighed. It counts only if nothing newer is known.
    fn take_late(&mut self, read: OpenRead) {
        let (tag, Some(zone)) = (
            &self.tags[read.tag],
            self.layout.antenna_at(read.antenna).zone,
        ) else {
            return;
        };
        let vouched = self.tags.vouched(read.tag);
        let zone = match tag.here() {
            _ if read.time <= vouched => return,
            Some(visit) if self.radio.reaches(read.antenna, visit.zone) => visit.zone,
            Some(visit)
                if visit.is_established() && read.time < vouched + self.patience_ms(visit.zone) =>
            {
                return;
            }
            _ => {
                self.set_parent(read.tag, None);
                let tag = &mut self.tags[read.tag];
                tag.containment.restart(Belief::at(zone));
                if let Some(holder) = &mut tag.holder {
                    holder.container.belief = Belief::at(zone);
                }
                zone
            }
        };
        self.tags[read.tag].last_heard = read.time;
        self.hear_in(read.tag, zone, read.time);
        self.review(read.tag, read.time);
    }
}
