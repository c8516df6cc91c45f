//! Which case each item is really in, and when each exposure really falls due.

use std::collections::HashMap;

use model::{
    epc::Epc,
    item::ItemKind,
    rule::{Rule, RuleKind},
    site::Site,
};
use track::Millis;

use crate::{Chain, Second, Tag, accuracy::SETTLED_MS};

/// As often as a replay notes its beliefs.
const CHECK_EVERY_MS: Millis = 300_000;

const CLASS: &str = "frozen";

pub struct Limit {
    pub id: &'static str,
    above: f64,
    unless_in: Option<&'static str>,
    for_s: u32,
}

/// The paper's two rules, in minutes for its hours. Both outlast a usual stay at one site.
pub const LIMITS: [Limit; 2] = [
    Limit {
        id: "out-of-its-case",
        above: 0.0,
        unless_in: Some("insulated"),
        for_s: 720,
    },
    Limit {
        id: "out-of-the-freezer",
        above: 10.0,
        unless_in: None,
        for_s: 1200,
    },
];

#[derive(Default)]
pub struct Truth {
    /// At each check, each settled item's site and case.
    pub cases: HashMap<(Millis, Epc), (usize, Epc)>,
    /// For each limit, when each item's exposures fell due.
    pub alerts: [HashMap<Epc, Vec<Millis>>; 2],
    exposures: [HashMap<Epc, Exposure>; 2],
    /// By site, and then by zone.
    celsius: Vec<HashMap<String, f64>>,
    /// By site.
    has_customers: Vec<bool>,
    classes: HashMap<Epc, &'static str>,
}

struct Exposure {
    since: Millis,
    /// It goes on along the road, but ends at the exit of a site that ships nowhere.
    holds_until: Millis,
}

impl Limit {
    pub fn rule(&self) -> Rule {
        Rule {
            id: self.id.to_owned(),
            name: None,
            site: None,
            class: Some(CLASS.to_owned()),
            parameters: None,
            webhook: None,
            kind: RuleKind::Exposure {
                metric: "temperature".to_owned(),
                above: Some(self.above),
                below: None,
                unless_in: self.unless_in.map(str::to_owned),
                for_s: self.for_s.into(),
                cumulative: false,
            },
        }
    }
}

impl Truth {
    pub fn new(sites: &[Site]) -> Self {
        Self {
            celsius: vec![HashMap::new(); sites.len()],
            has_customers: sites.iter().map(|site| !site.ships_to.is_empty()).collect(),
            ..Self::default()
        }
    }

    /// After each step of the chain.
    pub fn follow(&mut self, chain: &Chain, seconds: &[Second]) {
        let now = seconds[0].time;
        for (at, (site, second)) in chain.sites().iter().zip(seconds).enumerate() {
            let classes = second
                .arrived
                .iter()
                .map(|tag| (tag.epc.clone(), tag.class));
            self.classes.extend(classes);
            let values = second.measurements.iter();
            self.celsius[at].extend(values.map(|value| (value.zone.clone(), value.value)));

            let check = site.time();
            for item in site.stock().filter(|tag| tag.kind == ItemKind::Item) {
                if item.class == CLASS {
                    self.expose(&item, at, now);
                }
                let is_checked = check % CHECK_EVERY_MS == 0 && item.since + SETTLED_MS <= check;
                if let Some(case) = item.container.filter(|_| is_checked) {
                    self.cases.insert((check, item.epc), (at, case));
                }
            }
        }
        let by_limit = LIMITS.iter().zip(&mut self.exposures).zip(&mut self.alerts);
        for ((limit, exposures), alerts) in by_limit {
            exposures.retain(|_, exposure| now <= exposure.holds_until);
            for (epc, exposure) in exposures {
                if now == exposure.since + Millis::from(limit.for_s) * 1000 {
                    alerts.entry(epc.clone()).or_default().push(now);
                }
            }
        }
    }

    fn expose(&mut self, item: &Tag, at: usize, now: Millis) {
        let celsius = self.celsius[at][&*item.zone];
        let case = item.container.as_ref().map(|case| self.classes[case]);
        let holds_until = if self.has_customers[at] {
            Millis::MAX
        } else {
            now
        };
        for (limit, exposures) in LIMITS.iter().zip(&mut self.exposures) {
            if celsius > limit.above && case != limit.unless_in {
                let begun = Exposure {
                    since: now,
                    holds_until,
                };
                exposures
                    .entry(item.epc.clone())
                    .or_insert(begun)
                    .holds_until = holds_until;
            } else {
                exposures.remove(&item.epc);
            }
        }
    }
}
