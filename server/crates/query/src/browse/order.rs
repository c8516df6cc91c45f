//! Puts families in order, sorting only the page that is asked for.

use std::{cmp::Ordering, ops::Range};

use datafusion::arrow::array::Array;
use library::index::Segment;
use model::browse::LibrarySort;

use super::search::Search;
use crate::scope::Scope;

struct Entry<'a> {
    rank: i64,
    group: &'a str,
    name: &'a str,
    id: i64,
    segment: &'a Segment,
    row: usize,
}

/// The segment and row of the families at some places in the order.
pub fn rows_at<'a>(
    scopes: &'a [Scope],
    places: Range<usize>,
    sort: Option<LibrarySort>,
    search: &Search,
) -> Vec<(&'a Segment, usize)> {
    let entry = |segment: &'a Segment, row| {
        let families = segment.families();
        let name = families.name.value(row);
        let blank_last = |text: &'a str| (i64::from(text.is_empty()), text);
        let (rank, group) = match sort {
            None => (i64::from(!search.is_all_in(name)), ""),
            Some(LibrarySort::Name) => (0, ""),
            Some(LibrarySort::Category) => blank_last(families.category.value(row)),
            Some(LibrarySort::Collection) => blank_last(families.collection.value(row)),
            Some(LibrarySort::RevitVersion) if families.revit_version.is_null(row) => (1, ""),
            Some(LibrarySort::RevitVersion) => (-families.revit_version.value(row), ""),
            Some(LibrarySort::Types) => (-families.type_count.value(row), ""),
            Some(LibrarySort::Newest) => (-families.sequence.value(row), ""),
        };
        Entry {
            rank,
            group,
            name,
            id: families.id.value(row),
            segment,
            row,
        }
    };
    let entries = scopes
        .iter()
        .flat_map(|scope| scope.family_rows().map(|row| entry(scope.segment(), row)));
    let mut entries: Vec<_> = entries.collect();

    let compare = |a: &Entry, b: &Entry| {
        (a.rank.cmp(&b.rank))
            .then_with(|| natural(a.group, b.group))
            .then_with(|| natural(a.name, b.name))
            .then(a.id.cmp(&b.id))
    };
    if places.is_empty() {
        return Vec::new();
    }
    entries.select_nth_unstable_by(places.end - 1, compare);
    entries[..places.end].select_nth_unstable_by(places.start, compare);
    let page = &mut entries[places];
    page.sort_unstable_by(compare);
    page.iter()
        .map(|entry| (entry.segment, entry.row))
        .collect()
}

/// Ignores letter case and reads digits as numbers, so that `door 9` comes before `Door 10`.
fn natural(a: &str, b: &str) -> Ordering {
    // Names share long beginnings, which are skipped up to the start of a piece.
    let same = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    if same == a.len().max(b.len()) {
        return Ordering::Equal;
    }
    let start = a[..a.floor_char_boundary(same)]
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .len();
    pieces(&a[start..]).cmp(pieces(&b[start..]))
}

/// Each character in lower case, or for a number: a digit, its length and its significant digits.
fn pieces(mut text: &str) -> impl Iterator<Item = (char, usize, &str)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        if first.is_ascii_digit() {
            let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
            let digits = digits.trim_start_matches('0');
            text = rest;
            return Some(('0', digits.len(), digits));
        }
        text = &text[first.len_utf8()..];
        Some((first.to_lowercase().next()?, 0, ""))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_beginning_changes_no_order() {
        let names = [
            "", "a1", "a10", "a19", "a100", "a1b", "A01", "aé", "aè", "aÉ2",
        ];
        for (a, b) in names.iter().flat_map(|a| names.map(|b| (a, b))) {
            assert_eq!(natural(a, b), pieces(a).cmp(pieces(b)), "{a}, {b}");
        }
    }

    #[test]
    fn names_sort_as_people_would() {
        let mut names = [
            "Door 10",
            "门",
            "door 9",
            "Door",
            "Дверь",
            "Door 009b",
            "Chair 200",
            "Door A",
        ];
        names.sort_by(|a, b| natural(a, b));
        assert_eq!(
            names,
            [
                "Chair 200",
                "Door",
                "door 9",
                "Door 009b",
                "Door 10",
                "Door A",
                "Дверь",
                "门"
            ]
        );
    }
}
