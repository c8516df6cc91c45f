//! Quantities as people write them, and as SI numbers.

mod format;
mod number;
mod parse;
mod table;

use serde::{Deserialize, Serialize};

pub use self::{
    format::{format, format_exact},
    number::Notation,
    parse::{ParseError, parse, parse_typed},
};
use crate::kind::Kind;

/// The units that a user reads and types quantities in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum UnitSystem {
    #[default]
    Metric,
    Imperial,
}

/// A unit of measurement, with the ways in which it is written.
#[derive(Debug, PartialEq)]
pub struct Unit {
    kind: Kind,
    symbol: &'static str,
    /// The name of its SQL function, or empty.
    sql_name: &'static str,
    si_per_unit: f64,
    /// Where its zero lies in SI units. Only temperatures have one.
    si_at_zero: f64,
    /// Other spellings, folded and joined by spaces.
    spellings: &'static str,
}

impl Unit {
    /// The unit of `kind` that is written as `spelling`: a symbol or a type catalog's name for it.
    pub fn of(kind: &Kind, spelling: &str) -> Option<&'static Self> {
        let kind = match kind {
            Kind::AirFlow => &Kind::Flow,
            Kind::Wattage => &Kind::Power,
            Kind::ColorTemperature => &Kind::Temperature,
            other => other,
        };
        Self::find(
            table::UNITS.iter().filter(|unit| unit.kind == *kind),
            spelling,
        )
    }

    /// The unit that is written as `spelling`, of whichever kind most often uses that spelling.
    pub fn named(spelling: &str) -> Option<&'static Self> {
        Self::find(table::UNITS.iter(), spelling)
    }

    fn find(
        mut units: impl Iterator<Item = &'static Self> + Clone,
        spelling: &str,
    ) -> Option<&'static Self> {
        if let Some(unit) = units.clone().find(|unit| unit.symbol == spelling) {
            return Some(unit);
        }
        let folded: String = fold(spelling).collect();
        units.find(|unit| {
            fold(unit.symbol).eq(folded.chars())
                || unit
                    .spellings
                    .split_whitespace()
                    .any(|other| other == folded)
        })
    }

    pub fn to_si(&self, value: f64) -> f64 {
        round_si(&self.kind, value * self.si_per_unit + self.si_at_zero)
    }

    pub fn from_si(&self, si: f64) -> f64 {
        let value = (si - self.si_at_zero) / self.si_per_unit;
        match self.kind {
            // Near its zero, a temperature has no significant digits to round to.
            Kind::Temperature => round_to_billionth(value),
            _ => round_to_digits(value, SI_DIGITS - 2),
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind.clone()
    }

    pub fn symbol(&self) -> &str {
        self.symbol
    }

    /// The SQL function that converts from it, if it has one.
    pub fn sql_name(&self) -> Option<&'static str> {
        Some(self.sql_name).filter(|name| !name.is_empty())
    }
}

/// The unit in which quantities of `kind` are shown, and in which bare numbers are taken.
pub fn display_unit(kind: &Kind, system: UnitSystem) -> Option<&'static Unit> {
    let (metric, imperial) = table::display_symbols(kind)?;
    match system {
        UnitSystem::Metric => Unit::of(kind, metric),
        UnitSystem::Imperial => Unit::of(kind, imperial),
    }
}

/// The units that SQL has functions for, by the function's name.
pub fn sql_units() -> impl Iterator<Item = (&'static str, &'static Unit)> {
    let named = table::UNITS.iter().filter(|unit| !unit.sql_name.is_empty());
    named.map(|unit| (unit.sql_name, unit))
}

/// Rounds away the error of binary arithmetic, so that one quantity has one number in whatever unit
/// it was written. Lengths are rounded to the nanometre.
pub fn round_si(kind: &Kind, si: f64) -> f64 {
    match kind {
        Kind::Length => round_to_billionth(si),
        _ => round_to_digits(si, SI_DIGITS),
    }
}

/// Significant digits kept of a quantity other than a length.
const SI_DIGITS: i32 = 14;

/// Adding zero turns -0 into 0, which would otherwise be a second number for the same quantity.
fn round_to_billionth(value: f64) -> f64 {
    (value * 1e9).round() / 1e9 + 0.0
}

fn round_to_digits(value: f64, digits: i32) -> f64 {
    // Beyond this a power of ten is not exact, and scaling by it would add error.
    const EXACT_POWERS: std::ops::RangeInclusive<f64> = 0.0..=22.0;
    let decimals = f64::from(digits - 1) - value.abs().log10().floor();
    if !EXACT_POWERS.contains(&decimals) {
        return value + 0.0;
    }
    let scale = (0..decimals as u32).fold(1.0, |scale, _| scale * 10.0);
    (value * scale).round() / scale
}

/// Drops what varies between spellings of one unit: case, spacing, punctuation and typography.
fn fold(spelling: &str) -> impl Iterator<Item = char> {
    let kept = spelling
        .chars()
        .filter(|c| !c.is_whitespace() && !"_-.·•*^()".contains(*c));
    kept.flat_map(char::to_lowercase).map(|c| match c {
        '²' => '2',
        '³' => '3',
        'º' | '˚' => '°',
        '′' | '’' | '‘' | '´' => '\'',
        '″' | '”' | '“' => '"',
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn unit(spelling: &str) -> &'static Unit {
        Unit::named(spelling).unwrap()
    }

    #[test]
    fn one_quantity_has_one_number() {
        assert_eq!(unit("in").to_si(36.0), 0.9144);
        assert_eq!(unit("ft").to_si(3.0), 0.9144);
        assert_eq!(unit("mm").to_si(914.4), 0.9144);
        assert_eq!(unit("in²").to_si(144.0), unit("ft²").to_si(1.0));
        assert_eq!(unit("L/min").to_si(90.0), unit("L/s").to_si(1.5));
        assert_eq!(unit("°F").to_si(68.0), unit("°C").to_si(20.0));
        assert!(unit("mm").to_si(-0.0).is_sign_positive());
    }

    #[test]
    fn converting_back_gives_the_number_written() {
        for unit in table::UNITS {
            for value in [0.0, 1.0, 32.0, 36.0, 90.0, 914.4, -12.5] {
                assert_eq!(unit.from_si(unit.to_si(value)), value, "{}", unit.symbol);
            }
        }
    }

    #[test]
    fn every_spelling_finds_its_own_unit() {
        for unit in table::UNITS {
            for spelling in unit.spellings.split_whitespace().chain([unit.symbol]) {
                assert_eq!(Unit::of(&unit.kind, spelling), Some(unit), "{spelling}");
            }
        }
    }

    #[test]
    fn a_spelling_means_what_fits_the_kind() {
        assert_eq!(Unit::of(&Kind::Force, "lb").unwrap().symbol(), "lbf");
        assert_eq!(Unit::of(&Kind::Mass, "lb").unwrap().symbol(), "lb");
        assert_eq!(Unit::of(&Kind::Wattage, "Watts").unwrap().symbol(), "W");
        assert_eq!(
            Unit::of(&Kind::Flow, "GALLONS_US_PER_MINUTE")
                .unwrap()
                .symbol(),
            "GPM"
        );
        assert_eq!(Unit::of(&Kind::Length, "kg"), None);
    }

    #[test]
    fn sql_names_are_distinct() {
        let names: HashSet<_> = sql_units().map(|(name, _)| name).collect();
        assert_eq!(names.len(), sql_units().count());
        assert!(
            ["mm", "cm", "inch", "ft"]
                .iter()
                .all(|name| names.contains(name))
        );
    }
}
