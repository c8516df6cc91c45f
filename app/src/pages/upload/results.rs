//! What became of each file, with those that need attention first.

use std::collections::HashMap;

use leptos::prelude::*;
use model::upload::{UploadResult, UploadStatus};
use serde::{Deserialize, Serialize};

use super::{outcome::Outcome, queue::Uploads};
use crate::{
    address::{self, use_query_or_default, with_query},
    components::{
        Badge, Choice, Icon, Pager, Paging, Table, Tone, icon, number_heading, text_heading,
    },
    text::{count, counted},
};

const ROWS_PER_PAGE: u32 = 100;

const STATUSES: [UploadStatus; 5] = [
    UploadStatus::Created,
    UploadStatus::Revised,
    UploadStatus::Unchanged,
    UploadStatus::Skipped,
    UploadStatus::Rejected,
];

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Shown {
    status: Option<UploadStatus>,
    page: Option<u32>,
}

#[component]
pub fn Results() -> impl IntoView {
    let uploads = Uploads::current();
    let asked = use_query_or_default::<Shown>();
    // The address may name a status that only an earlier upload had.
    let status = Memo::new(move |_| {
        asked
            .get()
            .status
            .filter(|status| tally(uploads, Some(*status)) > 0)
    });
    let any = Memo::new(move |_| !uploads.outcomes.read().is_empty());

    let table = move || {
        let (outcomes, status) = (uploads.outcomes.read(), status.get());
        let mut listed: Vec<_> = outcomes
            .iter()
            .enumerate()
            .filter(|(_, outcome)| has(outcome, status))
            .collect();
        listed.sort_by_key(|(_, outcome)| urgency(&outcome.result));
        let paging = Paging::new(asked.get().page, ROWS_PER_PAGE, listed.len() as u64);
        let rows = paging
            .of(listed)
            .map(|(index, outcome)| view! { <Row index outcome=outcome.clone() /> });
        let rows = rows.collect_view();
        let head = vec![
            text_heading(t!("Result")),
            text_heading(t!("File")),
            number_heading(t!("Types")),
        ];
        view! {
            <div class="results"><Table label=t!("Results") head>{rows}</Table></div>
            <Pager paging href=move |page| with_query("/upload", &Shown { status, page }) />
        }
    };
    view! { <Show when=move || any.get()><Summary /><Statuses status />{table}</Show> }
}

fn has(outcome: &Outcome, status: Option<UploadStatus>) -> bool {
    status.is_none_or(|status| outcome.result.status == status)
}

fn tally(uploads: Uploads, status: Option<UploadStatus>) -> u64 {
    uploads
        .outcomes
        .read()
        .iter()
        .filter(|outcome| has(outcome, status))
        .count() as u64
}

fn urgency(result: &UploadResult) -> u8 {
    match result.status {
        UploadStatus::Rejected => 0,
        _ if !result.warnings.is_empty() => 1,
        UploadStatus::Created | UploadStatus::Revised => 2,
        UploadStatus::Unchanged => 3,
        UploadStatus::Skipped => 4,
    }
}

fn look(status: UploadStatus) -> (Tone, &'static str) {
    match status {
        UploadStatus::Created => (Tone::Good, t!("Created")),
        UploadStatus::Revised => (Tone::Good, t!("Revised")),
        UploadStatus::Unchanged => (Tone::Plain, t!("Unchanged")),
        UploadStatus::Skipped => (Tone::Plain, t!("Skipped")),
        UploadStatus::Rejected => (Tone::Bad, t!("Rejected")),
    }
}

#[component]
fn Summary() -> impl IntoView {
    let uploads = Uploads::current();
    let words = move || {
        let outcomes = uploads.outcomes.read();
        let results = outcomes.iter().map(|outcome| &outcome.result);
        let kept: HashMap<_, _> = results
            .filter_map(|it| Some((it.id?, it.type_count)))
            .collect();
        let types: u64 = kept.values().flatten().copied().map(u64::from).sum();
        let whole = uploads.progress.read().is_none() && uploads.unsent.read().batches.is_empty();
        let stage = if whole { t!("Uploaded") } else { t!("So far") };
        t!(
            "{stage}: {families} with {types}",
            stage,
            families = counted(kept.len() as u64, "family"),
            types = counted(types, "type")
        )
    };
    view! {
        <div class="toolbar">
            <p class="total" role="status">{words}</p>
            <a class="button end" href="/?sort=newest">{t!("See them in the library")}</a>
        </div>
    }
}

#[component]
fn Statuses(status: Memo<Option<UploadStatus>>) -> impl IntoView {
    let uploads = Uploads::current();
    let choice = move |choice: Option<UploadStatus>| {
        let label = choice.map_or(t!("All"), |status| look(status).1);
        let href = move || {
            with_query(
                "/upload",
                &Shown {
                    status: choice,
                    page: None,
                },
            )
        };
        let number = tally(uploads, choice);
        (number > 0).then(|| {
            view! {
                <Choice href chosen=move || status.get() == choice>
                    {label} <span class="count">{count(number)}</span>
                </Choice>
            }
        })
    };
    let choices = move || (choice(None), STATUSES.map(Some).map(choice));
    view! { <nav class="tabs" aria-label=t!("Result")>{choices}</nav> }
}

#[component]
fn Row(index: usize, outcome: Outcome) -> impl IntoView {
    let UploadResult {
        file,
        status,
        id,
        type_count,
        warnings,
        error,
        collections,
    } = outcome.result;
    let (tone, text) = look(status);
    let file = match id {
        Some(id) => view! { <a href=address::family(id)>{file}</a> }.into_any(),
        None => file.into_any(),
    };
    let warning = |warning| {
        view! {
            <p class="caution">
                <Icon path=icon::ALERT />
                <span class="unseen">{t!("Warning:")} " "</span>
                {warning}
            </p>
        }
    };
    let choice =
        (!outcome.undecided.is_empty()).then(|| view! { <ChooseCollection index collections /> });
    view! {
        <tr>
            <td class="fit"><Badge tone text /></td>
            <th scope="row">
                {file}
                {error.map(|error| view! { <p class="muted">{error}</p> })}
                {warnings.into_iter().map(warning).collect_view()}
                {choice}
            </th>
            <td class="number">{type_count.map(count)}</td>
        </tr>
    }
}

#[component]
fn ChooseCollection(index: usize, collections: Vec<String>) -> impl IntoView {
    let uploads = Uploads::current();
    let button = |collection: String| {
        let label = match collection.as_str() {
            "" => t!("No collection").to_owned(),
            named => named.to_owned(),
        };
        let choose = move |_| uploads.choose(index, &collection);
        view! { <button class="small" on:click=choose>{label}</button> }
    };
    let buttons = collections.into_iter().map(button).collect_view();
    view! { <div class="actions">{t!("Upload it to")} {buttons}</div> }
}
