//! The filters in force, each as a link that removes it.

use leptos::prelude::*;
use model::browse::{Condition, Facet, LibraryFilter};

use super::{facets, state::State};
use crate::components::{Icon, icon};

#[component]
pub fn Chips(state: State) -> impl IntoView {
    let chip = move |(text, without): (String, LibraryFilter)| {
        let href = state.href(|filter| *filter = without);
        let label = format!("Remove {text}");
        view! {
            <a class="chip" href=href aria-label=label data-noscroll>
                <span class="clip">{text}</span>
                <Icon path=icon::CLOSE />
            </a>
        }
    };
    move || {
        let chips = chips(&state.filter.read());
        let clear =
            (chips.len() > 1).then(|| view! { <a href=state.href_unfiltered()>"Clear all"</a> });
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
        add("Retired".into(), &|filter| filter.retired = false);
    }
    if !filter.q.is_empty() {
        add(format!("Search: {}", filter.q), &|filter| filter.q.clear());
    }
    for facet in Facet::ALL {
        for value in filter.chosen(facet) {
            let text = format!("{}: {}", facets::title(facet), facets::label(value));
            add(text, &|filter| facets::toggle(filter, facet, value));
        }
    }
    if !filter.material_contains.is_empty() {
        let text = format!("Material contains: {}", filter.material_contains);
        add(text, &|filter| filter.material_contains.clear());
    }
    for (index, condition) in filter.conditions().iter().enumerate() {
        add(describe(condition), &|filter| {
            let mut conditions = filter.conditions();
            conditions.remove(index);
            filter.set_conditions(conditions);
        });
    }
    chips
}

fn describe(
    Condition {
        param,
        is,
        min,
        max,
    }: &Condition,
) -> String {
    let tests = [("=", is), ("≥", min), ("≤", max)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty());
    let tests: Vec<_> = tests.map(|(sign, text)| format!("{sign} {text}")).collect();
    if tests.is_empty() {
        format!("Has {param}")
    } else {
        format!("{param} {}", tests.join(" and "))
    }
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
