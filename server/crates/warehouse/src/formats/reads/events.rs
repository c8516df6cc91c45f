//! Reads as JSON: Impinj's events, Zebra's messages, and plain objects with the fields of the CSV.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use family::text::quoted;
use model::epc::Epc;

use super::{
    ANTENNA, Batch, EPC, READER, RSSI, SCHEMA, SITE, Sighting, TIME, optional, port, strength,
};
use crate::formats::{
    FormatError, cell,
    json::{self, Object},
    tally::{Fault, Tally},
    time,
};

/// Zebra's types of message that carry a tag. They are named for the reader's operating mode.
const ZEBRA_READS: [&str; 5] = ["SIMPLE", "INVENTORY", "PORTAL", "CONVEYOR", "CUSTOM"];

pub fn read(
    text: &str,
    site: &str,
    batch: &mut Batch,
    tally: &mut Tally,
) -> Result<(), FormatError> {
    json::each_object(text, |place, event| {
        match event.and_then(|event| take(&event, site, batch)) {
            Ok(Taken::SignOfLife) => Ok(()),
            outcome => tally.count(place, outcome.map(drop)),
        }
    })
}

enum Taken {
    Read,
    SignOfLife,
}

fn take(event: &Object, site: &str, batch: &mut Batch) -> Result<Taken, Fault> {
    let reader = event.text(READER);
    cell::site(&event.text(SITE), &[site])?;
    batch.note_alive(&reader)?;
    let (impinj_type, zebra_type) = (event.text(&["eventtype"]), event.text(&["type"]));
    let data = event.inner(&["data"]).and_then(Result::ok);

    if let Some(tag) = event.inner(&["taginventoryevent"]) {
        let tag = tag?;
        let epc = match tag.text(&["epchex"]) {
            hex if hex.is_empty() => from_base64(&tag.text(&["epc"]))?,
            hex => cell::epc(&hex)?,
        };
        let rssi_dbm = strength(&tag.text(&["peakrssicdbm"]), 100.0)?;
        let memory = impinj_user_memory(&tag);
        batch.add(sighting(event, &tag, &reader, epc, rssi_dbm, &memory)?)?;
    } else if let Some(tag) = data.filter(|data| !data.text(EPC).is_empty()) {
        let (epc, rssi_dbm) = (cell::epc(&tag.text(EPC))?, strength(&tag.text(RSSI), 1.0)?);
        let memory = tag.text(&["user"]);
        batch.add(sighting(event, &tag, &reader, epc, rssi_dbm, &memory)?)?;
    } else if event.text(EPC).is_empty()
        && !(impinj_type.is_empty() && zebra_type.is_empty())
        && impinj_type != "tagInventory"
        && !ZEBRA_READS.contains(&&*zebra_type)
    {
        return Ok(Taken::SignOfLife);
    } else {
        let fields = SCHEMA.columns.map(|names| event.text(names));
        let cells = fields.each_ref().map(|field| &**field);
        batch.add(Sighting::from_cells(cells, &[site], |text| time::parse(text, None))?.1)?;
    }
    Ok(Taken::Read)
}

/// The tag's own time is when it was read, and the event's only when it was queued.
fn sighting<'a>(
    event: &Object,
    tag: &Object,
    reader: &'a str,
    epc: Epc,
    rssi_dbm: Option<f32>,
    user_memory: &'a str,
) -> Result<Sighting<'a>, Fault> {
    let time = Some(tag.text(TIME))
        .filter(|time| !time.is_empty())
        .unwrap_or_else(|| event.text(TIME));
    Ok(Sighting {
        time: optional(&time, |text| time::parse(text, None))?,
        reader,
        port: optional(&tag.text(ANTENNA), port)?,
        epc,
        rssi_dbm,
        user_memory,
    })
}

/// An event has an entry for each stretch of a bank that the preset reads.
fn impinj_user_memory<'a>(tag: &Object<'a>) -> Cow<'a, str> {
    let is_start_of_user_bank = |stretch: &Object| {
        stretch.text(&["memorybank"]) == "user"
            && matches!(&*stretch.text(&["wordoffset"]), "" | "0")
    };
    let stretch = tag
        .each_inner(&["tagmemorydata"])
        .find(is_start_of_user_bank);
    stretch.map_or_else(Cow::default, |it| it.text(&["tagdatahex"]))
}

fn from_base64(text: &str) -> Result<Epc, Fault> {
    let url_safe = text
        .trim_end_matches('=')
        .replace('+', "-")
        .replace('/', "_");
    let epc = URL_SAFE_NO_PAD
        .decode(url_safe)
        .ok()
        .and_then(|bytes| Epc::from_bytes(&bytes).ok());
    epc.ok_or_else(|| match text {
        "" => "It has no EPC. Have the reader report epc or epcHex.".to_owned(),
        _ => format!("{} is not an EPC in base64.", quoted(text)),
    })
}
