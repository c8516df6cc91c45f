//! Arrivals, departures and packing as EPCIS 2.0 events, oldest first.

mod event;
mod query;

use std::time::{Duration, Instant};

use catalog::PartFilter;
use serde_json::{Value, json};

use self::event::Event;
pub use self::query::{PAGE_TOKEN, Query};
use crate::{
    Error, Shared, Warehouse,
    history::{HandlingRow, Merge, Source},
    tracker::Tracker,
};

const CONTEXT: &str = "https://ref.gs1.org/standards/epcis/2.0.0/epcis-context.jsonld";
const LONGEST_SEARCH: Duration = Duration::from_secs(30);

pub struct Page {
    /// An `EPCISQueryDocument`.
    pub document: Value,
    /// Unless this is the last.
    pub next_token: Option<String>,
}

impl Warehouse {
    pub async fn epcis_events(&self, query: Query) -> Result<Page, Error> {
        let shared = self.shared.clone();
        self.shared
            .searches
            .run(move || page(&shared, &query))
            .await
    }
}

fn page(shared: &Shared, query: &Query) -> Result<Page, Error> {
    let (until, mut events) = (Instant::now() + LONGEST_SEARCH, Vec::new());
    for tracker in shared.settings().trackers.values() {
        events.extend(first_at(shared, tracker, query, until).map_err(|error| match Instant::now() > until {
            true => Error::TooLarge(format!(
                "The search took over {LONGEST_SEARCH:?}. Narrow it with GE_eventTime and LT_eventTime."
            )),
            false => error,
        })?);
    }
    events.sort_by(|a, b| a.position().cmp(&b.position()));
    let has_more = events.len() > query.per_page;
    events.truncate(query.per_page);
    let results = json!({
        "queryName": "SimpleEventQuery",
        "resultsBody": {"eventList": Vec::from_iter(events.iter().map(Event::to_json))},
    });
    Ok(Page {
        next_token: events.last().filter(|_| has_more).map(query::token_after),
        document: json!({
            "@context": [CONTEXT],
            "type": "EPCISQueryDocument",
            "schemaVersion": "2.0",
            "creationDate": catalog::now(),
            "epcisBody": {"queryResults": results},
        }),
    })
}

/// A site's first page, and one event more.
fn first_at(
    shared: &Shared,
    tracker: &Tracker,
    query: &Query,
    until: Instant,
) -> Result<Vec<Event>, Error> {
    let filter = PartFilter {
        times_ms: query.times(),
        arrived_from_ms: query.recorded.start,
    };
    let event = |row| Event {
        site: tracker.id.clone(),
        row,
    };
    let is_in_time = |row: &HandlingRow| filter.times_ms.contains(&row.handling.time);
    let unsaved = shared
        .storage
        .wait(tracker.lock())?
        .unsaved(filter.arrived_from_ms, is_in_time);
    let mut sources = shared.storage.sources(&tracker.id, &filter)?;
    sources.extend(Source::in_memory(unsaved));
    let rows = Merge::new(shared, sources, is_in_time).only_while(|| Instant::now() <= until);
    let events = rows.map(|row| row.map(event));
    let wanted = events.filter(|event| event.as_ref().map_or(true, |event| query.admits(event)));
    wanted.take(query.per_page + 1).collect()
}
