//! A schedule that is grouped by its first column, where that names the goods. A group's title and
//! footer then look like rows of goods, and only their being in every group tells them apart.

use super::{MAX_ROWS, counted_title, header::Header, is_alone, is_grand_total, parse_count};
use crate::text::Rows;

#[derive(Default)]
pub struct Groups {
    pub have_titles: bool,
    pub have_footers: bool,
}

/// Rows that follow each other with one first cell.
struct Run {
    name: String,
    /// For each row: whether it has only that cell, and its count.
    rows: Vec<(bool, Option<u64>)>,
}

impl Groups {
    pub fn of(header: &Header, rows: Rows) -> Self {
        let (mut runs, mut is_open) = (Vec::<Run>::new(), false);
        for row in rows.take(3 * MAX_ROWS as usize) {
            let (first, last) = (&*row.cells[0], runs.last().map_or("", |run| &run.name));
            if !header.names_goods(&row)
                || header.is_repeated_by(&row)
                || is_grand_total(first)
                || counted_title(first) == Some(last)
            {
                is_open = false;
                continue;
            }
            let own = (is_alone(&row), parse_count(header.count(&row)));
            match runs.last_mut().filter(|run| is_open && run.name == first) {
                Some(run) => run.rows.push(own),
                None => runs.push(Run {
                    name: first.to_owned(),
                    rows: vec![own],
                }),
            }
            is_open = true;
        }
        let mut all = runs.iter().flat_map(|run| &run.rows);
        if all.clone().all(|&(is_alone, _)| is_alone) {
            return Self::default();
        }
        let have_titles = runs
            .iter()
            .all(|run| matches!(run.rows[..], [(true, _), _, ..]));
        let ends_in_footer = |run: &Run| match &run.rows[usize::from(have_titles)..] {
            [goods @ .., (_, Some(total))] => {
                !goods.is_empty() && goods.iter().flat_map(|it| it.1).sum::<u64>() == *total
            }
            [_, .., (is_alone, None)] => *is_alone,
            _ => false,
        };
        // Pairs of single pieces add up too.
        let are_pairs = header.has_count() && all.all(|(_, count)| count.is_none_or(|it| it == 1));
        Self {
            have_titles,
            have_footers: !are_pairs && runs.iter().all(ends_in_footer),
        }
    }
}
