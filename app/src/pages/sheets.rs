//! The sheets that librarians have uploaded as tables.

mod form;

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    people::Permission,
    source::{self, SHEETS, Sheet, SheetColumn},
    sql::table_path,
    units::UnitSystem,
};

use self::form::SheetForm;
use super::query::{QueryHeading, joining};
use crate::{
    address,
    api::{Operation, load, operation},
    components::{Confirmed, Empty, Loaded, Notice, Refusal, Time, Tone, icon},
    session::Session,
    text::counted,
};

#[component]
pub fn Sheets() -> impl IntoView {
    let uploads = RwSignal::new(0_u32);
    let remove = operation(|api, name| api.delete_sheet(name));
    let sheets = load(
        move || (uploads.get(), remove.version().get()),
        |api, _| api.sheets(),
    );
    let may_edit = Session::current().may(Permission::EditLibrary);
    let units = Session::current().units();
    let list = move |all: Arc<source::Sheets>| {
        if all.sheets.is_empty() {
            let next = match may_edit {
                true => t!("Upload a price list above, and queries can join it with the library."),
                false => {
                    t!("A librarian can upload a price list, for queries to join with the library.")
                }
            };
            return view! {
                <Empty icon=icon::ROWS title=t!("There are no sheets yet")><p>{next}</p></Empty>
            }
            .into_any();
        }
        let entry = |sheet: &Sheet| entry(sheet.clone(), units, may_edit.then_some(remove));
        let entries = all.sheets.iter().map(entry).collect_view();
        view! { <ul class="sources" aria-label=t!("Sheets")>{entries}</ul> }.into_any()
    };
    view! {
        <QueryHeading />
        <div class="narrow stack">
            {may_edit.then(|| view! { <SheetForm uploads /> })}
            <Refusal operation=remove />
            <Loaded data=sheets children=list />
        </div>
    }
}

fn entry(sheet: Sheet, units: UnitSystem, remove: Option<Operation<String, ()>>) -> AnyView {
    let table = format!("{SHEETS}.{}", sheet.name);
    let path = table_path(SHEETS, &sheet.name);
    let href = address::sql(&format!("SELECT * FROM {path}"));
    let join = joining(SHEETS, &sheet.name, units);
    let delete = remove.map(|remove| {
        let question = t!("Delete {table}? Queries that use it will fail.", table);
        view! { <Confirmed question on_yes=move || drop(remove.dispatch(sheet.name.clone())) /> }
    });
    let column = |SheetColumn {
                      name,
                      heading,
                      type_name,
                  }| {
        view! { <li title=heading>{name} " " <span class="muted">{type_name}</span></li> }
    };
    let warnings = (!sheet.warnings.is_empty()).then(|| {
        let lines = sheet
            .warnings
            .into_iter()
            .map(|line| view! { <li>{line}</li> });
        view! { <Notice tone=Tone::Warning><ul>{lines.collect_view()}</ul></Notice> }
    });
    view! {
        <li>
            <div class="source-head">
                <h2>{table}</h2>
                <span class="muted">{counted(sheet.rows, "row")}</span>
                <div class="actions end">
                    <a class="button small" href=join>{t!("Join to types")}</a>
                    <a class="button small" href=href>{t!("See its rows")}</a>
                    {delete}
                </div>
            </div>
            <ul class="names" aria-label=t!("Columns")>
                {sheet.columns.into_iter().map(column).collect_view()}
            </ul>
            {warnings}
            <p class="hint">
                {t!("Uploaded by {uploaded_by} on ", uploaded_by = sheet.uploaded_by)} <Time at=sheet.uploaded_at />
            </p>
        </li>
    }
    .into_any()
}
