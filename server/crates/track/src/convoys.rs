//! What passes along a belt together is one case and its items.
//!
//! A case's own tag is heard too seldom to say just when it came and went, but all its items'
//! together do. So a belt's reads are cut wherever few tags are heard on both sides. A convoy with
//! one case tag is that case. A convoy with none is followed until it stops, and is then the case
//! that turns up beside it without having passed in a convoy of its own.

use std::collections::BTreeMap;

use model::{item::ItemKind, site::ZoneKind};
use serde::{Deserialize, Serialize};

use crate::{Engine, Millis, clock::EPOCH_MS, layout::ZoneId, tags::TagId};

/// A tag that a belt misses for more scans than this has passed.
const GAP_SCANS: i64 = 3;

/// A convoy ends when the tags in mid-passage are down to one in so many of its most.
const THINNING: u32 = 5;
const LEAST_ITEMS: usize = 3;

/// The chance that an item in a convoy is in its case.
const CHANCE: f32 = 0.998;

/// How long after a convoy its case's zone is trusted, and the case is looked for.
const SEARCH_MS: std::ops::Range<Millis> = 25_000..300_000;

/// A belt with more tags on it at once is not carrying a case at a time.
const MAX_PASSAGES: usize = 4_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Convoys {
    belts: BTreeMap<ZoneId, BTreeMap<TagId, Span>>,
    /// Those whose case tag was not heard, oldest first.
    unnamed: Vec<Convoy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub first: Millis,
    pub last: Millis,
}

#[derive(Serialize, Deserialize)]
struct Convoy {
    span: Span,
    items: Vec<TagId>,
}

impl Span {
    fn holds(self, other: Self) -> bool {
        (self.first..=self.last).contains(&other.first.midpoint(other.last))
    }
}

impl Engine {
    /// Call for a tag that may well be in the zone that hears it best.
    pub(crate) fn note_passage(&mut self, zone: ZoneId, id: TagId, heard: Span) {
        match (self.layout.zone_at(zone).kind, &mut self.tags[id].holder) {
            (ZoneKind::Belt, _) => {}
            (ZoneKind::Entry, Some(holder)) => return holder.door_at = heard.last,
            _ => return,
        }
        let gap = self.gap_ms(zone);
        let passages = self.convoys.belts.entry(zone).or_default();
        let known = passages
            .get(&id)
            .filter(|known| heard.first - known.last <= gap);
        if known.is_some() || passages.len() < MAX_PASSAGES {
            let first = known.map_or(heard.first, |known| known.first);
            passages.insert(id, Span { first, ..heard });
        }
    }

    pub(crate) fn follow_convoys(&mut self) {
        let now = self.settled_until();
        for (belt, mut passages) in std::mem::take(&mut self.convoys.belts) {
            let passed = now - self.gap_ms(belt);
            let spans = cut(passages.values());
            for span in spans.iter().take_while(|span| span.last < passed) {
                let reach = widen(*span, passages.values());
                let within = |_: &_, own: &mut Span| reach.holds(*own);
                let tags = passages.extract_if(.., within).map(|(id, _)| id).collect();
                self.take_convoy(reach, tags);
            }
            let next = spans.iter().find(|span| span.last >= passed);
            let needed = next.map_or(passed, |next| next.first.min(passed)) - self.gap_ms(belt);
            passages.retain(|_, own| own.last >= needed);
            if !passages.is_empty() {
                self.convoys.belts.insert(belt, passages);
            }
        }
        for convoy in std::mem::take(&mut self.convoys.unnamed) {
            let age = now - convoy.span.last;
            let named = SEARCH_MS.contains(&age) && self.name_convoy(&convoy);
            if !named && age < SEARCH_MS.end {
                self.rule_out_absent(&convoy);
                self.convoys.unnamed.push(convoy);
            }
        }
    }

    fn gap_ms(&self, belt: ZoneId) -> Millis {
        GAP_SCANS * self.layout.zone_at(belt).period_s * EPOCH_MS
    }

    fn take_convoy(&mut self, span: Span, tags: Vec<TagId>) {
        let of_kind = |kind| {
            let is_kind = |&id: &TagId| self.tags.get(id).is_some_and(|tag| tag.kind == kind);
            tags.iter().copied().filter(is_kind).collect::<Vec<_>>()
        };
        let (mut items, cases) = (of_kind(ItemKind::Item), of_kind(ItemKind::Case));
        if items.len() < LEAST_ITEMS || !self.packing.could_be_one_case(items.len()) {
            return;
        }
        // An item that has been here longer may have changed case, which only its own filter reports.
        items.retain(|&item| self.tags[item].born * EPOCH_MS > span.first - SEARCH_MS.end);
        let came_with = self.case_that_came_with(&items);
        if let Some(case) = came_with.filter(|case| cases.is_empty() || cases.contains(case)) {
            return self.pack(&items, case, CHANCE, span);
        }
        match cases[..] {
            [case] => self.pack(&items, case, CHANCE, span),
            [] if !items.is_empty() => self.convoys.unnamed.push(Convoy { span, items }),
            _ => {}
        }
    }

    /// The case that a supplier has most of these items in.
    fn case_that_came_with(&self, items: &[TagId]) -> Option<TagId> {
        let tags = items.iter().map(|&item| &self.tags[item]);
        let inherited = tags.filter(|tag| tag.came_in().is_some());
        let mut cases: Vec<_> = inherited.filter_map(|tag| tag.member_of()).collect();
        cases.sort_unstable();
        let most = cases
            .chunk_by(|a, b| a == b)
            .find(|same| 2 * same.len() > items.len());
        Some(most?[0])
    }

    fn rule_out_absent(&mut self, convoy: &Convoy) {
        for &item in &convoy.items {
            let Some(tag) = self.tags.get(item) else {
                continue;
            };
            let cases = tag
                .containment
                .candidates()
                .iter()
                .map(|candidate| candidate.container);
            let absent: Vec<_> = cases
                .filter(|&case| self.was_absent(case, convoy.span))
                .collect();
            self.tags[item].containment.rule_out(&absent);
            self.adopt(item);
        }
    }

    /// Whether a case passed in another convoy, or was still at the door, or already on its shelf.
    fn was_absent(&self, case: TagId, span: Span) -> bool {
        let case = self
            .tags
            .get(case)
            .and_then(|case| Some((case.here()?, case.holder.as_ref()?)));
        case.is_none_or(|(visit, holder)| {
            holder
                .convoy_at
                .is_some_and(|passed| (passed - span.first).abs() < SEARCH_MS.end)
                || holder.door_at > span.first
                || (visit.since < span.last
                    && self.layout.zone_at(visit.zone).kind == ZoneKind::Shelf)
        })
    }

    fn name_convoy(&mut self, convoy: &Convoy) -> bool {
        let mut items = convoy.items.clone();
        items.retain(|&item| {
            self.tags
                .get(item)
                .is_some_and(|tag| tag.kind == ItemKind::Item)
        });
        let visits = items.iter().filter_map(|&item| self.tags[item].here());
        let mut stops: Vec<_> = visits
            .filter(|visit| visit.since > convoy.span.last)
            .map(|visit| visit.zone)
            .collect();
        stops.sort_unstable();
        let Some(&[zone, ..]) = stops
            .chunk_by(|a, b| a == b)
            .find(|same| 2 * same.len() > items.len())
        else {
            return false;
        };
        let fits = |&&id: &&TagId| {
            let case = &self.tags[id];
            case.kind == ItemKind::Case
                && case
                    .belief()
                    .best()
                    .is_some_and(|(best, chance)| best == zone && chance > 0.8)
                && !self.was_absent(id, convoy.span)
        };
        // Of several, the first to turn up is likeliest the first to have set out.
        let cases: Vec<_> = self
            .floor
            .containers(zone)
            .iter()
            .filter(fits)
            .copied()
            .collect();
        if let Some(&case) = cases.first() {
            self.pack(&items, case, CHANCE / cases.len() as f32, convoy.span);
        }
        !cases.is_empty()
    }

    fn pack(&mut self, items: &[TagId], case: TagId, chance: f32, span: Span) {
        let (belief, born) = (self.tags[case].belief(), self.tags[case].born);
        if let Some(holder) = &mut self.tags[case].holder {
            holder.convoy_at = Some(span.first);
        }
        for &item in items {
            self.tags[item]
                .containment
                .favour(case, belief, chance, born);
            self.adopt(item);
            self.review(item, span.first);
        }
    }
}

/// Takes in the first and last reads of a stretch's tags, unless they are so far out as to be strays.
fn widen<'a>(thick: Span, passages: impl Iterator<Item = &'a Span>) -> Span {
    let slack = (thick.last - thick.first) / 4;
    let times = passages
        .filter(|own| thick.holds(**own))
        .flat_map(|own| [own.first, own.last]);
    let near = times.filter(|time| (thick.first - slack..=thick.last + slack).contains(time));
    near.fold(thick, |span, time| Span {
        first: span.first.min(time),
        last: span.last.max(time),
    })
}

/// The stretches in which many of the tags were in mid-passage, in order.
fn cut<'a>(passages: impl Iterator<Item = &'a Span>) -> Vec<Span> {
    let lasting = passages.filter(|span| span.first < span.last);
    let mut edges: Vec<_> = lasting
        .flat_map(|span| [(span.first, true), (span.last, false)])
        .collect();
    edges.sort_unstable();
    let (mut spans, mut rises, mut passing) = (Vec::new(), Vec::new(), 0);
    let mut most = 0;
    for (time, rising) in edges {
        if rising {
            passing += 1;
            most = most.max(passing);
            rises.push((time, passing));
        } else {
            passing -= 1;
            if most > 0 && passing * THINNING <= most {
                let thick = rises
                    .iter()
                    .find(|&&(_, passing)| passing * THINNING > most);
                spans.extend(thick.map(|&(first, _)| Span { first, last: time }));
                (rises, most) = (Vec::new(), 0);
            }
        }
    }
    spans
}
