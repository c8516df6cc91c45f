//! CSV and JSON, whose values are written as in the API's answers.

use std::io::{self, Write};

use bytes::Bytes;
use datafusion::arrow::array::RecordBatch;
use model::sql::{inert, plain};
use serde::Serializer;
use serde_json::Value;

use super::{Encoder, Outbox, Written};
use crate::{QueryError, sql::answer::rows};

pub struct Csv(csv::Writer<Outbox>);

impl Csv {
    pub fn new(headings: &[String], mut out: Outbox) -> csv::Result<Self> {
        // Without a byte order mark, Excel reads the file in the machine's legacy code page.
        out.write_all("\u{feff}".as_bytes())?;
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(headings.iter().map(|heading| inert(heading)))?;
        Ok(Self(writer))
    }
}

impl Encoder for Csv {
    fn write(&mut self, batch: &RecordBatch) -> Written {
        for row in rows(batch)? {
            self.0.write_record(row.iter().map(|value| match value {
                Value::String(text) => inert(text),
                other => plain(other),
            }))?;
        }
        Ok(self.0.flush()?)
    }

    fn finish(mut self: Box<Self>) -> Written {
        Ok(self.0.flush()?)
    }
}

/// Any start of a CSV file is a CSV file, so a broken one ends by saying so, in a quote that never
/// closes.
pub fn broken_off(cause: &QueryError) -> Bytes {
    let cause = cause.to_string().replace(['"', '\r', '\n'], " ");
    format!("\"THIS EXPORT IS INCOMPLETE. {cause}").into()
}

/// An array with an object for each row.
pub struct Json {
    headings: Vec<String>,
    out: Outbox,
    separator: &'static str,
}

impl Json {
    pub fn new(headings: Vec<String>, mut out: Outbox) -> io::Result<Self> {
        out.write_all(b"[")?;
        Ok(Self {
            headings,
            out,
            separator: "\n",
        })
    }
}

impl Encoder for Json {
    fn write(&mut self, batch: &RecordBatch) -> Written {
        let mut out = self.out.0.lock();
        for row in rows(batch)? {
            out.extend(self.separator.as_bytes());
            self.separator = ",\n";
            serde_json::Serializer::new(&mut *out).collect_map(self.headings.iter().zip(row))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Written {
        Ok(self.out.write_all(b"\n]\n")?)
    }
}
