//! What is wrong with the library, and the standards that it is held to.

mod findings;
mod form;
mod standards;

use leptos::prelude::*;

pub use self::{findings::Findings, standards::Standards};
use crate::components::PageTabs;

const FINDINGS: &str = "/health";
const STANDARDS: &str = "/health/standards";

fn tabs() -> impl IntoView {
    view! { <PageTabs label=t!("Health") pages=&[(FINDINGS, later!("Findings")), (STANDARDS, later!("Standards"))] /> }
}
