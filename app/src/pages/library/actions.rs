//! What can be done with the families that are ticked.

use leptos::prelude::*;
use model::{
    people::Permission,
    selection::{Action, SelectionChange, SelectionOutcome},
};
use web_sys::SubmitEvent;

use super::{selection::Selection, state::State};
use crate::{
    address,
    api::{Operation, archive_file, operation},
    components::{Icon, Notice, Refusal, Tone, choices, icon},
    pages::compare::MAX_COLUMNS,
    session::Session,
    text::{count, counted},
};

pub type Change = Operation<SelectionChange, SelectionOutcome>;

const LISTED_REFUSALS: usize = 20;

/// What the form offers.
struct Verb {
    label: &'static str,
    /// The name of the text that it needs, if it needs any.
    takes: Option<&'static str>,
    action: fn(String) -> Action,
}

const VERBS: [Verb; 5] = [
    Verb {
        label: later!("Add tags"),
        takes: Some(later!("Tags, parted by commas")),
        action: |text| Action::Tag { tags: vec![text] },
    },
    Verb {
        label: later!("Remove tags"),
        takes: Some(later!("Tags, parted by commas")),
        action: |text| Action::Untag { tags: vec![text] },
    },
    Verb {
        label: later!("Move to"),
        takes: Some(later!("Collection, or none")),
        action: |collection| Action::Move { collection },
    },
    Verb {
        label: later!("Retire"),
        takes: None,
        action: |_| Action::Retire,
    },
    Verb {
        label: later!("Restore"),
        takes: None,
        action: |_| Action::Restore,
    },
];

#[component]
pub fn Actions(state: State, change: Change) -> impl IntoView {
    let selection = Selection::current();
    let select_all = operation(move |api, filter| async move {
        let all = api.family_ids(filter).await?;
        selection.0.update(|ids| ids.extend(all.ids));
        Ok(())
    });
    let add_all = move |_| drop(select_all.dispatch(state.filter.get_untracked()));
    let clear = move |_| {
        selection.0.write().clear();
        change.value().set(None);
        select_all.value().set(None);
    };
    let comparison = move || {
        let columns = selection.ids().into_iter().map(|id| (id, String::new()));
        (2..=MAX_COLUMNS).contains(&columns.len()).then(|| {
            view! { <a class="button" href=address::comparison(columns)>{t!("Compare")}</a> }
        })
    };
    let ids = move || Vec::from_iter(selection.ids().into_iter().map(String::from)).join(" ");
    let may_edit = Session::current().may(Permission::EditLibrary);
    view! {
        <Show when=move || selection.count() != 0>
            <section class="selection" aria-label=t!("Selection")>
                <Refusal operation=select_all />
                <Refusal operation=change />
                {move || change.value().get()?.ok().map(outcome)}
                <div class="toolbar">
                    <p class="total">{move || t!("{number} selected", number = count(selection.count()))}</p>
                    <button class="quiet" on:click=add_all>{t!("Select all that match")}</button>
                    <button class="quiet" on:click=clear>{t!("Clear")}</button>
                    <span class="end"></span>
                    {comparison}
                    <form method="post" action=archive_file()>
                        <input type="hidden" name="ids" value=ids />
                        <button><Icon path=icon::DOWNLOAD />{t!("Download zip")}</button>
                    </form>
                    {may_edit.then(|| view! { <ChangeForm change /> })}
                </div>
            </section>
        </Show>
    }
}

#[component]
fn ChangeForm(change: Change) -> impl IntoView {
    let (selection, place, text) = (
        Selection::current(),
        RwSignal::new(0),
        RwSignal::new(String::new()),
    );
    let verb = move || &VERBS[place.get()];
    let labels = VERBS
        .iter()
        .map(|verb| t!(verb.label).to_owned())
        .enumerate();
    let choose = move |event| place.set(event_target_value(&event).parse().unwrap_or(0));
    let send = move |event: SubmitEvent| {
        event.prevent_default();
        if !change.pending().get_untracked() {
            let (ids, action) = untrack(|| (selection.ids(), (verb().action)(text.get())));
            change.value().set(None);
            change.dispatch(SelectionChange { ids, action });
        }
    };
    let takes = move || verb().takes.map(|name| t!(name));
    view! {
        <form class="toolbar" method="post" on:submit=send>
            <select aria-label=t!("Action") on:change=choose>{choices(labels, move || place.get())}</select>
            <input aria-label=takes placeholder=takes hidden=move || takes().is_none() bind:value=text />
            <button class="primary" aria-busy=move || change.pending().get().to_string()>{t!("Apply")}</button>
        </form>
    }
}

fn outcome(
    SelectionOutcome {
        changed,
        unchanged,
        refused,
    }: SelectionOutcome,
) -> impl IntoView {
    let others = [
        (unchanged, t!("needed no change")),
        (refused.len() as u64, t!("could not be changed")),
    ];
    let others = others.into_iter().filter(|&(number, _)| number > 0);
    let others: String = others
        .map(|(number, words)| format!(" {} {words}.", count(number)))
        .collect();
    let tone = if refused.is_empty() {
        Tone::Good
    } else {
        Tone::Warning
    };
    let listed = refused.into_iter().take(LISTED_REFUSALS).map(|refused| {
        view! { <li>{refused.reason} " " <a href=address::family(refused.id)>{t!("See it")}</a></li> }
    });
    let listed = listed.collect_view();
    view! {
        <Notice tone>
            <p>{t!("Changed {families}.{others}", families = counted(changed, "family"), others)}</p>
            <ul>{listed}</ul>
        </Notice>
    }
}
