//! What one schedule needs, against what is on hand.

use leptos::prelude::*;
use model::schedule::{Comparison, Need, Unmatched};
use serde::Deserialize;

use super::SCHEDULES;
use crate::{
    address::{use_query_or_default, with_query},
    api::{SiteNames, watch},
    components::{
        Badge, Heading, Loaded, Notice, Pager, Paging, Panel, Table, Time, Tone, number_heading,
        shelves, text_heading, type_link,
    },
    text::count,
};

const ROWS_PER_PAGE: u32 = 200;

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Shown {
    name: String,
    page: Option<u32>,
}

#[component]
pub fn Schedule() -> impl IntoView {
    let shown = use_query_or_default::<Shown>();
    let found = watch(
        move || shown.get().name,
        |api, name| api.clone().named(api.schedule(name)),
    );
    view! {
        <div class="narrow stack">
            <Loaded data=found heading=t!("Schedule") let:found>{content(&found.0, &found.1, shown.read().page)}</Loaded>
        </div>
    }
}

/// Both tables turn their pages together.
fn content(comparison: &Comparison, names: &SiteNames, page: Option<u32>) -> AnyView {
    let Comparison {
        document,
        needs,
        unmatched,
        errors,
    } = comparison;
    let sum = |part: fn(&Need) -> u64| needs.iter().map(part).sum::<u64>();
    let (needed, short) = (sum(|it| it.needed), sum(Need::short));
    let fact = |name: &'static str, number: u64| view! { <div><dt>{name}</dt><dd>{count(number)}</dd></div> };
    let errors = (!errors.is_empty()).then(|| {
        let lines = errors
            .iter()
            .map(|line| view! { <li>{line.clone()}</li> })
            .collect_view();
        view! { <Notice tone=Tone::Warning><ul>{lines}</ul></Notice> }
    });
    let paging = Paging::new(page, ROWS_PER_PAGE, needs.len().max(unmatched.len()) as u64);
    let (title, name) = (document.name.clone(), document.name.clone());
    let href =
        move |page: Option<u32>| with_query("/stock/schedule", &(("name", &name), ("page", page)));
    view! {
        <Heading title><a class="button end" href=SCHEDULES>{t!("All schedules")}</a></Heading>
        <dl class="facts">
            {fact(t!("Needed"), needed)}
            {fact(t!("Covered by stock"), needed - short)}
            {fact(t!("Short"), short)}
            {fact(t!("Not in the library"), unmatched.iter().map(|it| it.row.needed).sum())}
            <div><dt>{t!("Uploaded")}</dt><dd><Time at=document.saved_at /></dd></div>
        </dl>
        {errors}
        {matched(paging.of(needs).collect(), names)}
        {strays(paging.of(unmatched).collect())}
        <Pager paging href />
    }
    .into_any()
}

fn matched(needs: Vec<&Need>, names: &SiteNames) -> Option<AnyView> {
    let row = |need: &&Need| {
        let (tone, text) = match need.short() {
            0 => (Tone::Good, t!("Enough").to_owned()),
            short => (Tone::Bad, t!("{short} short", short = count(short))),
        };
        let label = format!("{}: {}", need.found.family, need.found.type_name);
        view! {
            <tr>
                <th scope="row">{type_link(&need.found)}</th>
                <td class="number">{count(need.needed)}</td>
                <td class="number">{count(need.on_hand)}</td>
                <td class="fit"><Badge tone text /></td>
                <td>{shelves(&need.found.type_id, &label, &need.holdings, names)}</td>
            </tr>
        }
    };
    let head = vec![
        text_heading(t!("Type")),
        number_heading(t!("Needed")),
        number_heading(t!("On hand")),
        text_heading(t!("State")),
        text_heading(t!("Where")),
    ];
    let rows = needs.iter().map(row).collect_view();
    (!needs.is_empty()).then(|| view! { <Table label=t!("Needs") head>{rows}</Table> }.into_any())
}

fn strays(unmatched: Vec<&Unmatched>) -> Option<AnyView> {
    let row = |it: &&Unmatched| {
        let Unmatched { row, reason } = it;
        let names = [&*row.family, &row.type_name, &row.model]
            .into_iter()
            .filter(|it| !it.is_empty());
        view! {
            <tr>
                <td class="number">{count(row.line)}</td>
                <th scope="row">{Vec::from_iter(names).join(": ")}</th>
                <td class="number">{count(row.needed)}</td>
                <td>{reason.clone()}</td>
            </tr>
        }
    };
    let head = vec![
        number_heading(t!("Line")),
        text_heading(t!("Row")),
        number_heading(t!("Needed")),
        text_heading(t!("Why")),
    ];
    let rows = unmatched.iter().map(row).collect_view();
    (!unmatched.is_empty()).then(|| {
        view! { <Panel title=t!("Rows that match no one type")><Table label=t!("Unmatched rows") head>{rows}</Table></Panel> }.into_any()
    })
}
