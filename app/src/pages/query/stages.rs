//! What each node did in a query that several shared.

use leptos::prelude::*;
use model::cluster::{Stage, StageTask};

use crate::{
    components::{Bar, Table, number_heading, text_heading},
    text::count,
};

/// Nothing for a query that stayed on one node.
pub fn stage_table(stages: &[Stage]) -> Option<AnyView> {
    let microseconds = |task: &StageTask| task.computing_ms.map(|ms| (ms * 1000.0) as u64);
    let tasks = stages.iter().flat_map(|stage| &stage.tasks);
    let whole = tasks.map(|it| microseconds(it).unwrap_or(0)).max()?;
    let mut rows = Vec::new();
    for (number, stage) in (1..).zip(stages) {
        let name = format!("{number}. {}", stage.steps.join(" → "));
        let mut name = Some(view! { <th scope="row" rowspan=stage.tasks.len()>{name}</th> });
        for task in &stage.tasks {
            let time = task.computing_ms.zip(microseconds(task)).map(|(ms, part)| {
                view! { <span class="measured">{format!("{ms:.1} ms")}<Bar part whole /></span> }
            });
            rows.push(view! {
                <tr>
                    {name.take()}
                    <td class="fit">{task.node.clone()}</td>
                    <td class="number">{task.rows.map(count)}</td>
                    <td class="number">{time}</td>
                </tr>
            });
        }
    }
    let mut head = Vec::from([t!("Stage"), t!("Node")].map(text_heading));
    head.extend([t!("Rows in"), t!("Computing")].map(number_heading));
    Some(
        view! { <div class="stages"><Table label=t!("Stages") head>{rows}</Table></div> }
            .into_any(),
    )
}
