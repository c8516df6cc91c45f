//! A copy of a tag's state in its own user memory, which serves until the supplier answers.
//!
//! | Bits | Field |
//! |---|---|
//! | 4, 4 | version, and the number of runs |
//! | 16, 32 | the site's fingerprint, and the time in seconds |
//! | 24, 8 | the container's fingerprint or 0, and the runner-up's weight |
//! | 16, 1, 1, 23, 23 | each run: its rule's fingerprint, whether it is raised and running, and the seconds of this stretch and of earlier ones |
//! | 24 | a checksum of all that and the EPC |

use model::{epc::Epc, site::ZoneKind};
use serde::{Deserialize, Serialize};

use super::{
    ROAD_MS,
    message::{MAX_CONTAINERS, Weight},
    receiver::CONTAINER_WAIT_S,
};
use crate::{
    Engine, Millis,
    candidates::OFFERS,
    clock::{EPOCH_MS, Epoch, Stamp, epoch_of},
    rules::Carried,
    tags::TagId,
};

const VERSION: u8 = 1;
const HEAD_BYTES: usize = 11;
const RUN_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 3;
const MAX_RUNS: usize = 15;

// Gen2 memory is written in 16-bit words, so a copy must need no padding.
const _: () =
    assert!((HEAD_BYTES + CHECKSUM_BYTES).is_multiple_of(2) && RUN_BYTES.is_multiple_of(2));

/// A copy is used once, so it waits this long after the arrival for its container to be heard.
const CONTAINER_PATIENCE_MS: Millis = 10_000;

/// 97 days.
const MAX_S: u64 = (1 << 23) - 1;

pub type SitePrint = [u8; 2];

#[derive(Serialize, Deserialize)]
pub struct Memory {
    site: SitePrint,
    written: Epoch,
    container: [u8; 3],
    runner_up: Weight,
    runs: Vec<([u8; 2], Carried)>,
}

pub fn fingerprint<const BYTES: usize>(bytes: impl AsRef<[u8]>) -> [u8; BYTES] {
    let hash = blake3::hash(bytes.as_ref());
    std::array::from_fn(|place| hash.as_bytes()[place])
}

impl Memory {
    /// None if some part of it is too large.
    fn encode(&self, epc: &Epc) -> Option<Vec<u8>> {
        let count = Some(self.runs.len()).filter(|&count| count <= MAX_RUNS)?;
        let mut bytes = vec![VERSION << 4 | count as u8];
        bytes.extend(self.site);
        bytes.extend(u32::try_from(self.written).ok()?.to_be_bytes());
        bytes.extend(self.container);
        bytes.push(self.runner_up.0);
        for (rule, run) in &self.runs {
            let age_s = run
                .since
                .map_or(0, |since| (self.written - since.epoch()).max(0));
            let [age_s, spent_s] = [age_s as u64, run.spent_s.into()];
            if age_s.max(spent_s) > MAX_S {
                return None;
            }
            let flags = u64::from(run.is_raised) << 1 | u64::from(run.since.is_some());
            bytes.extend(rule);
            bytes.extend(&(flags << 46 | age_s << 23 | spent_s).to_be_bytes()[2..]);
        }
        bytes.extend(checksum(epc, &bytes));
        Some(bytes)
    }

    /// Whatever follows it in the tag's memory is ignored.
    fn decode(epc: &Epc, bytes: &[u8]) -> Option<Self> {
        let (body, _) = Engine::copy_in(epc, bytes)?.split_last_chunk::<CHECKSUM_BYTES>()?;
        let (head, runs) = body.split_at(HEAD_BYTES);
        let written = u32::from_be_bytes(*head[3..].first_chunk()?).into();
        let run = |run: &[u8; RUN_BYTES]| {
            let bits = u64::from_be_bytes(*run);
            let since = Stamp::of(written - (bits >> 23 & MAX_S) as Epoch);
            let carried = Carried {
                rule: 0,
                since: (bits >> 46 & 1 == 1).then_some(since),
                spent_s: (bits & MAX_S) as u32,
                is_raised: bits >> 47 & 1 == 1,
            };
            ([run[0], run[1]], carried)
        };
        Some(Self {
            site: *head[1..].first_chunk()?,
            written,
            container: *head[7..].first_chunk()?,
            runner_up: Weight(head[10]),
            runs: runs.as_chunks().0.iter().map(run).collect(),
        })
    }
}

fn checksum(epc: &Epc, body: &[u8]) -> [u8; CHECKSUM_BYTES] {
    fingerprint([epc.bytes(), body].concat())
}

impl Engine {
    /// Whether the tag's latest settled stay is at an exit. Only then is its state the one that it
    /// travels in. None if it has not been heard.
    pub fn has_reached_exit(&self, epc: &Epc) -> Option<bool> {
        let tag = &self.tags[self.tags.find(epc)?];
        let is_exit = |zone| self.layout.zone_at(zone).kind == ZoneKind::Exit;
        let settled = tag.visit.as_ref().map(|visit| is_exit(visit.zone));
        settled.or(tag.shown.map(|_| false))
    }

    /// The copy that a tag's user memory begins with, if it is whole and that tag's own.
    pub fn copy_in<'a>(epc: &Epc, memory: &'a [u8]) -> Option<&'a [u8]> {
        let first = memory.first().filter(|&first| first >> 4 == VERSION)?;
        let body_bytes = HEAD_BYTES + RUN_BYTES * usize::from(first & 15);
        let copy = memory.get(..body_bytes + CHECKSUM_BYTES)?;
        let (body, sum) = copy.split_at(body_bytes);
        (sum == checksum(epc, body)).then_some(copy)
    }

    /// What to write to a tag as it leaves: 14 bytes, and 8 for each rule that is running. None if
    /// the tag is not known, or its state does not fit.
    pub fn tag_memory(&self, epc: &Epc, capacity_bytes: usize) -> Option<Vec<u8>> {
        let (id, now) = (self.tags.find(epc)?, self.clock.now()?);
        let (weights, mut names) = (self.weights(id), Vec::new());
        let runs = self.carried(id, self.settled_until(), &mut names);
        let container = weights.first().and_then(|(epc, _)| epc.as_ref());
        let memory = Memory {
            site: fingerprint(&self.layout.site),
            written: epoch_of(now),
            container: container.map_or([0; 3], |epc| fingerprint(epc.bytes())),
            runner_up: weights.get(1).map_or(Weight::LEAST, |&(_, weight)| weight),
            runs: names.iter().map(fingerprint).zip(runs).collect(),
        };
        memory
            .encode(epc)
            .filter(|bytes| bytes.len() <= capacity_bytes)
    }

    /// It waits until the read that it came with has been weighed.
    pub(crate) fn take_memory(&mut self, epc: &Epc, bytes: &[u8]) {
        let suppliers = self
            .migration
            .links
            .iter()
            .flat_map(|links| &links.suppliers);
        if let Some(memory) = Memory::decode(epc, bytes)
            && suppliers.map(fingerprint).any(|site| site == memory.site)
            && let Some((id, now)) = self.tags.find(epc).zip(self.clock.now())
        {
            let due = self
                .migration
                .to_recall
                .entry(epoch_of(now) + CONTAINER_WAIT_S);
            due.or_default().push((id, memory));
        }
    }

    pub(crate) fn recall_memories(&mut self) {
        while let Some(due) = self.migration.to_recall.first_entry()
            && *due.key() <= self.closed
        {
            for (id, memory) in due.remove() {
                self.recall(id, memory);
            }
        }
    }

    fn recall(&mut self, id: TagId, memory: Memory) {
        let Some((tag, visit)) = self.tags.get(id).and_then(|tag| Some((tag, tag.here()?))) else {
            return;
        };
        // A tag that comes back may still hold the copy that it brought the last time.
        let Some(arrived) = (tag.journey.iter())
            .find(|journey| {
                !journey.is_return && !journey.is_answered && journey.copied_from.is_none()
            })
            .map(|journey| journey.arrived)
            .filter(|arrived| (0..ROAD_MS).contains(&(arrived - memory.written * EPOCH_MS)))
        else {
            return;
        };
        let beside = self.floor.containers(visit.zone).iter().rev();
        let beside = beside.map(|&other| &self.tags[other].epc);
        let is_named = |epc: &&Epc| fingerprint(epc.bytes()) == memory.container;
        let named = beside.clone().take(OFFERS).find(is_named);
        let mut has_told = named.is_some();
        if let Some(named) = named {
            let others = beside.filter(|&epc| epc != named).take(MAX_CONTAINERS - 1);
            let others = others.map(|epc| (Some(epc.clone()), memory.runner_up));
            let weights: Vec<_> = others
                .chain([(Some(named.clone()), Weight::BEST)])
                .collect();
            self.inherit_weights(id, &weights);
        } else if memory.container != [0; 3]
            && self.settled_until() < arrived + CONTAINER_PATIENCE_MS
        {
            let next = self.migration.to_recall.entry(self.closed + 1);
            return next.or_default().push((id, memory));
        }
        for (print, mut run) in memory.runs {
            let mut rules = self.rules.all.iter();
            if let Some(rule) = rules.find(|rule| fingerprint(&rule.rule.id) == print) {
                // What fell due on the road is the supplier's to raise.
                let left_ms = rule.for_ms - i64::from(run.spent_s) * EPOCH_MS;
                run.is_raised |= run
                    .since
                    .is_some_and(|since| since.epoch() * EPOCH_MS + left_ms <= arrived);
                self.inherit_run(id, &rule.rule.id.clone(), &run);
                has_told = true;
            }
        }
        // The supplier's answer is passed over from here on, so a copy that told nothing must not count.
        if has_told && let Some(journey) = &mut self.tags[id].journey {
            journey.copied_from = Some(memory.site);
        }
    }
}
