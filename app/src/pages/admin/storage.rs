//! Whether every copy of the library is in place.

use leptos::prelude::*;
use model::storage::{GroupStatus, MemberState, MemberStatus, StorageStatus};

use crate::{
    api::load,
    components::{
        Badge, Bar, Heading, Loaded, Notice, Panel, Table, Tone, number_heading, text_heading,
    },
    text::{count, counted},
};

#[component]
pub fn Storage() -> impl IntoView {
    let status = load(|| (), |api, ()| api.storage());
    let group = |group: &GroupStatus| view! { <Group group=group.clone() /> };
    view! {
        <div class="narrow stack">
            <Heading title="Storage">
                <button class="end" on:click=move |_| status.refetch()>"Refresh"</button>
            </Heading>
            <Loaded data=status let:status>
                {verdict(&status)}
                {status.groups.iter().map(group).collect_view()}
            </Loaded>
        </div>
    }
}

fn verdict(status: &StorageStatus) -> impl IntoView + use<> {
    let members = || status.groups.iter().flat_map(|group| &group.members);
    let down = members()
        .filter(|member| member.state == MemberState::Down)
        .count() as u64;
    let missing: u64 = members().map(|member| member.missing).sum();
    let (tone, words) = match (down, missing) {
        (0, 0) => (
            Tone::Good,
            "Every member is up, and holds all of its group's objects.".into(),
        ),
        (0, _) => (
            Tone::Warning,
            format!(
                "Catching up, with {} still to make.",
                counted(missing, "copy")
            ),
        ),
        _ => (
            Tone::Bad,
            format!(
                "{} down. A member catches up by itself once it is back.",
                counted(down, "member")
            ),
        ),
    };
    view! { <Notice tone>{words}</Notice> }
}

#[component]
fn Group(group: GroupStatus) -> impl IntoView {
    let head = vec![
        text_heading("Member"),
        text_heading("State"),
        text_heading("Mirrored"),
        number_heading("Objects"),
        number_heading("Missing"),
    ];
    let title = format!("Group “{}”", group.name);
    let rows = group
        .members
        .into_iter()
        .map(|member| view! { <Member member /> })
        .collect_view();
    view! {
        <Panel title hint="The members of a group mirror each other.">
            <Table label="Members" head>{rows}</Table>
        </Panel>
    }
}

#[component]
fn Member(member: MemberStatus) -> impl IntoView {
    let MemberStatus {
        url,
        state,
        cause,
        objects,
        missing,
    } = member;
    let (tone, text) = match state {
        MemberState::Active => (Tone::Good, "Active"),
        MemberState::Syncing => (Tone::Warning, "Syncing"),
        MemberState::Down => (Tone::Bad, "Down"),
    };
    view! {
        <tr>
            <th scope="row">
                <code>{url}</code>
                {cause.map(|cause| view! { <p>{cause}</p> })}
            </th>
            <td><Badge tone text /></td>
            <td><Bar part=objects whole=objects + missing /></td>
            <td class="number">{count(objects)}</td>
            <td class="number">{count(missing)}</td>
        </tr>
    }
}
