//! A rule in plain words.

use model::{
    browse::Condition,
    rule::{Rule, RuleKind},
};

use super::fields::in_largest_unit;
use crate::{api::SiteNames, text::reading};

pub fn sentence(rule: &Rule, names: &SiteNames) -> String {
    let time = exactly(rule.kind.for_s());
    let parameters = rule.parameters.clone().unwrap_or_default();
    let having = match Vec::from_iter(parameters.having.iter().map(Condition::describe)).join(", ")
    {
        none if none.is_empty() => none,
        tests => format!(" ({tests})"),
    };
    let tag = |otherwise: &str| match &rule.class {
        Some(class) => t!("a tag of class “{class}”{having}", class, having),
        None => format!("{otherwise}{having}"),
    };
    let (tag, item) = (tag(t!("a tag")), tag(t!("an item")));
    let event = match &rule.kind {
        RuleKind::Exposure {
            metric,
            above,
            below,
            unless_in,
            for_s,
            cumulative,
        } => {
            let limits = [
                (t!("above"), above, &parameters.above),
                (t!("below"), below, &parameters.below),
            ]
            .into_iter();
            let limits = limits.filter_map(|(side, limit, parameter)| {
                match (&**parameter, limit.map(|limit| reading(metric, limit))) {
                    ("", limit) => Some(format!("{side} {}", limit?)),
                    (name, None) => Some(t!("{side} its {name}", side, name)),
                    (name, Some(limit)) => {
                        Some(t!("{side} its {name} (or else {limit})", side, name, limit))
                    }
                }
            });
            let limits = Vec::from_iter(limits).join(t!(" or "));
            let lasting = match (*for_s > 0.0, cumulative) {
                (false, _) => String::new(),
                (true, true) => t!(" for {time} in all", time),
                (true, false) => t!(" for {time} at a stretch", time),
            };
            let unless = (unless_in.as_ref())
                .map(|class| t!(", unless it is in a container of class “{class}”", class))
                .unwrap_or_default();
            t!(
                "{tag} is where the {metric} is {limits}{lasting}{unless}",
                tag,
                metric,
                limits,
                lasting,
                unless
            )
        }
        RuleKind::Dwell { zone, .. } => {
            let zone = zone.as_deref().unwrap_or(t!("any one zone"));
            t!("{tag} stays in {zone} for {time}", tag, zone, time)
        }
        RuleKind::Missing { .. } => {
            t!("{tag} that has not left goes unheard for {time}", tag, time)
        }
        RuleKind::Forbidden { zone, for_s } if *for_s > 0.0 => {
            t!("{tag} is in {zone} for {time}", tag, zone, time)
        }
        RuleKind::Forbidden { zone, .. } => t!("{tag} enters {zone}", tag, zone),
        RuleKind::Skipped { zone } => t!("{tag} leaves without having been in {zone}", tag, zone),
        RuleKind::Parted {} => t!("{item} is taken out of its container", item),
        RuleKind::SilentReader { .. } => t!("a reader is silent for {time}", time),
        RuleKind::SilentSensor { .. } => t!("a sensor is silent for {time}", time),
    };
    match &rule.site {
        Some(site) => t!(
            "At {site}, alert when {event}.",
            site = names.of(site),
            event
        ),
        None => t!("Alert when {event}.", event),
    }
}

fn exactly(seconds: f64) -> String {
    let (amount, unit) = in_largest_unit(seconds);
    let name = if amount == 1.0 {
        unit.name
    } else {
        unit.plural
    };
    format!("{amount} {}", t!(name))
}
