//! What sites say to each other, and its form on the wire.

use std::{collections::BTreeMap, ops::AddAssign};

use model::{epc::Epc, rule::MAX_RULES};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    codes,
    likeness::{Packed, State},
};
use crate::{
    Millis,
    clock::{EPOCH_MS, epoch_of},
    rules::Carried,
};

/// The first byte of a message.
const VERSION: u8 = 1;

/// An engine cuts what it has to say into messages of at most so many tags, which always fit.
pub const MAX_TAGS: usize = 1_000;
pub const MAX_MESSAGE_BYTES: usize = 5_000_000;

/// Of one tag.
pub const MAX_CONTAINERS: usize = 12;

/// Only an engine or [`Message::decode`] makes one, so it is always well formed.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub(super) from: String,
    /// When the goods arrived at the site that asks, in whole seconds.
    pub(super) time: Millis,
    pub(super) body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Ask(Vec<Epc>),
    Answer(Answer),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The ids of the rules that its runs name by place.
    pub rules: Vec<String>,
    /// Each is a tag, and then what is in it.
    pub groups: Vec<Vec<Record>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub epc: Epc,
    /// Its containers, and None for being in none, the likeliest first. Empty if nothing is told.
    pub weights: Vec<(Option<Epc>, Weight)>,
    pub runs: Vec<Carried>,
}

/// A weight beside the best one's, in eighths of a halving.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weight(pub u8);

impl Weight {
    pub const BEST: Self = Self(0);
    pub const LEAST: Self = Self(u8::MAX);

    pub fn of(share: f32) -> Self {
        Self((-8.0 * share.log2()).round() as u8)
    }

    pub fn share(self) -> f32 {
        (-f32::from(self.0) / 8.0).exp2()
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MessageError {
    #[error("The message is of version {0}, and this release of Tallyard reads version {VERSION}.")]
    Version(u8),
    #[error("The message is larger than the limit of {MAX_MESSAGE_BYTES} bytes.")]
    TooLarge,
    #[error("The message is malformed.")]
    Malformed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Traffic {
    pub bytes: u64,
    /// The part that is rule state, and what that would be if each tag's were written whole.
    pub rule_bytes: u64,
    pub rule_bytes_plain: u64,
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.rule_bytes += other.rule_bytes;
        self.rule_bytes_plain += other.rule_bytes_plain;
    }
}

#[derive(Serialize, Deserialize)]
enum Wire {
    Ask(Vec<u8>),
    Answer(WireAnswer),
}

#[derive(Serialize, Deserialize)]
struct WireAnswer {
    rules: Vec<String>,
    /// The first tag of each group, and then any other container that a weight names.
    heads: Vec<u8>,
    /// The rest of each group, and how many that is.
    members: Vec<u8>,
    sizes: Vec<usize>,
    /// Whether a member is surely in its group's first tag, where `weights` does not say otherwise.
    is_weighed: bool,
    /// By the tag's place. A container is 0 for none, or 1 more than its place in `heads`.
    weights: Vec<(usize, Vec<(usize, Weight)>)>,
    states: Packed,
}

impl Message {
    /// The site that it claims to come from. Whoever carries it must check that.
    pub fn sender(&self) -> &str {
        &self.from
    }

    /// The tags that it may bring to the site, though they have not been heard there.
    pub fn goods(&self) -> Vec<&Epc> {
        match &self.body {
            Body::Ask(_) => Vec::new(),
            Body::Answer(answer) => answer.records().map(|record| &record.epc).collect(),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let wire = match &self.body {
            Body::Ask(tags) => Wire::Ask(codes::pack(tags)),
            Body::Answer(answer) => Wire::Answer(answer.pack()),
        };
        to_bytes(&(VERSION, &self.from, epoch_of(self.time) as u32, wire))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, MessageError> {
        match bytes {
            _ if bytes.len() > MAX_MESSAGE_BYTES => Err(MessageError::TooLarge),
            [VERSION, rest @ ..] => Self::unpack(rest).ok_or(MessageError::Malformed),
            [version, ..] => Err(MessageError::Version(*version)),
            [] => Err(MessageError::Malformed),
        }
    }

    pub fn traffic(&self) -> Traffic {
        let mut traffic = Traffic {
            bytes: self.encode().len() as u64,
            ..Traffic::default()
        };
        if let Body::Answer(answer) = &self.body {
            let runs: Vec<_> = answer.records().map(|record| &record.runs).collect();
            traffic.rule_bytes = to_bytes(&answer.pack_states()).len() as u64;
            traffic.rule_bytes_plain = to_bytes(&runs).len() as u64;
        }
        traffic
    }

    fn unpack(bytes: &[u8]) -> Option<Self> {
        let (from, epoch, wire): (String, u32, Wire) = from_bytes(bytes)?;
        let body = match wire {
            Wire::Ask(tags) => Body::Ask(codes::unpack(&tags, MAX_TAGS)?),
            Wire::Answer(answer) => Body::Answer(answer.unpack()?),
        };
        let time = Millis::from(epoch) * EPOCH_MS;
        Some(Self { from, time, body })
    }
}

impl Answer {
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.groups.iter().flatten()
    }

    fn pack(&self) -> WireAnswer {
        let members = || self.groups.iter().flat_map(|group| &group[1..]);
        let is_weighed = members().any(|member| !member.weights.is_empty());
        let mut heads: Vec<_> = self.groups.iter().map(|group| &group[0].epc).collect();
        let mut places: BTreeMap<_, _> = heads.iter().copied().zip(1..).collect();
        let mut weights = Vec::new();
        let records = self.groups.iter().flat_map(|group| {
            let places = group.iter().enumerate();
            places.map(|(place, record)| (record, usual_weights(&group[0].epc, place, is_weighed)))
        });
        for (place, (record, usual)) in records.enumerate() {
            if record.weights == usual {
                continue;
            }
            let mut own = Vec::new();
            for (container, weight) in &record.weights {
                let head = container.as_ref().map_or(0, |epc| {
                    *places.entry(epc).or_insert_with(|| {
                        heads.push(epc);
                        heads.len()
                    })
                });
                own.push((head, *weight));
            }
            weights.push((place, own));
        }
        WireAnswer {
            rules: self.rules.clone(),
            heads: codes::pack(heads),
            members: codes::pack(members().map(|member| &member.epc)),
            sizes: self.groups.iter().map(|group| group.len() - 1).collect(),
            is_weighed,
            weights,
            states: self.pack_states(),
        }
    }

    fn pack_states(&self) -> Packed {
        let state = |record: &Record| match record.runs[..] {
            [] => State::new(),
            _ => to_bytes(&record.runs),
        };
        let states = self
            .groups
            .iter()
            .map(|group| group.iter().map(state).collect());
        Packed::of(&states.collect::<Vec<_>>())
    }
}

impl WireAnswer {
    fn unpack(self) -> Option<Answer> {
        let heads = codes::unpack(&self.heads, MAX_TAGS * (1 + MAX_CONTAINERS))?;
        let members = codes::unpack(&self.members, MAX_TAGS.checked_sub(self.sizes.len())?)?;
        let counted = (self.sizes.iter()).try_fold(0, |sum, &size| size.checked_add(sum))?;
        let fits = counted == members.len()
            && self.sizes.len() <= heads.len()
            && self.rules.len() <= MAX_RULES;
        let mut members = fits.then(|| members.into_iter())?;

        let counts: Vec<_> = self.sizes.iter().map(|size| 1 + size).collect();
        let mut groups = Vec::new();
        for ((head, size), states) in heads
            .iter()
            .zip(self.sizes)
            .zip(self.states.states(&counts)?)
        {
            let epcs = [head.clone()]
                .into_iter()
                .chain(members.by_ref().take(size));
            let record = |(place, (epc, state)): (usize, (Epc, State))| {
                let runs: Vec<Carried> = match state[..] {
                    [] => Vec::new(),
                    _ => from_bytes(&state)?,
                };
                let are_named = runs
                    .iter()
                    .all(|run| usize::from(run.rule) < self.rules.len());
                let weights = usual_weights(head, place, self.is_weighed);
                (are_named && runs.len() <= self.rules.len()).then_some(Record {
                    epc,
                    weights,
                    runs,
                })
            };
            groups.push(
                epcs.zip(states)
                    .enumerate()
                    .map(record)
                    .collect::<Option<Vec<_>>>()?,
            );
        }

        let mut records: Vec<_> = groups.iter_mut().flatten().collect();
        for (place, weights) in self.weights {
            let name = |(head, weight): (usize, Weight)| match head.checked_sub(1) {
                Some(place) => Some((Some(heads.get(place)?.clone()), weight)),
                None => Some((None, weight)),
            };
            let weights = Some(weights).filter(|weights| weights.len() <= MAX_CONTAINERS)?;
            records.get_mut(place)?.weights =
                weights.into_iter().map(name).collect::<Option<_>>()?;
        }
        let rules = self.rules;
        Some(Answer { rules, groups })
    }
}

fn usual_weights(head: &Epc, place: usize, is_weighed: bool) -> Vec<(Option<Epc>, Weight)> {
    let is_inside = is_weighed && place > 0;
    Vec::from_iter(is_inside.then(|| (Some(head.clone()), Weight::BEST)))
}

pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every sequence in a message has a known length")
}

/// None unless it takes all the bytes.
fn from_bytes<T: de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}

/// A log or an outbox keeps it as it crosses the wire.
impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.encode().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::decode(&Vec::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
