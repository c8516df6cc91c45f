//! Each peer's health.

use leptos::prelude::*;
use model::network::{HostedSite, Network, Peer, PeerState};

use crate::{
    api::Operation,
    components::{
        Badge, Confirmed, DAY_AND_CLOCK, Table, Time, Tone, number_heading, text_heading,
    },
    text::count,
};

pub fn peer_table(network: &Network, remove: Option<Operation<String, ()>>) -> AnyView {
    let mut head = Vec::from([t!("Server"), t!("State"), t!("Last heard")].map(text_heading));
    head.push(number_heading(t!("Backlog")));
    head.extend(remove.map(|_| text_heading(t!("Actions"))));
    let rows = network
        .peers
        .iter()
        .map(|peer| row(peer, remove))
        .collect_view();
    view! { <Table label=t!("Peers") head>{rows}</Table> }.into_any()
}

fn row(peer: &Peer, remove: Option<Operation<String, ()>>) -> AnyView {
    let (tone, text) = match peer.state {
        PeerState::Invited => (Tone::Plain, t!("Invited")),
        PeerState::Up => (Tone::Good, t!("Up")),
        PeerState::Silent => (Tone::Warning, t!("Silent")),
        PeerState::Down => (Tone::Bad, t!("Down")),
    };
    let mut notes = Vec::from_iter(peer.error.clone());
    if peer.state == PeerState::Silent {
        notes.push(t!("It answers, but its calls do not arrive. Its own page says why.").into());
    }
    if !peer.clashes.is_empty() {
        let ids = peer.clashes.join(", ");
        notes.push(t!("Ignored, as another site has the same id: {ids}.", ids));
    }
    let notes = notes
        .into_iter()
        .map(|note| view! { <p class="hint">{note}</p> });
    let name = match peer.url.clone() {
        Some(url) => url.into_any(),
        None => view! { {t!("The code of")} " " <Time at=peer.added_at /> }.into_any(),
    };
    view! {
        <tr>
            <th scope="row">{name}</th>
            <td><Badge tone text />{notes.collect_view()}</td>
            <td class="fit">{peer.last_heard.map(|at| view! { <Time at format=DAY_AND_CLOCK /> })}</td>
            <td class="number">{count(peer.backlog)}</td>
            {remove.map(|remove| remover(peer, remove))}
        </tr>
    }
    .into_any()
}

fn remover(peer: &Peer, remove: Operation<String, ()>) -> AnyView {
    let question = match &peer.url {
        Some(url) => t!(
            "Remove {url}? What is known of goods will stop following them.",
            url
        ),
        None => t!("Remove this invitation? Its code will stop working.").to_owned(),
    };
    let id = peer.id.clone();
    let on_yes = move || drop(remove.dispatch(id.clone()));
    view! { <td class="actions"><Confirmed label=t!("Remove") question on_yes /></td> }.into_any()
}

pub fn host<'a>(network: &'a Network, site: &HostedSite) -> Option<&'a Peer> {
    let id = site.peer.as_ref()?;
    network.peers.iter().find(|peer| peer.id == *id)
}

/// Set if a site's figures may be out of date.
pub fn absence(network: &Network, site: &HostedSite) -> Option<(Tone, String)> {
    let is_away = host(network, site)?.state != PeerState::Up;
    is_away.then(|| (Tone::Warning, t!("Out of touch").to_owned()))
}
