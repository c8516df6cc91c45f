//! The floor in metres, where zones are dragged about.

use leptos::{prelude::*, svg::Svg};
use web_sys::PointerEvent;

use super::draft::{Draft, Key};
use crate::pages::dashboard::{Area, fitted};

const SMALLEST_FLOOR: Area = Area {
    x: 0.0,
    y: 0.0,
    w: 36.0,
    h: 18.0,
};

/// Free floor beyond the last zone, as a share of the width, to drag into.
const SPARE: f64 = 0.06;
const SNAP_M: f64 = 0.5;

/// The size of text and of handles, as a share of the floor's larger side.
const DETAIL: f64 = 0.022;

#[derive(Clone, Copy)]
struct Drag {
    key: Key,
    is_resizing: bool,
    /// The zone, and the pointer in pixels, when it began.
    area: Area,
    from: (i32, i32),
}

impl Drag {
    /// The zone once the pointer has gone so many metres, kept within `floor`.
    fn moved(self, right: f64, down: f64, floor: Area) -> Area {
        let Area { x, y, w, h } = self.area;
        let (last_x, last_y) = (floor.x + floor.w, floor.y + floor.h);
        let snapped = |metres: f64, least: f64, most: f64| {
            ((metres / SNAP_M).round() * SNAP_M).min(most).max(least) + 0.0
        };
        let mut area = self.area;
        if self.is_resizing {
            area.w = snapped(w + right, SNAP_M, last_x - x);
            area.h = snapped(h + down, SNAP_M, last_y - y);
        } else {
            area.x = snapped(x + right, floor.x, last_x - w);
            area.y = snapped(y + down, floor.y, last_y - h);
        }
        area
    }
}

#[component]
pub fn Plan(draft: RwSignal<Draft>, chosen: RwSignal<Option<Key>>) -> impl IntoView {
    let canvas = NodeRef::<Svg>::new();
    let drag = RwSignal::new(None::<Drag>);
    // It holds still during a drag, or the scale would change under the pointer.
    let floor = Memo::new(move |last: Option<&Area>| match last {
        Some(&last) if drag.read().is_some() => last,
        _ => floor_of(&draft.read()),
    });
    let begin = Callback::new(move |(begun, event): (Drag, PointerEvent)| {
        if let Some(canvas) = canvas.get_untracked().filter(|_| event.button() == 0) {
            _ = canvas.set_pointer_capture(event.pointer_id());
            chosen.set(Some(begun.key));
            drag.set(Some(begun));
        }
    });
    let follow = move |event: PointerEvent| {
        let Some((drag, canvas)) = drag.get_untracked().zip(canvas.get_untracked()) else {
            return;
        };
        let floor = floor.get_untracked();
        let metres_a_pixel = (floor.w / f64::from(canvas.client_width()))
            .max(floor.h / f64::from(canvas.client_height()));
        let right = f64::from(event.client_x() - drag.from.0) * metres_a_pixel;
        let down = f64::from(event.client_y() - drag.from.1) * metres_a_pixel;
        if right != 0.0 || down != 0.0 {
            draft
                .write()
                .set_area(drag.key, drag.moved(right, down, floor));
        }
    };
    let view_box = move || floor.with(|Area { x, y, w, h }| format!("{x} {y} {w} {h}"));
    let detail = Memo::new(move |_| floor.with(|floor| DETAIL * floor.w.max(floor.h)));
    let keys = move || Vec::from_iter(draft.read().zones.keys().copied());
    view! {
        <svg
            class="plan"
            node_ref=canvas
            viewBox=view_box
            role="img"
            aria-label=t!("The zones on a plan. The table has the same numbers.")
            on:pointermove=follow
            on:lostpointercapture=move |_| drag.set(None)
        >
            <pattern id="metre" width="1" height="1" patternUnits="userSpaceOnUse">
                <path d="M1 0H0V1" />
            </pattern>
            <rect
                x=move || floor.get().x
                y=move || floor.get().y
                width=move || floor.get().w
                height=move || floor.get().h
                fill="url(#metre)"
            />
            <For each=keys key=|key| *key let:key><Shape key draft chosen detail begin /></For>
        </svg>
    }
}

fn floor_of(draft: &Draft) -> Area {
    let zones = draft.zones.values().filter_map(Area::of);
    let used = zones.fold(Area::default(), Area::union);
    let spare = SPARE * used.w.max(used.h);
    SMALLEST_FLOOR.union(Area {
        w: (used.w + spare).ceil(),
        h: (used.h + spare).ceil(),
        ..used
    })
}

#[component]
fn Shape(
    key: Key,
    draft: RwSignal<Draft>,
    chosen: RwSignal<Option<Key>>,
    detail: Memo<f64>,
    begin: Callback<(Drag, PointerEvent)>,
) -> impl IntoView {
    let placed = Memo::new(move |_| {
        let draft = draft.read();
        let zone = draft.zones.get(&key)?;
        Some((zone.id.clone(), Area::of(zone)?))
    });
    let shape = move || {
        let ((name, area), detail) = (placed.get()?, detail.get());
        let grab = move |is_resizing| {
            move |event: PointerEvent| {
                let from = (event.client_x(), event.client_y());
                let drag = Drag {
                    key,
                    is_resizing,
                    area,
                    from,
                };
                begin.run((drag, event));
            }
        };
        let Area { x, y, w, h } = area;
        let size = fitted(&name, detail.min(0.7 * h), 0.9 * w);
        // Drawn large and scaled down, since browsers lay out tiny text coarsely.
        let middle = format!(
            "translate({} {}) scale({})",
            x + w / 2.0,
            y + h / 2.0,
            size / 16.0
        );
        Some(view! {
            <rect x=x y=y width=w height=h on:pointerdown=grab(false) />
            <text transform=middle>{name}</text>
            <circle cx=x + w cy=y + h r=0.3 * detail on:pointerdown=grab(true) />
        })
    };
    view! { <g class="shape" class:chosen=move || chosen.get() == Some(key)>{shape}</g> }
}
