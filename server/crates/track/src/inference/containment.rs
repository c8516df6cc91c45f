//! Which container a tag is in.
//!
//! Each candidate's weight is the chance of all the tag's reads, given that it travelled with that
//! container. Containers that stand together explain the reads equally, so their weights stay as
//! they are; a moment apart moves them by orders of magnitude. So the weights are all that need be
//! kept of history.
//!
//! A change of container is one more way for the reads to be explained. A little weight is always
//! flowing to "taken out", and when the reads favour that, it is shared among the containers in the
//! zone that they point to.

mod crowd;
mod hearing;
mod inherited;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use self::crowd::Crowd;
use super::belief::Belief;
use crate::{
    clock::{Epoch, Stamp},
    tags::TagId,
};

/// The chance that an item beside cases is in none of them, before its reads are weighed.
pub const LOOSE: f32 = 0.01;

const MAX_CANDIDATES: usize = 12;
const LEAST_WEIGHT: f32 = 1e-5;

/// "Taken out" is shared among containers once it has this much weight.
const WORTH_PLACING: f32 = 0.02;

/// A change is believed once it has had this weight for so long, and the new zone is as sure.
const CHANGE_WEIGHT: f32 = 0.99;
const CHANGE_HOLD: i64 = 10;

#[derive(Debug, Serialize, Deserialize)]
pub struct Containment {
    /// The heaviest first. With `free`, the weights sum to 1.
    candidates: ThinVec<Candidate>,
    free: Free,
    /// When the tag was last heard, which every belief here is as of.
    epoch: Epoch,
    /// When it was taken out, if it was: just after the last hearing that showed no sign of that.
    taken_at: Epoch,
    /// Since when a change has had [`CHANGE_WEIGHT`].
    changed_since: Option<Stamp>,
    crowd: Option<Crowd>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub container: TagId,
    pub weight: f32,
    /// The tag is in it only if it was taken out of another.
    after_change: bool,
    pair: Belief,
    /// The part of `weight` that comes from counting the cases' items, in log odds.
    bias: f32,
}

/// The tag is in none of the candidates.
#[derive(Debug, Serialize, Deserialize)]
struct Free {
    weight: f32,
    belief: Belief,
    /// The shares of `weight` that have yet to be offered to containers, and that follow a change.
    unplaced: f32,
    after_change: f32,
}

/// A container that a tag could have been put in, and how well it fits beside the zone's others.
pub struct Offer {
    pub container: TagId,
    pub belief: Belief,
    pub fit: f32,
}

impl Containment {
    pub fn new(epoch: Epoch) -> Self {
        let free = Free {
            weight: 1.0,
            belief: Belief::ELSEWHERE,
            unplaced: 1.0,
            after_change: 0.0,
        };
        Self {
            candidates: ThinVec::new(),
            free,
            epoch,
            taken_at: epoch,
            changed_since: None,
            crowd: None,
        }
    }

    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The likeliest container, unless the tag is more likely in none.
    pub fn best(&self) -> Option<&Candidate> {
        self.candidates.first().filter(|_| self.free.weight < 0.5)
    }

    /// The chance of one container, whether or not by way of a change.
    pub fn chance_of(&self, container: TagId) -> f32 {
        self.candidates
            .iter()
            .filter(|candidate| candidate.container == container)
            .map(|candidate| candidate.weight)
            .sum()
    }

    pub fn belief(&self) -> Belief {
        let pairs = self
            .candidates
            .iter()
            .map(|candidate| (candidate.pair, candidate.weight));
        Belief::mix(pairs.chain([(self.free.belief, self.free.weight)]))
    }

    /// Where the tag is if it is in none of its candidates.
    pub fn free_belief(&self) -> Belief {
        self.free.belief
    }

    /// When the tag would have been taken out, if that is what the weight on offer stands for.
    pub fn taken_at(&self) -> Option<Epoch> {
        (self.free.after_change > 0.5).then_some(self.taken_at)
    }

    pub fn last_taken(&self) -> Epoch {
        self.taken_at
    }

    /// The chance that the tag has been taken out, while that is not yet believed.
    pub fn chance_of_change(&self) -> f32 {
        let changed = self
            .candidates
            .iter()
            .filter(|candidate| candidate.after_change);
        changed.map(|candidate| candidate.weight).sum::<f32>()
            + self.free.weight * self.free.after_change
    }

    /// The containers that it may have arrived in, weighed by the reads alone.
    pub fn unbiased(&self) -> impl Iterator<Item = (TagId, f32)> {
        let original = || {
            self.candidates
                .iter()
                .filter(|candidate| !candidate.after_change)
        };
        let unbiased = |candidate: &Candidate| candidate.weight * (-candidate.bias).exp();
        let scale = original().map(|candidate| candidate.weight).sum::<f32>()
            / original().map(unbiased).sum::<f32>().max(f32::MIN_POSITIVE);
        original().map(move |candidate| (candidate.container, scale * unbiased(candidate)))
    }

    /// Replaces the biases of those containers. Together they keep their weight.
    pub fn bias(&mut self, bias_of: impl Fn(TagId) -> Option<f32>) {
        let (mut before, mut after) = (0.0, f32::MIN_POSITIVE);
        for candidate in self
            .candidates
            .iter_mut()
            .filter(|candidate| !candidate.after_change)
        {
            let bias = bias_of(candidate.container).unwrap_or(candidate.bias);
            before += candidate.weight;
            candidate.weight *= (bias - std::mem::replace(&mut candidate.bias, bias)).exp();
            after += candidate.weight;
        }
        for candidate in self
            .candidates
            .iter_mut()
            .filter(|candidate| !candidate.after_change)
        {
            candidate.weight *= before / after;
        }
        self.candidates
            .sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }

    pub fn retain(&mut self, keep: impl Fn(TagId) -> bool) {
        self.candidates
            .retain(|candidate| keep(candidate.container));
    }

    pub fn wants_offers(&self) -> bool {
        self.free.weight * self.free.unplaced >= WORTH_PLACING
    }

    /// Shares the unplaced weight. Each offer's `fit` is its part of it; `packed` is the chance that
    /// a tag beside containers is in one.
    pub fn place(&mut self, offers: Vec<Offer>, packed: f32) {
        let (unplaced, after_change) = (
            self.free.weight * self.free.unplaced,
            self.taken_at().is_some(),
        );
        let offered: f32 = offers.iter().map(|offer| offer.fit).sum();
        for offer in offers {
            // Being put back is no change.
            let back = self.candidates.iter().any(|known| {
                known.container == offer.container
                    && !known.after_change
                    && known.weight > WORTH_PLACING
            });
            self.add(
                offer.container,
                offer.belief,
                unplaced * packed * offer.fit,
                after_change && !back,
            );
        }
        self.free.weight -= unplaced * packed * offered;
        // Until a change is believed, the tag may yet prove to be in another zone.
        if !after_change {
            self.free.unplaced = (unplaced * (1.0 - offered) / self.free.weight).clamp(0.0, 1.0);
        }
    }

    /// A container has been heard for the first time, and the tag may have been in it all along.
    /// Until now that looked the same as being loose.
    pub fn introduce(&mut self, offer: Offer) {
        if self.chance_of(offer.container) == 0.0 {
            // Being heard late makes it no likelier than the containers that it came with.
            let most = self.best().map_or(f32::MAX, |best| best.weight);
            self.add(
                offer.container,
                offer.belief,
                most.min(self.free.weight * offer.fit),
                false,
            );
        }
    }

    fn add(&mut self, container: TagId, pair: Belief, weight: f32, after_change: bool) {
        let same = |candidate: &&mut Candidate| {
            (candidate.container, candidate.after_change) == (container, after_change)
        };
        match self.candidates.iter_mut().find(same) {
            Some(known) => {
                known.pair = Belief::mix([(known.pair, known.weight), (pair, weight)]);
                known.weight += weight;
            }
            None => self.candidates.push(Candidate {
                container,
                weight,
                after_change,
                pair,
                bias: 0.0,
            }),
        }
    }

    fn normalise(&mut self) {
        self.candidates
            .sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.candidates.truncate(MAX_CANDIDATES);
        self.candidates
            .retain(|candidate| candidate.weight >= LEAST_WEIGHT);
        self.candidates.shrink_to_fit();
        self.free.weight = self.free.weight.max(1e-12);
        let total = self
            .candidates
            .iter()
            .map(|candidate| candidate.weight)
            .sum::<f32>()
            + self.free.weight;
        self.candidates
            .iter_mut()
            .for_each(|candidate| candidate.weight /= total);
        self.free.weight /= total;
    }

    /// Ends an epoch's work. Gives the time of a change of container, once it is believed.
    pub fn settle(&mut self) -> Option<Epoch> {
        self.normalise();

        let since = (self.chance_of_change() >= CHANGE_WEIGHT)
            .then(|| self.changed_since.unwrap_or(Stamp::of(self.epoch)));
        let is_placed = || {
            self.belief()
                .best()
                .is_some_and(|(_, chance)| chance >= CHANGE_WEIGHT)
        };
        self.changed_since =
            since.filter(|since| self.epoch - since.epoch() < CHANGE_HOLD || !is_placed());
        since.filter(|_| self.changed_since.is_none())?;
        Some(self.accept_change())
    }

    /// The tag has left, so nothing more will be heard of a change that was all but believed.
    pub fn conclude(&mut self) -> Option<Epoch> {
        self.changed_since
            .take()
            .filter(|since| since.epoch() < self.epoch)
            .map(|_| self.accept_change())
    }

    fn accept_change(&mut self) -> Epoch {
        self.candidates.retain(|candidate| candidate.after_change);
        self.candidates
            .iter_mut()
            .for_each(|candidate| candidate.after_change = false);
        self.free.after_change = 0.0;
        self.taken_at
    }

    /// The tag has come to rest. Should what is unlikely now prove true, it will be by a change.
    pub fn rest(&mut self) {
        if self.chance_of_change() < WORTH_PLACING && self.free.weight < 0.5 {
            for candidate in &mut self.candidates {
                candidate.after_change |= candidate.weight < WORTH_PLACING / MAX_CANDIDATES as f32;
            }
            if self.free.weight < 2.0 * WORTH_PLACING {
                self.free.weight = self.free.weight.min(WORTH_PLACING / 2.0);
                (self.free.after_change, self.free.unplaced) = (1.0, 1.0);
            }
        }
    }

    /// The tag has moved while in no known container. One that came with it may yet be its own.
    pub fn reopen(&mut self) {
        if self.free.weight > 0.5 {
            let least = if self.crowd.take().is_some() {
                1.0
            } else {
                0.5
            };
            self.free.unplaced = self.free.unplaced.max(least);
        }
    }

    /// The tag was seen to travel with a container, which was first heard in the epoch `born`.
    pub fn favour(&mut self, container: TagId, pair: Belief, chance: f32, born: Epoch) {
        self.candidates
            .iter_mut()
            .for_each(|candidate| candidate.weight *= 1.0 - chance);
        self.free.weight *= 1.0 - chance;
        self.add(container, pair, chance, false);
        self.epoch = self.epoch.max(born);
        self.normalise();
    }

    /// The tag was seen to travel with some other container than these, so it has not changed.
    pub fn rule_out(&mut self, containers: &[TagId]) {
        let ruled_out = self
            .candidates
            .extract_if(.., |candidate| containers.contains(&candidate.container));
        self.free.weight += LOOSE * ruled_out.map(|candidate| candidate.weight).sum::<f32>();
        (self.free.unplaced, self.free.after_change) = (1.0, 0.0);
        self.normalise();
    }

    /// Starts again from a sighting that came too late to be weighed.
    pub fn restart(&mut self, belief: Belief) {
        (self.candidates, self.crowd) = (ThinVec::new(), None);
        self.free = Free {
            weight: 1.0,
            belief,
            unplaced: 1.0,
            after_change: 0.0,
        };
    }
}
