//! Chooses the tags that read rates are learnt from. Each needs a trail, so a few stand for many.

use crate::{Engine, inference::radio::Hit, tags::TagId};

/// Well-known zones are followed by one tag in so many, and by no more than so many in all.
const SAMPLING: usize = 8;
const SAMPLE_A_SITE: usize = 16_384;

/// Any other zone is learnt from up to so many of its tags.
const SAMPLE_A_ZONE: usize = 128;

/// After so many hearings in one stay, the next teaches half as much.
const NEWS_HEARINGS: f32 = 3.0;

impl Engine {
    pub(crate) fn learn_from(&mut self, id: TagId, hits: &[Hit]) {
        let layout = &self.layout;
        // A sample of one in a power of two keeps its members as it grows.
        let is_one_in = |many: usize| (id as usize).is_multiple_of(many.next_power_of_two());
        let is_sampled = is_one_in(SAMPLING.max(self.tags.len().div_ceil(SAMPLE_A_SITE)));
        let is_wanted = |hit: &Hit| {
            layout.antenna_at(hit.antenna).zone.is_some_and(|zone| {
                let [present, _] = self.floor.counts(zone);
                !self.radio.knows_well(zone)
                    && is_one_in((present as usize).div_ceil(SAMPLE_A_ZONE))
            })
        };
        let tag = &mut self.tags[id];
        let was_wanted = || tag.trail.iter().any(|trail| trail.hits().any(is_wanted));
        if !(is_sampled || hits.iter().any(is_wanted) || was_wanted()) {
            tag.trail = None;
            return;
        }
        let trail = tag.trail.get_or_insert_default();
        let Some(lesson) = trail.extend(self.closed, hits, layout) else {
            return;
        };
        // While a reader is down, its goods look like weak tags of its neighbours'. But a zone
        // that works and is little known must not keep its neighbour from learning better.
        let believed = tag.belief().best().map(|(zone, _)| zone);
        let loudness = tag.loudness;
        let hearings = tag.here().map_or(0, |visit| visit.hearings);
        let is_sound = |zone| {
            zone == lesson.zone || (!self.radio.knows_well(zone) && self.has_been_listened_to(zone))
        };
        if believed.is_some_and(is_sound) || self.radio.is_new(lesson.zone) {
            // One tag tells of one spot, however often it is heard there.
            let weight = 1.0 / (1.0 + f32::from(hearings) / NEWS_HEARINGS);
            self.radio.learn(lesson, weight, loudness, layout);
        }
    }
}
