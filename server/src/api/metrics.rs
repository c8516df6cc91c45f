//! What the storage page shows, and the item list's size, for Prometheus.

use std::collections::BTreeMap;

use access::Caller;
use axum::{Extension, extract::State, response::IntoResponse};
use chrono::{DateTime, Utc};
use http::header;
use model::{
    people::Permission,
    storage::{
        GroupState, GroupStatus, MemberState, MemberStatus, Progress, ScrubCounts, ScrubStatus,
        StorageStatus,
    },
    verdict::Safety,
};
use prometheus::{
    TEXT_FORMAT, TextEncoder,
    proto::{Gauge, LabelPair, Metric, MetricFamily, MetricType},
};
use serde::Serialize;
use warehouse::ItemListSize;

use crate::web::{
    Services,
    problem::{Answer, HttpError},
};

const GROUP_STATES: [GroupState; 6] = {
    use GroupState::*;
    [Healthy, Degraded, NoQuorum, Full, Draining, Drained]
};
const MEMBER_STATES: [MemberState; 4] = {
    use MemberState::*;
    [Active, Syncing, Down, Draining]
};

/// The state of storage, in Prometheus's text format.
///
/// Any role will do, so that a scraper need not hold an admin's token. Only an admin is told the
/// members' URLs.
#[utoipa::path(
    get, path = "/metrics", tag = "storage",
    responses((status = OK, description = "Gauges", body = String, content_type = "text/plain")),
)]
pub(super) async fn get_metrics(
    State(services): State<Services>,
    Extension(caller): Extension<Caller>,
) -> Answer<impl IntoResponse> {
    let status = services.library.store().status().await?;
    let items = services.tracking.here().map(|it| it.item_list_size());
    let families = gauges(&status, items, caller.me.role.may(Permission::Administer));
    let text = TextEncoder::new().encode_to_string(&families);
    let text = text.map_err(|error| HttpError::internal(&error))?;
    Ok(([(header::CONTENT_TYPE, TEXT_FORMAT)], text))
}

fn gauges(
    status: &StorageStatus,
    items: Option<ItemListSize>,
    with_urls: bool,
) -> Vec<MetricFamily> {
    let mut all = BTreeMap::new();
    let mut top = Subject {
        all: &mut all,
        prefix: "tallyard_storage".to_owned(),
        labels: Vec::new(),
    };
    let safety = status.verdict().safety;
    top.one_of("safety", "The verdict", &Safety::ALL, safety);
    for group in &status.groups {
        of_group(top.part("group", &[("group", &group.name)]), group);
        for member in &group.members {
            let labels = [("group", &*group.name), ("member", &member.id.to_string())];
            of_member(top.part("member", &labels), member, with_urls);
        }
    }
    of_scrub(top.part("scrub", &[]), &status.scrub);
    if let Some(ItemListSize { rows, memory_bytes }) = items {
        top.prefix = "tallyard_item_list".to_owned();
        top.set("rows", "Tags, and changes to them", rows);
        top.set("memory_bytes", "What it takes in memory", memory_bytes);
    }
    all.into_values().collect()
}

#[rustfmt::skip]
fn of_group(mut it: Subject, group: &GroupStatus) {
    it.one_of("state", "The group's state", &GROUP_STATES, group.state);
    it.set("writable", "Whether it takes writes", u64::from(group.takes_writes()));
    it.set("quorum", "Members that must have a write before it is answered", u64::from(group.quorum));
    it.set("objects", "Objects in the group", group.objects);
    it.set("stored_bytes", "The size of one copy of each object", group.bytes);
    it.set("free_bytes", "How much more fits", group.free_bytes);
    it.set("capacity_bytes", "The limit that an admin set", group.settings.capacity_bytes);
    it.set("lost_objects", "Objects with no good copy", group.lost);
    it.set("unreachable_objects", "Objects that only members which are down have", group.unreachable);
    of_progress(it, group.progress);
}

#[rustfmt::skip]
fn of_member(mut it: Subject, member: &MemberStatus, with_url: bool) {
    it.one_of("state", "The member's state", &MEMBER_STATES, member.state);
    if let Some(fault) = member.fault {
        it.one_of("fault", "Why it is down", &[fault], fault);
    }
    if with_url {
        it.part("info", &[("url", &member.url)]).set("", "Where it is", 1);
    }
    it.set("objects", "Objects that it has", member.objects);
    it.set("stored_bytes", "The size of the objects that it has", member.bytes);
    it.set("missing_objects", "Objects of its group that it lacks", member.missing);
    it.set("missing_bytes", "The size of the objects that it lacks", member.missing_bytes);
    it.set("disk_free_bytes", "Free space on its disk", member.free_bytes);
    it.set("disk_size_bytes", "The size of its disk", member.total_bytes);
    it.set("removable", "Whether it can be removed with no loss", u64::from(member.removable));
    of_progress(it, member.progress);
}

#[rustfmt::skip]
fn of_scrub(mut it: Subject, scrub: &ScrubStatus) {
    let seconds = |at: DateTime<Utc>| at.timestamp() as u64;
    let (days, megabytes) = (scrub.settings.every_days, scrub.settings.megabytes_per_second);
    it.set("running", "Whether a scrub is running", u64::from(scrub.running));
    it.set("next_timestamp_seconds", "When the next is due", scrub.next_at.map(seconds));
    it.set("interval_seconds", "The pause between scrubs, or 0 for none", u64::from(days) * 86_400);
    it.set("limit_bytes_per_second", "The most read from each member", u64::from(megabytes) * 1_000_000);
    of_counts(&mut it, scrub.counts);
    if let Some(result) = scrub.last {
        let mut last = it.part("last", &[]);
        last.set("end_timestamp_seconds", "When the last whole scrub ended", seconds(result.ended_at));
        of_counts(&mut last, result.counts);
    }
    of_progress(it, scrub.progress);
}

#[rustfmt::skip]
fn of_counts(it: &mut Subject, counts: ScrubCounts) {
    it.set("checked_copies", "Copies that it looked at", counts.checked);
    it.set("repaired_copies", "Copies that it wrote again", counts.repaired);
    it.set("skipped_copies", "Copies on members that were down", counts.skipped);
    it.set("lost_objects", "Objects of which it found no good copy", counts.lost);
}

#[rustfmt::skip]
fn of_progress(mut it: Subject, progress: Option<Progress>) {
    let Some(progress) = progress else { return };
    it.set("work_done_bytes", "How much of the work under way is done", progress.done_bytes);
    it.set("work_bytes", "The size of the work under way", progress.total_bytes);
    it.set("work_left_seconds", "How much longer it should take", progress.left_s);
}

/// Something that several gauges describe.
struct Subject<'a> {
    all: &'a mut BTreeMap<String, MetricFamily>,
    prefix: String,
    labels: Vec<LabelPair>,
}

impl Subject<'_> {
    fn part(&mut self, name: &str, labels: &[(&str, &str)]) -> Subject<'_> {
        let pairs = labels.iter().map(|&(name, value)| {
            let mut pair = LabelPair::default();
            pair.set_name(name.to_owned());
            pair.set_value(value.to_owned());
            pair
        });
        Subject {
            prefix: format!("{}_{name}", self.prefix),
            labels: self.labels.iter().cloned().chain(pairs).collect(),
            all: self.all,
        }
    }

    /// A value that is not known is left out.
    fn set(&mut self, name: &str, help: &str, value: impl Into<Option<u64>>) {
        let Some(value) = value.into() else { return };
        let name = format!("{}_{name}", self.prefix);
        let name = name.trim_end_matches('_').to_owned();
        let (mut metric, mut gauge) = (Metric::from_label(self.labels.clone()), Gauge::default());
        gauge.set_value(value as f64);
        metric.set_gauge(gauge);
        let family = self.all.entry(name.clone()).or_default();
        family.set_name(name);
        family.set_help(help.to_owned());
        family.set_field_type(MetricType::GAUGE);
        family.mut_metric().push(metric);
    }

    /// A series for each choice, spelled as in the API. That of `chosen` is 1, and the rest 0.
    fn one_of<T: PartialEq + Serialize>(&mut self, name: &str, help: &str, all: &[T], chosen: T) {
        for choice in all {
            let spelling = serde_json::json!(choice);
            let label = (name, spelling.as_str().unwrap_or_default());
            let value = u64::from(*choice == chosen);
            self.part(name, &[label]).set("", help, value);
        }
    }
}
