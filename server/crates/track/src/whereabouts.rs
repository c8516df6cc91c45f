//! Where a tag probably is now, which may not be where it was last seen.
//!
//! A tag's zone changes only on reads. This goes further, and leaves no trace in stays or rules: a
//! tag is wherever its containers are, and goods that vanish at a door or on a belt are on a shelf
//! that nothing listens to.

use model::{item::Presence, site::ZoneKind};

use crate::{Engine, clock::epoch_of, inference::belief::Sums, layout::ZoneId, tags::TagId};

/// How many dark shelves share a tag that vanished. The busiest are taken.
const DARK_SHELVES: usize = 12;

/// Its being still at the door weighs as much as this share of a dark shelf's.
const STAYING: f32 = 0.1;

/// A belief that gives the tag's own zone less than this dates from before the tag was put there.
const STALE: f32 = 0.01;

impl Engine {
    /// Each zone with its chance, the likeliest first. Empty if the tag has left, or is unheard.
    pub(crate) fn whereabouts(&self, id: TagId) -> Vec<(ZoneId, f32)> {
        let mut sums = Sums::default();
        self.add_whereabouts(id, 1.0, &mut sums);
        let mut zones = sums.as_mut_slice().to_vec();
        zones.retain(|&(_, chance)| chance > 0.0);
        zones.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        zones
    }

    fn add_whereabouts(&self, id: TagId, weight: f32, sums: &mut Sums) {
        let tag = &self.tags[id];
        let Some(shown) = tag.shown.filter(|shown| !shown.unheard) else {
            return;
        };
        // A read that has yet to be weighed is the latest news, unless it is as faint as a stray.
        let is_faint = tag.glimpse.is_some_and(|glimpse| glimpse.is_faint);
        if tag
            .here()
            .is_none_or(|visit| visit.zone != shown.zone && !is_faint)
        {
            return sums.add(shown.zone, weight);
        }
        let mut own = 1.0;
        // A case with members of its own has better evidence than its pallet's.
        let candidates = tag.containment.candidates().iter();
        for candidate in candidates.filter(|_| tag.members() == 0) {
            let container = self.tags.candidate(tag, candidate.container);
            if container
                .and_then(|container| container.here())
                .is_some_and(|visit| {
                    visit.presence == Presence::Present
                        && self.layout.zone_at(visit.zone).kind != ZoneKind::Exit
                })
            {
                self.add_whereabouts(candidate.container, weight * candidate.weight, sums);
                own -= candidate.weight;
            }
        }
        if own <= 0.0 {
            return;
        }
        let dark = self.dark_shelves(id, shown.zone);
        if let Some(&(_, most)) = dark.first() {
            let total = dark.iter().map(|(_, fit)| fit).sum::<f32>() + STAYING * most;
            for (zone, fit) in dark.into_iter().chain([(shown.zone, STAYING * most)]) {
                sums.add(zone, weight * own * fit / total);
            }
            return;
        }
        let belief = match &tag.holder {
            Some(holder) => holder.container.belief,
            None => tag.containment.free_belief(),
        };
        let is_current = belief.chance_in(shown.zone) > STALE;
        let mut rest = 1.0;
        for (zone, chance) in belief.iter().filter(|_| is_current) {
            sums.add(zone, weight * own * chance);
            rest -= chance;
        }
        sums.add(shown.zone, weight * own * f32::max(rest, 0.0));
    }

    /// For a tag that has vanished on the way to a shelf, the shelves where it would not have been
    /// heard, each with how well it fits, the best first.
    pub(crate) fn dark_shelves(&self, id: TagId, last: ZoneId) -> Vec<(ZoneId, f32)> {
        let tag = &self.tags[id];
        let vanished = self.tags.vouched(id).max(tag.last_seen);
        let is_passing = matches!(
            self.layout.zone_at(last).kind,
            ZoneKind::Entry | ZoneKind::Belt
        );
        if !is_passing || vanished + self.patience_ms(last) > self.settled_until() {
            return Vec::new();
        }
        let fit = |zone| {
            // A neighbour's antenna may still reach it.
            let silence = self.scans.silence(zone, epoch_of(vanished), self.closed);
            let kept = silence * (1.0 + tag.members() as f32);
            (1.0 + self.floor.arrivals(zone) as f32) / (1.0 + kept / 2.0).powi(2)
        };
        let zones = (0..self.layout.zones.len() as ZoneId).filter(|&zone| self.is_dark(zone));
        let mut dark: Vec<_> = zones.map(|zone| (zone, fit(zone))).collect();
        dark.sort_by(|a, b| b.1.total_cmp(&a.1));
        dark.truncate(DARK_SHELVES);
        dark
    }
}
