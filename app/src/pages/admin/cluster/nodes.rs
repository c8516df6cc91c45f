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
    let mut head = Vec::from(
        [
            t!("Node"),
            t!("State"),
            t!("Duties"),
            t!("Version"),
            t!("Started"),
        ]
        .map(text_heading),
    );
    head.extend(change.map(|_| text_heading(t!("Actions"))));
    let rows = cluster.nodes.iter().map(|node| row(node, change));
    let rows = rows.collect_view();
    view! { <Table label=t!("Nodes") head>{rows}</Table> }.into_any()
}

fn row(node: &Node, change: Option<Change>) -> AnyView {
    let (tone, text, note) = match node.state {
        NodeState::Starting => (
            Tone::Plain,
            t!("Starting"),
            Some(t!("It is indexing the library.")),
        ),
        NodeState::Active => (Tone::Good, t!("Active"), None),
        NodeState::Draining => (Tone::Warning, t!("Draining"), None),
        NodeState::Drained => (Tone::Warning, t!("Drained"), Some(t!("It can be stopped."))),
        NodeState::Down => (Tone::Bad, t!("Down"), None),
    };
    let note = node.error.clone().or(note.map(String::from));
    let last_seen = node.last_seen.map(|at| {
        view! { <p class="hint">{t!("Last heard on")} " " <Time at format=DAY_AND_CLOCK /></p> }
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
        NodeState::Starting | NodeState::Active => (NodeStep::Drain, t!("Drain")),
        NodeState::Draining | NodeState::Drained => (NodeStep::Resume, t!("Resume")),
        NodeState::Down => (NodeStep::Remove, t!("Remove")),
    };
    let (id, label) = (node.id.clone(), format!("{words} {}", node.address));
    let take = move |_| drop(change.dispatch((id.clone(), step)));
    view! {
        <td class="actions"><button class="small" aria-label=label on:click=take>{words}</button></td>
    }
    .into_any()
}
