//! Text that is there to be copied.

use leptos::{html::Input, prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;

use super::Field;

#[component]
pub fn CopyField(label: &'static str, text: String) -> impl IntoView {
    let field = NodeRef::<Input>::new();
    let outcome = RwSignal::new("");
    let copy = move |_| {
        let Some(field) = field.get_untracked() else {
            return;
        };
        field.select();
        spawn_local(async move {
            // A page that came over plain HTTP from another machine has no clipboard.
            let copied = window().is_secure_context() && {
                let writing = window().navigator().clipboard().write_text(&field.value());
                JsFuture::from(writing).await.is_ok()
            };
            outcome.try_set(if copied {
                t!("Copied")
            } else {
                t!("Press Ctrl+C")
            });
        });
    };
    view! {
        <div class="copy">
            <Field label><input class="secret" node_ref=field readonly value=text /></Field>
            <button type="button" aria-label=t!("Copy {label}", label) on:click=copy>{t!("Copy")}</button>
            <span class="hint" role="status">{outcome}</span>
        </div>
    }
}
