//! Every site at a glance.

use leptos::prelude::*;
use model::{
    item::ItemFilter,
    people::Permission,
    site::{SiteSummary, Sites},
};

use super::{dashboard::Floor, items::Found};
use crate::{
    address::{self, use_query_or_default, with_query},
    api::{SiteNames, watch},
    components::{Badge, Empty, Heading, Icon, Loaded, Search, Time, Tone, icon},
    session::Session,
    text::{count, counted},
};

#[component]
pub fn Warehouses() -> impl IntoView {
    let filter = use_query_or_default::<ItemFilter>();
    let is_searching = Memo::new(move |_| !filter.read().q.is_empty());
    let sites = watch(|| (), |api, ()| api.sites());
    let search = move |q| {
        let filter = ItemFilter {
            q,
            ..Default::default()
        };
        with_query("/warehouses", &filter)
    };
    let all = move || view! { <Loaded data=sites let:sites>{cards(&sites)}</Loaded> };
    view! {
        <Heading title=t!("Warehouses")>
            <Search
                name="q"
                label=t!("Find an EPC, URI or product")
                text=Signal::derive(move || filter.get().q)
                href=search
            />
            <a class="button" href="/items">{t!("All items")}</a>
            {new_site("button")}
        </Heading>
        <Show when=move || is_searching.get() fallback=all><Found path="/warehouses" /></Show>
    }
}

fn new_site(class: &'static str) -> impl IntoView {
    Session::current().may(Permission::Supervise).then(|| {
        view! { <a class=class href="/new-warehouse"><Icon path=icon::PLUS />{t!("New warehouse")}</a> }
    })
}

fn cards(sites: &Sites) -> AnyView {
    if sites.sites.is_empty() {
        let advice = if Session::current().may(Permission::Supervise) {
            t!("Make one, lay out its zones, and give each reader a URL to send its reads to.")
        } else {
            t!("Ask a supervisor or an admin to set one up.")
        };
        return view! {
            <Empty icon=icon::WAREHOUSE title=t!("There are no warehouses yet")>
                <p>{advice}</p>
                {new_site("button primary")}
            </Empty>
        }
        .into_any();
    }
    view! { <ul class="sites">{sites.sites.iter().map(card).collect_view()}</ul> }.into_any()
}

fn card(summary: &SiteSummary) -> impl IntoView + use<> {
    let site = &summary.site;
    let (tone, text) = match summary.open_alerts {
        0 => (Tone::Good, t!("No open alerts").into()),
        open => (Tone::Bad, counted(open, "open alert")),
    };
    let last_heard = match summary.last_heard {
        Some(at) => view! { <Time at /> }.into_any(),
        None => t!("Never").into_any(),
    };
    let floor = Floor::new(&site.zones);
    let outlines = floor.tiles.iter().map(|tile| {
        let area = tile.area;
        view! { <rect x=area.x y=area.y width=area.w height=area.h rx="8" /> }
    });
    view! {
        <li>
            <a href=address::site(&site.id)>
                <svg viewBox=floor.view_box() aria-hidden="true">{outlines.collect_view()}</svg>
                <div class="heading"><h2>{SiteNames::title(site)}</h2><Badge tone text /></div>
                <dl class="facts">
                    <div><dt>{t!("Tags")}</dt><dd>{count(summary.tags)}</dd></div>
                    <div><dt>{t!("Zones")}</dt><dd>{count(site.zones.len() as u64)}</dd></div>
                    <div><dt>{t!("Last heard")}</dt><dd>{last_heard}</dd></div>
                </dl>
            </a>
        </li>
    }
}
