//! Asks before unsaved work is left behind.

use leptos::{ev, prelude::*};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, Event, HtmlAnchorElement};

pub fn ask_before_leaving(is_changed: Memo<bool>) {
    let unload = window_event_listener(ev::beforeunload, move |event| {
        if is_changed.get_untracked() {
            event.prevent_default();
        }
    });
    on_cleanup(|| unload.remove());

    // The router follows links from the window, so a listener on the document comes before it.
    Effect::new(move |_| {
        Clicks::hear(move |click| {
            if is_changed.get_untracked()
                && leads_away(&click) == Some(true)
                && !window()
                    .confirm_with_message(t!("Leave without saving your changes?"))
                    .unwrap_or(true)
            {
                click.prevent_default();
            }
        })
    });
}

fn leads_away(click: &Event) -> Option<bool> {
    let target: Element = click.target()?.dyn_into().ok()?;
    let link: HtmlAnchorElement = target.closest("a[href]").ok()??.dyn_into().ok()?;
    Some(link.pathname() != location().pathname().ok()?)
}

/// Listens until it is dropped, as an effect's value is when the effect goes.
struct Clicks(Closure<dyn Fn(Event)>);

impl Clicks {
    fn hear(listener: impl Fn(Event) + 'static) -> Self {
        let clicks = Self(Closure::new(listener));
        _ = document().add_event_listener_with_callback("click", clicks.0.as_ref().unchecked_ref());
        clicks
    }
}

impl Drop for Clicks {
    fn drop(&mut self) {
        _ = document()
            .remove_event_listener_with_callback("click", self.0.as_ref().unchecked_ref());
    }
}
