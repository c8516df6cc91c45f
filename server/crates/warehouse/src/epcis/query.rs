//! The filters of a `SimpleEventQuery`, from a query string.

use std::ops::{Range, RangeInclusive};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use chrono::DateTime;
use family::text::quoted;
use model::epc::Epc;
use track::{Handling, Millis};

use super::event::{Event, uri};
use crate::Error;

pub const PAGE_TOKEN: &str = "nextPageToken";
const TOKEN_VERSION: u8 = 1;

const USUAL_PER_PAGE: usize = 30;
const MAX_PER_PAGE: usize = 10_000;
const MAX_VALUES: usize = 1_000;

const SUPPORTED: &str = "eventType, GE_eventTime, LT_eventTime, GE_recordTime, LT_recordTime, EQ_action, \
    EQ_bizStep, EQ_disposition, EQ_readPoint, EQ_bizLocation, MATCH_epc, MATCH_parentID, MATCH_anyEPC, \
    perPage and nextPageToken";
const EVENT_TYPES: [&str; 5] = [
    "ObjectEvent",
    "AggregationEvent",
    "TransactionEvent",
    "TransformationEvent",
    "AssociationEvent",
];

type Test = Box<dyn Fn(&Event) -> bool + Send>;

pub struct Query {
    pub(super) per_page: usize,
    pub(super) recorded: Range<Millis>,
    happened: Range<Millis>,
    after: Option<(Handling, String)>,
    tests: Vec<Test>,
}

impl Query {
    /// A filter's values are parted by `|`, or given by repeating it. An event must have one of them.
    pub fn parse(fields: &[(String, String)]) -> Result<Self, Error> {
        let mut query = Self {
            per_page: USUAL_PER_PAGE,
            recorded: Millis::MIN..Millis::MAX,
            happened: Millis::MIN..Millis::MAX,
            after: None,
            tests: Vec::new(),
        };
        let mut fields = Vec::from_iter(fields);
        fields.sort();
        for repeats in fields.chunk_by(|a, b| a.0 == b.0) {
            let name = &repeats[0].0;
            let values = repeats.iter().flat_map(|(_, value)| value.split('|'));
            let values: Vec<_> = values.map(str::trim).filter(|it| !it.is_empty()).collect();
            (query.add(name, &values))
                .map_err(|fault| Error::Invalid(format!("{} {fault}.", quoted(name))))?;
        }
        Ok(query)
    }

    /// A fault reads as the end of a sentence about the filter.
    fn add(&mut self, name: &str, values: &[&str]) -> Result<(), String> {
        if !(1..=MAX_VALUES).contains(&values.len()) {
            return Err(format!("takes 1 to {MAX_VALUES} values"));
        }
        let one = || match values {
            [only] => Ok(*only),
            _ => Err("takes one value".to_owned()),
        };
        match name {
            "GE_eventTime" => self.happened.start = time(one()?)?,
            "LT_eventTime" => self.happened.end = time(one()?)?,
            "GE_recordTime" => self.recorded.start = time(one()?)?,
            "LT_recordTime" => self.recorded.end = time(one()?)?,
            "perPage" => {
                let number = one()?.parse().ok().filter(|&number: &usize| number > 0);
                self.per_page = number
                    .ok_or("takes a whole number above 0")?
                    .min(MAX_PER_PAGE);
            }
            PAGE_TOKEN => {
                let bytes = BASE64_URL_SAFE_NO_PAD.decode(one()?).unwrap_or_default();
                let Ok((TOKEN_VERSION, after)) = postcard::from_bytes(&bytes) else {
                    return Err("is not one that this server gave".into());
                };
                self.after = Some(after);
            }
            _ => self.tests.push(test(name, values)?),
        }
        Ok(())
    }

    /// Those that an event on this page can have.
    pub(super) fn times(&self) -> RangeInclusive<Millis> {
        let from = self
            .after
            .as_ref()
            .map_or(Millis::MIN, |(last, _)| last.time);
        from.max(self.happened.start)..=self.happened.end.saturating_sub(1)
    }

    /// Of an event within [`Query::times`].
    pub(super) fn admits(&self, event: &Event) -> bool {
        self.recorded.contains(&event.row.recorded)
            && (self.after.as_ref()).is_none_or(|(last, site)| event.position() > (last, site))
            && self.tests.iter().all(|test| test(event))
    }
}

pub fn token_after(event: &Event) -> String {
    BASE64_URL_SAFE_NO_PAD
        .encode(postcard::to_stdvec(&(TOKEN_VERSION, event.position())).unwrap_or_default())
}

fn test(name: &str, values: &[&str]) -> Result<Test, String> {
    let among = |values: Vec<String>, of: fn(&Event) -> Option<String>| -> Test {
        Box::new(move |event| of(event).is_some_and(|own| values.contains(&own)))
    };
    let plain = || Vec::from_iter(values.iter().map(|value| value.to_string()));
    let known = |words: &[&str]| match values.iter().find(|value| !words.contains(value)) {
        Some(other) => Err(format!("takes {}, not {}", words.join(", "), quoted(other))),
        None => Ok(plain()),
    };
    // The vocabulary's words come bare, as URNs, or as web addresses.
    let bare = |urn: &str, web: &str| {
        let prefixes = [
            format!("urn:epcglobal:cbv:{urn}:"),
            format!("https://ref.gs1.org/cbv/{web}-"),
            format!("cbv:{web}-"),
        ];
        let word = |value: &&str| {
            prefixes
                .iter()
                .find_map(|it| value.strip_prefix(it))
                .unwrap_or(value)
                .to_owned()
        };
        values.iter().map(word).collect()
    };
    let matching = |of: fn(&Event) -> [Option<&Epc>; 2]| -> Result<Test, String> {
        let patterns = values
            .iter()
            .map(|value| Pattern::new(value))
            .collect::<Result<Vec<_>, _>>()?;
        let is_wanted = move |uri: String| patterns.iter().any(|pattern| pattern.matches(&uri));
        Ok(Box::new(move |event| {
            of(event).into_iter().flatten().map(uri).any(&is_wanted)
        }))
    };
    Ok(match name {
        "eventType" => among(known(&EVENT_TYPES)?, |it| {
            Some(it.words().event_type.into())
        }),
        "EQ_action" => among(known(&["ADD", "OBSERVE", "DELETE"])?, |it| {
            Some(it.words().action.into())
        }),
        "EQ_bizStep" => among(bare("bizstep", "BizStep"), |it| {
            Some(it.words().biz_step.into())
        }),
        "EQ_disposition" => among(bare("disp", "Disp"), |it| {
            Some(it.words().disposition.into())
        }),
        "EQ_readPoint" => among(plain(), |it| Some(it.read_point())),
        "EQ_bizLocation" => among(plain(), Event::location),
        "MATCH_epc" => matching(|it| [Some(&it.row.handling.epc), None])?,
        "MATCH_parentID" => matching(|it| [it.parent(), None])?,
        "MATCH_anyEPC" => matching(|it| [Some(&it.row.handling.epc), it.parent()])?,
        _ => return Err(format!("is not a supported filter. Those are {SUPPORTED}")),
    })
}

/// Events' times are whole milliseconds, so a bound between two is as good as the later.
fn time(text: &str) -> Result<Millis, String> {
    // A plus that was not encoded arrives as a space.
    let time = DateTime::parse_from_rfc3339(&text.replace(' ', "+"));
    let time = time.map_err(|_| {
        format!(
            "takes a time such as 2026-03-31T08:00:00Z, not {}",
            quoted(text)
        )
    })?;
    Ok(time.timestamp_millis() + Millis::from(time.timestamp_subsec_nanos() % 1_000_000 > 0))
}

enum Pattern {
    Whole(String),
    /// What comes before its first star.
    Start(String),
}

impl Pattern {
    fn new(text: &str) -> Result<Self, String> {
        if let Some(pattern) = text.strip_prefix("urn:epc:idpat:") {
            let (scheme, fields) = pattern.split_once(':').unwrap_or_default();
            let given = fields.split('.').take_while(|field| *field != "*").count();
            let (start, stars) = (fields.split('.').take(given), fields.split('.').skip(given));
            let start = format!(
                "urn:epc:id:{scheme}:{}",
                start.map(|it| format!("{it}.")).collect::<String>()
            );
            return match Vec::from_iter(stars)[..] {
                _ if scheme.is_empty() => {
                    Err(format!("has {}, which is not a pattern", quoted(text)))
                }
                [] => Ok(Self::Whole(format!("urn:epc:id:{pattern}"))),
                ref stars if stars.iter().all(|field| *field == "*") => Ok(Self::Start(start)),
                _ => Err(format!(
                    "has {}, where only stars can follow a star",
                    quoted(text)
                )),
            };
        }
        match text.parse::<Epc>() {
            Ok(epc) => Ok(Self::Whole(uri(&epc))),
            _ if text.starts_with("urn:epc:id:") || text.starts_with("urn:epc:raw:") => {
                Ok(Self::Whole(text.to_owned()))
            }
            _ => Err(format!(
                "takes EPCs as urn:epc:id:… or in hex, and patterns as urn:epc:idpat:…, not {}",
                quoted(text)
            )),
        }
    }

    fn matches(&self, uri: &str) -> bool {
        match self {
            Self::Whole(whole) => uri == whole,
            Self::Start(start) => uri.starts_with(start),
        }
    }
}
