//! Rules on tags. Each is an automaton with one run for each tag, on the site's time: its condition
//! starts, a timer falls due and raises an alert, and the condition's end clears it.

mod carried;
mod chosen;
mod condition;
mod doubt;
mod mistaken;

use std::{collections::BTreeSet, sync::Arc};

use model::rule::{Rule, RuleKind};
use serde::{Deserialize, Serialize};

use self::mistaken::Pause;
pub use self::{carried::Carried, condition::Compiled};
use crate::{
    Alert, AlertId, Choices, Engine, Event, Millis, Subject, silence::Silent, tags::TagId,
};

pub type RuleId = u32;

/// Between looks at a run whose alert waits on a doubt, or that only a container's reads can end.
const RETRY_MS: Millis = 5_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Rules {
    pub all: Vec<Compiled>,
    next_id: RuleId,
    choices: Arc<Choices>,
    timers: BTreeSet<(Millis, TagId, RuleId)>,
    pub silent: Vec<Silent>,
}

/// Where one rule stands for one tag. A tag has none while there is nothing to remember.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub rule: RuleId,
    /// Since when the condition has held.
    pub since: Option<Millis>,
    /// What earlier stretches add up to, for a cumulative rule. For a zone that must be passed, 1
    /// once it has been.
    pub spent_ms: Millis,
    timer: Option<Millis>,
    pub alert: Option<AlertId>,
    /// A site that the tag came through raised this episode's alert.
    is_raised_elsewhere: bool,
    pause: Option<Pause>,
}

impl Run {
    fn is_raised(&self) -> bool {
        self.alert.is_some() || self.is_raised_elsewhere
    }
}

impl Rules {
    pub fn is_due(&self, now: Millis) -> bool {
        self.timers.first().is_some_and(|&(time, ..)| time <= now)
    }

    /// Whether some rule tells the two values apart.
    pub fn is_crossed(&self, metric: &str, before: Option<f64>, value: f64) -> bool {
        let mut rules = self.all.iter().filter(|rule| rule.metric == metric);
        rules.any(|rule| {
            let mut limits = rule.chosen.limits.iter().map(Some).chain([None]);
            limits.any(|own| {
                before.is_some_and(|before| rule.exceeds(own, before)) != rule.exceeds(own, value)
            })
        })
    }
}

impl Engine {
    /// A new rule takes in the stays under way. An edited one starts afresh.
    pub(crate) fn put_rule(&mut self, rule: &Rule, arrived: Millis) {
        let known = self
            .rules
            .all
            .iter()
            .find(|known| known.rule.id == rule.id)
            .map(|known| &known.rule);
        let applies = rule
            .site
            .as_ref()
            .is_none_or(|site| *site == self.layout.site);
        if applies
            && known.is_some_and(|known| {
                (&known.kind, &known.class, &known.parameters)
                    == (&rule.kind, &rule.class, &rule.parameters)
            })
        {
            return;
        }
        let from = if known.is_some() {
            self.settled_until()
        } else {
            0
        };
        self.remove_rule(&rule.id, arrived);
        if applies {
            self.rules.next_id += 1;
            self.rules.all.push(Compiled::new(
                self.rules.next_id,
                rule,
                self.clock.at(arrived),
                &self.rules.choices,
                &mut self.tags,
            ));
            for id in self.tags.ids().collect::<Vec<_>>() {
                self.review_rule(id, self.rules.all.len() - 1, from);
            }
        }
    }

    pub(crate) fn remove_rule(&mut self, name: &str, arrived: Millis) {
        let Some(place) = self
            .rules
            .all
            .iter()
            .position(|known| known.rule.id == name)
        else {
            return;
        };
        let (rule, now) = (self.rules.all.remove(place).id, self.clock.at(arrived));
        for id in self.tags.ids().collect::<Vec<_>>() {
            self.drop_run(id, rule, now);
        }
    }

    pub(crate) fn end_runs(&mut self, id: TagId) {
        for run in self.tags[id].runs.clone() {
            self.drop_run(id, run.rule, self.settled_until());
        }
    }

    /// Something about the tag changed at `time`.
    pub(crate) fn review(&mut self, id: TagId, time: Millis) {
        for place in 0..self.rules.all.len() {
            let tag = &self.tags[id];
            if !tag.runs.is_empty() || self.rules.all[place].applies_to(tag) {
                self.review_rule(id, place, time);
            }
        }
    }

    /// The tag was taken out of its container. Each time is an episode, until the next or it leaves.
    pub(crate) fn part(&mut self, id: TagId, time: Millis) {
        for place in 0..self.rules.all.len() {
            let rule = &self.rules.all[place];
            if matches!(rule.rule.kind, RuleKind::Parted {}) && rule.applies_to(&self.tags[id]) {
                let mut run = self.run(id, rule.id);
                self.clear(&mut run, time);
                self.raise(id, place, &mut run, time, time);
                self.store(id, run);
            }
        }
    }

    fn review_rule(&mut self, id: TagId, place: usize, time: Millis) {
        let (rule, tag) = (&self.rules.all[place], &self.tags[id]);
        let (rule_id, here) = (rule.id, tag.here().map(|visit| (visit.zone, visit.since)));
        if !rule.applies_to(tag) {
            return self.drop_run(id, rule_id, time);
        }
        // On the road it stays as it was at the exit.
        if rule.is_exposure() && self.is_on_the_road(id) {
            return;
        }
        let before = self.run(id, rule_id);
        let (mut run, time) = (
            before,
            time.max(tag.visit.as_ref().map_or(time, |visit| visit.since)),
        );
        match &rule.rule.kind {
            RuleKind::Parted {} if here.is_none() => self.clear(&mut run, time),
            RuleKind::Parted {} => {}
            RuleKind::Skipped { zone } => match here {
                Some((here, _)) => {
                    run.spent_ms |= Millis::from(*self.layout.zone_at(here).name == **zone);
                    run.since = run.since.or(Some(time));
                    self.clear(&mut run, time);
                }
                None => {
                    if let Some(since) = run.since.take().filter(|_| run.spent_ms == 0) {
                        self.raise(id, place, &mut run, since, time);
                    }
                }
            },
            _ => {
                let holds_since = self.holds_since(rule, id, &run, time);
                let holds_since = self.resume(id, &mut run, holds_since);
                if run.since.is_some() && run.since != holds_since {
                    self.stop(id, place, &mut run, holds_since.unwrap_or(time));
                }
                let rule = &self.rules.all[place];
                if let (None, Some(since)) = (run.since, holds_since) {
                    run.since = Some(since);
                    run.timer = (!run.is_raised()).then(|| since + rule.for_ms - run.spent_ms);
                }
                if here.is_none() {
                    run.spent_ms = 0;
                    self.clear(&mut run, time);
                }
            }
        }
        if run != before {
            self.store(id, run);
        }
    }

    fn stop(&mut self, id: TagId, place: usize, run: &mut Run, time: Millis) {
        let Some(since) = run.since.take() else {
            return;
        };
        let (rule, time) = (&self.rules.all[place], time.max(since));
        let (due, cumulative) = (since + rule.for_ms - run.spent_ms, rule.is_cumulative());
        let is_exposure = rule.is_exposure();
        let has_moved = is_exposure
            && !cumulative
            && self.tags[id]
                .here()
                .is_some_and(|visit| time <= visit.since);
        let due = match rule.rule.kind {
            RuleKind::Missing { .. } => run
                .timer
                .filter(|&timer| timer == due)
                .and_then(|_| self.missed_by(id, since, due)),
            // It was in doubt when it fell due, and has turned up elsewhere.
            _ if has_moved && run.timer != Some(due) => None,
            _ => Some(due),
        };
        if run.timer.take().is_some()
            && !run.is_raised()
            && let Some(due) = due.filter(|&due| due <= time)
            && !self.is_protected(rule, id, 0.5)
        {
            self.raise(id, place, run, since, due);
        }
        if is_exposure {
            self.note_end(id, run.rule, since, time);
        }
        // Time that has been used up is not got back, so a cumulative alert stays open.
        if cumulative {
            run.spent_ms += time - since;
        } else {
            if is_exposure && !run.is_raised() {
                run.pause = self.pause(id, since, time);
            }
            self.clear(run, time);
        }
    }

    pub(crate) fn fire_timers(&mut self, now: Millis) {
        while self.rules.is_due(now)
            && let Some((_, id, rule)) = self.rules.timers.pop_first()
            && let Some(place) = self.rules.all.iter().position(|known| known.id == rule)
        {
            let mut run = self.run(id, rule);
            let retry = self.settled_until().max(now) + RETRY_MS;
            let rule = &self.rules.all[place];
            let since = run.since.unwrap_or(now);
            let (due, missing) = (
                since + rule.for_ms - run.spent_ms,
                matches!(rule.rule.kind, RuleKind::Missing { .. }),
            );
            if missing && self.tags.vouched(id) > since {
                self.review_rule(id, place, now);
                continue;
            }
            let due = if missing {
                self.missed_by(id, since, due).filter(|&due| due <= now)
            } else {
                Some(due)
                    .filter(|_| !self.is_in_doubt(id, due) && !self.is_protected(rule, id, 0.5))
            };
            // Nothing more will be learnt of a tag that has left.
            let waits = due.is_none() && self.tags[id].here().is_some();
            if let Some(due) = due.filter(|_| !run.is_raised()) {
                self.raise(id, place, &mut run, since, due);
            }
            run.timer =
                (waits || (missing && self.tags[id].member_of().is_some())).then_some(retry);
            self.store(id, run);
        }
    }

    fn raise(
        &mut self,
        id: TagId,
        place: usize,
        run: &mut Run,
        started_at: Millis,
        raised_at: Millis,
    ) {
        let (rule, tag) = (self.rules.all[place].rule.id.clone(), &self.tags[id]);
        let id = AlertId::new(&self.layout.site, &rule, &tag.epc.to_string(), started_at);
        let zone = tag
            .visit
            .as_ref()
            .map(|visit| self.layout.zone_at(visit.zone).name.clone());
        run.alert = Some(id);
        self.events.push(Event::Raised(Alert {
            id,
            rule,
            subject: Subject::Tag(tag.epc.clone()),
            zone,
            started_at,
            raised_at,
        }));
    }

    fn clear(&mut self, run: &mut Run, time: Millis) {
        run.is_raised_elsewhere = false;
        self.events
            .extend(run.alert.take().map(|id| Event::Cleared { id, time }));
    }

    fn run(&self, id: TagId, rule: RuleId) -> Run {
        let known = self.tags[id].runs.iter().find(|run| run.rule == rule);
        known.copied().unwrap_or(Run {
            rule,
            ..Run::default()
        })
    }

    fn drop_run(&mut self, id: TagId, rule: RuleId, time: Millis) {
        if let Some(mut run) = self.tags[id]
            .runs
            .iter()
            .copied()
            .find(|run| run.rule == rule)
        {
            self.clear(&mut run, time);
            self.store(
                id,
                Run {
                    rule,
                    ..Run::default()
                },
            );
        }
    }

    /// Keeps a run, and its timer with it.
    fn store(&mut self, id: TagId, run: Run) {
        if let Some(time) = self.run(id, run.rule).timer {
            self.rules.timers.remove(&(time, id, run.rule));
        }
        self.rules
            .timers
            .extend(run.timer.map(|time| (time, id, run.rule)));
        let runs = &mut self.tags[id].runs;
        runs.retain(|known| known.rule != run.rule);
        if run
            != (Run {
                rule: run.rule,
                ..Run::default()
            })
        {
            runs.reserve_exact(1);
            runs.push(run);
        }
    }
}
