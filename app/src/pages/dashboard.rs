//! One site, live.

mod alerts;
mod feed;
mod figures;
mod floor;
mod flow;
mod goods;
mod health;
mod live;
mod map;
mod moves;
mod readers;
mod zone;

use std::time::Duration;

pub use floor::{Area, Floor, fitted};
pub use health::is_heard;
use leptos::prelude::*;
use model::{people::Permission, stock::Goods};
use serde::{Deserialize, Serialize};

use self::{
    alerts::OpenAlerts,
    feed::{Feed, Freshness, Staleness},
    figures::Figures,
    flow::FlowChart,
    goods::Opening,
    live::Live,
    map::FloorPanel,
    moves::LatestMoves,
    readers::Readers,
    zone::ZoneSheet,
};
use crate::{
    address::{self, use_query_or_default, use_segment, with_query},
    api::{SiteNames, load},
    components::{Heading, Loaded, Notice, Tone},
    session::Session,
    timer,
};

const RETRY_PAUSE: Duration = Duration::from_secs(5);

#[component]
pub fn Dashboard() -> impl IntoView {
    let state = State {
        site: use_segment("id"),
        shown: use_query_or_default(),
    };
    let snapshot = load(
        move || (state.site.get(), state.shown.read().goods()),
        Opening::fetch,
    );
    // A screen on a wall has nobody to press "Try again".
    Effect::new(move || {
        if matches!(&*snapshot.read(), Some(Err(problem)) if problem.status >= 500) {
            timer::every(RETRY_PAUSE, async move || snapshot.refetch());
        }
    });
    view! {
        <div class="dashboard">
            <Loaded data=snapshot heading=t!("Warehouse") let:opening>
                <Board opening=Opening::clone(&opening) state />
            </Loaded>
            <Show when=move || state.shown.read().zone.is_some()><ZoneSheet state /></Show>
        </div>
    }
}

#[component]
fn Board(opening: Opening, state: State) -> impl IntoView {
    let Opening {
        snapshot,
        goods,
        refusal,
        queries,
    } = opening;
    let is_whole = goods.is_all();
    let refusal = refusal.map(
        |it| view! { <Notice tone=Tone::Warning>{it.detail} " " {t!("All goods are shown.")}</Notice> },
    );
    let id = snapshot.site.id.clone();
    let live = Live::new(snapshot);
    let feed = Feed::follow(id.clone(), goods, live);
    let may_set_up = Session::current().may(Permission::Supervise);
    let title = Memo::new(move |_| SiteNames::title(&live.site.read()));
    let heading = move || {
        let items = with_query("/items", &[("site", &id)]);
        let (setup, chooser) = (address::site_setup(&id), goods::chooser(state, &queries));
        view! {
            <Heading title=title.get()>
                <Freshness feed live />
                {chooser}
                <a class="button end" href=items>{t!("Items")}</a>
                {may_set_up.then(|| view! { <a class="button" href=setup>{t!("Set up")}</a> })}
            </Heading>
        }
    };
    view! {
        {heading}
        <Staleness feed live />
        {refusal}
        <div class="board" class:stale=move || feed.is_stale()>
            <Figures live is_whole />
            <div class="board-wide">
                <FloorPanel live state />
                <div class="board-pair">
                    {is_whole.then(|| view! { <FlowChart live /> })}
                    <Readers live />
                </div>
            </div>
            <div class="board-side"><OpenAlerts live /><LatestMoves live /></div>
        </div>
    }
}

/// What the dashboard's address says.
#[derive(Clone, Copy)]
struct State {
    site: Memo<String>,
    shown: Memo<Shown>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Shown {
    /// Shows the zones as a table, in place of the map.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    list: bool,
    /// The zone whose tags are listed, and the page of them.
    zone: Option<String>,
    page: Option<u32>,
    /// A saved query, or a type and what to call it, whose goods alone are shown.
    query: Option<i64>,
    type_id: Option<String>,
    label: Option<String>,
}

impl Shown {
    fn goods(&self) -> Goods {
        Goods {
            query: self.query,
            type_id: self.type_id.clone(),
        }
    }

    fn show_all_goods(&mut self) {
        (self.query, self.type_id, self.label) = (None, None, None);
    }
}

impl State {
    /// The address after a change. It is of a zone's first page unless the change says so.
    fn href(self, change: impl FnOnce(&mut Shown)) -> String {
        let mut shown = Shown {
            page: None,
            ..self.shown.get()
        };
        change(&mut shown);
        with_query(&address::site(&self.site.read()), &shown)
    }
}
