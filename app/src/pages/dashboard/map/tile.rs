//! One zone on the map.

use leptos::prelude::*;
use model::live::{Gauge, ZoneCount};
use web_sys::MouseEvent;

use crate::{
    components::{icon, use_go},
    pages::dashboard::{
        State,
        floor::{Area, Tile, fitted},
        live::Live,
    },
    text::{count, counted, reading},
};

/// The size of a zone's name where it has room, in the map's units.
const TEXT: f64 = 20.0;
const COUNT_TO_TEXT: f64 = 1.8;
const MARK: f64 = 22.0;

/// What a tile shows. It is redrawn only when this changes.
#[derive(Clone, Default, PartialEq)]
struct Face {
    count: u32,
    gauge: String,
    /// Empty unless the gauge is old.
    age: String,
    alerts: u32,
    is_deaf: bool,
    /// All of that and more, for whoever cannot see the tile or hovers over it.
    words: String,
}

#[component]
pub fn ZoneTile(tile: Tile, fullest: Memo<u32>, live: Live, state: State) -> impl IntoView {
    let (area, name) = (tile.area, StoredValue::new(tile.zone.id));
    let face = Memo::new(move |_| {
        let (name, zones) = (name.read_value(), live.zones.read());
        let face = |zone| Face::new(zone, live);
        zones.get(&*name).map(face).unwrap_or_default()
    });
    let href = move || state.href(|shown| shown.zone = Some(name.get_value()));
    let chosen =
        move || (state.shown.read().zone.as_ref() == Some(&*name.read_value())).then_some("true");
    // The router takes over only HTML's links.
    let go = use_go();
    let open = move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key() || event.shift_key()) {
            event.prevent_default();
            go.run((untrack(href), false));
        }
    };
    let fill = move || {
        let share = f64::from(face.read().count) / f64::from(fullest.get().max(1));
        format!("--full: {share:.1}")
    };
    let words = move || face.read().words.clone();
    view! {
        <g
            class="zone"
            class:alarmed=move || { face.read().alerts > 0 }
            class:outdated=move || !face.read().age.is_empty()
            class:deaf=move || face.read().is_deaf
            style=fill
        >
            <a href=href aria-label=words aria-current=chosen on:click=open>
                <title>{words}</title>
                <rect class="area" x=area.x y=area.y width=area.w height=area.h rx="5" />
                {move || labels(&name.read_value(), &face.read(), area)}
                {move || marks(&face.read(), area)}
            </a>
        </g>
    }
}

impl Face {
    fn new(zone: &ZoneCount, live: Live) -> Self {
        let is_deaf = live.is_deaf(&zone.zone);
        let is_temperature = |gauge: &&Gauge| gauge.metric.starts_with("temp");
        let gauges = || zone.measurements.iter();
        let gauge = gauges().find(is_temperature).or(gauges().next());
        let value = |gauge: &Gauge| live.reading(gauge);

        let mut words = vec![format!("{}: {}", zone.zone, counted(zone.count, "tag"))];
        words.extend(
            (zone.unheard > 0).then(|| t!("{unheard} unheard", unheard = count(zone.unheard))),
        );
        words.extend(gauges().map(|gauge| format!("{} {}", gauge.metric, value(gauge))));
        words.extend((zone.open_alerts > 0).then(|| counted(zone.open_alerts, "open alert")));
        words.extend(is_deaf.then(|| t!("no reader heard").into()));
        Self {
            count: zone.count,
            gauge: gauge
                .map(|gauge| reading(&gauge.metric, gauge.value))
                .unwrap_or_default(),
            age: gauge.and_then(|gauge| live.age(gauge)).unwrap_or_default(),
            alerts: zone.open_alerts,
            is_deaf,
            words: words.join(", "),
        }
    }
}

/// The name, the count, the gauge and its age: one over another, or side by side in a long, low zone.
fn labels(name: &str, face: &Face, area: Area) -> impl IntoView + use<> {
    let lines = [
        ("name", name.to_owned(), 1.0),
        ("tags", count(face.count), COUNT_TO_TEXT),
        ("gauge", face.gauge.clone(), 0.95),
        ("age", face.age.clone(), 0.95),
    ];
    let is_low = area.w > 2.5 * area.h && area.h < 4.0 * TEXT;
    let places = lines.iter().filter(|(_, text, _)| !text.is_empty()).count() as f64;
    let (size, room) = if is_low {
        (TEXT.min(area.h / 2.2), area.w / places)
    } else {
        (TEXT.min(area.h / (places + 1.6).max(1.5 * places)), area.w)
    };
    let mut place = -(places - 1.0) / 2.0;
    let line = |(class, text, scale): (&'static str, String, f64)| {
        let (mut x, mut y) = (area.x + area.w / 2.0, area.y + area.h / 2.0);
        if is_low {
            x += place * room;
        } else {
            y += place * 1.5 * size;
        }
        place += 1.0;
        let size = fitted(&text, scale * size, 0.96 * room);
        view! { <text class=class x=x y=y font-size=size>{text}</text> }
    };
    let lines = lines.into_iter().filter(|(_, text, _)| !text.is_empty());
    lines.map(line).collect_view()
}

/// They straddle the zone's upper edge: a silent reader on the left, and alerts on the right.
fn marks(face: &Face, area: Area) -> impl IntoView + use<> {
    let scale = (area.w / (3.5 * MARK)).min(area.h / (1.5 * MARK)).min(1.0);
    let mark = |class: &'static str, path: &'static str, text: String, is_right: bool| {
        let digits = text.len() as f64;
        let width = MARK + 9.0 * digits + digits.min(1.0) * 4.0;
        let x = if is_right {
            area.x + area.w - (width - 5.0) * scale
        } else {
            area.x - 5.0 * scale
        };
        let place = format!("translate({x} {}) scale({scale})", area.y - 12.0 * scale);
        view! {
            <g class=class transform=place>
                <rect width=width height=MARK rx=MARK / 2.0 />
                <path d=path transform="translate(3.5 2.5)" />
                <text x=width - 6.0 y=MARK / 2.0>{text}</text>
            </g>
        }
    };
    let deaf = (face.is_deaf).then(|| mark("mark warning", icon::NO_SIGNAL, String::new(), false));
    let alerts = (face.alerts > 0).then(|| mark("mark bad", icon::ALERT, count(face.alerts), true));
    (deaf, alerts)
}
