//! How often, and how strongly, each antenna hears a tag in each zone. It is learnt from the reads.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{belief::Evidence, scans::Scans, trail::Lesson};
use crate::{
    clock::Epoch,
    layout::{AntennaId, Layout, ZoneId},
};

/// The chance that a scan hears a tag that is out of its reach.
const STRAY_RATE: f32 = 0.002;

/// Below this rate an antenna does not reach a zone. Above the other, no miss is that surprising.
const RATES: std::ops::RangeInclusive<f32> = 0.02..=0.9;

/// Until the reads say otherwise: an antenna's rate in its own zone, how much louder it hears that
/// zone than others, and the spread of signal strength.
const HOME_RATE: f32 = 0.6;
const HOME_GAIN_DB: f32 = 6.0;
const SPREAD_DB: f32 = 6.0;

/// The rate at which any antenna may turn out to hear a zone that nothing is known of yet.
const UNKNOWN_RATE: f32 = 0.3;

/// How many observations each of those guesses is worth.
const GUESS_WEIGHT: f32 = 5.0;

/// And the guess that two zones hear each other alike.
const MIRROR_WEIGHT: f32 = 50.0;

/// In trials of one antenna.
const NEW: f32 = 50.0;
const WELL_KNOWN: f32 = 300.0;

/// Counts are halved at this size, so that a site that changes is followed.
const MAX_COUNT: f32 = 20_000.0;

/// One antenna hearing one tag in one epoch, at its strongest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Hit {
    pub antenna: AntennaId,
    pub rssi_dbm: Option<f32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Radio {
    zones: Vec<ZoneCounts>,
    /// Signal strength from an antenna's own zone, and from others; and its squared error.
    home_dbm: Mean,
    away_dbm: Mean,
    variance: Mean,
    /// Derived from the counts: by antenna, the zones that it reaches.
    reach: Vec<Vec<Reach>>,
    stray_dbm: f32,
    spread_db: f32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct ZoneCounts {
    links: Vec<Link>,
    tag_seconds: f32,
    /// Derived: the log odds, against a stray, that an antenna not known to reach it does.
    unknown: f32,
    /// Tags heard here in this epoch, by the epoch in which they were last heard here.
    returning: Vec<(Epoch, f32)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Link {
    antenna: AntennaId,
    home: bool,
    /// The antenna is aimed at the next shelf on the floor map.
    beside: bool,
    trials: f32,
    hits: f32,
    dbm: Mean,
    /// The rate at which this zone's antennas hear that antenna's zone.
    mirrored: f32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reach {
    pub zone: ZoneId,
    pub rate: f32,
    /// -ln(1 - rate)
    pub silence: f32,
    dbm: f32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mean {
    sum: f32,
    count: f32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.add_some(value, 1.0);
    }

    fn add_some(&mut self, value: f32, weight: f32) {
        let keep = if self.count >= MAX_COUNT { 0.5 } else { 1.0 };
        *self = Self {
            sum: self.sum * keep + weight * value,
            count: self.count * keep + weight,
        };
    }

    fn or_guess(self, guess: f32) -> f32 {
        (self.sum + GUESS_WEIGHT * guess) / (self.count + GUESS_WEIGHT)
    }
}

impl ZoneCounts {
    /// The place of an antenna's link, which is made if need be.
    fn link(&mut self, antenna: AntennaId, layout: &Layout) -> usize {
        let known = self.links.iter().position(|link| link.antenna == antenna);
        known.unwrap_or_else(|| {
            // Until now this antenna has missed every tag here.
            let trials =
                (self.tag_seconds / layout.antenna_at(antenna).period_s as f32).min(MAX_COUNT);
            self.links.push(Link {
                antenna,
                home: false,
                beside: false,
                trials,
                hits: 0.0,
                dbm: Mean::default(),
                mirrored: 0.0,
            });
            self.links.len() - 1
        })
    }

    fn trials(&self) -> f32 {
        let homes = self.links.iter().filter(|link| link.home);
        homes.fold(0.0, |most, link| most.max(link.trials))
    }
}

impl Radio {
    /// Forgets what it learnt of each antenna that has been aimed elsewhere.
    pub fn fit(&mut self, layout: &Layout) {
        let mut was_at = vec![None; layout.antennas.len()];
        self.zones
            .resize_with(layout.zones.len(), ZoneCounts::default);
        for (zone, counts) in (0..).zip(&self.zones) {
            counts
                .links
                .iter()
                .filter(|link| link.home)
                .for_each(|link| was_at[usize::from(link.antenna)] = Some(zone));
        }
        for counts in &mut self.zones {
            counts.links.retain(|link| {
                was_at[usize::from(link.antenna)] == layout.antenna_at(link.antenna).zone
            });
        }
        for ((id, antenna), was_at) in (0..).zip(&layout.antennas).zip(was_at) {
            if let Some(zone) = antenna.zone.filter(|_| antenna.zone != was_at) {
                let link = Link {
                    antenna: id,
                    home: true,
                    beside: false,
                    trials: 0.0,
                    hits: 0.0,
                    dbm: Mean::default(),
                    mirrored: 0.0,
                };
                self.zones[usize::from(zone)].links.push(link);
            }
        }
        self.link_shelves_beside(layout);
        self.reach.resize_with(layout.antennas.len(), Vec::new);
        self.derive();
    }

    fn link_shelves_beside(&mut self, layout: &Layout) {
        let links = self.zones.iter_mut().flat_map(|counts| &mut counts.links);
        links.for_each(|link| link.beside = false);
        for (id, antenna) in (0..).zip(&layout.antennas) {
            let Some(home) = antenna.zone else { continue };
            for &zone in &layout.zone_at(home).beside {
                let counts = &mut self.zones[usize::from(zone)];
                let place = counts.link(id, layout);
                counts.links[place].beside = true;
            }
        }
    }

    pub fn reach(&self, antenna: AntennaId) -> &[Reach] {
        self.reach
            .get(usize::from(antenna))
            .map_or(&[], Vec::as_slice)
    }

    pub fn reaches(&self, antenna: AntennaId, zone: ZoneId) -> bool {
        self.reach(antenna).iter().any(|reach| reach.zone == zone)
    }

    /// The antennas that reach a zone.
    pub fn listeners(&self, zone: ZoneId) -> impl Iterator<Item = AntennaId> {
        let links = self.zones[usize::from(zone)].links.iter();
        links
            .map(|link| link.antenna)
            .filter(move |&antenna| self.reaches(antenna, zone))
    }

    /// Whether an antenna of one zone hears the other.
    pub fn are_neighbours(&self, one: ZoneId, other: ZoneId) -> bool {
        let hears = |zone: ZoneId, other| {
            let mut links = self.zones[usize::from(zone)].links.iter();
            links.any(|link| link.home && self.reaches(link.antenna, other))
        };
        one != other && (hears(one, other) || hears(other, one))
    }

    /// How much likelier each zone makes these hits than strays, had their antennas been silent.
    /// `loudness` is how much stronger than other tags this one has been.
    pub fn evidence<'a>(
        &self,
        hits: impl Iterator<Item = &'a Hit> + Clone,
        loudness: Mean,
    ) -> Evidence {
        let mut logs = SmallVec::<[(ZoneId, f32); 16]>::new();
        let (count, louder_db) = (hits.clone().count() as f32, loudness.or_guess(0.0));
        for hit in hits {
            let density = |dbm: f32| {
                // Student's t with 7 degrees of freedom: reflections make outliers common.
                let error = |rssi: f32| (rssi - louder_db - dbm) / self.spread_db;
                hit.rssi_dbm
                    .map_or(1.0, |rssi| (1.0 + error(rssi).powi(2) / 7.0).powi(-4))
            };
            let stray = STRAY_RATE * density(self.stray_dbm);
            for reach in self.reach(hit.antenna) {
                // Every hit starts as one from an unknown antenna. Otherwise a zone that has been
                // learnt would explain a new neighbour's goods best.
                let unknown = self.zones[usize::from(reach.zone)].unknown;
                let log =
                    (reach.rate / (1.0 - reach.rate) * density(reach.dbm) / stray).ln() - unknown;
                match logs.iter_mut().find(|(zone, _)| *zone == reach.zone) {
                    Some((_, sum)) => *sum += log,
                    None => logs.push((reach.zone, log + unknown * count)),
                }
            }
        }
        Evidence::from_logs(&mut logs)
    }

    /// As weak as a tag is usually heard from another zone.
    pub fn is_faint(&self, rssi_dbm: f32) -> bool {
        rssi_dbm <= self.stray_dbm
    }

    /// Too little is known of it for beliefs about its tags to be trusted.
    pub fn is_new(&self, zone: ZoneId) -> bool {
        self.zones[usize::from(zone)].trials() < NEW
    }

    /// Once a zone is well known, a few of its tags are enough to follow it.
    pub fn knows_well(&self, zone: ZoneId) -> bool {
        self.zones[usize::from(zone)].trials() > WELL_KNOWN
    }

    /// Learns how much stronger than others a tag is, from hits in a zone that it is surely in.
    pub fn learn_loudness(&self, zone: ZoneId, hits: &[Hit], loudness: &mut Mean) {
        for hit in hits {
            let reach = self
                .reach(hit.antenna)
                .iter()
                .find(|reach| reach.zone == zone);
            if let Some((rssi, reach)) = hit.rssi_dbm.zip(reach) {
                loudness.add(rssi - reach.dbm);
            }
        }
    }

    /// `weight` is how much the lesson counts.
    pub fn learn(
        &mut self,
        Lesson {
            zone,
            from: before,
            hits,
        }: Lesson,
        weight: f32,
        loudness: Mean,
        layout: &Layout,
    ) {
        let counts = &mut self.zones[usize::from(zone)];
        match counts
            .returning
            .iter_mut()
            .find(|(epoch, _)| *epoch == before)
        {
            Some((_, tags)) => *tags += weight,
            None => counts.returning.push((before, weight)),
        }
        for hit in hits {
            let place = counts.link(hit.antenna, layout);
            let link = &mut counts.links[place];
            link.hits += weight;
            let Some(rssi) = hit.rssi_dbm else { continue };
            link.dbm.add_some(rssi, weight);
            if link.home {
                &mut self.home_dbm
            } else {
                &mut self.away_dbm
            }
            .add(rssi);
            if link.dbm.count > GUESS_WEIGHT {
                let error = rssi - link.dbm.sum / link.dbm.count;
                self.variance.add((error - loudness.or_guess(0.0)).powi(2));
            }
        }
    }

    pub fn finish_epoch(&mut self, epoch: Epoch, scans: &Scans, layout: &Layout) {
        if self.zones.iter().all(|counts| counts.returning.is_empty()) {
            return;
        }
        for counts in &mut self.zones {
            for (before, tags) in counts.returning.drain(..) {
                counts.tag_seconds += tags * (epoch - before) as f32;
                for link in &mut counts.links {
                    link.trials += tags * scans.count(link.antenna, before, epoch);
                    if link.trials > MAX_COUNT {
                        (link.trials, link.hits) = (link.trials / 2.0, link.hits / 2.0);
                    }
                }
            }
        }
        self.mirror(layout);
        self.derive();
    }

    /// If one zone's antenna hears another zone, that zone's antennas are taken to hear the first
    /// as well, until many tags say otherwise. Without this, a zone whose first tag was a weak one
    /// would seem to have no neighbours, and they would claim its goods until it learnt better.
    fn mirror(&mut self, layout: &Layout) {
        for (antenna, reach) in (0..).zip(&self.reach) {
            let Some(home) = layout.antenna_at(antenna).zone else {
                continue;
            };
            for away in reach.iter().filter(|reach| reach.zone != home) {
                let links = &self.zones[usize::from(away.zone)].links;
                let Some(link) = links
                    .iter()
                    .find(|link| link.antenna == antenna && link.hits > GUESS_WEIGHT)
                else {
                    continue;
                };
                let rate = (link.hits / (link.trials + GUESS_WEIGHT)).min(UNKNOWN_RATE);
                let others: SmallVec<[_; 4]> = links
                    .iter()
                    .filter(|link| link.home)
                    .map(|link| link.antenna)
                    .collect();
                for other in others {
                    let counts = &mut self.zones[usize::from(home)];
                    let place = counts.link(other, layout);
                    counts.links[place].mirrored = rate;
                }
            }
        }
    }

    /// Before anything is learnt, signal strength can still rank the antennas that hear one tag.
    pub fn calibrate(&mut self, hits: &[Hit]) {
        let strongest = hits.iter().filter_map(|hit| hit.rssi_dbm).reduce(f32::max);
        if let Some(rssi) = strongest.filter(|_| self.home_dbm.count < GUESS_WEIGHT) {
            self.home_dbm.add(rssi);
            self.derive();
        }
    }

    /// The rate at which the site's antennas have heard the shelves next to their own. It is the
    /// guess for a shelf that has had no goods, whose first would else be claimed by a neighbour.
    fn rate_beside(&self) -> f32 {
        let links = self.zones.iter().flat_map(|counts| &counts.links);
        let (sum, count) = links
            .filter(|link| link.beside)
            .fold((0.0, 0.0), |(hits, trials), link| {
                (hits + link.hits, trials + link.trials)
            });
        Mean { sum, count }.or_guess(STRAY_RATE)
    }

    fn derive(&mut self) {
        let rate_beside = self.rate_beside();
        let home_dbm = self.home_dbm.sum / self.home_dbm.count.max(1.0);
        self.stray_dbm = self.away_dbm.or_guess(home_dbm - HOME_GAIN_DB);
        self.spread_db = self
            .variance
            .or_guess(SPREAD_DB * SPREAD_DB)
            .sqrt()
            .max(1.0);
        self.reach.iter_mut().for_each(Vec::clear);
        for (zone, counts) in (0..).zip(&mut self.zones) {
            let trials = counts.trials();
            counts.unknown = (Mean {
                sum: 0.0,
                count: trials,
            }
            .or_guess(UNKNOWN_RATE)
                / STRAY_RATE)
                .ln()
                .max(0.0);
            for link in &counts.links {
                let (rate, dbm) = if link.home {
                    (HOME_RATE, home_dbm)
                } else if link.beside && link.mirrored == 0.0 {
                    (rate_beside, self.stray_dbm)
                } else {
                    (STRAY_RATE.max(link.mirrored), self.stray_dbm)
                };
                let guesses = if link.mirrored > 0.0 {
                    MIRROR_WEIGHT
                } else {
                    GUESS_WEIGHT
                };
                let rate = (link.hits + guesses * rate) / (link.trials + guesses);
                if link.home || rate >= *RATES.start() {
                    let rate = rate.clamp(*RATES.start(), *RATES.end());
                    let reach = Reach {
                        zone,
                        rate,
                        silence: -(1.0 - rate).ln(),
                        dbm: link.dbm.or_guess(dbm),
                    };
                    self.reach[usize::from(link.antenna)].push(reach);
                }
            }
        }
    }
}
