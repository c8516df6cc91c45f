//! The sites and the links, a row each.

use leptos::prelude::*;
use model::network::{FarSite, HostedSite, Network, SiteLink};

use super::peers;
use crate::{
    address,
    components::{Badge, Table, Tone, number_heading, text_heading},
    text::{count, size},
};

pub fn sites(network: &Network) -> AnyView {
    let mut head = Vec::from([t!("Warehouse"), t!("Server")].map(text_heading));
    head.extend([t!("Tags"), t!("In transit from it"), t!("Open alerts")].map(number_heading));
    let row = |site: &HostedSite| {
        let card = &site.card;
        let server = peers::host(network, site).and_then(|peer| peer.url.clone());
        let href = server.clone().unwrap_or_default() + &address::site(&card.id);
        let absence = peers::absence(network, site);
        let absence = absence.map(|(tone, text)| view! { " " <Badge tone text /> });
        let number = |number| view! { <td class="number">{count(number)}</td> };
        view! {
            <tr>
                <th scope="row"><a href=href>{card.title().to_owned()}</a></th>
                <td>{server.unwrap_or_else(|| t!("This one").into())}{absence}</td>
                {[card.tags, card.in_transit, card.open_alerts].map(number)}
            </tr>
        }
    };
    let rows = network.sites.iter().map(row).collect_view();
    view! { <Table label=t!("Warehouses") head>{rows}</Table> }.into_any()
}

pub fn further(network: &Network) -> AnyView {
    let head = [t!("Warehouse"), t!("Server")].map(text_heading).into();
    let row = |site: &FarSite| {
        let href = format!("{}{}", site.url, address::site(&site.id));
        view! {
            <tr>
                <th scope="row"><a href=href>{site.title().to_owned()}</a></th>
                <td>{site.url.clone()}</td>
            </tr>
        }
    };
    let rows = network.further.iter().map(row).collect_view();
    view! {
        <p class="hint">
            {t!("Peers' own pairings lead to these. Tags' journeys and queries of the network cover them too.")}
        </p>
        <Table label=t!("Further away") head>{rows}</Table>
    }
    .into_any()
}

pub fn links(network: &Network) -> AnyView {
    let mut head = Vec::from([t!("From"), t!("To"), t!("State")].map(text_heading));
    head.extend([t!("Backlog"), t!("Sent from here")].map(number_heading));
    let site = |id: &str| network.sites.iter().find(|site| site.card.id == id);
    let title = |id: &str| site(id).map_or(id, |site| site.card.title()).to_owned();
    let row = |link: &SiteLink| {
        let ends = [&link.from, &link.to].map(|id| site(id));
        let ends = || ends.into_iter().flatten();
        let is_ours = ends().any(|site| site.peer.is_none());
        let absence = ends().find_map(|site| peers::absence(network, site));
        let (tone, text) = match (&link.error, absence) {
            (Some(_), _) => (Tone::Bad, t!("Held up").into()),
            _ if !is_ours => (Tone::Plain, t!("Between peers").into()),
            (_, Some(absence)) => absence,
            _ => (Tone::Good, t!("Working").into()),
        };
        let cause = link
            .error
            .clone()
            .map(|cause| view! { <p class="hint">{cause}</p> });
        view! {
            <tr>
                <th scope="row">{title(&link.from)}</th>
                <td>{title(&link.to)}</td>
                <td><Badge tone text />{cause}</td>
                <td class="number">{is_ours.then(|| count(link.backlog))}</td>
                <td class="number">{is_ours.then(|| size(link.sent_bytes))}</td>
            </tr>
        }
    };
    let rows = network.links.iter().map(row).collect_view();
    view! { <Table label=t!("Links") head>{rows}</Table> }.into_any()
}
