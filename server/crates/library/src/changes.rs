//! What changed between two revisions.

use std::collections::{HashMap, HashSet};

use model::{
    family::{FamilyType, Parameter, StoredFamily, StoredFile},
    revision::{Change, Changes},
};
use store::Checksum;

const MAX_CHANGES: usize = 1000;

/// Properties come first, then types added and removed, then values.
pub fn between(before: &StoredFamily, after: &StoredFamily) -> Changes {
    let both = properties(before).into_iter().zip(properties(after));
    let properties =
        both.filter(|(before, after)| before != after)
            .map(|((name, before), (_, after))| Change::Property {
                name: name.to_owned(),
                before,
                after,
            });

    let types = pair(&before.family.types, &after.family.types, |t| &t.name);
    let added_and_removed = types.iter().filter_map(|pair| match pair {
        (None, Some(new)) => Some(Change::TypeAdded {
            type_name: new.name.clone(),
        }),
        (Some(old), None) => Some(Change::TypeRemoved {
            type_name: old.name.clone(),
        }),
        _ => None,
    });
    let kept = types.iter().filter_map(|(old, new)| old.zip(*new));
    let values = kept.flat_map(|(old, new)| values(old, new));

    let mut all = properties.chain(added_and_removed).chain(values);
    Changes {
        changes: all.by_ref().take(MAX_CHANGES).collect(),
        omitted: all.count() as u32,
    }
}

fn properties(stored: &StoredFamily) -> [(&'static str, Option<String>); 9] {
    let family = &stored.family;
    let file = |file: &StoredFile| format!("{} ({:.8})", file.name, file.blake3);
    let picture = family.thumbnail.as_ref().map(|picture| {
        let checksum = Checksum::of(picture.bytes()).to_string();
        format!("picture {checksum:.8}")
    });
    let filled = |text: String| Some(text).filter(|text| !text.is_empty());
    [
        ("Collection", filled(family.collection.clone())),
        ("Tags", filled(family.tags.join(", "))),
        ("Category", family.category.clone()),
        ("OmniClass", family.omniclass.clone()),
        ("Host", family.host.clone()),
        ("Revit release", family.revit_version.map(|v| v.to_string())),
        ("Revit file", stored.original.as_ref().map(file)),
        ("Type catalog", stored.catalog.as_ref().map(file)),
        ("Picture", picture),
    ]
}

fn values<'a>(old: &'a FamilyType, new: &'a FamilyType) -> impl Iterator<Item = Change> + 'a {
    let parameters = pair(&old.parameters, &new.parameters, |p| &p.name);
    parameters.into_iter().filter_map(|(before, after)| {
        let describe = match before.zip(after) {
            Some((before, after)) => telling_apart(before, after)?,
            None => Parameter::as_saved,
        };
        Some(Change::Value {
            type_name: new.name.clone(),
            parameter: after.or(before)?.name.clone(),
            before: before.map(describe),
            after: after.map(describe),
        })
    })
}

/// The plainest way to write two values that shows their difference, if they have one.
fn telling_apart(before: &Parameter, after: &Parameter) -> Option<fn(&Parameter) -> String> {
    let ways: [fn(&Parameter) -> String; 4] = [
        Parameter::as_saved,
        |p| format!("{} ({})", p.as_saved(), p.kind),
        |p| match &p.guid {
            Some(guid) => format!("{} (shared, {guid})", p.as_saved()),
            None => p.as_saved(),
        },
        |p| p.as_saved() + if p.inherited { " (inherited)" } else { "" },
    ];
    let differs = |way: &fn(&Parameter) -> String| before != after && way(before) != way(after);
    ways.into_iter().find(differs)
}

/// Matches items by name, in the order of `after` and then of those that only `before` has.
fn pair<'a, T>(
    before: &'a [T],
    after: &'a [T],
    name: fn(&T) -> &String,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let old: HashMap<_, _> = before.iter().map(|item| (name(item), item)).collect();
    let new: HashSet<_> = after.iter().map(name).collect();
    let present = after.iter().map(|n| (old.get(name(n)).copied(), Some(n)));
    let gone = before.iter().filter(|item| !new.contains(name(item)));
    present.chain(gone.map(|item| (Some(item), None))).collect()
}
