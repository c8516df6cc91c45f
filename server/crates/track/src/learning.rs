//! Chooses the tags that read rates are learnt from. Each needs a trail, so a few stand for many.

use crate::{
    Engine,
    inference::{belief::Sums, radio::Hit, trail::Lesson},
    tags::TagId,
};

/// Well-known zones are followed by one tag in so many, and by no more than so many in all.
const SAMPLING: usize = 8;
const SAMPLE_A_SITE: usize = 16_384;

/// Any other zone is learnt from up to so many of its tags.
const SAMPLE_A_ZONE: usize = 128;

/// After so many hearings in one stay, the next teaches half as much.
const NEWS_HEARINGS: f32 = 3.0;

/// Of a container's contents, so many have a say in where one of them is.
const COMPANIONS: usize = 24;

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
        if (believed.is_some_and(is_sound) || self.radio.is_new(lesson.zone))
            && !self.is_beside_the_dark(lesson.zone)
            && (self.radio.knows_well(lesson.zone) || !self.is_outvoted(id, &lesson))
        {
            // One tag tells of one spot, however often it is heard there.
            let weight = 1.0 / (1.0 + f32::from(hearings) / NEWS_HEARINGS);
            self.radio.learn(lesson, weight, loudness, layout);
        }
    }

    /// Whether the tags that are packed with this one were heard better from another zone. Among a
    /// shelf's many tags, some are heard best from the next for a while, by chance. If that one is
    /// empty, they are all that it learns from, and it comes to claim the rest.
    fn is_outvoted(&self, id: TagId, lesson: &Lesson) -> bool {
        let tag = &self.tags[id];
        let container = match tag.containment.candidates().first() {
            Some(best) if tag.members() == 0 => self.tags.candidate(tag, best.container),
            _ => Some(tag),
        };
        let Some(holder) = container.and_then(|container| container.holder.as_ref()) else {
            return false;
        };
        let others = holder.contents.iter().filter(|&&other| other != id);
        let trails = others
            .take(COMPANIONS)
            .filter_map(|&other| self.tags[other].trail.as_ref());
        let mut sums = Sums::default();
        for (zone, power) in trails.flat_map(|trail| trail.powers(lesson.from)) {
            sums.add(zone, power);
        }
        let own = sums.get(lesson.zone);
        sums.as_mut_slice().iter().any(|&(_, sum)| sum > own)
    }
}
