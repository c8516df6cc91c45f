//! The nodes, a row each.

use leptos::prelude::*;
use model::cluster::{Node, NodeState, Nodes};

use crate::{
    api::{NodeStep, Operation},
    components::{Badge, DAY_AND_CLOCK, Table, Time, Tone, text_heading},
    text::capitalized,
};

type Change = Operation<(String, NodeStep), ()>;

pub fn table(cluster: &Nodes, change: Change) -> AnyView {
    let change = (cluster.nodes.len() > 1).then_some(change);
    let mut head = Vec::from(["Node", "State", "Duties", "Version", "Started"].map(text_heading));
    head.extend(change.map(|_| text_heading("Actions")));
    let rows = cluster.nodes.iter().map(|node| row(node, change));
    let rows = rows.collect_view();
    view! { <Table label="Nodes" head>{rows}</Table> }.into_any()
}

fn row(node: &Node, change: Option<Change>) -> AnyView {
    let (tone, text, note) = match node.state {
        NodeState::Starting => (Tone::Plain, "Starting", Some("It is indexing the library.")),
        NodeState::Active => (Tone::Good, "Active", None),
        NodeState::Draining => (Tone::Warning, "Draining", None),
        NodeState::Drained => (Tone::Warning, "Drained", Some("It can be stopped.")),
        NodeState::Down => (Tone::Bad, "Down", None),
    };
    let note = node.error.clone().or(note.map(String::from));
    let last_seen = node.last_seen.map(|at| {
        view! { <p class="hint">"Last heard on " <Time at format=DAY_AND_CLOCK /></p> }
    });
    view! {
        <tr>
            <th scope="row" class="fit">{node.address.clone()}</th>
            <td>
                <Badge tone text />
                {note.map(|note| view! { <p class="hint">{note}</p> })}
                {last_seen}
            </td>
            <td>{capitalized(&node.duties.join(", "))}</td>
            <td class="fit">{node.version.clone()}</td>
            <td class="fit"><Time at=node.started_at format=DAY_AND_CLOCK /></td>
            {change.map(|change| action(node, change))}
        </tr>
    }
    .into_any()
}

fn action(node: &Node, change: Change) -> AnyView {
    let (step, words) = match node.state {
        NodeState::Starting | NodeState::Active => (NodeStep::Drain, "Drain"),
        NodeState::Draining | NodeState::Drained => (NodeStep::Resume, "Resume"),
        NodeState::Down => (NodeStep::Remove, "Remove"),
    };
    let (id, label) = (node.id.clone(), format!("{words} {}", node.address));
    let take = move |_| drop(change.dispatch((id.clone(), step)));
    view! {
        <td class="actions"><button class="small" aria-label=label on:click=take>{words}</button></td>
    }
    .into_any()
}
