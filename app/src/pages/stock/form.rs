//! The fields of a new link.

use leptos::prelude::*;
use model::browse::{FamilySummary, LibraryFilter};

use crate::{api::fetched, components::Field};

#[component]
pub fn GoodsFields() -> impl IntoView {
    view! {
        <Field label=t!("Product code")><input name="product" placeholder=t!("A GTIN, or a listed product") autocomplete="off" /></Field>
        <Field label=t!("Or one tag")><input name="epc" placeholder=t!("Its EPC") autocomplete="off" /></Field>
    }
}

/// Each offers what the library has, and works without that.
#[component]
pub fn TypeFields() -> impl IntoView {
    let typed = RwSignal::new(None::<String>);
    let found = fetched(move |api| {
        let q = typed.get()?.rsplit('/').next()?.replace('"', " ");
        Some(api.library(LibraryFilter {
            q,
            ..Default::default()
        }))
    });
    let families = move || {
        found
            .get()
            .map(|page| page.families.clone())
            .unwrap_or_default()
    };
    let id = Memo::new(move |_| {
        let typed = typed.get()?;
        let is_named = |it: &FamilySummary| it.name == typed || path(it) == typed;
        Some(families().into_iter().find(is_named)?.id)
    });
    let family = fetched(move |api| Some(api.family(id.get()?, None)));
    let offer = |value: String| view! { <option value=value></option> };
    let paths = move || families().iter().map(path).map(offer).collect_view();
    let types = move || {
        Some(
            family
                .get()?
                .family
                .types
                .iter()
                .map(|it| offer(it.name.clone()))
                .collect_view(),
        )
    };
    let note = move |event| typed.set(Some(event_target_value(&event)));
    view! {
        <Field label=t!("Family")><input name="family" list="families" required autocomplete="off" on:input=note /></Field>
        <Field label=t!("Type")><input name="type_name" list="types" autocomplete="off" /></Field>
        <datalist id="families">{paths}</datalist>
        <datalist id="types">{types}</datalist>
    }
}

fn path(family: &FamilySummary) -> String {
    format!("{}/{}", family.collection, family.name)
}
