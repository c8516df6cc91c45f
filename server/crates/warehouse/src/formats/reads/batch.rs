//! Gathers one site's reads, and fills in what they leave out.

use foldhash::HashMap;
use track::{Millis, Read, Reads};

use super::{Heard, Sighting, copies::Copies};
use crate::formats::{
    cell::{self, MAX_NAME_CHARS},
    tally::{Fault, Tally},
};

const MAX_READERS: usize = 2_000;

/// A reader seldom looks at its answer, so a read that lacks these is kept and not refused.
const UNNAMED_READER: &str = "unnamed";
const FIRST_PORT: u16 = 1;

pub struct Batch {
    reads: Reads,
    copies: Copies,
    /// By each name as it is written. The empty name is for reads that have none.
    places: HashMap<String, u16>,
    /// For reads that name none. It may be empty.
    reader: String,
    /// None in a recording.
    arrived: Option<Millis>,
    lacked_time: bool,
    lacked_port: bool,
}

impl Batch {
    pub fn new(reader: String, arrived: Option<Millis>) -> Self {
        Self {
            reads: Reads::default(),
            copies: Copies::default(),
            places: HashMap::default(),
            reader,
            arrived,
            lacked_time: false,
            lacked_port: false,
        }
    }

    pub fn add(&mut self, sighting: Sighting) -> Result<(), Fault> {
        let read = Read {
            time: sighting.time.or(self.arrived).ok_or("It has no time.")?,
            reader: self.place(sighting.reader)?,
            port: sighting.port.unwrap_or(FIRST_PORT),
            epc: sighting.epc,
            rssi_dbm: sighting.rssi_dbm,
        };
        self.lacked_time |= sighting.time.is_none();
        self.lacked_port |= sighting.port.is_none();
        // A replay has no use for it.
        if !sighting.user_memory.is_empty() && self.arrived.is_some() {
            self.copies.add(&read.epc, sighting.user_memory);
        }
        self.reads.reads.push(read);
        Ok(())
    }

    /// A reader sent something other than a read.
    pub fn note_alive(&mut self, reader: &str) -> Result<(), Fault> {
        if !reader.is_empty() {
            self.place(reader)?;
        }
        Ok(())
    }

    fn place(&mut self, written: &str) -> Result<u16, Fault> {
        if let Some(&place) = self.places.get(written) {
            return Ok(place);
        }
        if self.places.len() == MAX_READERS {
            return Err(format!(
                "It names one more reader than the limit of {MAX_READERS}."
            ));
        }
        let name = cell::text("reader", written, MAX_NAME_CHARS)?;
        let place = self.place_of(name);
        self.places.insert(written.to_owned(), place);
        Ok(place)
    }

    fn place_of(&mut self, name: String) -> u16 {
        let readers = &mut self.reads.readers;
        readers
            .iter()
            .position(|known| *known == name)
            .unwrap_or_else(|| {
                readers.push(name);
                readers.len() - 1
            }) as u16
    }

    pub fn finish(mut self, tally: &mut Tally) -> Heard {
        if self.lacked_time {
            tally.warn("Reads with no time were given the time of their arrival. A time is looked for under the name \"time\".");
        }
        if self.lacked_port {
            tally.warn(format!(
                "Reads with no antenna were put down to port {FIRST_PORT}."
            ));
        }
        self.warn_of_two_names(tally);
        if let Some(nameless) = self.reads.readers.iter().position(String::is_empty) {
            self.name(nameless as u16, tally);
        }
        if self.reads.readers.is_empty() && !self.reader.is_empty() {
            self.reads.readers.push(self.reader);
        }
        Heard {
            reads: self.reads,
            copies: self.copies.finish(tally),
        }
    }

    /// A read's reader cannot depend on what else is in its batch, or one that is sent again in
    /// another would count twice. So a reader with two names is told, and stays two.
    fn warn_of_two_names(&self, tally: &mut Tally) {
        let mut named = self.reads.readers.iter().filter(|name| !name.is_empty());
        if let (Some(own), None) = (named.next(), named.next())
            && !self.reads.reads.is_empty()
            && !self.reader.is_empty()
            && self.reader != *own
        {
            tally.warn(format!(
                "The body names the reader \"{own}\", and the URL \"{}\", which gets whatever names \
                 none. If they are one reader, put \"{own}\" in the URL.",
                self.reader
            ));
        }
    }

    /// Gives the reads at a place with no name the URL's reader, or else the body's only one.
    fn name(&mut self, nameless: u16, tally: &mut Tally) {
        self.reads.readers.remove(nameless.into());
        let name = match self.reads.readers.as_slice() {
            _ if !self.reader.is_empty() => self.reader.clone(),
            [only] if self.arrived.is_some() => only.clone(),
            _ => {
                let advice = self.arrived.map_or("", |_| " Add ?reader=NAME to the URL.");
                tally.warn(format!(
                    "Reads that name no reader were put down to \"{UNNAMED_READER}\".{advice}"
                ));
                UNNAMED_READER.to_owned()
            }
        };
        let named = self.place_of(name);
        for read in &mut self.reads.reads {
            read.reader = match read.reader {
                place if place == nameless => named,
                place => place - u16::from(place > nameless),
            };
        }
    }
}
