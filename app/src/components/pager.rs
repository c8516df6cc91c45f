//! Long lists, a page at a time.

use leptos::prelude::*;

use crate::text::count;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paging {
    /// Counted from 1.
    page: u32,
    last: u32,
    size: u32,
    total: u64,
}

impl Paging {
    /// A page past the end is the last.
    pub fn new(page: Option<u32>, size: u32, total: u64) -> Self {
        let size = size.max(1);
        let last = u32::try_from(total.div_ceil(size.into())).map_or(u32::MAX, |last| last.max(1));
        let page = page.unwrap_or(1).clamp(1, last);
        Self {
            page,
            last,
            size,
            total,
        }
    }

    /// For a list whose later pages the server refuses.
    pub fn up_to(self, last: u32) -> Self {
        let (page, last) = (self.page.min(last), self.last.min(last));
        Self { page, last, ..self }
    }

    /// This page's share of `all`.
    pub fn of<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter()
            .skip(self.before() as usize)
            .take(self.size as usize)
    }

    fn before(self) -> u64 {
        u64::from(self.page - 1) * u64::from(self.size)
    }

    /// The pages to offer: the ends, and those near this one. `None` stands for a gap.
    fn offered(self) -> Vec<Option<u32>> {
        let near = self.page.saturating_sub(2).max(1)..=self.page.saturating_add(2).min(self.last);
        let mut offered = Vec::new();
        let mut previous = 0;
        for page in [1].into_iter().chain(near).chain([self.last]) {
            if page > previous {
                offered.extend((page - previous > 1).then_some(None));
                offered.push(Some(page));
                previous = page;
            }
        }
        offered
    }
}

/// `href` gives a page's address. It is given `None` for the first, whose address names no page.
#[component]
pub fn Pager(
    paging: Paging,
    #[prop(into)] href: Callback<(Option<u32>,), String>,
) -> impl IntoView {
    let Paging {
        page, size, total, ..
    } = paging;
    let link = move |to: u32, text: String| {
        let current = (to == page).then_some("page");
        let href = move || href.run(((to > 1).then_some(to),));
        view! { <a href=href aria-current=current>{text}</a> }
    };
    let offer = move |offered: Option<u32>| match offered {
        Some(to) => link(to, count(to)).into_any(),
        None => view! { <span>"…"</span> }.into_any(),
    };
    let (from, to) = (
        paging.before() + 1,
        total.min(paging.before() + u64::from(size)),
    );
    (paging.last > 1).then(|| {
        view! {
            <nav class="pager" aria-label=t!("Pages")>
                <p>{t!("{from}–{to} of {total}", from = count(from), to = count(to), total = count(total))}</p>
                {(page > 1).then(|| link(page - 1, t!("Previous").into()))}
                {paging.offered().into_iter().map(offer).collect_view()}
                {(page < paging.last).then(|| link(page + 1, t!("Next").into()))}
            </nav>
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_offered(page: u32, total: u64, expected: &str) {
        let offered = Paging::new(Some(page), 10, total).offered().into_iter();
        let offered: Vec<_> = offered.map(|page| page.map_or("…".into(), count)).collect();
        assert_eq!(offered.join(" "), expected);
    }

    #[test]
    fn offers_the_ends_and_the_neighbours() {
        check_offered(1, 0, "1");
        check_offered(1, 31, "1 2 3 4");
        check_offered(1, 200, "1 2 3 … 20");
        check_offered(10, 200, "1 … 8 9 10 11 12 … 20");
        check_offered(20, 200, "1 … 18 19 20");
    }

    #[test]
    fn pages_that_would_be_refused_are_not_offered() {
        let offered = Paging::new(None, 10, 200).up_to(9).offered();
        assert_eq!(offered.last(), Some(&Some(9)));
    }

    #[test]
    fn a_page_out_of_range_is_the_nearest() {
        let items = |page| Paging::new(Some(page), 2, 5).of(1..=5).collect::<Vec<_>>();
        assert_eq!(items(0), [1, 2]);
        assert_eq!(items(u32::MAX), [5]);
    }
}
