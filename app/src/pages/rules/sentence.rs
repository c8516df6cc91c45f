//! A rule in plain words.

use model::rule::{Rule, RuleKind};

use super::fields::in_largest_unit;
use crate::{api::SiteNames, text::reading};

pub fn sentence(rule: &Rule, names: &SiteNames) -> String {
    let time = exactly(rule.kind.for_s());
    let tag = |otherwise: &str| match &rule.class {
        Some(class) => format!("a tag of class “{class}”"),
        None => otherwise.to_owned(),
    };
    let (tag, item) = (tag("a tag"), tag("an item"));
    let event = match &rule.kind {
        RuleKind::Exposure {
            metric,
            above,
            below,
            unless_in,
            for_s,
            cumulative,
        } => {
            let limits = [("above", above), ("below", below)].into_iter();
            let limits = limits.filter_map(|(side, limit)| {
                limit.map(|limit| format!("{side} {}", reading(metric, limit)))
            });
            let limits = Vec::from_iter(limits).join(" or ");
            let lasting = match (*for_s > 0.0, cumulative) {
                (false, _) => String::new(),
                (true, true) => format!(" for {time} in all"),
                (true, false) => format!(" for {time} at a stretch"),
            };
            let unless = (unless_in.as_ref())
                .map(|class| format!(", unless it is in a container of class “{class}”"))
                .unwrap_or_default();
            format!("{tag} is where the {metric} is {limits}{lasting}{unless}")
        }
        RuleKind::Dwell { zone, .. } => {
            let zone = zone.as_deref().unwrap_or("any one zone");
            format!("{tag} stays in {zone} for {time}")
        }
        RuleKind::Missing { .. } => format!("{tag} that has not left goes unheard for {time}"),
        RuleKind::Forbidden { zone, for_s } if *for_s > 0.0 => {
            format!("{tag} is in {zone} for {time}")
        }
        RuleKind::Forbidden { zone, .. } => format!("{tag} enters {zone}"),
        RuleKind::Skipped { zone } => format!("{tag} leaves without having been in {zone}"),
        RuleKind::Parted => format!("{item} is taken out of its container"),
        RuleKind::SilentReader { .. } => format!("a reader is silent for {time}"),
        RuleKind::SilentSensor { .. } => format!("a sensor is silent for {time}"),
    };
    match &rule.site {
        Some(site) => format!("At {}, alert when {event}.", names.of(site)),
        None => format!("Alert when {event}."),
    }
}

fn exactly(seconds: f64) -> String {
    let (amount, unit) = in_largest_unit(seconds);
    let plural = if amount == 1.0 { "" } else { "s" };
    format!("{amount} {}{plural}", unit.name)
}
