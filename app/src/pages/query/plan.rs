//! A query's steps, and where its time went.

use leptos::prelude::*;
use model::sql::{PlanStep, SqlPlan};

use super::stage_table;
use crate::{
    components::{Bar, Table, number_heading, text_heading},
    text::count,
};

#[component]
pub fn Plan(plan: SqlPlan) -> impl IntoView {
    let microseconds = |ms: f64| (ms * 1000.0) as u64;
    let times = plan.steps.iter().filter_map(|step| step.computing_ms);
    let whole = microseconds(times.sum());
    let row = move |step: PlanStep| {
        let time = step.computing_ms.map(|ms| {
            let part = microseconds(ms);
            view! { <span class="measured">{format!("{ms:.2} ms")}<Bar part whole /></span> }
        });
        view! {
            <tr>
                <th scope="row" style=format!("--depth: {}", step.depth)>
                    {step.name}
                    <code>{step.detail}</code>
                </th>
                <td class="number">{step.rows.map(count)}</td>
                <td class="number">{time}</td>
            </tr>
        }
    };
    let head = vec![
        text_heading(t!("Step")),
        number_heading(t!("Rows")),
        number_heading(t!("Computing")),
    ];
    let summary = t!(
        "Planned in {planning} ms and ran in {running} ms. Each step takes its rows from those indented below it.",
        planning = format!("{:.1}", plan.planning_ms),
        running = format!("{:.1}", plan.running_ms)
    );
    let rows = plan.steps.into_iter().map(row).collect_view();
    view! {
        {stage_table(&plan.stages)}
        <p class="hint" role="status">{summary}</p>
        <div class="steps"><Table label=t!("Plan") head>{rows}</Table></div>
    }
}
