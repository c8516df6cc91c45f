//! When each kind of rule's condition holds.

use model::{
    item::ItemKind,
    rule::{Rule, RuleKind},
};
use serde::{Deserialize, Serialize};

use super::{RuleId, Run, chosen::Chosen};
use crate::{
    Choices, Engine, Limits, Millis,
    log::as_json,
    tags::{ClassId, Tag, TagId, Tags},
};

/// An exposure runs until its container is this likely to protect it. Whether it did protect is
/// asked again when the alert falls due, by when more is known.
const SURELY_PROTECTED: f32 = 0.9;

/// Far beyond any real rule, and safe to add to a time.
const MAX_FOR_MS: Millis = 1 << 48;

#[derive(Serialize, Deserialize)]
pub struct Compiled {
    pub id: RuleId,
    #[serde(with = "as_json")]
    pub rule: Rule,
    /// In the site's time.
    pub made_at: Millis,
    pub for_ms: Millis,
    /// In lower case. Empty for a rule that has none.
    pub metric: String,
    class: ClassId,
    unless_in: ClassId,
    pub(super) chosen: Chosen,
}

impl Compiled {
    pub(super) fn new(
        id: RuleId,
        rule: &Rule,
        made_at: Millis,
        choices: &Choices,
        tags: &mut Tags,
    ) -> Self {
        let (metric, unless_in) = match &rule.kind {
            RuleKind::Exposure {
                metric, unless_in, ..
            } => (metric.trim().to_lowercase(), unless_in.as_deref()),
            _ => (String::new(), None),
        };
        let [class, unless_in] = [rule.class.as_deref(), unless_in]
            .map(|class| tags.listing.class(class.unwrap_or_default()));
        let for_ms = ((rule.kind.for_s() * 1000.0).round() as Millis).clamp(0, MAX_FOR_MS);
        Self {
            id,
            rule: rule.clone(),
            made_at,
            for_ms,
            metric,
            class,
            unless_in,
            chosen: Chosen::new(rule, choices, tags),
        }
    }

    pub(super) fn applies_to(&self, tag: &Tag) -> bool {
        let kind_fits = match self.rule.kind {
            RuleKind::SilentReader { .. } | RuleKind::SilentSensor { .. } => false,
            // Cases come off pallets all day, so they count only when the rule names their class.
            RuleKind::Parted {} => tag.kind == ItemKind::Item || self.class != 0,
            _ => true,
        };
        let is_choosy = (self.rule.parameters.as_ref()).is_some_and(|by| !by.having.is_empty());
        kind_fits
            && (self.class == 0 || self.class == tag.class)
            && (!is_choosy || self.chosen.by_link.contains_key(&tag.link))
    }

    /// A type's `own` limits come before the rule's.
    pub(super) fn exceeds(&self, own: Option<&Limits>, value: f64) -> bool {
        let RuleKind::Exposure { above, below, .. } = self.rule.kind else {
            return false;
        };
        let own = own.copied().unwrap_or_default();
        let (above, below) = (own.above.or(above), own.below.or(below));
        above.is_some_and(|above| value > above) || below.is_some_and(|below| value < below)
    }

    pub(super) fn is_cumulative(&self) -> bool {
        matches!(
            self.rule.kind,
            RuleKind::Exposure {
                cumulative: true,
                ..
            }
        )
    }
}

impl Engine {
    /// Since when the rule's condition holds, given a change at `time`. A start other than the
    /// run's own ends the run and begins another.
    pub(super) fn holds_since(
        &self,
        rule: &Compiled,
        id: TagId,
        run: &Run,
        time: Millis,
    ) -> Option<Millis> {
        let visit = self.tags[id].here()?;
        let is_in = |zone: &str| *self.layout.zone_at(visit.zone).name == *zone;
        let this_stay = run
            .since
            .filter(|&since| since >= visit.since)
            .unwrap_or(time);
        match &rule.rule.kind {
            RuleKind::Exposure { .. } => {
                let values = self.sensors.seen(visit.zone, &rule.metric);
                let own = rule.chosen.by_link.get(&self.tags[id].link);
                let mut beyond = values.take_while(|&(_, value)| rule.exceeds(own, value));
                let newest = beyond
                    .next()
                    .filter(|_| !self.is_protected(rule, id, SURELY_PROTECTED))?;
                run.since
                    .or_else(|| Some(time.max(beyond.last().unwrap_or(newest).0)))
            }
            RuleKind::Dwell { zone, .. } => zone.as_deref().is_none_or(is_in).then_some(this_stay),
            RuleKind::Forbidden { zone, .. } => is_in(zone).then_some(this_stay),
            RuleKind::Missing { .. } => {
                Some(self.tags.vouched(id).max(run.since.unwrap_or(visit.since)))
            }
            _ => None,
        }
    }

    pub(super) fn is_protected(&self, rule: &Compiled, id: TagId, chance: f32) -> bool {
        let tag = &self.tags[id];
        let protects = |other| {
            let container = self.tags.candidate(tag, other);
            container.is_some_and(|container| container.class == rule.unless_in)
        };
        let protecting = || {
            let candidates = tag.containment.candidates().iter();
            let known = candidates.filter(|candidate| protects(candidate.container));
            known.map(|candidate| candidate.weight).sum::<f32>()
                + tag.containment.chance_of_crowd(rule.unless_in)
        };
        rule.unless_in != 0 && protecting() > chance
    }
}
