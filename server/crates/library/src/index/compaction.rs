//! Chooses the segments to merge.

use std::ops::Range;

use super::snapshot::{State, View};

/// What is worth a merge.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    fewest_segments: usize,
    /// The most of a merge that one segment may be.
    largest_percent: usize,
}

/// While changes come in, merging takes time from them.
pub(super) const BUSY: Pace = Pace {
    fewest_segments: 4,
    largest_percent: 50,
};

/// Each segment adds to the time of every query.
pub(super) const AT_REST: Pace = Pace {
    fewest_segments: 2,
    largest_percent: 80,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    /// An estimate of the rows, in all tables, that a merge would keep.
    kept_rows: usize,
    mostly_replaced: bool,
}

impl Size {
    pub fn of(view: &View) -> Self {
        let (rows, families) = (view.segment().rows(), view.states().len());
        let kept = view
            .states()
            .iter()
            .filter(|&&state| state != State::Replaced)
            .count();
        Self {
            kept_rows: (rows * kept / families.max(1)).max(1),
            mostly_replaced: kept * 2 < families,
        }
    }
}

/// The next neighbours to merge into one segment of at most `limit` rows.
///
/// Each copy of a row multiplies the size of its segment, so a row is copied only a logarithmic
/// number of times. A segment that is mostly replaced is rewritten alone.
pub(super) fn plan(sizes: &[Size], limit: usize, pace: Pace) -> Option<Range<usize>> {
    let balanced = (0..sizes.len()).find_map(|start| {
        let (mut total, mut largest, mut end) = (0, 0, None);
        for (count, size) in (1..).zip(&sizes[start..]) {
            (total, largest) = (total + size.kept_rows, size.kept_rows.max(largest));
            if total > limit {
                break;
            }
            if count >= pace.fewest_segments && largest * 100 <= total * pace.largest_percent {
                end = Some(start + count);
            }
        }
        Some(start..end?)
    });
    balanced.or_else(|| {
        sizes
            .iter()
            .position(|size| size.mostly_replaced)
            .map(|at| at..at + 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(kept_rows: usize) -> Size {
        Size {
            kept_rows,
            mostly_replaced: false,
        }
    }

    #[track_caller]
    fn check(rows: &[usize], expected: Option<Range<usize>>) {
        assert_eq!(
            plan(
                &rows.iter().copied().map(whole).collect::<Vec<_>>(),
                1000,
                BUSY
            ),
            expected
        );
    }

    #[test]
    fn merges_peers_and_leaves_a_large_segment_alone() {
        check(&[10, 10, 10], None);
        check(&[10, 10, 10, 10], Some(0..4));
        check(&[500, 10, 10, 10], None);
        check(&[500, 10, 10, 10, 10], Some(1..5));
        check(&[10, 10, 10, 10, 500], Some(0..4));
    }

    #[test]
    fn keeps_within_the_limit() {
        check(&[300, 300, 300, 300], None);
        check(&[250, 250, 250, 250, 250], Some(0..4));
    }

    #[test]
    fn rewrites_a_segment_that_is_mostly_replaced() {
        let sizes = [
            whole(900),
            Size {
                kept_rows: 200,
                mostly_replaced: true,
            },
        ];
        assert_eq!(plan(&sizes, 1000, BUSY), Some(1..2));
    }

    #[test]
    fn at_rest_two_are_worth_a_merge_unless_one_is_far_larger() {
        let plan = |rows: [usize; 2]| plan(&rows.map(whole), 1000, AT_REST);
        assert_eq!((plan([400, 100]), plan([400, 99])), (Some(0..2), None));
    }

    #[test]
    fn single_uploads_leave_few_segments_and_few_copies() {
        for (pace, most_copies) in [(BUSY, 14), (AT_REST, 42)] {
            let (uploads, mut sizes, mut copied) = (10_000, Vec::new(), 0);
            for _ in 0..uploads {
                sizes.push(whole(1));
                while let Some(range) = plan(&sizes, usize::MAX, pace) {
                    let merged = sizes[range.clone()].iter().map(|size| size.kept_rows).sum();
                    sizes.splice(range, [whole(merged)]);
                    copied += merged;
                }
                assert!(sizes.len() <= 16, "{sizes:?}");
            }
            assert!(copied <= uploads * most_copies, "{copied} copies");
        }
    }
}
