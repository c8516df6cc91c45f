//! A tag's user memory, and what a reader asks and is told before it writes there.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::epc::Epc;

/// The user memory of the largest tags.
pub const MAX_BITS: usize = 65_536;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TagsToWrite {
    pub epcs: Vec<Epc>,
    /// How much user memory each of these tags has.
    pub user_memory_bits: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TagWrites {
    /// One for each EPC, in the order asked.
    pub tags: Vec<TagWrite>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TagWrite {
    pub epc: Epc,
    #[serde(flatten)]
    pub status: WriteStatus,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum WriteStatus {
    /// Whole 16-bit words, to write from word 0 of the user bank.
    Ready { user_memory: UserMemory },
    /// The site has not heard the tag, or has forgotten it.
    Unknown,
    /// The site is not yet sure that the tag is at an exit, so its state may still change.
    NotAtExit,
    /// `needs_bits` is null for a state that no tag can hold.
    DoesNotFit { needs_bits: Option<usize> },
}

/// Bytes from the start of a tag's user bank. As text they are upper-case hex.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct UserMemory(pub Vec<u8>);

/// It reads as the end of a sentence about the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UserMemoryError {
    #[error("is not pairs of hex digits")]
    NotHex,
    #[error("is longer than the limit of {MAX_BITS} bits")]
    TooLong,
}

/// Takes the spellings that an EPC can have.
impl FromStr for UserMemory {
    type Err = UserMemoryError;

    fn from_str(text: &str) -> Result<Self, UserMemoryError> {
        let text = (text.strip_prefix("0x").or(text.strip_prefix("0X"))).unwrap_or(text);
        let digits = text.chars().filter(|c| !matches!(c, ' ' | '-' | ':'));
        let (mut digits, mut bytes) = (digits.map(|c| c.to_digit(16)), Vec::new());
        while let Some(high) = digits.next() {
            let pair = high.zip(digits.next().flatten());
            let (high, low) = pair.ok_or(UserMemoryError::NotHex)?;
            if bytes.len() == MAX_BITS / 8 {
                return Err(UserMemoryError::TooLong);
            }
            bytes.push((high << 4 | low) as u8);
        }
        Ok(Self(bytes))
    }
}

impl fmt::Display for UserMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02X}"))
    }
}

impl Serialize for UserMemory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for UserMemory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse()
            .map_err(|error| de::Error::custom(format_args!("\"{text:.40}\" {error}")))
    }
}
