//! Drop-down lists.

use leptos::prelude::*;
use leptos_router::hooks::use_url;

use super::{AddressForm, use_go};
use crate::address::with_query;

/// Sets the field `name` of the address `base`, which must not have it already. Each option is a
/// value and its label, and the empty value leaves the field out.
#[component]
pub fn Select(
    name: &'static str,
    label: &'static str,
    options: Vec<(String, String)>,
    base: impl Fn() -> String + Copy + Send + Sync + 'static,
) -> impl IntoView {
    let (url, go) = (use_url(), use_go());
    let change = move |event| {
        let chosen = Some(event_target_value(&event)).filter(|value| !value.is_empty());
        go.run((with_query(&untrack(base), &[(name, chosen)]), false));
    };
    let option = |(value, label): (String, String)| {
        let own = StoredValue::new(value.clone());
        let selected =
            move || url.read().search_params().get(name).unwrap_or_default() == own.get_value();
        view! { <option value=value selected=selected prop:selected=selected>{label}</option> }
    };
    let options = options.into_iter().map(option).collect_view();
    view! {
        <AddressForm base on_submit=|_| ()>
            <select name=name aria-label=label on:change=change>{options}</select>
            <button class="without-scripts">{t!("Apply")}</button>
        </AddressForm>
    }
}

/// The options of a list whose choice is kept in a signal. Each is a value and its label.
pub fn choices<T>(
    all: impl IntoIterator<Item = (T, String)>,
    chosen: impl Fn() -> T + Copy + Send + Sync + 'static,
) -> AnyView
where
    T: ToString + PartialEq + Clone + Send + Sync + 'static,
{
    let option = |(own, label): (T, String)| {
        let (value, selected) = (own.to_string(), move || chosen() == own);
        let again = selected.clone();
        view! { <option value=value selected=selected prop:selected=again>{label}</option> }
    };
    all.into_iter().map(option).collect_view().into_any()
}
