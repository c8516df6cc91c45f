//! Giving a query a name.

use leptos::{html::Dialog, prelude::*};
use model::saved::{self, Definition, MAX_NAME_CHARS, QueryToSave, SavedQuery, SavedSummary};
use web_sys::SubmitEvent;

use super::{Here, saved::href};
use crate::{
    api::{Api, fetched, operation},
    components::{Field, Refusal, use_go, use_hydrated},
    session::Session,
};

/// Saves the query that is being worked on, and goes to its page. There is nothing to save while
/// `definition` gives `None`.
#[component]
pub fn SaveButton(
    here: Here,
    #[prop(into)] definition: Signal<Option<Definition>>,
) -> impl IntoView {
    let (hydrated, session, go) = (use_hydrated(), Session::current(), use_go());
    let id = Memo::new(move |_| here.asked.read().saved);
    let editing = fetched(move |api| Some(api.saved_query(id.get()?.to_string())));
    let editing = Memo::new(move |_| Some(editing.get()?.summary.clone()));
    let is_open = RwSignal::new(false);
    let on_saved = Callback::new(move |saved: SavedQuery| go.run((href(saved.summary.id), false)));
    let dialog = move || {
        let definition = is_open.get().then(|| definition.get_untracked())??;
        let is_mine = |saved: &SavedSummary| saved.may_be_changed_by(&session.name(), session.role);
        let replacing = editing.get().filter(is_mine);
        Some(view! { <Naming definition replacing is_open on_saved /> })
    };
    let origin = move || {
        let SavedSummary { id, name, .. } = editing.get()?;
        Some(view! { <p class="hint clip">{t!("Editing")} " " <a href=href(id)>{name}</a></p> })
    };
    let is_disabled = move || !hydrated.get() || definition.read().is_none();
    view! {
        {origin}
        <button type="button" disabled=is_disabled on:click=move |_| is_open.set(true)>{t!("Save")}</button>
        {dialog}
    }
}

#[component]
pub fn Naming(
    definition: Definition,
    replacing: Option<SavedSummary>,
    is_open: RwSignal<bool>,
    on_saved: Callback<SavedQuery>,
) -> impl IntoView {
    let id = replacing.as_ref().map(|saved| saved.id);
    let name = RwSignal::new(replacing.map(|saved| saved.name).unwrap_or_default());
    let (save, definition) = (operation(Api::save_query), StoredValue::new(definition));
    let dialog = NodeRef::<Dialog>::new();
    dialog.on_load(|dialog| drop(dialog.show_modal()));
    let close = move || dialog.get_untracked().iter().for_each(|open| open.close());
    Effect::new(move || {
        if let Some(Ok(saved)) = save.value().get() {
            close();
            untrack(|| on_saved.run(saved));
        }
    });
    let send = move |replacing| {
        if !save.pending().get_untracked() {
            let (name, definition) = (name.get_untracked(), definition.get_value());
            save.dispatch((replacing, QueryToSave { name, definition }));
        }
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        send(id);
    };
    let as_view = move || match saved::view_name(&name.read()) {
        view if view.is_empty() => format!("{}.…", saved::SCHEMA),
        view => model::sql::tokens::written_table(saved::SCHEMA, &view),
    };
    let as_new = id.map(|_| {
        view! { <button type="button" on:click=move |_| send(None)>{t!("Save as new")}</button> }
    });
    let busy = move || save.pending().get().to_string();
    view! {
        <dialog node_ref=dialog aria-labelledby="save-title" on:close=move |_| _ = is_open.try_set(false)>
            <form class="stack" on:submit=submit>
                <h2 id="save-title">{t!("Save query")}</h2>
                <Field label=t!("Name")>
                    <input required maxlength=MAX_NAME_CHARS autocomplete="off" bind:value=name />
                </Field>
                <p class="hint">
                    {t!("Everyone here can open it, and use it in SQL as")} " " <code>{as_view}</code> "."
                </p>
                <Refusal operation=save />
                <div class="actions">
                    <button class="primary" aria-busy=busy>
                        {if id.is_some() { t!("Save changes") } else { t!("Save") }}
                    </button>
                    {as_new}
                    <button type="button" on:click=move |_| close()>{t!("Cancel")}</button>
                </div>
            </form>
        </dialog>
    }
}
