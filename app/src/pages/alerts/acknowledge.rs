//! Acknowledging alerts, with a note.

use std::collections::BTreeSet;

use leptos::{html::Dialog, prelude::*};
use model::alert::{Acknowledgement, Alert, MAX_NOTE_CHARS};
use serde::Deserialize;
use web_sys::SubmitEvent;

use crate::{
    api::{Api, operation},
    components::{Field, Refusal, read_form, use_hydrated},
    text::counted,
};

/// The alerts that a user has chosen. It outlives the lists that they were chosen from, which
/// change as alerts come and go.
#[derive(Clone, Copy)]
pub struct Picked {
    /// By id.
    pub ticked: RwSignal<BTreeSet<String>>,
    asking: RwSignal<Option<Vec<Alert>>>,
}

impl Picked {
    pub fn new() -> Self {
        Self {
            ticked: RwSignal::default(),
            asking: RwSignal::default(),
        }
    }

    /// Asks for a note, and then acknowledges them.
    pub fn acknowledge(self, alerts: Vec<Alert>) {
        self.asking.set(Some(alerts));
    }
}

#[component]
pub fn AcknowledgeButton(
    #[prop(into)] alerts: Signal<Vec<Alert>>,
    picked: Picked,
) -> impl IntoView {
    let hydrated = use_hydrated();
    let ask = move |_| picked.acknowledge(alerts.get_untracked());
    view! {
        <button class="small" disabled=move || !hydrated.get() on:click=ask>{t!("Acknowledge")}</button>
    }
}

/// The dialog, while there is something to ask about. `on_done` gets the alerts as they now are.
#[component]
pub fn Acknowledge(
    picked: Picked,
    on_done: impl Fn(Vec<Alert>) + Send + Sync + 'static,
) -> impl IntoView {
    let on_done = Callback::new(on_done);
    move || {
        let alerts = picked.asking.get()?;
        Some(view! { <Question alerts picked on_done /> })
    }
}

#[derive(Deserialize)]
struct Note {
    note: String,
}

#[component]
fn Question(alerts: Vec<Alert>, picked: Picked, on_done: Callback<Vec<Alert>>) -> impl IntoView {
    let title = t!(
        "Acknowledge {alerts}",
        alerts = counted(alerts.len() as u64, "alert")
    );
    let rules: BTreeSet<_> = alerts.iter().map(|alert| &*alert.rule_name).collect();
    let rules = Vec::from_iter(rules).join(", ");
    let ids: Vec<_> = alerts.into_iter().map(|alert| alert.id).collect();
    let acknowledge = operation(Api::acknowledge);
    let dialog = NodeRef::<Dialog>::new();
    dialog.on_load(|dialog| drop(dialog.show_modal()));
    let close = move || dialog.get_untracked().iter().for_each(|open| open.close());
    Effect::new(move || {
        if let Some(Ok(done)) = acknowledge.value().get() {
            let is_done = |id: &String| done.alerts.iter().any(|alert| alert.id == *id);
            picked.ticked.write().retain(|id| !is_done(id));
            close();
            untrack(|| on_done.run(done.alerts));
        }
    });
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(Note { note }) = read_form(&event) {
            let ids = ids.clone();
            acknowledge.dispatch(Acknowledgement { ids, note });
        }
    };
    let busy = move || acknowledge.pending().get().to_string();
    let forget = move |_| picked.asking.set(None);
    view! {
        <dialog node_ref=dialog aria-labelledby="acknowledge-title" on:close=forget>
            <form class="stack" on:submit=send>
                <div>
                    <h2 id="acknowledge-title">{title}</h2>
                    <p class="hint">{rules}</p>
                </div>
                <Field label=t!("Note")>
                    <input
                        name="note"
                        maxlength=MAX_NOTE_CHARS
                        placeholder=t!("What was done about it (optional)")
                        autocomplete="off"
                    />
                </Field>
                <Refusal operation=acknowledge />
                <div class="actions">
                    <button class="primary" aria-busy=busy>{t!("Acknowledge")}</button>
                    <button type="button" on:click=move |_| close()>{t!("Cancel")}</button>
                </div>
            </form>
        </dialog>
    }
}
