//! What ties the goods in the warehouses to the library, and what schedules need of them.

mod form;
mod links;
mod schedule;
mod schedules;
mod suggestions;

use leptos::prelude::*;

pub use self::{
    form::{GoodsFields, TypeFields},
    links::Links,
    schedule::Schedule,
    schedules::Schedules,
    suggestions::Suggestions,
};
use crate::components::PageTabs;

const LINKS: &str = "/stock";
const SUGGESTIONS: &str = "/stock/suggestions";
const SCHEDULES: &str = "/stock/schedules";

fn tabs() -> impl IntoView {
    const PAGES: [(&str, &str); 3] = [
        (LINKS, later!("Links|to types")),
        (SUGGESTIONS, later!("Suggestions")),
        (SCHEDULES, later!("Schedules")),
    ];
    view! { <PageTabs label=t!("Stock") pages=&PAGES /> }
}
