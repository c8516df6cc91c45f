//! What an object's key ends in, for a recovery: `.TIME` or `.TIME.NOTE`.
//!
//! `TIME` is when it was written, in microseconds, so writing the same bytes again makes a new key.
//! The note of a log object or an item list names the object before it. That of a part is when its
//! newest row arrived, in milliseconds.

use std::time::SystemTime;

use store::Key;

pub fn extension(note: Option<String>) -> String {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let note = note.map(|note| format!(".{note}")).unwrap_or_default();
    format!(".{}{note}", time.as_micros())
}

/// How the next object's note names this one.
pub fn name_of(key: &Key) -> String {
    format!("{:.16}", key.checksum().to_string())
}

pub fn written_us(key: &Key) -> i64 {
    let time = key.extension().split('.').nth(1);
    time.and_then(|time| time.parse().ok()).unwrap_or(0)
}

pub fn note(key: &Key) -> Option<&str> {
    key.extension().split('.').nth(2)
}
