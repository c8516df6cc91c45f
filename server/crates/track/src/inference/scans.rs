//! When each antenna listened, as running totals over the last few minutes.
//!
//! Hearing nothing is the same evidence for every tag in a zone, so it is summed once here. A tag
//! then costs nothing until it is next heard.

use serde::{Deserialize, Serialize};

use super::radio::Radio;
use crate::{
    clock::Epoch,
    layout::{AntennaId, Layout, ZoneId},
};

/// In epochs. Older silence is forgotten, which only weakens it.
pub const MEMORY: i64 = 256;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scans {
    latest: Epoch,
    /// By zone, the sum of -ln(1 - π) over every scan.
    silence: Vec<Totals>,
    everywhere: Totals,
    /// By antenna.
    scans: Vec<Totals>,
    /// By antenna, the last epoch in which it heard something, and the last in which it scanned.
    last: Vec<(Epoch, Epoch)>,
}

/// A running total at the end of each remembered epoch, in a ring.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Totals(Vec<f64>);

impl Default for Totals {
    fn default() -> Self {
        Self(vec![0.0; MEMORY as usize])
    }
}

fn slot(epoch: Epoch) -> usize {
    epoch.rem_euclid(MEMORY) as usize
}

impl Scans {
    pub fn fit(&mut self, layout: &Layout) {
        let assigned = layout
            .antennas
            .iter()
            .rposition(|antenna| antenna.zone.is_some())
            .map_or(0, |last| last + 1);
        let antennas = assigned.max(self.scans.len());
        self.silence
            .resize_with(layout.zones.len(), Totals::default);
        self.scans.resize_with(antennas, Totals::default);
        self.last.resize(antennas, (0, 0));
    }

    /// An antenna scanned if it heard anything. One that heard nothing may be down, so it counts
    /// only when its scan is due and another port shows that its reader works.
    pub fn record(&mut self, epoch: Epoch, heard: &[AntennaId], layout: &Layout, radio: &Radio) {
        for totals in self
            .silence
            .iter_mut()
            .chain(&mut self.scans)
            .chain([&mut self.everywhere])
        {
            let total = totals.0[slot(self.latest)];
            (self.latest.max(epoch - MEMORY) + 1..=epoch)
                .for_each(|epoch| totals.0[slot(epoch)] = total);
        }
        self.latest = epoch;

        for &antenna in heard {
            self.last[usize::from(antenna)].0 = epoch;
        }
        let readers = heard
            .iter()
            .map(|&antenna| &layout.readers[usize::from(layout.antenna_at(antenna).reader)]);
        for &id in readers.flat_map(|reader| &reader.antennas) {
            let antenna = layout.antenna_at(id);
            if antenna.zone.is_none() {
                continue;
            }
            let (heard, scanned) = &mut self.last[usize::from(id)];
            // The first empty scan is let pass, as it may only be a little late.
            let idle =
                epoch - *heard >= 2 * antenna.period_s && epoch - *scanned >= antenna.period_s;
            if *scanned < epoch && (*heard == epoch || idle) {
                *scanned = epoch;
                self.scans[usize::from(id)].0[slot(epoch)] += 1.0;
                for reach in radio.reach(id) {
                    self.silence[usize::from(reach.zone)].0[slot(epoch)] +=
                        f64::from(reach.silence);
                    self.everywhere.0[slot(epoch)] += f64::from(reach.silence);
                }
            }
        }
    }

    /// -ln of the chance that a tag in `zone` goes unheard in the epochs after `from`, up to `to`.
    pub fn silence(&self, zone: ZoneId, from: Epoch, to: Epoch) -> f32 {
        self.between(&self.silence[usize::from(zone)], from, to)
    }

    /// The same for a tag in any one zone, on average.
    pub fn silence_anywhere(&self, from: Epoch, to: Epoch) -> f32 {
        self.between(&self.everywhere, from, to) / self.silence.len().max(2) as f32
    }

    /// A scan that spans epochs counts in each, at a part of its rate.
    pub fn epochs_a_scan(&self, antenna: AntennaId, period_s: i64) -> f32 {
        let lately = self.count(antenna, self.latest - MEMORY, self.latest);
        (lately * period_s.min(MEMORY) as f32 / MEMORY as f32)
            .round()
            .max(1.0)
    }

    pub fn count(&self, antenna: AntennaId, from: Epoch, to: Epoch) -> f32 {
        self.between(&self.scans[usize::from(antenna)], from, to)
    }

    fn between(&self, totals: &Totals, from: Epoch, to: Epoch) -> f32 {
        let oldest = self.latest - MEMORY + 1;
        let at = |epoch: Epoch| totals.0[slot(epoch.max(oldest).min(self.latest))];
        (at(to) - at(from)).max(0.0) as f32
    }
}
