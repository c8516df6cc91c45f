//! The library: a search, facets and conditions on the left, and the families that pass them.

mod chips;
mod condition;
mod facets;
mod results;
mod state;

use leptos::prelude::*;
use model::browse::{Facet, LibraryFilter, LibraryPage, LibrarySort};

use self::{
    chips::Chips,
    condition::NewCondition,
    facets::{FacetGroup, Retired},
    results::Results,
    state::{Layout, State},
};
use crate::{
    address::use_query,
    api::{Remote, load},
    components::{AddressForm, Choice, Heading, Icon, Loaded, Search, icon, use_go},
    text::counted,
};

const SORTS: [(Option<LibrarySort>, &str, &str); 7] = [
    (None, "", "Best match"),
    (Some(LibrarySort::Name), "name", "Name"),
    (Some(LibrarySort::Category), "category", "Category"),
    (Some(LibrarySort::Collection), "collection", "Collection"),
    (Some(LibrarySort::Release), "release", "Revit release"),
    (Some(LibrarySort::Types), "types", "Most types"),
    (Some(LibrarySort::Newest), "newest", "Last uploaded"),
];

#[component]
pub fn Library() -> impl IntoView {
    let state = State::from_address();
    let filter = use_query::<LibraryFilter>();
    let page = load(
        move || filter.get(),
        |api, filter| async { api.library(filter?).await },
    );

    view! {
        <Heading title="Library">
            <Search
                name="q"
                label="Search names and values"
                text=Signal::derive(move || state.filter.read().q.clone())
                href=move |q| state.href(|filter| filter.q = q)
            />
            <Sort state />
            <Layouts state />
        </Heading>
        <div class="library">
            <Filters state page />
            <section class="stack" aria-label="Families">
                <div class="summary">
                    <Loaded data=page secondary=true let:page>
                        <p class="total" role="status">{counted(page.total, "family")}</p>
                    </Loaded>
                    <Chips state />
                </div>
                <Loaded data=page let:page><Results state page /></Loaded>
            </section>
        </div>
    }
}

#[component]
fn Filters(state: State, page: Remote<LibraryPage>) -> impl IntoView {
    view! {
        <aside class="filters" aria-label="Filters">
            <label class="filters-toggle button"><input type="checkbox" />"Show filters"</label>
            <FacetGroup state page facet=Facet::Category />
            <FacetGroup state page facet=Facet::Material />
            <NewCondition state />
            <FacetGroup state page facet=Facet::Manufacturer />
            <FacetGroup state page facet=Facet::Collection />
            <FacetGroup state page facet=Facet::Release />
            <Loaded data=page secondary=true let:page>
                <Retired state total=page.retired_total />
            </Loaded>
        </aside>
    }
}

#[component]
fn Sort(state: State) -> impl IntoView {
    let go = use_go();
    let change = move |event| {
        let chosen = event_target_value(&event);
        let sort = SORTS
            .into_iter()
            .find(|(_, name, _)| *name == chosen)
            .and_then(|(sort, ..)| sort);
        go.run((untrack(|| state.href(|filter| filter.sort = sort)), false));
    };
    let option = move |(sort, name, label)| {
        let selected = move || state.filter.read().sort == sort;
        view! { <option value=name selected=selected prop:selected=selected>{label}</option> }
    };
    view! {
        <AddressForm base=move || state.href(|filter| filter.sort = None) on_submit=|_| ()>
            <select name="sort" aria-label="Sort by" on:change=change>{SORTS.map(option)}</select>
            <button class="without-scripts">"Sort"</button>
        </AddressForm>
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
        <nav class="segments" aria-label="View">
            {choice(Layout::Pictures, icon::GRID, "Pictures")}
            {choice(Layout::Table, icon::ROWS, "Table")}
        </nav>
    }
}
