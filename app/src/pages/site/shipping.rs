//! The sites that a site's goods go on to.

use std::collections::BTreeSet;

use leptos::prelude::*;

use super::draft::Draft;
use crate::{api::SiteNames, components::Panel};

#[component]
pub fn Shipping(draft: RwSignal<Draft>, names: SiteNames) -> impl IntoView {
    // One that was named through the API need not exist.
    let mut others = BTreeSet::from_iter(draft.read_untracked().base.ships_to.clone());
    others.extend(names.ids());
    others.remove(&draft.read_untracked().base.id);
    let none = others.is_empty().then(|| {
        view! { <p class="muted">{t!("There is no other warehouse yet, here or on a paired server.")}</p> }
    });
    let choice = |id: String| {
        let (name, id) = (names.of(&id), StoredValue::new(id));
        let checked = move || draft.read().base.ships_to.contains(&id.read_value());
        let change = move |event| {
            let ships_to = &mut draft.write().base.ships_to;
            ships_to.retain(|other| *other != *id.read_value());
            ships_to.extend(event_target_checked(&event).then(|| id.get_value()));
        };
        view! {
            <label class="check">
                <input type="checkbox" checked=checked prop:checked=checked on:change=change />
                {name}
            </label>
        }
    };
    let choices = others.into_iter().map(choice).collect_view();
    view! {
        <Panel title=t!("Ships to") hint=t!("The warehouses that goods go on to when they leave this one.")>
            {none}
            <div>{choices}</div>
        </Panel>
    }
}
