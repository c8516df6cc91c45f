//! What readers, sensors and people send.

mod damage;
mod items;
mod readers;
mod samples;
mod sensors;
mod tables;
mod times;
mod user_memory;

use chrono::{DateTime, SecondsFormat};
use model::receipt::Receipt;
use track::{Millis, Reads};
use warehouse::formats::{self, FormatError, Heard, Origin};

const ORIGIN: Origin = Origin {
    site: "north",
    reader: None,
    // Noon on 14 May 2026.
    arrived: 1_778_760_000_000,
};

fn from(reader: &str) -> Origin<'_> {
    Origin {
        reader: Some(reader),
        ..ORIGIN
    }
}

fn stamp(time: Millis) -> String {
    DateTime::from_timestamp_millis(time)
        .unwrap()
        .to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Each as `TIME READER:PORT EPC RSSI`.
fn shown(reads: &Reads) -> Vec<String> {
    let show = |read: &track::Read| {
        let reader = &reads.readers[usize::from(read.reader)];
        let rssi = read
            .rssi_dbm
            .map_or("-".to_owned(), |rssi| rssi.to_string());
        format!(
            "{} {reader}:{} {} {rssi}",
            stamp(read.time),
            read.port,
            read.epc
        )
    };
    reads.reads.iter().map(show).collect()
}

#[track_caller]
fn check_reads(body: impl AsRef<[u8]>, origin: Origin, expected: &[&str]) -> Receipt {
    let text = String::from_utf8_lossy(body.as_ref());
    let (Heard { reads, .. }, receipt) = formats::reads(body.as_ref(), &origin).expect(&text);
    assert_eq!(shown(&reads), expected, "{text}\n{receipt:?}");
    assert_eq!(receipt.accepted, expected.len() as u64);
    receipt
}

/// Each error has its words, and there are no others.
#[track_caller]
fn check_errors(receipt: &Receipt, expected: &[&str]) {
    assert_eq!(receipt.rejected, expected.len() as u64, "{receipt:#?}");
    for (error, words) in receipt.errors.iter().zip(expected) {
        assert!(error.contains(words), "{error:?} lacks {words:?}");
    }
}

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
