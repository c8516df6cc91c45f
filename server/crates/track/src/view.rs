//! What the engine believes now, for pages and queries.

use std::sync::Arc;

use model::{
    epc::Epc,
    item::{ItemKind, Presence},
};

use crate::{
    Engine, Millis, Stay, candidates::habits, clock::EPOCH_MS, layout::ZoneId, tags::TagId,
};

#[derive(Clone, Debug, PartialEq)]
pub struct TagState {
    pub epc: Epc,
    pub kind: ItemKind,
    pub presence: Presence,
    /// None once it has left.
    pub zone: Option<Arc<str>>,
    /// When it came into that zone, or left.
    pub since: Millis,
    pub zone_confidence: f32,
    /// The likeliest, unless it is more likely in none.
    pub container: Option<Epc>,
    /// Of that container, or of none.
    pub container_confidence: f32,
    pub last_seen: Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TagDetail {
    pub state: TagState,
    /// Each likeliest first, with its chance. The likeliest zone need not be the one last seen.
    pub zones: Vec<(Arc<str>, f32)>,
    pub containers: Vec<(Epc, f32)>,
    /// Where and when the reads told its container from every other.
    pub proven: Option<(Arc<str>, Millis)>,
    pub contents: Vec<Epc>,
    pub rules: Vec<RuleProgress>,
}

/// A rule whose time is running, or has run, for one tag.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleProgress {
    pub rule: String,
    pub elapsed_ms: Millis,
    pub limit_ms: Millis,
    pub running: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ZoneState {
    pub zone: Arc<str>,
    pub present: u32,
    pub unheard: u32,
    /// Each metric's newest value, and its time.
    pub measurements: Vec<(String, f64, Millis)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReaderState {
    pub name: String,
    pub last_heard: Option<Millis>,
    /// Set while its clock is wrong: how far it is ahead of the site's.
    pub clock_error_ms: Option<Millis>,
    pub antennas: Vec<AntennaState>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AntennaState {
    pub port: u16,
    /// None for one that is heard but not assigned.
    pub zone: Option<Arc<str>>,
    pub last_heard: Option<Millis>,
    /// The learnt chance that a scan hears a tag in its zone.
    pub read_rate: Option<f32>,
}

impl Engine {
    /// The site's time when the server's is `arrived`.
    pub fn time_at(&self, arrived: Millis) -> Millis {
        self.clock.at(arrived)
    }

    /// Every tag that is here, and those that left within the last hour.
    pub fn tags(&self) -> impl Iterator<Item = TagState> {
        self.tags.ids().filter_map(|id| self.state(id))
    }

    /// The codes of [`Engine::tags`], without working out the rest.
    pub fn epcs(&self) -> impl Iterator<Item = &Epc> {
        self.tags.ids().map(|id| &self.tags[id].epc)
    }

    pub fn tag_state(&self, epc: &Epc) -> Option<TagState> {
        self.state(self.tags.find(epc)?)
    }

    pub fn tags_in(&self, zone: &str) -> impl Iterator<Item = TagState> {
        let zone = self.layout.zone(zone);
        let is_in = move |&id: &TagId| {
            zone.is_some() && self.tags[id].shown.map(|shown| shown.zone) == zone
        };
        self.tags
            .ids()
            .filter(is_in)
            .filter_map(|id| self.state(id))
    }

    pub fn tag(&self, epc: &Epc) -> Option<TagDetail> {
        let id = self.tags.find(epc)?;
        let tag = &self.tags[id];
        let mut containers: Vec<(Epc, f32)> = Vec::new();
        for candidate in tag.containment.candidates() {
            if let Some(container) = self
                .candidate(id, candidate.container)
                .filter(|&epc| containers.iter().all(|(known, _)| known != epc))
            {
                containers.push((
                    container.clone(),
                    tag.containment.chance_of(candidate.container),
                ));
            }
        }
        let timed = self.rules.all.iter().filter(|rule| rule.for_ms > 0);
        let rules = timed.filter_map(|rule| {
            let run = tag.runs.iter().find(|run| run.rule == rule.id)?;
            let elapsed_ms = run.spent_ms
                + run
                    .since
                    .map_or(0, |since| (self.settled_until() - since).max(0));
            Some(RuleProgress {
                rule: rule.rule.id.clone(),
                elapsed_ms,
                limit_ms: rule.for_ms,
                running: run.since.is_some(),
            })
        });
        Some(TagDetail {
            state: self.state(id)?,
            zones: self
                .whereabouts(id)
                .into_iter()
                .map(|(zone, chance)| (self.name(zone), chance))
                .collect(),
            containers,
            proven: tag
                .parent
                .and_then(|parent| parent.proven)
                .map(|(zone, at)| (self.name(zone), at.epoch() * EPOCH_MS)),
            contents: self
                .tags
                .contents(id)
                .into_iter()
                .map(|inner| self.tags[inner].epc.clone())
                .collect(),
            rules: rules.collect(),
        })
    }

    /// The stays that no [`crate::Event::StayEnded`] has yet told of. A move that is shown but not
    /// yet final ends one of them and begins another.
    pub fn open_stays(&self) -> impl Iterator<Item = Stay> {
        self.tags.ids().flat_map(|id| self.open_stays_by_id(id))
    }

    pub fn open_stays_of(&self, epc: &Epc) -> impl Iterator<Item = Stay> {
        self.tags
            .find(epc)
            .into_iter()
            .flat_map(|id| self.open_stays_by_id(id))
    }

    /// Every zone that the site has ever had.
    pub fn zones(&self) -> Vec<ZoneState> {
        let state = |(id, _)| {
            let [present, unheard] = self.floor.counts(id);
            let sensors = self.sensors.all().iter().filter(|sensor| sensor.zone == id);
            let measurements = sensors
                .map(|sensor| (sensor.metric.clone(), sensor.newest.1, sensor.newest.0))
                .collect();
            ZoneState {
                zone: self.name(id),
                present,
                unheard,
                measurements,
            }
        };
        (0..).zip(&self.layout.zones).map(state).collect()
    }

    /// Every reader that the site lists or has heard from.
    pub fn readers(&self) -> Vec<ReaderState> {
        let antenna = |&id| {
            let antenna = self.layout.antenna_at(id);
            let home = self
                .radio
                .reach(id)
                .iter()
                .find(|reach| Some(reach.zone) == antenna.zone);
            AntennaState {
                port: antenna.port,
                zone: antenna.zone.map(|zone| self.name(zone)),
                last_heard: antenna.last_heard,
                read_rate: home.filter(|_| antenna.last_heard.is_some()).map(|reach| {
                    (reach.rate * self.scans.epochs_a_scan(id, antenna.period_s)).min(1.0)
                }),
            }
        };
        let readers = self.layout.readers.iter().map(|reader| ReaderState {
            name: reader.name.clone(),
            last_heard: reader.last_heard,
            clock_error_ms: reader.clock_error_ms,
            antennas: reader.antennas.iter().map(antenna).collect(),
        });
        readers.collect()
    }

    pub(crate) fn state(&self, id: TagId) -> Option<TagState> {
        let tag = &self.tags[id];
        let since = tag
            .glimpse
            .filter(|glimpse| glimpse.convincing)
            .map(|glimpse| glimpse.since)
            .or(tag.visit.as_ref().map(|visit| visit.since))?;
        let presence = tag.shown.map_or(Presence::Left, |shown| {
            if shown.unheard {
                Presence::Unheard
            } else {
                Presence::Present
            }
        });
        let best = tag.containment.best().and_then(|best| {
            Some((
                self.candidate(id, best.container)?,
                tag.containment.chance_of(best.container),
            ))
        });
        let loose = tag.containment.chance_of_none(habits(tag.kind).0);
        Some(TagState {
            epc: tag.epc.clone(),
            kind: tag.kind,
            presence,
            zone: tag.shown.map(|shown| self.name(shown.zone)),
            since,
            zone_confidence: self.zone_confidence(id),
            container: best.map(|(epc, _)| epc.clone()),
            container_confidence: best.map_or(loose, |(_, chance)| chance).clamp(0.0, 1.0),
            last_seen: tag.last_seen,
        })
    }

    /// Its state with its likeliest zone, if it is believed to be at the site.
    pub(crate) fn presumed_state(&self, id: TagId) -> Option<TagState> {
        let &(zone, chance) = self.whereabouts(id).first()?;
        Some(TagState {
            zone: Some(self.name(zone)),
            zone_confidence: chance,
            ..self.state(id)?
        })
    }

    /// A zone that inference has yet to weigh, or that rests on one read, is an even bet.
    fn zone_confidence(&self, id: TagId) -> f32 {
        let tag = &self.tags[id];
        let Some(shown) = tag.shown.filter(|shown| !shown.unheard) else {
            return 0.0;
        };
        if !self.dark_shelves(id, shown.zone).is_empty() {
            let mut zones = self.whereabouts(id).into_iter();
            let own = zones.find(|&(zone, _)| zone == shown.zone);
            return own.map_or(0.0, |(_, chance)| chance.min(1.0));
        }
        let chance = |id: TagId| {
            self.tags[id]
                .belief()
                .iter()
                .find(|&(zone, _)| zone == shown.zone)
                .map_or(0.0, |(_, chance)| chance)
        };
        let carried = tag.parent.map_or(0.0, |parent| {
            chance(parent.id) * tag.containment.chance_of(parent.id)
        });
        chance(id).max(carried).clamp(0.5, 1.0)
    }

    fn open_stays_by_id(&self, id: TagId) -> impl Iterator<Item = Stay> {
        let tag = &self.tags[id];
        let since = tag.here().map_or(0, |visit| visit.since);
        let glimpse = tag.glimpse.filter(|glimpse| {
            glimpse.convincing && tag.here().is_none_or(|visit| visit.zone != glimpse.zone)
        });
        let next = glimpse.map(|glimpse| Stay {
            epc: tag.epc.clone(),
            zone: self.name(glimpse.zone),
            container: None,
            entered_at: glimpse.since.max(since),
            left_at: None,
        });
        self.stay(id, next.as_ref().map(|next| next.entered_at))
            .into_iter()
            .chain(next)
    }

    fn candidate(&self, id: TagId, container: TagId) -> Option<&Epc> {
        Some(&self.tags.candidate(&self.tags[id], container)?.epc)
    }

    fn name(&self, zone: ZoneId) -> Arc<str> {
        self.layout.zone_at(zone).name.clone()
    }
}
