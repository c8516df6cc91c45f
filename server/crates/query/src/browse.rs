//! A page of the library: the families that pass a filter, and the facets' counts.

mod facets;
mod narrow;
mod order;
mod search;

use datafusion::arrow::array::Array;
use foldhash::HashMap;
use library::index::{Segment, Snapshot, State};
use model::{
    browse::{Facet, FamilySummary, LibraryFilter, LibraryPage},
    family::FamilyId,
    selection::{FamilyIds, MAX_SELECTED},
};

use self::search::Search;
pub use self::{facets::having, search::Needle};
use crate::{Engine, QueryError, conventions::Conventions, scope::Scope, stock::OnHand};

const PAGE_SIZE: usize = 48;

impl Engine {
    pub async fn browse(&self, filter: LibraryFilter) -> Result<LibraryPage, QueryError> {
        self.browse_by(PAGE_SIZE, filter).await
    }

    /// Of all the families that pass, in their order.
    pub async fn family_ids(&self, filter: LibraryFilter) -> Result<FamilyIds, QueryError> {
        let page = self
            .browse_by(
                MAX_SELECTED,
                LibraryFilter {
                    page: None,
                    ..filter
                },
            )
            .await?;
        if page.total > MAX_SELECTED as u64 {
            return Err(QueryError::Limit(format!(
                "At most {MAX_SELECTED} families can be selected, and {} match. Narrow the list.",
                page.total
            )));
        }
        let ids = page.families.iter().map(|family| family.id).collect();
        Ok(FamilyIds { ids })
    }

    async fn browse_by(
        &self,
        page_size: usize,
        filter: LibraryFilter,
    ) -> Result<LibraryPage, QueryError> {
        let (snapshot, conventions) = (self.snapshot().await?, self.conventions());
        let stock = match filter.in_stock {
            true => Some(self.on_hand(snapshot.clone()).await?),
            false => self.recently_on_hand(&snapshot).await,
        };
        let stock = stock.filter(|stock| !stock.is_empty());
        let work = move || {
            page(
                &snapshot,
                &conventions,
                stock.as_deref(),
                &filter,
                page_size,
            )
        };
        self.0.workers.run_page(work).await
    }
}

fn page(
    snapshot: &Snapshot,
    conventions: &Conventions,
    stock: Option<&OnHand>,
    filter: &LibraryFilter,
    page_size: usize,
) -> Result<LibraryPage, QueryError> {
    let (current, retired) = (
        Scope::all(snapshot, State::Current),
        Scope::all(snapshot, State::Retired),
    );
    let [library_total, retired_total] =
        [&current, &retired].map(|scopes| scopes.iter().map(|scope| scope.count() as u64).sum());
    let mut scopes = if filter.retired { retired } else { current };

    let search = Search::new(&filter.q)?;
    let on_hand = narrow::narrow(&mut scopes, conventions, filter, &search, stock)?;
    let facets = facets::narrow_and_count(&mut scopes, filter)?;
    let in_stock = |scope: &Scope| {
        let ids = scope
            .family_rows()
            .map(|row| scope.segment().families().id.value(row));
        ids.filter(|id| on_hand.contains_key(id)).count() as u64
    };

    let total = scopes.iter().map(Scope::count).sum();
    let (page, range) = paging(filter.page, page_size, total);
    let families = order::rows_at(&scopes, range, filter.sort, &search);
    Ok(LibraryPage {
        total: total as u64,
        library_total,
        retired_total,
        in_stock_total: stock.map(|_| scopes.iter().map(in_stock).sum()),
        page,
        page_size: page_size as u32,
        families: families
            .into_iter()
            .map(|(segment, row)| summary(segment, row, &on_hand))
            .collect(),
        facets,
    })
}

/// The nearest page that exists, and the places in the whole list that it shows.
pub fn paging(asked: Option<u32>, size: usize, total: usize) -> (u32, std::ops::Range<usize>) {
    let page = (asked.unwrap_or(1) as usize).clamp(1, total.div_ceil(size).max(1));
    (page as u32, (page - 1) * size..total.min(page * size))
}

fn summary(segment: &Segment, row: usize, on_hand: &HashMap<i64, u64>) -> FamilySummary {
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
        on_hand: on_hand.get(&families.id.value(row)).copied().unwrap_or(0),
    }
}
