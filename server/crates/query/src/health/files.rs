//! Revit files that are too large or too old.

use std::collections::BTreeMap;

use datafusion::arrow::array::Array;

use super::{Member, Suspicion, Way, members};
use crate::scope::Scope;

/// By default, this many releases up to the library's newest are not too old.
const USUAL_RELEASES: u16 = 6;

pub fn large(scopes: &[Scope], megabytes: f64) -> Vec<Suspicion> {
    let too_large = |(scope, row): Member| {
        let families = scopes[scope].segment().families();
        let bytes = families.file_bytes.value(row);
        (bytes as f64 > megabytes * 1e6).then(|| {
            let size = format!("{:.2} MB", bytes as f64 / 1e6);
            Suspicion::new(
                families.name.value(row),
                vec![(bytes as u64, size, Way::These(vec![(scope, row)]))],
            )
        })
    };
    members(scopes).filter_map(too_large).collect()
}

pub fn usual_release(scopes: &[Scope]) -> u16 {
    let newest = members(scopes)
        .filter_map(|member| release(scopes, member))
        .max();
    newest.map_or(0, |newest| newest.saturating_sub(USUAL_RELEASES - 1))
}

/// One finding for each release. The oldest Revit files do not say theirs.
pub fn old(scopes: &[Scope], oldest_allowed: u16) -> Vec<Suspicion> {
    let mut by_release = BTreeMap::<_, Vec<_>>::new();
    for (scope, row) in members(scopes) {
        let has_file = scopes[scope].segment().families().file_bytes.value(row) > 0;
        let release = release(scopes, (scope, row));
        if release.map_or(has_file, |release| release < oldest_allowed) {
            by_release.entry(release).or_default().push((scope, row));
        }
    }
    let finding = |(release, members): (Option<u16>, Vec<Member>)| {
        let count = members.len() as u64;
        let (title, way) = match release {
            Some(year) => (format!("Revit {year}"), Way::Release(year, members)),
            None => (
                "Too old to name its release".to_owned(),
                Way::These(members),
            ),
        };
        Suspicion::new(title, vec![(count, String::new(), way)])
    };
    by_release.into_iter().map(finding).collect()
}

fn release(scopes: &[Scope], (scope, row): Member) -> Option<u16> {
    let releases = &scopes[scope].segment().families().revit_version;
    releases.is_valid(row).then(|| releases.value(row) as u16)
}
