//! The side bar and the main area, around every page that needs a sign-in.

use leptos::{ev, html, prelude::*};
use leptos_router::hooks::use_location;
use model::people::Permission;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use crate::{
    components::{Brand, Icon, LanguageSwitch, icon},
    pages::{StorageAlarm, Uploads},
    session::Session,
};

const WAREHOUSE_PATHS: [&str; 3] = ["/warehouses", "/new-warehouse", "/items"];

#[component]
pub fn Frame(children: Children) -> impl IntoView {
    // The server sends anyone who is not signed in elsewhere.
    let is_admin = use_context::<Session>()?.may(Permission::Administer);
    let listener = window_event_listener(ev::keydown, focus_search);
    on_cleanup(|| listener.remove());

    Some(view! {
        <div class="frame">
            <header class="side">
                <a class="skip" href="#main" rel="external">{t!("Skip to content")}</a>
                <a href="/"><Brand /></a>
                <Sections />
                <LanguageSwitch />
                <Person />
            </header>
            <main id="main">
                <PageStart />
                {is_admin.then(|| view! { <StorageAlarm /> })}
                {children()}
            </main>
        </div>
    })
}

/// Takes the focus when the link that had it went with the last page. Otherwise Tab would go on from
/// the end of the new one.
#[component]
fn PageStart() -> impl IntoView {
    let start = NodeRef::<html::Span>::new();
    let catch_focus = move || {
        let is_lost = document().active_element() == document().body().map(Into::into);
        if is_lost && let Some(start) = start.try_get_untracked().flatten() {
            _ = start.focus();
        }
    };
    let path = use_location().pathname;
    Effect::watch(
        move || path.track(),
        move |_, _, _| request_animation_frame(catch_focus),
        false,
    );
    view! { <span class="page-start" tabindex="-1" node_ref=start></span> }
}

#[component]
fn Sections() -> impl IntoView {
    let session = Session::current();
    let uploads = Uploads::current();
    let upload = session.may(Permission::EditLibrary).then(|| {
        let percent = move || uploads.percent().map(|percent| format!("{percent}%"));
        view! {
            <Section href="/upload" icon=icon::UPLOAD>
                {t!("Upload")} <span class="count">{percent}</span>
            </Section>
        }
    });
    let admin = session.may(Permission::Administer).then(|| {
        view! {
            <p class="side-heading">{t!("Admin|section")}</p>
            <Section href="/admin/people" icon=icon::PEOPLE>{t!("People")}</Section>
            <Section href="/admin/sources" icon=icon::DATABASE>{t!("Sources")}</Section>
            <Section href="/admin/peers" icon=icon::LINK>{t!("Peers")}</Section>
            <Section href="/admin/storage" icon=icon::STORAGE>{t!("Storage")}</Section>
            <Section href="/admin/cluster" icon=icon::NODES>{t!("Cluster")}</Section>
            <Section href="/admin/audit" icon=icon::ROWS>{t!("Audit log")}</Section>
        }
    });
    view! {
        <nav aria-label=t!("Main")>
            <Section href="/" within=&["/families", "/compare"] icon=icon::GRID>{t!("Library")}</Section>
            <Section href="/parameters" icon=icon::SLIDERS>{t!("Parameters")}</Section>
            <Section href="/health" icon=icon::PULSE>{t!("Health")}</Section>
            <Section href="/query" icon=icon::PROMPT>{t!("Query")}</Section>
            {upload}
            <Section href="/stock" icon=icon::BOXES>{t!("Stock")}</Section>
            <Section href="/warehouses" within=&WAREHOUSE_PATHS icon=icon::WAREHOUSE>
                {t!("Warehouses")}
            </Section>
            <Section href="/network" icon=icon::NETWORK>{t!("Network")}</Section>
            <Section href="/alerts" icon=icon::BELL>{t!("Alerts")}</Section>
            {admin}
        </nav>
    }
}

#[component]
fn Section(
    href: &'static str,
    /// The starts of the paths that belong to the section, where that is not `href`.
    #[prop(optional)]
    within: Option<&'static [&'static str]>,
    icon: &'static str,
    children: Children,
) -> impl IntoView {
    let path = use_location().pathname;
    let current = move || {
        let path = path.read();
        let is_under = |start: &&str| path.starts_with(start);
        (*path == href || within.unwrap_or(&[href]).iter().any(is_under)).then_some("page")
    };
    view! { <a class="side-link" href=href aria-current=current><Icon path=icon />{children()}</a> }
}

#[component]
fn Person() -> impl IntoView {
    let name = Session::current().name();
    view! {
        <div class="side-person">
            <Section href="/account" icon=icon::PERSON>
                <span class="unseen">{t!("Account:")} " "</span>
                <span class="clip">{name}</span>
            </Section>
            <form method="post" action="/api/v1/session/end">
                <button class="quiet square" aria-label=t!("Sign out") title=t!("Sign out")>
                    <Icon path=icon::LEAVE />
                </button>
            </form>
        </div>
    }
}

/// `/` goes to the page's search field, unless it is being typed into a field.
fn focus_search(event: KeyboardEvent) {
    let typing = document()
        .active_element()
        .is_some_and(|focused| matches!(&*focused.tag_name(), "INPUT" | "TEXTAREA" | "SELECT"));
    // Autofill sends a plain event, which has no key.
    if typing || event.key() != "/" || event.ctrl_key() || event.meta_key() {
        return;
    }
    if let Ok(Some(field)) = document().query_selector("[aria-keyshortcuts~='/']") {
        event.prevent_default();
        _ = field.unchecked_into::<HtmlElement>().focus();
    }
}
