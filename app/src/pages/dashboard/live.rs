//! What is known of a site now, and how each event changes it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use leptos::prelude::*;
use model::{
    alert::{ALERTS_PER_PAGE, Alert},
    live::{Flow, ReaderHealth, Snapshot, Update, ZoneCount},
    site::Site,
};

use super::{health::Health, moves::Moves};
use crate::api::Event;

pub const FLOW_MINUTES: i64 = 60;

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
    /// The newest open ones, newest first.
    pub alerts: RwSignal<Vec<Alert>>,
    pub open_alerts: RwSignal<u64>,
    /// Whether there are open alerts too old for `alerts`.
    has_older_alerts: StoredValue<bool>,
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
            has_older_alerts: StoredValue::default(),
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

    /// The alerts that were at hand have all cleared, and only a new snapshot has the others.
    pub fn lacks_alerts(self) -> bool {
        self.has_older_alerts.get_value() && self.alerts.read_untracked().is_empty()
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
        self.has_older_alerts
            .set_value((1..state.open_alerts).contains(&held));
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
            alerts.pop();
            self.has_older_alerts.set_value(true);
        }
    }
}

/// Leaves a signal's readers alone unless its value differs.
fn replace<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}
