//! A site's own time. It follows the reads, and between them the server's clock.
//!
//! So recorded reads can be sent at any speed and age, a reader that is some minutes out keeps its
//! order, and timers still fire when nothing is heard.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::Millis;

/// Time is cut into epochs of one second, numbered from 1970.
pub type Epoch = i64;
pub const EPOCH_MS: Millis = 1000;

pub fn epoch_of(time: Millis) -> Epoch {
    time.div_euclid(EPOCH_MS)
}

/// An epoch as each of millions of tags keeps it: optional or not, in four bytes. It lasts to 2106.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp(NonZeroU32);

impl Stamp {
    pub fn of(epoch: Epoch) -> Self {
        let bounded = epoch.clamp(0, u32::MAX.into()) as u32;
        Self(NonZeroU32::new(bounded).unwrap_or(NonZeroU32::MIN))
    }

    pub fn epoch(self) -> Epoch {
        self.0.get().into()
    }
}

/// A time this far past its arrival is a wrong clock's.
const MAX_AHEAD_MS: Millis = 60_000;

/// 2005, before which there were no Gen2 tags. An earlier time is an unset clock's.
const EARLIEST_MS: Millis = 1_104_537_600_000;

/// Reads this old are a recording. A pause in sending one is not at once time passing at the site.
const RECORDED_MS: Millis = 3_600_000;
const PAUSE_MS: Millis = 60_000;

/// An epoch stays open for as long as reads have lately been out of order, within these bounds.
const WAIT_MS: std::ops::RangeInclusive<Millis> = 4_000..=30_000;

/// The wait shrinks by a millisecond in each so many.
const WAIT_DECAY: Millis = 100;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    /// None until the first read.
    now: Option<Millis>,
    /// The time of the newest read, and when it arrived.
    newest: Option<(Millis, Millis)>,
    /// The most that a read has lately trailed `now`, and when that was.
    disorder: (Millis, Millis),
}

impl Clock {
    pub fn now(&self) -> Option<Millis> {
        self.now
    }

    pub fn is_credible(time: Millis, arrived: Millis) -> bool {
        (EARLIEST_MS..=arrived.saturating_add(MAX_AHEAD_MS)).contains(&time)
    }

    /// The site's time when the server's is `arrived`.
    pub fn at(&self, arrived: Millis) -> Millis {
        let Some((read, read_arrived)) = self.newest else {
            return arrived;
        };
        let pause = if read_arrived - read > RECORDED_MS {
            PAUSE_MS
        } else {
            0
        };
        (read + (arrived - read_arrived - pause).max(0)).max(self.now.unwrap_or(read))
    }

    pub fn tick(&mut self, arrived: Millis) {
        self.now = self.now.map(|_| self.at(arrived));
    }

    /// For a recording, in which only the reads tell the time.
    pub fn pass_to(&mut self, time: Millis) {
        self.now = self.now.map(|now| now.max(time));
    }

    /// For a recording: no time has passed between the newest read and `arrived`.
    pub fn hold(&mut self, arrived: Millis) {
        self.newest = self.newest.map(|(read, _)| (read, arrived));
    }

    /// Call for each read that is news, before [`Clock::follow`] for its batch.
    pub fn note_disorder(&mut self, time: Millis) {
        let Some(now) = self.now else { return };
        if now - time > self.wait(now) && now - time <= *WAIT_MS.end() {
            self.disorder = (now - time + EPOCH_MS, now);
        }
    }

    pub fn follow(&mut self, read: Millis, arrived: Millis) {
        if self.newest.is_none_or(|(newest, _)| read > newest) {
            self.newest = Some((read, arrived));
        }
        self.now = self.now.max(Some(read));
    }

    /// The last epoch that is no longer waited for.
    pub fn closable(&self) -> Option<Epoch> {
        self.now.map(|now| epoch_of(now - self.wait(now)) - 1)
    }

    fn wait(&self, now: Millis) -> Millis {
        let (lag, at) = self.disorder;
        (lag - (now - at) / WAIT_DECAY).clamp(*WAIT_MS.start(), *WAIT_MS.end())
    }
}
