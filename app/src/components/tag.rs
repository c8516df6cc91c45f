//! A tag's EPC, leading to its page.

use leptos::prelude::*;
use model::epc::Epc;

use crate::address;

#[component]
pub fn TagLink(epc: Epc) -> impl IntoView {
    view! { <a class="epc" href=address::item(&epc)>{epc.to_string()}</a> }
}
