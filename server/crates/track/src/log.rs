//! What goes into a site's engine, and what comes out.

use std::{collections::BTreeMap, fmt, sync::Arc};

use model::{epc::Epc, item::ItemKind, rule::Rule, site::Site};
use serde::{Deserialize, Serialize};

use crate::{Links, Message};

/// Milliseconds since 1970.
pub type Millis = i64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Site(#[serde(with = "as_json")] Site),
    /// Adds these tags to the item list, or replaces what it says of them.
    Items(Vec<Listed>),
    Rule(#[serde(with = "as_json")] Rule),
    RemoveRule(String),
    Reads(Reads),
    Measurements(Vec<Measurement>),
    /// Time has passed. See [`crate::Engine::wants_tick`].
    Tick,
    /// Puts the site in a network. Until then it sends nothing, and ignores messages.
    Links(Links),
    /// From another site. It may be repeated, late or out of order.
    Message(Message),
    /// What [`crate::Engine::tag_memory`] gave a supplier. It follows the read that it came with.
    TagMemory(Epc, Vec<u8>),
    /// Takes the place of the last.
    Choices(Arc<Choices>),
}

/// What the library says to the rules that ask it: by [question](model::rule::ByParameter::question),
/// the links whose types are chosen.
pub type Choices = BTreeMap<String, BTreeMap<String, Limits>>;

/// A type's own limits for an exposure.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Limits {
    pub above: Option<f64>,
    pub below: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub epc: Epc,
    pub kind: ItemKind,
    /// Empty for none.
    pub class: String,
    /// Stands for the type that it is linked to. Empty for none.
    pub link: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reads {
    /// Each of these has shown that it is alive, even if it has no reads.
    pub readers: Vec<String>,
    pub reads: Vec<Read>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub time: Millis,
    /// A place in the batch's `readers`.
    pub reader: u16,
    pub port: u16,
    pub epc: Epc,
    pub rssi_dbm: Option<f32>,
}

/// It holds until the zone's next value of the metric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub time: Millis,
    pub zone: String,
    pub metric: String,
    pub value: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// For live views. A move is shown at once, so a later one may take it back; stays are final.
    /// An arrival has no `from`, and a departure no `to`.
    Moved {
        epc: Epc,
        from: Option<Arc<str>>,
        to: Option<Arc<str>>,
        time: Millis,
    },
    StayEnded(Stay),
    /// A tag was taken out of its container, and is now in this one or in none.
    Repacked {
        epc: Epc,
        kind: ItemKind,
        container: Option<Epc>,
        time: Millis,
    },
    /// It is final, unlike a move.
    Handled(Handling),
    /// The engine keeps nothing more of a tag that left, or went unheard, long ago.
    Forgotten(crate::TagState),
    Raised(Alert),
    Cleared {
        id: AlertId,
        time: Millis,
    },
    /// It is said only once, so it must reach that site's log at least once.
    Send {
        to: String,
        message: Message,
    },
}

/// A step in a tag's way that trading partners are told of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Handling {
    pub time: Millis,
    pub step: Step,
    pub epc: Epc,
    pub zone: Arc<str>,
}

/// In the order that they take when they have one time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Step {
    Arrived,
    /// It is no longer believed to be in this container.
    Unpacked(Epc),
    /// The reads left no doubt that it is in this one.
    Packed(Epc),
    Departed,
    /// It is taken to have left, though no exit heard it.
    Vanished,
}

/// A tag's time in one zone and one container.
#[derive(Clone, Debug, PartialEq)]
pub struct Stay {
    pub epc: Epc,
    pub zone: Arc<str>,
    /// Only if it is more likely than not.
    pub container: Option<Epc>,
    pub entered_at: Millis,
    pub left_at: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    pub id: AlertId,
    pub rule: String,
    pub subject: Subject,
    pub zone: Option<Arc<str>>,
    /// When its condition began to hold.
    pub started_at: Millis,
    /// When it fell due.
    pub raised_at: Millis,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Tag(Epc),
    Reader(String),
    /// The sensor of this metric in the alert's zone.
    Sensor(String),
}

/// Derived from the site, rule, subject and start, so that a replay raises the same alert.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AlertId(u64);

impl AlertId {
    pub(crate) fn new(site: &str, rule: &str, subject: &str, started_at: Millis) -> Self {
        let hash = blake3::hash(format!("{site}\0{rule}\0{subject}\0{started_at}").as_bytes());
        Self(u64::from_be_bytes(std::array::from_fn(|place| {
            hash.as_bytes()[place]
        })))
    }
}

impl fmt::Display for AlertId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Keeps a wire type as its JSON inside a binary format, where it can still gain fields.
pub(crate) mod as_json {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    pub fn serialize<T: Serialize, S: Serializer>(
        value: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serde_json::to_string(value)
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }

    pub fn deserialize<'de, T: de::DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
