//! Goods are often put on a neighbouring shelf for their first few scans, or while their own
//! shelf's reader is down. If that one is cold, it must not set back the clock of an exposure that has run for hours.

use model::site::ZoneKind;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::{
    Engine, Millis,
    clock::{EPOCH_MS, Stamp, epoch_of},
    layout::ZoneId,
    tags::TagId,
};

/// A stay this long is believed, whatever the readers did.
const MAX_PAUSE_S: i64 = 900;

/// An unbroken exposure that a move to a shelf ended, while that move may prove mistaken.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    since: Stamp,
    at: Stamp,
    shelf: ZoneId,
}

impl Engine {
    /// Call as an exposure that began at `since` ends at `time`.
    pub(super) fn pause(&self, id: TagId, since: Millis, time: Millis) -> Option<Pause> {
        let visit = self.tags[id].here()?;
        let is_shelf = self.layout.zone_at(visit.zone).kind == ZoneKind::Shelf;
        (is_shelf && time <= visit.since).then(|| Pause {
            since: Stamp::of(epoch_of(since)),
            at: Stamp::of(epoch_of(time)),
            shelf: visit.zone,
        })
    }

    /// When an exposure that holds from `start` really began.
    pub(super) fn resume(&self, id: TagId, run: &mut Run, start: Option<Millis>) -> Option<Millis> {
        let (here, now) = (self.tags[id].here(), start.map_or(self.closed, epoch_of));
        run.pause
            .take_if(|pause| here.is_none() || pause.at.epoch() + MAX_PAUSE_S < now);
        let start = start?;
        let was_mistaken = |pause: &Pause| {
            here.is_some_and(|visit| {
                let (at, settling_ms) = (
                    pause.at.epoch() * EPOCH_MS,
                    2 * self.patience_ms(visit.zone),
                );
                self.radio.are_neighbours(visit.zone, pause.shelf)
                    && start <= self.listening_from(visit.zone, at) + settling_ms
            })
        };
        let pause = run.pause.take().filter(was_mistaken);
        Some(pause.map_or(start, |pause| pause.since.epoch() * EPOCH_MS))
    }
}
