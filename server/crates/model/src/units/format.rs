//! From a number in SI units to text.

use super::{Unit, UnitSystem, display_unit, parse_typed};
use crate::kind::Kind;

/// Writes a quantity for reading, rounded: `900 mm`, `3' - 0"`, `Yes`, `12.5`.
pub fn format(kind: &Kind, si: f64, system: UnitSystem) -> String {
    if *kind == Kind::Boolean {
        return if si == 0.0 { "No" } else { "Yes" }.to_owned();
    }
    let Some(unit) = display_unit(kind, system) else {
        return rounded(si, 4);
    };
    let value = unit.from_si(si);
    match (kind, system) {
        (Kind::Length, UnitSystem::Imperial) => feet_and_inches(value),
        _ => with_symbol(&rounded(value, 2), unit),
    }
}

/// Writes a quantity so that [`parse_typed`] gives the same number back, and otherwise as much like
/// [`format`] as it can.
pub fn format_exact(kind: &Kind, si: f64, system: UnitSystem) -> String {
    let is_exact = |text: &String| parse_typed(kind, text, system) == Ok(si);
    if let Some(text) = Some(format(kind, si, system)).filter(is_exact) {
        return text;
    }
    let Some(unit) = display_unit(kind, system) else {
        return si.to_string();
    };
    let unrounded = (si - unit.si_at_zero) / unit.si_per_unit;
    (0..=20)
        .map(|decimals| with_symbol(&fixed(unrounded, decimals), unit))
        .find(is_exact)
        .unwrap_or_else(|| with_symbol(&unrounded.to_string(), unit))
}

fn with_symbol(number: &str, unit: &Unit) -> String {
    match unit.symbol {
        "in" => format!("{number}\""),
        "°" => format!("{number}°"),
        symbol => format!("{number} {symbol}"),
    }
}

/// As Revit writes it, where the length is a whole number of 64ths. Otherwise a fraction would
/// claim a size that the thing does not have, so the inches are decimal.
fn feet_and_inches(inches: f64) -> String {
    const PARTS: u64 = 64;
    let sign = if inches < 0.0 { "-" } else { "" };
    let parts = inches.abs() * PARTS as f64;
    let (feet, inches) = if parts.fract() == 0.0 && parts < 1e15 {
        let parts = parts as u64;
        let (feet, whole, above) = (parts / PARTS / 12, parts / PARTS % 12, parts % PARTS);
        let fraction = || {
            let halvings = above.trailing_zeros();
            format!("{}/{}", above >> halvings, PARTS >> halvings)
        };
        let inches = match (feet, whole, above) {
            (_, _, 0) => whole.to_string(),
            (0, 0, _) => fraction(),
            _ => format!("{whole} {}", fraction()),
        };
        (feet as f64, inches)
    } else if inches.abs() < 12.0 {
        (0.0, rounded(inches.abs(), 2))
    } else {
        let hundredths = (inches.abs() * 100.0).round();
        (
            (hundredths / 1200.0).floor(),
            fixed(hundredths % 1200.0 / 100.0, 2),
        )
    };
    if feet == 0.0 {
        format!("{sign}{inches}\"")
    } else {
        format!("{sign}{feet}' - {inches}\"")
    }
}

/// Rounds to `decimals`, or to more where a small number would lose its three leading digits.
fn rounded(value: f64, decimals: usize) -> String {
    let needed = (2.0 - value.abs().log10().floor()).clamp(0.0, 12.0);
    // A decimal tie is just above or below its half in binary. This sends every one upwards.
    fixed(value * (1.0 + 1e-14), decimals.max(needed as usize))
}

fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    let trimmed = match decimals {
        0 => &text,
        _ => text.trim_end_matches('0').trim_end_matches('.'),
    };
    if trimmed == "-0" { "0" } else { trimmed }.to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    use super::{Kind::*, UnitSystem::*, *};
    use crate::units::table::UNITS;

    #[test]
    fn quantities_read_as_their_users_write_them() {
        let cases = [
            (Length, 0.9, "900 mm", "2' - 11.43\""),
            (Length, 0.9144, "914.4 mm", "3' - 0\""),
            (Length, 0.523_081_25, "523.08 mm", "1' - 8 19/32\""),
            (Length, 0.765_175, "765.18 mm", "2' - 6 1/8\""),
            (Length, 0.311_15, "311.15 mm", "1' - 0 1/4\""),
            (Length, 0.019_05, "19.05 mm", "3/4\""),
            (Length, -0.1524, "-152.4 mm", "-6\""),
            (Length, 0.609_59, "609.59 mm", "2' - 0\""),
            (Length, 0.0, "0 mm", "0\""),
            (Area, 0.012_258_04, "0.0123 m²", "0.132 ft²"),
            (Angle, std::f64::consts::FRAC_PI_2, "90°", "90°"),
            (Temperature, 293.15, "20 °C", "68 °F"),
            (Number, 12.5, "12.5", "12.5"),
            (Integer, 1200.0, "1200", "1200"),
            (Boolean, 1.0, "Yes", "Yes"),
        ];
        for (kind, si, metric, imperial) in cases {
            assert_eq!(format(&kind, si, Metric), metric);
            assert_eq!(format(&kind, si, Imperial), imperial);
        }
    }

    #[test]
    fn exact_text_is_no_longer_than_it_must_be() {
        assert_eq!(format_exact(&Length, 0.9144, Imperial), "3' - 0\"");
        assert_eq!(format_exact(&Length, 0.523_081_25, Metric), "523.08125 mm");
        assert_eq!(format_exact(&Number, 160.937_26, Metric), "160.93726");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn exact_text_gives_the_same_number_back(
            unit in select(UNITS.iter().collect::<Vec<_>>()),
            digits in -999_999..999_999,
            decimals in 0..5,
            system in select(vec![Metric, Imperial]),
        ) {
            let si = unit.to_si(f64::from(digits) / 10_f64.powi(decimals));
            let text = format_exact(&unit.kind, si, system);
            prop_assert_eq!(parse_typed(&unit.kind, &text, system), Ok(si), "{}", text);
        }
    }
}
