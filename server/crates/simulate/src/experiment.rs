//! Goods cross ten warehouses, and each policy of migration is held against the truth.

mod truth;

use std::collections::HashMap;

use model::epc::Epc;
use track::{Entry, Event, Millis, Network, Output, Policy, Reads, Replay, Traffic};

use self::truth::{LIMITS, Truth};
use crate::{Chain, Plan, Tag};

/// The customers of each site. Every other site has a belt, the first among them.
const CUSTOMERS: [&[usize]; 10] = [
    &[1, 2, 3],
    &[4, 5],
    &[6, 7],
    &[8, 9],
    &[],
    &[],
    &[],
    &[],
    &[],
    &[],
];

/// An alert is right if it is of the right item, and dated within this of when it fell due.
const MATCH_MS: Millis = 120_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Experiment {
    pub seed: u64,
    pub read_rate: f32,
    /// Across all the sites.
    pub repack_every_s: u32,
    /// The mean time that a case spends on a shelf at each site.
    pub stored_s: u32,
    pub seconds: u32,
}

/// One run of an experiment's warehouses, to be replayed under each policy.
pub struct Recording {
    pub sites: Vec<model::site::Site>,
    /// For each second, each site's.
    pub reads: Vec<Vec<Reads>>,
    /// For each site: what it is told before its reads.
    set_up: Vec<Vec<Entry>>,
    truth: Truth,
    end: Millis,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The share of items that are in the wrong case, or not known to be at their site.
    pub wrong_case: f64,
    /// Of the rule that depends on an item's case, and of the one that depends only on its zone.
    pub f_measures: [f64; 2],
    pub traffic: Traffic,
}

impl Experiment {
    pub fn record(self) -> Recording {
        let mut chain = Chain::new(&self.plans(), self.repack_every_s);
        let sites: Vec<_> = chain.sites().iter().map(|site| site.site()).collect();
        let rules = LIMITS.iter().map(|limit| Entry::Rule(limit.rule()));
        let (mut truth, mut reads) = (Truth::new(&sites), Vec::new());
        let (mut listed, mut values) = (Vec::new(), vec![Vec::new(); sites.len()]);
        for _ in 0..self.seconds {
            let seconds = chain.step();
            truth.follow(&chain, &seconds);
            // Every tag comes in at the first site.
            listed.extend(seconds[0].arrived.iter().map(Tag::listed));
            let by_site = seconds.into_iter().zip(&mut values);
            let by_site = by_site.map(|(second, values)| {
                values.extend(second.measurements);
                second.reads
            });
            reads.push(by_site.collect());
        }
        let set_up = sites.iter().zip(values).map(|(site, values)| {
            let mut entries = vec![Entry::Site(site.clone()), Entry::Items(listed.clone())];
            entries.extend(rules.clone().chain([Entry::Measurements(values)]));
            entries
        });
        Recording {
            set_up: set_up.collect(),
            end: chain.sites()[0].time(),
            sites,
            reads,
            truth,
        }
    }

    fn plans(self) -> Vec<Plan> {
        let id = |number: &usize| format!("site-{}", number + 1);
        let plan = |(number, customers): (usize, &[usize])| Plan {
            site: id(&number),
            seed: self.seed,
            has_belt: number % 2 == 0,
            ships_to: customers.iter().map(id).collect(),
            pallet_every_s: 60,
            cases_a_pallet: 5,
            items_a_case: 20,
            stored_s: self.stored_s,
            misplaced: 0.5,
            shelf_period_s: 10,
            read_rate: self.read_rate,
            repack_every_s: 0,
            ..Plan::default()
        };
        CUSTOMERS.into_iter().enumerate().map(plan).collect()
    }
}

impl Recording {
    /// Each site is given only its own reads, and the bytes that are sent to it.
    pub fn replay(&self, policy: Policy) -> Outcome {
        let replays = self.set_up.iter().map(|entries| {
            let mut replay = Replay::default();
            entries.iter().for_each(|entry| replay.set_up(entry));
            replay
        });
        let mut network = Network::new(&self.sites, replays.collect(), policy);
        let (mut right_cases, mut alerts) = (0_u32, Vec::new());
        let mut take = |site: &str, output| match output {
            Output::Belief(time, tag) => {
                let truth = self.truth.cases.get(&(time, tag.epc));
                let is_right = |(at, case): &(usize, Epc)| {
                    self.sites[*at].id == site && tag.container.as_ref() == Some(case)
                };
                right_cases += u32::from(truth.is_some_and(is_right));
            }
            Output::Event(Event::Raised(alert)) => alerts.push(alert),
            Output::Event(_) => {}
        };
        for second in &self.reads {
            network.read(second.clone(), &mut take);
        }
        let traffic = network.finish(self.end, &mut take).traffic;
        let f_measure = |rule: usize| {
            let raised = alerts.iter().filter(|alert| alert.rule == LIMITS[rule].id);
            let raised = raised.filter_map(|alert| match &alert.subject {
                track::Subject::Tag(epc) => Some((epc, alert.raised_at)),
                _ => None,
            });
            f_measure(raised, &self.truth.alerts[rule], self.end)
        };
        Outcome {
            wrong_case: 1.0 - f64::from(right_cases) / self.truth.cases.len() as f64,
            f_measures: [0, 1].map(f_measure),
            traffic,
        }
    }
}

/// An alert without a match counts only if there was time for one before the `end`.
fn f_measure<'a>(
    raised: impl Iterator<Item = (&'a Epc, Millis)>,
    due: &HashMap<Epc, Vec<Millis>>,
    end: Millis,
) -> f64 {
    let (mut due, mut matched, mut unmatched) = (due.clone(), 0, Vec::new());
    for (epc, raised_at) in raised {
        let times = due.entry(epc.clone()).or_default();
        match times
            .iter()
            .position(|time| (time - raised_at).abs() <= MATCH_MS)
        {
            Some(place) => {
                times.remove(place);
                matched += 2;
            }
            None => unmatched.push(raised_at),
        }
    }
    unmatched.extend(due.into_values().flatten());
    unmatched.retain(|time| time + MATCH_MS <= end);
    matched as f64 / (matched + unmatched.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alert_is_matched_once_and_only_near_its_time() {
        let [twice, late, last] = [1, 2, 3].map(|serial| Epc::sscc(0, 614_141, serial));
        let end = 1_000_000;
        let due = [(&twice, 0), (&late, 0), (&last, end)];
        let due = due.map(|(epc, time)| (epc.clone(), vec![time])).into();
        let raised = [(&twice, MATCH_MS), (&twice, 0), (&late, MATCH_MS + 1)];
        // Precision is a third, and recall a half.
        assert_eq!(f_measure(raised.into_iter(), &due, end), 0.4);
    }
}
