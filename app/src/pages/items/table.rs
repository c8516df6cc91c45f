//! Tags, a row each.

use leptos::prelude::*;
use model::item::{Item, Presence};

use crate::{
    address,
    api::SiteNames,
    components::{Badge, Table, TagLink, Time, Tone, text_heading},
    text::titled,
};

#[component]
pub fn ItemTable(label: &'static str, items: Vec<Item>, names: SiteNames) -> impl IntoView {
    let head = [
        "EPC",
        t!("Kind"),
        t!("Product"),
        t!("Where"),
        t!("In"),
        t!("Last heard"),
    ]
    .map(text_heading)
    .into();
    let rows = items
        .into_iter()
        .map(|item| row(item, &names))
        .collect_view();
    view! { <div class="records"><Table label head>{rows}</Table></div> }
}

fn row(item: Item, names: &SiteNames) -> impl IntoView + use<> {
    let place = item
        .site
        .as_ref()
        .map(|site| zone_link(names, site, item.zone.as_deref()));
    let presence = presence_badge(item.presence);
    let container = match item.container.clone() {
        _ if is_container_unknown(&item) => {
            view! { <span class="muted">{t!("Not known")}</span> }.into_any()
        }
        epc => epc.map(|epc| view! { <TagLink epc /> }).into_any(),
    };
    view! {
        <tr>
            <th scope="row"><TagLink epc=item.epc /></th>
            <td class="fit">{titled(item.kind.as_str())}</td>
            <td>{item.product}</td>
            <td>{place} " " {presence}</td>
            <td>{container}</td>
            <td class="fit">{item.last_seen.map(|at| view! { <Time at /> })}</td>
        </tr>
    }
}

/// The likeliest answer is more likely wrong than right.
pub fn is_container_unknown(item: &Item) -> bool {
    item.kind.container().is_some() && item.container_confidence.is_some_and(|chance| chance < 0.5)
}

/// What to call a tag: its product, or else its kind.
pub fn title(item: &Item) -> String {
    item.product
        .clone()
        .unwrap_or_else(|| titled(item.kind.as_str()))
}

/// Nothing for a tag that is present.
pub fn presence_badge(presence: Option<Presence>) -> impl IntoView {
    let (tone, text) = match presence {
        Some(Presence::Present) => return None,
        Some(Presence::Unheard) => (Tone::Warning, t!("Unheard")),
        Some(Presence::Left) => (Tone::Plain, t!("Left")),
        None => (Tone::Plain, t!("Never read")),
    };
    Some(view! { <Badge tone text /> })
}

/// A site, or one of its zones, leading to the dashboard on its server.
pub fn zone_link(names: &SiteNames, site: &str, zone: Option<&str>) -> AnyView {
    let (name, server) = (names.of(site), names.server_of(site).unwrap_or_default());
    let Some(zone) = zone else {
        let href = format!("{server}{}", address::site(site));
        return view! { <a href=href>{name}</a> }.into_any();
    };
    let href = format!("{server}{}", address::zone(site, zone));
    view! { <a href=href>{format!("{zone}, ")}<span class="site">{name}</span></a> }.into_any()
}
