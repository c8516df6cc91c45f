//! The simulator's output as the CSV that Tallyard takes. Each function appends rows to a header.

use std::fmt::Write;

use chrono::{DateTime, SecondsFormat};
use track::{Measurement, Millis, Reads};

use super::Tag;

pub const ITEMS: &str = "epc,kind,product,class\n";
pub const READS: &str = "time,site,reader,antenna,epc,rssi\n";
pub const SENSORS: &str = "time,site,zone,metric,value\n";

pub fn items(csv: &mut String, tags: &[Tag]) {
    for tag in tags {
        let _ = writeln!(
            csv,
            "{},{},{},{}",
            tag.epc,
            tag.kind.as_str(),
            tag.product,
            tag.class
        );
    }
}

pub fn reads(csv: &mut String, site: &str, reads: &Reads) {
    for read in &reads.reads {
        let reader = &reads.readers[usize::from(read.reader)];
        let _ = write!(
            csv,
            "{},{site},{reader},{},{},",
            stamp(read.time),
            read.port,
            read.epc
        );
        let _ = match read.rssi_dbm {
            Some(rssi) => writeln!(csv, "{rssi}"),
            None => writeln!(csv),
        };
    }
}

pub fn sensors(csv: &mut String, site: &str, measurements: &[Measurement]) {
    for Measurement {
        time,
        zone,
        metric,
        value,
    } in measurements
    {
        let _ = writeln!(csv, "{},{site},{zone},{metric},{value}", stamp(*time));
    }
}

fn stamp(time: Millis) -> String {
    DateTime::from_timestamp_millis(time)
        .unwrap_or_default()
        .to_rfc3339_opts(SecondsFormat::Millis, true)
}
