//! Adds another site's weights to those from the reads here.

use super::{Containment, Offer};
use crate::clock::Epoch;

/// The weight, beside the best, of a container that the other site did not list.
const UNLISTED: f32 = 3e-5;

impl Containment {
    /// Each offer's `fit`, and `loose`, is that site's weight beside its best. The two sites heard
    /// different reads, so their weights multiply, and it does not matter when this is done. The
    /// newest of the containers was first heard in the epoch `born`.
    pub fn inherit(&mut self, offers: Vec<Offer>, loose: f32, born: Epoch) {
        let weights = self.candidates.iter().map(|candidate| candidate.weight);
        let most = weights.fold(self.free.weight, f32::max);
        for offer in &offers {
            if self.chance_of(offer.container) == 0.0 {
                self.add(offer.container, offer.belief, most, false);
            }
        }
        for candidate in &mut self.candidates {
            let listed = offers
                .iter()
                .find(|offer| offer.container == candidate.container);
            candidate.weight *= listed.map_or(0.0, |offer| offer.fit) + UNLISTED;
            candidate.after_change &= listed.is_none();
        }
        self.free.weight *= loose + UNLISTED;
        (self.crowd, self.epoch) = (None, self.epoch.max(born));
        self.normalise();
    }
}
