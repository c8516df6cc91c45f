//! Whether a member that is up keeps up with the others.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A write that ends later than this after its quorum's is late.
const LATE: Duration = Duration::from_millis(100);
/// So many late writes in a row, and the member is no longer waited for.
const MOST_LATE_WRITES: u32 = 3;
/// Past either, a member that lags gets no new writes, and catches up by repair.
const MOST_WRITES: u32 = 64;
const MOST_BYTES: u64 = 64 << 20;
/// How long a member that was overtaken in a read is asked last.
const ASKED_LAST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Pace(Mutex<State>);

#[derive(Default)]
struct State {
    late_writes: u32,
    writes: u32,
    bytes: u64,
    overtaken_at: Option<Instant>,
}

impl Pace {
    pub fn lags(&self) -> bool {
        self.0.lock().late_writes >= MOST_LATE_WRITES
    }

    pub fn is_swamped(&self) -> bool {
        let lags = self.lags();
        let state = self.0.lock();
        lags && (state.writes >= MOST_WRITES || state.bytes >= MOST_BYTES)
    }

    pub fn begin_write(&self, bytes: u64) {
        let mut state = self.0.lock();
        state.writes += 1;
        state.bytes += bytes;
    }

    pub fn end_write(&self, bytes: u64, after_quorum: Duration) {
        let mut state = self.0.lock();
        state.writes -= 1;
        state.bytes -= bytes;
        state.late_writes = match after_quorum > LATE {
            true => state.late_writes.saturating_add(1),
            false => 0,
        };
    }

    /// An answer has gone without it.
    pub fn leave_behind(&self) {
        self.0.lock().late_writes = MOST_LATE_WRITES;
    }

    pub fn overtake(&self, now: Instant) {
        self.0.lock().overtaken_at = Some(now);
    }

    pub fn reads_slowly(&self, now: Instant) -> bool {
        let overtaken_at = self.0.lock().overtaken_at;
        overtaken_at.is_some_and(|time| now < time + ASKED_LAST)
    }
}
