//! What a query gave: rows, or a refusal that points at its cause.

use std::sync::Arc;

use leptos::{html::Textarea, prelude::*};
use model::sql::{SqlAnswer, SqlColumn, SqlSpan};
use serde_json::Value;

use super::{href, run::Run, span::Cut};
use crate::{
    address,
    components::{Empty, Notice, Pager, Paging, Table, Tone, icon, number_heading, text_heading},
    text::{count, counted},
};

const ROWS_PER_PAGE: u32 = 100;

#[component]
pub fn Outcome(
    run: Arc<Run>,
    page: Signal<Option<u32>>,
    field: NodeRef<Textarea>,
) -> impl IntoView {
    match &*run {
        Run::Nothing => view! {
            <Empty icon=icon::PROMPT title="No query has run yet">
                <p>"Write a query and run it, or start from an example."</p>
            </Empty>
        }
        .into_any(),
        Run::Superseded => view! { <p class="loading">"Running…"</p> }.into_any(),
        Run::Answered { sql, answer } => {
            view! { <Rows sql=sql.clone() answer=answer.clone() page /> }.into_any()
        }
        Run::Refused { sql, detail, span } => {
            view! { <Refused sql=sql.clone() detail=detail.clone() span=*span field /> }.into_any()
        }
    }
}

#[component]
fn Refused(sql: String, detail: String, span: SqlSpan, field: NodeRef<Textarea>) -> impl IntoView {
    let cut = Cut::new(&sql, span);
    let (start, end) = cut.selection();
    let Cut {
        before,
        marked,
        after,
    } = cut.excerpt();
    let [before, marked, after] = [before, marked, after].map(str::to_owned);
    let select = move |_| {
        if let Some(field) = field.get_untracked() {
            _ = field.focus();
            _ = field.set_selection_range(start, end);
        }
    };
    view! {
        <Notice tone=Tone::Bad>
            <p>{detail}</p>
            <code class="excerpt">{before}<mark>{marked}</mark>{after}</code>
            <button class="small" on:click=select>
                {format!("Go to line {}, column {}", span.line, span.column)}
            </button>
        </Notice>
    }
}

#[component]
fn Rows(sql: String, answer: Arc<SqlAnswer>, page: Signal<Option<u32>>) -> impl IntoView {
    let total = answer.rows.len() as u64;
    let first = if answer.truncated { "The first " } else { "" };
    let summary = format!(
        "{first}{} in {} ms",
        counted(total, "row"),
        count(answer.elapsed_ms.ceil() as u64)
    );
    let warning = |warning: &String| {
        let warning = warning.clone();
        view! { <Notice tone=Tone::Warning>{warning}</Notice> }
    };
    let warnings = answer.warnings.iter().map(warning).collect_view();
    let table = move || {
        let (paging, sql) = (Paging::new(page.get(), ROWS_PER_PAGE, total), sql.clone());
        let head = answer.columns.iter().map(heading).collect();
        let rows = paging
            .of(&answer.rows)
            .map(|values| row(&answer.columns, values))
            .collect_view();
        view! {
            <Table label="Answer" head>{rows}</Table>
            <Pager paging href=move |page| href(&sql, page) />
        }
    };
    view! { {warnings} <p class="total" role="status">{summary}</p> {table} }
}

fn heading(column: &SqlColumn) -> AnyView {
    if is_numeric(column) {
        number_heading(&column.name)
    } else {
        text_heading(&column.name)
    }
}

fn row(columns: &[SqlColumn], values: &[Value]) -> AnyView {
    let cell = |(column, value): (&SqlColumn, &Value)| {
        let content = match (value, page_of(column, value)) {
            (Value::String(text), Some(href)) => {
                view! { <a href=href>{text.clone()}</a> }.into_any()
            }
            (Value::Null, _) => view! { <span class="null">"null"</span> }.into_any(),
            (Value::String(text), _) => text.clone().into_any(),
            (Value::Number(number), _) => number
                .to_string()
                .trim_end_matches(".0")
                .to_owned()
                .into_any(),
            (other, _) => other.to_string().into_any(),
        };
        let whole = value.as_str().map(str::to_owned);
        view! { <td class:number=is_numeric(column) title=whole>{content}</td> }
    };
    view! { <tr>{columns.iter().zip(values).map(cell).collect_view()}</tr> }.into_any()
}

/// The address of the family or the tag that a value names.
fn page_of(column: &SqlColumn, value: &Value) -> Option<String> {
    let text = value.as_str()?;
    match &*column.name {
        "family_id" => text.parse().ok().map(address::family),
        "epc" | "container" => text.parse().ok().as_ref().map(address::item),
        _ => None,
    }
}

fn is_numeric(column: &SqlColumn) -> bool {
    matches!(&*column.type_name, "integer" | "number")
}
