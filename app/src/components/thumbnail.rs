//! A family's picture.

use leptos::prelude::*;
use model::family::FamilyId;

use super::{Icon, icon};
use crate::api::family_file;

#[component]
pub fn Thumbnail(
    id: FamilyId,
    revision: u32,
    exists: bool,
    #[prop(optional, into)] alt: String,
) -> impl IntoView {
    if exists {
        let src = family_file(id, revision, "thumbnail");
        view! { <span class="thumbnail"><img loading="lazy" alt=alt src=src /></span> }.into_any()
    } else {
        view! { <span class="thumbnail absent" title=t!("No picture")><Icon path=icon::CUBE /></span> }
            .into_any()
    }
}
