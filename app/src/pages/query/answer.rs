//! An answer as a table, which links to the families and tags that it names.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    kind::Kind,
    sql::{SqlAnswer, SqlColumn, plain},
    units::{self, UnitSystem},
};
use serde_json::Value;

use super::Here;
use crate::{
    address,
    components::{Pager, Paging, Table, number_heading, text_heading},
};

const ROWS_PER_PAGE: u32 = 100;
pub const FAMILY_ID: &str = "family_id";

#[component]
pub fn Rows(here: Here, answer: Arc<SqlAnswer>, is_composed: bool) -> impl IntoView {
    let page = Memo::new(move |_| here.asked.read().page);
    move || {
        let paging = Paging::new(page.get(), ROWS_PER_PAGE, answer.rows.len() as u64);
        let is_shown = |column: &SqlColumn| !is_composed || column.name != FAMILY_ID;
        let shown = || (answer.columns.iter().enumerate()).filter(|(_, column)| is_shown(column));
        let head = shown().map(|(_, column)| heading(column)).collect();
        let row = |values: &Vec<Value>| {
            let cell = |(place, column)| {
                let href = page_of(&answer.columns, values, place);
                cell(column, &values[place], href, is_composed)
            };
            view! { <tr>{shown().map(cell).collect_view()}</tr> }.into_any()
        };
        let rows = paging.of(&answer.rows).map(row).collect_view();
        view! {
            <Table label=t!("Answer") head>{rows}</Table>
            <Pager paging href=move |page| here.href(|asked| asked.page = page) />
        }
    }
}

fn heading(column: &SqlColumn) -> AnyView {
    if is_numeric(column) {
        number_heading(&column.name)
    } else {
        text_heading(&column.name)
    }
}

fn cell(column: &SqlColumn, value: &Value, href: Option<String>, is_composed: bool) -> AnyView {
    let exact = match value {
        Value::Null => value.to_string(),
        _ => plain(value),
    };
    let text = if is_composed {
        readable(value)
    } else {
        exact.clone()
    };
    let content = match href {
        Some(href) => view! { <a href=href>{text}</a> }.into_any(),
        None if value.is_null() => view! { <span class="null">{text}</span> }.into_any(),
        None => text.into_any(),
    };
    let whole = (value.is_string() || value.is_f64()).then_some(exact);
    view! { <td class:number=is_numeric(column) title=whole>{content}</td> }.into_any()
}

/// As a page would write it, rather than as SQL does.
pub fn readable(value: &Value) -> String {
    match value {
        Value::Null => "–".to_owned(),
        Value::Bool(yes) => if *yes { t!("Yes") } else { t!("No") }.to_owned(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => rounded(number.as_f64().unwrap_or_default()),
        other => other.to_string(),
    }
}

pub fn rounded(number: f64) -> String {
    units::format(&Kind::Number, number, UnitSystem::Metric)
}

/// The address of the family or the tag that a row's value names.
pub fn page_of(columns: &[SqlColumn], row: &[Value], place: usize) -> Option<String> {
    let text = row[place].as_str()?;
    let only = |name: &str| {
        let named = |(column, _): &(&SqlColumn, &Value)| column.name == name;
        let mut found = columns.iter().zip(row).filter(named);
        found.next().filter(|_| found.next().is_none())?.1.as_str()
    };
    match &*columns[place].name {
        FAMILY_ID => text.parse().ok().map(address::family),
        // With two of either, there is no telling which belong together.
        name @ ("family" | "Family") => only(name)
            .and(only(FAMILY_ID)?.parse().ok())
            .map(address::family),
        "epc" | "container" => text.parse().ok().as_ref().map(address::item),
        _ => None,
    }
}

pub fn is_numeric(column: &SqlColumn) -> bool {
    matches!(&*column.type_name, "integer" | "number")
}
