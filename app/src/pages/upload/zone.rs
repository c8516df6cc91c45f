//! Where files are dropped or picked.

use leptos::{ev, prelude::*, task::spawn_local};
use web_sys::{Event, HtmlInputElement};

use super::{pick::Selection, queue::Uploads};
use crate::components::{Icon, icon, use_hydrated};

/// The whole window takes a drop: a browser would leave the page for a file that missed the zone.
#[component]
pub fn DropZone() -> impl IntoView {
    let uploads = Uploads::current();
    let dragging = RwSignal::new(false);
    let listing = RwSignal::new(false);
    let listeners = [
        window_event_listener(ev::dragover, move |event| {
            event.prevent_default();
            dragging.set(true);
        }),
        window_event_listener(ev::dragleave, move |_| dragging.set(false)),
        window_event_listener(ev::drop, move |event| {
            event.prevent_default();
            dragging.set(false);
            let Some(selection) = event.data_transfer().as_ref().map(Selection::of_drop) else {
                return;
            };
            listing.set(true);
            spawn_local(async move {
                uploads.add(selection.await);
                listing.try_set(false);
            });
        }),
    ];
    on_cleanup(|| listeners.into_iter().for_each(WindowListenerHandle::remove));
    let invitation = move || {
        if listing.get() {
            t!("Listing the files…")
        } else {
            t!("Drop files, a folder or a zip here")
        }
    };

    view! {
        <div class="drop" class:dragging=dragging>
            <Icon path=icon::UPLOAD />
            <h2>{invitation}</h2>
            <p>
                {t!("Families (.rfa), templates (.rft), type catalogs (.txt) and JSON. \
                    A folder becomes a collection.")}
            </p>
            <div class="actions">
                <Picker label=t!("Choose a folder") folder=true />
                <Picker label=t!("Choose files") folder=false />
            </div>
        </div>
    }
}

#[component]
fn Picker(label: &'static str, folder: bool) -> impl IntoView {
    let uploads = Uploads::current();
    let hydrated = use_hydrated();
    let pick = move |event: Event| {
        let input = event_target::<HtmlInputElement>(&event);
        if let Some(list) = input.files() {
            uploads.add(Selection::of_list(&list));
        }
        // Otherwise picking the same files again would not count as a change.
        input.set_value("");
    };
    let waiting = move || !hydrated.get();
    let input =
        view! { <input class="unseen" type="file" multiple disabled=waiting on:change=pick /> };
    let input = input.attr("webkitdirectory", folder);
    view! { <label class="button" class:primary=folder>{label}{input}</label> }
}
