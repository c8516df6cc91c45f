//! One account of a tag from those of several servers.

use std::{cmp::Reverse, collections::BTreeSet};

use chrono::{DateTime, Utc};
use model::{
    alert::ALERTS_PER_PAGE,
    item::{Exposure, ItemDetail, ItemKind, Point},
};

use super::detail::MAX_STAYS;

/// What is believed of it now is the word of the server that heard it last, or else of the first.
pub fn join(mut accounts: Vec<ItemDetail>) -> Option<ItemDetail> {
    accounts.sort_by_key(|account| Reverse(account.item.last_seen));
    let [latest, others @ ..] = &accounts[..] else {
        return None;
    };
    let mut whole = latest.clone();
    for other in others {
        let (item, theirs) = (&mut whole.item, other.item.clone());
        if item.product.is_none() && item.class.is_none() && whole.family.is_none() {
            if item.kind == ItemKind::default() {
                item.kind = theirs.kind;
            }
            (item.product, item.class) = (theirs.product, theirs.class);
            (whole.family, whole.type_name) = (other.family.clone(), other.type_name.clone());
        }
        whole.stays.extend_from_slice(&other.stays);
        whole.alerts.extend_from_slice(&other.alerts);
    }
    if others.iter().any(|other| !other.stays.is_empty()) {
        whole.stays.sort_by_key(|stay| stay.entered_at);
        (whole.stays).drain(..whole.stays.len().saturating_sub(MAX_STAYS));
        whole.alerts.sort_by_key(|alert| Reverse(alert.raised_at));
        whole.alerts.truncate(ALERTS_PER_PAGE as usize);
        let exposures = accounts.iter().flat_map(|account| &account.exposures);
        let metrics: BTreeSet<_> = exposures.map(|exposure| &exposure.metric).collect();
        let joined = |metric: &String| exposure(&accounts, &whole, metric);
        whole.exposures = metrics.into_iter().filter_map(joined).collect();
    }
    end_passed_stays(&mut whole);
    Some(whole)
}

/// A site may not know that a tag has left. Its stay there ended when it came to the next, at the latest.
fn end_passed_stays(whole: &mut ItemDetail) {
    let mut next_began = None;
    for stay in whole.stays.iter_mut().rev() {
        if whole.item.site.as_ref() != Some(&stay.site) {
            stay.left_at = stay.left_at.or(next_began);
        }
        next_began = Some(stay.entered_at);
    }
}

/// At any time, the values are those of the server whose stay began last.
fn exposure(accounts: &[ItemDetail], whole: &ItemDetail, metric: &str) -> Option<Exposure> {
    let of = |account: &ItemDetail| {
        let mut exposures = account.exposures.iter();
        exposures.find(|it| it.metric == metric).cloned()
    };
    let all: Vec<_> = accounts.iter().filter_map(of).collect();
    let until = all.iter().map(|exposure| exposure.until).max()?;
    let mut points = Vec::new();
    for account in accounts {
        let has_it = |time: DateTime<Utc>| {
            let stay = whole.stays.iter().rfind(|stay| stay.entered_at <= time);
            time <= until && stay.is_some_and(|stay| account.stays.contains(stay))
        };
        let unknown = |time| Point { time, value: None };
        let theirs = match of(account) {
            Some(mut own) => {
                own.points
                    .extend((own.until < until).then(|| unknown(own.until)));
                own.points
            }
            None => (account.stays.iter().map(|it| unknown(it.entered_at))).collect(),
        };
        points.extend(theirs.into_iter().filter(|point| has_it(point.time)));
    }
    points.sort_by_key(|point| point.time);
    Some(Exposure {
        metric: metric.to_owned(),
        above: all.iter().filter_map(|it| it.above).reduce(f64::min),
        below: all.iter().filter_map(|it| it.below).reduce(f64::max),
        points,
        until,
    })
}
