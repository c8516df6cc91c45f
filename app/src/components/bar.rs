//! A share of a whole, drawn beside the number that states it.

use leptos::prelude::*;

#[component]
pub fn Bar(part: u64, whole: u64) -> impl IntoView {
    let percent = 100.0 * part as f64 / whole.max(1) as f64;
    view! { <span class="bar"><span style=format!("width: {percent:.1}%")></span></span> }
}
