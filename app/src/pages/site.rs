//! Setting up a site: its zones, its readers, where it ships to, and the item list.

mod antennas;
mod draft;
mod item_list;
mod leaving;
mod new;
mod number;
mod plan;
mod reader_url;
mod shipping;
mod zones;

use std::collections::HashSet;

use leptos::prelude::*;
use model::{people::Permission, site::SavedSite};
pub use new::NewSite;
use serde::{Deserialize, Serialize};
pub use zones::kind_name;

use self::{
    antennas::Antennas, draft::Draft, item_list::ItemList, leaving::ask_before_leaving,
    reader_url::ReaderUrl, shipping::Shipping, zones::Zones,
};
use crate::{
    address::{self, use_query_or_default, use_segment, with_query},
    api::{Api, SiteNames, load, operation},
    components::{Choice, Empty, Heading, Loaded, Notice, Refusal, Tone, icon, use_hydrated},
    session::Session,
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "tab", rename_all = "lowercase")]
enum Tab {
    #[default]
    Zones,
    Readers,
    Shipping,
    Items,
}

#[component]
pub fn SiteSetup() -> impl IntoView {
    if let Some(refusal) = unless_supervisor() {
        return refusal;
    }
    let id = use_segment("id");
    let site = load(
        move || id.get(),
        |api, id| async move {
            let site = api.clone().site(id).await?;
            Ok((site, SiteNames::in_network(&api.network().await?)))
        },
    );
    view! {
        <Loaded data=site heading=t!("Set-up") let:loaded>
            <Editor loaded=loaded.0.clone() names=loaded.1.clone() />
        </Loaded>
    }
    .into_any()
}

/// The whole page, for a role that cannot use it.
fn unless_supervisor() -> Option<AnyView> {
    (!Session::current().may(Permission::Supervise)).then(|| {
        view! {
            <Heading title=t!("Set-up") />
            <Empty icon=icon::WAREHOUSE title=t!("Your role cannot set up warehouses")>
                <p>{t!("Ask an admin to make you a supervisor.")}</p>
            </Empty>
        }
        .into_any()
    })
}

#[component]
fn Editor(loaded: SavedSite, names: SiteNames) -> impl IntoView {
    let (site, version) = (loaded.site, StoredValue::new(loaded.version));
    let (id, tab) = (
        StoredValue::new(site.id.clone()),
        use_query_or_default::<Tab>(),
    );
    let draft = RwSignal::new(Draft::of(site));
    let saved = RwSignal::new(draft.get_untracked());
    let is_changed = Memo::new(move |_| *draft.read() != *saved.read());
    ask_before_leaving(is_changed);
    let save = operation(
        move |api: Api, (sent, over): (Draft, Option<String>)| async move {
            let answer = api.put_site(sent.site()?, over).await?;
            version.try_set_value(answer.version);
            saved.try_set(sent);
            Ok(())
        },
    );
    let save_over = move |version| {
        if !save.pending().get_untracked() {
            save.dispatch((draft.get_untracked(), version));
        }
    };
    let is_outdated =
        move || matches!(&*save.value().read(), Some(Err(problem)) if problem.status == 409);
    let title =
        Memo::new(move |_| t!("Set up {name}", name = SiteNames::title(&saved.read().base)));
    let state = move || match (is_changed.get(), save.value().get()) {
        (true, _) => t!("Unsaved changes"),
        (false, Some(Ok(()))) => t!("Saved"),
        (false, _) => "",
    };
    let dropped = move || {
        let (saved, draft) = (saved.read(), draft.read());
        let kept: HashSet<_> = draft.zones.values().map(|zone| zone.id.trim()).collect();
        let names = saved.zones.values().map(|zone| zone.id.trim());
        let dropped: Vec<_> = names.filter(|name| !kept.contains(name)).collect();
        (!dropped.is_empty()).then(|| {
            let words = t!("Saving takes {zones} off the map. Tags there keep the old name until they are heard \
                 again, and sensors and rules that use an old name must be changed.", zones = dropped.join(", "));
            view! { <Notice tone=Tone::Warning>{words}</Notice> }
        })
    };
    let heading = move || {
        view! {
            <Heading title=title.get()>
                <a class="button end" href=address::site(&id.read_value())>{t!("Dashboard")}</a>
            </Heading>
        }
    };
    let choice = move |own: Tab, label: &'static str| {
        let href = move || with_query(&address::site_setup(&id.read_value()), &own);
        view! { <Choice href chosen=move || tab.get() == own>{label}</Choice> }
    };
    let hydrated = use_hydrated();
    // Tabs are hidden rather than dropped, so that a new URL or a receipt is still there on return.
    let hidden = move |own| move || tab.get() != own;
    view! {
        {heading}
        <nav class="tabs" aria-label=t!("Set-up")>
            {choice(Tab::Zones, t!("Zones"))}
            {choice(Tab::Readers, t!("Readers"))}
            {choice(Tab::Shipping, t!("Shipping"))}
            {choice(Tab::Items, t!("Item list"))}
        </nav>
        <fieldset class="setup stack bare" disabled=move || !hydrated.get()>
            <div class="stack" hidden=hidden(Tab::Zones)>
                <Zones draft />
            </div>
            <div class="narrow stack" hidden=hidden(Tab::Readers)>
                <ReaderUrl site=id.get_value() />
                <Antennas draft is_shown=Signal::derive(move || tab.get() == Tab::Readers) />
            </div>
            <div class="narrow stack" hidden=hidden(Tab::Shipping)><Shipping draft names /></div>
            <div class="narrow stack" hidden=hidden(Tab::Items)><ItemList /></div>
            <div class="saving" hidden=move || tab.get() == Tab::Items && !is_changed.get()>
                {dropped}
                <Refusal operation=save />
                <div class="actions">
                    <button
                        class="primary"
                        aria-busy=move || save.pending().get().to_string()
                        on:click=move |_| save_over(Some(version.get_value()))
                    >
                        {t!("Save")}
                    </button>
                    <Show when=is_outdated>
                        <button on:click=move |_| _ = location().reload()>{t!("Load theirs")}</button>
                        <button on:click=move |_| save_over(None)>{t!("Replace theirs with mine")}</button>
                    </Show>
                    <span class="hint" role="status">{state}</span>
                </div>
            </div>
        </fieldset>
    }
}
