//! Follows a case or pallet by its own tag and its members', and remembers how it got there.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::belief::{Air, Belief, Evidence, Stretch, Sums, Witness};
use crate::clock::Epoch;

/// The steps kept for tags that are not heard in every epoch: so many, and none older than this.
const STEPS: usize = 40;
const STEP_AGE: i64 = 120;

/// The most, in log odds, that one member can say against a zone, and that all together can. The
/// container's own tag can say more, so goods that are unpacked do not take their case along.
const MEMBER_SAY: f32 = 4.0;
const SAY_PER_MEMBER: f32 = 1.3;
const MEMBERS_SAY: f32 = 4.0;

/// The share of a miss's log odds that counts, since a member may be blocked or gone.
const MISS_SAY: f32 = 0.3;

/// Fewer than this share of the members that a zone should have heard are strays, or not members.
const QUORUM: f32 = 0.25;

#[derive(Debug, Serialize, Deserialize)]
pub struct Container {
    pub belief: Belief,
    /// How many tags are surely in it.
    pub members: u32,
    epoch: Epoch,
    silence: f32,
    steps: VecDeque<Step>,
}

/// One advance of the container's belief, which a tag that may be inside can take again with it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Step {
    pub stretch: Stretch,
    pub witness: Witness,
    pub likelihood: f32,
}

/// What a container's members heard in one epoch.
#[derive(Default)]
pub struct Votes {
    logs: Sums,
    voters: f32,
}

impl Votes {
    pub fn add(&mut self, evidence: &Evidence, epoch: Epoch, air: Air) {
        let log =
            |(zone, odds): (_, f32)| (zone, odds.ln() - air.scans.silence(zone, epoch - 1, epoch));
        let best = evidence
            .iter()
            .map(log)
            .fold(0.0, |best: f32, (_, log)| best.max(log));
        for (zone, log) in evidence.iter().map(log) {
            self.logs.add(zone, (log - best + MEMBER_SAY).max(0.0));
        }
        self.voters += 1.0;
    }
}

impl Container {
    pub fn new(epoch: Epoch) -> Self {
        Self {
            belief: Belief::ELSEWHERE,
            members: 0,
            epoch,
            silence: 0.0,
            steps: VecDeque::new(),
        }
    }

    /// What its own tag and its members say together, if they amount to hearing it.
    pub fn evidence(
        &self,
        own: Option<Evidence>,
        mut votes: Votes,
        epoch: Epoch,
        air: Air,
    ) -> Option<Evidence> {
        let mut logs = Sums::default();
        // The members that were missed speak against the zones that would have heard them.
        let missed = (self.members as f32 - votes.voters).max(0.0);
        let missing = |zone| MISS_SAY * missed * air.scans.silence(zone, epoch - 1, epoch);
        for (zone, log) in votes.logs.as_mut_slice() {
            *log -= missing(*zone);
        }
        let best = votes
            .logs
            .as_mut_slice()
            .iter()
            .copied()
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let quorate = best.filter(|&(zone, _)| {
            let rate = 1.0 - (-air.scans.silence(zone, epoch - 1, epoch)).exp();
            votes.voters >= QUORUM * rate * self.members as f32
        });
        let Some((_, best)) = quorate else {
            // Where a shelf's reader is down, only they tell a stray read of its tag from a move.
            for (zone, odds) in own?.iter() {
                logs.add(zone, odds.ln() - missing(zone).min(MEMBERS_SAY));
            }
            return Some(Evidence::from_logs(logs.as_mut_slice()));
        };
        let say = MEMBERS_SAY.min(SAY_PER_MEMBER * votes.voters);
        for &mut (zone, log) in votes.logs.as_mut_slice() {
            logs.add(zone, (log - best + say).max(0.0));
        }
        own.iter()
            .flat_map(Evidence::iter)
            .for_each(|(zone, odds)| logs.add(zone, odds.ln()));
        Some(Evidence::from_logs(logs.as_mut_slice()))
    }

    /// Brings it up to `epoch`, unless it is there already.
    pub fn advance(&mut self, epoch: Epoch, heard: Option<Evidence>, stayed_s: f32, air: Air) {
        if epoch <= self.epoch {
            return;
        }
        let stretch = Stretch {
            from: self.epoch,
            to: epoch,
            stayed_s,
        };
        let witness = Witness {
            heard,
            tags: 1.0 + self.members as f32,
            silence: self.silence,
        };
        let likelihood = self.belief.advance(stretch, &[witness], air);
        self.silence = match heard {
            Some(_) => 0.0,
            None => self.silence + witness.tags * self.belief.expected_silence(stretch, air.scans),
        };
        self.epoch = epoch;
        while self.steps.len() >= STEPS
            || self
                .steps
                .front()
                .is_some_and(|step| step.stretch.to < epoch - STEP_AGE)
        {
            self.steps.pop_front();
        }
        if self.steps.len() == self.steps.capacity() {
            // Doubling would leave a third of every container's memory unused.
            self.steps.reserve_exact(4);
        }
        self.steps.push_back(Step {
            stretch,
            witness,
            likelihood,
        });
    }

    /// The steps after `epoch`, if it still has them all.
    pub fn steps_after(&self, epoch: Epoch) -> Option<impl Iterator<Item = &Step>> {
        let first = self
            .steps
            .iter()
            .rposition(|step| step.stretch.from == epoch)?;
        Some(self.steps.range(first..))
    }

    pub fn forget_steps(&mut self) {
        self.steps = VecDeque::new();
    }
}
