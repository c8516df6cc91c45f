//! Amounts as a price list has them: `1.250,00 €`, `USD 12.50`, `(3.20)`, `49,-`, `15 %`.

use model::{
    kind::Kind,
    units::{self, Notation, ParseError},
};

/// A float holds no more exactly, so a longer run is a code.
const MAX_DIGITS: usize = 15;
const MAX_BYTES: usize = 60;

/// Each with its other spellings. One that ends or starts another comes after it.
#[rustfmt::skip]
const CURRENCIES: &[&[&str]] = &[
    &["CAD", "CA$", "C$"], &["AUD", "AU$", "A$"], &["NZD", "NZ$"], &["HKD", "HK$"], &["BRL", "R$"],
    &["USD", "US$", "$"], &["EUR", "Euro", "€"], &["GBP", "£"], &["CHF", "SFr.", "Fr."],
    &["CNY", "RMB", "¥", "￥", "元"], &["JPY", "円"], &["KRW", "₩"], &["INR", "₹"], &["RUB", "₽"],
    &["PLN", "zł"], &["CZK", "Kč"], &["SEK"], &["NOK"], &["DKK"], &["kr.", "kr"], &["TRY", "₺"],
    &["MXN"], &["SGD"], &["ZAR"], &["AED"], &["HUF"],
];

pub struct Amount<'a> {
    negative: bool,
    /// With its marks.
    pub digits: &'a str,
    /// A currency, or `%`.
    pub unit: Option<&'static str>,
}

pub fn is_amount(text: &str) -> bool {
    Amount::split(text).is_some_and(|amount| amount.value(Notation::Point).is_ok())
}

impl<'a> Amount<'a> {
    pub fn split(text: &'a str) -> Option<Self> {
        if text.len() > MAX_BYTES || !text.contains(char::is_numeric) {
            return None;
        }
        let (mut negative, mut unit, mut digits) = (false, None, text);
        let is_bare = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_digit()) && text.ends_with(char::is_numeric)
        };
        // Signs, brackets and currencies come in any order.
        while !is_bare(digits) {
            let bracketed = digits.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            let round = digits.strip_suffix(['-', '–', '—']);
            let minus = digits.strip_prefix(['-', '−', '–']).or(bracketed);
            let rest = if let Some(rest) = round.and_then(|it| it.strip_suffix([',', '.'])) {
                rest
            } else if let Some(rest) = minus.or(round).filter(|_| !negative) {
                negative = true;
                rest
            } else if let Some((name, rest)) = split_unit(digits).filter(|_| unit.is_none()) {
                unit = Some(name);
                rest
            } else {
                break;
            };
            digits = rest.trim();
        }
        // Sizes such as 3/4, and codes such as 12E3, are not amounts.
        let has_bare_exponent = digits.contains(['e', 'E']) && !digits.contains(['+', '-', '.']);
        let is_amount = !digits.contains('/') && !has_bare_exponent;
        is_amount.then_some(Self {
            negative,
            digits,
            unit,
        })
    }

    pub fn value(&self, notation: Notation) -> Result<f64, ParseError> {
        // Where these are the currency, a comma never marks decimals.
        let notation = match (notation, self.unit) {
            (Notation::Unknown, Some("USD" | "GBP" | "CNY" | "JPY")) => Notation::Point,
            (Notation::Unknown, Some("EUR")) => Notation::Disputed,
            _ => notation,
        };
        let number = units::parse(&Kind::Number, self.digits, None, notation)?;
        let number = match self.unit {
            // Dividing would make 0.07 of 7 inexactly.
            Some("%") => format!("{number}e-2").parse().unwrap_or(number / 100.0),
            _ => number,
        };
        Ok(if self.negative { 0.0 - number } else { number })
    }

    /// As a number it would lose its leading zeros, or its last digits.
    pub fn is_code(&self) -> bool {
        let is_whole = self.digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_padded = matches!(self.digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
        is_padded || (is_whole && self.digits.len() > MAX_DIGITS)
    }
}

fn split_unit(text: &str) -> Option<(&'static str, &str)> {
    CURRENCIES.iter().chain([&&["%"][..]]).find_map(|names| {
        let rest = |name: &&str| text.strip_prefix(name).or(text.strip_suffix(name));
        Some((names[0], names.iter().find_map(rest)?))
    })
}
