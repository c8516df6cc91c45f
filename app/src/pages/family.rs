//! One family: what it is, its types, and its history.

mod grid;
mod history;
mod overview;
mod state;
mod stock;
mod types;

use std::sync::Arc;

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use model::{
    family::{FamilyId, StoredFamily},
    stock::total,
};

use self::{
    history::History,
    overview::{Cautions, Overview},
    state::{State, Tab},
    stock::Stock,
    types::Types,
};
use crate::{
    api::{Answer, fetched, load, operation, problem},
    components::{Choice, Loaded, Refusal},
    text::count,
};

#[component]
pub fn Family() -> impl IntoView {
    let params = use_params_map();
    let id = Memo::new(move |_| read_id(params.read().get_str("id").unwrap_or_default()));
    let state = State::from_address(id);
    let retire = operation(|api, (id, retired)| api.set_retired(id, retired));
    let family = load(
        move || (state.wanted(), retire.version().get()),
        |api, (wanted, _)| async {
            let (id, revision) = wanted?;
            let (stored, standards) =
                futures::try_join!(api.clone().family(id, revision), api.breaches(id))?;
            let is_latest = stored.revision == stored.latest_revision;
            Ok((
                stored,
                if is_latest {
                    standards.breaches
                } else {
                    Vec::new()
                },
            ))
        },
    );
    // The page does not wait for the warehouses.
    let stock = fetched(move |api| {
        state.tab.track();
        Some(api.family_stock(id.get().ok()?))
    });
    let on_hand = Signal::derive(move || {
        Some(
            stock
                .get()?
                .types
                .iter()
                .map(|it| total(&it.holdings))
                .sum(),
        )
    });
    let content = move |found: Arc<(StoredFamily, Vec<String>)>| {
        let (stored, breaches) = Arc::unwrap_or_clone(found);
        let stored = Arc::new(stored);
        view! {
            <Overview stored=stored.clone() retire />
            <Cautions stored=stored.clone() breaches />
            <Tabs state stored on_hand />
        }
    };

    view! {
        <div class="stack">
            <Refusal operation=retire />
            <Loaded data=family heading=t!("Family") children=content />
            <Show when=move || state.tab.get() == Tab::Stock><Stock state /></Show>
            <Show when=move || state.tab.get() == Tab::Revisions><History state /></Show>
        </div>
    }
}

fn read_id(text: &str) -> Answer<FamilyId> {
    let unknown = |_| {
        problem(
            404,
            "Not Found",
            t!("There is no family at this address. Check the link."),
        )
    };
    text.parse().map_err(unknown)
}

#[component]
fn Tabs(state: State, stored: Arc<StoredFamily>, on_hand: Signal<Option<u64>>) -> impl IntoView {
    let tab = move |tab, label: &'static str, number: Signal<Option<u64>>| {
        let href = move || state.href(|shown| shown.tab = tab);
        view! {
            <Choice href chosen=move || state.tab.get() == tab>
                {label} <span class="count">{move || number.get().map(count)}</span>
            </Choice>
        }
    };
    view! {
        <nav class="tabs" aria-label=t!("Family")>
            {tab(Tab::Types, t!("Types"), Some(stored.family.types.len() as u64).into())}
            {tab(Tab::Stock, t!("Stock"), on_hand)}
            {tab(Tab::Revisions, t!("Revisions"), Some(u64::from(stored.latest_revision)).into())}
        </nav>
        <Show when=move || state.tab.get() == Tab::Types>
            <Types state stored=stored.clone() />
        </Show>
    }
}
