//! A tag that is found among more containers than can be kept as candidates, none of which stands
//! out, as all stock is on a site's first day.
//!
//! Any that were kept would be a guess, and the tag would seem to change container when its own
//! left. So it keeps none until it moves, and its free weight stands for all of them.

use serde::{Deserialize, Serialize};

use super::{Containment, MAX_CANDIDATES, Offer};
use crate::tags::{ClassId, TagId};

/// The commonest class among the containers, and the chance that the tag is in one of that class.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crowd {
    class: ClassId,
    chance: f32,
}

impl Containment {
    /// Tells whether the offers are a crowd, and if so settles for that. `packed` is the chance that
    /// a tag beside containers is in one.
    pub fn join_crowd(
        &mut self,
        offers: &[Offer],
        packed: f32,
        class_of: impl Fn(TagId) -> ClassId,
    ) -> bool {
        let offered: f32 = offers.iter().map(|offer| offer.fit).sum();
        let stands_out = |offer: &Offer| offer.fit * MAX_CANDIDATES as f32 >= offered;
        self.crowd = None;
        if self.taken_at().is_none()
            && offers.len() > MAX_CANDIDATES
            && !offers.iter().any(stands_out)
        {
            let mut fits: Vec<_> = (offers.iter())
                .map(|offer| (class_of(offer.container), offer.fit))
                .collect();
            fits.sort_by_key(|&(class, _)| class);
            let classes = fits.chunk_by(|a, b| a.0 == b.0).map(|same| Crowd {
                class: same[0].0,
                chance: packed * same.iter().map(|(_, fit)| fit).sum::<f32>() / offered,
            });
            self.crowd = classes.max_by(|a, b| a.chance.total_cmp(&b.chance));
            self.free.unplaced = 0.0;
        }
        self.is_in_crowd()
    }

    pub fn is_in_crowd(&self) -> bool {
        self.crowd.is_some()
    }

    /// That it is in some container of this class, though which is not known.
    pub fn chance_of_crowd(&self, class: ClassId) -> f32 {
        let crowd = self.crowd.filter(|crowd| crowd.class == class);
        crowd.map_or(0.0, |crowd| self.free.weight * crowd.chance)
    }

    pub fn chance_of_none(&self, packed: f32) -> f32 {
        self.free.weight * self.crowd.map_or(1.0, |_| 1.0 - packed)
    }
}
