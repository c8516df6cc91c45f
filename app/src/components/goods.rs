//! A type in the library, and where its goods are.

use leptos::prelude::*;
use model::{link::LibraryType, stock::Holding};

use super::Thumbnail;
use crate::{address, api::SiteNames, text::count};

/// It leads to its family's stock.
pub fn type_link(found: &LibraryType) -> AnyView {
    let LibraryType {
        family_id: id,
        revision,
        has_thumbnail: exists,
        ..
    } = *found;
    view! {
        <a class="pictured" href=address::family_stock(id) title=found.collection.clone()>
            <Thumbnail id revision exists />
            <span>{found.family.clone()} " " <span class="muted">{found.type_name.clone()}</span></span>
        </a>
    }
    .into_any()
}

/// Each zone leads to its goods on the dashboard, which calls them `label`.
pub fn shelves(type_id: &str, label: &str, holdings: &[Holding], names: &SiteNames) -> AnyView {
    let shelf = |Holding {
                     site,
                     zone,
                     quantity,
                 }: &Holding| {
        let href = address::shelf(site, zone, type_id, label);
        view! { <li><a href=href>{zone.clone()}</a> " " <span class="count">{count(*quantity)}</span></li> }
    };
    let site = |here: &[Holding]| {
        view! {
            <dt>{names.of(&here[0].site)}</dt>
            <dd><ul>{here.iter().map(shelf).collect_view()}</ul></dd>
        }
    };
    let sites = holdings
        .chunk_by(|a, b| a.site == b.site)
        .map(site)
        .collect_view();
    (!holdings.is_empty())
        .then(|| view! { <dl class="shelves">{sites}</dl> })
        .into_any()
}
