//! What the sensors of a tag's zones measured while it was in them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use catalog::PartFilter;
use model::{
    item::{Exposure, Point},
    rule::{Rule, RuleKind},
};
use track::{Limits, Millis};

use super::{Known, detail::Visit};
use crate::{
    Error, Shared, date,
    history::{Merge, Source, ValueRow},
    unless_empty,
};

/// The tag's whole history is cut into so many slices, and each keeps its lowest, highest and last.
const SLICES: Millis = 200;

/// The value that held when a tag came is looked for in this many parts that end before then.
const EARLIER_PARTS: usize = 16;

type Value = (Millis, f64);

/// One metric during one visit.
#[derive(Default)]
struct Trace {
    on_entry: Option<f64>,
    slices: BTreeMap<Millis, [Value; 3]>,
}

/// By metric, and then by place among the visits.
type Traces = BTreeMap<Arc<str>, BTreeMap<usize, Trace>>;

/// `visits` come oldest first. Blocks.
pub fn exposures(shared: &Shared, tag: &Known, visits: &[Visit]) -> Result<Vec<Exposure>, Error> {
    let from = visits.first().map_or(0, |visit| visit.stay.entered_at);
    let until = visits.iter().map(|visit| visit.until).max().unwrap_or(0);
    let (mut traces, slice_ms) = (Traces::new(), (until - from) / SLICES + 1);
    let sites: BTreeSet<&str> = visits.iter().map(|visit| &*visit.site).collect();
    for &site in &sites {
        let mut by_zone = BTreeMap::<&str, Vec<_>>::new();
        for (place, visit) in visits.iter().enumerate() {
            if *visit.site == *site {
                by_zone.entry(&visit.stay.zone).or_default().push(place);
            }
        }
        let keep = |row: &ValueRow| row.time <= until && by_zone.contains_key(&*row.zone);
        let (tracker, storage) = (shared.settings().tracker(site)?, &shared.storage);
        let unsaved = storage.wait(tracker.lock())?.unsaved(Millis::MIN, keep);
        let mut sources = needed(storage.sources(site, &PartFilter::default())?, site, visits);
        sources.extend(Source::in_memory(unsaved));
        for row in Merge::new(shared, sources, keep) {
            let row = row?;
            for &place in &by_zone[&*row.zone] {
                if row.time <= visits[place].until {
                    let traces = traces.entry(row.metric.clone()).or_default();
                    let trace = traces.entry(place).or_default();
                    trace.note((row.time, row.value), &visits[place], slice_ms);
                }
            }
        }
    }

    let (settings, class) = (shared.settings(), tag.listed(|listing| &listing.class));
    let applies = |rule: &&Rule| {
        let wanted = rule.class.as_deref().and_then(unless_empty);
        wanted.is_none_or(|wanted| class.is_some_and(|class| is_same(class, wanted)))
            && rule.site.as_deref().is_none_or(|site| sites.contains(site))
    };
    let exposure = |(metric, traces): (&Arc<str>, _)| {
        let rules = settings.rules.values().filter(applies);
        let rules =
            rules.filter_map(|rule| Some((rule, settings.limits_for(rule, tag.link.as_deref())?)));
        let (above, below) = limits(rules, metric);
        Exposure {
            metric: metric.to_string(),
            above,
            below,
            points: points(traces, visits),
            until: date(until),
        }
    };
    Ok(traces.iter().map(exposure).collect())
}

fn needed(
    mut sources: Vec<Source<ValueRow>>,
    site: &str,
    visits: &[Visit],
) -> Vec<Source<ValueRow>> {
    sources.sort_by_key(|source| Reverse(*source.times.end()));
    let mut places = BTreeSet::new();
    for visit in visits.iter().filter(|visit| *visit.site == *site) {
        let of_zone = sources.iter().enumerate().filter(|(_, source)| {
            source.spans(&*visit.stay.zone, |row| &row.zone) && *source.times.start() <= visit.until
        });
        let mut earlier = 0;
        let wanted = of_zone.take_while(|(_, source)| {
            earlier += usize::from(*source.times.end() < visit.stay.entered_at);
            earlier <= EARLIER_PARTS
        });
        places.extend(wanted.map(|(place, _)| place));
    }
    let sources = sources.into_iter().enumerate();
    let wanted = sources.filter(|(place, _)| places.contains(place));
    wanted.map(|(_, source)| source).collect()
}

impl Trace {
    /// Values come in order of time.
    fn note(&mut self, value: Value, visit: &Visit, slice_ms: Millis) {
        if value.0 <= visit.stay.entered_at {
            self.on_entry = Some(value.1);
            return;
        }
        let slice = self.slices.entry(value.0.div_euclid(slice_ms));
        let [lowest, highest, last] = slice.or_insert([value; 3]);
        *last = value;
        if value.1 < lowest.1 {
            *lowest = value;
        } else if value.1 > highest.1 {
            *highest = value;
        }
    }
}

fn points(traces: &BTreeMap<usize, Trace>, visits: &[Visit]) -> Vec<Point> {
    let mut points = Vec::new();
    let mut push = |time, value| {
        let time = date(time);
        points.push(Point { time, value });
    };
    for (place, visit) in visits.iter().enumerate() {
        let trace = traces.get(&place);
        push(visit.stay.entered_at, trace.and_then(|t| t.on_entry));
        // At another site, the next stay may begin before this one is known to have ended.
        let next = visits.get(place + 1).map(|next| next.stay.entered_at);
        let is_before_next = |time: Millis| next.is_none_or(|next| time < next);
        let slices = trace.into_iter().flat_map(|trace| trace.slices.values());
        let values: BTreeMap<_, _> = slices.flatten().copied().collect();
        for (time, value) in values {
            if is_before_next(time) {
                push(time, Some(value));
            }
        }
        if next.is_some() && is_before_next(visit.until) {
            push(visit.until, None);
        }
    }
    points
}

/// The lowest upper limit, and the highest lower one.
fn limits<'a>(
    rules: impl Iterator<Item = (&'a Rule, Limits)>,
    wanted: &str,
) -> (Option<f64>, Option<f64>) {
    let (mut upper, mut lower) = (None, None);
    for (rule, own) in rules {
        if let RuleKind::Exposure {
            metric,
            above,
            below,
            ..
        } = &rule.kind
            && is_same(metric, wanted)
        {
            upper = upper
                .into_iter()
                .chain(own.above.or(*above))
                .reduce(f64::min);
            lower = lower
                .into_iter()
                .chain(own.below.or(*below))
                .reduce(f64::max);
        }
    }
    (upper, lower)
}

/// As the engine compares classes and metrics.
fn is_same(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}
