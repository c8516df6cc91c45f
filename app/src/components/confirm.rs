//! A button for what cannot be undone.

use leptos::prelude::*;

use super::use_hydrated;

#[component]
pub fn Confirmed(
    #[prop(default = t!("Delete"))] label: &'static str,
    question: String,
    on_yes: impl Fn() + 'static,
) -> impl IntoView {
    let hydrated = use_hydrated();
    let ask = move |_| {
        if window().confirm_with_message(&question).unwrap_or(false) {
            on_yes();
        }
    };
    view! { <button type="button" class="small" disabled=move || !hydrated.get() on:click=ask>{label}</button> }
}
