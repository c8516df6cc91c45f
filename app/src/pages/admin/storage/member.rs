//! One member's row.

use leptos::prelude::*;
use model::storage::{GroupState, GroupStatus, MemberFault, MemberState, MemberStatus};

use super::{
    Controls, Question,
    place::Place,
    progress::{gauge, progress},
    questions::Member,
};
use crate::{
    api::{Step, Target},
    components::{Badge, Tone},
    text::{capitalized, count, size},
};

pub(super) fn row(group: &GroupStatus, member: &MemberStatus, controls: Controls) -> AnyView {
    let is_emptied = group.state == GroupState::Drained;
    let (tone, text) = match member.state {
        MemberState::Active => (Tone::Good, t!("Active")),
        MemberState::Syncing => (Tone::Warning, t!("Syncing")),
        MemberState::Down => (Tone::Bad, t!("Down")),
        MemberState::Draining if member.removable || is_emptied => (Tone::Plain, t!("Drained")),
        MemberState::Draining => (Tone::Warning, t!("Draining")),
    };
    let place = Place::of(&member.url);
    let disk = (member.free_bytes.zip(member.total_bytes))
        .filter(|_| member.is_readable())
        .map(|(free, total)| {
            t!(
                "{free} free of {total}",
                free = size(free),
                total = size(total)
            )
        });
    let about = [Some(t!("Member {id}", id = member.id)), place.host(), disk];
    let about = about.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let buttons = view! { <div class="actions">{buttons(group, member, &place, controls)}</div> };
    // The buttons of a member that is down go with the advice that names them.
    let (buttons, trouble) = match &member.error {
        Some(cause) => (None, Some(trouble(cause, member.fault, buttons.into_any()))),
        None => (Some(buttons), None),
    };
    view! {
        <tr class:down=member.state == MemberState::Down>
            <th scope="row"><code>{place.name()}</code> <p class="muted">{about}</p></th>
            <td><Badge tone text /></td>
            <td>{mirrored(member)}</td>
            <td class="number">{count(member.objects)}</td>
            <td class="number">{count(member.missing)}</td>
            <td>{buttons}</td>
        </tr>
        {trouble}
    }
    .into_any()
}

fn trouble(cause: &str, fault: Option<MemberFault>, buttons: AnyView) -> AnyView {
    let cause = format!("{}. ", capitalized(cause.trim_end_matches('.')));
    view! {
        <tr class="trouble">
            <td colspan="6">
                <div class="bad"><p><strong>{cause}</strong>{fault.map(advice)}</p>{buttons}</div>
            </td>
        </tr>
    }
    .into_any()
}

fn mirrored(member: &MemberStatus) -> AnyView {
    let (held, all) = (member.bytes, member.bytes + member.missing_bytes);
    match member.progress {
        Some(under_way) => progress(under_way),
        None if all == 0 => gauge(0, 0, t!("Nothing yet").into()),
        None if member.missing == 0 => gauge(held, all, t!("All {all}", all = size(all))),
        None => gauge(
            held,
            all,
            t!("{held} of {all}", held = size(held), all = size(all)),
        ),
    }
}

fn advice(fault: MemberFault) -> &'static str {
    match fault {
        MemberFault::Unmounted => {
            t!("Mount it again, and it catches up. If it is dead, replace it.")
        }
        MemberFault::WrongIdentity => t!("Put the right disk back, or replace it."),
        MemberFault::Full => t!("Free some space, or add a larger member and drain this one."),
        MemberFault::ReadOnly => t!("Make it writable, or add another member and drain this one."),
        MemberFault::Denied => t!("Give it a key or permissions that can read, write and delete."),
        MemberFault::Hung | MemberFault::Failing => {
            t!("It catches up once it is back. If it is dead, replace it.")
        }
    }
}

fn buttons(
    group: &GroupStatus,
    member: &MemberStatus,
    place: &Place,
    controls: Controls,
) -> Vec<AnyView> {
    let target = Target {
        group: group.name.clone(),
        member: Some(member.id),
    };
    let asks = |label, question: fn(Member) -> Question| {
        let member = Member {
            target: target.clone(),
            place: place.clone(),
            removable: member.removable,
        };
        controls.asks("small", label, question(member))
    };
    let is_down = !member.is_readable();
    let is_staying = !member.draining && member.state != MemberState::Draining;
    let has_others = group.members.len() > 1;
    let change = if place.is_disk() {
        t!("Change path")
    } else {
        t!("Change key")
    };
    let buttons = [
        (is_down || !place.is_disk()).then(|| asks(change, Question::SetUrl)),
        is_down.then(|| asks(t!("Replace"), Question::Replace)),
        (has_others && !is_down && is_staying).then(|| asks(t!("Drain"), Question::DrainMember)),
        (member.draining).then(|| controls.takes(t!("Keep"), Step::CancelDrain(target.clone()))),
        (has_others && (is_down || member.removable)).then(|| asks(t!("Remove"), Question::Remove)),
    ];
    buttons.into_iter().flatten().collect()
}
