//! Tallyard's pages, rendered on the server and hydrated in the browser.
//!
//! The server provides two contexts for a page: an [`api::Transport`], and the
//! [`Me`](model::people::Me) who is signed in. Everything else a page shows comes from the API.

#![recursion_limit = "256"]

#[macro_use]
mod words;

mod address;
pub mod api;
mod components;
mod document;
mod frame;
mod history;
mod pages;
mod routes;
mod session;
mod text;
mod timer;

pub use document::shell;
pub use routes::App;
pub use words::Language;

/// The browser's entry point.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    let page = leptos::prelude::document().document_element();
    let language = page.and_then(|page| Language::of(&page.get_attribute("lang")?));
    language.unwrap_or_default().adopt();
    leptos::mount::hydrate_body(|| {
        leptos::context::provide_context(api::Transport::fetch());
        App()
    });
}
