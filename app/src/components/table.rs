//! Tables, and the links that choose what they show.

use leptos::{html::Div, prelude::*};

/// A table that scrolls under its headings. `head` is the cells of the heading row.
#[component]
pub fn Table(label: &'static str, head: Vec<AnyView>, children: Children) -> impl IntoView {
    // A new page of rows reuses the last one's elements, and would start scrolled to its end.
    let frame = NodeRef::<Div>::new();
    Effect::new(move || {
        frame
            .get()
            .into_iter()
            .for_each(|frame| frame.set_scroll_top(0))
    });
    view! {
        <div class="table" node_ref=frame role="group" aria-label=label tabindex="0">
            <table aria-label=label>
                <thead><tr>{head}</tr></thead>
                <tbody>{children()}</tbody>
            </table>
        </div>
    }
}

pub fn text_heading(text: impl Into<String>) -> AnyView {
    view! { <th scope="col">{text.into()}</th> }.into_any()
}

pub fn number_heading(text: impl Into<String>) -> AnyView {
    view! { <th scope="col" class="number">{text.into()}</th> }.into_any()
}

/// A link that is one of several ways to show the page, and says whether it is the chosen one.
#[component]
pub fn Choice(
    href: impl Fn() -> String + Send + 'static,
    chosen: impl Fn() -> bool + Send + 'static,
    children: Children,
) -> impl IntoView {
    view! {
        <a href=href aria-current=move || chosen().then_some("true") data-noscroll>{children()}</a>
    }
}
