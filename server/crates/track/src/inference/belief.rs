//! A filter over zones, which follows one tag or several that travel together.

use serde::{Deserialize, Serialize};

use super::scans::Scans;
use crate::{
    clock::Epoch,
    layout::{Layout, ZoneId},
};

/// How many zones a belief, or a piece of evidence, tells apart.
const WIDTH: usize = 4;

/// No epoch's evidence is trusted beyond odds of e to this power. It also keeps products finite.
const MAX_LOG_ODDS: f32 = 18.0;

/// The longer a tag has been in a zone, the longer it will stay: its chance of moving each second
/// is 1 / (its time there + this). So no dwell time need be known, for a belt or for a shelf.
const SHORT_STAY_S: f32 = 10.0;

/// A few zones with a number each, the greatest first. An unused place has the number 0.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Zones {
    ids: [ZoneId; WIDTH],
    numbers: [f32; WIDTH],
}

impl Zones {
    fn greatest(all: &mut [(ZoneId, f32)]) -> Self {
        all.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut zones = Self::default();
        for (place, &(zone, number)) in all.iter().take(WIDTH).enumerate() {
            (zones.ids[place], zones.numbers[place]) = (zone, number);
        }
        zones
    }

    fn iter(&self) -> impl Iterator<Item = (ZoneId, f32)> + use<> {
        self.ids
            .into_iter()
            .zip(self.numbers)
            .take_while(|&(_, number)| number > 0.0)
    }

    fn get(&self, zone: ZoneId) -> Option<f32> {
        self.iter()
            .find(|&(other, _)| other == zone)
            .map(|(_, number)| number)
    }
}

/// Sums by zone, on the stack. Zones beyond its room are dropped.
#[derive(Default)]
pub struct Sums {
    all: [(ZoneId, f32); 4 * WIDTH],
    len: usize,
}

impl Sums {
    pub fn add(&mut self, zone: ZoneId, number: f32) {
        if let Some((_, sum)) = self
            .as_mut_slice()
            .iter_mut()
            .find(|(other, _)| *other == zone)
        {
            *sum += number;
        } else if let Some(free) = self.all.get_mut(self.len) {
            *free = (zone, number);
            self.len += 1;
        }
    }

    pub fn get(&self, zone: ZoneId) -> f32 {
        let found = self.all[..self.len]
            .iter()
            .find(|(other, _)| *other == zone);
        found.map_or(0.0, |&(_, sum)| sum)
    }

    pub fn as_mut_slice(&mut self) -> &mut [(ZoneId, f32)] {
        &mut self.all[..self.len]
    }
}

/// How many times likelier each zone makes what was heard. For a zone not listed that is 1.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Evidence(Zones);

impl Evidence {
    pub fn from_logs(logs: &mut [(ZoneId, f32)]) -> Self {
        let excess = logs
            .iter()
            .fold(0.0, |most: f32, (_, log)| most.max(log - MAX_LOG_ODDS));
        logs.iter_mut()
            .for_each(|(_, log)| *log = (*log - excess).max(0.0).exp());
        Self(Zones::greatest(logs))
    }

    pub fn iter(&self) -> impl Iterator<Item = (ZoneId, f32)> + use<> {
        self.0.iter()
    }

    pub fn likeliest(&self) -> Option<ZoneId> {
        self.iter().next().map(|(zone, _)| zone)
    }

    fn odds(&self, zone: ZoneId) -> f32 {
        self.0.get(zone).unwrap_or(1.0)
    }
}

/// What one tag, or one container with its members, gave over a stretch of epochs: silence, and
/// perhaps something in the last.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Witness {
    pub heard: Option<Evidence>,
    /// How many tags were silent.
    pub tags: f32,
    /// The silence that it had already kept, as [`Scans::silence`] measures it.
    pub silence: f32,
}

impl Witness {
    /// The chance that it keeps `more` silence after `kept`.
    ///
    /// Independent misses would give e^-s for a silence s. But tags are weak or blocked for a
    /// while, so the rate is itself uncertain: with a gamma of shape 2 that becomes (1 + s/2)^-2,
    /// and a long silence says little more than a short one.
    fn stays_silent(&self, kept: f32, more: f32) -> f32 {
        let before = 2.0 + self.silence + self.tags * kept;
        (before / (before + self.tags * more)).powi(2)
    }
}

/// The epochs after `from`, up to `to`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stretch {
    pub from: Epoch,
    pub to: Epoch,
    /// How long the thing had been in its zone at `from`.
    pub stayed_s: f32,
}

#[derive(Clone, Copy)]
pub struct Air<'a> {
    pub scans: &'a Scans,
    pub zone_share: f32,
}

impl<'a> Air<'a> {
    pub fn new(scans: &'a Scans, layout: &Layout) -> Self {
        let zone_share = layout.zone_share();
        Self { scans, zone_share }
    }
}

/// The chance of each likely zone, and of "elsewhere": on the move, or anywhere unheard.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Belief {
    zones: Zones,
    elsewhere: f32,
}

impl Belief {
    pub const ELSEWHERE: Self = Self {
        zones: Zones {
            ids: [0; WIDTH],
            numbers: [0.0; WIDTH],
        },
        elsewhere: 1.0,
    };

    pub fn at(zone: ZoneId) -> Self {
        let mut zones = Zones::default();
        (zones.ids[0], zones.numbers[0]) = (zone, 1.0);
        Self {
            zones,
            elsewhere: 0.0,
        }
    }

    pub fn chance_in(&self, zone: ZoneId) -> f32 {
        self.zones.get(zone).unwrap_or(0.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ZoneId, f32)> + use<> {
        self.zones.iter()
    }

    pub fn best(&self) -> Option<(ZoneId, f32)> {
        self.iter().next()
    }

    pub fn mix(parts: impl IntoIterator<Item = (Self, f32)>) -> Self {
        let (mut sums, mut elsewhere) = (Sums::default(), 0.0);
        for (belief, weight) in parts {
            belief
                .iter()
                .for_each(|(zone, chance)| sums.add(zone, chance * weight));
            elsewhere += belief.elsewhere * weight;
        }
        Self::normalised(sums, elsewhere).0
    }

    /// Moves on through a stretch, and gives the likelihood of what the witnesses gave in it.
    pub fn advance(&mut self, stretch: Stretch, witnesses: &[Witness], air: Air) -> f32 {
        let Stretch { from, to, stayed_s } = stretch;
        let seconds = (to - from) as f32;
        let moves = seconds / (seconds + stayed_s + SHORT_STAY_S);
        let last_epoch = |zone, kept: f32| {
            let silence = air.scans.silence(zone, to - 1, to);
            let factor = |witness: &Witness| match &witness.heard {
                Some(evidence) => (-silence).exp() * evidence.odds(zone),
                None => witness.stays_silent(kept, silence),
            };
            witnesses.iter().map(factor).product::<f32>()
        };

        let (mut sums, mut elsewhere) = (Sums::default(), 0.0);
        for (zone, chance) in self.iter() {
            let kept = air.scans.silence(zone, from, to - 1);
            let silent: f32 = witnesses
                .iter()
                .map(|witness| witness.stays_silent(0.0, kept))
                .product();
            // It may have left at any time, and the root is the mean of `silent` over those times.
            elsewhere += chance * moves * silent.sqrt();
            sums.add(
                zone,
                chance * (1.0 - moves) * silent * last_epoch(zone, kept),
            );
        }
        let anywhere = |from, to| air.scans.silence_anywhere(from, to);
        let kept = anywhere(from, to - 1);
        elsewhere += self.elsewhere
            * witnesses
                .iter()
                .map(|witness| witness.stays_silent(0.0, kept))
                .product::<f32>();
        // "Elsewhere" is split only into the zones that there is evidence for, each once.
        let mut suggested = Sums::default();
        let heard = witnesses
            .iter()
            .filter_map(|witness| witness.heard.as_ref());
        heard
            .flat_map(Evidence::iter)
            .for_each(|(zone, _)| suggested.add(zone, 1.0));
        let share = air.zone_share.min(1.0 / (suggested.len + 1) as f32);
        for &mut (zone, _) in suggested.as_mut_slice() {
            sums.add(zone, elsewhere * share * last_epoch(zone, 0.0));
        }
        elsewhere *= 1.0 - share * suggested.len as f32;
        let last = anywhere(to - 1, to);
        elsewhere *= witnesses
            .iter()
            .filter(|witness| witness.heard.is_none())
            .map(|witness| witness.stays_silent(kept, last))
            .product::<f32>();

        let likelihood;
        (*self, likelihood) = Self::normalised(sums, elsewhere);
        likelihood
    }

    /// The silence that one tag would have kept through a stretch, wherever it was.
    pub fn expected_silence(&self, stretch: Stretch, scans: &Scans) -> f32 {
        self.iter()
            .map(|(zone, chance)| chance * scans.silence(zone, stretch.from, stretch.to))
            .sum::<f32>()
            + self.elsewhere * scans.silence_anywhere(stretch.from, stretch.to)
    }

    fn normalised(mut sums: Sums, elsewhere: f32) -> (Self, f32) {
        let mut zones = Zones::greatest(sums.as_mut_slice());
        let total = zones.numbers.iter().sum::<f32>() + elsewhere;
        if !total.is_normal() {
            return (Self::ELSEWHERE, f32::MIN_POSITIVE);
        }
        // Negligible zones are dropped: they would only cost time.
        zones.numbers = zones.numbers.map(|number| {
            if number < total * 1e-9 {
                0.0
            } else {
                number / total
            }
        });
        (
            Self {
                zones,
                elsewhere: elsewhere / total,
            },
            total,
        )
    }
}
