//! Families, or types, side by side.

mod rows;

use std::sync::Arc;

use futures::future::try_join_all;
use leptos::prelude::*;
use model::{
    alias::Aliases,
    family::{FamilyId, StoredFamily},
};
use serde::{Deserialize, Serialize};

use self::rows::{Column, Row};
use crate::{
    address::{self, use_query, use_query_or_default, with_query},
    api::{Answer, Api, load, problem},
    components::{
        Choice, Empty, Heading, Icon, Loaded, Table, Thumbnail, choices, icon, text_heading,
        use_go, use_hydrated,
    },
    session::Session,
};

pub const MAX_COLUMNS: usize = 8;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Shown {
    id: Vec<FamilyId>,
    /// For each of `id`. The empty name stands for all its types.
    r#type: Vec<String>,
    /// Keeps the rows that are the same in every column.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    all: bool,
}

impl Shown {
    fn href(&self, change: impl FnOnce(&mut Self)) -> String {
        let mut shown = self.clone();
        shown.r#type.resize(shown.id.len(), String::new());
        change(&mut shown);
        with_query("/compare", &shown)
    }
}

type Fetched = (Shown, Vec<StoredFamily>, Aliases);

#[component]
pub fn Compare() -> impl IntoView {
    let (asked, shown) = (use_query::<Shown>(), use_query_or_default::<Shown>());
    let fetched = load(move || asked.get(), fetch);
    let choice = move |all, label: &'static str| {
        let href = move || shown.read().href(|shown| shown.all = all);
        view! { <Choice href chosen=move || shown.read().all == all>{label}</Choice> }
    };
    view! {
        <Heading title=t!("Compare")>
            <nav class="segments end" aria-label=t!("Rows")>
                {choice(false, t!("What differs"))}
                {choice(true, t!("Everything"))}
            </nav>
        </Heading>
        <Loaded data=fetched children=table />
    }
}

async fn fetch(api: Api, shown: Answer<Shown>) -> Answer<Fetched> {
    let shown = shown?;
    if shown.id.len() > MAX_COLUMNS {
        let detail = t!(
            "At most {MAX_COLUMNS} families or types fit side by side.",
            MAX_COLUMNS
        );
        return Err(problem(400, t!("Too many"), detail));
    }
    let families = try_join_all(shown.id.iter().map(|&id| api.clone().family(id, None)));
    let (families, aliases) = futures::try_join!(families, api.clone().aliases())?;
    Ok((shown, families, aliases))
}

fn table(fetched: Arc<Fetched>) -> AnyView {
    let (shown, families, aliases) = &*fetched;
    if families.is_empty() {
        return view! {
            <Empty icon=icon::GRID title=t!("Nothing to compare")>
                <p>{t!("Tick some families in the")} " " <a href="/">{t!("library")}</a> {t!(", then choose Compare.")}</p>
            </Empty>
        }
        .into_any();
    }
    let names = shown
        .r#type
        .iter()
        .map(String::as_str)
        .chain(std::iter::repeat(""));
    let columns = Vec::from_iter(
        families
            .iter()
            .zip(names)
            .map(|(stored, name)| Column::new(&stored.family, name)),
    );
    let headings = families.iter().zip(&columns).enumerate();
    let headings = headings.map(|(place, (stored, column))| heading(shown, place, stored, column));
    let head = [text_heading(t!("Parameter"))]
        .into_iter()
        .chain(headings)
        .collect();

    let mut rows = rows::rows(&columns, aliases, Session::current().units());
    rows.retain(|row| shown.all || columns.len() == 1 || row.differs);
    let same = rows
        .is_empty()
        .then(|| view! { <p class="muted">{t!("They do not differ.")}</p> });
    let rows = rows.into_iter().map(row).collect_view();
    view! { <div class="grid compare"><Table label=t!("Comparison") head>{rows}</Table></div> {same} }
        .into_any()
}

fn heading(shown: &Shown, place: usize, stored: &StoredFamily, column: &Column) -> AnyView {
    let StoredFamily {
        id,
        revision,
        ref family,
        ..
    } = *stored;
    let (go, hydrated, now) = (use_go(), use_hydrated(), shown.clone());
    let choose = move |event| {
        go.run((
            now.href(|shown| shown.r#type[place] = event_target_value(&event)),
            false,
        ))
    };
    let chosen = StoredValue::new(column.chosen.unwrap_or_default().to_owned());
    let types = family
        .types
        .iter()
        .map(|it| (it.name.clone(), it.name.clone()));
    let options = choices(
        [(String::new(), t!("All types").into())]
            .into_iter()
            .chain(types),
        move || chosen.get_value(),
    );

    let next = family
        .types
        .iter()
        .map(|it| &it.name)
        .find(|name| !shown.r#type.contains(name));
    let add = next
        .filter(|_| shown.id.len() < MAX_COLUMNS && family.types.len() > 1)
        .map(|name| {
            let href = shown.href(|shown| {
                shown.id.insert(place + 1, id);
                shown.r#type.insert(place + 1, name.clone());
            });
            step(href, t!("Add another of its types"), icon::PLUS)
        });
    let without = shown.href(|shown| drop((shown.id.remove(place), shown.r#type.remove(place))));
    view! {
        <th scope="col">
            <a class="pictured" href=address::family(id)>
                <Thumbnail id revision exists=family.thumbnail.is_some() />
                {family.name.clone()}
            </a>
            <div class="toolbar">
                <select aria-label=t!("Type") disabled=move || !hydrated.get() on:change=choose>{options}</select>
                {add}
                {step(without, t!("Remove this column"), icon::CLOSE)}
            </div>
        </th>
    }
    .into_any()
}

fn step(href: String, label: &'static str, path: &'static str) -> impl IntoView {
    view! { <a class="button quiet square" href=href aria-label=label title=label data-noscroll><Icon path /></a> }
}

fn row(
    Row {
        name,
        cells,
        differs,
    }: Row,
) -> impl IntoView {
    let cell = |text: Option<String>| view! { <td class:null=text.is_none()>{text.clone().unwrap_or("—".into())}</td> };
    view! {
        <tr class:muted=!differs>
            <th scope="row">{name}</th>
            {cells.into_iter().map(cell).collect_view()}
        </tr>
    }
}
