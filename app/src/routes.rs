//! Which page each address shows.

use leptos::prelude::*;
use leptos_router::{
    SsrMode::Async,
    components::{Outlet, ParentRoute, Route, Router, Routes},
    path,
};

use crate::{frame::Frame, history::Places, pages, session::Session};

/// Each page is sent whole, so that it can be read, and its links and plain forms used, before any
/// script has run.
#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    Session::provide();
    provide_context(pages::Uploads::new());
    provide_context(pages::Selection::default());
    Effect::new(mark_hydrated);

    view! { <Router><Pages /></Router> }
}

#[component]
fn Pages() -> impl IntoView {
    provide_context(Places::follow());
    view! {
        <Routes fallback=|| view! { <Frame><pages::NotFound /></Frame> }>
            <Route path=path!("/sign-in") view=pages::SignIn ssr=Async />
            <Route path=path!("/setup") view=pages::Setup ssr=Async />
            <ParentRoute path=path!("") view=|| view! { <Frame><Outlet /></Frame> } ssr=Async>
                <Route path=path!("") view=pages::Library />
                <Route path=path!("/families/:id") view=pages::Family />
                <Route path=path!("/compare") view=pages::Compare />
                <Route path=path!("/upload") view=pages::Upload />
                <Route path=path!("/parameters") view=pages::Parameters />
                <Route path=path!("/parameters/values") view=pages::Values />
                <Route path=path!("/parameters/shared") view=pages::SharedParameters />
                <Route path=path!("/parameters/aliases") view=pages::Aliases />
                <Route path=path!("/health") view=pages::Findings />
                <Route path=path!("/health/standards") view=pages::Standards />
                <Route path=path!("/stock") view=pages::Links />
                <Route path=path!("/stock/suggestions") view=pages::Suggestions />
                <Route path=path!("/stock/schedules") view=pages::Schedules />
                <Route path=path!("/stock/schedule") view=pages::Schedule />
                <Route path=path!("/query") view=pages::Composer />
                <Route path=path!("/query/sql") view=pages::SqlEditor />
                <Route path=path!("/query/saved") view=pages::SavedList />
                <Route path=path!("/query/saved/:id") view=pages::SavedPage />
                <Route path=path!("/query/sheets") view=pages::Sheets />
                <Route path=path!("/warehouses") view=pages::Warehouses />
                <Route path=path!("/warehouses/:id") view=pages::Dashboard />
                <Route path=path!("/warehouses/:id/setup") view=pages::SiteSetup />
                <Route path=path!("/new-warehouse") view=pages::NewSite />
                <Route path=path!("/items") view=pages::Items />
                <Route path=path!("/items/:epc") view=pages::Item />
                <Route path=path!("/network") view=pages::Network />
                <Route path=path!("/alerts") view=pages::Alerts />
                <Route path=path!("/alerts/rules") view=pages::Rules />
                <Route path=path!("/account") view=pages::Account />
                <Route path=path!("/admin/sources") view=pages::Sources />
                <Route path=path!("/admin/peers") view=pages::Peers />
                <Route path=path!("/admin/people") view=pages::People />
                <Route path=path!("/admin/storage") view=pages::Storage />
                <Route path=path!("/admin/cluster") view=pages::Cluster />
                <Route path=path!("/admin/audit") view=pages::Audit />
            </ParentRoute>
        </Routes>
    }
}

/// Lets whatever drives a browser tell that handlers are attached.
fn mark_hydrated() {
    if let Some(body) = document().body() {
        _ = body.set_attribute("data-hydrated", "");
    }
}
