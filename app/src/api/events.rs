//! One connection to a site's stream of events, from a browser.

use futures::{StreamExt, channel::mpsc};
use model::{
    alert::Alert,
    live::{Snapshot, Update},
    stock::Goods,
};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{EventSource, MessageEvent};

use super::site_route;
use crate::address::with_query;

const NAMES: [&str; 4] = ["snapshot", "update", "alert", "error"];

pub enum Event {
    Snapshot(Box<Snapshot>),
    Update(Update),
    Alert(Box<Alert>),
}

/// Dropping it closes the connection. A browser's own reconnecting is not used, since that gives
/// up at the first refusal, such as a proxy's while the server restarts.
pub struct Events {
    source: EventSource,
    listener: Closure<dyn Fn(web_sys::Event)>,
    received: mpsc::UnboundedReceiver<web_sys::Event>,
}

impl Events {
    pub fn open(site: &str, goods: &Goods) -> Option<Self> {
        let source = EventSource::new(&with_query(&site_route(site, "events"), goods)).ok()?;
        // It is emptied after each event, before the browser delivers the next.
        let (sender, received) = mpsc::unbounded();
        let listener: Closure<dyn Fn(web_sys::Event)> =
            Closure::new(move |event| _ = sender.unbounded_send(event));
        for name in NAMES {
            _ = source.add_event_listener_with_callback(name, listener.as_ref().unchecked_ref());
        }
        Some(Self {
            source,
            listener,
            received,
        })
    }

    /// `None` once the connection has failed, or has sent what this page cannot read.
    pub async fn next(&mut self) -> Option<Event> {
        let event: MessageEvent = self.received.next().await?.dyn_into().ok()?;
        let data = event.data().as_string()?;
        match &*event.type_() {
            "snapshot" => serde_json::from_str(&data).ok().map(Event::Snapshot),
            "update" => serde_json::from_str(&data).ok().map(Event::Update),
            "alert" => serde_json::from_str(&data).ok().map(Event::Alert),
            _ => None,
        }
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        let listener = self.listener.as_ref().unchecked_ref();
        for name in NAMES {
            _ = self
                .source
                .remove_event_listener_with_callback(name, listener);
        }
        self.source.close();
    }
}
