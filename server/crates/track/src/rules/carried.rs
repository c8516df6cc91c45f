//! An exposure goes on from site to site. Every other rule is about one site.

use model::rule::RuleKind;
use serde::{Deserialize, Serialize};

use super::{Compiled, RuleId};
use crate::{
    Engine, Millis,
    clock::{EPOCH_MS, Stamp, epoch_of},
    tags::TagId,
};

/// An exposure that begins within this time of a tag's arrival is the one that it arrived in.
const ARRIVAL_MS: Millis = 10_000;

/// A run as it travels, in whole seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    /// A place in its message's list of rules.
    pub rule: u8,
    pub since: Option<Stamp>,
    pub spent_s: u32,
    pub is_raised: bool,
}

impl Carried {
    /// Takes the runs of one case's tags. These went from zone to zone together, so starts that are
    /// moments apart differ only by when each tag was first heard, and the earliest is the truest.
    pub fn agree<'a>(runs: impl Iterator<Item = &'a mut Self>) {
        let mut starts: Vec<_> = runs.filter_map(|run| run.since.as_mut()).collect();
        starts.sort_by_key(|since| since.epoch());
        let mut first = None;
        for since in starts {
            let is_near = |first: &Stamp| (since.epoch() - first.epoch()) * EPOCH_MS < ARRIVAL_MS;
            *since = first.filter(is_near).unwrap_or(*since);
            first = Some(*since);
        }
    }
}

impl Compiled {
    pub(super) fn is_exposure(&self) -> bool {
        matches!(self.rule.kind, RuleKind::Exposure { .. })
    }
}

impl Engine {
    /// The tag's runs as they stand at `time`. Their rules' ids are added to `names`.
    pub(crate) fn carried(&self, id: TagId, time: Millis, names: &mut Vec<String>) -> Vec<Carried> {
        let mut carried = Vec::new();
        for rule in self.rules.all.iter().filter(|rule| rule.is_exposure()) {
            let run = self.run(id, rule.id);
            if run.since.is_none() && run.spent_ms == 0 {
                continue;
            }
            let known = names.iter().position(|name| *name == rule.rule.id);
            let place = known.unwrap_or_else(|| {
                names.push(rule.rule.id.clone());
                names.len() - 1
            });
            let is_due = (run.since.iter()).any(|since| since + rule.for_ms - run.spent_ms <= time);
            carried.push(Carried {
                rule: place as u8,
                since: run.since.map(|since| Stamp::of(epoch_of(since))),
                spent_s: u32::try_from(run.spent_ms / EPOCH_MS).unwrap_or(u32::MAX),
                is_raised: run.is_raised() || (is_due && !self.is_protected(rule, id, 0.5)),
            });
        }
        carried
    }

    /// A supplier may yet tell that an exposure which has ended here began earlier.
    pub(super) fn note_end(&mut self, id: TagId, rule: RuleId, since: Millis, time: Millis) {
        if let Some(journey) = &mut self.tags[id].journey
            && !journey.is_answered
            && since <= journey.arrived + ARRIVAL_MS
        {
            journey.ended.retain(|&(other, _)| other != rule);
            journey.ended.push((rule, time));
        }
    }

    /// Joins a supplier's run, which lasted until the tag arrived, to the one since.
    pub(crate) fn inherit_run(&mut self, id: TagId, name: &str, carried: &Carried) {
        let tag = &self.tags[id];
        let fits =
            |rule: &Compiled| rule.rule.id == name && rule.is_exposure() && rule.applies_to(tag);
        let (Some(place), Some(journey)) = (self.rules.all.iter().position(fits), &tag.journey)
        else {
            return;
        };
        let (rule, arrived) = (&self.rules.all[place], journey.arrived);
        let (mut run, for_ms) = (self.run(id, rule.id), rule.for_ms);
        let ended = journey.ended.iter().find(|&&(other, _)| other == rule.id);
        let ended = ended.map(|&(_, time)| time);
        let since = carried
            .since
            .map(|since| (since.epoch() * EPOCH_MS).min(arrived));
        let goes_on = since.is_some() && run.since.is_some_and(|own| own <= arrived + ARRIVAL_MS);
        let is_owed = !carried.is_raised && !run.is_raised() && !self.is_protected(rule, id, 0.5);
        let before_ms = Millis::from(carried.spent_s) * EPOCH_MS;

        if goes_on {
            run.since = since;
        }
        if rule.is_cumulative() {
            let started = since.unwrap_or(arrived);
            run.spent_ms += before_ms + if goes_on { 0 } else { arrived - started };
            run.is_raised_elsewhere |= carried.is_raised;
            if is_owed && run.spent_ms >= for_ms {
                // Later stretches are not remembered one by one, so it is dated to the first, or now.
                let due = Some(started + for_ms - before_ms).filter(|&due| Some(due) <= ended);
                self.raise(
                    id,
                    place,
                    &mut run,
                    started,
                    due.unwrap_or(self.settled_until()),
                );
            }
        } else if goes_on {
            run.is_raised_elsewhere |= carried.is_raised;
        } else if let Some((since, ended)) = since.zip(ended)
            && !carried.is_raised
            && (since + for_ms <= ended && ended < arrived + for_ms)
            && !self.is_protected(rule, id, 0.5)
        {
            let mut past = super::Run::default();
            self.raise(id, place, &mut past, since, since + for_ms);
            self.clear(&mut past, ended);
        }
        let since = run.since.filter(|_| !run.is_raised());
        run.timer = since.map(|since| since + for_ms - run.spent_ms);
        self.store(id, run);
    }
}
