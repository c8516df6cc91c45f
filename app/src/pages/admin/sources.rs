//! The databases and folders that queries may read.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    people::Permission,
    source::{self, MAX_NAME_CHARS, Source, SourceKind, SourceStatus},
    sql::table_path,
};
use serde::Deserialize;

use crate::{
    address,
    api::{Operation, load, operation},
    components::{
        ApiForm, Badge, Confirmed, Empty, Failed, Field, Heading, Loaded, Notice, Panel, Refusal,
        Time, Tone, icon,
    },
    session::Session,
    text::{count, counted},
};

const MAX_TABLES_SHOWN: usize = 24;
const EXAMPLES: [(&str, &str); 6] = [
    ("PostgreSQL", "postgres://USER:PASSWORD@HOST:5432/DATABASE"),
    ("SQLite", "/srv/stock.sqlite"),
    (later!("Folder or file"), "/srv/price-lists"),
    (
        "S3",
        "s3://BUCKET/FOLDER?region=REGION&access_key_id=ID&secret_access_key=SECRET",
    ),
    (
        "Google Cloud",
        "gs://BUCKET/FOLDER?service_account=/etc/key.json",
    ),
    (
        "Azure",
        "az://CONTAINER/FOLDER?account_name=NAME&account_key=KEY",
    ),
];

#[derive(Clone, Deserialize)]
struct Wanted {
    name: String,
    url: String,
}

#[component]
pub fn Sources() -> impl IntoView {
    let add = operation(|api, Wanted { name, url }| api.put_source(name, url));
    let remove = operation(|api, name| api.delete_source(name));
    let sources = load(
        move || (add.version().get(), remove.version().get()),
        |api, _| api.sources(),
    );
    let may_add = Session::current().may(Permission::Administer);
    let list = move |all: Arc<source::Sources>| {
        if all.sources.is_empty() {
            return view! {
                <Empty icon=icon::DATABASE title=t!("There are no sources yet")>
                    <p>{t!("Add a database or a folder below, and queries can join it with the library.")}</p>
                </Empty>
            }
            .into_any();
        }
        let entry = |source: &Source| view! { <Entry source=source.clone() remove /> };
        let entries = all.sources.iter().map(entry).collect_view();
        view! { <ul class="sources" aria-label=t!("Sources")>{entries}</ul> }.into_any()
    };
    view! {
        <div class="narrow stack">
            <Heading title=t!("Sources") />
            <Refusal operation=remove />
            <Loaded data=sources children=list />
            {may_add.then(|| view! { <AddSource add /> })}
        </div>
    }
}

#[component]
fn Entry(source: Source, remove: Operation<String, ()>) -> impl IntoView {
    let name = StoredValue::new(source.name.clone());
    let test = operation(move |api, ()| api.test_source(name.get_value()));
    Effect::new(move || drop(test.dispatch(())));
    let kind = match source.kind {
        SourceKind::Files => t!("Files"),
        SourceKind::Postgres => "PostgreSQL",
        SourceKind::Sqlite => "SQLite",
    };
    let badge = move || {
        let (tone, text) = match test.value().get().filter(|_| !test.pending().get()) {
            None => (Tone::Plain, t!("Testing…").to_owned()),
            Some(Ok(SourceStatus {
                tables,
                error: None,
            })) => (Tone::Good, counted(tables.len() as u64, "table")),
            Some(_) => (Tone::Bad, t!("Down").to_owned()),
        };
        view! { <Badge tone text /> }
    };
    let outcome = move || {
        Some(match test.value().get()? {
            Ok(status) => tables(&name.get_value(), status),
            Err(problem) => view! { <Failed problem /> }.into_any(),
        })
    };
    let question = t!(
        "Remove {name}? Queries that use it will fail. Its data is not touched.",
        name = name.get_value()
    );
    view! {
        <li>
            <div class="source-head">
                <h2>{source.name}</h2>
                <span role="status">{badge}</span>
                <div class="actions end">
                    <button class="small" on:click=move |_| drop(test.dispatch(()))>{t!("Test")}</button>
                    <Confirmed label=t!("Remove") question on_yes=move || drop(remove.dispatch(name.get_value())) />
                </div>
            </div>
            <code class="location">{source.url}</code>
            {outcome}
            <p class="hint">
                {t!("{kind}, added by {added_by} on ", kind, added_by = source.added_by)} <Time at=source.added_at />
            </p>
        </li>
    }
}

fn tables(source: &str, status: SourceStatus) -> AnyView {
    if let Some(error) = status.error {
        return view! { <Notice tone=Tone::Bad>{error}</Notice> }.into_any();
    }
    let link = |table: &String| {
        let href = address::sql(&format!(
            "SELECT * FROM {} LIMIT 100",
            table_path(source, table)
        ));
        view! { <li><a href=href>{table.clone()}</a></li> }
    };
    let links = status
        .tables
        .iter()
        .take(MAX_TABLES_SHOWN)
        .map(link)
        .collect_view();
    let more = status.tables.len().saturating_sub(MAX_TABLES_SHOWN) as u64;
    let more = (more > 0).then(|| view! { <li>{t!("and {more} more", more = count(more))}</li> });
    view! { <ul class="names" aria-label=t!("Tables")>{links}{more}</ul> }.into_any()
}

#[component]
fn AddSource(add: Operation<Wanted, Source>) -> impl IntoView {
    let example = |(kind, url)| view! { <dt>{t!(kind)}</dt><dd><code>{url}</code></dd> };
    view! {
        <Panel
            title=t!("Add a source")
            hint=t!("Everyone who can sign in can query it. Its password or keys are never shown: to \
                change them, add it again under its name.")
        >
            <ApiForm operation=add submit=t!("Test and add") done=t!("It answered, and was added.")>
                <Field label=t!("Name in SQL")>
                    <input name="name" required maxlength=MAX_NAME_CHARS autocomplete="off" autocapitalize="none" />
                </Field>
                <label class="field long">
                    <span>{t!("Location")}</span>
                    <input name="url" required autocomplete="off" autocapitalize="none" spellcheck="false" />
                </label>
            </ApiForm>
            <dl class="locations">{EXAMPLES.map(example)}</dl>
        </Panel>
    }
}
