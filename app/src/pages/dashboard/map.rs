//! The zones, as a map or as a table.

mod list;
mod tile;

use leptos::prelude::*;

use self::{list::ZoneList, tile::ZoneTile};
use super::{State, floor::Floor, live::Live};
use crate::components::{Choice, Empty, Icon, icon};

#[component]
pub fn FloorPanel(live: Live, state: State) -> impl IntoView {
    let is_list = Memo::new(move |_| state.shown.read().list);
    let choice = move |list: bool, label: &'static str| {
        let href = move || state.href(|shown| shown.list = list);
        view! { <Choice href chosen=move || is_list.get() == list>{label}</Choice> }
    };
    let content = move || match (live.site.read().zones.is_empty(), is_list.get()) {
        (true, _) => view! {
            <Empty icon=icon::GRID title=t!("This warehouse has no zones")>
                <p>{t!("A supervisor lays them out under Set up.")}</p>
            </Empty>
        }
        .into_any(),
        (false, true) => view! { <ZoneList live state /> }.into_any(),
        (false, false) => view! { <Map live state /> }.into_any(),
    };
    view! {
        <section class="panel floor" aria-label=t!("Floor")>
            <div class="toolbar">
                <h2>{t!("Floor")}</h2>
                <ul class="legend end" hidden=is_list>
                    <li><span class="shades"></span>{t!("Fewer to more tags")}</li>
                    <li class="bad"><Icon path=icon::ALERT />{t!("Open alerts")}</li>
                    <li class="warning"><Icon path=icon::NO_SIGNAL />{t!("No reader heard")}</li>
                </ul>
                <nav class="segments" aria-label=t!("Floor as")>
                    {choice(false, t!("Map"))}
                    {choice(true, t!("List"))}
                </nav>
            </div>
            {content}
        </section>
    }
}

#[component]
fn Map(live: Live, state: State) -> impl IntoView {
    let floor = Floor::new(&live.site.read_untracked().zones);
    let fullest = Memo::new(move |_| {
        let zones = live.zones.read();
        zones.values().map(|zone| zone.count).max().unwrap_or(0)
    });
    let (view_box, caption) = (floor.view_box(), floor.caption);
    let caption = caption
        .map(|(x, y)| view! { <text class="caption" x=x y=y>{t!("Not on the plan")}</text> });
    let tile = move |tile| view! { <ZoneTile tile fullest live state /> };
    view! {
        <svg class="map" viewBox=view_box role="group" aria-label=t!("Floor map")>
            {caption}
            {floor.tiles.into_iter().map(tile).collect_view()}
        </svg>
    }
}
