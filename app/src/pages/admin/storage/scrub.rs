//! The scrub that is running, the last one, and the next.

use leptos::prelude::*;
use model::storage::{ScrubCounts, ScrubStatus};

use super::{Controls, Question, fact, progress::progress};
use crate::{
    api::Step,
    components::{Badge, Time, Tone},
    text::{count, counted, duration},
};

pub(super) fn panel(scrub: &ScrubStatus, controls: Controls) -> AnyView {
    let button = match scrub.running {
        true => controls.takes(t!("Stop scrub"), Step::StopScrub),
        false => controls.takes(t!("Scrub now"), Step::StartScrub),
    };
    let running = scrub.running.then(|| {
        let done = scrub.progress.map(progress);
        let facts = vec![fact(
            t!("This scrub"),
            done.unwrap_or_else(|| t!("Starting").into_any()),
        )];
        counts(facts, scrub.counts)
    });
    let last = match scrub.last {
        Some(last) => {
            let took = duration((last.ended_at - last.started_at).num_seconds().max(1));
            let ended = view! { <Time at=last.ended_at />{t!(", took {took}", took)} };
            counts(vec![fact(t!("Last scrub"), ended)], last.counts)
        }
        None => {
            view! { <dl class="facts">{fact(t!("Last scrub"), t!("None yet"))}</dl> }.into_any()
        }
    };
    view! {
        <section class="panel scrub" aria-label=t!("Scrub")>
            <div class="heading">
                <h2>{t!("Scrub")}</h2>
                {scrub.running.then(|| view! { <Badge tone=Tone::Plain text=t!("Running") /> })}
                <div class="actions end">
                    {button}
                    {controls.asks("small", t!("Schedule|scrubs"), Question::Schedule(scrub.settings))}
                </div>
            </div>
            {running}
            {last}
            {schedule(scrub)}
        </section>
    }
    .into_any()
}

fn counts(mut facts: Vec<AnyView>, counts: ScrubCounts) -> AnyView {
    facts.push(fact(t!("Copies checked"), count(counts.checked)));
    facts.push(fact(t!("Repaired"), count(counts.repaired)));
    facts.push(fact(t!("No good copy"), count(counts.lost)));
    if counts.skipped > 0 {
        facts.push(fact(t!("Skipped"), count(counts.skipped)));
    }
    view! { <dl class="facts">{facts}</dl> }.into_any()
}

fn schedule(scrub: &ScrubStatus) -> AnyView {
    let when = match scrub.settings.every_days {
        0 => t!("only when you start it").to_owned(),
        1 => t!("every day").to_owned(),
        days => t!("every {days}", days = counted(days, "day")),
    };
    let rate = count(scrub.settings.megabytes_per_second);
    let words = t!(
        "A scrub reads every copy and repairs the bad ones. It runs {when}, at up to {rate} MB/s \
         from each member.",
        when,
        rate
    );
    let next = scrub.next_at.filter(|_| !scrub.running);
    let next = next.map(|at| view! { " " {t!("The next is due")} " " <Time at /> {t!(".")} });
    view! { <p class="hint">{words}{next}</p> }.into_any()
}
