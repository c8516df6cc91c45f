//! Sensor values, as CSV or as JSON with the same fields.

use chrono::FixedOffset;
use model::{receipt::Receipt, units::Notation};
use track::{Measurement, Millis};

use super::{
    FormatError, Origin,
    cell::{self, MAX_NAME_CHARS},
    decode, json,
    table::{Header, Schema},
    tally::{Fault, Tally},
    time,
};

const TIME: usize = 0;
const VALUE: usize = 4;

const SCHEMA: Schema<5> = Schema {
    columns: [
        &[
            "time",
            "timestamp",
            "datetime",
            "timeutc",
            "timestamputc",
            "date",
        ],
        &["site"],
        &["zone"],
        &["metric"],
        &["value"],
    ],
    required: &[2, 3, VALUE],
    must_reach: VALUE + 1,
    example: "time,zone,metric,value",
};

pub fn measurements(
    body: &[u8],
    origin: &Origin,
) -> Result<(Vec<Measurement>, Receipt), FormatError> {
    let (mut by_site, receipt) = read(body, &[origin.site], Some(origin.arrived))?;
    Ok((by_site.remove(0), receipt))
}

/// The values of each of `sites`. In a recording, each must have a time.
pub fn recorded_measurements(
    body: &[u8],
    sites: &[&str],
) -> Result<(Vec<Vec<Measurement>>, Receipt), FormatError> {
    read(body, sites, None)
}

fn read(
    body: &[u8],
    sites: &[&str],
    arrived: Option<Millis>,
) -> Result<(Vec<Vec<Measurement>>, Receipt), FormatError> {
    let (text, mut tally) = (decode(body)?, Tally::for_body());
    let mut values = Values {
        sites,
        by_site: vec![Vec::new(); sites.len()],
        arrived,
        took_arrival: false,
        offset: None,
        notation: Notation::Unknown,
    };
    if json::is_json(&text) {
        json::each_object(&text, |place, object| {
            let fields = object.map(|object| SCHEMA.columns.map(|names| object.text(names)));
            tally.count(
                place,
                fields.and_then(|fields| values.take(fields.each_ref().map(|field| &**field))),
            )
        })?;
    } else {
        let (header, mut rows) = Header::find(&text, &SCHEMA)?;
        // Spreadsheets part cells by semicolons where decimals have commas.
        let unsettled = if rows.delimiter() == ';' {
            Notation::LikelyComma
        } else {
            Notation::Unknown
        };
        let numbers = rows
            .clone()
            .filter_map(|row| row.cells.into_iter().nth(header.place(VALUE)?));
        values.notation = unsettled.settled_by(numbers.take(super::MAX_ROWS as usize));
        values.offset = header.offset(TIME);
        header.read(&mut rows, &mut tally, |cells| values.take(cells))?;
    }
    if values.took_arrival {
        tally.warn("Values with no time were given the time of their arrival. A time is looked for under the name \"time\".");
    }
    Ok((values.by_site, tally.into_receipt()))
}

struct Values<'a> {
    sites: &'a [&'a str],
    by_site: Vec<Vec<Measurement>>,
    arrived: Option<Millis>,
    took_arrival: bool,
    offset: Option<FixedOffset>,
    notation: Notation,
}

impl Values<'_> {
    fn take(&mut self, [when, site, zone, metric, value]: [&str; 5]) -> Result<(), Fault> {
        let site = cell::site(site, self.sites)?;
        let named = [("zone", zone), ("metric", metric), ("value", value)];
        if let Some((name, _)) = named.iter().find(|(_, text)| text.is_empty()) {
            return Err(format!("It has no {name}."));
        }
        self.by_site[site].push(Measurement {
            time: match when {
                "" => self.arrived.ok_or("It has no time.")?,
                _ => time::parse(when, self.offset)?,
            },
            zone: cell::text("zone", zone, MAX_NAME_CHARS)?,
            metric: cell::text("metric", metric, MAX_NAME_CHARS)?.to_lowercase(),
            value: cell::number("value", value, self.notation)?,
        });
        self.took_arrival |= when.is_empty();
        Ok(())
    }
}
