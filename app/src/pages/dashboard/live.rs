//! What is known of a site now, and how each event changes it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use leptos::prelude::*;
use model::{
    alert::{ALERTS_PER_PAGE, Alert},
    live::{Flow, Gauge, ReaderHealth, Snapshot, Update, ZoneCount},
    site::Site,
};

use super::{health::Health, moves::Moves};
use crate::{
    api::Event,
    text::{duration, reading},
};

pub const FLOW_MINUTES: i64 = 60;

const OLD_S: i64 = 600;

#[derive(Clone, Copy)]
pub struct Live {
    pub site: RwSignal<Site>,
    /// To the second.
    pub time: RwSignal<DateTime<Utc>>,
    /// By name.
    pub zones: RwSignal<BTreeMap<String, ZoneCount>>,
    readers: RwSignal<Vec<ReaderHealth>>,
    pub health: Memo<Vec<Health>>,
    /// The zones that a working antenna is aimed at.
    covered: Memo<BTreeSet<String>>,
    /// By minute.
    pub flow: RwSignal<BTreeMap<DateTime<Utc>, Flow>>,
    pub moves: RwSignal<Moves>,
    /// A page of the open ones, newest first. Acknowledged ones give way to the others.
    pub alerts: RwSignal<Vec<Alert>>,
    pub open_alerts: RwSignal<u64>,
    left_out: StoredValue<LeftOut>,
}

/// The open alerts for which there was no room.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum LeftOut {
    #[default]
    None,
    Acknowledged,
    Any,
}

impl Live {
    pub fn new(snapshot: Snapshot) -> Self {
        let (site, time) = (RwSignal::<Site>::default(), RwSignal::default());
        let readers = RwSignal::<Vec<_>>::default();
        let health = Memo::new(move |_| Health::of_all(&readers.read(), &site.read(), time.get()));
        let covered = move |_: Option<&_>| health.read().iter().flat_map(Health::covered).collect();
        let live = Self {
            site,
            time,
            zones: RwSignal::default(),
            readers,
            health,
            covered: Memo::new(covered),
            flow: RwSignal::default(),
            moves: RwSignal::default(),
            alerts: RwSignal::default(),
            open_alerts: RwSignal::default(),
            left_out: StoredValue::default(),
        };
        live.reset(snapshot);
        live
    }

    pub fn apply(self, event: Event) {
        match event {
            Event::Snapshot(snapshot) => self.reset(*snapshot),
            Event::Update(update) => self.update(update),
            Event::Alert(alert) => self.note(*alert),
        }
    }

    /// Takes the answer to an acknowledgement. The stream may since have told of later changes.
    pub fn acknowledged(self, done: Vec<Alert>) {
        for alert in self.alerts.write().iter_mut() {
            if let Some(done) = done.iter().find(|done| done.id == alert.id) {
                *alert = done.clone();
            }
        }
    }

    /// The alerts at hand have been dealt with, and only a new snapshot has the others.
    pub fn lacks_alerts(self) -> bool {
        let alerts = self.alerts.read_untracked();
        match self.left_out.get_value() {
            LeftOut::None => false,
            LeftOut::Acknowledged => alerts.is_empty(),
            LeftOut::Any => alerts.iter().all(is_acknowledged),
        }
    }

    /// A sensor's value, with its age if it is old.
    pub fn reading(self, gauge: &Gauge) -> String {
        let value = reading(&gauge.metric, gauge.value);
        match self.age(gauge) {
            Some(age) => format!("{value}, {age}"),
            None => value,
        }
    }

    /// Only of a value that is old.
    pub fn age(self, gauge: &Gauge) -> Option<String> {
        let age_s = (self.time.get() - gauge.time).num_seconds();
        let unit_s = [86_400, 3_600, 60]
            .into_iter()
            .find(|&unit| unit <= age_s)?;
        (age_s >= OLD_S).then(|| t!("{time} ago", time = duration(age_s - age_s % unit_s)))
    }

    pub fn is_deaf(self, zone: &str) -> bool {
        !self.covered.read().contains(zone)
    }

    fn reset(self, snapshot: Snapshot) {
        let Snapshot {
            site,
            state,
            mut alerts,
        } = snapshot;
        alerts.sort_by_key(|alert| std::cmp::Reverse(alert.raised_at));
        let held = alerts.len() as u64;
        self.left_out
            .set_value(match alerts.iter().any(is_acknowledged) {
                _ if !(1..state.open_alerts).contains(&held) => LeftOut::None,
                true => LeftOut::Acknowledged,
                false => LeftOut::Any,
            });
        replace(self.site, site);
        self.alerts.set(alerts);
        self.flow.write().clear();
        self.moves.write().clear();
        self.update(state);
    }

    fn update(self, update: Update) {
        let zones = update.zones.into_iter();
        replace(
            self.zones,
            zones.map(|zone| (zone.zone.clone(), zone)).collect(),
        );
        replace(self.time, update.time.trunc_subsecs(0));
        replace(self.open_alerts, update.open_alerts);
        if let Some(readers) = update.readers {
            self.readers.set(readers);
        }
        let mut flow = self.flow.get_untracked();
        flow.extend(update.flow.into_iter().map(|flow| (flow.minute, flow)));
        flow.retain(|&minute, _| update.time - minute < TimeDelta::minutes(FLOW_MINUTES));
        replace(self.flow, flow);
        if !update.moves.is_empty() {
            self.moves.write().add(update.moves, update.more_moves);
        }
    }

    fn note(self, alert: Alert) {
        let mut alerts = self.alerts.write();
        let known = alerts.iter().position(|known| known.id == alert.id);
        match (known, alert.cleared_at) {
            (Some(place), Some(_)) => drop(alerts.remove(place)),
            (Some(place), None) => alerts[place] = alert,
            (None, Some(_)) => {}
            (None, None) => {
                let place = alerts.partition_point(|known| known.raised_at > alert.raised_at);
                alerts.insert(place, alert);
            }
        }
        // As many as one request can acknowledge.
        if alerts.len() > ALERTS_PER_PAGE as usize {
            let (place, left_out) = match alerts.iter().rposition(is_acknowledged) {
                Some(place) => (place, LeftOut::Acknowledged),
                None => (alerts.len() - 1, LeftOut::Any),
            };
            alerts.remove(place);
            self.left_out.update_value(|was| *was = left_out.max(*was));
        }
    }
}

fn is_acknowledged(alert: &Alert) -> bool {
    alert.acknowledged_at.is_some()
}

/// Leaves a signal's readers alone unless its value differs.
fn replace<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}
