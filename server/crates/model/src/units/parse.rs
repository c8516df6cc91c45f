//! From a quantity's text to its number in SI units.

use std::borrow::Cow;

use super::{
    Notation, Unit, UnitSystem, display_unit,
    number::{self, NumberError},
    table,
};
use crate::kind::Kind;

/// Why a text has no number. It reads as the end of a sentence about that text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("is not {}", noun(.0))]
    Malformed(Kind),
    #[error("is ambiguous: its mark could stand for thousands or for decimals")]
    Ambiguous,
    #[error("has no unit")]
    NoUnit,
}

/// Reads what a user typed into a filter. A bare number is in the unit that they are shown.
pub fn parse_typed(kind: &Kind, text: &str, system: UnitSystem) -> Result<f64, ParseError> {
    parse(kind, text, display_unit(kind, system), Notation::Unknown)
}

/// Reads a value of `kind`. A unit in the text overrides `unit`, which is for bare numbers.
pub fn parse(
    kind: &Kind,
    text: &str,
    unit: Option<&Unit>,
    notation: Notation,
) -> Result<f64, ParseError> {
    let text = half_width(text);
    let text = text.trim();
    let number = match kind {
        Kind::Boolean => boolean(text),
        _ if !kind.is_numeric() => None,
        _ => Some(quantity(kind, text, unit, notation)?),
    };
    let whole = matches!(kind, Kind::Integer | Kind::NumberOfPoles);
    number
        .filter(|number| number.is_finite() && (!whole || number.fract() == 0.0))
        .ok_or_else(|| ParseError::Malformed(kind.clone()))
}

/// Chinese keyboards type digits and signs in forms as wide as a character.
fn half_width(text: &str) -> Cow<'_, str> {
    let narrow = |c| match c {
        '！'..='～' => {
            char::from_u32(u32::from(c) - u32::from('！') + u32::from('!')).unwrap_or(c)
        }
        _ => c,
    };
    if text.is_ascii() {
        text.into()
    } else {
        text.chars().map(narrow).collect()
    }
}

fn boolean(text: &str) -> Option<f64> {
    let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match number::read(text, Notation::Point) {
        Ok((digit @ (0.0 | 1.0), "")) => Some(digit),
        _ if among(["yes", "y", "true"]) => Some(1.0),
        _ => among(["no", "n", "false"]).then_some(0.0),
    }
}

fn quantity(
    kind: &Kind,
    text: &str,
    bare_unit: Option<&Unit>,
    notation: Notation,
) -> Result<f64, ParseError> {
    let malformed = || ParseError::Malformed(kind.clone());
    let term = |text| {
        let (value, rest) = number::read(text, notation).map_err(|error| match error {
            NumberError::Malformed => malformed(),
            NumberError::Ambiguous => ParseError::Ambiguous,
        })?;
        let (unit, rest) = split_unit(kind, rest).ok_or_else(malformed)?;
        Ok((value, unit, rest))
    };

    let bracketed = || {
        text.strip_prefix('(')?
            .strip_suffix(')')
            .filter(|_| *kind == Kind::Currency)
    };
    let (sign, text) = match text.strip_prefix(['-', '−', '–']).or_else(bracketed) {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let text = match kind {
        Kind::Currency | Kind::Number => text.trim_matches(['$', '€', '£', '¥', '￥', '₽', '元']),
        _ => text,
    };
    let (value, unit, mut rest) = term(text.trim())?;
    let Some(mut unit) = unit.or(bare_unit) else {
        let needs_unit = table::display_symbols(kind).is_some();
        let same_in_any_unit = value == 0.0 && *kind != Kind::Temperature;
        return if needs_unit && !same_in_any_unit {
            Err(ParseError::NoUnit)
        } else {
            Ok(sign * value + 0.0)
        };
    };

    // Further terms, as in 4' - 6", are in ever smaller units. That tells them from a range.
    let (first_unit, mut total) = (unit, value);
    while !rest.is_empty() {
        let (value, next, after) = term(rest)?;
        let inches = || Unit::of(kind, "in").filter(|_| unit.symbol == "ft");
        let smaller = next
            .or_else(inches)
            .filter(|next| next.si_per_unit < unit.si_per_unit);
        unit = smaller.ok_or_else(malformed)?;
        total += value * unit.si_per_unit / first_unit.si_per_unit;
        rest = after;
    }
    Ok(first_unit.to_si(sign * total))
}

/// Splits what follows a number into its unit, if it has one, and the next term.
fn split_unit<'a>(kind: &Kind, text: &'a str) -> Option<(Option<&'static Unit>, &'a str)> {
    let has_terms = matches!(kind, Kind::Length | Kind::Angle);
    let end = text.find(|c: char| has_terms && c.is_numeric());
    let (spelling, rest) = text.split_at(end.unwrap_or(text.len()));
    if spelling.trim().is_empty() {
        return rest.is_empty().then_some((None, rest));
    }
    // In 4' .5" the point belongs to the next term.
    let rest = match spelling.strip_suffix(['.', ',']) {
        Some(before) if !rest.is_empty() => &text[before.len()..],
        _ => rest,
    };
    Some((Some(Unit::of(kind, spelling.trim())?), rest))
}

fn noun(kind: &Kind) -> String {
    match kind {
        Kind::Boolean => "yes or no".into(),
        Kind::Integer | Kind::NumberOfPoles => "a whole number".into(),
        Kind::Currency | Kind::FixtureUnits => "a number".into(),
        _ if !kind.is_numeric() => "a quantity".into(),
        _ if kind.as_str().starts_with(['a', 'e', 'i']) => format!("an {kind}"),
        _ => format!("a {kind}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Kind::*, *};

    fn read(kind: &Kind, text: &str, unit: &str) -> Result<f64, ParseError> {
        parse(kind, text, Unit::of(kind, unit), Notation::Unknown)
    }

    #[test]
    fn lengths() {
        let cases = [
            ("60", "mm", 0.06),
            ("-36", "mm", -0.036),
            ("22.0", "мм", 0.022),
            ("0,90", "m", 0.9),
            ("1 200,5", "cm", 12.005),
            ("1,200.50", "mm", 1.2005),
            ("0.9 m", "mm", 0.9),
            ("900MM", "", 0.9),
            ("1 m 20 cm", "", 1.2),
            ("4' - 0\"", "", 1.2192),
            ("1' - 8 19/32\"", "", 0.523_081_25),
            ("-0' - 6\"", "", -0.1524),
            ("2' 6-1/8\"", "", 0.765_175),
            ("3'0\"", "mm", 0.9144),
            ("3’ 6”", "", 1.0668),
            ("3' 6", "", 1.0668),
            ("3' .5\"", "", 0.9271),
            ("3 ft 6 in.", "", 1.0668),
            ("1 1/2\"", "", 0.0381),
            ("3/4''", "", 0.01905),
            ("8.9\"", "\"", 0.22606),
            ("16 5/8", "Inches", 0.422_275),
            ("９００．５ｍｍ", "", 0.9005),
            ("0", "", 0.0),
        ];
        for (text, unit, metres) in cases {
            assert_eq!(read(&Length, text, unit), Ok(metres), "{text}");
        }
    }

    #[test]
    fn other_quantities() {
        let cases = [
            (Angle, "90.00°", "°", std::f64::consts::FRAC_PI_2),
            (Angle, "22° 30' 00\"", "", std::f64::consts::FRAC_PI_8),
            (Area, "19 in²", "in²", 0.012_258_04),
            (Area, "2,5 m2", "", 2.5),
            (Force, "2.31 lb", "lbf", 10.275_392),
            (Flow, "403 GPM", "gallons_us_per_minute", 0.025_425_349),
            (ThermalResistance, "1 (h·ft²·°F)/BTU", "", 0.176_110_18),
            (ThermalResistance, "0.2429 (m²·K)/W", "", 0.2429),
            (HeatTransfer, "1.0000", "BTU/(h·ft²·°F)", 5.678_263_3),
            (ElectricalPotential, "120 V", "V", 120.0),
            (Current, "8", "A", 8.0),
            (Wattage, "1.5 kW", "W", 1500.0),
            (ApparentPower, "175", "Volt_Amperes", 175.0),
            (Frequency, "60 Hz", "Hz", 60.0),
            (Temperature, "-40 °F", "", 233.15),
            (Number, "47.00%", "", 0.47),
            (Currency, "$1,200.50", "", 1200.5),
            (Currency, "12,50 €", "", 12.5),
            (Integer, "-3", "", -3.0),
            (Currency, "($3.00)", "", -3.0),
            (Boolean, "1.0", "", 1.0),
            (Boolean, "YES", "", 1.0),
        ];
        for (kind, text, unit, si) in cases {
            let number = read(&kind, text, unit).unwrap();
            assert!((number / si - 1.0).abs() < 1e-7, "{text} gave {number}");
        }
    }

    #[test]
    fn what_is_not_a_quantity_says_why() {
        let error = |kind, text, unit| read(&kind, text, unit).unwrap_err().to_string();
        for text in [
            "9OO",
            "",
            "900 kg",
            "900 x 2100",
            "600-900",
            "2\" - 4\"",
            "1e999",
            "1/0",
        ] {
            assert_eq!(error(Length, text, "mm"), "is not a length", "{text}");
        }
        assert_eq!(error(Length, "900", ""), "has no unit");
        assert_eq!(error(Area, "big", ""), "is not an area");
        assert_eq!(error(Integer, "2.5", ""), "is not a whole number");
        assert_eq!(error(Boolean, "2", ""), "is not yes or no");
        assert_eq!(read(&Length, "1,200", "mm"), Err(ParseError::Ambiguous));
    }

    #[test]
    fn a_typed_bare_number_is_in_the_users_units() {
        assert_eq!(parse_typed(&Length, "900", UnitSystem::Metric), Ok(0.9));
        assert_eq!(parse_typed(&Length, "36", UnitSystem::Imperial), Ok(0.9144));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_gives_a_finite_number_or_an_error(text in "[0-9 .,'\"/eE+½’°m$-]{0,12}") {
            for kind in [Length, Angle, Currency, Integer] {
                prop_assert!(read(&kind, &text, "mm").ok().is_none_or(f64::is_finite));
            }
        }
    }
}
