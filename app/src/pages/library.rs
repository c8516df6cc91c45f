//! The library: a search, facets and conditions on the left, and the families that pass them.

mod actions;
mod chips;
mod condition;
mod facets;
mod results;
mod selection;
mod state;

use leptos::prelude::*;
use model::browse::{Facet, LibraryFilter, LibraryPage};

pub use self::selection::Selection;
use self::{
    actions::Actions,
    chips::Chips,
    condition::NewCondition,
    facets::{FacetGroup, InStock, Retired},
    results::Results,
    state::{Layout, State},
};
use crate::{
    address::use_query,
    api::{Remote, load, operation},
    components::{Choice, Heading, Icon, Loaded, Search, Select, icon},
    text::counted,
};

/// The names of `LibrarySort` in an address, with their labels.
const SORTS: [(&str, &str); 7] = [
    ("", later!("Best match")),
    ("name", later!("Name")),
    ("category", later!("Category")),
    ("collection", later!("Collection")),
    ("revit_version", later!("Revit release")),
    ("types", later!("Most types")),
    ("newest", later!("Last uploaded")),
];

#[component]
pub fn Library() -> impl IntoView {
    let state = State::from_address();
    let filter = use_query::<LibraryFilter>();
    let change = operation(|api, change| api.edit_families(change));
    let page = load(
        move || (filter.get(), change.version().get()),
        |api, (filter, _)| async { api.library(filter?).await },
    );

    view! {
        <Heading title=t!("Library")>
            <Search
                name="q"
                label=t!("Search names and values")
                text=Signal::derive(move || state.filter.read().q.clone())
                href=move |q| state.href(|filter| filter.q = q)
            />
            <Select
                name="sort"
                label=t!("Sort by")
                options=SORTS.map(|(name, label)| (name.into(), t!(label).into())).into()
                base=move || state.href(|filter| filter.sort = None)
            />
            <Layouts state />
        </Heading>
        <div class="library">
            <Filters state page />
            <section class="stack" aria-label=t!("Families")>
                <div class="summary">
                    <Loaded data=page secondary=true let:page>
                        <p class="total" role="status">{counted(page.total, "family")}</p>
                    </Loaded>
                    <Chips state />
                </div>
                <Loaded data=page let:page><Results state page /></Loaded>
                <Actions state change />
            </section>
        </div>
    }
}

#[component]
fn Filters(state: State, page: Remote<LibraryPage>) -> impl IntoView {
    view! {
        <aside class="filters" aria-label=t!("Filters")>
            <label class="filters-toggle button"><input type="checkbox" />{t!("Show filters")}</label>
            <Loaded data=page secondary=true let:page>
                <InStock state total=page.in_stock_total />
            </Loaded>
            <FacetGroup state page facet=Facet::Category />
            <FacetGroup state page facet=Facet::Material />
            <NewCondition state />
            <FacetGroup state page facet=Facet::Manufacturer />
            <FacetGroup state page facet=Facet::Collection />
            <FacetGroup state page facet=Facet::Tag />
            <FacetGroup state page facet=Facet::RevitVersion />
            <Loaded data=page secondary=true let:page>
                <Retired state total=page.retired_total />
            </Loaded>
        </aside>
    }
}

#[component]
fn Layouts(state: State) -> impl IntoView {
    let choice = move |layout, path, label| {
        let href = move || state.href_with_layout(layout);
        view! {
            <Choice href chosen=move || state.layout.get() == layout>
                <Icon path />{label}
            </Choice>
        }
    };
    view! {
        <nav class="segments" aria-label=t!("View")>
            {choice(Layout::Pictures, icon::GRID, t!("Pictures"))}
            {choice(Layout::Table, icon::ROWS, t!("Table"))}
        </nav>
    }
}
