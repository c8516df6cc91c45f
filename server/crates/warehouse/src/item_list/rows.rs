//! Reads several runs as one, holding a block of each.

use std::{sync::Arc, vec};

use super::{
    Row,
    run::{Run, key},
};
use crate::Error;

/// It blocks, and ends after an error.
pub struct Rows {
    /// Each has a row ready, and the one with the lowest is last.
    ready: Vec<Cursor>,
    unread: Vec<Cursor>,
}

struct Cursor {
    rows: vec::IntoIter<Row>,
    /// The run that has more, and its next block.
    rest: Option<(Arc<Run>, usize)>,
}

impl Rows {
    /// `more` are in order.
    pub fn new(runs: &[Arc<Run>], more: Vec<Row>) -> Self {
        let stored = runs.iter().map(|run| Cursor {
            rows: vec::IntoIter::default(),
            rest: Some((run.clone(), 0)),
        });
        let more = Cursor {
            rows: more.into_iter(),
            rest: None,
        };
        Self {
            ready: Vec::new(),
            unread: stored.chain([more]).collect(),
        }
    }

    fn advance(&mut self) -> Result<Option<Row>, Error> {
        while let Some(mut cursor) = self.unread.pop() {
            if let (0, Some((run, block))) = (cursor.rows.len(), &mut cursor.rest) {
                cursor.rows = run.block(*block)?.into_iter();
                *block += 1;
            }
            if let Some(own) = cursor.rows.as_slice().first() {
                let is_above = |other: &Cursor| key(&other.rows.as_slice()[0]) > key(own);
                let place = self.ready.partition_point(is_above);
                self.ready.insert(place, cursor);
            }
        }
        self.unread.extend(self.ready.pop());
        Ok(self.unread.last_mut().and_then(|lowest| lowest.rows.next()))
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.advance();
        if next.is_err() {
            self.ready.clear();
            self.unread.clear();
        }
        next.transpose()
    }
}
