//! The links that GTINs and model numbers suggest.

use leptos::prelude::*;
use model::{
    link::{self, Candidate, NewLink, Suggestion},
    people::Permission,
};

use super::tabs;
use crate::{
    api::{Operation, load, operation},
    components::{
        Empty, Heading, Loaded, Refusal, Table, icon, number_heading, text_heading, type_link,
        use_hydrated,
    },
    session::Session,
    text::{count, counted},
};

type Linking = Operation<Vec<NewLink>, ()>;

#[component]
pub fn Suggestions() -> impl IntoView {
    let link = operation(|api, links| api.link(links));
    let found = load(
        move || link.version().get(),
        |api, _| api.link_suggestions(),
    );
    let linking = Session::current()
        .may(Permission::LinkGoods)
        .then_some(link);
    view! {
        <div class="narrow stack">
            <Heading title=t!("Stock") />
            {tabs()}
            <Refusal operation=link />
            <Loaded data=found let:found>{list(&found, linking)}</Loaded>
        </div>
    }
}

fn list(found: &link::Suggestions, linking: Option<Linking>) -> AnyView {
    let unlinked = t!(
        "Tags of {codes} have no link.",
        codes = counted(found.unlinked, "product code")
    );
    if found.suggestions.is_empty() {
        let unlinked = (found.unlinked > 0).then_some(unlinked);
        return view! {
            <Empty icon=icon::LINK title=t!("There is nothing to suggest")>
                <p>{unlinked} " " {t!("A code is suggested when a type has it as its GTIN or model number.")}</p>
            </Empty>
        }
        .into_any();
    }
    let sure = found
        .suggestions
        .iter()
        .filter(|it| it.candidates.len() == 1);
    let sure = Vec::from_iter(sure.map(|it| new_link(it, &it.candidates[0])));
    let label = t!(
        "Link the {number} with one match",
        number = count(sure.len() as u64)
    );
    let all = linking
        .filter(|_| sure.len() > 1)
        .map(|link| button("primary end", label, sure, link));
    let head = vec![
        text_heading(t!("Product code")),
        number_heading(t!("Tags")),
        text_heading(t!("Matches")),
    ];
    let rows = found
        .suggestions
        .iter()
        .map(|it| row(it, linking))
        .collect_view();
    view! {
        <div class="toolbar"><p>{unlinked}</p>{all}</div>
        <Table label=t!("Suggestions") head>{rows}</Table>
    }
    .into_any()
}

fn row(suggestion: &Suggestion, linking: Option<Linking>) -> impl IntoView + use<> {
    let candidate = |it: &Candidate| {
        let links = vec![new_link(suggestion, it)];
        view! {
            <li class="toolbar">
                {type_link(&it.found)}
                <span class="muted end">{format!("{} = {}", it.parameter, it.value)}</span>
                {linking.map(|link| button("small", t!("Link").into(), links, link))}
            </li>
        }
    };
    view! {
        <tr>
            <th scope="row">{suggestion.product.clone()}</th>
            <td class="number">{count(suggestion.tags)}</td>
            <td><ul class="candidates">{suggestion.candidates.iter().map(candidate).collect_view()}</ul></td>
        </tr>
    }
}

fn new_link(suggestion: &Suggestion, candidate: &Candidate) -> NewLink {
    NewLink {
        product: suggestion.product.clone(),
        type_id: candidate.found.type_id.clone(),
        ..NewLink::default()
    }
}

fn button(class: &'static str, label: String, links: Vec<NewLink>, link: Linking) -> AnyView {
    let hydrated = use_hydrated();
    let is_off = move || !hydrated.get() || link.pending().get();
    let send = move |_| drop(link.dispatch(links.clone()));
    view! { <button class=class disabled=is_off on:click=send>{label}</button> }.into_any()
}
