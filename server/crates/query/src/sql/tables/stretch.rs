//! Rows that a scan has chosen, known by their places in a segment until their cells are needed.

use std::{ops::Range, sync::Arc};

use datafusion::{
    arrow::{
        array::{ArrayRef, RecordBatch, RecordBatchOptions, UInt32Array, new_null_array},
        compute::take,
    },
    common::{Result, internal_err},
};
use library::index::Block;

use super::{
    coded::Coded,
    lists::gather,
    reading::{Grain, Reading},
    source::{Level, Source},
};
use crate::scope::Scope;

pub struct Stretch {
    reading: Arc<Reading>,
    /// Of the reading's sources. `None` for a term.
    columns: Vec<Option<Arc<Coded>>>,
    scope: Arc<Scope>,
    pub places: Places,
}

/// For each row, its row in the segment's tables, as far as the grain goes.
#[derive(Default)]
pub struct Places {
    /// Of families in `families`, and otherwise of types.
    pub rows: Vec<u32>,
    pub runs: Vec<u32>,
    pub terms: Vec<u32>,
    pub block: Option<Block>,
}

impl Places {
    pub fn only(&self, places: &[u32]) -> Self {
        let only = |all: &[u32]| match all {
            [] => Vec::new(),
            all => gather(all, places),
        };
        Self {
            rows: only(&self.rows),
            runs: only(&self.runs),
            terms: only(&self.terms),
            block: self.block.clone(),
        }
    }

    /// A term column's cells in the block.
    pub fn dictionary(&self, source: &Source) -> Result<ArrayRef> {
        match (source, &self.block) {
            (Source::Term(column), Some(block)) => Ok(column.cells(&block.terms)),
            _ => internal_err!("{source:?} is not in a block"),
        }
    }
}

impl Stretch {
    pub fn new(reading: Arc<Reading>, scope: Arc<Scope>, places: Places) -> Result<Self> {
        let column = |source: &Source| {
            let coded = |level| Coded::of(scope.segment(), source, level);
            source.level().map(coded).transpose()
        };
        Ok(Self {
            columns: reading.sources.iter().map(column).collect::<Result<_>>()?,
            reading,
            scope,
            places,
        })
    }

    pub fn len(&self) -> usize {
        self.places.rows.len()
    }

    /// Its rows, a batch at a time.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (rows, step) = (self.len(), self.reading.batch_rows);
        let starts = (0..rows).step_by(step);
        starts.map(move |start| start..rows.min(start + step))
    }

    /// A column's dictionary, and the codes of some rows.
    pub fn coded(&self, column: usize, range: Range<usize>) -> Result<(ArrayRef, Vec<u32>)> {
        let (source, places) = (&self.reading.sources[column], &self.places);
        let Some(coded) = &self.columns[column] else {
            return Ok((places.dictionary(source)?, places.terms[range].to_vec()));
        };
        let codes = match source.level() {
            Some(Level::Run) => coded.codes_of(&places.runs[range]),
            Some(Level::Family) if self.reading.grain != Grain::Family => {
                let family_of_type = self.scope.segment().family_of_type();
                coded.codes_of(&gather(family_of_type, &places.rows[range]))
            }
            _ => coded.codes_of(&places.rows[range]),
        };
        Ok((coded.values.clone(), codes))
    }

    /// The columns that are not wanted are left NULL.
    pub fn batch(
        &self,
        range: Range<usize>,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<RecordBatch> {
        let columns = self
            .reading
            .schema
            .fields()
            .iter()
            .enumerate()
            .map(|(column, field)| {
                if !wanted(column) {
                    return Ok(new_null_array(field.data_type(), range.len()));
                }
                let (values, codes) = self.coded(column, range.clone())?;
                Ok(take(&values, &UInt32Array::from(codes), None)?)
            });
        Ok(RecordBatch::try_new_with_options(
            self.reading.schema.clone(),
            columns.collect::<Result<_>>()?,
            &RecordBatchOptions::new().with_row_count(Some(range.len())),
        )?)
    }
}
