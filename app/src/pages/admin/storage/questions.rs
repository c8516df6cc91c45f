//! What the page asks before each step, and how the answers become that step.

use std::str::FromStr;

use leptos::prelude::*;
use model::storage::{GroupSettings, GroupStatus, MemberUrl, NewGroup, ScrubSettings};

use super::{
    group::target,
    place::{Place, PlaceFields},
};
use crate::{
    api::{Loss, Step, Target},
    components::{Field, choices},
    text::{count, counted, size},
};

const GIGABYTE: f64 = 1e9;

#[derive(Clone)]
pub(super) enum Question {
    AddGroup,
    AddMember(GroupStatus),
    SetUp(GroupStatus),
    DrainGroup(GroupStatus),
    RemoveGroup(GroupStatus),
    SetUrl(Member),
    Replace(Member),
    DrainMember(Member),
    Remove(Member),
    Schedule(ScrubSettings),
}

#[derive(Clone)]
pub(super) struct Member {
    pub target: Target,
    pub place: Place,
    pub removable: bool,
}

impl Question {
    /// Its title, what it will do, and the words on its button.
    pub fn wording(&self) -> (String, String, &'static str) {
        let (title, effect, verb) = match self {
            Self::AddGroup => (
                t!("Add a group").into(),
                t!(
                    "A group adds room, and takes writes at once. Its members mirror each other, so \
                 put them on different disks."
                ),
                t!("Test and add"),
            ),
            Self::AddMember(group) => (
                t!("Add a member to group {name}", name = group.name),
                t!("It gets a copy of all that the group holds, while uploads carry on."),
                t!("Test and add"),
            ),
            Self::SetUp(group) => (
                t!("Settings of group {name}", name = group.name),
                t!(
                    "A write is answered once the quorum has it on disk. A higher quorum is safer, \
                 but refuses uploads sooner when members are down."
                ),
                t!("Save"),
            ),
            Self::DrainGroup(group) => {
                let (objects, bytes) = (counted(group.objects, "object"), size(group.bytes));
                let effect = t!(
                    "It stops taking writes, and its {objects} ({bytes}) go to the other groups. \
                     You can change your mind at any time.",
                    objects,
                    bytes
                );
                return (
                    t!("Drain group {name}?", name = group.name),
                    effect,
                    t!("Drain"),
                );
            }
            Self::RemoveGroup(group) => (
                t!("Remove group {name}?", name = group.name),
                t!("Tallyard stops using its members. Their files are left for you to delete."),
                t!("Remove"),
            ),
            Self::SetUrl(member) => (
                t!("Reconnect {name}", name = member.place.name()),
                t!("For a new key, address or mount point. It must lead to the same files."),
                t!("Test and save"),
            ),
            Self::Replace(member) => (
                t!("Replace {name}", name = member.place.name()),
                t!(
                    "An empty disk or bucket takes its place, and is filled from the other members. \
                 A new disk may be mounted at the same folder."
                ),
                t!("Test and replace"),
            ),
            Self::DrainMember(member) => (
                t!("Drain {name}?", name = member.place.name()),
                t!(
                    "Tallyard checks that the other members have a good copy of all that it holds. \
                 Then you can remove it. You can change your mind at any time."
                ),
                t!("Drain"),
            ),
            Self::Remove(member) => (
                t!("Remove {name}?", name = member.place.name()),
                t!("Its group will have one copy fewer. Its files are left for you to delete."),
                t!("Remove"),
            ),
            Self::Schedule(_) => (
                t!("Schedule scrubs").into(),
                t!(
                    "A lower rate leaves more of the disks' time to users. With 0 days, a scrub runs \
                 only when you start it."
                ),
                t!("Save"),
            ),
        };
        (title, effect.to_owned(), verb)
    }

    pub fn fields(&self) -> AnyView {
        match self {
            Self::AddGroup => new_group(),
            Self::AddMember(_) => view! { <PlaceFields /> }.into_any(),
            Self::SetUp(group) => group_settings(group),
            Self::DrainGroup(_) | Self::DrainMember(_) => ().into_any(),
            Self::RemoveGroup(group) => loss(group.objects > 0),
            Self::SetUrl(member) => view! { <PlaceFields from=member.place.clone() /> }.into_any(),
            Self::Replace(member) => {
                let place = view! { <PlaceFields from=member.place.clone() /> };
                (place, loss(!member.removable)).into_any()
            }
            Self::Remove(member) => loss(!member.removable),
            Self::Schedule(settings) => schedule(*settings),
        }
    }

    pub fn step(&self, mut form: Vec<(String, String)>) -> Step {
        let accept_loss = take::<String>(&mut form, "accept_loss").is_some();
        let loss = Loss { accept_loss };
        let members: Vec<_> = Place::all_in(&form).iter().map(Place::url).collect();
        let url = MemberUrl {
            url: members.first().cloned().unwrap_or_default(),
        };
        match self.clone() {
            Self::AddGroup => Step::AddGroup(NewGroup {
                name: take(&mut form, "name").unwrap_or_default(),
                members,
                quorum: None,
                capacity_bytes: None,
            }),
            Self::AddMember(group) => Step::AddMember(target(&group), url),
            Self::SetUp(group) => {
                let gigabytes = take::<f64>(&mut form, "capacity");
                let settings = GroupSettings {
                    quorum: take(&mut form, "quorum").filter(|&quorum| quorum > 0),
                    capacity_bytes: gigabytes.map(|size| (size * GIGABYTE).round() as u64),
                };
                Step::SetUp(target(&group), settings)
            }
            Self::DrainGroup(group) => Step::Drain(target(&group)),
            Self::RemoveGroup(group) => Step::Remove(target(&group), loss),
            Self::SetUrl(member) => Step::SetUrl(member.target, url),
            Self::Replace(member) => Step::Replace(member.target, url, loss),
            Self::DrainMember(member) => Step::Drain(member.target),
            Self::Remove(member) => Step::Remove(member.target, loss),
            Self::Schedule(_) => {
                // A browser lets a whole number be typed as 30.0 or 1e2.
                let mut whole = |name| take::<f64>(&mut form, name).unwrap_or_default() as u32;
                Step::ScheduleScrubs(ScrubSettings {
                    every_days: whole("days"),
                    megabytes_per_second: whole("rate"),
                })
            }
        }
    }
}

fn take<T: FromStr>(form: &mut Vec<(String, String)>, name: &str) -> Option<T> {
    let at = form.iter().position(|(own, _)| own == name)?;
    form.remove(at).1.trim().parse().ok()
}

fn new_group() -> AnyView {
    let members = RwSignal::new(2);
    let member = |number: u32| {
        view! { <fieldset class="bare"><legend>{t!("Member")} " " {number}</legend><PlaceFields /></fieldset> }
    };
    let (more, fewer) = (
        move |_| *members.write() += 1,
        move |_| *members.write() -= 1,
    );
    view! {
        <Field label=t!("Name")><input name="name" required autocomplete="off" /></Field>
        <For each=move || 1..=members.get() key=|number| *number children=member />
        <div class="actions">
            <button type="button" class="small" on:click=more>{t!("One more member")}</button>
            <button type="button" class="small" disabled=move || members.get() == 1 on:click=fewer>
                {t!("One fewer")}
            </button>
        </div>
    }
    .into_any()
}

fn group_settings(group: &GroupStatus) -> AnyView {
    let (set, members) = (group.settings, group.members.len() as u32);
    let chosen = set.quorum.unwrap_or(0);
    let label = |quorum| match quorum {
        0 => (0, t!("Default: half, rounded up").to_owned()),
        _ => (
            quorum,
            t!("{quorum} of {members}", quorum = count(quorum), members),
        ),
    };
    let options = choices((0..=members.max(chosen)).map(label), move || chosen);
    let capacity = (set.capacity_bytes).map(|bytes| (bytes as f64 / GIGABYTE).to_string());
    view! {
        <div class="halves">
            <Field label=t!("Write quorum")><select name="quorum">{options}</select></Field>
            <Field label=t!("Capacity, in GB")>
                <input type="number" name="capacity" min="0" step="any" value=capacity placeholder=t!("No limit") />
            </Field>
        </div>
    }
    .into_any()
}

fn schedule(settings: ScrubSettings) -> AnyView {
    view! {
        <div class="halves">
            <Field label=t!("Days between scrubs")>
                <input type="number" name="days" required min="0" value=settings.every_days />
            </Field>
            <Field label=t!("Rate, in MB/s")>
                <input type="number" name="rate" required min="1" value=settings.megabytes_per_second />
            </Field>
        </div>
    }
    .into_any()
}

fn loss(is_at_stake: bool) -> AnyView {
    let consent = view! {
        <label class="check loss bad">
            <input type="checkbox" name="accept_loss" />
            {t!("Give up, for good, the objects of which this has the only copy")}
        </label>
    };
    is_at_stake.then_some(consent).into_any()
}
