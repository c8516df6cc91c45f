//! Which families have each shared parameter.

use std::{collections::BTreeSet, sync::Arc};

use datafusion::arrow::array::Array;
use foldhash::HashMap;
use library::index::{IndexError, Segment};

use crate::scope::Scope;

/// A GUID under one name and kind.
pub struct GuidUse {
    pub guid: Box<str>,
    pub name: Box<str>,
    /// In order, each once.
    family_rows: Vec<u32>,
}

impl GuidUse {
    pub fn families<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = usize> + 'a {
        let rows = self.family_rows.iter().map(|&row| row as usize);
        rows.filter(|&row| scope.has(row))
    }
}

pub fn uses(segment: &Segment) -> Result<Arc<Vec<GuidUse>>, IndexError> {
    segment.derived("guids".to_owned(), || {
        let mut all = Vec::new();
        segment.scan_once(segment.runs(), |run, block| {
            let guids = &block.terms.guid;
            if guids.null_count() == guids.len() {
                return;
            }
            let mut by_guid = HashMap::<_, Vec<u32>>::default();
            for (type_row, term) in block.values(&run).filter(|&(_, term)| guids.is_valid(term)) {
                let rows = by_guid.entry(guids.value(term)).or_default();
                let row = segment.family_of_type()[type_row];
                rows.extend((rows.last() != Some(&row)).then_some(row));
            }
            all.extend(by_guid.into_iter().map(|(guid, family_rows)| GuidUse {
                guid: guid.into(),
                name: run.name.into(),
                family_rows,
            }));
        })?;
        let size = |it: &GuidUse| {
            size_of::<GuidUse>() + it.guid.len() + it.name.len() + 4 * it.family_rows.len()
        };
        let bytes = all.iter().map(size).sum();
        Ok((all, bytes))
    })
}

/// Under any of `names`, if those are given.
pub fn keep_having(
    scope: &mut Scope,
    guid: &str,
    names: Option<&BTreeSet<String>>,
) -> Result<(), IndexError> {
    let mut keep = vec![false; scope.segment().families().id.len()];
    for each in uses(scope.segment())?.iter() {
        if each.guid.eq_ignore_ascii_case(guid.trim())
            && names.is_none_or(|names| names.contains(&*each.name))
        {
            each.families(scope).for_each(|row| keep[row] = true);
        }
    }
    scope.retain(|row| keep[row]);
    Ok(())
}
