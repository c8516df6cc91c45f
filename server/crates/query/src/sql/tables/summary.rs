//! Does the first step of a `GROUP BY` inside the scan, on codes instead of text.
//!
//! It gives what DataFusion's partial aggregate would: each group's keys and states. A group may
//! come more than once, since the final step merges them.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use datafusion::{
    arrow::{
        array::{ArrayRef, Int64Array, RecordBatch, RecordBatchOptions},
        datatypes::SchemaRef,
    },
    common::Result,
    logical_expr::EmitTo,
    physical_expr::{
        PhysicalExpr, aggregate::AggregateFunctionExpr, expressions::Literal,
        utils::collect_columns,
    },
    physical_expr_common::physical_expr::is_volatile,
    physical_plan::{
        ExecutionPlan,
        aggregates::{AggregateExec, AggregateMode},
    },
};
use foldhash::HashMap;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::task::consume_budget;

use super::{
    reading::{Batches, Grain, Reading, Share},
    run_counts,
    source::Level,
    stretch::{Places, Stretch},
};

/// With the few bytes that each keeps for a group, these bound the memory that no pool counts.
const FUNCTIONS: [&str; 5] = ["count", "sum", "avg", "min", "max"];
const MAX_TOTALS: usize = 32;

pub struct Summary {
    reading: Arc<Reading>,
    pub schema: SchemaRef,
    keys: Vec<Arc<dyn PhysicalExpr>>,
    /// The reading's columns that the keys use, and those that the totals use.
    key_columns: Vec<usize>,
    total_columns: Vec<usize>,
    totals: Vec<Arc<AggregateFunctionExpr>>,
}

impl Summary {
    /// `None` if the step needs more than this can do.
    pub fn new(step: &AggregateExec, reading: Arc<Reading>) -> Option<Self> {
        let (keys, totals) = (step.group_expr().input_exprs(), step.aggr_expr().to_vec());
        let is_plain = |total: &Arc<AggregateFunctionExpr>| {
            FUNCTIONS.contains(&total.fun().name())
                && total.field().data_type().is_numeric()
                && total.groups_accumulator_supported()
                && !total.is_distinct()
                && total.order_bys().is_empty()
        };
        let fits = *step.mode() == AggregateMode::Partial
            && step.group_expr().is_single()
            && step.filter_expr().iter().all(Option::is_none)
            && !keys.iter().any(is_volatile)
            && totals.len() <= MAX_TOTALS
            && totals.iter().all(is_plain);
        let arguments: Vec<_> = totals.iter().flat_map(|it| it.expressions()).collect();
        fits.then(|| Self {
            reading,
            schema: step.schema(),
            key_columns: columns(&keys),
            total_columns: columns(&arguments),
            keys,
            totals,
        })
    }

    pub fn batches(self: Arc<Self>, share: Share) -> Batches {
        let summary = self.clone();
        let groups = if self.only_counts_runs() {
            stream::once(self.count_runs(share)).boxed()
        } else {
            let stretches = self.reading.clone().stretches(share);
            stretches.and_then(move |it| self.clone().total(it)).boxed()
        };
        let batches = move |(groups, states): (Stretch, Vec<ArrayRef>)| {
            let summary = summary.clone();
            stream::iter(
                groups
                    .ranges()
                    .map(move |it| summary.batch(&groups, &states, it)),
            )
        };
        groups.map_ok(batches).try_flatten().boxed()
    }

    /// One row of each group, and the groups' states.
    async fn total(self: Arc<Self>, mut stretch: Stretch) -> Result<(Stretch, Vec<ArrayRef>)> {
        let (groups, firsts) = self.group(&stretch)?;
        let states = self.totals.iter().map(|it| it.create_groups_accumulator());
        let mut states = states.collect::<Result<Vec<_>>>()?;
        for range in stretch.ranges() {
            consume_budget().await;
            let batch = stretch.batch(range.clone(), |it| self.total_columns.contains(&it))?;
            for (total, state) in self.totals.iter().zip(&mut states) {
                let arguments = evaluate(&total.expressions(), &batch)?;
                state.update_batch(&arguments, &groups[range.clone()], None, firsts.len())?;
            }
        }
        stretch.places = stretch.places.only(&firsts);
        let states = states.iter_mut().map(|state| state.state(EmitTo::All));
        Ok((stretch, states.collect::<Result<Vec<_>>>()?.concat()))
    }

    /// Each row's group, and each group's first row.
    fn group(&self, stretch: &Stretch) -> Result<(Vec<usize>, Vec<u32>)> {
        const NONE: u32 = u32::MAX;
        let (mut groups, mut firsts) = (vec![0; stretch.len()], vec![0]);
        for &column in &self.key_columns {
            let (values, codes) = stretch.coded(column, 0..stretch.len())?;
            // A table of every pair of group and code, unless that is larger than its parts.
            let distinct = values.len();
            let pairs = firsts.len() * distinct;
            let is_small = pairs <= distinct + stretch.len();
            let mut table = vec![NONE; if is_small { pairs } else { 0 }];
            let mut map = HashMap::default();
            firsts.clear();
            for (row, (group, code)) in (0..).zip(groups.iter_mut().zip(codes)) {
                let pair = *group * distinct + code as usize;
                let known = match table.get_mut(pair) {
                    Some(known) => known,
                    None => map.entry(pair).or_insert(NONE),
                };
                if *known == NONE {
                    *known = firsts.len() as u32;
                    firsts.push(row);
                }
                *group = *known as usize;
            }
        }
        Ok((groups, firsts))
    }

    /// Whether it asks only how many values each name or kind has.
    pub fn only_counts_runs(&self) -> bool {
        let counts_rows = |total: &Arc<AggregateFunctionExpr>| {
            let is_constant = |it: &Arc<dyn PhysicalExpr>| {
                it.downcast_ref::<Literal>()
                    .is_some_and(|it| !it.value().is_null())
            };
            total.fun().name() == "count" && total.expressions().iter().all(is_constant)
        };
        let Reading {
            grain,
            sources,
            conditions,
            ..
        } = &*self.reading;
        *grain == Grain::Value
            && conditions.terms.is_empty()
            && sources.iter().all(|it| it.level() == Some(Level::Run))
            && self.totals.iter().all(counts_rows)
    }

    /// Takes each run as a group, without listing its values.
    async fn count_runs(self: Arc<Self>, share: Share) -> Result<(Stretch, Vec<ArrayRef>)> {
        let (mut places, mut counts) = (Places::default(), Vec::new());
        let all = run_counts::of(&self.reading, &share).await?;
        for (run, count) in all.into_iter().filter(|&(_, count)| count > 0) {
            places.runs.push(run);
            counts.push(i64::from(count));
        }
        places.rows = vec![0; counts.len()];
        let counts: ArrayRef = Arc::new(Int64Array::from(counts));
        let groups = Stretch::new(self.reading.clone(), share.scope.clone(), places)?;
        Ok((groups, vec![counts; self.totals.len()]))
    }

    fn batch(
        &self,
        groups: &Stretch,
        states: &[ArrayRef],
        range: Range<usize>,
    ) -> Result<RecordBatch> {
        let firsts = groups.batch(range.clone(), |it| self.key_columns.contains(&it))?;
        let mut columns = evaluate(&self.keys, &firsts)?;
        columns.extend(states.iter().map(|it| it.slice(range.start, range.len())));
        let options = RecordBatchOptions::new().with_row_count(Some(range.len()));
        Ok(RecordBatch::try_new_with_options(
            self.schema.clone(),
            columns,
            &options,
        )?)
    }
}

fn columns(expressions: &[Arc<dyn PhysicalExpr>]) -> Vec<usize> {
    let columns = expressions.iter().flat_map(collect_columns);
    Vec::from_iter(columns.map(|it| it.index()).collect::<BTreeSet<_>>())
}

fn evaluate(expressions: &[Arc<dyn PhysicalExpr>], batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
    let cells = |it: &Arc<dyn PhysicalExpr>| it.evaluate(batch)?.into_array(batch.num_rows());
    expressions.iter().map(cells).collect()
}
