//! The number of a trade item, which all its tags share.

use std::{fmt, str::FromStr};

/// As text it has 14 digits, whichever length it came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gtin(u64);

/// It reads as the end of a sentence about the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GtinError {
    #[error("is not a GTIN, which is 8 to 14 digits")]
    Malformed,
    #[error("is not a GTIN: its last digit does not check")]
    CheckDigit,
}

impl Gtin {
    /// From the digits before its check digit.
    pub(super) fn checked(body: u64) -> Self {
        let (mut rest, mut sum) = (body, 0);
        for weight in [3, 1].into_iter().cycle().take(13) {
            sum += rest % 10 * weight;
            rest /= 10;
        }
        Self(body * 10 + (10 - sum % 10) % 10)
    }
}

/// A spreadsheet drops leading zeros, so any length will do. Labels print spaces between groups.
impl FromStr for Gtin {
    type Err = GtinError;

    fn from_str(text: &str) -> Result<Self, GtinError> {
        let (mut number, mut digits) = (0, 0);
        for character in text.chars().filter(|c| !c.is_whitespace()) {
            let digit = character.to_digit(10).filter(|_| digits < 14);
            number = number * 10 + u64::from(digit.ok_or(GtinError::Malformed)?);
            digits += 1;
        }
        match Self::checked(number / 10) {
            _ if digits < 8 => Err(GtinError::Malformed),
            gtin if gtin.0 == number => Ok(gtin),
            _ => Err(GtinError::CheckDigit),
        }
    }
}

impl fmt::Display for Gtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:014}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::epc::Epc;

    /// The Tag Data Standard's own example.
    #[test]
    fn a_tag_has_the_gtin_of_its_product() {
        let epc: Epc = "3074257BF7194E4000001A85".parse().unwrap();
        assert_eq!(epc.gtin(), "80614141123458".parse().ok());
        assert_eq!(epc.gtin().unwrap().to_string(), "80614141123458");
        assert_eq!(Epc::sscc(6, 614_141, 1).gtin(), None);
    }

    #[test]
    fn every_length_of_one_number_agrees() {
        for typed in [
            "036000291452",
            "36000291452",
            "0 36000 29145 2",
            "00036000291452",
        ] {
            assert_eq!(typed.parse::<Gtin>().unwrap().to_string(), "00036000291452");
        }
        assert_eq!("036000291453".parse::<Gtin>(), Err(GtinError::CheckDigit));
        assert_eq!("3.6E+10".parse::<Gtin>(), Err(GtinError::Malformed));
    }
}
