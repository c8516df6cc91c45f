//! One family: what it is, its types, and its history.

mod grid;
mod history;
mod overview;
mod state;
mod types;

use std::sync::Arc;

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use model::family::{FamilyId, StoredFamily};

use self::{
    history::History,
    overview::{Cautions, Overview},
    state::{State, Tab},
    types::Types,
};
use crate::{
    api::{Answer, load, operation, problem},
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
            api.family(id, revision).await
        },
    );

    view! {
        <div class="stack">
            <Refusal operation=retire />
            <Loaded data=family heading="Family" let:stored>
                <Overview stored=stored.clone() retire />
                <Cautions stored=stored.clone() />
                <Tabs state stored />
            </Loaded>
            <Show when=move || state.tab.get() == Tab::Revisions><History state /></Show>
        </div>
    }
}

fn read_id(text: &str) -> Answer<FamilyId> {
    let unknown = |_| {
        problem(
            404,
            "Not Found",
            "There is no family at this address. Check the link.",
        )
    };
    text.parse().map_err(unknown)
}

#[component]
fn Tabs(state: State, stored: Arc<StoredFamily>) -> impl IntoView {
    let tab = move |tab, label: &'static str, number: u64| {
        let href = move || state.href(|shown| shown.tab = tab);
        view! {
            <Choice href chosen=move || state.tab.get() == tab>
                {label} <span class="count">{count(number)}</span>
            </Choice>
        }
    };
    view! {
        <nav class="tabs" aria-label="Family">
            {tab(Tab::Types, "Types", stored.family.types.len() as u64)}
            {tab(Tab::Revisions, "Revisions", stored.latest_revision.into())}
        </nav>
        <Show when=move || state.tab.get() == Tab::Types>
            <Types state stored=stored.clone() />
        </Show>
    }
}
