//! The queries that are running, and the latest that ran on several nodes.

use leptos::prelude::*;
use model::cluster::QueryRun;

use crate::{
    components::{Badge, DAY_AND_CLOCK, Time, Tone},
    pages::query::stage_table,
    text::{count, counted},
};

pub fn list(queries: &[QueryRun]) -> AnyView {
    if queries.is_empty() {
        let words =
            t!("None is running. Those that several nodes share stay listed here afterwards.");
        return view! { <p class="muted">{words}</p> }.into_any();
    }
    view! { <ul class="runs">{queries.iter().map(entry).collect_view()}</ul> }.into_any()
}

fn entry(run: &QueryRun) -> AnyView {
    let (tone, text) = match run.running {
        true => (Tone::Good, t!("Running")),
        false => (Tone::Plain, t!("Ended")),
    };
    let retries = (run.retries > 0).then(|| {
        let text = t!("Begun again {times}", times = counted(run.retries, "time"));
        view! { " " <Badge tone=Tone::Warning text /> }
    });
    let facts = t!(
        " {elapsed_ms} ms, asked of {node} on ",
        elapsed_ms = count(run.elapsed_ms as u64),
        node = run.node
    );
    view! {
        <li>
            <p>
                <Badge tone text />
                {retries}
                <span class="muted">{facts} <Time at=run.started_at format=DAY_AND_CLOCK /></span>
            </p>
            <pre><code>{run.sql.clone()}</code></pre>
            {stage_table(&run.stages)}
        </li>
    }
    .into_any()
}
