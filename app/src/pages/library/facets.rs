//! Facets: each value with its count, as a link that turns it on or off.

use leptos::prelude::*;
use model::browse::{Facet, FacetCounts, LibraryFilter, LibraryPage, ValueCount};

use super::state::State;
use crate::{
    api::Remote,
    components::{Choice, Icon, Loaded, Search, icon},
    text::count,
};

/// Few enough that all the facets can be seen without much scrolling.
const UNFOLDED_VALUES: usize = 6;

pub fn title(facet: Facet) -> &'static str {
    match facet {
        Facet::Category => t!("Category"),
        Facet::Collection => t!("Collection"),
        Facet::RevitVersion => t!("Revit release"),
        Facet::Manufacturer => t!("Manufacturer"),
        Facet::Material => t!("Material"),
        Facet::Tag => t!("Tag"),
    }
}

/// Families that are in no collection have the empty text for one.
pub fn label(value: &str) -> &str {
    if value.is_empty() { t!("None") } else { value }
}

pub fn toggle(filter: &mut LibraryFilter, facet: Facet, value: &str) {
    let chosen = filter.chosen_mut(facet);
    if chosen.iter().any(|other| other == value) {
        chosen.retain(|other| other != value);
    } else {
        chosen.push(value.to_owned());
    }
}

#[component]
pub fn FacetGroup(state: State, page: Remote<LibraryPage>, facet: Facet) -> impl IntoView {
    let values = move |page: &LibraryPage| {
        let counts = page
            .facets
            .iter()
            .find(|counts| counts.facet == facet)?
            .clone();
        Some(view! { <Values state counts /> })
    };
    view! {
        <section class="facet" aria-label=title(facet)>
            <h2>{title(facet)}</h2>
            {(facet == Facet::Material).then(|| view! { <MaterialContains state /> })}
            <Loaded data=page secondary=true let:page>{values(&page)}</Loaded>
        </section>
    }
}

#[component]
fn MaterialContains(state: State) -> impl IntoView {
    view! {
        <Search
            name="material_contains"
            label=t!("Any material contains")
            text=Signal::derive(move || state.filter.read().material_contains.clone())
            href=move |text| state.href(|filter| filter.material_contains = text)
            secondary=true
        />
    }
}

#[component]
fn Values(state: State, counts: FacetCounts) -> impl IntoView {
    let FacetCounts {
        facet,
        values,
        omitted,
    } = counts;
    let (mut shown, mut folded) = (Vec::new(), Vec::new());
    // A fold that hides one line saves nothing.
    let room = if values.len() == UNFOLDED_VALUES + 1 {
        values.len()
    } else {
        UNFOLDED_VALUES
    };
    for (rank, value) in values.into_iter().enumerate() {
        let chosen = state
            .filter
            .read_untracked()
            .chosen(facet)
            .contains(&value.value);
        let list = if rank < room || chosen {
            &mut shown
        } else {
            &mut folded
        };
        list.push(view! { <Value state facet value /> });
    }

    let none = shown
        .is_empty()
        .then(|| view! { <p class="hint">{t!("None")}</p> });
    let omitted = (omitted > 0).then(|| {
        view! { <p class="hint">{count(omitted)} " " {t!("rarer ones. Narrow the list to see them.")}</p> }
    });
    let more = (!folded.is_empty()).then(|| {
        let summary = t!("{number} more", number = folded.len());
        view! { <details><summary>{summary}</summary>{folded}{omitted}</details> }
    });
    view! { {shown} {none} {more} }
}

#[component]
fn Value(state: State, facet: Facet, value: ValueCount) -> impl IntoView {
    let ValueCount { value, families } = value;
    let text = label(&value).to_owned();
    let href = {
        let value = value.clone();
        move || state.href(|filter| toggle(filter, facet, &value))
    };
    let chosen = move || state.filter.read().chosen(facet).contains(&value);
    view! { <Choice href chosen><Tick text families /></Choice> }
}

#[component]
pub fn InStock(state: State, total: Option<u64>) -> impl IntoView {
    let href = move || state.href(|filter| filter.in_stock = !filter.in_stock);
    let chosen = move || state.filter.read().in_stock;
    total.map(|families| {
        view! {
            <div class="facet">
                <Choice href chosen><Tick text=t!("In stock").into() families /></Choice>
            </div>
        }
    })
}

#[component]
pub fn Retired(state: State, total: u64) -> impl IntoView {
    let href = move || state.href(|filter| filter.retired = !filter.retired);
    let chosen = move || state.filter.read().retired;
    (total > 0).then(|| {
        view! {
            <div class="facet">
                <Choice href chosen><Tick text=t!("Retired families").into() families=total /></Choice>
            </div>
        }
    })
}

#[component]
fn Tick(text: String, families: u64) -> impl IntoView {
    let title = text.clone();
    view! {
        <span class="tick"><Icon path=icon::CHECK /></span>
        <span class="clip" title=title>{text}</span>
        <span class="count">{count(families)}</span>
    }
}
