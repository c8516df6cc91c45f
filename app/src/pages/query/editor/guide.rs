//! Beside the editor: the tables that there are, examples, and what was run before.

use std::sync::Arc;

use leptos::{html::Textarea, prelude::*};
use model::sql::{
    OWN_SCHEMA, SchemaListing, Schemas, SqlColumn, TableName,
    tokens::{written, written_table},
};

use super::{browser, examples::EXAMPLES, history::History};
use crate::{
    address,
    api::fetched,
    components::{Icon, icon},
};

const SHOWN_CHARS: usize = 300;

#[component]
pub fn Guide(
    field: NodeRef<Textarea>,
    schemas: Signal<Option<Arc<Schemas>>>,
    history: History,
) -> impl IntoView {
    let example = |(title, sql)| view! { <li><a href=address::sql(sql)>{t!(title)}</a></li> };
    let tables = move || match schemas.get() {
        Some(all) => {
            let shown = all.schemas.iter();
            let shown = shown.filter(|it| !it.tables.is_empty() || it.error.is_some());
            let schema = |schema: &SchemaListing| view! { <Schema schema=schema.clone() field /> };
            shown.map(schema).collect_view().into_any()
        }
        None => view! { <p>{t!("Not listed yet.")}</p> }.into_any(),
    };
    view! {
        <aside class="guide" aria-label=t!("Guide")>
            <section aria-label=t!("Tables")><h2>{t!("Tables")}</h2>{tables}</section>
            <section aria-label=t!("Examples")>
                <h2>{t!("Examples")}</h2>
                <ul>{EXAMPLES.map(example)}</ul>
            </section>
            <Past history />
            <section aria-label=t!("Units")>
                <h2>{t!("Units")}</h2>
                <p>
                    {t!("Parameters are in SI units. Write")} " " <code>"mm(900)"</code> " " {t!("or")} " "
                    <code>"inch(36)"</code> " " {t!("to compare with them, and")} " "
                    <code>"to_mm(\"Width\")"</code> " " {t!("to read them.")}
                </p>
            </section>
        </aside>
    }
}

#[component]
fn Schema(schema: SchemaListing, field: NodeRef<Textarea>) -> impl IntoView {
    let table = |table: &String| {
        let (schema, table) = (schema.name.clone(), table.clone());
        view! { <Listed name=TableName { schema, table } field /> }
    };
    let tables = schema.tables.iter().map(table).collect_view();
    view! {
        {(schema.name != OWN_SCHEMA).then(|| view! { <h3>{schema.name}</h3> })}
        {schema.error.map(|error| view! { <p class="fault">{error}</p> })}
        <ul>{tables}</ul>
    }
}

/// Its columns are fetched when it is opened.
#[component]
fn Listed(name: TableName, field: NodeRef<Textarea>) -> impl IntoView {
    let (whole, table) = (written_table(&name.schema, &name.table), name.table.clone());
    let (is_open, name) = (RwSignal::new(false), StoredValue::new(name));
    let label = t!("Insert {whole}", whole);
    let columns = move || {
        is_open
            .get()
            .then(|| view! { <Columns name=name.get_value() field /> })
    };
    view! {
        <li class="listed">
            <details on:toggle=move |_| is_open.update(|open| *open = !*open)>
                <summary class="clip"><code>{table}</code></summary>
                {columns}
            </details>
            <button class="quiet" aria-label=label.clone() title=label on:click=move |_| insert(field, &whole)>
                <Icon path=icon::PLUS />
            </button>
        </li>
    }
}

#[component]
fn Columns(name: TableName, field: NodeRef<Textarea>) -> impl IntoView {
    let has_parameters = name.schema == OWN_SCHEMA && name.table == "types";
    let listing = fetched(move |api| {
        let call = api.columns(name.clone());
        Some(async { Ok::<_, ()>(call.await) })
    });
    let column = move |SqlColumn { name, type_name }| {
        let text = written(&name);
        view! {
            <li>
                <button class="quiet" on:click=move |_| insert(field, &text)>
                    <code class="clip">{name}</code> " " <span class="count">{type_name}</span>
                </button>
            </li>
        }
    };
    let columns = move || match listing.get().as_deref().cloned() {
        Some(Ok(listing)) => {
            let columns = listing.columns.into_iter().map(column);
            view! { <ul>{columns.collect_view()}</ul> }.into_any()
        }
        Some(Err(problem)) => view! { <p class="fault">{problem.detail}</p> }.into_any(),
        None => view! { <p>{t!("Loading…")}</p> }.into_any(),
    };
    let parameters = has_parameters.then(|| {
        view! { <p>{t!("And every")} " " <a href="/parameters">{t!("parameter")}</a> {t!(", in double quotes.")}</p> }
    });
    view! { {columns} {parameters} }
}

fn insert(field: NodeRef<Textarea>, text: &str) {
    if let Some(field) = field.get_untracked() {
        browser::type_into(&field, text);
    }
}

#[component]
fn Past(history: History) -> impl IntoView {
    let entry = |sql: String| {
        let start: String = sql.chars().take(SHOWN_CHARS).collect();
        let title = start.clone();
        view! { <li><a class="clip" href=address::sql(&sql) title=title><code>{start}</code></a></li> }
    };
    view! {
        <section aria-label=t!("History") hidden=move || history.queries.read().is_empty()>
            <div class="actions">
                <h2>{t!("History")}</h2>
                <button class="quiet end" on:click=move |_| history.clear()>{t!("Clear")}</button>
            </div>
            <ul>{move || history.queries.get().into_iter().map(entry).collect_view()}</ul>
        </section>
    }
}
