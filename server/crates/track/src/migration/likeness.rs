//! Lossless compression of the rule states of one case's tags, which are mostly alike.
//!
//! The state nearest to all the others is the representative. It is written as its difference from
//! the last case's, and any other as its difference from it. An empty state costs nothing.

use serde::{Deserialize, Serialize};

/// The representative is the best of the first so many states.
const CONTENDERS: usize = 32;

/// Far more than a tag under every rule has.
const MAX_STATE_BYTES: usize = 8_192;

pub type State = Vec<u8>;

/// The states of several cases' tags.
#[derive(Default, Serialize, Deserialize)]
pub struct Packed {
    /// Each is written once, and named by its place here.
    differences: Vec<Difference>,
    /// None where every state is empty.
    cases: Vec<Option<Case>>,
}

#[derive(Serialize, Deserialize)]
struct Case {
    representative: usize,
    /// A bit for each tag that has that very state.
    same: Vec<u8>,
    /// A tag's place, and its difference.
    others: Vec<(usize, usize)>,
}

/// The state's length; and for each eight bytes, a bit for each that is not the model's, and then
/// what to add to those.
#[derive(PartialEq, Serialize, Deserialize)]
struct Difference(usize, Vec<u8>);

impl Difference {
    fn of(state: &[u8], model: &[u8]) -> Self {
        let model = model.iter().chain(std::iter::repeat(&0));
        let steps = state
            .iter()
            .zip(model)
            .map(|(own, model)| own.wrapping_sub(*model));
        let mut bytes = Vec::new();
        for steps in steps.collect::<Vec<_>>().chunks(8) {
            bytes.push((steps.iter().rev()).fold(0, |bits, &step| bits << 1 | u8::from(step != 0)));
            bytes.extend(steps.iter().filter(|&&step| step != 0));
        }
        while bytes.pop_if(|byte| *byte == 0).is_some() {}
        Self(state.len(), bytes)
    }

    fn apply(&self, model: &[u8]) -> Option<State> {
        let (mut state, mut bytes) = (model.to_vec(), self.1.iter());
        state.resize(Some(self.0).filter(|&len| len <= MAX_STATE_BYTES)?, 0);
        for chunk in state.chunks_mut(8) {
            let bits = bytes.next().copied().unwrap_or(0);
            for place in (0..8).filter(|place| bits >> place & 1 == 1) {
                let byte = chunk.get_mut(place)?;
                *byte = byte.wrapping_add(*bytes.next()?);
            }
        }
        bytes.next().is_none().then_some(state)
    }
}

impl Packed {
    pub fn of(cases: &[Vec<State>]) -> Self {
        let (mut packed, mut model) = (Self::default(), &State::new());
        for states in cases {
            let Some(best) = representative(states) else {
                packed.cases.push(None);
                continue;
            };
            let mut case = Case {
                representative: packed.name(Difference::of(best, model)),
                same: Vec::new(),
                others: Vec::new(),
            };
            for (place, state) in states.iter().enumerate() {
                if state == best {
                    case.same.resize(place / 8 + 1, 0);
                    case.same[place / 8] |= 1 << (place % 8);
                } else if !state.is_empty() {
                    case.others
                        .push((place, packed.name(Difference::of(state, best))));
                }
            }
            packed.cases.push(Some(case));
            model = best;
        }
        packed
    }

    /// `counts` is how many tags each case has. None if it is malformed.
    pub fn states(&self, counts: &[usize]) -> Option<Vec<Vec<State>>> {
        let mut model = State::new();
        let unpack = |(case, &count): (&Option<Case>, &usize)| {
            let mut states = vec![State::new(); count];
            let Some(case) = case else {
                return Some(states);
            };
            model = self.differences.get(case.representative)?.apply(&model)?;
            for (place, state) in states.iter_mut().enumerate() {
                if case
                    .same
                    .get(place / 8)
                    .is_some_and(|bits| bits >> (place % 8) & 1 == 1)
                {
                    state.clone_from(&model);
                }
            }
            for &(place, difference) in &case.others {
                *states.get_mut(place)? = self.differences.get(difference)?.apply(&model)?;
            }
            Some(states).filter(|_| case.others.len() < count)
        };
        let cases = self.cases.iter().zip(counts).map(unpack);
        (self.cases.len() == counts.len()).then(|| cases.collect())?
    }

    fn name(&mut self, difference: Difference) -> usize {
        let known = self
            .differences
            .iter()
            .position(|known| *known == difference);
        known.unwrap_or_else(|| {
            self.differences.push(difference);
            self.differences.len() - 1
        })
    }
}

fn representative(states: &[State]) -> Option<&State> {
    let held = || states.iter().filter(|state| !state.is_empty());
    let cost = |contender: &&State| {
        let unlike = held().filter(|state| state != contender);
        unlike
            .map(|state| 1 + Difference::of(state, contender).1.len())
            .sum::<usize>()
    };
    held().take(CONTENDERS).min_by_key(cost)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn any_states_come_back_as_they_were() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..300 {
            let counts: Vec<_> = (0..rng.usize(..5)).map(|_| rng.usize(..40)).collect();
            let mut state = |_| {
                (0..rng.usize(..3) * 9)
                    .map(|_| rng.u8(..3).wrapping_sub(1))
                    .collect()
            };
            let cases: Vec<Vec<State>> = counts
                .iter()
                .map(|&count| (0..count).map(&mut state).collect())
                .collect();
            assert_eq!(Packed::of(&cases).states(&counts), Some(cases));
        }
    }

    #[test]
    fn the_representative_is_the_state_nearest_to_the_rest() {
        let states = [vec![9, 9], vec![], vec![1, 2], vec![1, 3], vec![1, 2]];
        assert_eq!(representative(&states), Some(&vec![1, 2]));
    }
}
