//! The simulator's output as the CSV that Tallyard takes. Each function appends rows to a header.

use std::fmt::Write;

use chrono::{DateTime, SecondsFormat};
use track::{Measurement, Millis, Read, Reads};

use super::{Second, Tag};

pub const ITEMS: &str = "epc,kind,product,class\n";
pub const READS: &str = "time,site,reader,antenna,epc,rssi\n";
pub const READS_WITH_MEMORY: &str = "time,site,reader,antenna,epc,rssi,user_memory\n";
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
        read_cells(csv, site, &reads.readers, read);
        csv.push('\n');
    }
}

pub fn reads_with_memory(csv: &mut String, site: &str, second: &Second) {
    for read in &second.reads.reads {
        read_cells(csv, site, &second.reads.readers, read);
        let _ = match second.memories.get(&read.epc) {
            Some(memory) => writeln!(csv, ",{memory}"),
            None => writeln!(csv, ","),
        };
    }
}

fn read_cells(csv: &mut String, site: &str, readers: &[String], read: &Read) {
    let (time, reader) = (stamp(read.time), &readers[usize::from(read.reader)]);
    let _ = write!(csv, "{time},{site},{reader},{},{},", read.port, read.epc);
    if let Some(rssi) = read.rssi_dbm {
        let _ = write!(csv, "{rssi}");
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
