//! The page for an address that names none.

use leptos::prelude::*;

use crate::components::{Empty, Heading, icon};

#[component]
pub fn NotFound() -> impl IntoView {
    view! {
        <Heading title=t!("Page not found") />
        <Empty icon=icon::SEARCH title=t!("There is nothing at this address")>
            <p>{t!("The link may be mistyped or cut short.")}</p>
            <a class="button" href="/">{t!("Go to the library")}</a>
        </Empty>
    }
}
