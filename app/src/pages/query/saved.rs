//! The list of saved queries, and each one's page.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    saved::{self, SavedQueries, SavedQuery, SavedSummary},
    sql::tokens::written_table,
};

use super::{
    Asked, COMPOSER, EDITOR, Here, Look, QueryHeading, SAVED, editor::Highlighted,
    results::Results, run::Ask, save::Naming,
};
use crate::{
    address::{segment, use_segment, with_query},
    api::{Api, load, operation},
    components::{
        Empty, Heading, Loaded, Pager, Paging, Refusal, Search, Table, Time, icon, text_heading,
        use_go, use_hydrated,
    },
    session::Session,
};

const ROWS_PER_PAGE: u32 = 100;

pub fn href(id: i64) -> String {
    format!("{SAVED}/{id}")
}

#[component]
pub fn SavedList() -> impl IntoView {
    let (here, all) = (Here::current(), load(|| (), |api, ()| api.saved_queries()));
    let text = Signal::derive(move || here.asked.read().q.clone());
    let listing = move |all: Arc<SavedQueries>| {
        if all.queries.is_empty() {
            return view! {
                <Empty icon=icon::PROMPT title=t!("No query has been saved yet")>
                    <p>{t!("A saved query has its own address, and other queries can use it as a view.")}</p>
                    <a class="button primary" href=COMPOSER>{t!("Compose a query")}</a>
                </Empty>
            }
            .into_any();
        }
        let table = move || {
            let wanted = text.get().to_lowercase();
            let is_wanted = |saved: &&SavedSummary| {
                let texts = [&saved.name, &saved.view, &saved.owner];
                texts.iter().any(|it| it.to_lowercase().contains(&wanted))
            };
            let found: Vec<_> = all.queries.iter().filter(is_wanted).cloned().collect();
            let paging = Paging::new(here.asked.read().page, ROWS_PER_PAGE, found.len() as u64);
            let rows = paging.of(found).map(row).collect_view();
            let head =
                [t!("Name"), t!("In SQL"), t!("Owner"), t!("Changed|when")].map(text_heading);
            view! {
                <Table label=t!("Saved queries") head=head.into()>{rows}</Table>
                <Pager paging href=move |page| here.href(|asked| asked.page = page) />
            }
        };
        let href = move |q: String| here.href(|asked| asked.q = q);
        view! {
            <div class="toolbar"><Search name="q" label=t!("Search saved queries") text href /></div>
            {table}
        }
        .into_any()
    };
    view! { <QueryHeading /> <Loaded data=all children=listing /> }
}

fn row(saved: SavedSummary) -> impl IntoView {
    view! {
        <tr>
            <th scope="row"><a href=href(saved.id)>{saved.name}</a></th>
            <td><code>{written_table(saved::SCHEMA, &saved.view)}</code></td>
            <td>{saved.owner}</td>
            <td><Time at=saved.updated_at /></td>
        </tr>
    }
}

#[component]
pub fn SavedPage() -> impl IntoView {
    let (here, id) = (Here::current(), use_segment("id"));
    let id = move || segment(&id.read());
    let saved = load(id, Api::saved_query);
    let on_saved = Callback::new(move |renamed| saved.set(Some(Ok(Arc::new(renamed)))));
    view! {
        <Loaded data=saved heading=t!("Saved query") let:saved><About saved on_saved /></Loaded>
        <Results here ask=Signal::derive(move || Ask::Saved(id())) />
    }
}

#[component]
fn About(saved: Arc<SavedQuery>, on_saved: Callback<SavedQuery>) -> impl IntoView {
    let SavedQuery {
        summary,
        definition,
        used_by,
    } = (*saved).clone();
    let mut asked = Asked {
        saved: Some(summary.id),
        show: definition.chart.map(Look::from),
        ..Asked::default()
    };
    let edit = if let Some(composition) = &definition.composition {
        asked.q = serde_json::to_string(composition).unwrap_or_default();
        with_query(COMPOSER, &asked)
    } else {
        asked.sql.clone_from(&definition.sql);
        with_query(EDITOR, &asked)
    };
    let session = Session::current();
    let is_mine = summary.may_be_changed_by(&session.name(), session.role);
    let user = |user: SavedSummary| view! { <li><a href=href(user.id)>{user.name}</a></li> };
    let users = (!used_by.is_empty()).then(|| {
        let users = used_by.into_iter().map(user).collect_view();
        view! { <div><dt>{t!("Used by")}</dt><dd><ul>{users}</ul></dd></div> }
    });
    view! {
        <Heading title=summary.name>
            <div class="actions end">
                <a class="button quiet" href=SAVED>{t!("All saved queries")}</a>
                <a class="button" href=edit>{if is_mine { t!("Edit") } else { t!("Edit a copy") }}</a>
                {is_mine.then(|| view! { <Changes saved on_saved /> })}
            </div>
        </Heading>
        <dl class="facts">
            <div><dt>{t!("Owner")}</dt><dd>{summary.owner}</dd></div>
            <div><dt>{t!("Changed|when")}</dt><dd><Time at=summary.updated_at /></dd></div>
            <div>
                <dt>{t!("In SQL")}</dt>
                <dd><code>{written_table(saved::SCHEMA, &summary.view)}</code></dd>
            </div>
            {users}
        </dl>
        <details class="made">
            <summary>"SQL"</summary>
            <pre><Highlighted text=Signal::stored(definition.sql) /></pre>
        </details>
    }
}

#[component]
fn Changes(saved: Arc<SavedQuery>, on_saved: Callback<SavedQuery>) -> impl IntoView {
    let (hydrated, go, id) = (use_hydrated(), use_go(), saved.summary.id);
    let (is_renaming, question) = (RwSignal::new(false), NodeRef::<leptos::html::Dialog>::new());
    let delete = operation(Api::delete_query);
    Effect::new(move || {
        if let Some(Ok(())) = delete.value().get() {
            untrack(|| go.run((SAVED.to_owned(), true)));
        }
    });
    let name = saved.summary.name.clone();
    let renaming = move || {
        let (definition, replacing) = (saved.definition.clone(), Some(saved.summary.clone()));
        (is_renaming.get())
            .then(|| view! { <Naming definition replacing is_open=is_renaming on_saved /> })
    };
    let ask = move |_| drop(question.get_untracked().map(|it| it.show_modal()));
    let keep = move |_| question.get_untracked().iter().for_each(|it| it.close());
    view! {
        <button disabled=move || !hydrated.get() on:click=move |_| is_renaming.set(true)>{t!("Rename")}</button>
        <button disabled=move || !hydrated.get() on:click=ask>{t!("Delete")}</button>
        {renaming}
        <dialog node_ref=question aria-labelledby="delete-title">
            <div class="stack">
                <h2 id="delete-title">{t!("Delete “{name}”?", name)}</h2>
                <p>{t!("Its address and its view will stop working, for everyone.")}</p>
                <Refusal operation=delete />
                <div class="actions">
                    <button on:click=keep>{t!("Keep it")}</button>
                    <button class="primary" on:click=move |_| _ = delete.dispatch(id)>{t!("Delete it")}</button>
                </div>
            </div>
        </dialog>
    }
}
