//! Names that count as one.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    alias::{self, Alias},
    people::Permission,
};
use serde::{Deserialize, Serialize};

use super::{ALIASES, tabs};
use crate::{
    address::{use_query_or_default, with_query},
    api::{Operation, load, operation},
    components::{
        ApiForm, Confirmed, Field, Heading, LinesField, Loaded, Panel, Refusal, Table,
        text_heading, use_go,
    },
    session::Session,
};

/// The form's fields, which the address can fill in.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Typed {
    name: String,
    /// One on each line.
    names: String,
}

/// The address of the form, filled in.
pub fn new_alias<'a>(name: &str, others: impl Iterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(others.filter(|other| *other != name)).join("\n");
    with_query(
        ALIASES,
        &Typed {
            name: name.to_owned(),
            names,
        },
    )
}

#[component]
pub fn Aliases() -> impl IntoView {
    let (draft, go) = (use_query_or_default::<Typed>(), use_go());
    let save = operation(|api, Typed { name, names }| {
        let names = names.lines().map(String::from).collect();
        api.put_alias(Alias {
            name: name.trim().to_owned(),
            names,
        })
    });
    let delete = operation(|api, name| api.delete_alias(name));
    let all = load(
        move || (save.version().get(), delete.version().get()),
        |api, _| api.aliases(),
    );
    Effect::new(move || {
        if let Some(Ok(_)) = save.value().get() {
            go.run((ALIASES.into(), true));
        }
    });
    let may_edit = Session::current().may(Permission::EditLibrary);
    view! {
        <div class="narrow stack">
            <Heading title=t!("Parameters") />
            {tabs()}
            {may_edit.then(|| view! { <AliasForm draft save /> })}
            <Refusal operation=delete />
            <Loaded data=all let:all>{lists(all, may_edit.then_some(delete))}</Loaded>
        </div>
    }
}

#[component]
fn AliasForm(draft: Memo<Typed>, save: Operation<Typed, Alias>) -> impl IntoView {
    // A keyed list of one, so that a new draft gets new fields and not those that were typed in.
    let fields = |Typed { name, names }| {
        view! {
            <Field label=t!("Main name")><input name="name" value=name required autocomplete="off" /></Field>
            <LinesField label=t!("Other names") name="names" lines=vec![names] placeholder=t!("One on each line") />
        }
    };
    view! {
        <Panel
            title=t!("Make or change an alias")
            hint=t!("Searches, filters, standards and rules take its names as one, and in SQL the main \
                name's column has them all. Families keep the names that they were saved with.")
        >
            <div class="standard">
                <ApiForm operation=save submit=t!("Save alias")>
                    <For each=move || [draft.get()] key=|it| (it.name.clone(), it.names.clone()) children=fields />
                </ApiForm>
            </div>
        </Panel>
    }
}

fn lists(all: Arc<alias::Aliases>, delete: Option<Operation<String, ()>>) -> AnyView {
    let own = match all.aliases.is_empty() {
        true => {
            view! { <p class="muted">{t!("No librarian has made an alias yet.")}</p> }.into_any()
        }
        false => table(t!("Aliases"), &all.aliases, delete),
    };
    let built_in = table(t!("Built-in aliases"), &all.built_in, None);
    view! {
        {own}
        <Panel title=t!("Built in") hint=t!("Revit's own parameters are one in each of its languages.")>{built_in}</Panel>
    }
    .into_any()
}

fn table(label: &'static str, aliases: &[Alias], delete: Option<Operation<String, ()>>) -> AnyView {
    let row = |alias: &Alias| {
        let changes = delete.map(|delete| {
            let (name, question) = (
                alias.name.clone(),
                t!("Delete the alias “{name}”?", name = alias.name),
            );
            view! {
                <td class="actions fit">
                    <a class="button small" href=new_alias(&name, alias.all_names())>{t!("Edit")}</a>
                    <Confirmed question on_yes=move || drop(delete.dispatch(name.clone())) />
                </td>
            }
        });
        view! { <tr><th scope="row">{alias.name.clone()}</th><td>{alias.names.join(" · ")}</td>{changes}</tr> }
    };
    let mut head = vec![
        text_heading(t!("Main name")),
        text_heading(t!("Other names")),
    ];
    head.extend(delete.map(|_| text_heading(t!("Change"))));
    let rows = aliases.iter().map(row).collect_view();
    view! { <Table label head>{rows}</Table> }.into_any()
}
