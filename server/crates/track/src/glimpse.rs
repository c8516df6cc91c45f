//! Shows a move on its first read, without waiting for inference.
//!
//! A read from beyond the reach of a tag's zone is a move or a stray. A site counts how such reads
//! have turned out, and shows them at once unless too many were strays. Then a second read is needed.

use serde::{Deserialize, Serialize};

use crate::{Engine, Millis, clock::EPOCH_MS, intake::OpenRead, layout::ZoneId};

/// A lone read is trusted while moves outnumber strays by this much.
const MOVES_A_STRAY: u32 = 4;

/// Counts are halved at this size, so that a site that changes is followed.
const MAX_OUTCOMES: u32 = 2_000;

/// A tag's newest reads, when they come from beyond the reach of its zone.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Glimpse {
    pub zone: ZoneId,
    pub since: Millis,
    pub latest: Millis,
    rssi_dbm: f32,
    pub is_faint: bool,
    /// Live views take it for a move.
    pub convincing: bool,
}

/// The strays and the moves, among strong glimpses and among faint ones.
#[derive(Default, Serialize, Deserialize)]
pub struct Outcomes([[u32; 2]; 2]);

impl Outcomes {
    pub fn note(&mut self, glimpse: Glimpse, moved: bool) {
        let counts = &mut self.0[usize::from(glimpse.is_faint)];
        counts[usize::from(moved)] += 1;
        if counts[usize::from(moved)] >= MAX_OUTCOMES {
            *counts = counts.map(|count| count / 2);
        }
    }

    fn trusts(&self, is_faint: bool) -> bool {
        let [strays, moves] = self.0[usize::from(is_faint)];
        moves >= MOVES_A_STRAY * strays
    }
}

impl Engine {
    pub(crate) fn glimpse(&mut self, read: OpenRead) {
        let Some(zone) = self.layout.antenna_at(read.antenna).zone else {
            return;
        };
        let tag = &mut self.tags[read.tag];
        let reaches = |zone| self.radio.reaches(read.antenna, zone);
        if tag.here().is_some_and(|visit| reaches(visit.zone)) {
            // Where two zones hear each other, this is no sign that the tag stayed.
            let refutes = |glimpse: &mut Glimpse| glimpse.latest < read.time;
            if let Some(glimpse) = tag
                .glimpse
                .take_if(refutes)
                .filter(|glimpse| !reaches(glimpse.zone))
            {
                self.outcomes.note(glimpse, false);
            }
            return;
        }
        let rssi_dbm = read.rssi_dbm.unwrap_or(f32::MIN);
        let is_faint = read.rssi_dbm.is_some_and(|rssi| self.radio.is_faint(rssi));
        let convincing = self.outcomes.trusts(is_faint)
            || tag.glimpse.is_some_and(|glimpse| glimpse.convincing)
            || tag
                .here()
                .is_none_or(|visit| !visit.is_established() && tag.member_of().is_none());
        match &mut tag.glimpse {
            Some(glimpse)
                if reaches(glimpse.zone) || (read.time - glimpse.latest).abs() < EPOCH_MS / 2 =>
            {
                glimpse.convincing |=
                    convincing || (read.time > glimpse.latest && reaches(glimpse.zone));
                glimpse.latest = glimpse.latest.max(read.time);
                if rssi_dbm > glimpse.rssi_dbm
                    || (rssi_dbm == glimpse.rssi_dbm && !reaches(glimpse.zone))
                {
                    (glimpse.zone, glimpse.rssi_dbm) = (zone, rssi_dbm);
                }
            }
            Some(glimpse) if glimpse.latest > read.time => {}
            other => {
                *other = Some(Glimpse {
                    zone,
                    since: read.time,
                    latest: read.time,
                    rssi_dbm,
                    is_faint,
                    convincing,
                });
            }
        }
    }
}
