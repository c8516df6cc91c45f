//! Which records count. Storage also holds the packs of writes that were never answered, and
//! those may claim a revision or a name that another record took.
//!
//! A pack that another says it follows was committed, so its claims stand. Otherwise the later
//! record wins: it was planned when the catalog showed that the earlier one had not counted.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use catalog::{FamilyRow, NUMBER_GAP, Report};
use model::family::FamilyId;

use super::packs::ReadPack;
use crate::{
    name::Name,
    pack::{Change, Uploaded},
    record::Verb,
};

pub struct History {
    /// In order of id.
    pub families: Vec<FamilyRow>,
    /// The sequence numbers of the records that do not count.
    pub set_aside: BTreeSet<i64>,
}

/// What only one record can have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim<'a> {
    Name(&'a str, &'a str, bool),
    Revision(FamilyId, u32),
}

impl History {
    /// `packs` are in order of sequence.
    pub fn of(packs: &[ReadPack], report: &mut Report) -> Self {
        let mut by_family = BTreeMap::<_, Vec<_>>::new();
        for change in unopposed(packs) {
            by_family.entry(change.id).or_default().push(change);
        }
        let lines = by_family.into_values().map(line_of_descent);
        let mut lines: Vec<_> = lines.collect();
        lines.sort_by_key(|line| line[0].sequence);

        let (mut families, mut names, mut counted) = (Vec::new(), HashMap::new(), BTreeSet::new());
        for line in lines.iter().rev() {
            // A move to a name that another family took afterwards had not counted.
            let mut line = &line[..];
            while let Some((place, upload)) = newest_upload(line)
                && names.contains_key(&Claim::name(&upload.name))
            {
                line = &line[place + 1..];
            }
            let Some((place, upload)) = newest_upload(line) else {
                continue;
            };
            let (current, name) = (line[place], &upload.name);
            names.insert(Claim::name(name), line);
            counted.extend(line.iter().map(|change| change.sequence));
            report.losses.extend(missing_revisions(name, line));
            families.push(FamilyRow {
                id: current.id,
                name: name.name.clone(),
                name_key: name.name_key.clone(),
                collection: name.collection.clone(),
                collection_key: name.collection_key.clone(),
                tags: upload.tags.clone(),
                template: name.template,
                retired: line[0].verb == Verb::Retire,
                revision: current.revision,
                contents: upload.contents,
            });
        }
        families.sort_by_key(|family| family.id);

        let (committed, mut set_aside) = (committed(packs), BTreeSet::new());
        for pack in packs {
            let changes = pack.outline.changes.iter();
            for change in changes.filter(|change| !counted.contains(&change.sequence)) {
                set_aside.insert(change.sequence);
                let Some(Uploaded { name, .. }) = &change.upload else {
                    continue;
                };
                let mut rivals = names.get(&Claim::name(name)).into_iter().copied().flatten();
                let is_leftover = !committed.contains(&pack.key.number())
                    && rivals.any(|rival| (rival.sequence - change.sequence).abs() < NUMBER_GAP);
                let (revision, time, key) = (change.revision, change.time, &pack.object);
                let what = format!("Revision {revision} of {name}, from {time}, is set aside");
                if is_leftover {
                    report
                        .notes
                        .push(format!("{what}: another upload took its place."));
                } else {
                    report.losses.push(format!(
                        "{what}: a recovery missed it, and the family was changed afterwards. Its \
                         record is still in {key}."
                    ));
                }
            }
        }
        Self {
            families,
            set_aside,
        }
    }
}

fn newest_upload<'a>(line: &[&'a Change]) -> Option<(usize, &'a Uploaded)> {
    let mut changes = line.iter().enumerate();
    changes.find_map(|(place, change)| Some((place, change.upload.as_ref()?)))
}

/// The numbers of the packs that others follow.
fn committed(packs: &[ReadPack]) -> BTreeSet<i64> {
    packs.iter().filter_map(|p| p.outline.follows).collect()
}

impl<'a> Claim<'a> {
    fn name(name: &'a Name) -> Self {
        Self::Name(&name.collection_key, &name.name_key, name.template)
    }

    /// Retiring or restoring claims that no revision had come after the one that it names.
    fn revision(change: &Change) -> Self {
        Self::Revision(
            change.id,
            change.revision + u32::from(change.upload.is_none()),
        )
    }
}

/// Leaves out the records that came just too late: another server had taken their claim. After a
/// recovery that missed the first record, though, the second was answered too.
fn unopposed(packs: &[ReadPack]) -> impl Iterator<Item = &Change> {
    let committed = committed(packs);
    let (mut taken, mut names) = (HashMap::<_, &Change>::new(), HashMap::<_, Claim>::new());
    let changes = packs.iter().flat_map(move |pack| {
        let is_committed = committed.contains(&pack.key.number());
        let changes = pack.outline.changes.iter();
        changes.map(move |change| (change, is_committed))
    });
    changes.filter_map(move |(change, is_committed)| {
        let revision = Claim::revision(change);
        let name = (change.upload.as_ref()).map(|upload| Claim::name(&upload.name));
        let namesake = name
            .and_then(|name| taken.get(&name))
            .filter(|it| it.id != change.id);
        let mut rivals = taken.get(&revision).into_iter().chain(namesake);
        let is_late = rivals.any(|first| change.sequence - first.sequence < NUMBER_GAP);
        if is_late && !is_committed {
            return None;
        }
        if let Some(name) = name {
            // A move gives up the name that its family had.
            if let Some(before) = names.get(&change.id).filter(|&&before| before != name)
                && taken.get(before).is_some_and(|it| it.id == change.id)
            {
                taken.remove(before);
            }
            if is_committed {
                names.insert(change.id, name);
                taken.extend([(revision, change), (name, change)]);
            }
        }
        Some(change)
    })
}

/// A family's last record and those that it builds on, newest first.
fn line_of_descent(mut changes: Vec<&Change>) -> Vec<&Change> {
    changes.reverse();
    let mut highest = u32::MAX;
    changes.retain(|change| {
        let counts = change.revision <= highest;
        if counts {
            highest = (change.revision).saturating_sub(u32::from(change.upload.is_some()));
        }
        counts
    });
    changes
}

fn missing_revisions(name: &Name, line: &[&Change]) -> Option<String> {
    let found = line.iter().filter(|change| change.upload.is_some()).count();
    let all = line[0].revision as usize;
    (found < all).then(|| format!("{name} lacks {} of its {all} revisions.", all - found))
}
