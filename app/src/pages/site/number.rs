//! A cell that holds a number.

use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement};

/// It takes a number once that is typed whole, and goes back to its value if given anything else.
pub fn number_cell(
    label: impl Fn() -> String + Send + 'static,
    value: impl Fn() -> f64 + Copy + Send + 'static,
    set: impl Fn(f64) + 'static,
) -> AnyView {
    let text = move || value().to_string();
    let change = move |event: Event| {
        let field = event_target::<HtmlInputElement>(&event);
        if field.value_as_number().is_finite() {
            set(field.value_as_number());
        }
        field.set_value(&untrack(text));
    };
    view! {
        <td class="number fit">
            <input
                type="number"
                step="any"
                aria-label=label
                value=untrack(text)
                prop:value=text
                on:change=change
            />
        </td>
    }
    .into_any()
}
