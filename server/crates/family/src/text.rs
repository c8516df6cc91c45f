//! Text as people save it. The warehouse's files are read with this too.

mod rows;

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

pub use self::rows::{Row, Rows, split_line};
pub use crate::{
    path::clean_name,
    signature::binary_format,
    warnings::{Warnings, quoted},
};

/// Whether [`decode`] has nothing to go by but how common the letters are.
pub fn is_guessed(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_none() && str::from_utf8(bytes).is_err()
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The detector would say the same of valid UTF-8, after weighing every other encoding.
    let encoding = if str::from_utf8(bytes).is_ok() {
        UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    // A byte-order mark overrules the guess.
    encoding.decode(bytes).0
}
