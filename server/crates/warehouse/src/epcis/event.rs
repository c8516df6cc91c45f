//! One handling in the words of EPCIS and its Core Business Vocabulary.

use std::sync::Arc;

use model::epc::Epc;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use track::{Handling, Step};

use crate::{date, history::HandlingRow};

pub struct Event {
    pub site: Arc<str>,
    pub row: HandlingRow,
}

pub struct Words {
    pub event_type: &'static str,
    pub action: &'static str,
    pub biz_step: &'static str,
    pub disposition: &'static str,
}

impl Event {
    /// No two events have the same.
    pub fn position(&self) -> (&Handling, &str) {
        (&self.row.handling, &self.site)
    }

    pub fn words(&self) -> Words {
        let [event_type, action, biz_step, disposition] = match self.row.handling.step {
            Step::Arrived => ["ObjectEvent", "OBSERVE", "arriving", "in_progress"],
            Step::Departed => ["ObjectEvent", "OBSERVE", "departing", "in_transit"],
            Step::Vanished => ["ObjectEvent", "OBSERVE", "departing", "unknown"],
            Step::Packed(_) => ["AggregationEvent", "ADD", "packing", "in_progress"],
            Step::Unpacked(_) => ["AggregationEvent", "DELETE", "unpacking", "in_progress"],
        };
        Words {
            event_type,
            action,
            biz_step,
            disposition,
        }
    }

    pub fn parent(&self) -> Option<&Epc> {
        match &self.row.handling.step {
            Step::Packed(parent) | Step::Unpacked(parent) => Some(parent),
            _ => None,
        }
    }

    pub fn read_point(&self) -> String {
        format!("{}:{}", self.site_uri(), encoded(&self.row.handling.zone))
    }

    /// Where the tag is afterwards, which a departure does not tell.
    pub fn location(&self) -> Option<String> {
        let has_left = matches!(self.row.handling.step, Step::Departed | Step::Vanished);
        (!has_left).then(|| self.site_uri())
    }

    pub fn to_json(&self) -> Value {
        let (words, handling) = (self.words(), &self.row.handling);
        let mut event = json!({
            "type": words.event_type,
            "eventID": self.id(),
            "eventTime": date(handling.time),
            "eventTimeZoneOffset": "+00:00",
            "recordTime": date(self.row.recorded),
            "action": words.action,
            "bizStep": words.biz_step,
            "disposition": words.disposition,
            "readPoint": {"id": self.read_point()},
        });
        if let Some(location) = self.location() {
            event["bizLocation"] = json!({"id": location});
        }
        match self.parent() {
            Some(parent) => {
                event["parentID"] = uri(parent).into();
                event["childEPCs"] = json!([uri(&handling.epc)]);
            }
            None => event["epcList"] = json!([uri(&handling.epc)]),
        }
        event
    }

    /// A UUID of version 8, from a hash of what the event says.
    fn id(&self) -> String {
        let handling = &self.row.handling;
        let what = json!([
            self.read_point(),
            handling.time,
            self.words().biz_step,
            handling.epc,
            self.parent()
        ]);
        let hex = blake3::hash(what.to_string().as_bytes()).to_hex();
        let [a, b, c, d, e] = [0..8, 8..12, 12..15, 15..18, 18..30].map(|digits| &hex[digits]);
        format!("urn:uuid:{a}-{b}-8{c}-8{d}-{e}")
    }

    fn site_uri(&self) -> String {
        format!("urn:tallyard:site:{}", encoded(&self.site))
    }
}

/// The pure identity, or for a tag with none the Tag Data Standard's raw form.
pub fn uri(epc: &Epc) -> String {
    (epc.uri()).unwrap_or_else(|| format!("urn:epc:raw:{}.x{epc}", 4 * u32::from(epc.digits())))
}

fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
