//! The code that identifies a tag.

mod gs1;
mod gtin;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use self::gtin::{Gtin, GtinError};

/// The most that a Gen2 tag can hold is 496 bits.
pub const MAX_DIGITS: usize = 124;

/// Enough for 176 bits, and no larger than the boxed form.
const INLINE_BYTES: usize = 22;

/// Each byte's value as a hex digit, or more than any. Letters and numerals come at random in an
/// EPC, so a branch on which it is would be the main cost of reading one.
const DIGITS: [u8; 256] = {
    let (mut digits, mut byte) = ([u8::MAX; 256], 0);
    while byte < 256 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// An EPC of any length or scheme. As text it is upper-case hex.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Epc(Digits);

/// The number of hex digits, and the digits two to a byte.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Digits {
    Inline(u8, [u8; INLINE_BYTES]),
    Boxed(u8, Box<[u8]>),
}

/// It reads as the end of a sentence about the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("is not an EPC, which is 1 to {MAX_DIGITS} hex digits")]
pub struct EpcError;

impl Epc {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, EpcError> {
        Self::new(bytes.len() * 2, bytes)
    }

    fn new(digits: usize, bytes: &[u8]) -> Result<Self, EpcError> {
        if !(1..=MAX_DIGITS).contains(&digits) || bytes.len() != digits.div_ceil(2) {
            return Err(EpcError);
        }
        let mut inline = [0; INLINE_BYTES];
        Ok(Self(match inline.get_mut(..bytes.len()) {
            Some(start) => {
                start.copy_from_slice(bytes);
                Digits::Inline(digits as u8, inline)
            }
            None => Digits::Boxed(digits as u8, bytes.into()),
        }))
    }

    /// An odd last digit is the high half of the last byte.
    pub fn bytes(&self) -> &[u8] {
        match &self.0 {
            Digits::Inline(digits, bytes) => &bytes[..usize::from(digits.div_ceil(2))],
            Digits::Boxed(_, bytes) => bytes,
        }
    }

    /// How many hex digits it has.
    pub fn digits(&self) -> u8 {
        let (Digits::Inline(digits, _) | Digits::Boxed(digits, _)) = self.0;
        digits
    }
}

/// Takes either letter case, a leading `0x`, and the spaces, dashes or colons that readers' own
/// tools put between groups.
impl FromStr for Epc {
    type Err = EpcError;

    fn from_str(text: &str) -> Result<Self, EpcError> {
        let text = text.trim();
        let text = text
            .strip_prefix("0x")
            .or(text.strip_prefix("0X"))
            .unwrap_or(text);
        let (mut bytes, mut digits) = ([0; MAX_DIGITS / 2], 0);
        for byte in text.bytes() {
            let digit = match DIGITS[usize::from(byte)] {
                digit @ 0..16 => digit,
                _ if b" -:".contains(&byte) => continue,
                _ => return Err(EpcError),
            };
            *bytes.get_mut(digits / 2).ok_or(EpcError)? |=
                if digits % 2 == 0 { digit << 4 } else { digit };
            digits += 1;
        }
        Self::new(digits, &bytes[..digits.div_ceil(2)])
    }
}

impl fmt::Display for Epc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [0; MAX_DIGITS];
        for (pair, byte) in text.chunks_exact_mut(2).zip(self.bytes()) {
            pair.copy_from_slice(
                &[byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]),
            );
        }
        f.pad(str::from_utf8(&text[..self.digits().into()]).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Epc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Epc {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            (self.digits(), self.bytes()).serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Epc {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let text = String::deserialize(deserializer)?;
            text.parse()
                .map_err(|error| de::Error::custom(format_args!("\"{text:.40}\" {error}")))
        } else {
            let (digits, bytes) = <(u8, Vec<u8>)>::deserialize(deserializer)?;
            Self::new(digits.into(), &bytes).map_err(de::Error::custom)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(typed: &str, expected: Option<&str>) {
        assert_eq!(
            typed
                .parse::<Epc>()
                .ok()
                .map(|epc| epc.to_string())
                .as_deref(),
            expected
        );
    }

    #[test]
    fn spellings_of_one_code_agree() {
        for typed in [
            "E28011AB",
            "e28011ab",
            " 0xE28011AB ",
            "E280 11AB",
            "E280-11AB",
            "e2:80:11:ab",
        ] {
            check(typed, Some("E28011AB"));
        }
    }

    #[test]
    fn every_length_keeps_its_digits() {
        for length in 1..=MAX_DIGITS {
            let text = &"0A1".repeat(50)[..length];
            check(text, Some(text));
        }
    }

    #[test]
    fn other_text_is_refused() {
        for typed in [
            "",
            " - ",
            "3.03E+23",
            "E28O",
            "标签",
            &"A".repeat(MAX_DIGITS + 1),
        ] {
            check(typed, None);
        }
    }
}
