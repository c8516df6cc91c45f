//! A query put together step by step, with its answer beside it.

mod conditions;
mod draft;
mod join;
mod outputs;
mod picker;
mod sorting;

use leptos::prelude::*;
use model::{saved::Definition, sql::SqlAnswer};

use self::{
    conditions::Conditions,
    draft::Draft,
    join::Joining,
    outputs::{Columns, Summary},
    sorting::Sorting,
};
use super::{
    Asked, EDITOR, Here, QueryHeading,
    editor::Highlighted,
    results::Results,
    run::{Ask, Run, Runner},
    save::SaveButton,
};
use crate::{
    address::with_query,
    api::fetched,
    components::{Loaded, Notice, Tone, choices, use_hydrated},
    text::{count, counted},
};

#[component]
pub fn Composer() -> impl IntoView {
    let (here, hydrated) = (Here::current(), use_hydrated());
    let draft = Draft::new(here);
    let sql = Memo::new(move |_| draft.settled.read().sql().ok());
    let ask = Memo::new(move |_| match *sql.read() {
        Some(_) => Ask::Composed(Box::new(draft.settled.get())),
        None => Ask::Nothing,
    });
    let definition = Signal::derive(move || {
        let composition = draft.now.get();
        Some(Definition {
            sql: composition.sql().ok()?,
            composition: Some(composition),
            chart: here.chart(),
        })
    });
    let unreadable = move || {
        let detail = t!("This address does not hold a whole query. It may have been cut short.");
        (draft.is_unreadable.get()).then(|| view! { <Notice tone=Tone::Warning>{detail}</Notice> })
    };
    view! {
        <QueryHeading />
        {unreadable}
        <div class="composer">
            <fieldset class="recipe" disabled=move || !hydrated.get()>
                <Category draft />
                <Conditions draft />
                <Joining draft />
                <Columns draft />
                <Summary draft />
                <Sorting draft />
            </fieldset>
            <div class="stack">
                <div class="toolbar">
                    <Matches draft />
                    <SaveButton here definition />
                </div>
                <Results here ask advice=t!("Correct the condition that is marked.") />
            </div>
            <Made here sql />
        </div>
    }
}

#[component]
fn Step(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="step" aria-label=title>
            <h2>{title}</h2>
            <div>{children()}</div>
        </section>
    }
}

#[component]
fn Category(draft: Draft) -> impl IntoView {
    const CATEGORIES: &str =
        "SELECT category, count(*) FROM families WHERE category <> '' GROUP BY 1 ORDER BY 1";
    let known = fetched(|api| Some(api.sql(CATEGORIES.to_owned())));
    let chosen = Memo::new(move |_| draft.now.read().category.clone());
    let options = move || {
        let mut all = vec![(String::new(), t!("All categories").to_owned())];
        for row in known.read().iter().flat_map(|known| &known.rows) {
            let (name, families) = (row[0].as_str().unwrap_or_default(), row[1].as_u64());
            let label = format!("{name} ({})", count(families.unwrap_or_default()));
            all.push((name.to_owned(), label));
        }
        if all.iter().all(|(name, _)| *name != *chosen.read()) {
            all.push((chosen.get(), chosen.get()));
        }
        choices(all, move || chosen.get())
    };
    let choose = move |event| draft.change(|it| it.category = event_target_value(&event));
    view! {
        <Step title=t!("Types in")>
            <select aria-label=t!("Category") on:change=choose>{options}</select>
        </Step>
    }
}

#[component]
fn Matches(draft: Draft) -> impl IntoView {
    let ask = move || (draft.settled.read().count_sql()).map_or(Ask::Nothing, Ask::Sql);
    let runner = Runner::new(ask, || false);
    let sentence = |run: std::sync::Arc<Run>| match &*run {
        Run::Answered(answered) => matches(&answered.answer),
        _ => String::new(),
    };
    view! {
        <div class="matches" role="status" aria-label=t!("Matches")>
            <Loaded data=runner.run secondary=true children=sentence />
        </div>
    }
}

fn matches(counts: &SqlAnswer) -> String {
    let number = |place: usize| counts.rows.first()?.get(place)?.as_u64();
    let [types, families] = [0, 1].map(|place| number(place).unwrap_or_default());
    let joined = number(2).map(|joined| t!(", {joined} with a match", joined = count(joined)));
    t!(
        "{types} in {families}{joined}",
        types = counted(types, "type"),
        families = counted(families, "family"),
        joined = joined.unwrap_or_default()
    )
}

#[component]
fn Made(here: Here, sql: Memo<Option<String>>) -> impl IntoView {
    let text = Signal::derive(move || sql.get().unwrap_or_default());
    let href = move || {
        let asked = Asked {
            q: String::new(),
            sql: text.get(),
            ..here.asked.get()
        };
        with_query(EDITOR, &asked)
    };
    view! {
        <details class="made" open hidden=move || sql.read().is_none()>
            <summary>"SQL"</summary>
            <pre><Highlighted text /></pre>
            <a href=href>{t!("Open in the editor")}</a>
        </details>
    }
}
