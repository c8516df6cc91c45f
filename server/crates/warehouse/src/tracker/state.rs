//! All that a site's log adds up to. Replay and live running go through the one `apply`.

use std::{mem, sync::Arc, time::Instant};

use catalog::AlertChange;
use model::{alert::Alert, epc::Epc};
use serde::{Deserialize, Serialize};
use track::{Engine, Entry, Event, Millis, Subject};

use super::{given::Given, listed, repeats::Repeats};
use crate::{
    Error, date,
    envelope::{self, Packed},
    history::{Recent, Row},
    item_list::{Found, ItemList},
    live::Activity,
};

/// A file takes a block on disk and a read at a restart, however little it holds.
const LEAST_OBJECT_BYTES: usize = 4_000;

/// Past this, the census counts the site afresh.
const MOST_MOVES_KEPT: usize = 500_000;

/// What one log object holds.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub arrived: Millis,
    pub entries: Vec<Entry>,
    /// Set if the item list counts from here on as it was after this upload.
    pub item_list: Option<i64>,
}

/// What one log object gives for the catalog to keep.
#[derive(Default)]
pub struct Outcome {
    pub alerts: Vec<AlertChange>,
    /// Each with the site that it is for.
    pub messages: Vec<(String, Vec<u8>)>,
}

#[derive(Default)]
pub struct State {
    pub engine: Engine,
    pub activity: Activity,
    /// The tags that have moved since the census last looked. None if that is not known.
    pub moved: Option<Vec<Epc>>,
    pub(super) given: Given,
    pub(super) repeats: Repeats,
    /// Of the last log object applied, and of the last whose rows are in storage.
    pub(super) position: i64,
    pub(super) archived: i64,
    /// The rows that are not yet in storage: the newest, and those being written.
    pub(super) recent: Recent,
    pub(super) saving: Option<Arc<Recent>>,
    pub(super) tail: Tail,
}

/// The log since the last checkpoint.
#[derive(Default)]
pub struct Tail {
    pub bytes: usize,
    pub since: Option<Instant>,
    pub checkpoint_bytes: usize,
}

impl State {
    /// Takes the log's next object, which is `size_bytes` as stored.
    pub fn apply(
        &mut self,
        site: &Arc<str>,
        batch: &Batch,
        size_bytes: usize,
        items: &ItemList,
    ) -> Result<Outcome, Error> {
        self.position += 1;
        self.tail.bytes += size_bytes.max(LEAST_OBJECT_BYTES);
        self.tail.since.get_or_insert_with(Instant::now);
        let mut relisted = None;
        if let Some(upload) = batch.item_list {
            let before = mem::replace(&mut self.given.item_list, upload);
            let changed = listed::changed(&self.engine, items, before, upload)?;
            relisted = (!changed.is_empty()).then_some(Entry::Items(changed));
        }
        let (mut outcome, upload) = (Outcome::default(), self.given.item_list);
        for entry in relisted.iter().chain(&batch.entries) {
            self.given.note(entry);
            let stand_in = self.repeats.stand_in(entry);
            let news = stand_in.as_ref().unwrap_or(entry);
            if let Entry::Reads(_) | Entry::Message(_) = news {
                let arriving = listed::arriving(&self.engine, items, upload, news)?;
                self.engine.expect_only(&arriving);
            }
            let events = self.engine.apply(batch.arrived, news);
            if self.position > self.archived {
                self.recent.add(site, batch.arrived, entry, &events);
            }
            let products = items.find_as_of(upload, events.iter().filter_map(alerted_tag))?;
            for event in events {
                match event {
                    Event::Moved {
                        epc,
                        from,
                        to,
                        time,
                    } => {
                        self.moved.take_if(|moved| moved.len() >= MOST_MOVES_KEPT);
                        self.moved
                            .iter_mut()
                            .for_each(|moved| moved.push(epc.clone()));
                        self.activity.note(epc, from, to, time);
                    }
                    Event::Raised(alert) => {
                        outcome.alerts.push(self.raised(site, alert, &products))
                    }
                    Event::Cleared { id, time } => outcome.alerts.push(AlertChange::Cleared {
                        id: id.to_string(),
                        time_ms: time,
                    }),
                    Event::Send { to, message } => outcome.messages.push((to, message.encode())),
                    _ => {}
                }
            }
        }
        Ok(outcome)
    }

    /// The rows that may not be in storage yet. Take them before listing the parts: a row that is
    /// saved in between then comes twice, and is merged, rather than not at all.
    pub fn unsaved<R: Row>(&self, arrived_from: Millis, keep: impl Fn(&R) -> bool) -> Vec<R> {
        let held = self.saving.as_deref().into_iter().chain([&self.recent]);
        let held = held.filter(|recent| recent.arrived.is_some_and(|(_, at)| at >= arrived_from));
        let rows = held.flat_map(R::among);
        rows.filter(|row| keep(row)).cloned().collect()
    }

    pub(super) fn checkpoint(&self) -> Result<Packed, Error> {
        let given = serde_json::to_string(&self.given).map_err(Error::internal)?;
        envelope::pack_with(|contents| {
            envelope::write(&(given, &self.activity, &self.repeats), &mut *contents)?;
            let written = self.engine.write_checkpoint(contents);
            written.map_err(Error::internal)
        })
    }

    pub(super) fn restore(checkpoint: &[u8], position: i64) -> Result<Self, Error> {
        let contents = envelope::contents(checkpoint)?;
        let ((given, activity, repeats), engine) =
            postcard::take_from_bytes(&contents).map_err(envelope::malformed)?;
        Ok(Self {
            engine: Engine::restore(engine).map_err(Error::internal)?,
            given: serde_json::from_str(given).map_err(envelope::malformed)?,
            activity,
            repeats,
            position,
            tail: Tail {
                checkpoint_bytes: checkpoint.len(),
                ..Tail::default()
            },
            ..Self::default()
        })
    }

    fn raised(&self, site: &str, raised: track::Alert, items: &Found) -> AlertChange {
        let rule = self.given.rules.get(&raised.rule);
        let name = rule.and_then(|rule| crate::unless_empty(rule.name.as_deref()?));
        let (epc, reader, metric) = match raised.subject {
            Subject::Tag(epc) => (Some(epc), None, None),
            Subject::Reader(reader) => (None, Some(reader), None),
            Subject::Sensor(metric) => (None, None, Some(metric)),
        };
        let alert = Alert {
            id: raised.id.to_string(),
            rule_name: name.unwrap_or(&raised.rule).to_owned(),
            rule: raised.rule,
            site: site.to_owned(),
            zone: raised.zone.as_deref().map(String::from),
            product: epc.as_ref().and_then(|epc| items.get(epc)?.product_name()),
            epc,
            reader,
            metric,
            started_at: date(raised.started_at),
            raised_at: date(raised.raised_at),
            acknowledged_at: None,
            acknowledged_by: None,
            note: None,
            cleared_at: None,
            delivery_error: None,
        };
        AlertChange::Raised {
            alert: Box::new(alert),
            webhook: rule.and_then(|rule| rule.webhook.clone()),
        }
    }
}

fn alerted_tag(event: &Event) -> Option<&Epc> {
    match event {
        Event::Raised(track::Alert {
            subject: Subject::Tag(epc),
            ..
        }) => Some(epc),
        _ => None,
    }
}
