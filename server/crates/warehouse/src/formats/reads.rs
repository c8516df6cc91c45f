//! Reads, in whichever form a reader or a file gives them.

mod batch;
mod copies;
mod events;
mod recording;
mod speedway;

use family::text::quoted;
use model::{epc::Epc, receipt::Receipt, units::Notation};
use track::{Entry, Millis, Reads};

use self::batch::Batch;
pub use self::recording::Recording;
use super::{
    FormatError, Origin,
    cell::{self, MAX_NAME_CHARS},
    decode, json,
    table::{Header, Names, Schema},
    tally::{Fault, Tally},
    time,
};

const TIME: Names = &[
    "time",
    "lastseentime",
    "timestamp",
    "datetime",
    "firstseentimestamp",
    "readtime",
    "timeutc",
    "timestamputc",
    "date",
];
const SITE: Names = &["site"];
const READER: Names = &["reader", "readername", "hostname"];
const ANTENNA: Names = &["antenna", "antennaport", "port", "antennaid"];
const EPC: Names = &["epc", "epchex", "idhex"];
const RSSI: Names = &["rssi", "peakrssi", "rssidbm"];
const USER_MEMORY: Names = &["usermemory"];

const TIME_COLUMN: usize = 0;
const COLUMNS: usize = 7;
const SCHEMA: Schema<COLUMNS> = Schema {
    columns: [TIME, SITE, READER, ANTENNA, EPC, RSSI, USER_MEMORY],
    required: &[4],
    // User memory has a checksum of its own.
    must_reach: COLUMNS - 1,
    example: "time,reader,antenna,epc,rssi",
};

/// Some readers give strength on a scale of their own, in a byte.
const MAX_RSSI: f32 = 255.0;

/// What stands in an export's cell for a strength that was not measured.
const NOT_MEASURED: [&str; 6] = ["", "-", "n/a", "na", "nan", "null"];

#[derive(Debug)]
pub struct Heard {
    pub reads: Reads,
    /// What the tags brought in their user memory. In the log, these must follow the reads.
    pub copies: Vec<Entry>,
}

/// Tells the format from the body. Even an empty one shows that its reader is alive.
pub fn reads(body: &[u8], origin: &Origin) -> Result<(Heard, Receipt), FormatError> {
    let (text, mut tally) = (decode(body)?, Tally::for_body());
    let reader = cell::text("reader", origin.reader.unwrap_or_default(), MAX_NAME_CHARS)
        .map_err(FormatError::Reader)?;
    let mut batch = Batch::new(reader, Some(origin.arrived));
    if json::is_json(&text) {
        events::read(&text, origin.site, &mut batch, &mut tally)?;
    } else if speedway::is_form(&text) {
        speedway::read(&text, origin.site, &mut batch, &mut tally)?;
    } else if !text.trim().is_empty() {
        let (header, mut rows) = Header::find(&text, &SCHEMA)?;
        let offset = header.offset(TIME_COLUMN);
        header.read(&mut rows, &mut tally, |cells| {
            let (_, sighting) =
                Sighting::from_cells(cells, &[origin.site], |text| time::parse(text, offset))?;
            batch.add(sighting)
        })?;
    }
    let heard = batch.finish(&mut tally);
    Ok((heard, tally.into_receipt()))
}

/// A read, with no more than its body says.
struct Sighting<'a> {
    time: Option<Millis>,
    /// Empty for none.
    reader: &'a str,
    port: Option<u16>,
    epc: Epc,
    rssi_dbm: Option<f32>,
    /// Empty for none.
    user_memory: &'a str,
}

impl<'a> Sighting<'a> {
    /// With the place of its site in `sites`.
    fn from_cells(
        [time, site, reader, antenna, epc, rssi, user_memory]: [&'a str; COLUMNS],
        sites: &[&str],
        parse_time: impl Fn(&str) -> Result<Millis, Fault>,
    ) -> Result<(usize, Self), Fault> {
        let site = cell::site(site, sites)?;
        let sighting = Self {
            epc: cell::epc(epc)?,
            time: optional(time, parse_time)?,
            reader,
            port: optional(antenna, port)?,
            rssi_dbm: strength(rssi, 1.0)?,
            user_memory,
        };
        Ok((site, sighting))
    }
}

fn optional<T>(text: &str, parse: impl Fn(&str) -> Result<T, Fault>) -> Result<Option<T>, Fault> {
    (!text.is_empty()).then(|| parse(text)).transpose()
}

fn port(text: &str) -> Result<u16, Fault> {
    text.parse().or_else(|_| {
        let number = cell::number("antenna", text, Notation::Disputed).ok();
        let port = number.filter(|&number| number == f64::from(number as u16));
        port.map(|port| port as u16).ok_or_else(|| {
            format!(
                "The antenna {} is not a port's number, from 0 to {}.",
                quoted(text),
                u16::MAX
            )
        })
    })
}

fn strength(text: &str, units_a_dbm: f32) -> Result<Option<f32>, Fault> {
    let number = match text.parse::<f32>() {
        Ok(number) if !number.is_nan() => number,
        _ if NOT_MEASURED
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text)) =>
        {
            return Ok(None);
        }
        _ => cell::number("RSSI", text.trim_end_matches("dBm"), Notation::Comma)? as f32,
    };
    match number / units_a_dbm {
        dbm if dbm.abs() <= MAX_RSSI => Ok(Some(dbm)),
        _ => Err(format!(
            "The RSSI {} is not a strength in dBm, such as -61.5.",
            quoted(text)
        )),
    }
}
