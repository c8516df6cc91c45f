//! The time that work has left, from how fast it has been seen to shrink. So any node can tell it,
//! whichever does the work.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use model::storage::Progress;

use crate::Store;

/// The rate is taken over this long, or back to the look before if that is longer ago.
const WINDOW: Duration = Duration::from_secs(60);
const LEAST_GAP: Duration = Duration::from_millis(500);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(3600);

/// For each piece of work, how much was left at each look.
#[derive(Default)]
pub struct Meters(BTreeMap<String, VecDeque<(Instant, u64)>>);

impl Store {
    /// `left` is in any unit that falls evenly as `work` goes on.
    pub(crate) fn progress(&self, work: String, done: u64, total: u64, left: u64) -> Progress {
        let left_s = self.shared.meters.lock().look(work, self.host.now(), left);
        Progress {
            done_bytes: done.min(total),
            total_bytes: total,
            left_s,
        }
    }
}

impl Meters {
    fn look(&mut self, work: String, now: Instant, left: u64) -> Option<u64> {
        let is_recent = |&(time, _): &(Instant, u64)| now < time + FORGOTTEN_AFTER;
        self.0
            .retain(|_, looks| looks.back().is_some_and(is_recent));
        let looks = self.0.entry(work).or_default();
        // Work that has grown says nothing of the rate.
        looks.retain(|&(_, then)| then >= left);
        while looks.get(1).is_some_and(|&(time, _)| time + WINDOW <= now) {
            looks.pop_front();
        }
        if looks
            .back()
            .is_none_or(|&(time, _)| time + LEAST_GAP <= now)
        {
            looks.push_back((now, left));
        }
        let &(start, then) = looks.front().filter(|&&(_, then)| then > left)?;
        let seconds = now.saturating_duration_since(start).as_secs_f64();
        Some((seconds * left as f64 / (then - left) as f64).ceil() as u64)
    }
}
