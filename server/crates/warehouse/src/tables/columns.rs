//! Each table's columns, and how a row fills them.

use std::{fmt::Write, sync::Arc};

use arrow::{
    array::{
        ArrayRef, Float64Array, Int64Array, RecordBatch, RecordBatchOptions, StringArray,
        StringBuilder, TimestampMillisecondArray,
    },
    datatypes::{Field, Schema, SchemaRef},
};
use model::{alert::Alert, epc::Epc, item::Presence};
use track::Millis;

use self::Cell::{Code, Computed, Integer, Key, Number, Site, Text, Time};
use crate::{
    Error, Link,
    history::{ReadRow, StayRow, ValueRow},
    items::Known,
    stock::StockRow,
};

pub type Columns<R> = &'static [(&'static str, Cell<R>)];

pub enum Cell<R> {
    /// The site whose history the rows come from.
    Site,
    Text(fn(&R) -> Option<&str>),
    Computed(fn(&R) -> Option<String>),
    Code(fn(&R) -> Option<&Epc>),
    Key(fn(&R) -> Option<&Link>),
    Time(fn(&R) -> Option<Millis>),
    Integer(fn(&R) -> i64),
    Number(fn(&R) -> Option<f64>),
}

#[rustfmt::skip]
pub const ITEMS: Columns<Known> = &[
    ("epc", Code(|tag| Some(&tag.epc))),
    ("uri", Computed(|tag| tag.epc.uri())),
    ("kind", Text(|tag| Some(tag.kind().as_str()))),
    ("product", Text(|tag| tag.listed(|listing| &listing.product))),
    ("class", Text(|tag| tag.listed(|listing| &listing.class))),
    ("site", Text(Known::site)),
    ("zone", Text(Known::zone)),
    ("container", Code(Known::container)),
    ("confidence", Number(|tag| tag.container_confidence().map(widen))),
    ("last_seen", Time(Known::last_seen)),
    ("type_id", Key(|tag| tag.link.as_deref())),
    ("presence", Text(|tag| tag.presence().map(presence))),
    ("zone_confidence", Number(|tag| tag.zone_confidence().map(widen))),
    ("linked_family", Text(|tag| tag.linked(|link| &link.family))),
    ("linked_type_name", Text(|tag| tag.linked(|link| &link.type_name))),
];

pub const STOCK: Columns<StockRow> = &[
    ("type_id", Key(|row| Some(&row.link))),
    ("site", Text(|row| row.place.site.as_deref())),
    ("zone", Text(|row| row.place.zone.as_deref())),
    ("quantity", Integer(|row| row.quantity)),
];

pub const STAYS: Columns<StayRow> = &[
    ("epc", Code(|stay| Some(&stay.epc))),
    ("site", Site),
    ("zone", Text(|stay| Some(&stay.zone))),
    ("container", Code(|stay| stay.container.as_ref())),
    ("entered_at", Time(|stay| Some(stay.entered_at))),
    ("left_at", Time(|stay| stay.left_at)),
];

pub const READS: Columns<ReadRow> = &[
    ("time", Time(|read| Some(read.time))),
    ("site", Site),
    ("reader", Text(|read| Some(&read.reader))),
    ("antenna", Integer(|read| read.port.into())),
    ("epc", Code(|read| Some(&read.epc))),
    ("rssi", Number(|read| read.rssi_dbm.map(widen))),
];

pub const MEASUREMENTS: Columns<ValueRow> = &[
    ("time", Time(|row| Some(row.time))),
    ("site", Site),
    ("zone", Text(|row| Some(&row.zone))),
    ("metric", Text(|row| Some(&row.metric))),
    ("value", Number(|row| Some(row.value))),
];

#[rustfmt::skip]
pub const ALERTS: Columns<Alert> = &[
    ("id", Text(|alert| Some(&alert.id))),
    ("rule", Text(|alert| Some(&alert.rule))),
    ("epc", Code(|alert| alert.epc.as_ref())),
    ("site", Text(|alert| Some(&alert.site))),
    ("raised_at", Time(|alert| Some(alert.raised_at.timestamp_millis()))),
    ("acknowledged_at", Time(|alert| Some(alert.acknowledged_at?.timestamp_millis()))),
    ("cleared_at", Time(|alert| Some(alert.cleared_at?.timestamp_millis()))),
];

pub fn schema<R>(columns: Columns<R>) -> SchemaRef {
    let fields = columns.iter().map(|(name, cell)| field(name, cell));
    Arc::new(Schema::new(fields.collect::<Vec<_>>()))
}

pub fn batch<R>(
    columns: Columns<R>,
    wanted: Option<&[usize]>,
    site: &str,
    rows: &[R],
) -> Result<RecordBatch, Error> {
    let wanted: Vec<_> = match wanted {
        Some(places) => places.iter().map(|&place| &columns[place]).collect(),
        None => columns.iter().collect(),
    };
    let column = |(name, cell): &(&str, Cell<R>)| (field(name, cell), cell.array(site, rows));
    let (fields, arrays): (Vec<_>, _) = wanted.into_iter().map(column).unzip();
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)
        .map_err(Error::internal)
}

fn field<R>(name: &str, cell: &Cell<R>) -> Field {
    Field::new(name, cell.array("", &[]).data_type().clone(), true)
}

impl<R> Cell<R> {
    fn array(&self, site: &str, rows: &[R]) -> ArrayRef {
        let rows = rows.iter();
        match *self {
            Site => Arc::new(StringArray::from_iter_values(rows.map(|_| site))),
            Text(cell) => Arc::new(StringArray::from_iter(rows.map(cell))),
            Computed(cell) => Arc::new(StringArray::from_iter(rows.map(cell))),
            Key(cell) => Arc::new(StringArray::from_iter(
                rows.map(|row| cell(row).map(Link::key)),
            )),
            Code(cell) => {
                let mut codes = StringBuilder::new();
                for epc in rows.map(cell) {
                    let written = epc.and_then(|epc| write!(codes, "{epc}").ok());
                    // Appending ends the value that has been written so far.
                    codes.append_option(written.map(|()| ""));
                }
                Arc::new(codes.finish())
            }
            Time(cell) => {
                Arc::new(TimestampMillisecondArray::from_iter(rows.map(cell)).with_timezone_utc())
            }
            Integer(cell) => Arc::new(Int64Array::from_iter_values(rows.map(cell))),
            Number(cell) => Arc::new(Float64Array::from_iter(rows.map(cell))),
        }
    }
}

/// To four decimals, so that -61.3 does not come out as -61.29999923706055.
fn widen(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

fn presence(presence: Presence) -> &'static str {
    match presence {
        Presence::Present => "present",
        Presence::Unheard => "unheard",
        Presence::Left => "left",
    }
}
