//! Titles of pages and of their parts.

use leptos::prelude::*;
use leptos_meta::Title;

use super::{Icon, icon};
use crate::text;

/// A page's name, in the tab and at its top, with any controls beside it.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <PageTitle title=title.clone() />
        <div class="heading">
            <h1>{title}</h1>
            {children.map(|children| children())}
        </div>
    }
}

#[component]
pub fn PageTitle(#[prop(into)] title: String) -> impl IntoView {
    let title = if cfg!(feature = "ssr") {
        text::escaped(&title)
    } else {
        title
    };
    view! { <Title text=format!("{title} · Tallyard") /> }
}

#[component]
pub fn Panel(
    #[prop(into)] title: String,
    #[prop(optional_no_strip, into)] hint: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="panel">
            <h2>{title}</h2>
            {hint.map(|hint| view! { <p class="hint">{hint}</p> })}
            {children()}
        </section>
    }
}

#[component]
pub fn Brand() -> impl IntoView {
    view! { <span class="brand"><Icon path=icon::TALLY />"Tallyard"</span> }
}
