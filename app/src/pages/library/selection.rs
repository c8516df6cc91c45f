//! The families that are ticked. They stay so from one page to the next.

use std::collections::BTreeSet;

use leptos::prelude::*;
use model::family::FamilyId;

use crate::components::use_hydrated;

#[derive(Clone, Copy, Default)]
pub struct Selection(pub(super) RwSignal<BTreeSet<FamilyId>>);

impl Selection {
    pub(super) fn current() -> Self {
        expect_context()
    }

    pub(super) fn ids(self) -> Vec<FamilyId> {
        self.0.get().into_iter().collect()
    }

    pub(super) fn count(self) -> u64 {
        self.0.read().len() as u64
    }
}

pub(super) fn tick_box(id: FamilyId, name: &str) -> impl IntoView + use<> {
    let (Selection(ids), hydrated) = (Selection::current(), use_hydrated());
    let change = move |event| match event_target_checked(&event) {
        true => _ = ids.write().insert(id),
        false => _ = ids.write().remove(&id),
    };
    view! {
        <label class="check pick">
            <input
                type="checkbox"
                aria-label=t!("Select {name}", name)
                disabled=move || !hydrated.get()
                prop:checked=move || ids.read().contains(&id)
                on:change=change
            />
        </label>
    }
}
