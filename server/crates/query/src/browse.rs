//! A page of the library: the families that pass a filter, and the facets' counts.

mod conditions;
mod facets;
mod order;
mod search;

use datafusion::arrow::array::Array;
use library::index::{Segment, Snapshot, State};
use model::{
    browse::{Facet, FamilySummary, LibraryFilter, LibraryPage},
    family::FamilyId,
};

pub use self::search::Needle;
use self::{conditions::Conditions, search::Search};
use crate::{QueryError, scope::Scope};

const PAGE_SIZE: usize = 48;

pub fn page(snapshot: &Snapshot, filter: &LibraryFilter) -> Result<LibraryPage, QueryError> {
    let (current, retired) = (
        Scope::all(snapshot, State::Current),
        Scope::all(snapshot, State::Retired),
    );
    let [library_total, retired_total] =
        [&current, &retired].map(|scopes| scopes.iter().map(|scope| scope.count() as u64).sum());
    let mut scopes = if filter.retired { retired } else { current };

    let search = Search::new(&filter.q)?;
    let conditions = Conditions::new(&scopes, filter)?;
    for scope in &mut scopes {
        conditions.narrow(scope)?;
        search.narrow(scope)?;
    }
    let facets = facets::narrow_and_count(&mut scopes, filter)?;

    let total = scopes.iter().map(Scope::count).sum();
    let (page, range) = paging(filter.page, PAGE_SIZE, total);
    let families = order::rows_at(&scopes, range, filter.sort, &search);
    Ok(LibraryPage {
        total: total as u64,
        library_total,
        retired_total,
        page,
        page_size: PAGE_SIZE as u32,
        families: families
            .into_iter()
            .map(|(segment, row)| summary(segment, row))
            .collect(),
        facets,
    })
}

/// The nearest page that exists, and the places in the whole list that it shows.
pub fn paging(asked: Option<u32>, size: usize, total: usize) -> (u32, std::ops::Range<usize>) {
    let page = (asked.unwrap_or(1) as usize).clamp(1, total.div_ceil(size).max(1));
    (page as u32, (page - 1) * size..total.min(page * size))
}

fn summary(segment: &Segment, row: usize) -> FamilySummary {
    let (families, makers) = (segment.families(), segment.facet(Facet::Manufacturer));
    let mut manufacturers: Vec<_> = makers
        .codes(row)
        .iter()
        .map(|&code| makers.values()[code as usize].clone())
        .collect();
    manufacturers.sort();
    FamilySummary {
        id: FamilyId(families.id.value(row)),
        revision: families.revision.value(row) as u32,
        name: families.name.value(row).to_owned(),
        collection: families.collection.value(row).to_owned(),
        template: families.template.value(row),
        category: families
            .category
            .is_valid(row)
            .then(|| families.category.value(row).to_owned()),
        revit_version: families
            .revit_version
            .is_valid(row)
            .then(|| families.revit_version.value(row) as u16),
        manufacturers,
        type_count: families.type_count.value(row) as u32,
        has_thumbnail: families.has_thumbnail.value(row),
    }
}
