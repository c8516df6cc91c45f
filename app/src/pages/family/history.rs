//! A family's revisions, and what the one being shown changed.

use leptos::prelude::*;
use model::{
    family::FamilyId,
    revision::{Change, Changes, Revision},
};
use serde::{Deserialize, Serialize};

use super::state::State;
use crate::{
    api::{Answer, Api, load},
    components::{Badge, Choice, Loaded, Table, Time, Tone, text_heading},
    text::counted,
};

#[derive(Serialize, Deserialize)]
struct Timeline {
    /// Newest first.
    revisions: Vec<Revision>,
    shown: u32,
    /// Absent for the first revision.
    changes: Option<Changes>,
}

#[component]
pub fn History(state: State) -> impl IntoView {
    let timeline = load(move || state.wanted(), fetch);
    view! {
        <Loaded data=timeline let:timeline>
            <div class="history">
                <nav aria-label=t!("Revisions")>{entries(state, &timeline)}</nav>
                <ChangeList revision=timeline.shown changes=timeline.changes.clone() />
            </div>
        </Loaded>
    }
}

async fn fetch(api: Api, wanted: Answer<(FamilyId, Option<u32>)>) -> Answer<Timeline> {
    let (id, revision) = wanted?;
    let revisions = api.clone().revisions(id).await?.revisions;
    let shown = revision
        .or(revisions.first().map(|latest| latest.revision))
        .unwrap_or(1);
    let changes = if shown > 1 {
        Some(api.changes(id, shown).await?)
    } else {
        None
    };
    Ok(Timeline {
        revisions,
        shown,
        changes,
    })
}

fn entries(state: State, timeline: &Timeline) -> impl IntoView + use<> {
    let entry = |(rank, entry): (usize, &Revision)| {
        let Revision {
            revision,
            author,
            time,
        } = entry.clone();
        let (latest, chosen) = (rank == 0, revision == timeline.shown);
        let href = move || state.href(|shown| shown.revision = (!latest).then_some(revision));
        view! {
            <Choice href chosen=move || chosen>
                <strong>
                    {t!("Revision {revision} ", revision)}
                    {latest.then(|| view! { <Badge text=t!("Latest") /> })}
                </strong>
                <span class="muted">{author} " · " <Time at=time /></span>
            </Choice>
        }
    };
    timeline
        .revisions
        .iter()
        .enumerate()
        .map(entry)
        .collect_view()
}

#[component]
fn ChangeList(revision: u32, changes: Option<Changes>) -> impl IntoView {
    let Some(Changes { changes, omitted }) = changes else {
        let words = t!("This is the first revision. Upload a changed file to make another.");
        return view! { <p class="muted">{words}</p> }.into_any();
    };
    let title = t!(
        "What changed from revision {number} to {revision}",
        number = revision - 1,
        revision
    );
    let list = if changes.is_empty() {
        view! { <p class="muted">{t!("Nothing that the file lists. Its geometry may differ.")}</p> }
            .into_any()
    } else {
        let head = [
            t!("Change"),
            t!("Type"),
            t!("What"),
            t!("Before"),
            t!("After"),
        ]
        .map(text_heading)
        .into();
        let rows = changes.into_iter().map(row).collect_view();
        view! { <Table label=t!("Changes") head>{rows}</Table> }.into_any()
    };
    let omitted = (omitted > 0).then(|| {
        let words = t!(
            "And {changes}. Download both revisions as JSON to see all.",
            changes = counted(omitted, "more change")
        );
        view! { <p class="hint">{words}</p> }
    });
    view! { <section class="stack"><h2>{title}</h2>{list}{omitted}</section> }.into_any()
}

fn row(change: Change) -> impl IntoView {
    let (tone, text) = match &change {
        Change::TypeAdded { .. } => (Tone::Good, t!("Type added")),
        Change::TypeRemoved { .. } => (Tone::Bad, t!("Type removed")),
        Change::Property { before, after, .. } | Change::Value { before, after, .. } => {
            match (before, after) {
                (None, _) => (Tone::Good, t!("Added")),
                (_, None) => (Tone::Bad, t!("Removed")),
                _ => (Tone::Plain, t!("Changed")),
            }
        }
    };
    let [type_name, what, before, after] = match change {
        Change::Property {
            name,
            before,
            after,
        } => [None, Some(name), before, after],
        Change::TypeAdded { type_name } | Change::TypeRemoved { type_name } => {
            [Some(type_name), None, None, None]
        }
        Change::Value {
            type_name,
            parameter,
            before,
            after,
        } => [Some(type_name), Some(parameter), before, after],
    };
    view! {
        <tr>
            <td><Badge tone text /></td>
            <td>{type_name}</td>
            <td>{what}</td>
            <td class="muted">{before}</td>
            <td>{after}</td>
        </tr>
    }
}
