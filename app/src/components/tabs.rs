//! Links between the pages of one section.

use leptos::prelude::*;
use leptos_router::hooks::use_location;

/// Each of `pages` is a path and its name in English.
#[component]
pub fn PageTabs(
    label: &'static str,
    pages: &'static [(&'static str, &'static str)],
) -> impl IntoView {
    let path = use_location().pathname;
    let tab = move |&(href, name): &(&'static str, &'static str)| {
        let current = move || (*path.read() == href).then_some("page");
        view! { <a href=href aria-current=current>{t!(name)}</a> }
    };
    view! { <nav class="tabs" aria-label=label>{pages.iter().map(tab).collect_view()}</nav> }
}
