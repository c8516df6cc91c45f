//! What a query gave, in the form that the address asks for; or a refusal that points at its cause.

use std::sync::Arc;

use leptos::{html::Textarea, prelude::*};
use model::sql::{ExportFormat, SqlSpan};

use super::{
    Here, Look,
    answer::Rows,
    chart::Charts,
    plan::Plan,
    run::{Answered, Ask, Run, Runner},
    span::Cut,
};
use crate::{
    api::{export_file, saved_export_file},
    components::{Choice, Empty, Icon, Loaded, Notice, Tone, icon},
    text::{count, counted},
};

#[component]
pub fn Results(
    here: Here,
    #[prop(into)] ask: Signal<Ask>,
    /// Takes the runner, for a page that can run its query again.
    #[prop(optional)]
    lend: Option<StoredValue<Option<Runner>>>,
    /// Where the query was typed.
    #[prop(optional)]
    field: Option<NodeRef<Textarea>>,
    /// What to do while there is no query.
    #[prop(default = t!("Write a query and run it, or start from an example."))]
    advice: &'static str,
) -> impl IntoView {
    let show = Memo::new(move |_| here.asked.read().show);
    let runner = Runner::new(move || ask.get(), move || show.get() == Some(Look::Plan));
    if let Some(borrower) = lend {
        borrower.set_value(Some(runner));
    }
    let outcome = move |run: Arc<Run>| {
        match &*run {
        Run::Nothing => view! {
            <Empty icon=icon::PROMPT title=t!("No query has run yet")><p>{advice}</p></Empty>
        }
        .into_any(),
        Run::Superseded => view! { <p class="loading">{t!("Running…")}</p> }.into_any(),
        Run::Missing => ().into_any(),
        Run::Cancelled => view! {
            <Notice>
                <p>{t!("The query was cancelled.")}</p>
                <button class="small" on:click=move |_| runner.run.refetch()>{t!("Run again")}</button>
            </Notice>
        }
        .into_any(),
        Run::Answered(answered) => view! { <Whole here answered=answered.clone() /> }.into_any(),
        Run::Planned(plan) => view! {
            <div class="toolbar"><Forms here shown=Signal::stored(Look::Plan) /></div>
            <Plan plan=plan.clone() />
        }
        .into_any(),
        Run::Refused { sql, detail, span } => {
            view! { <Refused sql=sql.clone() detail=detail.clone() span=*span field /> }.into_any()
        }
    }
    };
    view! {
        <section class="outcome scrolling" aria-label=t!("Results")>
            <div class="running" hidden=move || !runner.is_running.get()>
                {t!("Running…")}
                <button class="small" on:click=move |_| runner.cancel()>{t!("Cancel")}</button>
            </div>
            <Loaded data=runner.run children=outcome />
        </section>
    }
}

#[component]
fn Forms(here: Here, #[prop(into)] shown: Signal<Look>) -> impl IntoView {
    let form = move |(form, label): (Look, &'static str)| {
        let href = move || here.href(|asked| asked.show = Some(form));
        view! { <Choice href chosen=move || shown.get() == form>{label}</Choice> }
    };
    let forms = [
        (Look::Table, t!("Table")),
        (Look::Bar, t!("Bars")),
        (Look::Line, t!("Line|chart")),
        (Look::Plan, t!("Plan")),
    ];
    view! { <nav class="segments" aria-label=t!("Show as")>{forms.map(form)}</nav> }
}

#[component]
fn Whole(here: Here, answered: Answered) -> impl IntoView {
    let (answer, is_composed) = (answered.answer.clone(), answered.is_composed);
    let usual = answered.saved_chart.map_or(Look::Table, Look::from);
    let shown = Memo::new(move |_| here.asked.read().show.unwrap_or(usual));
    let rows = counted(answer.rows.len() as u64, "row");
    let ms = count(answer.elapsed_ms.ceil() as u64);
    let summary = match answer.truncated {
        true => t!("The first {rows} in {ms} ms", rows, ms),
        false => t!("{rows} in {ms} ms", rows, ms),
    };
    let warning = |warning: &String| {
        let warning = warning.clone();
        view! { <Notice tone=Tone::Warning>{warning}</Notice> }
    };
    let warnings = answer.warnings.iter().map(warning).collect_view();
    let export = |format: ExportFormat| {
        let href = match &answered.saved_id {
            Some(id) => saved_export_file(id, format),
            None => export_file(answered.sql.clone(), format),
        };
        let label = match format {
            ExportFormat::Parquet => "Parquet".to_owned(),
            other => other.extension().to_uppercase(),
        };
        let whole = t!("Download {label}", label);
        view! { <a class="button small quiet" href=href download aria-label=whole>{label}</a> }
    };
    let exports = ExportFormat::ALL.map(export);
    let content = move || {
        let answer = answer.clone();
        match shown.get().chart() {
            _ if answer.rows.is_empty() && answered.is_of_all_types => view! {
                <Empty icon=icon::CUBE title=t!("The library is empty")>
                    <p>{t!("Types are listed here once families are uploaded.")}</p>
                </Empty>
            }
            .into_any(),
            _ if answer.rows.is_empty() && is_composed => view! {
                <Empty icon=icon::SEARCH title=t!("No types match")>
                    <p>{t!("Loosen a condition, or remove one.")}</p>
                </Empty>
            }
            .into_any(),
            Some(chart) => view! { <Charts answer chart /> }.into_any(),
            None => view! { <Rows here answer is_composed /> }.into_any(),
        }
    };
    view! {
        <div class="toolbar">
            <Forms here shown />
            <p class="hint" role="status">{summary}</p>
            <div class="exports end" role="group" aria-label=t!("Export every row")>
                <Icon path=icon::DOWNLOAD />
                {exports}
            </div>
        </div>
        {content}
        {warnings}
    }
}

#[component]
fn Refused(
    sql: String,
    detail: String,
    span: SqlSpan,
    field: Option<NodeRef<Textarea>>,
) -> impl IntoView {
    let cut = Cut::new(&sql, span);
    let (start, end) = cut.selection();
    let Cut {
        before,
        marked,
        after,
    } = cut.excerpt();
    let [before, marked, after] = [before, marked, after].map(str::to_owned);
    let go_there = field.map(|field| {
        let select = move |_| {
            if let Some(field) = field.get_untracked() {
                _ = field.focus();
                _ = field.set_selection_range(start, end);
            }
        };
        let label = t!(
            "Go to line {line}, column {column}",
            line = span.line,
            column = span.column
        );
        view! { <button class="small" on:click=select>{label}</button> }
    });
    view! {
        <Notice tone=Tone::Bad>
            <p>{detail}</p>
            <code class="excerpt">{before}<mark>{marked}</mark>{after}</code>
            {go_there}
        </Notice>
    }
}
