//! The standards, and how far each collection meets them.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    browse::{LibraryFilter, LibraryPage},
    people::Permission,
    standard::{self, CollectionScore, Score, Standard, StandardScore},
};
use serde::{Deserialize, Serialize};

use super::{STANDARDS, form, tabs};
use crate::{
    address::{use_query_or_default, with_query},
    api::{Answer, Api, Operation, load, operation},
    components::{
        Bar, Confirmed, Empty, Heading, Icon, Loaded, Refusal, Table, icon, number_heading,
        text_heading, use_go,
    },
    session::Session,
    text::{count, counted},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Shown {
    new: bool,
    /// The id of the standard in the form.
    edit: Option<String>,
}

/// The library's facets come only with a form.
type Known = (Shown, standard::Standards, Option<LibraryPage>);

#[component]
pub fn Standards() -> impl IntoView {
    let (shown, go, session) = (
        use_query_or_default::<Shown>(),
        use_go(),
        Session::current(),
    );
    let (save, delete) = (
        operation(form::save),
        operation(|api, id| api.delete_standard(id)),
    );
    let known = load(
        move || (shown.get(), delete.version().get()),
        |api, (shown, _)| fetch(api, shown),
    );
    Effect::new(move || {
        if let Some(Ok(_)) = save.value().get() {
            go.run((STANDARDS.into(), true));
        }
    });
    let may_edit = session.may(Permission::EditLibrary);
    let content = move |known: Arc<Known>| {
        let (shown, all, library) = &*known;
        let edited = all
            .standards
            .iter()
            .map(|it| &it.standard)
            .find(|it| Some(&it.id) == shown.edit.as_ref());
        let blank = shown.new.then(|| Standard {
            units: session.units(),
            ..Standard::default()
        });
        match edited
            .cloned()
            .or(blank)
            .zip(library.as_ref())
            .filter(|_| may_edit)
        {
            Some((standard, library)) => form::form(standard, library, save),
            None => scores(all, may_edit.then_some(delete)),
        }
    };
    view! {
        <div class="narrow stack">
            <Heading title=t!("Health")>
                <Show when=move || may_edit && shown.get() == Shown::default()>
                    <a class="button end" href=with_query(STANDARDS, &[("new", true)])><Icon path=icon::PLUS />{t!("New standard")}</a>
                </Show>
            </Heading>
            {tabs()}
            <Refusal operation=delete />
            <Loaded data=known children=content />
        </div>
    }
}

async fn fetch(api: Api, shown: Shown) -> Answer<Known> {
    let library = match shown == Shown::default() {
        true => None,
        false => Some(api.clone().library(LibraryFilter::default()).await?),
    };
    Ok((shown, api.standards().await?, library))
}

fn scores(all: &standard::Standards, delete: Option<Operation<String, ()>>) -> AnyView {
    if all.standards.is_empty() {
        return view! {
            <Empty icon=icon::CHECK title=t!("There are no standards yet")>
                <p>{t!("A librarian writes them, such as: every door has a Fire Rating from this list.")}</p>
            </Empty>
        }
        .into_any();
    }
    let head = |first| {
        vec![
            text_heading(first),
            number_heading(t!("Families")),
            number_heading(t!("Failing")),
            number_heading(t!("Score")),
        ]
    };
    let standard = |StandardScore { standard, score }: &StandardScore| {
        let changes = delete.map(|delete| {
            let (id, question) = (
                standard.id.clone(),
                t!("Delete this standard? {sentence}", sentence = standard.sentence()),
            );
            view! {
                <td class="actions fit">
                    <a class="button small" href=with_query(STANDARDS, &[("edit", &id)])>{t!("Edit")}</a>
                    <Confirmed question on_yes=move || drop(delete.dispatch(id.clone())) />
                </td>
            }
        });
        let failing = LibraryFilter {
            fails: standard.id.clone(),
            ..Default::default()
        };
        view! { <tr><th scope="row">{standard.sentence()}</th>{cells(*score, &failing)}{changes}</tr> }
    };
    let collection = |CollectionScore { collection, score }: &CollectionScore| {
        let failing = LibraryFilter {
            fails: "*".into(),
            collection: vec![collection.clone()],
            ..Default::default()
        };
        let name = if collection.is_empty() {
            t!("No collection")
        } else {
            collection
        };
        view! { <tr><th scope="row">{name.to_owned()}</th>{cells(*score, &failing)}</tr> }
    };
    let mut standards_head = head(t!("Standard"));
    standards_head.extend(delete.map(|_| text_heading(t!("Change"))));
    let standards = all.standards.iter().map(standard).collect_view();
    let collections = all.collections.iter().map(collection).collect_view();
    let omitted = (all.omitted > 0).then(|| {
        view! { <p class="hint">{t!("And {collections} that score as well or better.", collections = counted(all.omitted, "collection"))}</p> }
    });
    view! {
        <Table label=t!("Standards") head=standards_head>{standards}</Table>
        {(!all.collections.is_empty()).then(|| view! { <Table label=t!("Collections") head=head(t!("Collection"))>{collections}</Table> })}
        {omitted}
    }
    .into_any()
}

fn cells(score: Score, failing: &LibraryFilter) -> AnyView {
    let failing = match score.covered - score.passed {
        0 => "0".into_any(),
        number => view! { <a href=with_query("/", failing)>{count(number)}</a> }.into_any(),
    };
    let share = (score.covered > 0).then(|| {
        view! { <span class="measured">{format!("{}%", score.percent())}<Bar part=score.passed whole=score.covered /></span> }
    });
    view! {
        <td class="number">{count(score.covered)}</td>
        <td class="number">{failing}</td>
        <td class="number">{share}</td>
    }
    .into_any()
}
