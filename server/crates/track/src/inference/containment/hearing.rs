//! How one hearing of a tag moves weight among its containers.

use super::{Candidate, Containment, MAX_CANDIDATES, WORTH_PLACING};
use crate::{
    clock::Epoch,
    inference::{
        belief::{Air, Belief, Evidence, Stretch, Witness},
        container::Container,
    },
    layout::ZoneId,
    tags::TagId,
};

/// A tag that found no container to be in is taken for loose over about this time.
const PLACING_S: f32 = 30.0;

/// A hearing in a zone cannot tell containers apart that each have this chance of being there.
const SURELY_THERE: f32 = 0.98;

/// It refutes so slight a chance that the tag was taken elsewhere, but weighs a greater one.
const SLIGHT_DOUBT: f32 = 1e-4;

impl Containment {
    /// The short way for most hearings: the tag was heard best in the zone where every hypothesis
    /// has it, so their weights stand. If some hypothesis does not, it does nothing and says so.
    /// `taken` is the chance that it was taken out since it was last heard, and left in that zone.
    pub fn confirm<'a>(
        &mut self,
        (epoch, zone): (Epoch, ZoneId),
        taken: f32,
        container: impl Fn(TagId) -> Option<&'a Container>,
    ) -> bool {
        let is_there = |belief: &Belief| belief.chance_in(zone) > SURELY_THERE;
        let stayed = self.free.weight * self.free.belief.chance_in(zone);
        let agrees = self.free.weight - stayed < SLIGHT_DOUBT
            && !self.wants_offers()
            && self.chance_of_change() < WORTH_PLACING
            && self.candidates.iter().all(|candidate| {
                is_there(&candidate.pair)
                    && container(candidate.container).is_some_and(|own| is_there(&own.belief))
            });
        if agrees {
            let (taken, free) = (taken * (1.0 - self.free.weight), &mut self.free);
            let share = taken / (stayed + taken).max(f32::MIN_POSITIVE);
            free.unplaced += share * (1.0 - free.unplaced);
            free.after_change += share * (1.0 - free.after_change);
            (free.weight, free.belief) = (stayed + taken, Belief::at(zone));
            for candidate in &mut self.candidates {
                candidate.pair = Belief::at(zone);
            }
            (self.taken_at, self.epoch) = (self.epoch.midpoint(epoch), epoch);
        }
        agrees
    }

    /// Weighs every hypothesis by one hearing. Each candidate has been advanced to its epoch.
    /// `taken` is the chance that the tag was taken out since it was last heard.
    pub fn hear<'a>(
        &mut self,
        (epoch, evidence): (Epoch, Evidence),
        stayed_s: f32,
        taken: f32,
        container: impl Fn(TagId) -> Option<&'a Container>,
        air: Air,
    ) {
        let heard = Witness {
            heard: Some(evidence),
            tags: 1.0,
            silence: 0.0,
        };
        let whole = Stretch {
            from: self.epoch,
            to: epoch,
            stayed_s,
        };
        let last = Stretch {
            from: epoch - 1,
            ..whole
        };
        // Weight on a container beside its own is doubt, and no sign that the tag has been moved.
        let is_placed = || {
            self.belief()
                .best()
                .is_some_and(|(_, chance)| chance > 1.0 - WORTH_PLACING)
        };
        let change = self.chance_of_change();
        let calm = change < WORTH_PLACING || (change < 0.5 && is_placed());

        // All hypotheses must be weighed on the same evidence, so if one has forgotten part of the
        // tag's silence, none counts it.
        let recalled = self.candidates.iter().all(|candidate| {
            container(candidate.container)
                .is_some_and(|container| container.steps_after(self.epoch).is_some())
        });
        let mut likelihoods = [0.0; MAX_CANDIDATES];
        let (mut taken_out, mut silent) = (0.0, 0.0);
        for (candidate, likelihood) in self.candidates.iter_mut().zip(&mut likelihoods) {
            let Some(container) = container(candidate.container) else {
                continue;
            };
            let kept = if recalled {
                candidate.pair.expected_silence(whole, air.scans)
            } else {
                0.0
            };
            // As in `Belief::advance`, it may have been taken at any time in its silence.
            (taken_out, silent) = (
                taken_out + candidate.weight * taken,
                silent + candidate.weight * taken * 2.0 / (2.0 + kept),
            );
            *likelihood = f64::from(1.0 - taken)
                * if recalled {
                    travel(&mut candidate.pair, container, whole, heard, air)
                } else {
                    candidate.pair = container.belief;
                    candidate.pair.advance(last, &[heard], air).into()
                };
        }

        let free = &mut self.free;
        let mut carried = free.belief;
        let mut stayed = f64::from(free.weight * carried.advance(whole, &[heard], air));
        if !recalled {
            let silence = Stretch {
                to: epoch - 1,
                ..whole
            };
            stayed /= f64::from({ free.belief }.advance(
                silence,
                &[Witness {
                    heard: None,
                    ..heard
                }],
                air,
            ));
        }
        // A loose tag can be packed, too.
        let repacked = if taken_out > 0.0 { 0.0 } else { taken };
        let mut fresh = Belief::ELSEWHERE;
        let joined = f64::from(silent * fresh.advance(last, &[heard], air));
        let share = (joined / (stayed + joined).max(f64::MIN_POSITIVE)) as f32;
        free.belief = Belief::mix([(carried, 1.0 - share), (fresh, share)]);
        let unplaced = free.unplaced
            * if free.weight > 0.5 {
                (-((epoch - self.epoch) as f32) / PLACING_S).exp()
            } else {
                1.0
            };
        free.unplaced = (unplaced + repacked).min(1.0) * (1.0 - share) + share;
        free.after_change = free.after_change * (1.0 - share) + share;
        if calm {
            self.taken_at = self.epoch.midpoint(epoch);
        }

        let weighed =
            |(candidate, likelihood): (&Candidate, f64)| f64::from(candidate.weight) * likelihood;
        let total = (self
            .candidates
            .iter()
            .zip(likelihoods)
            .map(weighed)
            .sum::<f64>()
            + stayed
            + joined)
            .max(f64::MIN_POSITIVE);
        for (candidate, likelihood) in self.candidates.iter_mut().zip(likelihoods) {
            candidate.weight = (f64::from(candidate.weight) * likelihood / total) as f32;
        }
        free.weight = ((stayed + joined) / total) as f32;
        self.epoch = epoch;
    }
}

/// Takes the container's steps again with the tag inside, and gives the likelihood of the tag's
/// silence and its hearing: that of the two together, over that of the container alone.
fn travel(
    pair: &mut Belief,
    container: &Container,
    whole: Stretch,
    heard: Witness,
    air: Air,
) -> f64 {
    let (mut likelihood, mut silence) = (1.0, 0.0);
    for step in container.steps_after(whole.from).into_iter().flatten() {
        let tag = Witness {
            heard: heard.heard.filter(|_| step.stretch.to == whole.to),
            silence,
            ..heard
        };
        likelihood *= f64::from(pair.advance(step.stretch, &[step.witness, tag], air))
            / f64::from(step.likelihood);
        silence += pair.expected_silence(step.stretch, air.scans);
    }
    likelihood
}
