//! Forms that call the API.

use leptos::{html::Form, prelude::*};
use serde::de::DeserializeOwned;
use web_sys::{FormData, SubmitEvent, UrlSearchParams};

use super::{Failed, Notice, Tone};
use crate::api::Operation;

/// Sends its fields, which are named as `Input`'s are, to `operation`.
#[component]
pub fn ApiForm<Input, Output>(
    operation: Operation<Input, Output>,
    /// The words on the button.
    submit: &'static str,
    /// What to say when it has worked.
    #[prop(optional)]
    done: Option<&'static str>,
    /// Keeps what was entered when it has worked, as a form of settings should.
    #[prop(optional)]
    keep: bool,
    children: Children,
) -> impl IntoView
where
    Input: DeserializeOwned + Send + Sync + 'static,
    Output: Send + Sync + 'static,
{
    let form = NodeRef::<Form>::new();
    let hydrated = use_hydrated();
    let worked = move || matches!(*operation.value().read(), Some(Ok(_)));
    Effect::new(move || {
        if let Some(form) = form.get_untracked().filter(|_| !keep)
            && worked()
        {
            form.reset();
        }
    });
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(input) = read_form(&event).filter(|_| !operation.pending().get_untracked()) {
            operation.value().set(None);
            operation.dispatch(input);
        }
    };
    let done = move || {
        done.filter(|_| worked())
            .map(|done| view! { <Notice tone=Tone::Good>{done}</Notice> })
    };

    view! {
        <form class="stack" method="post" node_ref=form on:submit=send>
            <fieldset class="fields" disabled=move || !hydrated.get()>
                {children()}
                <button aria-busy=move || operation.pending().get().to_string()>{submit}</button>
            </fieldset>
            <Refusal operation />
            {done}
        </form>
    }
}

/// Why an operation failed, if it did.
#[component]
pub fn Refusal<Input, Output>(operation: Operation<Input, Output>) -> impl IntoView
where
    Input: Send + Sync + 'static,
    Output: Send + Sync + 'static,
{
    move || {
        let problem = operation.value().read().as_ref()?.as_ref().err()?.clone();
        Some(view! { <Failed problem /> })
    }
}

/// The fields of the form that is being submitted.
pub fn read_form<T: DeserializeOwned>(event: &SubmitEvent) -> Option<T> {
    let fields = FormData::new_with_form(&event_target(event)).ok()?;
    let fields = UrlSearchParams::new_with_str_sequence_sequence(&fields).ok()?;
    serde_html_form::from_str(&String::from(fields.to_string()))
        .inspect_err(|error| leptos::logging::error!("A form does not fit its request: {error}"))
        .ok()
}

/// False until handlers are attached. A control that needs one is disabled until then.
pub fn use_hydrated() -> ReadSignal<bool> {
    let (hydrated, set_hydrated) = signal(false);
    Effect::new(move || set_hydrated.set(true));
    hydrated
}
