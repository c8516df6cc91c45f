//! Which page each address shows.

use leptos::{ev, prelude::*};
use leptos_router::{
    NavigateOptions,
    SsrMode::Async,
    components::{Outlet, ParentRoute, Route, Router, Routes},
    hooks::use_navigate,
    path,
};

use crate::{frame::Frame, pages};

/// Each page is sent whole, so that it can be read, and its links and plain forms used, before any
/// script has run.
#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    Effect::new(mark_hydrated);

    view! {
        <Router>
            <FollowHistory />
            <Routes fallback=|| view! { <Frame><pages::NotFound /></Frame> }>
                <Route path=path!("/sign-in") view=pages::SignIn ssr=Async />
                <Route path=path!("/setup") view=pages::Setup ssr=Async />
                <ParentRoute path=path!("") view=|| view! { <Frame><Outlet /></Frame> } ssr=Async>
                    <Route path=path!("") view=pages::Library />
                    <Route path=path!("/families/:id") view=pages::Family />
                    <Route path=path!("/upload") view=pages::Upload />
                    <Route path=path!("/parameters") view=pages::Parameters />
                    <Route path=path!("/parameters/values") view=pages::Values />
                    <Route path=path!("/query") view=pages::Query />
                    <Route path=path!("/account") view=pages::Account />
                    <Route path=path!("/admin/people") view=pages::People />
                    <Route path=path!("/admin/storage") view=pages::Storage />
                </ParentRoute>
            </Routes>
        </Router>
    }
}

/// Lets the stylesheet, and whatever drives a browser, tell that handlers are attached.
fn mark_hydrated() {
    if let Some(body) = document().body() {
        _ = body.set_attribute("data-hydrated", "");
    }
}

/// The router adds no history entry for the address that it last went to, and it loses track of
/// that address after Back or Forward. Going to where the browser already is puts it right.
#[component]
fn FollowHistory() -> impl IntoView {
    let navigate = use_navigate();
    let listener = window_event_listener(ev::popstate, move |_| {
        let options = NavigateOptions {
            replace: true,
            scroll: false,
            ..Default::default()
        };
        if let Ok(here) = location().href() {
            navigate(&here, options);
        }
    });
    on_cleanup(|| listener.remove());
}
