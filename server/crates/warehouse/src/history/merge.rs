//! Reads parts that may overlap as one sorted sequence with no repeats, in bounded memory.
//!
//! Parts are read in the order of their first rows, so whatever is held below the next part's first
//! row is final. If overlap makes that too much, the highest rows are let go, and a later pass reads
//! their parts again.

use std::{mem, ops::RangeInclusive, vec};

use catalog::{Address, Part};
use track::Millis;

use super::Row;
use crate::{Error, Shared, envelope};

/// Besides the part being read, a merge holds at most the rows of this many archives.
const ARCHIVES_HELD: usize = 3;

pub struct Source<R> {
    pub first: R,
    pub last: R,
    pub times: RangeInclusive<Millis>,
    rows: Rows<R>,
}

enum Rows<R> {
    Stored(Address),
    InMemory(Vec<R>),
}

/// It blocks, and ends after an error.
pub struct Merge<'a, R> {
    shared: &'a Shared,
    sources: Vec<Source<R>>,
    keep: Box<dyn Fn(&R) -> bool + 'a>,
    is_wanted: Box<dyn Fn() -> bool + 'a>,
    next_source: usize,
    held: Vec<R>,
    /// This pass gives the rows above `floor`, up to and with `ceiling`.
    floor: Option<R>,
    ceiling: Option<R>,
    ready: vec::IntoIter<R>,
}

impl<R: Row> Source<R> {
    pub fn stored(part: &Part) -> Result<Self, Error> {
        let (first, last) = serde_json::from_str(&part.extent.bounds).map_err(Error::internal)?;
        Ok(Self {
            first,
            last,
            times: part.extent.times_ms.clone(),
            rows: Rows::Stored(part.address.clone()),
        })
    }

    /// `rows` are in any order.
    pub fn in_memory(mut rows: Vec<R>) -> Option<Self> {
        rows.sort_by(R::order);
        let times = rows.iter().map(R::time);
        Some(Self {
            first: rows.first()?.clone(),
            last: rows.last()?.clone(),
            times: times.clone().min()?..=times.max()?,
            rows: Rows::InMemory(rows),
        })
    }

    /// Whether it may hold rows with this leading key.
    pub fn spans<K: Ord + ?Sized>(&self, wanted: &K, key: impl Fn(&R) -> &K) -> bool {
        key(&self.first) <= wanted && wanted <= key(&self.last)
    }
}

impl<'a, R: Row> Merge<'a, R> {
    pub fn new(
        shared: &'a Shared,
        mut sources: Vec<Source<R>>,
        keep: impl Fn(&R) -> bool + 'a,
    ) -> Self {
        sources.sort_by(|a, b| a.first.order(&b.first));
        Self {
            shared,
            sources,
            keep: Box::new(keep),
            is_wanted: Box::new(|| true),
            next_source: 0,
            held: Vec::new(),
            floor: None,
            ceiling: None,
            ready: vec::IntoIter::default(),
        }
    }

    /// Gives up before reading a part, once `is_wanted` says no.
    pub fn only_while(mut self, is_wanted: impl Fn() -> bool + 'a) -> Self {
        self.is_wanted = Box::new(is_wanted);
        self
    }

    /// The next rows that are final, or none at the end.
    fn advance(&mut self) -> Result<Vec<R>, Error> {
        loop {
            let next = self.sources.get(self.next_source);
            let Some(source) = next.filter(|source| !is_above(&source.first, &self.ceiling)) else {
                self.floor = self.ceiling.take();
                if self.floor.is_some() {
                    self.next_source = 0;
                }
                return Ok(mem::take(&mut self.held));
            };
            let is_final = |row: &R| row.order(&source.first).is_lt();
            match self.held.partition_point(is_final) {
                0 => {}
                count => return Ok(self.held.drain(..count).collect()),
            }
            self.next_source += 1;
            if self.floor.is_none() || is_above(&source.last, &self.floor) {
                let rows = self.read(source)?;
                self.hold(rows);
            }
        }
    }

    fn read(&self, source: &Source<R>) -> Result<Vec<R>, Error> {
        if self.shared.stop.is_cancelled() || !(self.is_wanted)() {
            return Err(Error::stopping());
        }
        let is_due = |row: &R| {
            (self.floor.is_none() || is_above(row, &self.floor))
                && !is_above(row, &self.ceiling)
                && (self.keep)(row)
        };
        match &source.rows {
            Rows::InMemory(rows) => Ok(rows.iter().filter(|&row| is_due(row)).cloned().collect()),
            Rows::Stored(address) => {
                let storage = &self.shared.storage;
                let mut rows: Vec<R> = envelope::unpack(&storage.wait(storage.get(address))?)?;
                rows.retain(is_due);
                Ok(rows)
            }
        }
    }

    fn hold(&mut self, rows: Vec<R>) {
        self.held.extend(rows);
        // A stable sort finds the two sorted runs, and only merges them.
        self.held.sort_by(R::order);
        self.held.dedup_by(|a, b| a.order(b).is_eq());
        let most = (ARCHIVES_HELD * self.shared.options.archive_rows).max(1);
        if self.held.len() > most {
            self.held.truncate(most);
            self.ceiling = self.held.last().cloned();
        }
    }
}

impl<R: Row> Iterator for Merge<'_, R> {
    type Item = Result<R, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ready.len() == 0 {
            match self.advance() {
                Ok(rows) => self.ready = rows.into_iter(),
                Err(error) => {
                    self.sources.clear();
                    self.held.clear();
                    return Some(Err(error));
                }
            }
        }
        self.ready.next().map(Ok)
    }
}

fn is_above<R: Row>(row: &R, bound: &Option<R>) -> bool {
    bound.as_ref().is_some_and(|bound| row.order(bound).is_gt())
}
