//! One node's share of a scan of the library.
//!
//! Nodes' segments differ, and so may their latest commits. So a share is named by the sequence
//! numbers of its revisions, which are the same everywhere.

use std::{ops::Range, sync::Arc};

use datafusion::{
    catalog::Session,
    common::{Result, exec_datafusion_err, exec_err},
    execution::TaskContext,
    logical_expr::Expr,
    physical_plan::{
        ChildrenPropertiesMode, ReplaceChildrenOptions, aggregates::AggregateExec, empty::EmptyExec,
    },
};
use datafusion_proto::bytes::{Serializeable, physical_plan_from_bytes, physical_plan_to_bytes};
use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{LibraryScan, reading::Reading, summary::Summary, with_parameters};
use crate::{
    scope::Scope,
    sql::{
        Partition, TableScan,
        spread::{Divisible, Order},
    },
};

/// A scan that groups by codes gets through so many rows in the time that another gives one.
const GROUPING_GAIN: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct LibraryOrder {
    table: String,
    /// Each with whether it is numeric.
    parameters: Vec<(Vec<String>, bool)>,
    projection: Vec<usize>,
    filters: Vec<Vec<u8>>,
    /// The aggregate that the scan stands for too.
    grouping: Option<Vec<u8>>,
    /// In order.
    sequences: Vec<Range<i64>>,
}

impl Divisible for LibraryScan {
    fn rows(&self) -> usize {
        let rows = self.shares.iter().map(|share| share.rows).sum();
        match &self.grouping {
            Some((_, summary)) if summary.only_counts_runs() => 0,
            Some(_) => rows / GROUPING_GAIN,
            None => rows,
        }
    }

    fn is_plain(&self) -> bool {
        self.grouping.is_none() && self.reading.conditions.terms.is_empty()
    }

    fn divide(&self, tasks: usize, width: usize) -> Result<Vec<TableScan>> {
        let filters = self.filters.iter().map(|it| Ok(it.to_bytes()?.into()));
        let grouping = self.grouping.as_ref().map(|(step, _)| {
            let anew = ReplaceChildrenOptions::new(ChildrenPropertiesMode::Recompute);
            let input = Arc::new(EmptyExec::new(self.reading.schema.clone()));
            physical_plan_to_bytes(step.clone().replace_children(vec![input], anew)?)
        });
        let whole = LibraryOrder {
            table: self.table.to_owned(),
            parameters: self.parameters.to_vec(),
            projection: self.projection.clone(),
            filters: filters.collect::<Result<_>>()?,
            grouping: grouping.transpose()?.map(Vec::from),
            sequences: Vec::new(),
        };
        let scopes: Vec<_> = self
            .shares
            .iter()
            .map(|it| Scope::clone(&it.scope))
            .collect();
        let summary = self.grouping.as_ref().map(|(_, summary)| summary);
        let share = |sequences: Vec<_>| {
            let scan = read(&self.reading, summary, within(&scopes, &sequences)?, width);
            Ok(scan.ordered_by(Order::Library(LibraryOrder {
                sequences,
                ..whole.clone()
            })))
        };
        cut(&scopes, tasks).into_iter().map(share).collect()
    }
}

impl LibraryOrder {
    pub fn scan(
        self,
        revisions: &[Scope],
        state: &dyn Session,
        context: &TaskContext,
        width: usize,
    ) -> Result<TableScan> {
        let malformed = || exec_datafusion_err!("a scan from another node is malformed");
        let mut tables = with_parameters(&Arc::from([]), self.parameters.into()).into_iter();
        let table = tables.find(|it| it.name == self.table);
        let filters = self.filters.iter();
        let filters = filters.map(|bytes| Expr::from_bytes_with_ctx(bytes, context));
        let filters: Vec<_> = filters.collect::<Result<_>>()?;
        let reading = (table.ok_or_else(malformed)?).reading(state, &self.projection, &filters)?;
        let summary = self.grouping.map(|bytes| {
            let step = physical_plan_from_bytes(&bytes, context)?;
            let step = step.downcast_ref::<AggregateExec>();
            let summary = step.and_then(|step| Summary::new(step, reading.clone()));
            summary.map(Arc::new).ok_or_else(malformed)
        });
        let scopes = within(revisions, &self.sequences)?;
        Ok(read(&reading, summary.transpose()?.as_ref(), scopes, width))
    }
}

/// Into shares of about as many rows, each of which lies in as few segments as it can.
fn cut(scopes: &[Scope], tasks: usize) -> Vec<Vec<Range<i64>>> {
    let weight = |scope: &Scope, row| 1 + scope.segment().types_of(row).len();
    let of_scope = |it: &Scope| it.family_rows().map(|row| weight(it, row)).sum::<usize>();
    let (total, mut passed) = (scopes.iter().map(of_scope).sum::<usize>(), 0);
    let mut shares = vec![Vec::<Range<i64>>::new(); tasks];
    for scope in scopes {
        for row in scope.family_rows() {
            let sequence = scope.segment().families().sequence.value(row);
            let share = &mut shares[passed * tasks / total];
            match share.last_mut() {
                Some(last) if last.end == sequence => last.end += 1,
                _ => share.push(sequence..sequence + 1),
            }
            passed += weight(scope, row);
        }
    }
    for share in &mut shares {
        share.sort_by_key(|range| range.start);
    }
    shares
}

/// Fails if a merge has dropped one of the revisions, which was replaced after the query began.
fn within(scopes: &[Scope], sequences: &[Range<i64>]) -> Result<Vec<Scope>> {
    let is_wanted = |sequence| {
        let next = sequences.partition_point(|range| range.end <= sequence);
        sequences.get(next).is_some_and(|it| it.start <= sequence)
    };
    let mut scopes = scopes.to_vec();
    for scope in &mut scopes {
        let own = scope.segment().families().sequence.clone();
        scope.retain(|row| is_wanted(own.value(row)));
    }
    scopes.retain(|scope| scope.count() > 0);
    let wanted: i64 = sequences.iter().map(|it| it.end - it.start).sum();
    if scopes.iter().map(Scope::count).sum::<usize>() as i64 != wanted {
        return exec_err!("this node's index lacks revisions that the query needs");
    }
    Ok(scopes)
}

fn read(
    reading: &Arc<Reading>,
    summary: Option<&Arc<Summary>>,
    scopes: Vec<Scope>,
    width: usize,
) -> TableScan {
    let partition = |first| {
        let own: Vec<_> = scopes.iter().skip(first).step_by(width).cloned().collect();
        let (reading, summary) = (reading.clone(), summary.cloned());
        let batches = move |scope| {
            let (reading, summary) = (reading.clone(), summary.clone());
            async move {
                let share = reading.share(scope).await?;
                Result::<_>::Ok(match summary {
                    Some(summary) => summary.batches(share),
                    None => reading.batches(share),
                })
            }
        };
        let open = move || stream::iter(own.clone()).then(batches.clone());
        Partition {
            estimate: 0,
            open: Box::new(move || open().try_flatten().boxed()),
        }
    };
    let schema = summary.map_or(&reading.schema, |summary| &summary.schema);
    let partitions = (0..width).map(partition).collect();
    TableScan::new("a share of the library".into(), schema.clone(), partitions)
}
