//! The filters in force, each as a link that removes it.

use leptos::prelude::*;
use model::browse::{Facet, LibraryFilter};

use super::{facets, state::State};
use crate::{
    components::{Icon, icon},
    text::count,
};

#[component]
pub fn Chips(state: State) -> impl IntoView {
    let chip = move |(text, without): (String, LibraryFilter)| {
        let href = state.href(|filter| *filter = without);
        let label = t!("Remove {text}", text);
        view! {
            <a class="chip" href=href aria-label=label data-noscroll>
                <span class="clip">{text}</span>
                <Icon path=icon::CLOSE />
            </a>
        }
    };
    move || {
        let chips = chips(&state.filter.read());
        let clear = (chips.len() > 1)
            .then(|| view! { <a href=state.href_unfiltered()>{t!("Clear all")}</a> });
        view! { {chips.into_iter().map(chip).collect_view()} {clear} }
    }
}

/// Each part of the filter in words, and the filter without it.
fn chips(filter: &LibraryFilter) -> Vec<(String, LibraryFilter)> {
    let mut chips = Vec::new();
    let mut add = |text: String, remove: &dyn Fn(&mut LibraryFilter)| {
        let mut without = LibraryFilter {
            page: None,
            ..filter.clone()
        };
        remove(&mut without);
        chips.push((text, without));
    };
    if filter.retired {
        add(t!("Retired").into(), &|filter| filter.retired = false);
    }
    if filter.in_stock {
        add(t!("In stock").into(), &|filter| filter.in_stock = false);
    }
    if !filter.id.is_empty() {
        add(
            t!(
                "Among {number} chosen",
                number = count(filter.id.len() as u64)
            ),
            &|filter| filter.id.clear(),
        );
    }
    match &*filter.fails {
        "" => {}
        "*" => add(t!("Fails a standard").into(), &|filter| {
            filter.fails.clear()
        }),
        id => add(t!("Fails: {id}", id), &|filter| filter.fails.clear()),
    }
    if !filter.q.is_empty() {
        add(t!("Search: {q}", q = filter.q), &|filter| filter.q.clear());
    }
    for facet in Facet::ALL {
        for value in filter.chosen(facet) {
            let text = format!("{}: {}", facets::title(facet), facets::label(value));
            add(text, &|filter| facets::toggle(filter, facet, value));
        }
    }
    if !filter.material_contains.is_empty() {
        let text = t!(
            "Material contains: {material_contains}",
            material_contains = filter.material_contains
        );
        add(text, &|filter| filter.material_contains.clear());
    }
    for (index, condition) in filter.conditions().iter().enumerate() {
        add(condition.describe(), &|filter| {
            let mut conditions = filter.conditions();
            conditions.remove(index);
            if conditions.is_empty() {
                (filter.exact, filter.kind) = (false, String::new());
            }
            filter.set_conditions(conditions);
        });
    }
    if filter.exact {
        add(t!("No aliases").into(), &|filter| filter.exact = false);
    }
    if !filter.kind.is_empty() {
        add(t!("Kind: {kind}", kind = filter.kind), &|filter| {
            filter.kind.clear()
        });
    }
    if !filter.guid.is_empty() {
        add(t!("GUID: {guid}", guid = filter.guid), &|filter| {
            filter.guid.clear()
        });
    }
    chips
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::address::with_query;

    #[test]
    fn a_chip_removes_only_itself_and_returns_to_the_first_page() {
        let query =
            "category=Doors&param=Width&is=&min=0.8+m&max=1+m&param=Cost&is=&min=&max=&page=3";
        let chips = chips(&serde_html_form::from_str(query).unwrap());
        let chips: Vec<_> = chips
            .iter()
            .map(|(text, rest)| format!("{text} -> {}", with_query("/", rest)))
            .collect();
        assert_eq!(
            chips,
            [
                "Category: Doors -> /?param=Width&param=Cost&is=&is=&min=0.8+m&min=&max=1+m&max=",
                "Width ≥ 0.8 m and ≤ 1 m -> /?category=Doors&param=Cost&is=&min=&max=",
                "Has Cost -> /?category=Doors&param=Width&is=&min=0.8+m&max=1+m",
            ]
        );
    }
}
