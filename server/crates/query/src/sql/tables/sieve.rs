//! Finds the rows of a segment that meet some conditions, from the values up.

use std::sync::Arc;

use datafusion::{
    arrow::array::AsArray,
    common::{DataFusionError, Result},
};
use library::index::Segment;

use super::{
    coded::Coded,
    condition::Condition,
    lists::gather,
    source::{Level, Source},
    trigrams::Trigrams,
};

/// A smaller dictionary is tried whole sooner than its trigrams are found.
const TRIGRAMS_FROM: usize = 512;

/// The rows of `level`, rising, that meet every condition and that `within` keeps.
///
/// Each column's conditions are tried on its dictionary. The column that passes the fewest rows
/// then lists them, and the others only check those.
pub async fn rows(
    segment: &Segment,
    level: Level,
    conditions: &[Condition],
    within: impl FnOnce(&mut Vec<u32>),
) -> Result<Vec<u32>> {
    let mut columns = Vec::<(&Source, Arc<Coded>)>::new();
    for Condition { source, .. } in conditions {
        if columns.iter().all(|(known, _)| *known != source) {
            columns.push((source, Coded::of(segment, source, level)?));
        }
    }
    columns.sort_by_key(|(_, coded)| coded.values.len());

    let (mut tried, mut fewest) = (Vec::new(), usize::MAX);
    let (mut later, mut last) = (Vec::new(), Vec::new());
    for (source, coded) in &columns {
        let own = || conditions.iter().filter(|it| it.source == **source);
        let mut codes = candidates(segment, coded, own())?;
        for condition in own() {
            if codes.len() > fewest {
                later.push((coded, condition));
                continue;
            }
            match condition.passing(&coded.values, &codes).await {
                Ok(passing) => codes = passing,
                // The value that it failed on may be in no row that the others leave.
                Err(_) => last.push((coded, condition)),
            }
        }
        let count = coded.count(&codes);
        if count == 0 {
            return Ok(Vec::new());
        }
        fewest = fewest.min(count);
        tried.push((count, coded, codes));
    }
    tried.retain(|&(count, ..)| count < level.rows(segment));
    tried.sort_by_key(|&(count, ..)| count);

    let mut rows = match tried.first() {
        Some((_, coded, codes)) => coded.rows_with(codes),
        None => (0..level.rows(segment) as u32).collect(),
    };
    for (_, coded, codes) in tried.iter().skip(1) {
        coded.retain(&mut rows, codes);
    }
    within(&mut rows);
    for (coded, condition) in later.into_iter().chain(last) {
        let places = condition
            .places(&coded.values, &coded.codes_of(&rows))
            .await?;
        rows = gather(&rows, &places);
    }
    Ok(rows)
}

/// The codes that may pass one column's conditions.
fn candidates<'a>(
    segment: &Segment,
    coded: &Coded,
    mut conditions: impl Iterator<Item = &'a Condition>,
) -> Result<Vec<u32>> {
    let texts = coded.values.as_string_opt();
    let texts = texts.filter(|_| coded.values.len() >= TRIGRAMS_FROM);
    let Some((texts, condition)) = texts.zip(conditions.find(|it| !it.phrases.is_empty())) else {
        return Ok((0..coded.values.len() as u32).collect());
    };
    let trigrams = segment.derived(format!("{:?} in trigrams", condition.source), || {
        let trigrams = Trigrams::new(texts);
        let bytes = trigrams.bytes();
        Ok::<_, DataFusionError>((trigrams, bytes))
    })?;
    Ok(trigrams.candidates(&condition.phrases))
}
