//! Makes Back and Forward return to a page as it was left.

use std::collections::VecDeque;

use leptos::{ev, prelude::*};
use leptos_router::{NavigateOptions, hooks::use_navigate};

const REMEMBERED_PLACES: usize = 50;

/// How far down each page was when the user last touched it. A browser restores that too early
/// for us: before the page's data has come, when there is nothing to scroll.
#[derive(Clone, Copy)]
pub struct Places {
    /// Addresses with their scroll offsets, the latest first.
    left: StoredValue<VecDeque<(String, f64)>>,
    /// The offset to go to once the page has loaded.
    returning: StoredValue<Option<f64>>,
}

impl Places {
    /// Call it once, inside the router.
    pub fn follow() -> Self {
        let places = Self {
            left: StoredValue::default(),
            returning: StoredValue::default(),
        };
        let navigate = use_navigate();
        // Not `click`, which the router has acted on by the time that we hear of it.
        let press = window_event_listener(ev::pointerdown, move |_| places.remember());
        let key = window_event_listener(ev::keydown, move |_| places.remember());
        let travel = window_event_listener(ev::popstate, move |_| {
            places.recall();
            // The router adds no history entry for the address that it last went to, and loses
            // track of that address after Forward. Going to where we already are puts it right.
            let options = NavigateOptions {
                replace: true,
                scroll: false,
                ..Default::default()
            };
            navigate(&here(), options);
        });
        on_cleanup(|| {
            [press, key, travel]
                .into_iter()
                .for_each(WindowListenerHandle::remove)
        });
        places
    }

    /// For a view to call when its data has come.
    pub fn restore(self) {
        if let Some(offset) = self.returning.write_value().take() {
            request_animation_frame(move || window().scroll_to_with_x_and_y(0.0, offset));
        }
    }

    fn remember(self) {
        self.returning.set_value(None);
        let (here, mut left) = (here(), self.left.write_value());
        left.retain(|(address, _)| *address != here);
        left.push_front((here, window().scroll_y().unwrap_or_default()));
        left.truncate(REMEMBERED_PLACES);
    }

    fn recall(self) {
        let (here, left) = (here(), self.left.read_value());
        let place = left.iter().find(|(address, _)| *address == here);
        self.returning.set_value(place.map(|(_, offset)| *offset));
    }
}

fn here() -> String {
    location().href().unwrap_or_default()
}
