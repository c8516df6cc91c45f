//! Which site ships to which, what is on the way, and whether its state gets through.

mod diagram;
mod layout;
mod peers;
mod tables;

use leptos::prelude::*;
use model::{
    network::{self, SiteCard},
    people::Permission,
};
pub use peers::peer_table;

use crate::{
    api::watch,
    components::{Empty, Heading, Loaded, icon},
    session::Session,
    text::{count, size},
};

#[component]
pub fn Network() -> impl IntoView {
    let network = watch(|| (), |api, ()| api.network());
    let pair = Session::current().may(Permission::Administer).then(|| {
        view! { <a class="button end" href="/admin/peers">{t!("Pair a server")}</a> }
    });
    view! {
        <div class="network records stack">
            <Heading title=t!("Network")>{pair}</Heading>
            <Loaded data=network let:network>{overview(&network)}</Loaded>
        </div>
    }
}

fn overview(network: &network::Network) -> AnyView {
    if network.links.is_empty() && network.peers.is_empty() {
        return view! {
            <Empty icon=icon::NETWORK title=t!("No warehouse ships to another yet")>
                <p>
                    {t!("Choose where each ships to, under Shipping in its set-up. What one knows of \
                    goods then follows them to the next. For a warehouse on another server, an \
                    admin first pairs the two.")}
                </p>
            </Empty>
        }
        .into_any();
    }
    let section = |title: &'static str, has_rows: bool, table: AnyView| {
        has_rows.then(|| view! { <section><h2>{title}</h2>{table}</section> })
    };
    let (has_sites, has_links) = (!network.sites.is_empty(), !network.links.is_empty());
    view! {
        {figures(network)}
        {has_sites.then(|| diagram::diagram(network))}
        {section(t!("Warehouses"), has_sites, tables::sites(network))}
        {section(t!("Links"), has_links, tables::links(network))}
        {section(t!("Further away"), !network.further.is_empty(), tables::further(network))}
        {section(t!("Peers"), !network.peers.is_empty(), peer_table(network, None))}
    }
    .into_any()
}

fn figures(network: &network::Network) -> AnyView {
    let total = |part: fn(&SiteCard) -> u64| {
        let parts = network.sites.iter().map(|site| part(&site.card));
        parts.fold(0, u64::saturating_add)
    };
    let backlog: u64 = network.links.iter().map(|link| link.backlog).sum();
    let figures = [
        (t!("Tags at all sites"), count(total(|site| site.tags))),
        (t!("Tags in transit"), count(total(|site| site.in_transit))),
        (t!("Open alerts"), count(total(|site| site.open_alerts))),
        (t!("Backlog"), count(backlog)),
        (t!("Sent from here"), size(network.sent_bytes)),
        (t!("Raw reads here"), size(network.read_bytes)),
    ];
    let figure = |(label, value)| view! { <div><dt>{label}</dt><dd>{value}</dd></div> };
    view! { <dl class="figures">{figures.map(figure)}</dl> }.into_any()
}
