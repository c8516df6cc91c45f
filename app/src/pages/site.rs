//! Setting up a site: its zones, its readers and the item list.

mod antennas;
mod draft;
mod item_list;
mod leaving;
mod new;
mod number;
mod plan;
mod reader_url;
mod zones;

use std::collections::HashSet;

use leptos::prelude::*;
use model::{people::Permission, site::Site};
pub use new::NewSite;
use serde::{Deserialize, Serialize};
pub use zones::kind_name;

use self::{
    antennas::Antennas, draft::Draft, item_list::ItemList, leaving::ask_before_leaving,
    reader_url::ReaderUrl, zones::Zones,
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
    Items,
}

#[component]
pub fn SiteSetup() -> impl IntoView {
    if let Some(refusal) = unless_supervisor() {
        return refusal;
    }
    let id = use_segment("id");
    let site = load(move || id.get(), |api, id| api.site(id));
    view! {
        <Loaded data=site heading="Set-up" let:site><Editor site=Site::clone(&site) /></Loaded>
    }
    .into_any()
}

/// The whole page, for a role that cannot use it.
fn unless_supervisor() -> Option<AnyView> {
    (!Session::current().may(Permission::Supervise)).then(|| {
        view! {
            <Heading title="Set-up" />
            <Empty icon=icon::WAREHOUSE title="Your role cannot set up warehouses">
                <p>"Ask an admin to make you a supervisor."</p>
            </Empty>
        }
        .into_any()
    })
}

#[component]
fn Editor(site: Site) -> impl IntoView {
    let (id, tab) = (
        StoredValue::new(site.id.clone()),
        use_query_or_default::<Tab>(),
    );
    let draft = RwSignal::new(Draft::of(site));
    let saved = RwSignal::new(draft.get_untracked());
    let is_changed = Memo::new(move |_| *draft.read() != *saved.read());
    ask_before_leaving(is_changed);
    let save = operation(move |api: Api, sent: Draft| async move {
        api.put_site(sent.site()?).await?;
        saved.try_set(sent);
        Ok(())
    });
    let title = Memo::new(move |_| format!("Set up {}", SiteNames::title(&saved.read().base)));
    let state = move || match (is_changed.get(), save.value().get()) {
        (true, _) => "Unsaved changes",
        (false, Some(Ok(()))) => "Saved",
        (false, _) => "",
    };
    let dropped = move || {
        let (saved, draft) = (saved.read(), draft.read());
        let kept: HashSet<_> = draft.zones.values().map(|zone| zone.id.trim()).collect();
        let names = saved.zones.values().map(|zone| zone.id.trim());
        let dropped: Vec<_> = names.filter(|name| !kept.contains(name)).collect();
        (!dropped.is_empty()).then(|| {
            let words = format!(
                "Saving takes {} off the map. Tags there keep that name until they are heard \
                 again, and sensors and rules that use it must be changed.",
                dropped.join(", ")
            );
            view! { <Notice tone=Tone::Warning>{words}</Notice> }
        })
    };
    let heading = move || {
        view! {
            <Heading title=title.get()>
                <a class="button end" href=address::site(&id.read_value())>"Dashboard"</a>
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
        <nav class="tabs" aria-label="Set-up">
            {choice(Tab::Zones, "Zones")}
            {choice(Tab::Readers, "Readers")}
            {choice(Tab::Items, "Item list")}
        </nav>
        <fieldset class="setup stack bare" disabled=move || !hydrated.get()>
            <div class="stack" hidden=hidden(Tab::Zones)>
                <Zones draft />
            </div>
            <div class="narrow stack" hidden=hidden(Tab::Readers)>
                <ReaderUrl site=id.get_value() />
                <Antennas draft is_shown=Signal::derive(move || tab.get() == Tab::Readers) />
            </div>
            <div class="narrow stack" hidden=hidden(Tab::Items)><ItemList /></div>
            <div class="saving" hidden=move || tab.get() == Tab::Items && !is_changed.get()>
                {dropped}
                <Refusal operation=save />
                <div class="actions">
                    <button
                        class="primary"
                        aria-busy=move || save.pending().get().to_string()
                        on:click=move |_| drop(save.dispatch(draft.get_untracked()))
                    >
                        "Save"
                    </button>
                    <span class="hint" role="status">{state}</span>
                </div>
            </div>
        </fieldset>
    }
}
