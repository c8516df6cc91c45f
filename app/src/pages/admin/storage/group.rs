//! One group, with its members.

use leptos::prelude::*;
use model::storage::{GroupState, GroupStatus};

use super::{
    Controls, Question, fact, member,
    progress::{gauge, progress},
};
use crate::{
    api::{Step, Target},
    components::{Badge, Table, Tone, number_heading, text_heading},
    text::{count, counted, size},
};

pub(super) fn panel(group: &GroupStatus, controls: Controls) -> AnyView {
    let (tone, text) = match group.state {
        GroupState::Healthy if group.lost > 0 => (Tone::Bad, "Damaged"),
        GroupState::Healthy => (Tone::Good, "Healthy"),
        GroupState::Degraded => (Tone::Bad, "Degraded"),
        GroupState::NoQuorum => (Tone::Bad, "No quorum"),
        GroupState::Full => (Tone::Warning, "Full"),
        GroupState::Draining => (Tone::Warning, "Draining"),
        GroupState::Drained => (Tone::Plain, "Drained"),
    };
    let head = vec![
        text_heading("Member"),
        text_heading("State"),
        text_heading("Mirrored"),
        number_heading("Objects"),
        number_heading("Missing"),
        view! { <th scope="col"><span class="unseen">"Actions"</span></th> }.into_any(),
    ];
    let rows = (group.members.iter()).map(|member| member::row(group, member, controls));
    let rows = rows.collect_view();
    let title = format!("Group {}", group.name);
    view! {
        <section class="panel" aria-label=title.clone()>
            <div class="heading">
                <h2>{title.clone()}</h2>
                <Badge tone text />
                <div class="actions end">{buttons(group, controls)}</div>
            </div>
            {facts(group)}
            <Table label="Members" head>{rows}</Table>
        </section>
    }
    .into_any()
}

fn facts(group: &GroupStatus) -> AnyView {
    let stored = size(group.bytes);
    let fill = match group.free_bytes {
        Some(free) => {
            let words = format!("{stored} used, {} free", size(free));
            gauge(group.bytes, group.bytes.saturating_add(free), words)
        }
        None => format!("{stored} used").into_any(),
    };
    let members = counted(group.members.len() as u64, "member");
    let capacity = group.settings.capacity_bytes;
    view! {
        <dl class="facts">
            {fact("Fill", fill)}
            {fact("Objects", count(group.objects))}
            {(group.lost > 0).then(|| fact("No good copy", count(group.lost)))}
            {(group.unreachable > 0).then(|| fact("Out of reach", count(group.unreachable)))}
            {fact("Write quorum", format!("{} of {members}", group.quorum))}
            {capacity.map(|bytes| fact("Capacity", size(bytes)))}
            {group.progress.map(|moved| fact("Moved to other groups", progress(moved)))}
        </dl>
    }
    .into_any()
}

fn buttons(group: &GroupStatus, controls: Controls) -> Vec<AnyView> {
    let asks = |label, question: fn(GroupStatus) -> Question| {
        controls.asks("small", label, question(group.clone()))
    };
    let mut buttons = vec![
        asks("Add member", Question::AddMember),
        asks("Settings", Question::SetUp),
    ];
    if matches!(group.state, GroupState::Draining | GroupState::Drained) {
        buttons.push(controls.takes("Keep group", Step::CancelDrain(target(group))));
        if group.objects <= group.lost + group.unreachable {
            buttons.push(asks("Remove group", Question::RemoveGroup));
        }
    } else {
        buttons.push(asks("Drain group", Question::DrainGroup));
    }
    buttons
}

pub(super) fn target(group: &GroupStatus) -> Target {
    Target {
        group: group.name.clone(),
        member: None,
    }
}
