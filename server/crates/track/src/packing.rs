//! Where cases hold about the same number of items, counting them settles what the reads cannot.
//!
//! An item that a belt missed is likelier in the case that is one short. So each newly arrived case
//! gets a bias on its weight as a candidate, which brings its expected count towards the usual one.
//! The usual count and its spread are learnt; where sizes vary, the biases come to nothing.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::{Engine, clock::Epoch, tags::TagId};

/// A case is counted for this long after it is first heard, at this interval.
const COUNTING_S: i64 = 90;
const INTERVAL_S: i64 = 10;

/// An item may be first heard this long before its case.
const LEAD_S: i64 = 60;

/// How many of the latest cases tell the usual count.
const SAMPLES: std::ops::RangeInclusive<usize> = 8..=128;
const LEAST_VARIANCE: f32 = 0.5;

/// In log odds. A case that really is half empty cannot take items that were clearly seen elsewhere.
const MAX_BIAS: f32 = 2.5;
const ROUNDS: usize = 12;

#[derive(Default, Serialize, Deserialize)]
pub struct Packing {
    /// Items by when they were first heard.
    arrivals: VecDeque<(Epoch, TagId)>,
    /// What the reads alone gave for the latest cases.
    samples: VecDeque<Count>,
    counted_at: Epoch,
}

/// The sum of each item's chance of being in one case.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Count {
    mean: f32,
    variance: f32,
}

/// One item's chance of one case, by the reads alone.
struct Claim {
    item: TagId,
    /// A place among the cases being counted.
    case: Option<usize>,
    weight: f32,
}

impl Packing {
    pub fn note_arrival(&mut self, item: TagId, epoch: Epoch) {
        self.arrivals.push_back((epoch, item));
    }

    /// Given that a belt misses some.
    pub fn could_be_one_case(&self, items: usize) -> bool {
        self.usual().is_none_or(|usual| {
            let slack = usual.mean / 3.0 + 3.0 * usual.variance.sqrt();
            (usual.mean / 2.0 - slack..usual.mean + slack).contains(&(items as f32))
        })
    }

    /// The median count, and the part of the counts' spread that doubt does not explain.
    fn usual(&self) -> Option<Count> {
        let median = |of: &dyn Fn(&Count) -> f32| {
            let mut all: Vec<f32> = self.samples.iter().map(of).collect();
            *all.select_nth_unstable_by(self.samples.len() / 2, f32::total_cmp)
                .1
        };
        SAMPLES.contains(&self.samples.len()).then(|| {
            let mean = median(&|count| count.mean);
            // The median deviation of a normal distribution is 0.675 of its standard one.
            let spread = median(&|count| (count.mean - mean).abs()) / 0.675;
            let variance = spread * spread - median(&|count| count.variance);
            Count {
                mean,
                variance: variance.max(LEAST_VARIANCE),
            }
        })
    }
}

impl Engine {
    pub(crate) fn count_cases(&mut self) {
        let (now, before, packing) = (self.closed, self.packing.counted_at, &mut self.packing);
        if now - before < INTERVAL_S {
            return;
        }
        packing.counted_at = now;
        while packing
            .arrivals
            .pop_front_if(|(at, _)| *at + COUNTING_S + LEAD_S < now)
            .is_some()
        {}

        let (mut cases, mut claims) = (BTreeMap::new(), Vec::new());
        for &(_, item) in &packing.arrivals {
            let Some(tag) = self.tags.get(item) else {
                continue;
            };
            for (container, weight) in tag.containment.unbiased() {
                let is_new = self
                    .tags
                    .get(container)
                    .is_some_and(|case| before < case.born + COUNTING_S);
                let next = cases.len();
                let case = is_new.then(|| *cases.entry(container).or_insert(next));
                claims.push(Claim { item, case, weight });
            }
        }

        let mut biases = vec![0.0; cases.len()];
        let unbiased = count(&claims, &biases);
        if let Some(usual) = packing.usual() {
            balance(&claims, &mut biases, usual);
        }
        for (&case, &place) in &cases {
            if self.tags[case].born + COUNTING_S <= now {
                packing.samples.push_front(unbiased[place]);
                packing.samples.truncate(*SAMPLES.end());
            }
        }
        for claims in claims
            .chunk_by(|a, b| a.item == b.item)
            .filter(|claims| claims.len() > 1)
        {
            let item = claims[0].item;
            self.tags[item]
                .containment
                .bias(|case| cases.get(&case).map(|&place| biases[place]));
            self.adopt(item);
        }
    }
}

/// Solves bias = (usual count - expected count) / usual variance for every case, by damped Newton
/// steps. That is the likeliest sharing under a normal prior on each count.
fn balance(claims: &[Claim], biases: &mut [f32], usual: Count) {
    for _ in 0..ROUNDS {
        for (count, bias) in count(claims, biases).into_iter().zip(&mut *biases) {
            let step = (usual.mean - count.mean - usual.variance * *bias)
                / (count.variance + usual.variance);
            *bias = (*bias + (step / 2.0).clamp(-1.0, 1.0)).clamp(-MAX_BIAS, MAX_BIAS);
        }
    }
}

fn count(claims: &[Claim], biases: &[f32]) -> Vec<Count> {
    let odds: Vec<f32> = biases.iter().map(|bias| bias.exp()).collect();
    let biased = |claim: &Claim| claim.weight * claim.case.map_or(1.0, |case| odds[case]);
    let mut counts = vec![Count::default(); biases.len()];
    for claims in claims.chunk_by(|a, b| a.item == b.item) {
        let packed: f32 = claims.iter().map(|claim| claim.weight).sum();
        let scale = packed
            / claims
                .iter()
                .map(biased)
                .sum::<f32>()
                .max(f32::MIN_POSITIVE);
        for claim in claims {
            if let Some(case) = claim.case {
                let chance = scale * biased(claim);
                counts[case].mean += chance;
                counts[case].variance += chance * (1.0 - chance);
            }
        }
    }
    counts
}
