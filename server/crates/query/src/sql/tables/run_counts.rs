//! How many of each run's values a scan wants, without listing them.

use std::sync::Arc;

use datafusion::common::{DataFusionError, Result};
use library::index::{IndexError, Segment};

use super::{
    coded::Coded,
    lists::mask,
    reading::{Reading, Share},
    source::{Fixed, Level, Source},
};
use crate::{scope::Scope, sql::errors::external};

/// Runs of the share, and their counts. One that has none may be left out.
pub async fn of(reading: &Reading, share: &Share) -> Result<Vec<(u32, u32)>> {
    let (segment, conditions) = (share.scope.segment(), &reading.conditions.rows);
    if share.scope.is_whole() && conditions.is_empty() {
        let count = |&run: &u32| (run, segment.values_of(run as usize).len() as u32);
        return Ok(share.runs.iter().map(count).collect());
    }
    if let Some(mut counts) = from_tally(reading, &share.scope).await? {
        if !reading.conditions.runs.is_empty() {
            let is_wanted = mask(Level::Run.rows(segment), &share.runs);
            counts.retain(|&(run, _)| is_wanted[run as usize]);
        }
        return Ok(counts);
    }
    let wanted = reading.wanted_types(&share.scope).await?;
    let is_wanted = |&&row: &&u32| wanted.as_ref().is_none_or(|wanted| wanted[row as usize]);
    let mut counts = Vec::new();
    let count =
        |run, rows: &[u32]| counts.push((run, rows.iter().filter(is_wanted).count() as u32));
    visit(segment, &share.runs, count).map_err(external)?;
    Ok(counts)
}

/// For all runs, if the conditions are all on the category.
async fn from_tally(reading: &Reading, scope: &Scope) -> Result<Option<Vec<(u32, u32)>>> {
    let conditions = &reading.conditions.rows;
    let category = Source::Fixed(Fixed::Category);
    if conditions.iter().any(|it| it.source != category) {
        return Ok(None);
    }
    let column = Coded::of(scope.segment(), &category, Level::Family)?;
    let mut codes: Vec<_> = (0..column.values.len() as u32).collect();
    for condition in conditions {
        // The value that it fails on may be in no family that is in scope.
        let Ok(passing) = condition.passing(&column.values, &codes).await else {
            return Ok(None);
        };
        codes = passing;
    }
    let tally = Tally::of(scope, &column)?;
    if let [code] = codes[..] {
        return Ok(Some(tally.0[code as usize].clone()));
    }
    let mut counts = vec![0; Level::Run.rows(scope.segment())];
    for &(run, count) in codes.iter().flat_map(|&code| &tally.0[code as usize]) {
        counts[run as usize] += count;
    }
    Ok(Some((0..).zip(counts).collect()))
}

/// By a category's code: the runs that have values in its families, and how many.
struct Tally(Vec<Vec<(u32, u32)>>);

impl Tally {
    fn of(scope: &Scope, column: &Coded) -> Result<Arc<Self>> {
        let name = format!("runs by category in {:x}", scope.fingerprint());
        scope.segment().derived(name, || {
            let tally = Self::new(scope, column).map_err(external)?;
            let bytes = |runs: &Vec<_>| size_of_val(runs) + runs.capacity() * size_of::<[u32; 2]>();
            let bytes = tally.0.iter().map(bytes).sum();
            Ok::<_, DataFusionError>((tally, bytes))
        })
    }

    fn new(scope: &Scope, column: &Coded) -> Result<Self, IndexError> {
        let segment = scope.segment();
        let codes = column.codes_of(segment.family_of_type());
        let mut tally = vec![Vec::new(); column.values.len()];
        let runs: Vec<_> = (0..Level::Run.rows(segment) as u32).collect();
        visit(segment, &runs, |run, type_rows| {
            let type_rows = type_rows.iter().map(|&row| row as usize);
            for row in type_rows.filter(|&row| scope.family_of(row).is_some()) {
                let runs = &mut tally[codes[row] as usize];
                match runs.last_mut() {
                    Some((last, count)) if *last == run => *count += 1,
                    _ => runs.push((run, 1)),
                }
            }
        })?;
        Ok(Self(tally))
    }
}

/// Visits each run with the type rows of its values.
fn visit(
    segment: &Segment,
    runs: &[u32],
    mut visit: impl FnMut(u32, &[u32]),
) -> Result<(), IndexError> {
    let block = |run: u32| segment.run_table().block.value(run as usize);
    for runs in runs.chunk_by(|&a, &b| block(a) == block(b)) {
        let type_rows = segment.type_rows(block(runs[0]) as usize)?;
        for &run in runs {
            visit(run, &type_rows.values()[segment.values_of(run as usize)]);
        }
    }
    Ok(())
}
