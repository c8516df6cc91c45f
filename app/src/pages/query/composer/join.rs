//! Matching types to their stock, or to the rows of a sheet, a source's table or a saved query.

use leptos::prelude::*;
use model::{
    compose::{Composition, Field, Join, Origin},
    sql::OWN_SCHEMA,
};

use super::{
    Step,
    draft::Draft,
    picker::{FieldPicker, Remove, Token},
};
use crate::{api::fetched, components::choices, pages::query::SHEETS};

/// How many of the table's columns are shown as soon as it is joined.
const FIRST_COLUMNS: usize = 4;

#[component]
pub fn Joining(draft: Draft) -> impl IntoView {
    let schemas = fetched(|api| Some(api.schemas()));
    let chosen = draft.part(|it| (it.join.clone()).map(|join| (join.schema, join.table)));
    let tables = Memo::new(move |_| {
        let Join { schema, table, .. } = Join::stock();
        let mut tables = vec![None, Some((schema, table))];
        for schema in schemas.read().iter().flat_map(|all| &all.schemas) {
            let named = |table: &String| Some((schema.name.clone(), table.clone()));
            let others = schema.tables.iter().filter(|_| schema.name != OWN_SCHEMA);
            tables.extend(others.map(named));
        }
        if !tables.contains(&chosen.read()) {
            tables.push(chosen.get());
        }
        tables
    });
    let options = move || {
        let label = |table: Option<(String, String)>| match table {
            Some((schema, _)) if schema == OWN_SCHEMA => t!("Stock, by site and zone").to_owned(),
            Some((schema, table)) => format!("{table} ({schema})"),
            None => t!("No other table").to_owned(),
        };
        let place = move || tables.read().iter().position(|it| *it == *chosen.read());
        let labels = tables.get().into_iter().map(label);
        choices(labels.enumerate(), move || place().unwrap_or_default())
    };
    let choose = move |event| {
        let table = tables.read()[event_target_value(&event).parse().unwrap_or(0)].clone();
        draft.change(|it| {
            it.remove_join();
            it.join = table.map(|(schema, table)| Join {
                schema,
                table,
                ..Join::default()
            });
            if it.join.as_ref().is_some_and(Join::is_stock) {
                it.join = Some(Join::stock());
                it.columns.extend(Field::of_stock());
            }
        });
    };
    let has_none = move || schemas.read().is_some() && tables.read().len() == 2;
    let remove = move || draft.change(Composition::remove_join);
    let failure = move || {
        let failure = draft.join_failure.get()?;
        Some(view! { <p class="fault" role="alert">{failure}</p> })
    };
    view! {
        <Step title=t!("Join")>
            <div class="clause">
                <div><select aria-label=t!("Table to join") on:change=choose>{options}</select></div>
                <Show when=move || chosen.read().is_some()>
                    <Remove what=t!("the join") on_remove=remove />
                </Show>
            </div>
            <Show when=move || chosen.read().is_some()><Keys draft /></Show>
            {failure}
            <p class="hint" hidden=move || !has_none()>
                {t!("To join a price list, first add it as a")} " " <a href=SHEETS>{t!("sheet")}</a> "."
            </p>
        </Step>
    }
}

#[component]
fn Keys(draft: Draft) -> impl IntoView {
    let join = draft.part(|it| it.join.clone().unwrap_or_default());
    let own = Memo::new(move |_| join.read().own.clone());
    let change = move |change: &dyn Fn(&mut Join)| {
        let columns = draft.joined_columns.get_untracked();
        draft.change(|it| {
            it.join.iter_mut().for_each(change);
            show_first_columns(it, columns);
        });
    };
    let pick_own = move |field: Field| {
        let is_namesake = |other: &Field| other.name.to_lowercase() == field.label().to_lowercase();
        let namesake = draft.joined_columns.get().into_iter().find(is_namesake);
        change(&|join| {
            join.own = Some(field.clone());
            join.other = join.other.take().or(namesake.clone());
        });
    };
    let own_key = move || match own.get() {
        Some(field) => {
            let text = field.label().to_owned();
            view! { <Token text on_remove=move || change(&|join| join.own = None) /> }.into_any()
        }
        None => {
            let offers = |field: &Field| matches!(field.origin, Origin::Type | Origin::Parameter);
            view! { <FieldPicker draft label=t!("Parameter to match") offers on_pick=pick_own /> }
                .into_any()
        }
    };
    let columns = move || {
        let names = draft.joined_columns.get().into_iter().map(|it| it.name);
        let none = (String::new(), t!("Choose a column").to_owned());
        let chosen = move || join.get().other.map(|it| it.name).unwrap_or_default();
        let all = [none].into_iter().chain(names.map(|it| (it.clone(), it)));
        choices(all, chosen)
    };
    let pick_other = move |event| {
        let name = event_target_value(&event);
        let other = draft
            .joined_columns
            .get()
            .into_iter()
            .find(|it| it.name == name);
        change(&|join| join.other.clone_from(&other));
    };
    let is_stock = move || join.read().is_stock();
    let keep = move |event| change(&|join| join.only_matches = event_target_checked(&event));
    view! {
        <div class="tokens" hidden=is_stock>
            <span class="muted">{t!("where")}</span>
            {own_key}
            <span class="muted">{t!("equals")}</span>
            <select aria-label=t!("Column to match") on:change=pick_other>{columns}</select>
        </div>
        <label class="check">
            <input type="checkbox" prop:checked=move || join.read().only_matches on:change=keep />
            {move || if is_stock() { t!("Only types that are in stock") } else { t!("Only types that have a match") }}
        </label>
    }
}

/// A join that showed nothing would seem not to have worked.
fn show_first_columns(composition: &mut Composition, joined: Vec<Field>) {
    let is_joined = |field: &Field| field.origin == Origin::Joined;
    if let Some(key) = composition.finished_join().map(|join| join.other.clone())
        && !composition.columns.iter().any(is_joined)
    {
        let others = joined.into_iter().filter(|it| Some(it) != key.as_ref());
        composition.columns.extend(others.take(FIRST_COLUMNS));
    }
}
