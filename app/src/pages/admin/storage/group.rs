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
        GroupState::Healthy if group.lost > 0 => (Tone::Bad, t!("Damaged")),
        GroupState::Healthy => (Tone::Good, t!("Healthy")),
        GroupState::Degraded => (Tone::Bad, t!("Degraded")),
        GroupState::NoQuorum => (Tone::Bad, t!("No quorum")),
        GroupState::Full => (Tone::Warning, t!("Full")),
        GroupState::Draining => (Tone::Warning, t!("Draining")),
        GroupState::Drained => (Tone::Plain, t!("Drained")),
    };
    let head = vec![
        text_heading(t!("Member")),
        text_heading(t!("State")),
        text_heading(t!("Mirrored")),
        number_heading(t!("Objects")),
        number_heading(t!("Missing")),
        view! { <th scope="col"><span class="unseen">{t!("Actions")}</span></th> }.into_any(),
    ];
    let rows = (group.members.iter()).map(|member| member::row(group, member, controls));
    let rows = rows.collect_view();
    let title = t!("Group {name}", name = group.name);
    view! {
        <section class="panel" aria-label=title.clone()>
            <div class="heading">
                <h2>{title.clone()}</h2>
                <Badge tone text />
                <div class="actions end">{buttons(group, controls)}</div>
            </div>
            {facts(group)}
            <Table label=t!("Members") head>{rows}</Table>
        </section>
    }
    .into_any()
}

fn facts(group: &GroupStatus) -> AnyView {
    let stored = size(group.bytes);
    let fill = match group.free_bytes {
        Some(free) => {
            let words = t!("{stored} used, {free} free", stored, free = size(free));
            gauge(group.bytes, group.bytes.saturating_add(free), words)
        }
        None => t!("{stored} used", stored).into_any(),
    };
    let members = counted(group.members.len() as u64, "member");
    let capacity = group.settings.capacity_bytes;
    view! {
        <dl class="facts">
            {fact(t!("Fill"), fill)}
            {fact(t!("Objects"), count(group.objects))}
            {(group.lost > 0).then(|| fact(t!("No good copy"), count(group.lost)))}
            {(group.unreachable > 0).then(|| fact(t!("Out of reach"), count(group.unreachable)))}
            {fact(t!("Write quorum"), t!("{quorum} of {members}", quorum = group.quorum, members))}
            {capacity.map(|bytes| fact(t!("Capacity"), size(bytes)))}
            {group.progress.map(|moved| fact(t!("Moved to other groups"), progress(moved)))}
        </dl>
    }
    .into_any()
}

fn buttons(group: &GroupStatus, controls: Controls) -> Vec<AnyView> {
    let asks = |label, question: fn(GroupStatus) -> Question| {
        controls.asks("small", label, question(group.clone()))
    };
    let mut buttons = vec![
        asks(t!("Add member"), Question::AddMember),
        asks(t!("Settings"), Question::SetUp),
    ];
    if matches!(group.state, GroupState::Draining | GroupState::Drained) {
        buttons.push(controls.takes(t!("Keep group"), Step::CancelDrain(target(group))));
        if group.objects <= group.lost + group.unreachable {
            buttons.push(asks(t!("Remove group"), Question::RemoveGroup));
        }
    } else {
        buttons.push(asks(t!("Drain group"), Question::DrainGroup));
    }
    buttons
}

pub(super) fn target(group: &GroupStatus) -> Target {
    Target {
        group: group.name.clone(),
        member: None,
    }
}
