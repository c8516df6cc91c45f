//! One scan of a library table: the rows that it chooses in each segment.

use std::{future::ready, sync::Arc};

use datafusion::{
    arrow::{array::RecordBatch, datatypes::SchemaRef},
    common::Result,
};
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};

use super::{
    condition::Condition,
    lists::{gather, keep, mask, places_where},
    sieve,
    source::{Level, Source},
    stretch::{Places, Stretch},
};
use crate::{
    scope::Scope,
    sql::{Partition, errors::external},
};

/// Fewer rows than this are read sooner than another thread is woken.
const PARTITION_ROWS: usize = 20_000;

/// What a table has one row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Family,
    Type,
    Value,
}

pub struct Reading {
    pub grain: Grain,
    pub schema: SchemaRef,
    pub sources: Vec<Source>,
    pub conditions: Conditions,
    pub batch_rows: usize,
}

/// By what they are tried on.
#[derive(Default)]
pub struct Conditions {
    /// Families in `families`, and otherwise types.
    pub rows: Vec<Condition>,
    pub runs: Vec<Condition>,
    pub terms: Vec<Condition>,
}

/// A segment to be read.
#[derive(Clone)]
pub struct Share {
    pub scope: Arc<Scope>,
    /// In `parameters`, the runs that meet the conditions.
    pub runs: Arc<[u32]>,
    /// Before any other condition.
    pub rows: usize,
}

pub type Batches = BoxStream<'static, Result<RecordBatch>>;

impl Reading {
    /// Runs are chosen at once, since the size of a join's side depends on them.
    pub async fn share(&self, scope: Scope) -> Result<Share> {
        let (segment, mut runs) = (scope.segment(), Vec::new());
        let in_segment = match self.grain {
            Grain::Family => Level::Family.rows(segment),
            Grain::Type => Level::Type.rows(segment),
            Grain::Value => {
                runs = sieve::rows(segment, Level::Run, &self.conditions.runs, |_| ()).await?;
                let counts = segment.run_table().value_count.values();
                runs.iter().map(|&run| counts[run as usize] as usize).sum()
            }
        };
        Ok(Share {
            rows: in_segment * scope.count() / Level::Family.rows(segment),
            scope: Arc::new(scope),
            runs: runs.into(),
        })
    }

    /// Gives each segment to the partition that has the fewest rows so far.
    pub fn partitions(
        &self,
        shares: &[Share],
        most: usize,
        read: impl Fn(Share) -> Batches + Clone + Send + Sync + 'static,
    ) -> Vec<Partition> {
        let rows: usize = shares.iter().map(|share| share.rows).sum();
        let count = shares.len().min(rows / PARTITION_ROWS).clamp(1, most);
        let mut partitions = vec![(0, Vec::new()); count];
        for share in shares {
            if let Some((rows, own)) = partitions.iter_mut().min_by_key(|(rows, _)| *rows) {
                *rows += share.rows;
                own.push(share.clone());
            }
        }
        // DataFusion's own guess at what a filter passes.
        let is_filtered = !self.conditions.rows.is_empty() || !self.conditions.terms.is_empty();
        let one_in = if is_filtered { 5 } else { 1 };
        let partition = |(rows, shares): (usize, Vec<Share>)| {
            let read = read.clone();
            Partition {
                estimate: rows.div_ceil(one_in),
                open: Box::new(move || stream::iter(shares.clone()).flat_map(read.clone()).boxed()),
            }
        };
        partitions.into_iter().map(partition).collect()
    }

    pub fn batches(self: Arc<Self>, share: Share) -> Batches {
        let batches = |stretch: Stretch| {
            stream::iter(stretch.ranges().map(move |it| stretch.batch(it, |_| true)))
        };
        self.stretches(share).map_ok(batches).try_flatten().boxed()
    }

    /// One for a segment's families or types, or one for each block of its values. None is empty.
    pub fn stretches(self: Arc<Self>, share: Share) -> BoxStream<'static, Result<Stretch>> {
        let (reading, scope) = (self.clone(), share.scope.clone());
        let places = async move {
            if self.grain != Grain::Value {
                let rows = self.rows(&share.scope).await?;
                let places = Places {
                    rows,
                    ..Places::default()
                };
                return Ok(stream::iter([Ok(places)]).boxed());
            }
            let types = Arc::new(self.wanted_types(&share.scope).await?);
            let blocks: Vec<_> = share.by_block().map(<[u32]>::to_vec).collect();
            let values = move |runs| {
                self.clone()
                    .values(share.scope.clone(), runs, types.clone())
            };
            Result::<_>::Ok(stream::iter(blocks).then(values).boxed())
        };
        let stretch = move |places| ready(Stretch::new(reading.clone(), scope.clone(), places));
        let places = stream::once(places).try_flatten();
        let places = places.try_filter(|places| ready(!places.rows.is_empty()));
        places.and_then(stretch).boxed()
    }

    /// The families or types that are in scope and meet the conditions.
    async fn rows(&self, scope: &Scope) -> Result<Vec<u32>> {
        let level = match self.grain {
            Grain::Family => Level::Family,
            Grain::Type | Grain::Value => Level::Type,
        };
        let within = |rows: &mut Vec<u32>| match level {
            _ if scope.is_whole() => {}
            Level::Family => keep(rows, |row| scope.has(row as usize)),
            _ => keep(rows, |row| scope.family_of(row as usize).is_some()),
        };
        sieve::rows(scope.segment(), level, &self.conditions.rows, within).await
    }

    /// By type row, whether its values are wanted. `None` if all are.
    pub async fn wanted_types(&self, scope: &Scope) -> Result<Option<Vec<bool>>> {
        if scope.is_whole() && self.conditions.rows.is_empty() {
            return Ok(None);
        }
        let rows = self.rows(scope).await?;
        Ok(Some(mask(Level::Type.rows(scope.segment()), &rows)))
    }

    /// The values in some runs of one block.
    async fn values(
        self: Arc<Self>,
        scope: Arc<Scope>,
        runs: Vec<u32>,
        types: Arc<Option<Vec<bool>>>,
    ) -> Result<Places> {
        let segment = scope.segment();
        let block = segment.block(segment.run(runs[0] as usize).block);
        let block = block.map_err(external)?;
        let (type_rows, terms) = (block.type_rows(), block.term_rows());
        let mut places = Places::default();
        for run in runs {
            let own = segment.values_of(run as usize);
            let (type_rows, terms) = (&type_rows[own.clone()], &terms[own]);
            if let Some(wanted) = &*types {
                let values = places_where(type_rows, wanted, type_rows.len());
                places.rows.extend(gather(type_rows, &values));
                places.terms.extend(gather(terms, &values));
            } else {
                places.rows.extend(type_rows);
                places.terms.extend(terms);
            }
            places.runs.resize(places.rows.len(), run);
        }
        places.block = Some(block);
        for condition in &self.conditions.terms {
            let dictionary = places.dictionary(&condition.source)?;
            places = places.only(&condition.places(&dictionary, &places.terms).await?);
        }
        Ok(places)
    }
}

impl Share {
    fn by_block(&self) -> impl Iterator<Item = &[u32]> {
        let blocks = self.scope.segment().run_table().block.values();
        self.runs
            .chunk_by(|&a, &b| blocks[a as usize] == blocks[b as usize])
    }
}
